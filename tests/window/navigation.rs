//! Moving about like on a map, and selecting.

use std::sync::Arc;

use egui::{Key, Modifiers, PointerButton, pos2, vec2};
use texscope::signal::Layout;
use texscope::signal::settings::{Band, Plots};
use texscope::source::{InMemory, Info};
use texscope::ui::Selection;

use crate::common::reference::assert_near;
use crate::common::signals::{RATE, mix, recording, sine};
use crate::driver::{Queryable, Window};

/// Ten seconds of a tone at -20 dBFS and one at -40.
fn tones() -> Window {
    Window::showing(recording("f32", 1, &mix(&sine(3e3, 0.1, 480_000), &sine(12e3, 0.01, 480_000))).0)
}

#[track_caller]
fn assert_shows(window: &mut Window, seconds: [f64; 2], hertz: [f64; 2]) {
    let plot = window.plot(Plots::Spectrogram);
    for end in 0..2 {
        assert_near(plot.x[end], seconds[end], 0.02);
        assert_near(plot.y[end], hertz[end], 100.0);
    }
    assert_eq!((window.plot(Plots::Waveform).x, window.plot(Plots::Spectrum).x), (plot.x, plot.y));
}

#[test]
fn the_wheel_zooms_at_the_pointer_and_a_drag_pans() {
    let mut window = tones();
    let place = window.place(Plots::Spectrogram, 2.0, 6e3);
    window.wheel(place, 120.0);
    assert_shows(&mut window, [1.0, 6.0], [0.0, 24e3]);
    let on_ruler = pos2(window.plot(Plots::Spectrogram).rect[0] as f32 - 10.0, place.y);
    window.wheel(on_ruler, 120.0);
    assert_shows(&mut window, [1.0, 6.0], [3e3, 15e3]);
    let [from, to] = [(5.0, 12e3), (2.0, 6e3)].map(|(s, hz)| window.place(Plots::Spectrogram, s, hz));
    window.drag(from, to, PointerButton::Primary, Modifiers::NONE);
    assert_shows(&mut window, [4.0, 9.0], [9e3, 21e3]);
    window.drag(from, to, PointerButton::Primary, Modifiers::NONE);
    assert_shows(&mut window, [5.0, 10.0], [12e3, 24e3]);
}

#[test]
fn a_box_zooms_and_keys_step_go_back_and_fit() {
    let mut window = tones();
    let [from, to] = [(4.0, 2e3), (6.0, 8e3)].map(|(s, hz)| window.place(Plots::Spectrogram, s, hz));
    window.drag(from, to, PointerButton::Secondary, Modifiers::NONE);
    assert_shows(&mut window, [4.0, 6.0], [2e3, 8e3]);
    window.harness.run_steps(12);
    window.press(Key::PageDown);
    assert_shows(&mut window, [6.0, 8.0], [2e3, 8e3]);
    window.press(Key::Backspace);
    assert_shows(&mut window, [4.0, 6.0], [2e3, 8e3]);
    window.press(Key::ArrowLeft);
    window.press(Key::ArrowUp);
    assert_shows(&mut window, [3.6, 5.6], [3.2e3, 9.2e3]);
    window.press(Key::F);
    assert_shows(&mut window, [0.0, 10.0], [0.0, 24e3]);
}

#[test]
fn a_typed_time_and_a_click_on_the_overview_go_there() {
    let mut window = tones();
    window.press(Key::G);
    window.harness.event(egui::Event::Text("0:07.5".into()));
    window.press(Key::Enter);
    assert_shows(&mut window, [7.0, 8.0], [0.0, 24e3]);
    let strip = window.harness.get_by_label("Overview").rect();
    window.click_at(strip.left_center() + vec2(0.25 * strip.width(), 0.0));
    assert_shows(&mut window, [2.0, 3.0], [0.0, 24e3]);
}

#[test]
fn time_is_exact_to_the_sample_at_the_far_end_of_a_huge_recording() {
    const SAMPLES: u64 = 1 << 50;
    let info = Info::new("huge", Layout { format: "s16".parse().unwrap(), channels: 1 }, RATE);
    let ramp: Vec<f64> = (0..1021).map(|sample| f64::from(sample) / 32768.0).collect();
    let mut window = Window::empty();
    window
        .cx()
        .session
        .adopt(Default::default(), Arc::new(InMemory::of_values(info, &ramp).repeated(SAMPLES)));
    window.harness.step();
    for key in [Key::Plus; 60].into_iter().chain([Key::End]) {
        window.harness.key_press(key);
    }
    window.until("the last samples are drawn", |window| {
        window.cx().nav.span().end == SAMPLES && window.cx().views().grid().unwrap().progress() == 1.0
    });
    assert_eq!(window.cx().nav.span(), SAMPLES - 8..SAMPLES);
    let [left, top, width, _] = window.plot(Plots::Waveform).rect.map(|pixels| pixels as f32);
    window.harness.hover_at(pos2(left + width * 5.5 / 8.0, top + 50.0));
    window.harness.run_steps(3);
    assert!(window.shows(&format!(
        "sample {}    {:+.6}",
        SAMPLES - 3,
        ramp[((SAMPLES - 3) % 1021) as usize]
    )));
}

#[test]
fn a_selection_reads_out_its_size_and_level_and_has_its_own_spectrum() {
    let mut values = mix(&sine(3e3, 0.1, 480_000), &sine(12e3, 0.01, 480_000));
    values[240_000..].fill(0.0);
    let mut window = Window::showing(recording("f32", 1, &values).0);
    window.click("Marks");
    let [from, to] = [(1.0, 10e3), (3.0, 14e3)].map(|(s, hz)| window.place(Plots::Spectrogram, s, hz));
    window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
    assert!(window.shows("2.00 s, ") && window.shows("4.00 kHz"));
    assert!(window.shows("-43.01 dBFS"), "the RMS of the tone in the band");
    window.type_into("End", "9");
    window.type_into("Start", "6");
    assert_eq!(window.cx().spectrum().unwrap().span, 288_000..432_000);
    assert!(window.cx().spectrum().unwrap().channels[0].peak.iter().all(|power| *power == 0.0));
    window.press(Key::Z);
    assert_shows(&mut window, [6.0, 9.0], [10e3, 14e3]);
    window.press(Key::Escape);
    assert_eq!(window.cx().selection, None);
}

/// Frames would spread the burst over 2048 samples, and take in the louder one after it.
#[test]
fn a_selection_shorter_than_a_frame_reads_the_level_of_its_own_time_and_band() {
    for (format, hz) in [("f32", 9e3), ("cf32", -9e3)] {
        let amplitude = |n: usize| {
            [0.0, 0.1, 0.0, 0.5, 0.0][[0, 240, 720, 960].partition_point(|edge| n >= 24_000 + edge)]
        };
        let sample = |n: usize| {
            let phasor = |hz: f64| (std::f64::consts::TAU * hz / RATE * n as f64).sin_cos();
            let (burst, steady) = (phasor(hz), phasor(1e3));
            [amplitude(n) * burst.1 + 0.4 * steady.1, amplitude(n) * burst.0 + 0.4 * steady.0]
        };
        let parts = if hz < 0.0 { 2 } else { 1 };
        let values: Vec<f64> = (0..48_000).flat_map(|n| sample(n).into_iter().take(parts)).collect();
        let mut window = Window::showing(recording(format, 1, &values).0);
        window.click("Marks");
        let mut assert_reads = |span, [low_hz, high_hz]: [f64; 2], expected: &str| {
            let band = Some(Band { low_hz, high_hz });
            window.cx().selection = Some(Selection { span, band, channel: 0 });
            window.settle();
            assert!(window.shows(expected), "{format}: {expected}");
        };
        assert_reads(24_000..24_240, [hz - 6e3, hz + 6e3], if parts == 2 { "-20.0" } else { "-23.0" });
        assert_reads(0..960, [300.0, 3e3], if parts == 2 { "-7.9" } else { "-10.9" });
    }
}
