//! Notes: made from the selection, listed and edited in the Marks tab, and drawn on the plots.

mod overlay;
mod panel;

use std::ops::Range;
use std::path::PathBuf;

use egui::{Button, Event, Key, Modifiers, RichText, Ui};

use crate::engine::notes::{self, Change, Note};
use crate::engine::task::Task;
use crate::signal::settings::Band;
use crate::ui::dialog::{self, Dialog, Filter};
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Plot, Selection, Tab, Workspace, widgets};

const TO_READ: &[Filter] = &[("Audacity labels or SigMF annotations", &["txt", "sigmf-meta"])];
const LABELS: &[Filter] = &[("Audacity labels", &["txt"])];
const ANNOTATIONS: &[Filter] = &[("SigMF annotations", &["sigmf-meta"])];

#[derive(Default)]
pub struct NotesPart {
    /// The id of the note that is being edited.
    chosen: Option<String>,
    /// The chosen note is to be scrolled to.
    is_newly_chosen: bool,
    /// Its label is to get the keyboard.
    wants_keys: bool,
    /// The note that was deleted last, and its recording.
    deleted: Option<(Note, u64)>,
    /// The shown sample at which the plots' menu was opened.
    menu_sample: Option<u64>,
    import_dialog: Option<Dialog>,
    export_dialog: Option<Dialog>,
    /// With the recording that they are for.
    importing: Option<Task<(Vec<Note>, u64)>>,
    exporting: Option<Task<PathBuf>>,
    is_keeper_working: bool,
}

impl Part for NotesPart {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.still {
            return;
        }
        cx.notes.follow(cx.session.source().map(|source| source.info()));
        if cx.ctx.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            cx.notes.synchronise();
        }
        if cx.key(Modifiers::NONE, Key::N, "Add a note on the selection, or at the playhead") {
            // The key's letter must not become the start of the label.
            cx.ctx.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(_))));
            self.add(cx, None);
        }
        self.exchange(cx);
        self.is_keeper_working = cx.notes.is_working();
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if cx.info().is_none() {
            return;
        }
        match place {
            Place::Side(Tab::Marks) => _ = widgets::section(ui, "Notes", true, |ui| self.panel(ui, cx)),
            Place::PlotMenu => {
                let name =
                    if cx.selection.is_some() { "Add a note on the selection" } else { "Add a note here" };
                if ui.add(Button::new(name).shortcut_text("N")).clicked() {
                    self.add(cx, self.menu_sample);
                }
            }
            Place::Banner => self.fault(ui, cx),
            _ => {}
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        if let Some(pos) = plot.response.interact_pointer_pos().filter(|_| plot.response.secondary_clicked())
        {
            self.menu_sample = plot.shows_time().then(|| plot.sample_at(pos.x));
        }
        if let Some(note) = overlay::show(plot, ui, cx, self.chosen.as_deref()) {
            self.choose(&note, cx);
        }
    }

    fn is_working(&self) -> bool {
        self.is_keeper_working || self.importing.is_some() || self.exporting.is_some()
    }
}

impl NotesPart {
    /// On the selection, else at the shown sample `at`, the playhead or the middle of the view.
    fn add(&mut self, cx: &mut Workspace, at: Option<u64>) {
        if cx.info().is_none() {
            return;
        }
        let (span, end) = (cx.nav.span(), cx.nav.whole().end);
        let middle = if cx.nav.following { end } else { span.start.midpoint(span.end) };
        let moment = at.or(cx.playhead).unwrap_or(middle).min(end.saturating_sub(1)) * cx.decimation();
        let (samples, band) = selected(cx).unwrap_or((moment..moment, None));
        let note = Note { band, ..Note::new(samples) };
        self.show_editor(&note, cx);
        self.wants_keys = true;
        cx.notes.change(vec![Change::Put(note)]);
    }

    fn show_editor(&mut self, note: &Note, cx: &mut Workspace) {
        (self.chosen, self.is_newly_chosen) = (Some(note.id.clone()), true);
        (cx.layout.side_is_open, cx.layout.tab) = (true, Tab::Marks);
    }

    /// Selects what the note covers, so that it can be played, measured or saved.
    fn choose(&mut self, note: &Note, cx: &mut Workspace) {
        self.show_editor(note, cx);
        let (Some(all), span) = (cx.info().map(|info| info.band()), shown_span(note, cx)) else { return };
        let span = span.start..span.end.min(cx.nav.whole().end);
        let inside =
            |band: Band| Band { low_hz: band.low_hz.max(all.low_hz), high_hz: band.high_hz.min(all.high_hz) };
        let band = note.band.map(inside).filter(|band| band.low_hz < band.high_hz);
        let in_sight = cx.nav.span();
        if span.start >= in_sight.end || span.end < in_sight.start {
            cx.nav.center_on(span.start.midpoint(span.end));
        }
        cx.selection = (!span.is_empty()).then(|| Selection { span, band, channel: cx.channels().start });
    }

    fn ask_to_import(&mut self, cx: &Workspace) {
        self.import_dialog = Some(dialog::pick(cx, "Import notes", TO_READ));
    }

    fn export_menu(&mut self, ui: &mut Ui, cx: &Workspace) {
        let menu = ui.menu_button("Export", |ui| {
            for (filters, ending) in [(LABELS, "-labels.txt"), (ANNOTATIONS, "-notes.sigmf-meta")] {
                if ui.button(format!("{}…", filters[0].0)).clicked() {
                    self.export_dialog = Some(dialog::save(cx, "Export the notes", filters, ending));
                    ui.close();
                }
            }
        });
        menu.response.on_hover_text("Write the notes for another program");
    }

    fn exchange(&mut self, cx: &mut Workspace) {
        let Some(source) = cx.session.source().cloned() else { return };
        if let Some(path) = dialog::chosen(&mut self.import_dialog) {
            let info = source.info().clone();
            self.importing = Some(cx.spawn("notes", move |_| Ok((notes::import(&path, &info)?, info.id))));
        }
        if let Some(path) = dialog::chosen(&mut self.export_dialog) {
            let (info, all) = (source.info().clone(), cx.notes.all().to_vec());
            self.exporting =
                Some(cx.spawn("notes", move |_| notes::export(&path, &all, &info).map(|()| path)));
        }
        match Task::take(&mut self.importing) {
            Some(Ok((imported, id))) if id == source.info().id => {
                let before = cx.notes.all().len();
                cx.notes.change(imported.into_iter().map(Change::Put).collect());
                cx.inform(format!("New notes imported: {}", cx.notes.all().len() - before));
            }
            Some(Err(error)) => cx.fail(&error),
            _ => {}
        }
        match Task::take(&mut self.exporting) {
            Some(Ok(path)) => cx.inform(format!("Saved {}", path.display())),
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
    }

    fn fault(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some(why) = cx.notes.fault().map(String::from) else { return };
        widgets::banner(ui, Colors::of(ui).error, |ui| {
            ui.label(RichText::new("The notes are not saved:").strong());
            ui.label(format!("{why}."));
            if ui.button("Try again").on_hover_text("They are kept until the window closes").clicked() {
                cx.notes.synchronise();
            }
            self.export_menu(ui, cx);
        });
    }
}

/// The selection, in the samples of the input itself.
fn selected(cx: &Workspace) -> Option<(Range<u64>, Option<Band>)> {
    cx.selection.as_ref().map(|selection| (cx.source_span(&selection.span), selection.band))
}

/// A note's samples among those that the plots show.
fn shown_span(note: &Note, cx: &Workspace) -> Range<u64> {
    let start = note.samples.start / cx.decimation();
    start..if note.samples.is_empty() { start } else { note.samples.end.div_ceil(cx.decimation()) }
}
