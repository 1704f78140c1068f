//! The list of notes, and the editor of the chosen one.

use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::{NotesPart, selected, shown_span};
use crate::engine::notes::{Change, Note};
use crate::signal::clock::format_time;
use crate::ui::plots::gestures;
use crate::ui::selection::band_text;
use crate::ui::{Workspace, widgets};

const MOST_ROWS: f32 = 7.5;
/// A row shows no more than this, so a long label costs no time.
const MOST_LETTERS: usize = 80;

impl NotesPart {
    pub(super) fn panel(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some((id, rate_hz)) = cx.session.source().map(|source| (source.info().id, source.info().rate_hz))
        else {
            return;
        };
        ui.horizontal_wrapped(|ui| {
            if ui.button("Add a note").on_hover_text("On the selection, or at the playhead (N)").clicked() {
                self.add(cx, None);
            }
            if ui.button("Import…").on_hover_text("Add Audacity's labels, or SigMF annotations").clicked() {
                self.ask_to_import(cx);
            }
            ui.add_enabled_ui(!cx.notes.all().is_empty(), |ui| self.export_menu(ui, cx));
        });
        cx.notes.warning().inspect(|why| widgets::problem(ui, &widgets::title(why)));
        if let Some(note) = self.list(ui, cx, rate_hz) {
            self.choose(&note, cx);
            self.is_newly_chosen = false;
        }
        if let Some(note) = cx.notes.all().iter().find(|note| Some(&note.id) == self.chosen.as_ref()).cloned()
        {
            self.editor(ui, cx, note, id, rate_hz);
        }
        self.deleted.take_if(|(_, recording)| *recording != id);
        if self.deleted.is_some()
            && ui.button("Undo the deletion").on_hover_text("Bring the note back").clicked()
        {
            cx.notes.change(self.deleted.take().map(|(note, _)| Change::Put(note)).into_iter().collect());
        }
        let home = match cx.notes.notebook().and_then(|notebook| notebook.path().file_name()) {
            Some(name) => format!("Kept beside the recording, in {}.", name.display()),
            None => "This input is no file. To keep its notes, export them or save it as SigMF.".into(),
        };
        widgets::hint(ui, &home);
    }

    /// Returns the note that was clicked.
    fn list(&mut self, ui: &mut Ui, cx: &Workspace, rate_hz: f64) -> Option<Note> {
        let (all, height) = (cx.notes.all(), ui.spacing().interact_size.y);
        let mut clicked = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let most_height = height * MOST_ROWS;
            let mut area = ScrollArea::vertical()
                .id_salt("notes")
                .max_height(most_height)
                .min_scrolled_height(most_height);
            let chosen = all.iter().position(|note| Some(&note.id) == self.chosen.as_ref());
            if let Some(index) = chosen.filter(|_| self.is_newly_chosen) {
                let top = (index as f32 - MOST_ROWS / 2.0).min(all.len() as f32 - MOST_ROWS).max(0.0);
                area = area.vertical_scroll_offset(top * height);
            }
            area.show_rows(ui, height, all.len(), |ui, rows| {
                for (index, note) in rows.clone().zip(&all[rows]) {
                    let time = RichText::new(format_time(note.samples.start as f64 / rate_hz, 1e-3)).weak();
                    let title = if note.title().is_empty() {
                        "Unnamed".into()
                    } else {
                        first_words(note.title(), MOST_LETTERS)
                    };
                    let row = Button::selectable(chosen == Some(index), title).right_text(time).truncate();
                    let response = ui.add(row.min_size(vec2(ui.available_width(), height)));
                    if response.on_hover_text("Select it and edit it").clicked() {
                        clicked = Some(note.clone());
                    }
                }
            });
        });
        clicked
    }

    fn editor(&mut self, ui: &mut Ui, cx: &mut Workspace, old: Note, recording: u64, rate_hz: f64) {
        let mut note = old.clone();
        let label = widgets::row(ui, "Label", "A few words, which are shown on the plots", |ui| {
            ui.add(TextEdit::singleline(&mut note.label).id_salt(("label", &old.id)))
        });
        widgets::row(ui, "Comment", "Anything more", |ui| {
            ui.add(TextEdit::multiline(&mut note.comment).id_salt(("comment", &old.id)).desired_rows(2))
        });
        if std::mem::take(&mut self.wants_keys) {
            label.request_focus();
        }
        if label.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.chosen = None;
        }
        let [start, end] = [note.samples.start, note.samples.end]
            .map(|sample| format_time(sample as f64 / rate_hz, rate_hz.recip()));
        widgets::fact(
            ui,
            "Covers",
            "Its time",
            if note.samples.is_empty() { start } else { format!("{start} to {end}") },
        );
        if let Some(band) = note.band {
            widgets::fact(ui, "Band", "Its frequencies", band_text(band));
        }
        let buttons = ui.horizontal_wrapped(|ui| {
            if ui.button("Show").on_hover_text("Zoom to the note").clicked() {
                let span = shown_span(&note, cx);
                let margin = (span.end - span.start) / 4;
                match span.is_empty() {
                    true => cx.nav.center_on(span.start),
                    false => gestures::zoom_to(
                        cx,
                        Some(span.start.saturating_sub(margin)..span.end + margin),
                        None,
                    ),
                }
            }
            let place = selected(cx).filter(|place| *place != (note.samples.clone(), note.band));
            let button = ui.add_enabled(place.is_some(), Button::new("Move to selection"));
            if let Some(place) =
                place.filter(|_| button.on_hover_text("Make it cover what is selected").clicked())
            {
                (note.samples, note.band) = place;
            }
            if ui.button("Delete").on_hover_text("Remove the note").clicked() {
                cx.notes.change(vec![Change::Remove(old.id.clone())]);
                self.deleted = Some((old.clone(), recording));
            }
        });
        if std::mem::take(&mut self.is_newly_chosen) {
            ui.scroll_to_rect(label.rect.union(buttons.response.rect), None);
        }
        if note != old {
            cx.notes.change(vec![Change::Put(note)]);
        }
    }
}

/// The start of a text's first line.
pub(super) fn first_words(text: &str, most_letters: usize) -> String {
    let start: String = text.chars().take_while(|letter| !letter.is_control()).take(most_letters).collect();
    if start.len() < text.len() { start + "…" } else { start }
}
