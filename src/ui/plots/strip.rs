//! The overview strip: the whole recording's envelope, with a frame around the part in sight.

use std::ops::Range;
use std::sync::Arc;

use egui::{Color32, CursorIcon, Id, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::marks;
use crate::signal::{Columns, Levels};
use crate::ui::Workspace;
use crate::ui::theme::Colors;

pub const HEIGHT: f32 = 22.0;
/// The envelope is drawn on a scale of decibels down to this, so that quiet stretches show too.
const FLOOR_DB: f64 = -66.0;
const NARROWEST_FRAME: f32 = 5.0;

/// All that the drawn envelope depends on: recording, channels and columns, then progress, place and colour.
type Key = ((u64, Range<usize>, Columns), f32, Rect, Color32);
/// The envelope as it was last drawn, and the sample up to which it reaches.
type Envelope = (Key, Arc<Mesh>, u64);

pub fn show(ui: &Ui, rect: Rect, cx: &mut Workspace) {
    let (colors, painter) = (Colors::of(ui), ui.painter_at(rect));
    let (span, whole) = (cx.nav.span(), cx.nav.whole());
    let samples = (whole.end.max(span.end) - whole.start) as f64;
    let x_of = |sample: u64| {
        rect.left() + (sample.saturating_sub(whole.start) as f64 / samples) as f32 * rect.width()
    };
    let area =
        |samples: Range<u64>| Rect::from_x_y_ranges(x_of(samples.start)..=x_of(samples.end), rect.y_range());
    painter.rect_filled(rect, 3.0, colors.plot);
    if let Some(overview) = cx.views.overview() {
        let (columns, id) = (overview.plan().columns, Id::unique("envelope"));
        let key =
            (overview.plan().subject.recording.info().id, overview.plan().subject.channels.clone(), columns);
        let key = (key, overview.progress(), rect, colors.weak);
        let kept = ui.data(|data| data.get_temp::<Envelope>(id)).filter(|kept| kept.0 == key);
        let (_, mesh, read) = kept.unwrap_or_else(|| {
            let (mut mesh, mut read) = (Mesh::default(), whole.start);
            for (index, column) in overview.columns(columns.touching(&whole)) {
                let peak_db = column.levels.iter().map(Levels::peak_dbfs).fold(FLOOR_DB, f64::max).min(0.0);
                let inset = (peak_db / FLOOR_DB) as f32 * (rect.height() / 2.0 - 2.5) + 2.0;
                read = columns.start(index + 1);
                let bar = area(columns.start(index)..read).shrink2(vec2(0.0, inset));
                mesh.add_colored_rect(bar, colors.weak.gamma_multiply(0.45));
            }
            (key.clone(), Arc::new(mesh), read)
        });
        painter.add(mesh.clone());
        ui.data_mut(|data| data.insert_temp::<Envelope>(id, (key, mesh, read)));
        if read < whole.end {
            marks::hatch(&painter, area(read..whole.end), colors.border);
        }
    } else {
        painter.rect_filled(
            area(whole.clone()).shrink2(vec2(0.0, 8.0)),
            2.0,
            colors.weak.gamma_multiply(0.35),
        );
    }
    for gap in cx.recording().iter().flat_map(|recording| recording.gaps(whole.clone())) {
        painter.rect_filled(area(gap).expand2(vec2(0.5, -7.0)), 0.0, colors.error);
    }
    let frame = area(span.clone());
    let frame = frame.expand2(vec2((NARROWEST_FRAME - frame.width()).max(0.0) / 2.0, 0.0));
    let (tint, edge) = if cx.nav.is_fitted() { (0.0, colors.border) } else { (0.18, colors.accent) };
    painter.rect(frame, 3.0, colors.accent.gamma_multiply(tint), Stroke::new(1.0, edge), StrokeKind::Inside);

    let response = ui.interact(rect, Id::unique("overview"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Overview"));
    let response = response
        .on_hover_cursor(CursorIcon::PointingHand)
        .on_hover_text("The whole recording. Click or drag to go there.");
    let Some(pos) = response.interact_pointer_pos() else { return };
    if ui.input(|input| input.pointer.any_pressed()) && !frame.contains(pos) {
        cx.nav.center_on(whole.start + (f64::from((pos.x - rect.left()) / rect.width()) * samples) as u64);
    } else if response.dragged() {
        cx.nav.pan(
            f64::from(response.drag_delta().x / rect.width()) * samples / (span.end - span.start) as f64,
        );
    }
}
