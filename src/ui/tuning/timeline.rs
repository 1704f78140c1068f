//! The timeline: a lane for each stream. It follows the pipeline until it is frozen, zoomed or panned.

use egui::{Align2, Color32, Rect, Ui, pos2, vec2};
use strum::IntoEnumIterator;

use crate::engine::tuning::{Bar, Phase, Timeline};
use crate::signal::Axis;
use crate::signal::settings::Plots;
use crate::signal::units::{format_bytes, format_si};
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::theme::{Colors, plot_font};
use crate::ui::{Plot, Workspace};

/// The blocks in sight while it follows: enough to see each of a few streams come round.
const BLOCKS_IN_SIGHT: usize = 12;
/// The scale stays while it is within this factor of the ideal one, so that it doesn't tremble.
const STEADY_SCALE: f64 = 1.5;
/// CUDA events tell time to about half a microsecond.
const SHORTEST_S: f64 = 1e-6;
/// The time in sight before any block has run.
const EMPTY_S: f64 = 0.01;
/// Wheel points that double the scale.
const WHEEL_POINTS: f32 = 140.0;
/// The shares of a lane's height that lie above and below a fill, and the other phases.
const FILL_MARGINS: [f32; 2] = [0.08, 0.78];
const PHASE_MARGINS: [f32; 2] = [0.27, 0.1];
const TALLEST_LANE: f32 = 56.0;

#[derive(Default)]
pub struct TimelineView {
    /// With the time in sight.
    frozen: Option<(Timeline, Axis)>,
    length_s: f64,
}

impl TimelineView {
    pub fn shown<'a>(&'a self, latest: &'a Timeline) -> &'a Timeline {
        self.frozen.as_ref().map_or(latest, |(timeline, _)| timeline)
    }

    pub fn controls(&mut self, ui: &mut Ui, latest: &Timeline) {
        let mut is_frozen = self.frozen.is_some();
        let toggle = ui.toggle_value(&mut is_frozen, "Freeze");
        if toggle.on_hover_text("Keep these blocks in sight, to study them. The pipeline runs on.").changed()
        {
            self.frozen = is_frozen.then(|| (latest.clone(), self.following(latest)));
        }
        for (sign, name, from, to) in [
            ("›", "Show later blocks", 0.5, 1.5),
            ("‹", "Show earlier blocks", -0.5, 0.5),
            ("+", "Zoom the timeline in", 0.25, 0.75),
            ("−", "Zoom the timeline out", -0.5, 1.5),
        ] {
            if super::named(ui.button(sign), name).clicked() {
                self.show_part(latest, from, to);
            }
        }
    }

    /// The first blocks are left out, since those that ran beside them weren't timed.
    fn following(&mut self, latest: &Timeline) -> Axis {
        if latest.blocks == 0 {
            return Axis::linear(0.0, EMPTY_S);
        }
        let cycle_s = latest.duration_s / latest.blocks as f64;
        let ideal_s = (cycle_s * BLOCKS_IN_SIGHT.max(2 * latest.lanes.len()) as f64).min(latest.duration_s);
        if !(ideal_s / STEADY_SCALE..ideal_s * STEADY_SCALE).contains(&self.length_s) {
            self.length_s = ideal_s.max(SHORTEST_S);
        }
        let start_s = ((latest.duration_s - self.length_s) / 2.0).max(0.0);
        Axis::linear(start_s, start_s + self.length_s)
    }

    /// Freezes, and shows the stretch between two fractions of what is in sight.
    fn show_part(&mut self, latest: &Timeline, from: f64, to: f64) {
        let (timeline, axis) = self.frozen.take().unwrap_or_else(|| (latest.clone(), self.following(latest)));
        let part = axis.part(from, to, &Axis::linear(0.0, timeline.duration_s.max(self.length_s)));
        self.frozen = Some((timeline, if part.high - part.low >= SHORTEST_S { part } else { axis }));
    }

    pub fn show(&mut self, ui: &Ui, cx: &mut Workspace, area: Rect, latest: &Timeline) {
        let time = self.frozen.as_ref().map(|(_, axis)| *axis).unwrap_or_else(|| self.following(latest));
        let timeline = self.shown(latest);
        let names_width = if timeline.devices.len() > 1 { 96.0 } else { super::RULER_WIDTH };
        let rect =
            Rect::from_min_max(area.min + vec2(names_width, 0.0), area.max - vec2(0.0, axes::BOTTOM_HEIGHT));
        let lanes = timeline.lanes.len() as f64;
        let spare = (f64::from(rect.height() / TALLEST_LANE) - lanes).max(0.0) / 2.0;
        let plot = Plot::new(ui, cx, Plots::Tuning, 0, rect, time, Axis::linear(lanes + spare, -spare));
        // While it follows, the ticks stand still and count from the left edge.
        let ticks = if self.frozen.is_some() { time } else { Axis::linear(0.0, time.high - time.low) };
        let ruler = Ruler::horizontal(&ticks, Unit::Prefixed("s"), rect.width());
        axes::grid(ui, &plot, &ruler, &Ruler::NONE);
        ruler.below(ui, rect);
        draw_lanes(ui, &plot, timeline);
        axes::frame(ui, rect);
        self.navigate(ui, &plot, latest);
    }

    fn navigate(&mut self, ui: &Ui, plot: &Plot, latest: &Timeline) {
        let shift = -f64::from(plot.response.drag_delta().x / plot.rect.width());
        if plot.response.double_clicked() {
            self.frozen = None;
        } else if shift != 0.0 {
            self.show_part(latest, shift, 1.0 + shift);
        } else if let Some(pointer) = plot.response.hover_pos() {
            let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
            let (scale, [at, _]) =
                (f64::from((-wheel / WHEEL_POINTS).exp2() / pinch), plot.fractions(pointer));
            if scale != 1.0 {
                self.show_part(latest, at - at * scale, at + (1.0 - at) * scale);
            }
        }
    }
}

pub fn legend(ui: &mut Ui) {
    for phase in Phase::iter() {
        let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), egui::Sense::hover());
        ui.painter().rect_filled(rect, 2.0, color(ui, phase));
        ui.weak(phase.to_string()).on_hover_text(match phase {
            Phase::Fill => {
                "From the source into a slot of the ring. It may happen while the stream is still busy."
            }
            Phase::Upload => "From the slot to the card, with any wait for the link.",
            Phase::Kernel => "The computation, with any wait for the processor.",
            Phase::Download => "The results, from the card back to the slot.",
        });
    }
}

pub fn color(ui: &Ui, phase: Phase) -> Color32 {
    let [blue, orange, green, purple, ..] = Colors::of(ui).series;
    match phase {
        Phase::Fill => green,
        Phase::Upload => blue,
        Phase::Kernel => orange,
        Phase::Download => purple,
    }
}

fn draw_lanes(ui: &Ui, plot: &Plot, timeline: &Timeline) {
    let (colors, pointer) = (Colors::of(ui), plot.response.hover_pos());
    let lane_height = plot.y_of(1.0) - plot.y_of(0.0);
    let named_every = (plot_font().size / lane_height).ceil().max(1.0) as usize;
    let mut hovered = None;
    for (index, lane) in timeline.lanes.iter().enumerate() {
        let top = plot.y_of(index as f64);
        if index % named_every == 0 {
            let place = pos2(plot.rect.left() - 6.0, top + lane_height / 2.0);
            ui.painter().text(place, Align2::RIGHT_CENTER, &lane.name, plot_font(), colors.weak);
        }
        for bar in
            lane.bars.iter().filter(|bar| bar.time_s.end >= plot.x.low && bar.time_s.start <= plot.x.high)
        {
            let [above, below] = if bar.phase == Phase::Fill { FILL_MARGINS } else { PHASE_MARGINS };
            let (left, right) = (plot.x_of(bar.time_s.start), plot.x_of(bar.time_s.end));
            // A gap of a pixel parts neighbours, and the shortest bar still shows.
            let across = left..=(right - 1.0).max(left + 1.0);
            let rect =
                Rect::from_x_y_ranges(across, top + above * lane_height..=top + (1.0 - below) * lane_height);
            plot.painter.rect_filled(rect, 1.5, color(ui, bar.phase));
            if pointer.is_some_and(|pointer| rect.expand(1.5).contains(pointer)) {
                hovered = Some(bar);
            }
        }
    }
    if let Some((bar, pointer)) = hovered.zip(pointer) {
        plot.tag(ui, pointer + vec2(10.0, -6.0), Align2::LEFT_BOTTOM, describe(bar), colors.strong);
    }
}

fn describe(bar: &Bar) -> String {
    let (time, rate) =
        (format_si(bar.duration_s(), "s"), format_si(bar.bytes as f64 / bar.duration_s(), "B/s"));
    format!("{} of block {}: {time} for {}, {rate}", bar.phase, bar.block, format_bytes(bar.bytes as u64))
}
