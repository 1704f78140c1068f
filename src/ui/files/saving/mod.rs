//! Saving from the window: a span or a band of the input, and recording a live input.
//!
//! - A recording ends when it is stopped, when another input is opened, or when the window closes.
//! - Closing the window waits a moment for files to be finished.

mod order;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use egui::{Button, Key, Modifiers, ProgressBar, RichText, Ui, vec2};
use parking_lot::Mutex;

use self::order::{Ended, Kind, OrderForm};
use crate::engine::notes::Note;
use crate::engine::save::{self, Request, Saved};
use crate::engine::span;
use crate::engine::task::Task;
use crate::signal::clock::format_time;
use crate::source::ENDLESS;
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Workspace, widgets};

const PROGRESS_S: f32 = 0.2;
/// A window that closes gives its files this long to be finished, and then as long to stop.
const LAST_WAIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Saving {
    form: Option<OrderForm>,
    running: Vec<Running>,
    /// Where the last file went.
    folder: Option<PathBuf>,
}

struct Running {
    name: String,
    source: u64,
    is_recording: bool,
    samples: Option<u64>,
    rate_hz: f64,
    shared: Arc<Shared>,
    notes: Arc<Mutex<Vec<Note>>>,
    task: Task<Saved>,
    since_s: f64,
}

#[derive(Default)]
struct Shared {
    samples: AtomicU64,
    is_stopped: AtomicBool,
}

impl Running {
    fn stop(&self) {
        self.shared.is_stopped.store(true, Relaxed);
    }
}

impl Part for Saving {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::COMMAND, Key::S, "Save the selection, or what is in sight") {
            self.ask(Kind::Samples, cx);
        }
        if cx.key(Modifiers::COMMAND, Key::R, "Record a live input, or stop") {
            self.record_or_stop(cx);
        }
        let source = cx.session.source().map(|source| source.info().id);
        self.form.take_if(|form| Some(form.source()) != source);
        if let Some(ended) = self.form.as_mut().and_then(|form| form.show(cx))
            && let (Some(form), Ended::Started(saving)) = (self.form.take(), ended)
        {
            self.run(*saving, form.source(), cx);
        }
        match self.recording() {
            Some(recording) if Some(recording.source) != source => recording.stop(),
            Some(recording) if *recording.notes.lock() != cx.notes.all() => {
                *recording.notes.lock() = cx.notes.all().into()
            }
            _ => {}
        }
        self.running.retain(|running| {
            match running.task.poll() {
                Some(Ok(Saved { path, warnings, .. })) => {
                    let warnings = warnings.iter().map(|warning| format!("\n{}.", widgets::title(warning)));
                    cx.inform(format!("Saved {}{}", path.display(), warnings.collect::<String>()));
                }
                Some(Err(error)) => cx.fail(&error),
                None => return true,
            }
            false
        });
        if !self.running.is_empty() {
            cx.ctx.request_repaint_after_secs(PROGRESS_S);
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::SaveMenu => self.menu_item(ui, cx, "Samples…"),
            Place::TopBar if cx.nav.is_live() => self.record_button(ui, cx),
            Place::PlotMenu if cx.selection.is_some() => self.menu_item(ui, cx, "Save the selection…"),
            Place::Banner => self.running.iter().for_each(|running| progress(ui, running)),
            _ => {}
        }
    }

    fn is_working(&self) -> bool {
        self.form.as_ref().is_some_and(OrderForm::is_working) || !self.running.is_empty()
    }
}

impl Saving {
    fn recording(&self) -> Option<&Running> {
        self.running.iter().find(|running| running.is_recording)
    }

    fn ask(&mut self, kind: Kind, cx: &Workspace) {
        self.form = OrderForm::new(kind, self.folder.clone(), cx);
    }

    fn record_or_stop(&mut self, cx: &Workspace) {
        match self.recording() {
            Some(recording) => recording.stop(),
            None if cx.nav.is_live() => self.ask(Kind::Recording, cx),
            None => {}
        }
    }

    fn run(&mut self, saving: save::Saving, source: u64, cx: &Workspace) {
        let Request { signal, destination, notes, .. } = saving.request();
        let samples = span::expected_samples(&*signal.recording, &signal.span);
        let (rate_hz, path) = (signal.recording.info().rate_hz, destination.path.clone());
        let is_recording = signal.recording.info().live && signal.span.end == ENDLESS;
        let (shared, notes) = (Arc::<Shared>::default(), notes.clone());
        let told = shared.clone();
        let task = cx.spawn("save", move |_| {
            saving.finish(|samples| {
                told.samples.store(samples, Relaxed);
                !told.is_stopped.load(Relaxed)
            })
        });
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        self.running.push(Running {
            name,
            source,
            is_recording,
            samples,
            rate_hz,
            shared,
            notes,
            task,
            since_s: cx.ctx.time(),
        });
        self.folder = path.parent().map(PathBuf::from);
    }

    fn menu_item(&mut self, ui: &mut Ui, cx: &Workspace, name: &str) {
        let item = ui.add_enabled(cx.info().is_some(), Button::new(name).shortcut_text("Ctrl+S"));
        if item.on_hover_text("A span bit for bit, or only a band of it, as WAV or SigMF").clicked() {
            self.ask(Kind::Samples, cx);
            ui.close();
        }
    }

    fn record_button(&mut self, ui: &mut Ui, cx: &Workspace) {
        let (text, tip) = match self.recording() {
            Some(_) => (RichText::new("⏹ Stop").color(Colors::of(ui).error), "Finish the recording (Ctrl+R)"),
            None => (RichText::new("⏺ Record"), "Write the input to a file as it arrives (Ctrl+R)"),
        };
        if ui.add(Button::new(text).min_size(vec2(72.0, 0.0))).on_hover_text(tip).clicked() {
            self.record_or_stop(cx);
        }
    }
}

fn progress(ui: &mut Ui, running: &Running) {
    let (colors, done) = (Colors::of(ui), running.shared.samples.load(Relaxed));
    if running.is_recording {
        widgets::banner(ui, colors.error, |ui| {
            ui.label(RichText::new(format!("Recording to {}", running.name)).strong());
            ui.monospace(format_time((done as f64 / running.rate_hz).floor(), 1.0));
        });
    // A quick save must not make the plots jump.
    } else if ui.ctx().time() - running.since_s > f64::from(2.0 * PROGRESS_S) {
        widgets::banner(ui, colors.accent, |ui| {
            ui.label(format!("Saving {}", running.name));
            if let Some(samples) = running.samples {
                let bar =
                    ProgressBar::new(done as f32 / samples as f32).desired_width(160.0).desired_height(6.0);
                ui.add(bar.fill(colors.accent));
            }
            if ui.button("Stop saving").on_hover_text("No older file is replaced").clicked() {
                running.stop();
            }
        });
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        self.recording().inspect(|recording| recording.stop());
        for _ in 0..2 {
            let deadline = Instant::now() + LAST_WAIT;
            self.running.retain(|running| {
                running.task.wait(deadline.saturating_duration_since(Instant::now())).is_none()
            });
            self.running.iter().for_each(Running::stop);
        }
    }
}
