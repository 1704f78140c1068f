//! The bars around the plots: the top bar with its menus, the tools above the plots, and the status line.

mod history;
mod status;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Key, Label, Layout, Modifiers, PopupCloseBehavior, RichText, Ui};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::plots::gestures::{self, Tool};
use super::{Part, Place, Tab, Workspace, widgets};
use crate::signal::clock::{format_time, parse_time};
use crate::signal::settings::{Bounded, Plots, Seconds};
use crate::signal::units::format_hz;
use crate::source::Info;
pub use history::History;

const VIEW_KEYS: [Key; 7] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
/// Below this width the views are a list and not a row.
const ROOM_FOR_VIEWS: f32 = 715.0;

pub type TextPercent = Bounded<50, 300>;
const TEXT_STEP_PERCENT: isize = 25;

/// How the window is arranged around the plots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    pub side_is_open: bool,
    pub side_width: f32,
    pub tab: Tab,
    /// The size of text and controls, beside what the desktop asks for.
    pub text_percent: TextPercent,
}

impl Default for Arrangement {
    fn default() -> Self {
        Self {
            side_is_open: true,
            side_width: 290.0,
            tab: Tab::default(),
            text_percent: TextPercent::clamped(100),
        }
    }
}

#[derive(Default)]
pub struct Bars {
    pub status: status::Status,
    /// The time field is to get the keyboard.
    go_to: bool,
}

impl Bars {
    pub fn keys(&mut self, cx: &mut Workspace, tool: &mut Tool) {
        const NONE: Modifiers = Modifiers::NONE;
        gestures::keys(cx);
        if cx.key(NONE, Key::F, "Fit the whole recording") {
            gestures::fit(cx);
        }
        if cx.key(NONE, Key::Backspace, "Go back to the last view") {
            History::go_back(cx);
        }
        if cx.key(NONE, Key::A, "Fit the levels to the signal") {
            gestures::fit_levels(cx);
        }
        self.go_to |= cx.key(NONE, Key::G, "Type a time to go to");
        for (key, own) in [Key::H, Key::S, Key::B].into_iter().zip(Tool::iter()) {
            if cx.key(NONE, key, "Drag to pan, to select, or to zoom to a box") {
                *tool = own;
            }
        }
        for (key, plots) in VIEW_KEYS.into_iter().zip(Plots::iter()) {
            if cx.key(NONE, key, "Choose a view") {
                cx.settings.view.plots = plots;
            }
        }
        cx.layout.side_is_open ^= cx.key(NONE, Key::F9, "Show or hide the side panel");
        for (key, steps) in [(Key::Plus, 1), (Key::Equals, 1), (Key::Minus, -1)] {
            if cx.key(Modifiers::COMMAND, key, "Larger or smaller text") {
                let percent = cx.layout.text_percent.get().saturating_add_signed(steps * TEXT_STEP_PERCENT);
                cx.layout.text_percent = TextPercent::clamped(percent);
            }
        }
        cx.ctx.set_zoom_factor(cx.layout.text_percent.get() as f32 / 100.0);
        for key in [Key::F1, Key::Questionmark] {
            cx.keys.help_is_open |= cx.key(NONE, key, "This help");
        }
        History::note(cx);
    }

    pub fn top(&mut self, ui: &mut Ui, cx: &mut Workspace, parts: &mut [Box<dyn Part>]) {
        ui.horizontal(|ui| {
            for (name, place, tip) in [
                ("Open", Place::OpenMenu, "A file, a sound card, a radio or the generator"),
                ("Save", Place::SaveMenu, "Samples, numbers, the picture or the settings"),
            ] {
                let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                let (button, _) = MenuButton::new(name).config(config).ui(ui, |ui| {
                    ui.set_min_width(250.0);
                    parts.iter_mut().for_each(|part| part.ui(place, ui, cx));
                });
                button.on_hover_text(tip);
            }
            ui.separator();
            parts.iter_mut().for_each(|part| part.ui(Place::TopBar, ui, cx));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                cx.keys.help_is_open |=
                    ui.button("Help").on_hover_text("What the pointer and the keys do (F1)").clicked();
                let panel = Button::new("Panel").selected(cx.layout.side_is_open);
                cx.layout.side_is_open ^=
                    ui.add(panel).on_hover_text("Show or hide the side panel (F9)").clicked();
                self.time_field(ui, cx);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| input_name(ui, cx));
            });
        });
    }

    fn time_field(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some(rate_hz) = cx.info().map(|info| info.rate_hz) else { return };
        let span = cx.nav.span();
        let middle = span.start + (span.end - span.start) / 2;
        let shown = format_time(middle as f64 / rate_hz, cx.nav.columns().width_samples() / rate_hz);
        ui.spacing_mut().text_edit_width = 96.0;
        let parse = |text: &str| Seconds::try_from(parse_time(text)?);
        let (response, time, refusal) = widgets::field(ui, "time", &shown, parse);
        let tip = "The time in the middle of the view. Type one, such as 1:30.5, to go there (G)";
        let response = response.labelled_by(ui.weak("Time").id).on_hover_text(tip);
        if std::mem::take(&mut self.go_to) {
            response.request_focus();
            let mut state = egui::TextEdit::load_state(ui.ctx(), response.id).unwrap_or_default();
            let all = egui::text::CCursorRange::two(
                egui::text::CCursor::new(0),
                egui::text::CCursor::new(shown.chars().count()),
            );
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), response.id);
        }
        if let Some(why) = refusal.filter(|_| response.lost_focus()) {
            cx.inform(why);
        }
        if let Some(time) = time {
            if cx.nav.is_fitted() {
                cx.nav.zoom(10.0, 0.5);
            }
            cx.nav.center_on(time.samples(rate_hz));
        }
    }
}

fn input_name(ui: &mut Ui, cx: &Workspace) {
    if let Some(input) = cx.session.opening() {
        ui.spinner();
        ui.add(Label::new(format!("Opening {}", input.name.display())).truncate());
    } else if let Some(info) = cx.session.source().map(|source| source.info()) {
        ui.add(Label::new(RichText::new(&info.name).strong()).truncate());
        if ui.available_width() > 60.0 {
            let length = cx.info().filter(|_| !info.live).map_or(String::new(), |shown| {
                let seconds = cx.nav.whole().end as f64 / shown.rate_hz;
                format!(" · {}", format_time(seconds, (seconds / 100.0).min(1.0)))
            });
            ui.add(Label::new(RichText::new(describe(info) + &length).weak()).truncate());
        }
    }
}

/// An input's rate, format and channels in a few words.
pub fn describe(info: &Info) -> String {
    let channels = match info.layout.channels {
        1 => String::new(),
        several => format!(" · {several} channels"),
    };
    let center = info.center_hz.map(|hz| format!(" · at {}", format_hz(hz, 1.0))).unwrap_or_default();
    format!("{} · {}{channels}{center}", format_hz(info.rate_hz, 1e-3), info.layout.format)
}

pub fn tools(ui: &mut Ui, cx: &mut Workspace, tool: &mut Tool) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 6.0;
        let shown = &mut cx.settings.view.plots;
        let name = widgets::title(shown);
        let mut views = |ui: &mut Ui| {
            for (plots, number) in Plots::iter().zip(1..) {
                ui.selectable_value(shown, plots, widgets::title(&plots))
                    .on_hover_text(format!("Show this view ({number})"));
            }
        };
        if ui.available_width() >= ROOM_FOR_VIEWS {
            views(ui);
        } else {
            ui.name_inputs("View", |ui| {
                egui::ComboBox::from_id_salt("view").selected_text(name).show_ui(ui, views)
            });
        }
        if cx.info().is_some() && cx.settings.view.plots != Plots::Tuning {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| navigation(ui, cx, tool));
        }
    });
}

/// From right to left.
fn navigation(ui: &mut Ui, cx: &mut Workspace, tool: &mut Tool) {
    if ui.button("Fit").on_hover_text("Show all of the recording (F)").clicked() {
        gestures::fit(cx);
    }
    let back = ui.add_enabled(cx.history.can_go_back(), Button::new("Back"));
    if back.on_hover_text("Go back to the last view (Backspace)").clicked() {
        History::go_back(cx);
    }
    ui.add_space(8.0);
    for own in Tool::iter().rev() {
        let tip = match own {
            Tool::Pan => "A drag moves the view (H)",
            Tool::Select => "A drag selects time and frequency (S, or hold Shift)",
            Tool::Zoom => "A drag zooms to a box (B, or drag with the right button)",
        };
        ui.selectable_value(tool, own, own.to_string()).on_hover_text(tip);
    }
}

/// What stands in for the plots while nothing is open.
pub fn welcome(ui: &mut Ui, cx: &mut Workspace) {
    if cx.session.opening().is_some() {
        return;
    }
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.35);
        ui.heading("Drop a recording here");
        ui.weak("or choose a file, a sound card or a radio from the Open menu");
        ui.add_space(8.0);
        if ui.button("Show the demo signal").clicked() {
            cx.open(crate::engine::session::Input::named(super::opener::DEMO));
        }
    });
}
