//! Shortcuts, and the overlay that lists them. A key is listed by being asked for, so the list is never out of date.

use egui::{Context, Event, Grid, Id, Key, KeyboardShortcut, Modal, Modifiers, RichText, ScrollArea, Ui};
use itertools::Itertools;

const POINTER: [(&str, &str); 10] = [
    ("Wheel", "Zoom at the pointer"),
    ("Ctrl+Wheel", "Zoom the vertical axis"),
    ("Shift+Wheel", "Pan"),
    ("Wheel on an axis", "Zoom that axis"),
    ("Drag", "Pan, or use the chosen tool"),
    ("Shift+Drag", "Select"),
    ("Right drag", "Zoom to a box"),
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
        let is_taken = works_controls && (ctx.egui_wants_keyboard_input() || ctx.any_popup_open());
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
        let keys = by_help
            .into_iter()
            .map(|(help, group)| (group.map(|(shortcut, _)| ctx.format_shortcut(shortcut)).join("  "), help));
        let lines =
            POINTER.iter().map(|(action, help)| (action.to_string(), *help)).chain(keys).collect_vec();
        let modal = Modal::new(Id::unique("help")).show(ctx, |ui| {
            ui.heading("Pointer and keys");
            ui.add_space(6.0);
            ScrollArea::both().max_height(ctx.content_rect().height() - 140.0).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    for (index, column) in lines.chunks(lines.len().div_ceil(2)).enumerate() {
                        table(ui, index, column);
                    }
                });
            });
            ui.add_space(6.0);
            ui.button("Close").clicked()
        });
        self.help_is_open = !(modal.inner || modal.should_close());
    }
}

fn table(ui: &mut Ui, index: usize, lines: &[(String, &str)]) {
    Grid::new(("keys", index)).spacing([14.0, 3.0]).min_row_height(16.0).show(ui, |ui| {
        for (keys, help) in lines {
            ui.label(RichText::new(keys).strong());
            ui.label(*help);
            ui.end_row();
        }
    });
    ui.add_space(16.0);
}
