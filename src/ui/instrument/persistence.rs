//! The persistence view: how often each level occurs at each frequency.

use egui::{Align2, Rect, Stroke, Ui, vec2};

use super::controls;
use super::following::{Following, is_moving};
use super::shading::{self, Textures, say};
use crate::engine::instrument::persistence::{Persistence, Picture, Settings};
use crate::engine::instrument::shades::ONE_HIT;
use crate::signal::Axis;
use crate::signal::settings::{Colormap, Decay, Plots};
use crate::signal::units::format_hz;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::plot::polyline;
use crate::ui::plots::{gestures, layout, marks};
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Plot, Workspace, colormap};

const DECAY_TIP: &str = "The time in which a hit fades to 37%, such as 500 ms; never; or auto, which is 1 s while the \
                         signal is live or playing and otherwise never";

#[derive(Default)]
pub struct PersistenceView {
    counts: Following<Persistence>,
    textures: Textures<Picture>,
}

impl Part for PersistenceView {
    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place != Place::Banner || cx.settings.view.plots != Plots::Persistence || cx.info().is_none() {
            return;
        }
        controls::line(ui, |line| {
            let decay = &mut cx.settings.measure.decay;
            let shown = if let Decay::Over(period) = decay {
                controls::time_text(period.get())
            } else {
                decay.to_string()
            };
            let parse = |text: &str| controls::parse_period(text).map(Decay::Over).or_else(|_| text.parse());
            *decay = line.field("Decay", DECAY_TIP, &shown, parse).unwrap_or(*decay);
            if is_moving(cx) && line.button("Clear", "Forget all that has been counted") {
                self.counts.stop();
            }
        });
    }

    fn view(&mut self, plots: Plots, ui: &mut Ui, cx: &mut Workspace) {
        let Some(info) = cx.info().filter(|_| plots == Plots::Persistence) else {
            return *self = Self::default();
        };
        let lanes = layout::lanes(ui.max_rect(), info, cx.channels().len(), ui.pixels_per_point());
        let Some(all) = layout::around(&lanes) else { return };
        let (frequencies, levels, map) =
            (cx.frequency_axis(), cx.settings.display.db_range, cx.settings.display.colormap);
        let pixels =
            [lanes[0].width(), lanes[0].height()].map(|side| (side * ui.pixels_per_point()).round() as usize);
        let (analysis, decay) = (cx.settings.analysis, cx.settings.measure.decay);
        self.counts.follow(cx, cx.channels(), &Settings { analysis, frequencies, levels, pixels, decay });
        let picture = self.counts.shown().filter(|picture| picture.frequencies.scale == frequencies.scale);
        if let Some(picture) = picture {
            self.textures.update(ui.ctx(), picture, map, &picture.channels);
        }

        let units = cx.settings.measure.units.clone();
        let shown_levels =
            Axis::linear(levels.low_db + units.tone_offset_db(), levels.high_db + units.tone_offset_db());
        let up = Ruler::vertical(&shown_levels, Unit::Decibels, lanes[0].height());
        let across = Ruler::horizontal(&frequencies, Unit::Hertz, all.width());
        axes::caption(ui, all, all.left() - 50.0, &units.unit.to_string());
        across.below(ui, all);
        gestures::level_ruler(ui, cx, all.with_min_x(all.left() - 44.0).with_max_x(all.left()), "level axis");
        for (index, (lane, channel)) in lanes.iter().zip(cx.channels()).enumerate() {
            let plot = Plot::new(
                ui,
                cx,
                plots,
                channel,
                *lane,
                frequencies,
                Axis::linear(levels.low_db, levels.high_db),
            );
            shading::darken(&plot, map);
            axes::lines(&plot, &across, &up, Stroke::new(1.0, shading::GUIDE));
            if let Some(picture @ Picture { frequencies, levels, .. }) = picture.map(|picture| &**picture) {
                draw_crest(&plot, picture, index);
                self.textures.draw(
                    index,
                    &plot,
                    [frequencies.low, frequencies.high],
                    [levels.low_db, levels.high_db],
                );
            }
            axes::frame(ui, *lane);
            up.left_of(ui, *lane);
            marks::channel_name(ui, &plot, cx);
            if index == 0 {
                self.state(ui, &plot);
            }
            if let Some((pos, picture)) =
                plot.response.hover_pos().zip(picture).filter(|_| !self.counts.is_stale())
            {
                let ([hz, db], share) =
                    (plot.values_at(pos), picture.channels[index].share_at(plot.fractions(pos)));
                let hz = format_hz(
                    hz,
                    (plot.values_at(pos + vec2(1.0, 0.0))[0] - plot.values_at(pos - vec2(1.0, 0.0))[0]) / 2.0,
                );
                let often =
                    if share > 0.0 { format!("{} of the time", percent(share)) } else { "never".into() };
                let text = format!("{hz}    {:.1} {}    {often}", db + units.tone_offset_db(), units.unit);
                say(ui, &plot, Align2::LEFT_TOP, &text, Colors::of(ui).text);
            }
            gestures::navigate(ui, cx, &plot);
            if index + 1 == lanes.len() {
                gestures::frequency_ruler(ui, cx, &plot);
            }
        }
        if let Some(shades) = picture.and_then(|picture| picture.channels.first()) {
            color_bar(ui, all, map, shades.lowest_db);
        }
    }

    fn is_working(&self) -> bool {
        self.counts.is_working()
    }
}

impl PersistenceView {
    fn state(&self, ui: &Ui, plot: &Plot) {
        let colors = Colors::of(ui);
        match (self.counts.error(), self.counts.shown().map(|picture| picture.frames)) {
            (Some(why), _) => say(ui, plot, Align2::CENTER_CENTER, why, colors.error),
            (_, None) => say(ui, plot, Align2::CENTER_CENTER, "Counting…", colors.weak),
            (_, Some(0.0)) => say(
                ui,
                plot,
                Align2::CENTER_CENTER,
                "–  there is no whole frame: try a smaller FFT",
                colors.weak,
            ),
            (_, Some(frames)) => {
                say(ui, plot, Align2::CENTER_TOP, &format!("{frames:.0} frames"), colors.weak)
            }
        }
    }
}

/// A faint line through the highest hits. Without it a steady tone would be a few lone dots.
fn draw_crest(plot: &Plot, picture: &Picture, channel: usize) {
    let Some(crest) = picture.crests.get(channel) else { return };
    let levels = Axis::linear(picture.levels.low_db, picture.levels.high_db);
    let mut first = 0;
    // One point for a bin that is several pixels wide.
    let point = |run: &[f32]| {
        first += run.len();
        let across = (first as f64 - run.len() as f64 / 2.0) / crest.len() as f64;
        plot.pos(picture.frequencies.value(across), levels.value(run[0].into()))
    };
    let points: Vec<_> = crest.chunk_by(|a, b| a == b && *a > 0.0).map(point).collect();
    polyline(&plot.painter, &points, Stroke::new(1.0, egui::Color32::from_white_alpha(70)));
}

/// With two digits.
fn percent(share: f64) -> String {
    let decimals = (1.0 - (100.0 * share).log10().floor()).max(0.0) as usize;
    format!("{:.decimals$}%", 100.0 * share)
}

/// From one hit, whose share is `lowest_db`, to always.
fn color_bar(ui: &Ui, lanes: Rect, map: Colormap, lowest_db: f32) {
    const TICK_ROOM: f32 = 25.0;
    let bar = Rect::from_min_size(lanes.right_top() + vec2(10.0, 0.0), vec2(10.0, lanes.height()));
    let first = f64::from(ONE_HIT) / 255.0;
    colormap::bar(ui, bar, |fraction| colormap::color(map, first + fraction * (1.0 - first)));
    axes::frame(ui, bar);
    let decades = -lowest_db / 10.0;
    let tick = |decade: i32| {
        let label = match decade {
            0..=4 => format!("{}%", 100.0 / 10f64.powi(decade)),
            _ => format!("1e-{decade}"),
        };
        (1.0 - decade as f32 / decades, label)
    };
    let step = (TICK_ROOM * decades / bar.height()).ceil().max(1.0) as usize;
    Ruler::of((0..=decades as i32).step_by(step).map(tick)).right_of(ui, bar);
}
