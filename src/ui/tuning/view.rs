//! The layout of the Tuning view, and the controls over each of its parts.

use egui::{
    Align, Align2, Button, ComboBox, Label, Layout, ProgressBar, Rect, RichText, Ui, UiBuilder, vec2,
};
use strum::IntoEnumIterator;

use super::{Lab, charts, heat_map, line, timeline, verdict};
use crate::engine::tuning::{LoadWork, RunningLoad, Timeline};
use crate::signal::clock::parse_time;
use crate::signal::units::format_si;
use crate::ui::theme::{Colors, plot_font};
use crate::ui::widgets::{field, hint, problem};
use crate::ui::{Workspace, dialog};

const MARGIN: f32 = 10.0;
const LINE_HEIGHT: f32 = 28.0;
const VERDICT_HEIGHT: f32 = 76.0;
const SUMMARY_HEIGHT: f32 = 34.0;
/// In a smaller window the view is cut off, rather than squeezed to nothing.
const SMALLEST: egui::Vec2 = vec2(520.0, 400.0);
const TIMELINE_SHARE: f32 = 0.42;
const HEAT_MAP_SHARE: f32 = 0.33;
const NARROWEST_HEAT_MAP: f32 = 250.0;

/// Takes a strip off the top of `rest`.
fn cut(rest: &mut Rect, height: f32) -> Rect {
    let (strip, below) = rest.split_top_bottom_at_y((rest.top() + height).round());
    *rest = below;
    strip
}

fn from_the_right(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), add);
}

impl Lab {
    pub(super) fn show(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let area = ui.available_rect_before_wrap().shrink2(vec2(MARGIN, MARGIN / 2.0));
        let mut rest = Rect::from_min_size(area.min, area.size().max(SMALLEST));
        line(ui, cut(&mut rest, LINE_HEIGHT), |ui| self.load_controls(ui, cx));
        cut(&mut rest, 4.0);
        let reading = self.monitor.latest().cloned();
        verdict::show(ui, cut(&mut rest, VERDICT_HEIGHT), reading.as_ref().map(|reading| &reading.verdict));
        cut(&mut rest, 4.0);

        let latest = reading.map(|reading| reading.timeline).unwrap_or_default();
        let timeline_height = rest.height() * TIMELINE_SHARE - LINE_HEIGHT;
        line(ui, cut(&mut rest, LINE_HEIGHT), |ui| self.timeline_controls(ui, cx, &latest));
        self.timeline.show(ui, cx, cut(&mut rest, timeline_height), &latest);

        let edge = rest.right() - (rest.width() * HEAT_MAP_SHARE).max(NARROWEST_HEAT_MAP).round();
        let (mut history, tuning) = (rest.with_max_x(edge - 2.0 * MARGIN), rest.with_min_x(edge));
        line(ui, cut(&mut history, LINE_HEIGHT), |ui| self.pin_controls(ui, cx));
        charts::show(ui, cx, history, &self.monitor, self.pinned.as_ref().map(|(_, figures)| figures));
        self.show_auto_tune(ui, cx, tuning);
    }

    fn load_controls(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let label = ui.strong("Load");
        if cx.still {
            ui.label(self.monitor.steady().map_or(String::new(), |(setting, _)| setting.join(", ")));
            return;
        }
        let run = Button::new(if self.wants_load { "Stop the load" } else { "Run the load" });
        let tip =
            "Push samples through the real ring as fast as it goes. It takes all of the CPU or the card.";
        if ui.add(run.selected(self.wants_load).min_size(vec2(96.0, 0.0))).on_hover_text(tip).clicked() {
            (self.wants_load, self.failure) = (!self.wants_load, None);
        }
        ui.add_space(MARGIN);
        let source = |loads_input: bool| if loads_input { "The open input" } else { "Generated samples" };
        let sources =
            ComboBox::from_id_salt("load source").width(140.0).selected_text(source(self.loads_input));
        let sources = sources.show_ui(ui, |ui| {
            for loads_input in [false, true] {
                ui.selectable_value(&mut self.loads_input, loads_input, source(loads_input));
            }
        });
        let tip = "Generated samples are in the ring already, so they show what the device can do. The open input \
                   is read over and over, so it shows what your source allows.";
        sources.response.labelled_by(label.id).on_hover_text(tip);
        ui.add_space(MARGIN);
        for work in LoadWork::iter() {
            let button = ui.add(Button::new(work.to_string()).selected(work == self.work));
            if button.on_hover_text(work_tip(work)).clicked() {
                self.work = work;
            }
        }
        if let Some(why) = &self.failure {
            ui.add(Label::new(RichText::new(why).color(Colors::of(ui).error)).truncate());
        }
    }

    fn timeline_controls(&mut self, ui: &mut Ui, cx: &Workspace, latest: &Timeline) {
        ui.strong("Timeline");
        ui.add_space(MARGIN);
        timeline::legend(ui);
        if cx.still {
            return;
        }
        from_the_right(ui, |ui| {
            if self.timeline.shown(latest).blocks == 0 {
                ui.disable();
            }
            let tip = "Save these blocks as a Chrome trace, which Perfetto opens.";
            if ui.button("Save trace…").on_hover_text(tip).clicked() {
                self.trace = self.timeline.shown(latest).clone();
                self.trace_dialog =
                    Some(dialog::save(cx, "Save the trace", &[("Chrome trace", &["json"])], "-trace.json"));
            }
            self.timeline.controls(ui, latest);
        });
    }

    fn pin_controls(&mut self, ui: &mut Ui, cx: &Workspace) {
        ui.strong("History");
        if cx.still {
            return;
        }
        let steady = self.monitor.steady();
        let tip = "Keep these figures as dashed lines, and compare the next setting with them.";
        if ui.add_enabled(steady.is_some(), Button::new("Pin")).on_hover_text(tip).clicked() {
            self.pinned = steady.map(|(setting, figures)| (setting.join(", "), figures));
        }
        if let Some((setting, _)) = self.pinned.clone() {
            if ui.button("Unpin").on_hover_text("Stop comparing.").clicked() {
                self.pinned = None;
            }
            ui.add(Label::new(RichText::new(format!("Pinned: {setting}")).weak()).truncate());
        }
    }

    fn show_auto_tune(&mut self, ui: &mut Ui, cx: &mut Workspace, mut area: Rect) {
        let refusal = line(ui, cut(&mut area, LINE_HEIGHT), |ui| self.auto_tune_controls(ui, cx));
        let (grid, summary) = area.split_top_bottom_at_y(area.bottom() - SUMMARY_HEIGHT);
        let mut summary = ui.new_child(UiBuilder::new().max_rect(summary.with_min_y(summary.top() + 4.0)));
        let sweep = self.auto_tune.sweep();
        if let Some(sweep) = &sweep {
            let in_force = cx.session.pipeline().in_force();
            let block_size = self.load.as_ref().and_then(RunningLoad::block_size).or(in_force.block_size);
            let in_force = [in_force.streams, block_size.unwrap_or(0)];
            if let Some(setting) = heat_map::show(ui, grid, sweep, self.latency_budget_s, in_force) {
                cx.settings.pipeline = setting.over(&cx.settings.pipeline);
            }
        } else {
            let text = "Tries each stream count with each\nblock size, in a few seconds.";
            ui.painter().rect_filled(grid, 3.0, Colors::of(ui).plot);
            ui.painter().text(grid.center(), Align2::CENTER_CENTER, text, plot_font(), Colors::of(ui).weak);
        }
        match (refusal, sweep) {
            (Some(why), _) => problem(&mut summary, &why),
            (None, Some(sweep)) if self.auto_tune.is_running() => {
                let done = sweep.cells_done() as f32 / sweep.cells() as f32;
                summary.add(ProgressBar::new(done).desired_height(6.0));
            }
            (None, Some(sweep)) => hint(&mut summary, &heat_map::summary(&sweep, self.latency_budget_s)),
            (None, None) => {}
        }
    }

    /// Returns why the budget that was typed is refused.
    fn auto_tune_controls(&mut self, ui: &mut Ui, cx: &Workspace) -> Option<String> {
        if cx.still {
            ui.strong("Auto-tune");
            ui.weak("samples a second, by block size and streams");
            return None;
        }
        let tip = "Try a grid of stream counts and block sizes on this load. The FFT's best is remembered for the device.";
        if self.auto_tune.is_running() {
            if ui.button("Cancel").on_hover_text("Stop, and keep the cells so far.").clicked() {
                self.auto_tune.cancel();
            }
        } else if ui.button("Auto-tune").on_hover_text(tip).clicked() {
            self.start_auto_tune(cx);
        }
        let label = ui.weak("Latency budget");
        ui.spacing_mut().text_edit_width = ui.available_width().min(80.0) - MARGIN;
        let shown = self.latency_budget_s.map_or("none".into(), |budget_s| format_si(budget_s, "s"));
        let parse = |text: &str| {
            if matches!(text.trim(), "" | "none") { Ok(None) } else { parse_time(text).map(Some) }
        };
        let (response, typed, refusal) = field(ui, "latency budget", &shown, parse);
        let tip = "Such as 2 ms. Cells with a longer median latency go grey, and can't be the best.";
        response.labelled_by(label.id).on_hover_text(tip);
        self.latency_budget_s = typed.unwrap_or(self.latency_budget_s);
        refusal
    }
}

fn work_tip(work: LoadWork) -> &'static str {
    match work {
        LoadWork::Copy => "Only bring the samples to the device: the most that the link allows.",
        LoadWork::Fft => "The spectrogram's work, with the size, window and overlap under Analysis.",
        LoadWork::Zoom => "The zoom's mixer and filter, whose reads are uneven: a test of the fetch path.",
    }
}
