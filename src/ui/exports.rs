//! The numbers behind the plots as files: the spectrum as CSV and the spectrogram as NPY.
//!
//! Both hold what `analyze` writes for the selected time, or else for the time in sight.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use egui::{Button, ProgressBar, Ui};

use super::dialog::{self, Dialog, Filter};
use super::theme::Colors;
use super::{Part, Place, Workspace, widgets};
use crate::engine::export::{Content, Export};
use crate::engine::task::Task;
use crate::signal::settings::FramesPerColumn;
use crate::signal::units::format_bytes;

const CSV: &[Filter] = &[("CSV tables", &["csv"])];
const NPY: &[Filter] = &[("NumPy arrays", &["npy"])];
const PROGRESS_POLL_S: f32 = 0.2;

pub struct Exports {
    frames_per_column: FramesPerColumn,
    /// What was in sight when it was asked for, because a live view moves on behind the dialog.
    asking: Option<(Export, Dialog)>,
    writing: Option<Writing>,
}

struct Writing {
    task: Task<PathBuf>,
    samples: u64,
    done: Arc<AtomicU64>,
}

impl Default for Exports {
    fn default() -> Self {
        Self { frames_per_column: FramesPerColumn::clamped(1), asking: None, writing: None }
    }
}

impl Part for Exports {
    fn update(&mut self, cx: &mut Workspace) {
        if let Some(answer) = self.asking.as_ref().and_then(|(_, dialog)| dialog.poll())
            && let (Some((export, _)), Ok(Some(path))) = (self.asking.take(), answer)
        {
            self.writing = Some(Writing::start(cx, export, path));
        }
        let Some(writing) = &self.writing else { return };
        match writing.task.poll() {
            None => return cx.ctx.request_repaint_after_secs(PROGRESS_POLL_S),
            Some(Ok(path)) => cx.inform(format!("Saved {}", path.display())),
            Some(Err(error)) => cx.fail(&error),
        }
        self.writing = None;
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match (place, &self.writing) {
            (Place::SaveMenu, _) => {
                let is_free = self.asking.is_none() && self.writing.is_none();
                ui.add_enabled_ui(is_free && span(cx).is_some(), |ui| self.menu(ui, cx));
            }
            (Place::Banner, Some(writing)) => {
                let (part, accent) = (
                    writing.done.load(Ordering::Relaxed) as f32 / writing.samples as f32,
                    Colors::of(ui).accent,
                );
                let cancel = widgets::banner(ui, accent, |ui| {
                    ui.label("Exporting");
                    ui.add(ProgressBar::new(part).desired_width(160.0).desired_height(6.0).fill(accent));
                    ui.button("Cancel").on_hover_text("Stop, and leave no file")
                });
                self.writing.take_if(|_| cancel.clicked());
            }
            _ => {}
        }
    }

    fn is_working(&self) -> bool {
        self.writing.is_some()
    }
}

impl Exports {
    fn menu(&mut self, ui: &mut Ui, cx: &Workspace) {
        let of = if cx.selection.is_some() { "the selected time" } else { "the time in sight" };
        let tip = format!("The mean, peak and density of each bin and channel, over {of}");
        if ui.button("Spectrum as CSV…").on_hover_text(tip).clicked() {
            let ask = || dialog::save(cx, "Save the spectrum", CSV, "-spectrum.csv");
            self.asking = export(cx, Content::Spectrum).map(|export| (export, ask()));
            ui.close();
        }
        let menu = widgets::form_menu(ui, "Spectrogram as NPY", |ui| {
            let tip = "Frames in each column. More make a smaller file, by their peak or mean";
            widgets::typed(ui, "Frames", tip, &mut self.frames_per_column);
            let export = export(cx, Content::Spectrogram(self.frames_per_column))?;
            let shape @ [columns, channels, bins] = export.shape();
            let bytes = shape.into_iter().fold(size_of::<f32>() as u64, u64::saturating_mul);
            widgets::fact(
                ui,
                "Shape",
                "Columns, channels and bins",
                format!("{columns} × {channels} × {bins}"),
            );
            widgets::fact(ui, "Size", "Of the file", format_bytes(bytes));
            ui.add(Button::new("Save the array…")).on_hover_text("Choose where").clicked().then_some(export)
        });
        menu.response.on_hover_text(format!("Levels in dBFS as a NumPy array, over {of}"));
        if let Some(export) = menu.inner.flatten() {
            self.asking = Some((export, dialog::save(cx, "Save the spectrogram", NPY, "-spectrogram.npy")));
            ui.close();
        }
    }
}

fn span(cx: &Workspace) -> Option<Range<u64>> {
    let wanted = cx.selection.as_ref().map_or(cx.nav.span(), |selection| selection.span.clone());
    let whole = cx.nav.whole();
    Some(wanted.start.max(whole.start)..wanted.end.min(whole.end))
        .filter(|span| !span.is_empty() && cx.info().is_some())
}

fn export(cx: &Workspace, content: Content) -> Option<Export> {
    Some(Export { recording: cx.recording()?, span: span(cx)?, analysis: cx.settings.analysis, content })
}

impl Writing {
    fn start(cx: &Workspace, export: Export, path: PathBuf) -> Self {
        let (pipeline, done) = (cx.session.pipeline().clone(), Arc::<AtomicU64>::default());
        let (samples, counter) = (export.span.end - export.span.start, done.clone());
        let task = cx.spawn("export", move |cancel| {
            let progress = |samples| {
                counter.store(samples, Ordering::Relaxed);
                cancel.check()
            };
            export.write(&pipeline, &path, progress).map(|()| path)
        });
        Self { task, samples, done }
    }
}
