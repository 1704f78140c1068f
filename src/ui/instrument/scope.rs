//! The scope view: a sweep around a trigger, or XY.

use egui::{Align2, Button, ComboBox, Pos2, Shape, Stroke, Ui, pos2, vec2};
use itertools::Itertools;

use super::controls::{self, Line, parse_period, parse_signed, time_text};
use super::following::{Following, is_moving};
use super::shading::say;
use super::xy::XyView;
use super::{channel_or_first, is_iq};
use crate::engine::instrument::scope::{self, BEFORE, COLUMNS, Settings, State, Sweep, Sweeper};
use crate::signal::Axis;
use crate::signal::clock::{format_time, parse_time};
use crate::signal::settings::{ChannelNumber, Edge, Period, Plots, Seconds, Signed};
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::plot::polyline;
use crate::ui::plots::{layout, marks};
use crate::ui::theme::{Colors, plot_font};
use crate::ui::{Part, Place, Plot, Workspace};

/// The scrolling, in points, that magnifies twofold.
const POINTS_PER_DOUBLING: f32 = 120.0;

#[derive(Default)]
pub struct ScopeView {
    sweeps: Following<Sweeper>,
    xy: XyView,
}

impl Part for ScopeView {
    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place == Place::Banner && cx.settings.view.plots == Plots::Scope && cx.info().is_some() {
            controls::line(ui, |line| self.controls(line, cx));
        }
    }

    fn view(&mut self, plots: Plots, ui: &mut Ui, cx: &mut Workspace) {
        if plots != Plots::Scope || cx.info().is_none() {
            *self = Self::default();
        } else if cx.settings.measure.scope.xy {
            self.sweeps.stop();
            self.xy.show(ui, cx);
        } else {
            self.xy = XyView::default();
            self.show(ui, cx);
        }
    }

    fn is_working(&self) -> bool {
        self.sweeps.is_working() || self.xy.is_working()
    }
}

impl ScopeView {
    fn controls(&mut self, line: &mut Line<'_>, cx: &mut Workspace) {
        let mut scope = cx.settings.measure.scope.clone();
        line.ui.selectable_value(&mut scope.xy, false, "Sweep").on_hover_text("The signal around a trigger");
        let tip = if is_iq(cx) {
            "The constellation: I across and Q up"
        } else {
            "A goniometer, with the correlation of two channels"
        };
        line.ui.selectable_value(&mut scope.xy, true, "XY").on_hover_text(tip);
        line.gap();
        let (tip, gain) =
            ("How much the signal is magnified (Ctrl+Wheel)", format!("{:.0} dB", scope.gain_db.get()));
        scope.gain_db =
            line.field("Gain", tip, &gain, |text| parse_signed(text, "dB")).unwrap_or(scope.gain_db);
        if !scope.xy {
            let rate_hz = cx.info().map_or(1.0, |info| info.rate_hz);
            let width = time_text(scope::width_samples(&scope, rate_hz) / rate_hz);
            scope.width =
                line.field("Width", "The time across the plot (Wheel)", &width, parse_period).or(scope.width);
            let tip = "Where the trigger fires; full scale is 1. A click or a drag on a plot sets it too";
            let level = scope.level.get().to_string();
            scope.level =
                line.field("Level", tip, &level, |text| parse_signed(text, "dB")).unwrap_or(scope.level);
            let (tip, parse) = ("For this long after a trigger there is no other", |text: &str| {
                Seconds::try_from(parse_time(text)?)
            });
            scope.hold_off = line
                .field("Hold-off", tip, &time_text(scope.hold_off.get()), parse)
                .unwrap_or(scope.hold_off);
            line.ui
                .selectable_value(&mut scope.edge, Edge::Rising, "Rising")
                .on_hover_text("Trigger on the way up");
            line.ui
                .selectable_value(&mut scope.edge, Edge::Falling, "Falling")
                .on_hover_text("Trigger on the way down");
            line.gap();
        }
        let all = cx.info().map_or(0, |info| info.layout.channels);
        let is_pair = scope.xy && !is_iq(cx);
        let name = |channel: usize| {
            if is_pair { format!("{} and {}", channel, channel + 1) } else { cx.channel_name(channel) }
        };
        let (choices, chosen) = (all - usize::from(is_pair), channel_or_first(cx, scope.channel));
        if choices > 1 {
            let list =
                ComboBox::from_id_salt("scope").width(60.0).selected_text(name(chosen.min(choices - 1)));
            let list = line.ui.name_inputs("Scope channel", |ui| {
                list.show_ui(ui, |ui| {
                    for channel in 0..choices {
                        ui.selectable_value(
                            &mut scope.channel,
                            Some(ChannelNumber::clamped(channel)),
                            name(channel),
                        );
                    }
                })
            });
            list.response.on_hover_text(if scope.xy { "What is drawn" } else { "The channel that triggers" });
            line.gap();
        }
        if !scope.xy && is_moving(cx) {
            let single = line.ui.add(Button::new("Single").selected(scope.single));
            scope.single ^= single.on_hover_text("Stop at the next trigger, and keep its sweep").clicked();
            if scope.single && line.button("Arm", "Wait for another trigger") {
                self.sweeps.stop();
            }
        }
        cx.settings.measure.scope = scope;
    }

    fn show(&mut self, ui: &Ui, cx: &mut Workspace) {
        let Some(info) = cx.info() else { return };
        let (scope, rate_hz) = (cx.settings.measure.scope.clone(), info.rate_hz);
        let lanes = layout::lanes(ui.max_rect(), info, cx.channels().len(), ui.pixels_per_point());
        let Some(all) = layout::around(&lanes) else { return };
        let (width_s, top) = (scope::width_samples(&scope, rate_hz) / rate_hz, scope::top(&scope));
        let trigger = channel_or_first(cx, scope.channel);
        self.sweeps.follow(cx, cx.channels(), &Settings { scope: scope.clone(), channel: trigger });

        let (time, values) =
            (Axis::linear(-BEFORE * width_s, (1.0 - BEFORE) * width_s), Axis::linear(-top, top));
        let across = Ruler::horizontal(&time, Unit::Prefixed("s"), all.width());
        let up = Ruler::vertical(&values, Unit::Plain, lanes[0].height());
        across.below(ui, all);
        let colors = Colors::of(ui);
        for (index, (lane, channel)) in lanes.iter().zip(cx.channels()).enumerate() {
            let plot = Plot::new(ui, cx, Plots::Scope, channel, *lane, time, values);
            axes::grid(ui, &plot, &across, &up);
            if channel == trigger {
                trigger_mark(ui, &plot, scope.level.get());
            }
            if let Some(sweep) = self.sweeps.shown() {
                let parts = sweep.channels.get(index).into_iter().flatten().zip(colors.series);
                parts.for_each(|(columns, color)| draw(&plot, sweep, columns, Stroke::new(1.3, color)));
            }
            axes::frame(ui, *lane);
            up.left_of(ui, *lane);
            marks::channel_name(ui, &plot, cx);
            if index == 0 {
                self.state(ui, &plot, cx);
            }
            if let Some([seconds, value]) = plot.response.hover_pos().map(|pos| plot.values_at(pos)) {
                let sign = if seconds < 0.0 { "-" } else { "" };
                say(
                    ui,
                    &plot,
                    Align2::LEFT_TOP,
                    &format!("{sign}{}    {:+}", time_text(seconds.abs()), rounded(value, top)),
                    colors.text,
                );
            }
            handle_pointer(ui, &plot, cx, rate_hz);
        }
        for ((name, color), line) in ["I", "Q"].iter().zip(colors.series).zip(0u8..).filter(|_| is_iq(cx)) {
            ui.painter().text(
                all.right_top() + vec2(14.0, 16.0 * f32::from(line)),
                Align2::LEFT_TOP,
                name,
                plot_font(),
                color,
            );
        }
    }

    fn state(&self, ui: &Ui, plot: &Plot, cx: &Workspace) {
        let (colors, rate_hz) = (Colors::of(ui), cx.info().map_or(1.0, |info| info.rate_hz));
        let is_running = is_moving(cx) && !cx.settings.measure.scope.single;
        let (text, color) =
            match (self.sweeps.error(), self.sweeps.shown().map(|sweep| sweep.state).unwrap_or_default()) {
                (Some(why), _) => (why.into(), colors.error),
                (_, State::Waiting) => ("Waiting for a trigger".into(), colors.warning),
                (_, State::FreeRunning) => {
                    ("No trigger: the signal doesn't cross the level".into(), colors.warning)
                }
                (_, State::Triggered(_)) if is_running => ("Triggered".into(), colors.good),
                (_, State::Triggered(at_s)) => {
                    (format!("Triggered at {}", format_time(at_s, 0.1 / rate_hz)), colors.good)
                }
            };
        say(ui, plot, Align2::CENTER_TOP, &text, color);
    }
}

/// With the digits that a plot of this height tells apart.
fn rounded(value: f64, top: f64) -> f64 {
    let steps = 10f64.powf(2.0 - top.log10().floor());
    (value * steps).round() / steps + 0.0
}

fn draw(plot: &Plot, sweep: &Sweep, columns: &[[f32; 2]], stroke: Stroke) {
    let mut points: Vec<Pos2> = Vec::new();
    for (column, ends) in columns.iter().enumerate().filter(|(_, ends)| !ends[0].is_nan()) {
        let x = plot.x_of((column as f64 / COLUMNS as f64 - BEFORE) * sweep.width_s);
        let mut ends = ends.map(|value| pos2(x, plot.y_of(value.into())));
        // The line comes to the nearer end first.
        if points.last().is_some_and(|last| last.distance(ends[1]) < last.distance(ends[0])) {
            ends.reverse();
        }
        points.extend(ends);
    }
    polyline(&plot.painter, &points.into_iter().dedup().collect_vec(), stroke);
}

fn trigger_mark(ui: &Ui, plot: &Plot, level: f64) {
    let (color, at) = (Colors::of(ui).good, plot.rect.clamp(plot.pos(0.0, level)));
    let stroke = Stroke::new(1.0, color.gamma_multiply(0.55));
    for ends in [
        [pos2(plot.rect.left(), at.y), pos2(plot.rect.right(), at.y)],
        [pos2(at.x, plot.rect.top()), pos2(at.x, plot.rect.bottom())],
    ] {
        plot.painter.extend(Shape::dashed_line(&ends, stroke, 4.0, 4.0));
    }
    let tip = pos2(plot.rect.right() + 2.0, at.y);
    ui.painter().add(Shape::convex_polygon(
        vec![tip, tip + vec2(8.0, -5.0), tip + vec2(8.0, 5.0)],
        color,
        Stroke::NONE,
    ));
}

fn handle_pointer(ui: &Ui, plot: &Plot, cx: &mut Workspace, rate_hz: f64) {
    let (scope, response) = (&mut cx.settings.measure.scope, &plot.response);
    if let Some(pos) = response.interact_pointer_pos().filter(|_| response.clicked() || response.dragged()) {
        scope.level = Signed::clamped(rounded(plot.values_at(pos)[1], plot.y.high));
        scope.channel = Some(ChannelNumber::clamped(plot.channel));
    }
    let scroll = ui.input(|input| input.smooth_scroll_delta.y);
    if response.hovered() && scroll != 0.0 {
        let samples = scope::width_samples(scope, rate_hz) / f64::from(scroll / POINTS_PER_DOUBLING).exp2();
        scope.width = Some(Period::clamped(samples / rate_hz));
    }
    magnify(ui, plot, cx);
}

/// Lets Ctrl and the wheel, or a pinch, change the gain.
pub fn magnify(ui: &Ui, plot: &Plot, cx: &mut Workspace) {
    let (gain_db, pinch) =
        (&mut cx.settings.measure.scope.gain_db, f64::from(ui.input(|input| input.zoom_delta())));
    if plot.response.hovered() {
        *gain_db = Signed::clamped(gain_db.get() + 20.0 * pinch.log10());
    }
}
