//! What is drawn over the data: gaps, unread time, the selection, channel names and the pointer's readout.

use egui::{Align2, Color32, Rect, Stroke, StrokeKind, Ui, pos2, vec2};
use itertools::Itertools;

use super::spectrum;
use crate::dsp::pixels::{bins_under, strongest};
use crate::signal::clock::format_time;
use crate::signal::settings::Plots;
use crate::signal::units::{format_hz, power_to_db};
use crate::source::Recording;
use crate::ui::theme::Colors;
use crate::ui::{Plot, Traces, Workspace};

const HATCH_SPACING: f32 = 9.0;

pub fn hatch(painter: &egui::Painter, rect: Rect, color: Color32) {
    let rect = rect.intersect(painter.clip_rect());
    let painter = painter.with_clip_rect(rect);
    // Lines lie on one lattice, so neighbouring areas join up and a moving edge doesn't shift them.
    let first = ((rect.left() - rect.height()) / HATCH_SPACING).floor() as i32;
    for line in first..=(rect.right() / HATCH_SPACING) as i32 {
        let x = line as f32 * HATCH_SPACING;
        painter.line_segment(
            [pos2(x, rect.bottom()), pos2(x + rect.height(), rect.top())],
            Stroke::new(1.0, color),
        );
    }
}

/// Hatches the time whose columns have not been computed, and returns its areas. A live view that is followed
/// always lacks its newest columns, so it isn't hatched.
pub fn unread(ui: &Ui, plot: &Plot, cx: &Workspace) -> Vec<Rect> {
    let Some(grid) = cx.views.grid().filter(|grid| grid.progress() < 1.0) else { return Vec::new() };
    let columns = grid.plan().columns;
    let in_sight = columns.touching(&(plot.span.start..plot.span.end.min(cx.nav.whole().end)));
    let (mut next, mut areas) = (in_sight.start, Vec::new());
    for there in grid.columns(in_sight.clone()).map(|(index, _)| index).chain([in_sight.end]) {
        if there > next {
            areas.push(plot.region(&columns.samples(&(next..there)), None));
        }
        next = there + 1;
    }
    if !cx.nav.following {
        areas.iter().for_each(|area| hatch(&plot.painter, *area, Colors::of(ui).border));
    }
    areas
}

/// Lost samples are marked however few they are.
pub fn gaps(ui: &Ui, plot: &Plot, recording: &dyn Recording) {
    if !plot.shows_time() {
        return;
    }
    let color = Colors::of(ui).error;
    let areas = recording.gaps(plot.span.clone()).into_iter().map(|gap| plot.region(&gap, None));
    for area in areas.coalesce(|a, b| if b.left() <= a.right() { Ok(a.union(b)) } else { Err((a, b)) }) {
        plot.painter.rect_filled(area, 0.0, Colors::of(ui).plot.lerp_to_gamma(color, 0.3));
        if area.width() > HATCH_SPACING {
            hatch(&plot.painter, area, color.gamma_multiply(0.6));
        }
        plot.painter.rect_filled(area.expand2(vec2(1.0, 0.0)).with_max_y(plot.rect.top() + 4.0), 0.0, color);
    }
}

pub fn selection(ui: &Ui, plot: &Plot, cx: &Workspace) {
    let Some(selection) = &cx.selection else { return };
    let area = match selection.band {
        _ if plot.shows_time() => plot.region(&selection.span, selection.band),
        Some(band) => Rect::from_x_y_ranges(
            plot.x_of(band.low_hz)..=plot.x_of(band.high_hz),
            plot.rect.expand(2.0).y_range(),
        ),
        None => return,
    };
    outline(ui, plot, area);
}

/// Marks an area so that it shows on any colour map.
pub fn outline(ui: &Ui, plot: &Plot, area: Rect) {
    let color = if plot.kind == Plots::Spectrogram { Color32::WHITE } else { Colors::of(ui).text };
    plot.painter.rect(
        area,
        0.0,
        color.gamma_multiply(0.1),
        Stroke::new(1.0, color.gamma_multiply(0.85)),
        StrokeKind::Inside,
    );
}

/// A name could hide a click, so on a plot of time it stands beside the data. Where it doesn't fit, its number does.
pub fn channel_name(ui: &Ui, plot: &Plot, cx: &Workspace) {
    if cx.info().is_none_or(|info| info.layout.channels == 1) {
        return;
    }
    let (name, color, x) = (cx.channel_name(plot.channel), Colors::of(ui).weak, ui.max_rect().left() + 9.0);
    if !plot.shows_time() {
        plot.tag(ui, plot.rect.right_top() + vec2(-3.0, 3.0), Align2::RIGHT_TOP, name, color);
    } else if name.chars().count() as f32 * 7.0 < plot.rect.height() {
        crate::ui::axes::caption(ui, plot.rect, x, &name);
    } else {
        let (place, font) = (pos2(x - 3.0, plot.rect.center().y), crate::ui::theme::plot_font());
        ui.painter().text(place, Align2::LEFT_CENTER, plot.channel, font, color);
    }
}

/// Tells what is under the pointer, and marks the same time and frequency on the other plots.
pub fn readout(ui: &Ui, plots: &[Plot], cx: &Workspace, traces: Option<&Traces>) {
    let Some((under, pos)) = plots.iter().find_map(|plot| Some((plot, plot.response.hover_pos()?))) else {
        return;
    };
    let [x, y] = under.values_at(pos);
    let hz = match under.kind {
        Plots::Spectrogram => Some(y),
        Plots::Spectrum => Some(x),
        _ => None,
    };
    let stroke = Stroke::new(1.0, Color32::from_gray(150).gamma_multiply(0.55));
    for plot in plots {
        let across =
            if plot.shows_time() { under.shows_time().then_some(pos.x) } else { hz.map(|hz| plot.x_of(hz)) };
        across.map(|across| plot.painter.vline(across, plot.rect.y_range(), stroke));
        hz.filter(|_| plot.kind == Plots::Spectrogram)
            .map(|hz| plot.painter.hline(plot.rect.x_range(), plot.y_of(hz), stroke));
    }
    let fields = match traces.filter(|_| !under.shows_time()) {
        Some(traces) => spectrum_fields(under, pos, traces),
        None => time_fields(under, pos, cx),
    };
    let text = fields.join("    ");
    let is_in_the_way = pos.y < under.rect.top() + 40.0 && pos.x < under.rect.center().x;
    let anchor = if is_in_the_way { Align2::RIGHT_TOP } else { Align2::LEFT_TOP };
    let plate =
        under.tag(ui, anchor.pos_in_rect(&under.rect.shrink(3.0)), anchor, &text, Colors::of(ui).text);
    let node = ui.interact(plate, egui::Id::unique("readout"), egui::Sense::hover());
    node.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, &text));
}

fn spectrum_fields(plot: &Plot, pos: egui::Pos2, traces: &Traces) -> Vec<String> {
    let [across, _] = plot.fractions(pos);
    let curves = traces.curves.iter().filter(|curve| curve.channel == plot.channel);
    let levels =
        curves.filter_map(|curve| Some((curve, spectrum::level_at(plot, curve, across)?))).collect_vec();
    let hz = levels.first().map_or(format_hz(plot.x.value(across), 1.0), |(curve, (_, hz))| {
        format_hz(*hz, curve.bins.step_hz / 10.0)
    });
    let level = |(curve, (db, _)): &(&crate::ui::Curve, (f64, f64))| {
        format!("{} {:.1} {}", curve.label, db + traces.offset_db, traces.unit)
    };
    [hz].into_iter().chain(levels.iter().map(level)).collect()
}

fn time_fields(plot: &Plot, pos: egui::Pos2, cx: &Workspace) -> Vec<String> {
    let Some(grid) = cx.views.grid() else { return Vec::new() };
    let (plan, sample) = (grid.plan(), plot.sample_at(pos.x));
    let (info, channel) = (plan.subject.recording.info(), plot.channel - plan.subject.channels.start);
    let mut fields =
        vec![format_time(sample as f64 / info.rate_hz, plan.columns.width_samples() / info.rate_hz)];
    let index = plan.columns.containing(sample);
    let column = grid.columns(index..index + 1).next().map(|(_, column)| column);
    if plot.kind == Plots::Spectrogram {
        let (height, up) =
            ((plot.rect.height() * plot.painter.pixels_per_point()).round(), plot.fractions(pos)[1]);
        let pixel = ((up * f64::from(height)) as usize).min(height as usize - 1);
        fields.push(format_hz(
            plot.y.value(up),
            plot.y.value(up + f64::from(height).recip()) - plot.y.value(up),
        ));
        let rows = plan.rows.holding(&bins_under(&plan.subject.bins(), &plot.y, height as usize)[pixel]);
        let powers = column
            .and_then(|column| column.spectra.as_ref())
            .map(|spectra| spectra.powers(channel, cx.settings.analysis.reduce));
        fields
            .extend(powers.map(|powers| format!("{:.1} dBFS", power_to_db(strongest(&powers[rows]).into()))));
    } else if let Some(levels) = column.and_then(|column| column.levels.get(channel)) {
        if plan.columns.width_samples() <= 1.0 {
            fields.push(format!("sample {sample}"));
            fields.push(
                levels.max[..info.layout.format.parts()].iter().map(|value| format!("{value:+.6}")).join(" "),
            );
        }
        fields.push(format!("peak {:.1} dBFS", levels.peak_dbfs()));
    }
    fields
}
