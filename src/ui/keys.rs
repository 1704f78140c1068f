//! Shortcuts, and the overlay that lists them. A key is listed by being asked for, so the list is never out of date.

use egui::{Context, Event, Grid, Id, Key, KeyboardShortcut, Modal, Modifiers, RichText, ScrollArea, Ui};
use itertools::Itertools;

use super::theme::Colors;

const COLUMN_WIDTH: f32 = 440.0;
/// What the list leaves free of the window, with the room for its heading.
const MARGINS: egui::Vec2 = egui::vec2(40.0, 90.0);

const POINTER: [(&str, &str); 11] = [
    ("Wheel", "Zoom at the pointer"),
    ("Ctrl+Wheel", "Zoom the vertical axis"),
    ("Shift+Wheel", "Pan"),
    ("Wheel on an axis", "Zoom that axis"),
    ("Drag", "Pan, or use the chosen tool"),
    ("Shift+Drag", "Select"),
    ("Right drag", "Zoom to a box"),
    ("Click", "Move the playhead"),
    ("Right click", "More for this place"),
    ("Double click", "Fit the plot or axis"),
    ("Tab", "Go from control to control"),
];

#[derive(Default)]
pub struct Keys {
    listed: Vec<(KeyboardShortcut, &'static str)>,
    pub help_is_open: bool,
}

impl Keys {
    pub fn pressed(&mut self, ctx: &Context, modifiers: Modifiers, key: Key, help: &'static str) -> bool {
        let entry = (KeyboardShortcut::new(modifiers, key), help);
        if !self.listed.contains(&entry) {
            self.listed.push(entry);
        }
        let works_controls = matches!(
            key,
            Key::Space
                | Key::Enter
                | Key::Escape
                | Key::ArrowLeft
                | Key::ArrowRight
                | Key::ArrowUp
                | Key::ArrowDown
        );
        let is_taken = works_controls && (ctx.egui_wants_keyboard_input() || egui::Popup::is_any_open(ctx));
        if is_taken || ctx.text_edit_focused() || ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return false;
        }
        // Which signs need Shift depends on the keyboard.
        let is_sign = matches!(key.symbol_or_name().as_bytes(), [sign] if !sign.is_ascii_alphabetic());
        let is_it = |event: &mut Event| {
            matches!(event, Event::Key { key: own, modifiers: held, pressed: true, .. }
                if *own == key && if is_sign { held.matches_logically(modifiers) } else { held.matches_exact(modifiers) })
        };
        ctx.input_mut(|input| input.events.extract_if(.., is_it).count() > 0)
    }

    pub fn show_help(&mut self, ctx: &Context) {
        if !self.help_is_open {
            return;
        }
        let by_help = self.listed.iter().chunk_by(|(_, help)| *help);
        let keys =
            by_help.into_iter().map(|(help, group)| (group.map(|(keys, _)| name(keys)).join("   "), help));
        let lines =
            POINTER.iter().map(|(action, help)| (action.to_string(), *help)).chain(keys).collect_vec();
        let room = ctx.content_rect().size() - MARGINS;
        let columns = ((room.x / COLUMN_WIDTH) as usize).clamp(1, 2);
        let modal = Modal::new(Id::unique("help")).show(ctx, |ui| {
            ui.set_width((columns as f32 * COLUMN_WIDTH).min(room.x).max(1.0));
            let close = |ui: &mut Ui| ui.button("Close").on_hover_text("Escape does so too").clicked();
            let (_, is_closed) = egui::Sides::new().show(ui, |ui| ui.heading("Pointer and keys"), close);
            ui.separator();
            ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
                ui.columns(columns, |columns| {
                    let shares = lines.chunks(lines.len().div_ceil(columns.len()));
                    columns
                        .iter_mut()
                        .zip(shares)
                        .enumerate()
                        .for_each(|(index, (ui, lines))| table(ui, index, lines));
                });
            });
            is_closed
        });
        self.help_is_open = !(modal.inner || modal.should_close());
    }
}

/// As it is printed on a keyboard.
fn name(KeyboardShortcut { modifiers, logical_key: key }: &KeyboardShortcut) -> String {
    let held = [(modifiers.command, "Ctrl"), (modifiers.alt, "Alt"), (modifiers.shift, "Shift")];
    let own = if *key == Key::Minus {
        "-"
    } else {
        Some(key.symbol_or_name()).filter(|own| own.is_ascii()).unwrap_or(key.name())
    };
    held.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).chain([own]).join("+")
}

fn table(ui: &mut Ui, index: usize, lines: &[(String, &str)]) {
    Grid::new(("keys", index)).spacing([14.0, 3.0]).min_row_height(16.0).show(ui, |ui| {
        for (keys, help) in lines {
            ui.label(RichText::new(keys).color(Colors::of(ui).accent));
            ui.label(*help);
            ui.end_row();
        }
    });
}
