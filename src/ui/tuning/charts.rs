//! The history of throughput, latency, occupancy and drops, marked where a setting changed.

use std::collections::VecDeque;

use egui::{Align2, Color32, Rect, RichText, Shape, Stroke, Ui, pos2, vec2};
use itertools::Itertools;

use crate::engine::tuning::{Figures, HISTORY_S, Monitor, Point};
use crate::signal::Axis;
use crate::signal::settings::{Plots, Scale};
use crate::signal::units::format_si;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::theme::Colors;
use crate::ui::{Plot, Workspace};

const TITLE_HEIGHT: f32 = 20.0;
const GAP: f32 = 10.0;
/// Room above the highest value, as a factor.
const HEADROOM: f64 = 1.2;
const SHORTEST_HISTORY_S: f64 = 2.0;

struct Chart {
    name: &'static str,
    tip: &'static str,
    unit: Unit,
    /// The first is compared with the pinned figures.
    curves: &'static [fn(&Figures) -> f64],
    scale: Scale,
    /// The top of the axis, if all values are lower.
    least_top: f64,
}

const CHARTS: [Chart; 4] = [
    Chart {
        name: "Throughput",
        tip: "Samples of all channels that are finished each second.",
        unit: Unit::Prefixed("S/s"),
        curves: &[|figures| figures.samples_per_second],
        scale: Scale::Linear,
        least_top: 1.0,
    },
    Chart {
        name: "Latency",
        tip: "From a block's last sample to its result: the median, and the 99th percentile.",
        unit: Unit::Prefixed("s"),
        curves: &[|figures| figures.latency_s, |figures| figures.latency_p99_s],
        scale: Scale::Log,
        least_top: 1e-5,
    },
    Chart {
        name: "Ring occupancy",
        tip: "The share of the ring's slots that are being filled, wait for a stream or are in flight.",
        unit: Unit::Prefixed("%"),
        curves: &[|figures| (100.0 * figures.occupancy).round()],
        scale: Scale::Linear,
        least_top: 110.0,
    },
    Chart {
        name: "Drops",
        tip: "Samples that the source lost each second. Only a sound card can't wait for the pipeline.",
        unit: Unit::Prefixed("S/s"),
        curves: &[|figures| figures.dropped_per_second],
        scale: Scale::Linear,
        least_top: 2.2,
    },
];

pub fn show(ui: &mut Ui, cx: &mut Workspace, area: Rect, monitor: &Monitor, pinned: Option<&Figures>) {
    let time = Axis::linear((monitor.now_s() - HISTORY_S).max(0.0), monitor.now_s().max(SHORTEST_HISTORY_S));
    let size = (area.size() - vec2(GAP, GAP + axes::BOTTOM_HEIGHT)) / 2.0;
    let steady = monitor.steady().map(|(_, figures)| figures);
    for (index, chart) in CHARTS.iter().enumerate() {
        let corner = area.min + vec2((index % 2) as f32, (index / 2) as f32) * (size + vec2(GAP, GAP));
        let (title, body) = Rect::from_min_size(corner, size).split_top_bottom_at_y(corner.y + TITLE_HEIGHT);
        super::line(ui, title, |ui| chart.title(ui, steady.as_ref(), pinned));

        let rect = body.with_min_x(body.left() + super::RULER_WIDTH);
        let values = chart.axis(monitor.points().iter().map(|point| &point.figures).chain(pinned));
        let plot = Plot::new(ui, cx, Plots::Tuning, index + 1, rect, time, values);
        let across = Ruler::horizontal(&time, Unit::Seconds, rect.width());
        let up = Ruler::vertical(&values, chart.unit, rect.height());
        axes::grid(ui, &plot, &across, &up);
        axes::frame(ui, rect);
        up.left_of(ui, rect);
        if index >= 2 {
            across.below(ui, rect);
        }
        draw_changes(ui, &plot, monitor.points(), index == 0);
        chart.draw_curves(ui, &plot, monitor.points(), pinned);
        chart.draw_readout(ui, &plot, monitor.points());
    }
}

impl Chart {
    fn format(&self, value: f64) -> String {
        match self.unit {
            Unit::Prefixed(unit) if unit != "%" => format_si(value, unit),
            _ => format!("{value:.0}%"),
        }
    }

    fn title(&self, ui: &mut Ui, steady: Option<&Figures>, pinned: Option<&Figures>) {
        ui.weak(self.name).on_hover_text(self.tip);
        let Some(steady) = steady else { return };
        for (curve, color) in self.curves.iter().zip(Colors::of(ui).series) {
            ui.label(RichText::new(self.format(curve(steady))).color(color)).on_hover_text(self.tip);
        }
        if let Some(before) = pinned.map(self.curves[0]).filter(|&before| before > 0.0) {
            let ratio = self.curves[0](steady) / before;
            let text =
                if ratio < 2.0 { format!("{:+.0}%", 100.0 * (ratio - 1.0)) } else { format!("×{ratio:.1}") };
            ui.strong(text).on_hover_text(format!("Against the pinned {}", self.format(before)));
        }
    }

    fn axis<'a>(&self, figures: impl Iterator<Item = &'a Figures>) -> Axis {
        let values = figures.flat_map(|figures| self.curves.iter().map(|curve| curve(figures)));
        let (least, most) = values.minmax().into_option().unwrap_or_default();
        match self.scale {
            Scale::Log => {
                let high = (2.0 * most).max(self.least_top);
                Axis { scale: self.scale, low: (least / 2.0).clamp(1e-7, high / 10.0), high }
            }
            _ => Axis::linear(0.0, (HEADROOM * most).max(self.least_top)),
        }
    }

    fn draw_curves(&self, ui: &Ui, plot: &Plot, points: &VecDeque<Point>, pinned: Option<&Figures>) {
        // A curve at zero would hide under the frame.
        let y_of = |value: f64| plot.y_of(value).min(plot.rect.bottom() - 1.0);
        for (curve, color) in self.curves.iter().zip(Colors::of(ui).series).rev() {
            if let Some(y) = pinned.map(curve).map(y_of) {
                dashed(plot, [pos2(plot.rect.left(), y), pos2(plot.rect.right(), y)], color);
            }
            let steps = points.iter().flat_map(|point| {
                [point.time_s.start, point.time_s.end]
                    .map(|time_s| pos2(plot.x_of(time_s), y_of(curve(&point.figures))))
            });
            plot.painter.line(steps.dedup().collect(), Stroke::new(1.5, color));
        }
    }

    fn draw_readout(&self, ui: &Ui, plot: &Plot, points: &VecDeque<Point>) {
        let Some(pointer) = plot.response.hover_pos() else { return };
        let [time_s, _] = plot.values_at(pointer);
        if let Some(point) = points.iter().find(|point| point.time_s.contains(&time_s)) {
            let values = self.curves.iter().map(|curve| self.format(curve(&point.figures))).join(", ");
            plot.response.clone().on_hover_text_at_pointer(format!("{values}\n{}", point.setting.join(", ")));
            plot.painter.vline(pointer.x, plot.rect.y_range(), Stroke::new(1.0, Colors::of(ui).weak));
        }
    }
}

/// A line at each change and, with `named`, its name where a later one's leaves room.
fn draw_changes(ui: &Ui, plot: &Plot, points: &VecDeque<Point>, named: bool) {
    let (colors, mut free_until) = (Colors::of(ui), f32::INFINITY);
    for (point, before) in points.iter().rev().tuple_windows() {
        let Some(change) = point.change_from(before) else { continue };
        let x = plot.x_of(point.time_s.start);
        dashed(plot, [pos2(x, plot.rect.top()), pos2(x, plot.rect.bottom())], colors.weak);
        if named && x < free_until {
            free_until =
                plot.tag(ui, pos2(x, plot.rect.top()), Align2::RIGHT_TOP, change, colors.text).left();
        }
    }
}

fn dashed(plot: &Plot, ends: [egui::Pos2; 2], color: Color32) {
    plot.painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, color), 4.0, 3.0));
}
