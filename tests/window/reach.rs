//! Every control has a name and can be reached by keyboard, and an idle window asks for no frames.

use std::collections::HashSet;
use std::time::Duration;

use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;
use strum::IntoEnumIterator;
use texscope::signal::settings::Plots;
use texscope::ui::Tab;

use crate::common::signals::{noise, recording};
use crate::driver::Window;
use crate::monkey::controls;

fn stereo() -> Window {
    let mut window = Window::showing(recording("s16", 2, &noise(1, 96_000, 0.1)).0);
    window.press_with(Modifiers::COMMAND, Key::A);
    window
}

#[test]
fn the_tab_key_reaches_every_control_and_each_has_a_name() {
    let mut window = stereo();
    for (tab, plots) in Tab::iter().zip([Plots::Tuning, Plots::Persistence, Plots::Scope, Plots::All]) {
        (window.cx().layout.tab, window.cx().settings.view.plots) = (tab, plots);
        window.settle();
        let mut reached = HashSet::new();
        for _ in 0..3 * controls(&window).len() {
            window.harness.key_press(Key::Tab);
            window.harness.step();
            let focused = controls(&window).into_iter().filter(|control| control.is_focused());
            reached.extend(focused.map(|control| control.accesskit_node().id()));
        }
        for control in controls(&window) {
            let node = control.accesskit_node();
            assert!(node.label().is_some_and(|label| !label.is_empty()), "no name: {control:?}");
            assert!(reached.contains(&node.id()), "out of reach: {control:?}");
        }
    }
}

#[test]
fn the_help_lists_the_keys_of_all_parts() {
    let mut window = stereo();
    window.press(Key::F1);
    for help in ["Zoom at the pointer", "Fit the whole recording", "Loop the selection", "Save the picture"] {
        assert!(window.shows(help), "{help}");
    }
    window.press(Key::Escape);
    assert!(!window.shows("Loop the selection") && window.cx().selection.is_some());
}

#[test]
fn escape_closes_a_menu_and_leaves_the_selection() {
    let mut window = stereo();
    window.click("Open");
    window.press(Key::Escape);
    assert!(!window.shows("Demo signal") && window.cx().selection.is_some());
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let mut window = stereo();
    for (tab, plots) in itertools::iproduct!(Tab::iter(), Plots::iter()) {
        (window.cx().layout.tab, window.cx().settings.view.plots) = (tab, plots);
        window.settle();
        window.until(&format!("{tab} and {plots} are idle"), |window| {
            window
                .harness
                .output()
                .viewport_output
                .values()
                .all(|output| output.repaint_delay == Duration::MAX)
        });
    }
}
