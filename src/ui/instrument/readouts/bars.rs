//! Levels as bars: a meter's, and the chart of the octave bands.

use egui::{Align2, Color32, FontId, Id, Rect, Sense, Stroke, Ui, pos2, vec2};

use crate::signal::{Axis, Reading};
use crate::ui::axes::{self, BOTTOM_HEIGHT, Ruler, Unit};
use crate::ui::theme::{Colors, plot_font};

/// The left end of a meter.
const METER_FLOOR_DBFS: f64 = -72.0;
/// The least width of a band's label.
const LABEL_ROOM: f32 = 56.0;

/// In dBFS.
#[derive(Clone, Copy)]
pub struct Level {
    pub rms: f64,
    pub peak: f64,
    pub hold: f64,
    pub has_clipped: bool,
}

impl Level {
    /// The first of several has the scale above it.
    pub fn show(&self, ui: &Ui, line: Rect, is_first: bool) {
        let (colors, painter, bar) = (Colors::of(ui), ui.painter(), line.shrink2(vec2(0.0, 4.0)));
        let (scale, lamp) = (bar.with_max_x(bar.right() - 12.0), bar.with_min_x(bar.right() - 9.0));
        let x =
            |dbfs: f64| scale.left() + scale.width() * (1.0 - dbfs / METER_FLOOR_DBFS).clamp(0.0, 1.0) as f32;
        painter.rect_filled(scale, 0.0, colors.plot);
        painter.rect_filled(scale.with_max_x(x(self.peak)), 0.0, colors.good.gamma_multiply(0.45));
        painter.rect_filled(scale.with_max_x(x(self.rms)), 0.0, colors.good);
        if self.hold > METER_FLOOR_DBFS {
            painter.vline(x(self.hold), scale.y_range(), Stroke::new(2.0, colors.strong));
        }
        painter.rect_filled(lamp, 2.0, if self.has_clipped { colors.error } else { colors.plot });
        for dbfs in (-60..=0).step_by(if scale.width() > 180.0 { 12 } else { 30 }).filter(|_| is_first) {
            painter.text(
                pos2(x(dbfs.into()), line.top()),
                Align2::CENTER_BOTTOM,
                dbfs,
                FontId::proportional(10.0),
                colors.weak,
            );
        }
    }
}

pub struct Chart {
    /// Each band's name, and its level in each channel.
    pub bands: Vec<(String, Vec<Reading<f64>>)>,
    /// Each channel's name and total level.
    pub totals: Vec<(String, f64)>,
    pub levels: Axis,
    pub unit: String,
}

impl Chart {
    pub fn show(&self, ui: &Ui, body: Rect) {
        const LEGEND_WIDTH: f32 = 138.0;
        let (colors, painter) = (Colors::of(ui), ui.painter());
        let area =
            Rect::from_min_max(body.min + vec2(46.0, 2.0), body.max - vec2(LEGEND_WIDTH, BOTTOM_HEIGHT));
        let color = |channel: usize| -> Color32 { colors.series[channel % colors.series.len()] };
        painter.rect_filled(area, 0.0, colors.plot);
        let width = area.width() / self.bands.len() as f32;
        let pointer = ui.interact(area, Id::unique("bands"), Sense::hover()).hover_pos();
        let pointed = pointer.and_then(|pos| self.bands.get(((pos.x - area.left()) / width) as usize));
        for (band, index) in self.bands.iter().zip(0u16..) {
            let slot = Rect::from_min_size(
                area.min + vec2(f32::from(index) * width, 0.0),
                vec2(width, area.height()),
            );
            if pointed.is_some_and(|pointed| pointed.0 == band.0) {
                painter.rect_filled(slot, 0.0, colors.border);
            }
            let each = 0.8 * width / band.1.len() as f32;
            for (channel, level) in band.1.iter().enumerate() {
                let foot = slot.left_bottom() + vec2(0.1 * width + channel as f32 * each, 0.0);
                let Ok(db) = level else {
                    painter.text(slot.center_bottom(), Align2::CENTER_BOTTOM, "–", plot_font(), colors.weak);
                    continue;
                };
                let height = self.levels.fraction(*db).clamp(0.0, 1.0) as f32 * area.height();
                painter.rect_filled(
                    Rect::from_two_pos(foot, foot + vec2(each, -height)),
                    0.0,
                    color(channel),
                );
            }
        }
        axes::frame(ui, area);
        Ruler::vertical(&self.levels, Unit::Decibels, area.height()).left_of(ui, area);
        axes::caption(ui, area, body.left() + 4.0, &self.unit);
        let labels = self
            .bands
            .iter()
            .enumerate()
            .map(|(index, (name, _))| ((index as f32 + 0.5) * width / area.width(), name.clone()));
        let step = (LABEL_ROOM / width).ceil().max(1.0) as usize;
        let kilohertz = self.bands.iter().position(|(name, _)| name == "1 kHz").unwrap_or(0);
        Ruler::of(labels.skip(kilohertz % step).step_by(step)).below(ui, area);

        // The totals, or the levels of the band under the pointer.
        let line = |index: usize, name: &str, value: &str, color| {
            let (y, painter) = (area.top() + 13.0 * index as f32, painter.with_clip_rect(body));
            let value =
                painter.text(pos2(body.right(), y), Align2::RIGHT_TOP, value, plot_font(), colors.strong);
            let painter = painter.with_clip_rect(body.with_max_x(value.left() - 4.0));
            painter.text(pos2(area.right() + 10.0, y), Align2::LEFT_TOP, name, plot_font(), color);
            value
        };
        line(0, &format!("{}, {}", pointed.map_or("Total", |band| &band.0), self.unit), "", colors.weak);
        for (channel, (name, total)) in self.totals.iter().enumerate() {
            let level = pointed
                .map_or(Ok(*total), |band| band.1[channel])
                .map_or("–".into(), |db| format!("{db:.2}"));
            super::super::shading::announce(
                ui,
                line(channel + 1, name, &level, color(channel)),
                &format!("{name} {level} {}", self.unit),
            );
        }
    }
}
