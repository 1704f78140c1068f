//! The zoom in the window: into a selected band, and back out.

use egui::{Key, Modifiers, PointerButton};
use texscope::signal::settings::{Plots, Zoom};

use crate::common::reference::assert_near;
use crate::common::signals;
use crate::driver::Window;

fn window() -> Window {
    Window::showing(signals::recording("s16", 1, &signals::sine(9000.0, 0.1, 20 * 48_000)).0)
}

#[test]
fn a_selected_band_offers_the_zoom_and_the_way_back_restores_the_view() {
    let mut window = window();
    window.cx().nav.show(48_000..144_000);
    window.settle();
    let [from, to] = [(1.5, 8000.0), (2.5, 10000.0)].map(|(s, hz)| window.place(Plots::Spectrogram, s, hz));
    window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
    let before = window.cx().settings.analysis;
    window.click("Zoom FFT");

    let plot = window.plot(Plots::Spectrogram);
    assert_near(plot.y[0], 8000.0, 100.0);
    assert_near(plot.y[1], 10000.0, 100.0);
    assert_near(plot.x[0], 1.0, 0.001);
    assert_near(plot.x[1], 3.0, 0.001);
    assert!(window.cx().info().unwrap().rate_hz <= 8000.0 && window.cx().selection.is_none());
    assert_near(window.cx().spectrum().unwrap().rms_dbfs(0, None).unwrap(), -20.0, 0.05);

    window.click("Leave the zoom");
    assert_eq!((window.cx().settings.analysis, window.plot(Plots::Spectrogram).y), (before, [0.0, 24000.0]));
    assert_near(window.plot(Plots::Spectrogram).x[0], 1.0, 0.001);
}

#[test]
fn a_band_that_the_input_does_not_hold_is_refused_and_the_last_one_stays() {
    let mut window = window();
    let zoom = Zoom { center_hz: 9000.0, span_hz: 100.0 };
    for asked in [zoom, Zoom { center_hz: 30e3, ..zoom }] {
        window.cx().settings.analysis.zoom = Some(asked);
        window.settle();
    }
    assert!(window.shows("holds only"));
    assert_eq!((window.cx().settings.analysis.zoom, window.cx().session.zoom()), (Some(zoom), Some(zoom)));
}

#[test]
fn a_live_input_goes_on_under_the_zoom() {
    let mut window = Window::opening("gen:demo");
    window.cx().settings.view.frequencies = Some("500:4500".parse().unwrap());
    window.harness.key_press_modifiers(Modifiers::SHIFT, Key::Z);
    window.until("the zoom is in force", |window| window.cx().session.zoom().is_some());
    window.settle();
    let end = window.cx().nav.whole().end;
    window.until("more has come", |window| window.cx().nav.whole().end > end + 1000);
    window.until("there is a spectrum", |window| window.cx().spectrum().is_some());
    assert!(window.cx().nav.following);
}
