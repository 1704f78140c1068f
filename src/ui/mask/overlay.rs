//! The mask on a spectrum plot, and the handles by which it is dragged.

use egui::{Align2, CursorIcon, Id, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use itertools::Itertools;

use super::{Judged, edit};
use crate::signal::settings::{Corner, Mask};
use crate::ui::plot::polyline;
use crate::ui::theme::Colors;
use crate::ui::{Plot, Workspace};

/// With more corners than this in sight, their handles would hide the line.
const MOST_HANDLES: usize = 100;
const HANDLE_RADIUS: f32 = 4.5;

pub(super) fn draw(plot: &Plot, ui: &Ui, judged: &Judged) {
    let colors = Colors::of(ui);
    let columns = judged.violations.get(plot.channel).into_iter().flatten();
    let columns =
        columns.map(|it| (plot.x_of(it.hz).round(), plot.y_of(it.level_db), plot.y_of(it.limit_db)));
    let tallest =
        columns.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1.min(b.1), a.2.max(b.2))) } else { Err((a, b)) });
    for (x, top, bottom) in tallest {
        plot.painter.vline(x, top.min(bottom - 3.0)..=bottom, Stroke::new(3.0, colors.error));
    }
    polyline(&plot.painter, &line(plot, &judged.mask), Stroke::new(1.6, colors.series[3]));
    if let Some(margin) = judged.margins.get(plot.channel) {
        let (verdict, color) = if margin.passes() { ("Pass", colors.good) } else { ("Fail", colors.error) };
        plot.tag(
            ui,
            plot.rect.right_top() + vec2(-4.0, 4.0),
            Align2::RIGHT_TOP,
            format!("{verdict}: {margin}"),
            color,
        );
    }
}

/// Straight in hertz is curved on a logarithmic axis, so there is a point for every few pixels as well.
fn line(plot: &Plot, mask: &Mask) -> Vec<Pos2> {
    let steps = (plot.rect.width() / 4.0) as u32 + 1;
    let between = (0..=steps).map(|step| plot.x.value(f64::from(step) / f64::from(steps)));
    let between = between.filter_map(|hz| Some(Corner { hz, limit_db: mask.limit_db(hz)? }));
    let corners = in_sight(plot, mask).map(|(_, corner)| corner);
    let points =
        corners.merge_by(between, |a, b| a.hz <= b.hz).map(|corner| plot.pos(corner.hz, corner.limit_db));
    points.dedup_by(|a, b| a.distance_sq(*b) < 0.25).collect()
}

fn in_sight<'a>(plot: &'a Plot, mask: &'a Mask) -> impl Iterator<Item = (usize, Corner)> + 'a {
    mask.corners()
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, corner)| (plot.x.low..=plot.x.high).contains(&corner.hz))
}

pub(super) fn edit(plot: &mut Plot, ui: &Ui, mask: &Mask, cx: &mut Workspace) {
    let corner_at = |pos: Pos2| Corner {
        hz: edit::rounded_hz(&plot.x, plot.fractions(plot.rect.clamp(pos))[0]),
        limit_db: (plot.values_at(pos)[1] * 10.0).round() / 10.0,
    };
    let mut edited = None;
    let handles = in_sight(plot, mask).take(MOST_HANDLES + 1).collect_vec();
    for &(index, corner) in handles.iter().filter(|_| handles.len() <= MOST_HANDLES) {
        let centre =
            pos2(plot.x_of(corner.hz), plot.y_of(corner.limit_db).clamp(plot.rect.top(), plot.rect.bottom()));
        let area = Rect::from_center_size(centre, vec2(4.0, 4.0) * HANDLE_RADIUS);
        let handle =
            ui.interact(area, Id::unique(("mask corner", plot.channel, index)), Sense::CLICK | Sense::DRAG);
        let radius = if handle.hovered() || handle.dragged() { 1.4 * HANDLE_RADIUS } else { HANDLE_RADIUS };
        ui.painter().circle(centre, radius, Colors::of(ui).series[3], Stroke::new(1.0, Colors::of(ui).plot));
        if handle.secondary_clicked() {
            edited = Some(edit::without(mask, index));
        } else if let Some(pos) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            edited = Some(edit::moved(mask, index, corner_at(pos)));
        }
        handle.on_hover_cursor(CursorIcon::Move);
    }
    if let Some(pos) = plot.response.interact_pointer_pos().filter(|_| plot.response.clicked()) {
        edited = Some(edit::with(mask, corner_at(pos)));
        plot.take_pointer();
    }
    if let Some(Ok(mask)) = edited {
        cx.settings.mask = Some(mask);
        ui.ctx().request_repaint();
    }
}
