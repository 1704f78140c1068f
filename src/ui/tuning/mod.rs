//! The tuning lab in the window: the Pipeline panel, and the Tuning view.
//!
//! - A load runs, and blocks are timed, only while the view is in sight.
//! - A picture of the view runs auto-tune and then a load, and remembers nothing.

mod charts;
mod heat_map;
mod panel;
mod timeline;
mod verdict;
mod view;

use std::path::PathBuf;

use egui::{Align, Layout, Rect, Response, Ui, UiBuilder};

use super::dialog::{self, Dialog};
use super::widgets::{hint, section};
use super::{Part, Place, Tab, Workspace};
use crate::engine::span::dropped_samples;
use crate::engine::task::Task;
use crate::engine::tuning::remembered::{self, Remembered};
use crate::engine::tuning::{
    AutoTune, Figures, LoadChoice, LoadWork, Monitor, RunningLoad, Timeline, count_streams, trace,
};
use crate::signal::settings::{Plots, Tuned};
use crate::source::ENDLESS;
use timeline::TimelineView;

/// The room for a vertical ruler, left of a plot.
const RULER_WIDTH: f32 = 60.0;
/// How long a picture's load runs, in watched time.
const PICTURE_S: f64 = 1.5;

#[derive(Default)]
pub struct Lab {
    has_begun: bool,
    is_for_picture: bool,
    /// The load reads the window's input, and not generated samples.
    loads_input: bool,
    work: LoadWork,
    wants_load: bool,
    load: Option<RunningLoad>,
    /// Why the load or auto-tune stopped.
    failure: Option<String>,
    monitor: Monitor,
    /// With the name of its setting.
    pinned: Option<(String, Figures)>,
    timeline: TimelineView,
    auto_tune: AutoTune,
    latency_budget_s: Option<f64>,
    /// Reads or changes the remembered settings, and gives them all.
    remembering: Option<Task<Remembered>>,
    trace: Timeline,
    trace_dialog: Option<Dialog>,
    saving_trace: Option<Task<PathBuf>>,
}

impl Part for Lab {
    fn update(&mut self, cx: &mut Workspace) {
        let is_in_sight = cx.settings.view.plots == Plots::Tuning;
        if !self.has_begun && !cx.session.is_working() {
            self.begin(cx, is_in_sight);
        }
        self.wants_load &= is_in_sight && !(cx.still && self.monitor.now_s() >= PICTURE_S);
        self.follow_auto_tune(cx);
        self.follow_load(cx);
        self.follow_files(cx);
        // What starts or changes would only blur the figures, and auto-tune takes the hardware for itself.
        let is_settled = !cx.session.is_working()
            && !self.auto_tune.is_running()
            && self.load.as_ref().map_or(!cx.still, |load| load.block_size().is_some());
        if is_in_sight && is_settled {
            let dropped = cx.session.source().map_or(0, |source| dropped_samples(&**source, &(0..ENDLESS)));
            self.monitor.poll(cx.session.pipeline(), self.setting(cx), dropped);
        } else {
            self.monitor.rest();
        }
        if self.load.is_some() || self.monitor.has_news() {
            cx.ctx.request_repaint_after(self.monitor.time_to_next_point());
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place == Place::Side(Tab::Setup) {
            section(ui, "Pipeline", true, |ui| self.pipeline_panel(ui, cx));
        }
    }

    fn view(&mut self, plots: Plots, ui: &mut Ui, cx: &mut Workspace) {
        if plots == Plots::Tuning {
            self.show(ui, cx);
        }
    }

    fn is_working(&self) -> bool {
        (self.is_for_picture && self.wants_load) || self.remembering.is_some() || self.saving_trace.is_some()
    }
}

impl Lab {
    fn begin(&mut self, cx: &Workspace, is_in_sight: bool) {
        (self.has_begun, self.is_for_picture) = (true, cx.still);
        if let Some(path) = remembered_path(cx) {
            self.remembering = Some(cx.spawn("remember", move |_| remembered::read(&path)));
        }
        if cx.still && is_in_sight {
            self.loads_input = cx.session.source().is_some_and(|source| !source.info().endless);
            self.wants_load = true;
            self.start_auto_tune(cx);
        }
    }

    fn choice(&self, cx: &Workspace) -> LoadChoice {
        let input = cx.session.source().filter(|_| self.loads_input).cloned();
        LoadChoice { input, work: self.work, analysis: cx.settings.analysis }
    }

    /// A phrase for each thing that sways the figures.
    fn setting(&self, cx: &Workspace) -> Vec<String> {
        let in_force = cx.session.pipeline().in_force();
        let block_size = self.load.as_ref().map_or(in_force.block_size, RunningLoad::block_size);
        let phrases = [
            Some(self.load.as_ref().map_or("no load".into(), |load| load.choice.to_string())),
            Some(in_force.devices.join(" and ")),
            Some(count_streams(in_force.streams)),
            block_size.map(|size| format!("block {size}")),
            in_force.threads_per_block.map(|threads| format!("{threads} threads")),
            in_force.fetch.map(|fetch| format!("{fetch} fetch")),
        ];
        phrases.into_iter().flatten().collect()
    }

    fn follow_load(&mut self, cx: &mut Workspace) {
        if let Some(error) = self.load.as_ref().and_then(RunningLoad::failure) {
            self.fail(cx, &error);
        }
        let wanted = (self.wants_load && !self.auto_tune.is_running()).then(|| self.choice(cx));
        if wanted.as_ref() != self.load.as_ref().map(|load| &load.choice) {
            self.load =
                wanted.map(|choice| RunningLoad::start(choice, cx.session.pipeline(), cx.session.wake()));
        }
    }

    fn start_auto_tune(&mut self, cx: &Workspace) {
        self.failure = None;
        self.auto_tune =
            AutoTune::start(self.choice(cx), &cx.settings.pipeline, self.latency_budget_s, cx.session.wake());
    }

    fn follow_auto_tune(&mut self, cx: &mut Workspace) {
        match (self.auto_tune.outcome(), self.auto_tune.sweep()) {
            (Some(Err(error)), _) => self.fail(cx, &error),
            (Some(Ok(())), Some(sweep)) => {
                if let Some((device, tuned)) = remembered::entry(&sweep, self.latency_budget_s) {
                    self.remember(cx, device.to_owned(), Some(tuned));
                }
            }
            _ => {}
        }
    }

    fn remember(&mut self, cx: &Workspace, device: String, tuned: Option<Tuned>) {
        if let Some(path) = remembered_path(cx) {
            self.remembering = Some(cx.spawn("remember", move |_| remembered::write(&path, &device, tuned)));
        }
    }

    fn follow_files(&mut self, cx: &mut Workspace) {
        match Task::take(&mut self.remembering) {
            Some(Ok(tuned)) => cx.settings.pipeline.tuned = tuned,
            Some(Err(error)) => cx.fail(&error.context("auto-tune's results are not kept")),
            None => {}
        }
        if let Some(path) = dialog::chosen(&mut self.trace_dialog) {
            let inputs = cx.session.source().map_or(Vec::new(), |source| source.info().paths.clone());
            let timeline = std::mem::take(&mut self.trace);
            self.saving_trace =
                Some(cx.spawn("trace", move |_| trace::write(&timeline, &path, &inputs).map(|()| path)));
        }
        match Task::take(&mut self.saving_trace) {
            Some(Ok(path)) => cx.inform(format!("Saved {}. Perfetto opens it.", path.display())),
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
    }

    fn fail(&mut self, cx: &mut Workspace, error: &anyhow::Error) {
        (self.wants_load, self.failure) = (false, Some(format!("{error:#}")));
        if cx.still {
            cx.fail(error);
        }
    }

    fn pipeline_panel(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let in_force = cx.session.pipeline().in_force();
        let tuned = in_force
            .devices
            .first()
            .filter(|device| cx.settings.pipeline.tuned.contains_key(*device))
            .cloned();
        let load_block_size = self.load.as_ref().and_then(RunningLoad::block_size);
        let state = panel::State { in_force, load_block_size, refusal: cx.pipeline_error.as_deref() };
        panel::show(ui, &mut cx.settings.pipeline, &state);
        if let Some(device) = tuned {
            let forget =
                |ui: &mut Ui| small_button(ui, "Forget", "Forget what auto-tune found, and use the defaults");
            if remark(ui, "Auto-tune's best is remembered for this device.", forget) {
                self.remember(cx, device, None);
            }
        }
    }
}

fn remembered_path(cx: &Workspace) -> Option<PathBuf> {
    Some(cx.config_folder.as_ref()?.join(remembered::FILE_NAME))
}

/// Lays out widgets from left to right in a given place, which they don't leave.
fn line<R>(ui: &mut Ui, rect: Rect, add: impl FnOnce(&mut Ui) -> R) -> R {
    let mut line = ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    line.shrink_clip_rect(rect.expand(2.0));
    add(&mut line)
}

/// A line of explanation, with room for a small button at its end.
fn remark(ui: &mut Ui, text: &str, button: impl FnOnce(&mut Ui) -> bool) -> bool {
    egui::Sides::new().height(0.0).shrink_left().wrap().show(ui, |ui| hint(ui, text), button).1
}

fn small_button(ui: &mut Ui, text: &str, name: &str) -> bool {
    named(ui.add(egui::Button::new(egui::RichText::new(text).small()).small()), name).clicked()
}

/// Gives a button whose text says too little a name, for its tooltip and for screen readers.
fn named(button: Response, name: &str) -> Response {
    button.ctx.accesskit_node_builder(button.id, |node| node.set_label(name));
    button.on_hover_text(name)
}
