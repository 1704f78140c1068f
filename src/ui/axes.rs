//! Round ticks with units, and the rulers and grid lines that show them.

use egui::{Align, Align2, Rect, Stroke, StrokeKind, Ui, pos2};
use itertools::Itertools;

use super::Plot;
use super::theme::{Colors, plot_font};
use crate::signal::Axis;
use crate::signal::clock::format_time;
use crate::signal::settings::Scale;
use crate::signal::units::{format_hz, format_si_tick};

/// The height that a ruler takes under a plot.
pub const BOTTOM_HEIGHT: f32 = 22.0;
const TICK_LENGTH: f32 = 4.0;
/// The least room for each tick of a vertical ruler.
const LINE_ROOM: f32 = 25.0;
/// Labels that are closer than this would touch.
const DIGIT_HEIGHT: f32 = 10.0;
/// The width of a digit, with a share of the space between labels.
const LETTER_ROOM: f32 = 7.0;
/// Steps of time from a second on, in seconds.
const CLOCK_STEPS: [f64; 16] =
    [1., 2., 5., 10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600., 7200., 21600., 43200.];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Seconds,
    Hertz,
    /// Ticks at multiples of ten where they fit, and no unit on them.
    Decibels,
    Plain,
    /// With this symbol after an SI prefix.
    Prefixed(&'static str),
}

impl Unit {
    fn label(self, value: f64, step: f64) -> String {
        let decimals = (-step.log10() - 1e-9).ceil().clamp(0.0, 15.0) as usize;
        match self {
            Self::Seconds => format_time(value, step),
            Self::Hertz => format_hz(value, step),
            Self::Prefixed(unit) => format_si_tick(value, step, unit),
            _ if value == 0.0 => "0".into(),
            Self::Plain if decimals > 5 => format!("{value:.1e}"),
            Self::Decibels | Self::Plain => format!("{value:.decimals$}"),
        }
    }

    fn step_of_at_least(self, least: f64) -> f64 {
        let decade = 10f64.powf(least.log10().floor());
        let round = [1.0, 2.0, 5.0].map(|digit| digit * decade).into_iter().find(|step| *step >= least);
        let clock =
            CLOCK_STEPS.into_iter().find(|step| self == Self::Seconds && least > 1.0 && *step >= least);
        clock.or(round).unwrap_or(10.0 * decade)
    }
}

/// The ticks of one axis, each as a fraction of its length and a label.
pub struct Ruler(Vec<(f32, String)>);

impl Ruler {
    pub const NONE: Self = Self(Vec::new());

    pub fn of(ticks: impl IntoIterator<Item = (f32, String)>) -> Self {
        Self(Vec::from_iter(ticks))
    }

    pub fn vertical(axis: &Axis, unit: Unit, height: f32) -> Self {
        Self::new(axis, unit, f64::from(LINE_ROOM.min(height / 2.5) / height))
    }

    pub fn horizontal(axis: &Axis, unit: Unit, width: f32) -> Self {
        let step = unit.step_of_at_least((axis.high - axis.low) * f64::from(100.0 / width));
        let letters = unit.label(axis.high, step).chars().count().max(6) + 3;
        Self::new(axis, unit, f64::from(letters as f32 * LETTER_ROOM / width))
    }

    /// Ticks at least the fraction `room` apart.
    fn new(axis: &Axis, unit: Unit, room: f64) -> Self {
        let step = unit.step_of_at_least((axis.high - axis.low) * room);
        let multiples = (0..=(1.0 / room) as u32 + 1)
            .map(|index| ((axis.low / step - 1e-9).ceil() + f64::from(index)) * step);
        let mut candidates = multiples.map(|value| (value, step)).collect_vec();
        let is_uneven = axis.scale != Scale::Linear && axis.high > 4.0 * axis.low;
        if is_uneven {
            // The roundest come first, and the others fill the room that is left.
            let decades = (-6..=axis.high.log10() as i32).rev().map(|exponent| 10f64.powi(exponent));
            let rounded = [1.0, 5.0, 2.0, 3.0, 7.0].into_iter().cartesian_product(decades);
            let values = rounded.map(|(digit, decade)| (digit * decade, decade));
            candidates = (axis.low == 0.0).then_some((0.0, 1.0)).into_iter().chain(values).collect();
        }
        let mut ticks: Vec<(f32, String)> = Vec::new();
        for (value, step) in candidates {
            let at = axis.fraction(value);
            let least = room * if is_uneven { 0.8 } else { 0.5 };
            if (-1e-6..=1.0 + 1e-6).contains(&at)
                && ticks.iter().all(|(other, _)| (f64::from(*other) - at).abs() >= least)
            {
                ticks.push((at as f32, unit.label(value, step)));
            }
        }
        Self(ticks)
    }

    pub fn left_of(&self, ui: &Ui, rect: Rect) {
        self.beside(ui, rect, rect.left(), -1.0, Align::Max);
    }

    pub fn right_of(&self, ui: &Ui, rect: Rect) {
        self.beside(ui, rect, rect.right(), 1.0, Align::Min);
    }

    fn beside(&self, ui: &Ui, rect: Rect, edge: f32, outwards: f32, align: Align) {
        let (colors, mut labelled) = (Colors::of(ui), Vec::<f32>::new());
        for (at, label) in &self.0 {
            let y = (rect.bottom() - at * rect.height())
                .clamp(rect.top() + 0.5, (rect.bottom() - 0.5).max(rect.top() + 0.5));
            let ends = egui::Rangef::new(edge, edge + outwards * TICK_LENGTH).as_positive();
            ui.painter().hline(ends, y, Stroke::new(1.0, colors.weak));
            // Labels at the ends stay beside their own plot.
            let place =
                pos2(edge + outwards * (TICK_LENGTH + 3.0), y.max(rect.top() + 4.0).min(rect.bottom() - 4.0));
            if labelled.iter().all(|other| (other - place.y).abs() >= DIGIT_HEIGHT) {
                ui.painter().text(place, Align2([align, Align::Center]), label, plot_font(), colors.weak);
                labelled.push(place.y);
            }
        }
    }

    pub fn below(&self, ui: &Ui, rect: Rect) {
        let colors = Colors::of(ui);
        for (at, label) in &self.0 {
            let x = (rect.left() + at * rect.width()).max(rect.left() + 0.5).min(rect.right() - 0.5);
            ui.painter().vline(x, rect.bottom()..=rect.bottom() + TICK_LENGTH, Stroke::new(1.0, colors.weak));
            let galley = ui.painter().layout_no_wrap(label.clone(), plot_font(), colors.weak);
            let width = galley.size().x;
            let left = (x - width / 2.0).max(rect.left() - 8.0).min(rect.right() + 8.0 - width);
            ui.painter().galley(pos2(left, rect.bottom() + TICK_LENGTH + 1.0), galley, colors.weak);
        }
    }
}

/// Lines across a plot at the ticks of its two rulers.
pub fn grid(ui: &Ui, plot: &Plot, across: &Ruler, up: &Ruler) {
    lines(plot, across, up, Stroke::new(1.0, Colors::of(ui).grid));
}

/// Likewise, in any colour.
pub fn lines(plot: &Plot, across: &Ruler, up: &Ruler, stroke: Stroke) {
    let rect = plot.rect;
    for (at, _) in &across.0 {
        plot.painter.vline(rect.left() + at * rect.width(), rect.y_range(), stroke);
    }
    for (at, _) in &up.0 {
        plot.painter.hline(rect.x_range(), rect.bottom() - at * rect.height(), stroke);
    }
}

/// A line around a data area, outside it.
pub fn frame(ui: &Ui, rect: Rect) {
    ui.painter().rect_stroke(rect, 0.0, Stroke::new(1.0, Colors::of(ui).border), StrokeKind::Outside);
}

/// Writes upwards, centred on `x` and the height of `rect`, if there is room.
pub fn caption(ui: &Ui, rect: Rect, x: f32, text: &str) {
    let color = Colors::of(ui).weak;
    let galley = ui.painter().layout_no_wrap(text.into(), plot_font(), color);
    let size = galley.size();
    if size.x <= rect.height() + 4.0 {
        let corner = pos2((x - size.y / 2.0).round(), (rect.center().y + size.x / 2.0).round());
        ui.painter().add(
            egui::epaint::TextShape::new(corner, galley, color).with_angle(-std::f32::consts::FRAC_PI_2),
        );
    }
}
