//! Finding events in the window, and stepping through them.

use egui::{Key, Modifiers};

use crate::common::signals;
use crate::driver::Window;
use crate::{background, samples, three_clicks};

/// The second at which the selection starts. It must be in sight, and not all of the recording with it.
fn selected_s(window: &mut Window) -> u64 {
    let (span, selected) = (window.cx().nav.span(), window.cx().selection.clone().unwrap().span);
    assert!(span.start < selected.start && selected.end < span.end && !window.cx().nav.is_fitted());
    selected.start / samples(1.0) as u64
}

#[test]
fn a_key_finds_the_events_and_steps_through_them() {
    let mut window = Window::showing(signals::recording("s16", 1, &three_clicks()).0);
    for wanted_s in [2, 5, 8, 8] {
        window.press(Key::E);
        assert_eq!(selected_s(&mut window), wanted_s);
    }
    window.harness.key_press_modifiers(Modifiers::SHIFT, Key::E);
    window.settle();
    assert_eq!(selected_s(&mut window), 5);
}

#[test]
fn the_list_is_of_the_input_that_is_open() {
    let mut window = Window::showing(signals::recording("s16", 1, &three_clicks()).0);
    window.click("Marks");
    window.click("Find events");
    assert!(window.shows("3 events"));
    window.click("Previous");
    assert!(window.shows("Event 3 of 3"));
    assert_eq!(selected_s(&mut window), 8);

    window.cx().session.adopt(Default::default(), signals::recording("s16", 1, &background(2.0)).0);
    window.settle();
    window.click("Find events");
    assert!(window.shows("Nothing stands out"));
}
