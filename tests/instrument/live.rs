//! The instrument on a live input.

use egui::{Key, Modifiers, PointerButton};
use texscope::signal::settings::Plots;

use super::driver::Window;
use super::window::assert_shows;

fn running(spec: &str) -> Window {
    let mut window = Window::opening(spec);
    window.click("Measure");
    window
}

fn wait_for(window: &mut Window, text: &str) {
    window.until(text, |window| window.shows(text));
}

#[test]
fn readouts_follow_a_live_signal_and_go_on_while_its_past_is_looked_at() {
    let mut window = running("gen:sine:997@-23,format=s24");
    window.click("Tone");
    window.click("Loudness");
    wait_for(&mut window, "997.000 Hz");
    wait_for(&mut window, "-26.0 LUFS");
    window.until("the short-term loudness is there", |window| !window.shows("it takes 3 s"));
    let newest_s = window.cx().nav.whole().end as f64 / 48e3;
    let [from, to] = [1.5, 0.5].map(|age_s| window.place(Plots::Waveform, newest_s - age_s, 0.0));
    window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
    wait_for(&mut window, "it takes 3 s");
    window.press(Key::Escape);
    window.cx().nav.following = true;
    window.settle();
    assert!(window.shows("Restart Loudness") && !window.shows("it takes 3 s"));
    window.click("Restart Loudness");
    wait_for(&mut window, "it takes 3 s");
}

#[test]
fn a_single_shot_waits_to_be_armed_again() {
    let mut window = running("gen:sine:100@-6");
    window.click("Scope");
    wait_for(&mut window, "Triggered");
    window.click("Single");
    wait_for(&mut window, "Triggered at");
    window.type_into("Gain", "3");
    assert_shows(&window, &["Triggered at"]);
    window.type_into("Level", "0.9");
    window.click("Arm");
    wait_for(&mut window, "Waiting for a trigger");
}
