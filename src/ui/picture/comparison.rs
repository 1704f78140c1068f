//! The picture of a check: the golden levels, the input's and their difference, with the places that fail ringed.

use anyhow::Result;
use egui::{
    Align2, Color32, ColorImage, FontId, Pos2, Rect, Stroke, StrokeKind, TextureHandle, TextureOptions, Ui,
    pos2, vec2,
};
use itertools::Itertools;

use super::{Size, rasterise};
use crate::dsp::compare::Take;
use crate::dsp::pixels::{bins_under, strongest};
use crate::engine::check::picture::{Difference, Plan};
use crate::output::png;
use crate::signal::Axis;
use crate::signal::settings::Display;
use crate::signal::units::power_to_db;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::colormap;
use crate::ui::plot::polyline;
use crate::ui::theme::{Colors, plot_font};

const MOST_CHANNELS: usize = 4;
const LEAST_WIDTH: u32 = 1280;
const CHANNEL_WIDTH: u32 = 760;
/// High enough for a pixel to each row of the levels.
const HEIGHT: u32 = 1000;
/// The places of each channel that are numbered and listed.
const LISTED: usize = 4;
const LINE_HEIGHT: f32 = 18.0;
const LEFT_GUTTER: f32 = 96.0;
const RIGHT_GUTTER: f32 = 76.0;
/// The difference at the two ends of its colour bar.
const FULL_DIFFERENCE_DB: f64 = 20.0;
/// How far a ring stays from its place, so that it hides nothing.
const RING_MARGIN: f32 = 7.0;

pub struct Comparison<'a> {
    pub plan: &'a Plan,
    /// Each channel's take, in the golden picture and in the input.
    pub takes: [&'a [Take]; 2],
    pub differences: &'a [Difference],
}

impl Comparison<'_> {
    /// Shows the channels that differ most, side by side, or the first if none does.
    pub fn to_png(&self, display: &Display) -> Result<Vec<u8>> {
        let differing = self.differences.iter().map(|difference| difference.channel);
        let channels = differing.unique().take(MOST_CHANNELS).sorted().pad_using(1, |_| 0).collect_vec();
        let size = Size::clamped(LEAST_WIDTH.max(CHANNEL_WIDTH * channels.len() as u32), HEIGHT);
        let mut textures = Vec::new();
        let image = rasterise(size, display.theme, |ui| {
            let (all, count) = (ui.max_rect(), channels.len() as f32);
            for (place, &channel) in channels.iter().enumerate() {
                let corner = all.min + vec2(all.width() * place as f32 / count, 0.0);
                let rect = Rect::from_min_size(corner, vec2(all.width() / count, all.height()));
                textures.extend(Sheet::new(self, channel, display).draw(ui, rect));
            }
        });
        png::encode(image.resolution(), image.as_raw(), &[], &[])
    }
}

/// One channel's part of the picture.
struct Sheet<'a> {
    plan: &'a Plan,
    channel: usize,
    takes: [&'a Take; 2],
    differences: Vec<&'a Difference>,
    display: &'a Display,
    time: Axis,
    frequencies: Axis,
}

/// From values to colours.
struct Scale<'a> {
    axis: Axis,
    unit: &'static str,
    color: &'a dyn Fn(f64) -> Color32,
    /// Which of two values is seen where they share a pixel.
    prevailing: fn(f64, f64) -> f64,
}

impl<'a> Sheet<'a> {
    fn new(comparison: &Comparison<'a>, channel: usize, display: &'a Display) -> Self {
        let (plan, bins) = (comparison.plan, comparison.plan.bin_axis());
        let [start_s, end_s] = plan.seconds(&(0..plan.division.columns));
        Self {
            plan,
            channel,
            takes: comparison.takes.map(|takes| &takes[channel]),
            differences: comparison.differences.iter().filter(|it| it.channel == channel).collect(),
            display,
            time: Axis::linear(start_s, end_s),
            frequencies: Axis::linear(bins.hz(0.0), bins.hz(bins.bins as f64 - 1.0)),
        }
    }

    /// Returns the textures, which must live until the picture is finished.
    fn draw(&self, ui: &Ui, rect: Rect) -> [TextureHandle; 3] {
        let top = self.heading(ui, rect.shrink2(vec2(14.0, 10.0))) + 16.0;
        let step = ((rect.bottom() - top) / 4.0).floor();
        let lane = |index: u8| {
            let top = top + step * f32::from(index);
            let across = rect.left() + LEFT_GUTTER..=rect.right() - RIGHT_GUTTER;
            Rect::from_x_y_ranges(across, top..=top + step - axes::BOTTOM_HEIGHT - 12.0)
        };
        let (range, map) = (self.display.db_range, self.display.colormap);
        let levels = Scale {
            axis: Axis::linear(range.low_db, range.high_db),
            unit: "dBFS",
            color: &|fraction| colormap::color(map, fraction),
            prevailing: f64::max,
        };
        let changes = Scale {
            axis: Axis::linear(-FULL_DIFFERENCE_DB, FULL_DIFFERENCE_DB),
            unit: "dB",
            color: &diverging,
            prevailing: |a, b| if a.abs() > b.abs() { a } else { b },
        };
        let [golden, actual] =
            self.takes.map(|take| take.peak.iter().map(|&power| power_to_db(power.into())).collect_vec());
        let change = golden.iter().zip(&actual).map(|(golden, actual)| actual - golden).collect_vec();
        self.spectra(ui, lane(3), &levels.axis);
        [
            self.map(ui, lane(0), "Golden", &golden, &levels),
            self.map(ui, lane(1), "Actual", &actual, &levels),
            self.map(ui, lane(2), "Difference", &change, &changes),
        ]
    }

    /// Returns its lower edge.
    fn heading(&self, ui: &Ui, rect: Rect) -> f32 {
        let colors = Colors::of(ui);
        let (verdict, color) = match self.differences.len() {
            0 => ("no difference".into(), colors.good),
            1 => ("1 place differs".into(), colors.error),
            count => (format!("{count} places differ"), colors.error),
        };
        let painter = ui.painter_at(rect);
        painter.text(
            rect.min,
            Align2::LEFT_TOP,
            format!("Channel {}: {verdict}", self.channel),
            FontId::proportional(16.0),
            color,
        );
        for (number, difference) in (1..=LISTED).zip(&self.differences) {
            let place = rect.min + vec2(0.0, 6.0 + LINE_HEIGHT * number as f32);
            painter.text(
                place,
                Align2::LEFT_TOP,
                format!("{number}.  {difference}"),
                FontId::proportional(13.0),
                colors.text,
            );
        }
        rect.top() + 6.0 + LINE_HEIGHT * (1 + self.differences.len().min(LISTED)) as f32
    }

    fn map(&self, ui: &Ui, rect: Rect, title: &str, grid: &[f64], scale: &Scale<'_>) -> TextureHandle {
        let texture = ui.ctx().load_texture(
            title,
            self.image(grid, rect.width() as usize, scale),
            TextureOptions::NEAREST,
        );
        ui.painter().image(
            texture.id(),
            rect,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        let bar = Rect::from_min_size(rect.right_top() + vec2(14.0, 0.0), vec2(10.0, rect.height()));
        colormap::bar(ui, bar, scale.color);
        Ruler::vertical(&scale.axis, Unit::Decibels, bar.height()).right_of(ui, bar);
        axes::caption(ui, bar, rect.right() + RIGHT_GUTTER - 10.0, scale.unit);
        framed(ui, rect, title, (&self.time, Unit::Seconds), (&self.frequencies, Unit::Hertz));
        for (index, difference) in self.differences.iter().enumerate().rev() {
            let corner = |seconds, hz| at(rect, self.time.fraction(seconds), self.frequencies.fraction(hz));
            ring(
                ui,
                Rect::from_two_pos(
                    corner(difference.start_s, difference.low_hz),
                    corner(difference.end_s, difference.high_hz),
                ),
                index,
            );
        }
        texture
    }

    /// Every column of the grid gets a pixel at least.
    fn image(&self, grid: &[f64], width: usize, scale: &Scale<'_>) -> ColorImage {
        let rows = self.plan.division.rows;
        let mut shown: Vec<Option<f64>> = vec![None; rows * width];
        for (column, values) in grid.chunks(rows).enumerate() {
            let edge = |seconds: f64| (self.time.fraction(seconds) * width as f64).round() as usize;
            let [left, right] = self.plan.seconds(&(column..column + 1)).map(edge);
            for (x, (row, &value)) in (left.min(width - 1)..right.max(left + 1).min(width))
                .cartesian_product(values.iter().enumerate())
            {
                let pixel = &mut shown[(rows - 1 - row) * width + x];
                *pixel = Some(pixel.map_or(value, |other| (scale.prevailing)(other, value)));
            }
        }
        let color = |value: f64| (scale.color)(scale.axis.fraction(value).clamp(0.0, 1.0));
        ColorImage::new(
            [width, rows],
            shown.iter().map(|value| value.map_or(Color32::BLACK, color)).collect(),
        )
    }

    /// The two mean spectra, in which a weak steady spur shows best.
    fn spectra(&self, ui: &Ui, rect: Rect, levels: &Axis) {
        let (colors, painter) = (Colors::of(ui), ui.painter_at(rect));
        painter.rect_filled(rect, 0.0, colors.plot);
        let under = bins_under(&self.plan.bin_axis(), &self.frequencies, rect.width() as usize);
        let curves = [("Actual", self.takes[1], colors.warning), ("Golden", self.takes[0], colors.accent)];
        for (line, (name, take, color)) in curves.into_iter().enumerate() {
            let points = under.iter().enumerate().filter(|(_, bins)| !bins.is_empty()).map(|(x, bins)| {
                let level_db = power_to_db(strongest(&take.spectrum[bins.clone()]).into());
                at(rect, (x as f64 + 0.5) / under.len() as f64, levels.fraction(level_db).clamp(-0.1, 1.1))
            });
            polyline(&painter, &points.collect_vec(), Stroke::new(1.0, color));
            let place = rect.right_top() + vec2(10.0, LINE_HEIGHT * line as f32);
            ui.painter().text(place, Align2::LEFT_TOP, name, plot_font(), color);
        }
        framed(ui, rect, "Mean spectrum, dBFS", (&self.frequencies, Unit::Hertz), (levels, Unit::Decibels));
    }
}

/// Blue for less and red for more, from a dark middle in which the scatter of noise stays faint.
fn diverging(fraction: f64) -> Color32 {
    let change = 2.0 * fraction as f32 - 1.0;
    let end = if change < 0.0 { Color32::from_rgb(70, 160, 255) } else { Color32::from_rgb(255, 90, 70) };
    Color32::from_gray(16).lerp_to_gamma(end, change.abs())
}

fn at(rect: Rect, across: f64, up: f64) -> Pos2 {
    rect.lerp_inside(vec2(across as f32, 1.0 - up as f32))
}

fn framed(ui: &Ui, rect: Rect, title: &str, (x, x_unit): (&Axis, Unit), (y, y_unit): (&Axis, Unit)) {
    axes::frame(ui, rect);
    Ruler::horizontal(x, x_unit, rect.width()).below(ui, rect);
    Ruler::vertical(y, y_unit, rect.height()).left_of(ui, rect);
    axes::caption(ui, rect, rect.left() - LEFT_GUTTER + 14.0, title);
}

/// A bright line with a dark edge stands out from any colour map.
fn ring(ui: &Ui, place: Rect, index: usize) {
    let (rect, color) = (place.expand(RING_MARGIN), Color32::from_rgb(90, 255, 140));
    for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, color)] {
        ui.painter().rect_stroke(rect, RING_MARGIN, stroke, StrokeKind::Middle);
    }
    if index < LISTED {
        ui.painter().circle_filled(rect.right_top(), RING_MARGIN, color);
        ui.painter().text(rect.right_top(), Align2::CENTER_CENTER, index + 1, plot_font(), Color32::BLACK);
    }
}
