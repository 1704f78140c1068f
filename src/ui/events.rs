//! Events: the search, its list, its marks on the plots, and stepping from one to the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use egui::{
    Button, Key, Modifiers, ProgressBar, RichText, ScrollArea, Shape, Stroke, StrokeKind, Ui, pos2, vec2,
};

use super::theme::Colors;
use super::{Part, Place, Plot, Selection, Tab, Workspace, widgets};
use crate::engine::events::{Event, Found, Search};
use crate::engine::task::Task;
use crate::pipeline::Priority;
use crate::signal::settings::{Bounded, Plots};

const ROW_HEIGHT: f32 = 19.0;
const ROWS_IN_SIGHT: f32 = 10.5;
/// An event is shown with so many frames around it, or so many times its own length.
const FRAMES_AROUND: u64 = 24;
const LENGTHS_AROUND: u64 = 3;
/// Marks that are nearer than this, in points, are drawn as one.
const MARK_SPACING: f32 = 3.0;
const PROGRESS_POLL_S: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Next,
    Previous,
}

struct Searching {
    task: Task<Found>,
    done_samples: Arc<AtomicU64>,
    samples: u64,
    /// The key that asked for the search.
    then: Option<Step>,
}

#[derive(Default)]
pub struct Events {
    /// The recording that the search and the list are of.
    recording: Option<u64>,
    searching: Option<Searching>,
    found: Option<Found>,
    current: Option<usize>,
    /// The list has yet to scroll to the current event.
    has_stepped: bool,
}

impl Part for Events {
    fn update(&mut self, cx: &mut Workspace) {
        let recording = cx.info().map(|info| info.id);
        if self.recording != recording {
            *self = Self { recording, ..Self::default() };
        }
        if let Some(result) = self.searching.as_ref().and_then(|searching| searching.task.poll()) {
            let then = self.searching.take().and_then(|searching| searching.then);
            (self.found, self.current) = (result.inspect_err(|error| cx.fail(error)).ok(), None);
            if let Some(step) = then.filter(|_| self.found.is_some()) {
                self.step(step, cx);
            }
        }
        for (modifiers, step) in [(Modifiers::NONE, Step::Next), (Modifiers::SHIFT, Step::Previous)] {
            if cx.key(modifiers, Key::E, "Go to the next event, or the one before") {
                self.step(step, cx);
            }
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match (place, &self.searching) {
            (Place::Side(Tab::Marks), _) => {
                _ = widgets::section(ui, "Events", true, |ui| self.section(ui, cx))
            }
            (Place::StatusLine, Some(searching)) => {
                ui.label(format!("Finding events: {:.0}%", 100.0 * searching.progress()));
                ui.ctx().request_repaint_after_secs(PROGRESS_POLL_S);
            }
            _ => {}
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, _: &mut Workspace) {
        let Some(found) = self.found.as_ref().filter(|_| plot.shows_time()) else { return };
        let (color, top) = (Colors::of(ui).warning, plot.rect.top());
        let begun =
            &found.events[..found.events.partition_point(|event| event.samples.start < plot.span.end)];
        let mut last = None;
        for event in
            begun.iter().filter(|event| event.channel == plot.channel && event.samples.end > plot.span.start)
        {
            let area = plot.region(&event.samples, Some(event.band));
            let place = [area.left(), area.right()].map(|x| (x / MARK_SPACING) as i32);
            if last.replace(place) == Some(place) && area.width() < MARK_SPACING {
                continue;
            }
            let x = area.intersect(plot.rect).center().x;
            let head = vec![pos2(x - 4.0, top), pos2(x + 4.0, top), pos2(x, top + 6.0)];
            plot.painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
            if plot.kind == Plots::Spectrogram {
                plot.painter.rect_stroke(area.expand(3.0), 2.0, Stroke::new(1.0, color), StrokeKind::Outside);
            }
        }
    }

    fn is_working(&self) -> bool {
        self.searching.is_some()
    }
}

impl Searching {
    fn progress(&self) -> f32 {
        self.done_samples.load(Ordering::Relaxed) as f32 / self.samples as f32
    }
}

impl Events {
    /// Searches all of a file, and all that a live input has brought so far.
    fn find(&mut self, then: Option<Step>, cx: &Workspace) {
        let Some(recording) = cx.recording() else { return };
        let (pipeline, span) = (cx.session.pipeline().clone(), cx.nav.whole());
        let (samples, done_samples) = (span.end - span.start, Arc::new(AtomicU64::new(0)));
        let told = done_samples.clone();
        let task = cx.spawn("events", move |cancel| {
            Search::start(&pipeline, recording, span, Priority::Background)?.finish(|samples| {
                told.store(samples, Ordering::Relaxed);
                cancel.check()
            })
        });
        self.searching = Some(Searching { task, done_samples, samples, then });
    }

    /// From the current event while that is in sight, and else from what is.
    fn step(&mut self, step: Step, cx: &mut Workspace) {
        let events = match (&mut self.searching, &self.found) {
            (Some(searching), _) => return searching.then = Some(step),
            (None, None) => return self.find(Some(step), cx),
            (None, Some(found)) => &found.events,
        };
        let (span, starts_before) =
            (cx.nav.span(), |sample| events.partition_point(|event| event.samples.start < sample));
        let index = match (self.current.filter(|&index| span.contains(&events[index].samples.start)), step) {
            (Some(index), Step::Next) => Some(index + 1),
            (Some(index), Step::Previous) => index.checked_sub(1),
            (None, Step::Next) => Some(starts_before(span.start)),
            (None, Step::Previous) => starts_before(span.end).checked_sub(1),
        };
        match index.filter(|&index| index < events.len()) {
            Some(index) => {
                show(&events[index], cx);
                (self.current, self.has_stepped) = (Some(index), true);
            }
            None if events.is_empty() => cx.inform("There are no events"),
            None if step == Step::Next => cx.inform("There is no later event"),
            None => cx.inform("There is no earlier event"),
        }
    }

    fn section(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        if let Some(searching) = &self.searching {
            let progress = searching.progress();
            ui.horizontal(|ui| {
                if ui.button("Stop").on_hover_text("Give up the search for events").clicked() {
                    self.searching = None;
                }
                ui.add(ProgressBar::new(progress).show_percentage());
            });
            return;
        }
        let count = self.found.as_ref().map(|found| found.events.len());
        ui.horizontal(|ui| {
            let button = Button::new(if count.is_some() { "Find again" } else { "Find events" });
            let tip = "Search the whole recording for clicks and bursts that stand out from their background";
            if ui.add_enabled(cx.info().is_some(), button).on_hover_text(tip).clicked() {
                self.find(None, cx);
            }
            if count.is_some_and(|count| count > 0) {
                for (step, name, tip) in [
                    (Step::Previous, "Previous", "Go to the event before (Shift+E)"),
                    (Step::Next, "Next", "Go to the next event (E)"),
                ] {
                    if ui.button(name).on_hover_text(tip).clicked() {
                        self.step(step, cx);
                    }
                }
                if ui.button("Hide").on_hover_text("Take the events off the list and the plots").clicked() {
                    (self.found, self.current) = (None, None);
                }
            }
        });
        match (&self.found, self.current) {
            (None, _) => widgets::hint(ui, "Clicks, dropouts and bursts. E goes to the next one."),
            (Some(Found { warning: Some(warning), .. }), _) => widgets::problem(ui, &widgets::title(warning)),
            (Some(found), _) if found.events.is_empty() => {
                widgets::hint(ui, "Nothing stands out from the background.")
            }
            (Some(found), Some(index)) => {
                widgets::hint(ui, &format!("Event {} of {}", index + 1, found.events.len()))
            }
            (Some(found), None) if found.events.len() == 1 => widgets::hint(ui, "1 event"),
            (Some(found), None) => widgets::hint(ui, &format!("{} events", found.events.len())),
        }
        self.list(ui, cx);
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some(Found { events, .. }) = self.found.as_ref().filter(|found| !found.events.is_empty()) else {
            return;
        };
        let has_channels = cx.info().is_some_and(|info| info.layout.channels > 1);
        let line = |[start, length, peak, channel]: [&str; 4]| {
            let channel = if has_channels { channel } else { "" };
            RichText::new(format!("{start:<12}{length:>8}{peak:>7}{channel:>4}")).monospace().size(11.5)
        };
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, ROW_HEIGHT);
            ui.spacing_mut().button_padding.y = 0.0;
            ui.horizontal(|ui| {
                ui.add_space(ui.spacing().button_padding.x);
                ui.label(line(["Start", "Length", "dBFS", "Ch"]).weak());
            });
            let height = ROWS_IN_SIGHT * ROW_HEIGHT;
            let mut area =
                ScrollArea::vertical().id_salt("events").max_height(height).auto_shrink([false, true]);
            if let Some(index) = self.current.filter(|_| std::mem::take(&mut self.has_stepped)) {
                area =
                    area.vertical_scroll_offset(((index as f32 + 0.5) * ROW_HEIGHT - height / 2.0).max(0.0));
            }
            area.show_rows(ui, ROW_HEIGHT, events.len(), |ui, rows| {
                for (index, event) in rows.clone().zip(&events[rows]) {
                    let [start, length] = event.time_texts();
                    let text = line([
                        &start,
                        &length,
                        &format!("{:.1}", event.peak_dbfs),
                        &event.channel.to_string(),
                    ]);
                    let row = Button::selectable(self.current == Some(index), text).right_text("").truncate();
                    let tip = format!(
                        "{}, {}. Click to show and select it",
                        cx.channel_name(event.channel),
                        event.band_text()
                    );
                    if ui
                        .add(row.min_size(vec2(ui.available_width(), ROW_HEIGHT)))
                        .on_hover_text(tip)
                        .clicked()
                    {
                        show(event, cx);
                        self.current = Some(index);
                    }
                }
            });
        });
    }
}

/// Brings an event into sight and selects it, so that it can be heard, measured or saved.
fn show(event: &Event, cx: &mut Workspace) {
    let (samples, fft) = (event.samples.end - event.samples.start, cx.settings.analysis.fft.get() as u64);
    let len = (LENGTHS_AROUND * samples).max(FRAMES_AROUND * fft);
    let start = event.samples.start.saturating_sub((len - samples) / 2);
    cx.nav.show(start..start + len);
    let in_sight = cx.frequency_axis();
    if event.band.high_hz < in_sight.low || event.band.low_hz > in_sight.high {
        cx.settings.view.frequencies = None;
    }
    if !cx.channels().contains(&event.channel) {
        cx.settings.view.first_channel = Some(Bounded::clamped(event.channel));
    }
    cx.selection =
        Some(Selection { span: event.samples.clone(), band: Some(event.band), channel: event.channel });
}
