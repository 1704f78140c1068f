//! The mask in the window.

use egui::{Modifiers, PointerButton};
use texscope::signal::settings::Plots;

use super::common::reference::assert_near;
use super::common::signals::{recording, sine};
use super::driver::Window;

fn with_new_mask() -> Window {
    let mut window = Window::showing(recording("f32", 1, &sine(6000.0, 0.1, 48_000)).0);
    for label in ["Measure", "Mask", "New mask"] {
        window.click(label);
    }
    window.settle();
    window
}

fn corners(window: &mut Window) -> Vec<[f64; 2]> {
    window.cx().settings.mask.as_ref().unwrap().corners().iter().map(|&corner| corner.into()).collect()
}

#[test]
fn the_verdict_follows_the_corners_that_are_typed() {
    let mut window = with_new_mask();
    assert!(window.shows("Fail: 10.00 dB over the limit"));
    window.type_into("Corner 1", "100:-15");
    window.type_into("Corner 2", "20k:-15");
    window.settle();
    assert!(window.shows("Pass: 5.00 dB under the limit"));
    window.type_into("Add corner", "6k:-21");
    window.settle();
    assert!(window.shows("Fail: 1.00 dB over the limit at 6 kHz"));
    window.type_into("Corner 2", "6k:loud");
    assert_eq!(corners(&mut window), [[100.0, -15.0], [6000.0, -21.0], [20_000.0, -15.0]]);
}

#[test]
fn corners_are_added_and_dragged_on_the_spectrum_and_stay_in_order() {
    let mut window = with_new_mask();
    let (from, to) =
        (window.place(Plots::Spectrum, 10_000.0, -60.0), window.place(Plots::Spectrum, 23_900.0, -90.0));
    window.click_at(from);
    assert_near(corners(&mut window)[1][0], 10_000.0, 50.0);
    window.drag(from, to, PointerButton::Primary, Modifiers::NONE);
    let [_, dragged, last] = corners(&mut window)[..] else { panic!("three corners") };
    assert_eq!(dragged[0], last[0]);
    assert_near(dragged[1], -90.0, 1.5);
    window.click("Remove mask");
    assert!(window.cx().settings.mask.is_none());
}
