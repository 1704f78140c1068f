//! Random clicks, drags, keys, typing and resizing, through whatever controls are on the screen.
//!
//! `MONKEY_SEED` and `MONKEY_ACTIONS` give another or a longer run. A failure prints what led to it.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use egui::accesskit::Action;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2, vec2};
use egui_kittest::Node;
use egui_kittest::kittest::NodeT;
use fastrand::Rng;
use strum::IntoEnumIterator;
use texscope::engine::session::Input;
use texscope::signal::settings::Plots;
use texscope::ui::Tab;

use crate::common::isolated::isolated;
use crate::common::program::Folder;
use crate::common::signals::{mix, noise, sine, write_wav};
use crate::driver::{Queryable, Window};

const ACTIONS: u64 = 400;
/// A frame that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(60);
const TEXTS: [&str; 28] = [
    "",
    " ",
    "0",
    "1",
    "2",
    "-1",
    "7",
    "64",
    "0.001",
    "-60",
    "440",
    "1k",
    "20k",
    "1e9",
    "1e300",
    "-1e300",
    "1e-300",
    "nan",
    "inf",
    "0:0",
    "100:5k",
    "1k:1",
    "-1M:1M",
    "99:59:59",
    "5 ms",
    "18446744073709551615",
    "µé\"',=",
    "auto",
];
const MODIFIERS: [Modifiers; 6] =
    [Modifiers::NONE, Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND, Modifiers::ALT];

/// All that can be clicked or typed into, by what the window tells a screen reader.
pub fn controls(window: &Window) -> Vec<Node<'_>> {
    let is_control = |node: &Node<'_>| {
        let node = node.accesskit_node();
        let takes = |action| node.data().supports_action(action);
        !node.is_disabled()
            && (egui::accessibility::is_input(node.role()) || (takes(Action::Focus) && takes(Action::Click)))
    };
    window.harness.root().children_recursive().filter(is_control).collect()
}

struct Monkey {
    window: Window,
    rng: Rng,
    /// The names of the controls that it has used.
    tried: HashSet<String>,
}

impl Monkey {
    fn place(&mut self) -> Pos2 {
        let size = self.window.harness.ctx.viewport_rect().size();
        pos2(self.rng.f32() * size.x, self.rng.f32() * size.y)
    }

    fn act(&mut self) {
        let (from, to, modifiers) = (self.place(), self.place(), self.rng.choice(MODIFIERS).unwrap());
        let (harness, rng) = (&mut self.window.harness, &mut self.rng);
        // The name of a radio's server leads to the network.
        if harness.query_all_by_label("Server").next().is_some() {
            return egui::Popup::close_all(&harness.ctx);
        }
        match rng.u32(..20) {
            0..10 => self.use_a_control(to),
            10..13 => {
                let button =
                    rng.choice([PointerButton::Primary, PointerButton::Primary, PointerButton::Secondary]);
                let to = if rng.u32(..3) == 0 { from } else { to };
                println!("drag {from:?} to {to:?} with {button:?} and {modifiers:?}");
                self.window.queue_drag(from, to, button.unwrap(), modifiers);
            }
            13..15 => {
                let points = 4000.0 * (2.0 * rng.f32() - 1.0).powi(3);
                println!("wheel {points} at {from:?} with {modifiers:?}");
                self.window.queue_wheel(from, points, modifiers);
            }
            15..19 => {
                let key = rng
                    .choice(Vec::from_iter(Key::ALL.iter().copied().filter(|key| *key <= Key::F12)))
                    .unwrap();
                println!("press {key:?} with {modifiers:?}");
                harness.key_press_modifiers(modifiers, key);
            }
            _ => {
                let side = |rng: &mut Rng, most: f32| {
                    if rng.u32(..5) == 0 { 200.0 * rng.f32() } else { 480.0 + most * rng.f32() }
                };
                let (size, scale) =
                    (vec2(side(rng, 1400.0), side(rng, 700.0)), rng.choice([1.0, 1.0, 1.25, 2.0]).unwrap());
                println!("resize to {size:?} at {scale}");
                harness.set_size(size.ceil()).set_pixels_per_point(scale);
            }
        }
    }

    /// One that it hasn't used yet, more often than not.
    fn use_a_control(&mut self, elsewhere: Pos2) {
        let (window, rng) = (&self.window, &mut self.rng);
        let name = |control: &Node<'_>| control.accesskit_node().label().unwrap_or_default();
        let mut controls = controls(window);
        rng.shuffle(&mut controls);
        let new =
            controls.iter().find(|control| !self.tried.contains(&name(control))).filter(|_| rng.u32(..4) > 0);
        let Some(control) = new.or(controls.first()) else { return };
        self.tried.insert(name(control));
        let takes = |action| control.accesskit_node().data().supports_action(action);
        control.scroll_to_me();
        if (control.accesskit_node().is_text_input() || takes(Action::SetValue)) && rng.u32(..4) > 0 {
            let text = rng.choice(TEXTS).unwrap();
            println!("type {text:?} into {:?}", name(control));
            control.focus();
            window.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
            window.harness.event(Event::Text(text.into()));
            window.harness.key_press(Key::Enter);
        } else if takes(Action::SetValue) {
            println!("drag {:?} to {elsewhere:?}", name(control));
            window.queue_drag(control.rect().center(), elsewhere, PointerButton::Primary, Modifiers::NONE);
        } else {
            println!("click {:?}", name(control));
            control.click_accesskit();
        }
    }
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// Ends the process when a thread panics, or when the flag hasn't been set anew for too long.
fn watch() -> Arc<AtomicBool> {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(1);
    }));
    let is_alive = Arc::new(AtomicBool::new(true));
    let watched = is_alive.clone();
    let watcher = move || {
        while watched.swap(false, Relaxed) {
            std::thread::sleep(PATIENCE);
        }
        panic!("the window hangs");
    };
    std::thread::Builder::new().spawn(watcher).unwrap();
    is_alive
}

fn run(seed: u64, input: impl FnOnce(&Folder) -> Input) {
    isolated(1, || {
        let (folder, is_alive) = (Folder::new(), watch());
        std::env::set_current_dir(folder.path("")).unwrap();
        let input = input(&folder);
        let rng = Rng::with_seed(seed + 100 * number("MONKEY_SEED", 0));
        let mut monkey = Monkey { window: Window::empty(), rng, tried: HashSet::new() };
        // An error may quote a file that is no text. The window draws boxes for that, and the harness would panic.
        monkey.window.harness.ctx.set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
        monkey.window.cx().config_folder = Some(folder.path("config"));
        let mut pages = Tab::iter().cycle().zip(Plots::iter().cycle()).skip(seed as usize);
        for action in 0..number("MONKEY_ACTIONS", ACTIONS) {
            // It tends to open something else or to shrink the window to nothing, so each round starts afresh, on
            // another panel and view.
            if action % 50 == 0 {
                let cx = monkey.window.cx();
                (cx.layout.tab, cx.settings.view.plots) = pages.next().unwrap();
                cx.layout.side_is_open = true;
                monkey.window.harness.set_size(vec2(1280.0, 800.0));
                monkey.window.cx().open(input.clone());
                monkey.window.until("the input is open", |window| window.cx().session.opening().is_none());
                let name =
                    monkey.rng.choice(["out.png", "out.csv", "out.toml", "out.wav", "missing/out"]).unwrap();
                monkey.window.answer_dialogs_with(folder.path(name));
            }
            monkey.act();
            monkey.window.harness.run_steps(2);
            is_alive.store(true, Relaxed);
        }
        println!("it used {} controls", monkey.tried.len());
        assert!(monkey.tried.len() > 40);
    });
}

fn wav(folder: &Folder, format: &str, channels: u16, values: &[f64]) -> Input {
    write_wav(&folder.path("in.wav"), format, channels, values);
    Input::named(folder.path("in.wav"))
}

#[test]
fn on_an_empty_file() {
    run(1, |folder| wav(folder, "s16", 1, &[]));
}

#[test]
fn on_three_samples_that_are_absurd() {
    run(2, |folder| wav(folder, "f32", 1, &[f64::NAN, 1e11, -1e-40]));
}

#[test]
fn on_silence_in_many_channels() {
    run(3, |folder| wav(folder, "s24", 9, &vec![0.0; 9 * 5000]));
}

#[test]
fn on_a_tone_in_noise() {
    run(4, |folder| wav(folder, "s16", 2, &mix(&sine(500.0, 0.5, 200_000), &noise(1, 200_000, 0.01))));
}

#[test]
fn on_a_hundred_gigabytes_of_iq() {
    run(5, |folder| {
        let path = folder.path("huge_433.92M_2048k.cs16");
        std::fs::File::create(&path).unwrap().set_len(100 << 30).unwrap();
        Input::named(path)
    });
}

#[test]
fn on_a_live_signal() {
    run(6, |_| Input::named("gen:demo"));
}
