//! The waveform: each pixel spans the lowest and highest of its samples, and single samples are joined dots.

use egui::{Color32, Mesh, Rect, Stroke, Ui, pos2};
use itertools::Itertools;

use super::{Placement, gestures, marks, plots_in};
use crate::engine::view::Grid;
use crate::signal::Axis;
use crate::signal::settings::Plots;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::plot::polyline;
use crate::ui::theme::Colors;
use crate::ui::{Plot, Workspace};

/// Room above full scale, so that a clipped signal is seen to be flat.
const HEADROOM: f64 = 1.05;
/// Samples further apart than this many points get a dot.
const DOT_ROOM: f32 = 7.0;
/// With fewer samples in a pixel, their RMS says nothing that the envelope doesn't.
const SAMPLES_FOR_RMS: f64 = 32.0;

pub fn show(ui: &Ui, cx: &mut Workspace, lanes: &[Rect], time: Axis, time_ruler: &Ruler) -> Vec<Plot> {
    let Some(lane) = lanes.first() else { return Vec::new() };
    let top =
        HEADROOM * full_scale(cx) / 10f64.powf(cx.settings.display.waveform_gain_db.get() as f64 / 20.0);
    let axis = Axis::linear(-top, top);
    let mut plots = plots_in(ui, cx, Plots::Waveform, lanes, time, axis);
    let ruler = Ruler::vertical(&axis, Unit::Plain, lane.height());
    for (index, plot) in plots.iter_mut().enumerate() {
        let show = |plot: &Plot, grid: Option<&Grid>| {
            axes::grid(ui, plot, time_ruler, &ruler);
            grid.inspect(|grid| draw(plot, grid, index, [0, 1].map(|part| Colors::of(ui).series[part])));
        };
        show(plot, cx.views.grid());
        let (whole, stand_ins) = (plot.painter.clone(), cx.views.stand_ins().collect_vec());
        for (missing, old) in marks::unread(ui, plot, cx).into_iter().cartesian_product(stand_ins) {
            let area = reach(plot, old).intersect(missing);
            if area.is_positive() {
                plot.painter = whole.with_clip_rect(area);
                plot.painter.rect_filled(plot.rect, 0.0, Colors::of(ui).plot);
                show(plot, Some(old));
            }
        }
        plot.painter = whole;
        if lane.height() >= 30.0 {
            ruler.left_of(ui, plot.rect);
        }
        gestures::vertical_ruler(ui, cx, plot);
    }
    plots
}

/// The area from a grid's first column in sight to its last.
fn reach(plot: &Plot, grid: &Grid) -> Rect {
    let columns = grid.plan().columns;
    let ends = grid.columns(columns.touching(&plot.span)).map(|(index, _)| index).minmax().into_option();
    ends.map_or(Rect::NOTHING, |(first, last)| plot.region(&columns.samples(&(first..last + 1)), None))
}

/// 1, or the power of two that holds a signal that is larger.
fn full_scale(cx: &Workspace) -> f64 {
    let columns = cx
        .views
        .grid()
        .into_iter()
        .flat_map(|grid| grid.columns(grid.plan().columns.touching(&cx.nav.span())));
    let parts = cx.info().map_or(1, |info| info.layout.format.parts());
    let levels = columns.flat_map(|(_, column)| &column.levels);
    let largest = levels
        .flat_map(|levels| (0..parts).map(|part| levels.max[part].max(-levels.min[part])))
        .fold(1.0, f32::max);
    if f64::from(largest) <= HEADROOM { 1.0 } else { f64::from(largest).log2().ceil().exp2() }
}

fn draw(plot: &Plot, grid: &Grid, channel: usize, colors: [Color32; 2]) {
    let plan = grid.plan();
    let parts = plan.subject.recording.info().layout.format.parts();
    for part in (0..parts).rev() {
        let color = if parts == 2 && part == 0 { colors[0].gamma_multiply(0.8) } else { colors[part] };
        if plan.columns.width_samples() <= 1.0 {
            samples(plot, grid, channel, part, color);
        } else {
            envelope(
                plot,
                grid,
                channel,
                part,
                color,
                parts == 1 && plan.columns.width_samples() >= SAMPLES_FOR_RMS,
            );
        }
    }
}

fn samples(plot: &Plot, grid: &Grid, channel: usize, part: usize, color: Color32) {
    let placement = Placement::new(&grid.plan().columns, plot);
    let points: Vec<_> = grid
        .columns(grid.plan().columns.touching(&plot.span))
        .filter_map(|(index, column)| {
            let value = column.levels.get(channel)?.max[part];
            Some(pos2(plot.x_at(placement.of(index) + placement.width / 2.0), plot.y_of(value.into())))
        })
        .collect();
    if placement.width as f32 * plot.rect.width() >= DOT_ROOM {
        plot.painter.extend(points.iter().map(|point| egui::Shape::circle_filled(*point, 2.2, color)));
    }
    polyline(&plot.painter, &points, Stroke::new(1.2, color));
}

fn envelope(plot: &Plot, grid: &Grid, channel: usize, part: usize, color: Color32, with_rms: bool) {
    let columns = &grid.plan().columns;
    let (placement, pixel) = (Placement::new(columns, plot), plot.painter.pixels_per_point().recip());
    let outer = if with_rms { color.gamma_multiply(0.62) } else { color };
    let mut mesh = Mesh::default();
    let most_rects = (plot.rect.width() / pixel) as usize * (1 + usize::from(with_rms));
    mesh.reserve_vertices(4 * most_rects);
    mesh.reserve_triangles(2 * most_rects);
    let mut before: Option<(u64, f32, f32)> = None;
    for (index, column) in grid.columns(columns.touching(&plot.span)) {
        let Some(levels) = column.levels.get(channel) else { continue };
        let (mut top, mut bottom) = (plot.y_of(levels.max[part].into()), plot.y_of(levels.min[part].into()));
        // The signal passes from one column into the next, so they meet half way.
        if let Some((_, top_before, bottom_before)) =
            before.replace((index, top, bottom)).filter(|(at, ..)| at + 1 == index)
        {
            (top, bottom) = (top.min(bottom_before), bottom.max(top_before));
        }
        let across = plot.x_at(placement.of(index))..=plot.x_at(placement.of(index + 1));
        let whole = Rect::from_x_y_ranges(across.clone(), top - pixel / 2.0..=bottom + pixel / 2.0);
        mesh.add_colored_rect(whole, outer);
        if with_rms {
            let rms = (levels.energy / columns.width_samples()).sqrt();
            let core = Rect::from_x_y_ranges(across, plot.y_of(rms)..=plot.y_of(-rms)).intersect(whole);
            if core.is_positive() {
                mesh.add_colored_rect(core, color);
            }
        }
    }
    plot.painter.add(mesh);
}
