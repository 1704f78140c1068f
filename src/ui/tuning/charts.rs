//! The history of throughput, latency, occupancy and drops, marked where a setting changed.

use std::collections::VecDeque;

use egui::{Align2, Id, Rect, RichText, Sense, Ui, UiBuilder, Vec2, pos2, vec2};
use egui_plot::{HLine, HoverPosition, Line, LineStyle, PlotBounds, VLine};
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
const DASHED: LineStyle = LineStyle::Dashed { length: 4.0 };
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
        least_top: 1.1e3,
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
        least_top: 11.0,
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
        chart.draw(ui, &plot, monitor.points(), pinned);
        if index == 0 {
            name_changes(ui, &plot, monitor.points());
        }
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

    /// Heights are fractions of the axis, which may be logarithmic. The four charts share one cursor.
    fn draw(&self, ui: &mut Ui, plot: &Plot, points: &VecDeque<Point>, pinned: Option<&Figures>) {
        let colors = Colors::of(ui);
        // A curve at zero would hide under the frame.
        let height = |value: f64| plot.y.fraction(value).max(1.0 / f64::from(plot.rect.height()));
        let chart = egui_plot::Plot::new(self.name)
            .min_size(Vec2::ZERO)
            .width(plot.rect.width())
            .height(plot.rect.height())
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_y(false)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .sense(Sense::hover())
            .cursor_color(colors.weak)
            .link_cursor(Id::unique("history"), [true, false])
            .label_formatter(|hover| {
                let (HoverPosition::NearDataPoint { position, .. } | HoverPosition::Elsewhere { position }) =
                    hover;
                let point = points.iter().find(|point| point.time_s.contains(&position.x))?;
                let values = self.curves.iter().map(|curve| self.format(curve(&point.figures))).join(", ");
                Some(format!("{values}\n{}", point.setting.join("\n")))
            });
        chart.show(&mut ui.new_child(UiBuilder::new().max_rect(plot.rect)), |chart| {
            chart.set_plot_bounds(PlotBounds::from_min_max([plot.x.low, 0.0], [plot.x.high, 1.0]));
            for (time_s, _) in changes(points) {
                chart.vline(VLine::new("", time_s).color(colors.weak).style(DASHED).allow_hover(false));
            }
            for (curve, color) in self.curves.iter().zip(colors.series).rev() {
                if let Some(level) = pinned.map(curve).map(height) {
                    chart.hline(HLine::new("", level).color(color).style(DASHED).allow_hover(false));
                }
                let steps = points.iter().flat_map(|point| {
                    [point.time_s.start, point.time_s.end]
                        .map(|time_s| [time_s, height(curve(&point.figures))])
                });
                chart.line(
                    Line::new("", steps.collect_vec())
                        .color(color)
                        .width(1.5)
                        .allow_band(false)
                        .allow_hover(false),
                );
            }
        });
    }
}

/// When a setting changed, and to what; the latest first.
fn changes(points: &VecDeque<Point>) -> impl Iterator<Item = (f64, String)> {
    let pairs = points.iter().rev().tuple_windows();
    pairs.filter_map(|(point, before)| Some((point.time_s.start, point.change_from(before)?)))
}

/// Names each change, where a later one's name leaves room.
fn name_changes(ui: &Ui, plot: &Plot, points: &VecDeque<Point>) {
    let mut free_until = f32::INFINITY;
    for (time_s, change) in changes(points) {
        let corner = pos2(plot.x_of(time_s), plot.rect.top());
        if corner.x < free_until {
            free_until = plot.tag(ui, corner, Align2::RIGHT_TOP, change, Colors::of(ui).text).left();
        }
    }
}
