//! The spectrum: curves of level against frequency. A pixel shows the strongest of its bins.

use egui::{Mesh, Rect, Stroke, Ui, pos2, vec2};
use itertools::Itertools;

use super::{gestures, layout, plots_in};
use crate::dsp::pixels::{bins_under, strongest};
use crate::signal::Axis;
use crate::signal::settings::Plots;
use crate::signal::units::power_to_db;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::plot::polyline;
use crate::ui::theme::Colors;
use crate::ui::{Curve, Part, Plot, Traces, Workspace};

/// The peak and mean of each channel, as the parts have changed them.
pub fn traces(ui: &Ui, cx: &mut Workspace, parts: &mut [Box<dyn Part>]) -> Traces {
    let [mean_color, peak_color, ..] = Colors::of(ui).series;
    let mut curves = Vec::new();
    if let Some(spectrum) = cx.spectrum() {
        let bins = spectrum.subject.bins();
        for (own, channel) in spectrum.channels.iter().zip(spectrum.subject.channels.clone()) {
            for (label, powers, color, filled) in
                [("Peak", &own.peak, peak_color, false), ("Mean", &own.mean, mean_color, true)]
            {
                curves.push(Curve {
                    label: label.into(),
                    channel,
                    color,
                    filled,
                    bins,
                    powers: powers.clone(),
                    gain_db: 0.0,
                });
            }
        }
    }
    let caption = match &cx.selection {
        _ if cx.playhead.is_some() => "Playing",
        Some(selected) if cx.spectrum().is_some_and(|spectrum| spectrum.span == selected.span) => "Selection",
        Some(_) => "Reading…",
        None => "",
    };
    let mut traces = Traces { curves, unit: "dBFS".into(), offset_db: 0.0, caption: caption.into() };
    parts.iter_mut().for_each(|part| part.traces(&mut traces, cx));
    traces
}

pub fn show(ui: &Ui, cx: &mut Workspace, lanes: &[Rect], traces: &Traces) -> Vec<Plot> {
    let (range, frequencies) = (cx.settings.display.db_range, cx.frequency_axis());
    let plots =
        plots_in(ui, cx, Plots::Spectrum, lanes, frequencies, Axis::linear(range.low_db, range.high_db));
    let Some(all) = layout::around(lanes) else { return plots };
    let shown_levels = Axis::linear(range.low_db + traces.offset_db, range.high_db + traces.offset_db);
    let up = Ruler::vertical(&shown_levels, Unit::Decibels, lanes[0].height());
    let across = Ruler::horizontal(&frequencies, Unit::Hertz, lanes[0].width());
    axes::caption(ui, all, all.left() - 50.0, &traces.unit);
    gestures::level_ruler(ui, cx, all.with_min_x(all.left() - 44.0).with_max_x(all.left()), "level axis");
    for plot in &plots {
        axes::grid(ui, plot, &across, &up);
        traces
            .curves
            .iter()
            .filter(|curve| curve.channel == plot.channel)
            .for_each(|curve| draw(plot, curve));
        if plot.rect.left() == all.left() {
            up.left_of(ui, plot.rect);
        }
        if !lanes.iter().any(|lane| lane.left() == plot.rect.left() && lane.top() > plot.rect.top()) {
            across.below(ui, plot.rect);
            gestures::frequency_ruler(ui, cx, plot);
        }
    }
    legend(ui, all, traces);
    plots
}

/// The curves' names and the caption stand beside the plots, where they hide no peak.
fn legend(ui: &Ui, plots: Rect, traces: &Traces) {
    let room = Rect::from_x_y_ranges(plots.right()..=plots.right() + layout::RIGHT_GUTTER, plots.y_range());
    let painter = ui.painter_at(room);
    let mut corner = plots.right_top() + vec2(9.0, 0.0);
    let names =
        traces.curves.iter().map(|curve| (curve.label.as_str(), curve.color)).unique_by(|(name, _)| *name);
    for (text, color) in names.chain(traces.caption.split(" · ").map(|words| (words, Colors::of(ui).weak))) {
        let font = crate::ui::theme::plot_font();
        let galley = painter.layout(text.into(), font, color, layout::RIGHT_GUTTER - 10.0);
        let height = galley.size().y;
        if corner.y + height <= room.bottom() {
            painter.galley(corner, galley, color);
        }
        corner.y += height + 3.0;
    }
}

/// The level that a curve shows at a fraction of the plot's width, and the frequency of the bin that has it.
pub fn level_at(plot: &Plot, curve: &Curve, across: f64) -> Option<(f64, f64)> {
    let half_pixel = 0.5 / f64::from(plot.rect.width() * plot.painter.pixels_per_point());
    let pixel = Axis::linear(plot.x.value(across - half_pixel), plot.x.value(across + half_pixel));
    let bin = bins_under(&curve.bins, &pixel, 1)
        .pop()?
        .max_by_key(|&bin| curve.powers.get(bin).map(|power| power.to_bits()))?;
    Some((power_to_db((*curve.powers.get(bin)?).into()) + curve.gain_db, curve.bins.hz(bin as f64)))
}

fn draw(plot: &Plot, curve: &Curve) {
    let pixels = (plot.rect.width() * plot.painter.pixels_per_point()).round() as usize;
    let last = curve.powers.len().min(curve.bins.bins).saturating_sub(1);
    let under = bins_under(&curve.bins, &plot.x, pixels);
    let (Some(first), Some(final_)) = (under.first(), under.last()) else { return };
    // One more bin at each end carries the line to the edges.
    let outer = [first.start.saturating_sub(1)..first.start, final_.end..(final_.end + 1).min(last + 1)];
    let [before, after] = outer.map(|bins| Some(bins).filter(|bins| !bins.is_empty()));
    let floor = plot.rect.bottom() + 2.0;
    let point = |bins: std::ops::Range<usize>| {
        let level_db = power_to_db(strongest(curve.powers.get(bins.clone())?).into()) + curve.gain_db;
        let hz = curve.bins.hz((bins.start + bins.end - 1) as f64 / 2.0);
        Some(pos2(plot.x_of(hz), plot.y_of(level_db).clamp(plot.rect.top() - 2.0, floor)))
    };
    let points =
        before.into_iter().chain(under.iter().cloned().dedup()).chain(after).filter_map(point).collect_vec();
    if curve.filled {
        let mut mesh = Mesh::default();
        for point in &points {
            mesh.colored_vertex(*point, curve.color.gamma_multiply(0.16));
            mesh.colored_vertex(pos2(point.x, floor), curve.color.gamma_multiply(0.16));
        }
        (2..mesh.vertices.len() as u32).for_each(|third| mesh.add_triangle(third - 2, third - 1, third));
        plot.painter.add(mesh);
    }
    polyline(&plot.painter, &points, Stroke::new(1.1, curve.color));
}
