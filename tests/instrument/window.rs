//! The instrument's controls, on a file.

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::NodeT;
use texscope::engine::session::Input;
use texscope::engine::settings_file;
use texscope::signal::settings::{Measure, Plots};

use super::common::program::Folder;
use super::common::reference::assert_near;
use super::common::signals::{mix, noise, sine};
use super::driver::{Queryable, Window};
use super::{SECOND, interleaved, recorded};

/// 1 kHz at -20 dBFS, its third harmonic 40 dB down, and noise of -80 dBFS.
fn signal(gain: f64) -> Vec<f64> {
    let len = 4 * SECOND;
    mix(&mix(&sine(1000.0, 0.1 * gain, len), &sine(3000.0, 0.001 * gain, len)), &noise(1, len, 1e-4 * gain))
}

fn measuring(channels: usize, values: &[f64]) -> Window {
    let mut window = Window::showing(recorded("f32", channels, values));
    window.click("Measure");
    window
}

#[track_caller]
pub fn assert_shows(window: &Window, texts: &[&str]) {
    for text in texts {
        assert!(window.shows(text), "{text:?} is not shown");
    }
}

#[test]
fn readouts_appear_when_asked_for_and_go_again() {
    let mut window = measuring(1, &signal(1.0));
    let before = window.plot(Plots::Spectrum).rect;
    assert!(!window.shows("SINAD"));
    for (name, texts) in [
        ("Tone", &["1000.000 Hz", "-20.00 dBFS", "-40.0 dB", "57.0 dB", "-123.8 dBFS/Hz"][..]),
        ("Bands", &["-23.01 dBFS", "Z weighting"]),
        ("Loudness", &["-23.0 LUFS", "0.0 LU", "dBTP"]),
        ("Meters", &["-23.01 dBFS", "0 samples"]),
        ("Peaks", &["-20.00 dBFS", "-60.00 dBFS", "B5 +21¢"]),
        ("Channel power", &["-23.01 dBFS", "Occupied bandwidth"]),
    ] {
        window.click(name);
        assert_shows(&window, texts);
        window.click(&format!("Close {name}"));
        assert!(!window.shows(texts[1]));
    }
    assert_eq!(
        (window.plot(Plots::Spectrum).rect, &window.cx().settings.measure),
        (before, &Measure::default())
    );
}

#[test]
fn a_readout_follows_its_band_and_the_selection_and_says_why_it_has_no_figure() {
    let mut window = measuring(1, &[signal(1.0), vec![0.0; 4 * SECOND]].concat());
    window.click("Tone");
    window.type_into("Tone band", "20:1.5k");
    assert_shows(&window, &["no harmonic lies in the band"]);
    let (from, to) = (window.place(Plots::Waveform, 5.0, 0.0), window.place(Plots::Waveform, 7.0, 0.0));
    window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
    assert_shows(&window, &["of the selected time", "–  the signal is silent"]);
    window.type_into("Tone band", "30k:40k");
    assert_shows(&window, &["lies outside"]);
}

#[test]
fn channel_power_is_of_the_selected_band() {
    let mut window = measuring(1, &signal(1.0));
    window.click("Channel power");
    let (from, to) =
        (window.place(Plots::Spectrum, 2700.0, -60.0), window.place(Plots::Spectrum, 3300.0, -60.0));
    window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
    assert_shows(&window, &["-63.0"]);
    window.click("Keep the band of Channel power");
    assert!(window.cx().selection.is_none() && window.shows("-63.0"));
    window.type_into("Power band", "in sight");
    assert_shows(&window, &["-23.01 dBFS"]);
}

#[test]
fn markers_go_from_peak_to_peak_by_key_button_and_click() {
    let mut window = measuring(1, &signal(1.0));
    window.press(Key::P);
    assert_shows(&window, &["1 kHz   -20.00 dBFS   B5 +21¢"]);
    window.click("Harmonics");
    assert_shows(&window, &["3 kHz   -40.0 dBc"]);
    window.press(Key::D);
    window.click("Next peak");
    assert_shows(&window, &["Δ +2 kHz   -40.00 dB"]);
    let near = window.place(Plots::Spectrum, 1080.0, -50.0);
    window.click_at(near);
    assert_near(window.cx().settings.measure.markers.hz.unwrap().get(), 1000.0, 0.05);
    window.click("Remove");
    window.click_at(near);
    assert!(!window.shows("B5"));
}

#[test]
fn a_calibration_and_a_microphones_file_change_every_level_alike() {
    let (mut window, folder) = (measuring(1, &signal(1.0)), Folder::new());
    window.press(Key::P);
    window.click("Tone");
    window.choose("Unit", "dB SPL");
    window.type_into("Marker is", "94,0 dB");
    assert_near(window.cx().settings.measure.units.full_scale.get(), 114.0, 0.001);
    assert_shows(&window, &["1 kHz   94.00 dB SPL", "-6.8 dB SPL/Hz"]);
    std::fs::write(folder.path("mic.txt"), "500 2\n1500 2\n").unwrap();
    window.answer_dialogs_with(folder.path("mic.txt"));
    window.click("Load microphone correction…");
    window.until("it was read", |window| window.shows("1 kHz   92.00 dB SPL"));
    assert!(!window.shows("94.00"));
    let settings = window.cx().settings.clone();
    assert_eq!(
        settings_file::parse(&settings_file::to_toml(&settings).unwrap()).unwrap().measure,
        settings.measure
    );
    window.click("Density");
    window.type_into("Frequency", "10k");
    assert_shows(&window, &["35.2 Hz"]);
    // The noise's density less the microphone's 2 dB, as well as one bin of 375 frames tells it.
    let marker = window.harness.get_by_label_contains("kHz   ").accesskit_node();
    let text = marker.label().or(marker.value()).unwrap();
    assert_near(text.split_whitespace().nth(2).unwrap().parse().unwrap(), -8.8, 0.7);
}

#[test]
fn a_frozen_or_saved_trace_is_compared_with_another_input() {
    let (mut window, folder) = (measuring(1, &signal(1.0)), Folder::new());
    window.press(Key::P);
    window.click("Freeze trace");
    window.answer_dialogs_with(folder.path("a.csv"));
    window.click("Save CSV…");
    window.until("it was saved", |window| window.shows("Saved the traces"));
    window.cx().session.adopt(Input::named("b"), recorded("f32", 1, &signal(2.0)));
    window.settle();
    window.click("Difference");
    assert_shows(&window, &["   6.02 dB"]);
    window.click("Remove reference");
    window.click("Load CSV…");
    window.until("it was read", |window| window.shows("a.csv"));
    window.click("Difference");
    assert_shows(&window, &["   6.02 dB"]);
}

#[test]
fn holds_say_how_many_frames_they_are_of_and_can_be_marked() {
    let mut window = measuring(1, &[sine(6000.0, 0.1, SECOND), sine(6000.0, 0.01, SECOND)].concat());
    window.click("Min hold");
    window.click("Active");
    window.click("Min hold");
    window.type_into("Frequency", "6k");
    assert_shows(&window, &["184", "6 kHz   -40.00 dBFS"]);
}

#[test]
fn persistence_and_the_scope_have_their_controls_above_them() {
    let mut window = measuring(2, &interleaved(&[&sine(6000.0, 0.1, SECOND), &sine(6000.0, -0.5, SECOND)]));
    window.click("Persistence");
    assert_shows(&window, &["90 frames"]);
    window.type_into("Decay", "soon");
    assert_shows(&window, &["Decay: it must be auto, never or"]);
    window.type_into("Decay", "250 ms");
    assert_eq!(window.cx().settings.measure.decay.to_string(), "0.25");
    window.click("Scope");
    assert_shows(&window, &["Triggered at 0.00012"]);
    window.click("Falling");
    assert_shows(&window, &["Triggered at 0.00004"]);
    window.type_into("Level", "0.3");
    assert_shows(&window, &["No trigger"]);
    window.type_into("Width", "2 ms");
    assert_eq!(window.plot(Plots::Scope).x, [-0.0005, 0.0015]);
    window.click("XY");
    assert_shows(&window, &["Correlation -1.00"]);
}
