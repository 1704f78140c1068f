//! Notes on the plots: an outline for each, and its label where there is room.

use egui::{Align2, Color32, CursorIcon, Rect, Stroke, StrokeKind, Ui, vec2};

use super::panel::first_words;
use super::shown_span;
use crate::engine::notes::Note;
use crate::signal::settings::Plots;
use crate::ui::theme::Colors;
use crate::ui::{Plot, Workspace};

/// With more in sight, outlines would hide the signal, so only a strip shows where notes are.
const MOST_OUTLINES: usize = 300;
/// Stands out from the colour maps in either theme.
const ON_SPECTROGRAM: Color32 = Color32::from_rgb(0x5C, 0xE1, 0xFF);
const MOST_LETTERS: usize = 32;
const STRIP_HEIGHT: f32 = 5.0;
/// The least room that a label needs to the right of its corner.
const LABEL_ROOM: egui::Vec2 = vec2(40.0, 18.0);

/// Returns the note whose label was clicked.
pub fn show(plot: &mut Plot, ui: &Ui, cx: &Workspace, chosen: Option<&str>) -> Option<Note> {
    let (all, span) = (cx.notes.all(), cx.source_span(&plot.span));
    let begun = &all[..all.partition_point(|note| note.samples.start < span.end)];
    let in_sight: Vec<_> =
        begun.iter().filter(|note| plot.shows_time() && note.samples.end >= span.start).collect();
    let (colors, is_crowded) = (Colors::of(ui), in_sight.len() > MOST_OUTLINES);
    // In the waveform's own colour, an edge would look like a click.
    let color = if plot.kind == Plots::Spectrogram { ON_SPECTROGRAM } else { colors.series[3] };
    let labelled =
        if cx.settings.view.plots == Plots::Waveform { Plots::Waveform } else { Plots::Spectrogram };
    let has_labels = (plot.kind, plot.channel) == (labelled, cx.channels().start);
    if is_crowded {
        strip(plot, cx, &in_sight, color);
    }
    let (mut plates, mut clicked) = (Vec::<Rect>::new(), None);
    let is_chosen = |note: &Note| Some(note.id.as_str()) == chosen;
    let (first, others): (Vec<_>, Vec<_>) = in_sight.into_iter().partition(|note| is_chosen(note));
    for note in first.into_iter().chain(others.into_iter().filter(|_| !is_crowded)) {
        let area = plot.region(&shown_span(note, cx), note.band);
        let stroke = Stroke::new(if is_chosen(note) { 2.0 } else { 1.0 }, color);
        plot.painter.rect_stroke(area, 0.0, stroke, StrokeKind::Middle);
        let corner = area.left_top().max(plot.rect.min) + vec2(2.0, 2.0);
        let has_room = plates.iter().all(|plate| !plate.intersects(Rect::from_min_size(corner, LABEL_ROOM)));
        if !(has_labels && has_room && area.intersects(plot.rect)) {
            continue;
        }
        let title =
            if note.title().is_empty() { "Note".into() } else { first_words(note.title(), MOST_LETTERS) };
        // Above the outline where it fits, so that it hides nothing of what the note is about.
        let (corner, anchor) = match corner.y - plot.rect.top() > LABEL_ROOM.y + 4.0 {
            true => (corner - vec2(3.0, 4.0), Align2::LEFT_BOTTOM),
            false => (corner, Align2::LEFT_TOP),
        };
        let plate =
            plot.tag(ui, corner, anchor, title, if is_chosen(note) { colors.text } else { colors.accent });
        plates.push(plate.union(Rect::from_pos(corner + vec2(0.0, 5.0))));
        if plot.response.hover_pos().is_some_and(|pos| plate.contains(pos)) && !plot.response.dragged() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            if plot.response.clicked() {
                plot.take_pointer();
                clicked = Some(note.clone());
            }
        }
    }
    clicked
}

/// Notes that touch are one bar, so there are never more bars than pixels.
fn strip(plot: &Plot, cx: &Workspace, notes: &[&Note], color: Color32) {
    let (decimation, mut bars) = (cx.decimation(), Vec::<[f32; 2]>::new());
    for note in notes {
        let [left, right] =
            [note.samples.start, note.samples.end].map(|sample| plot.x_of_sample(sample / decimation));
        match bars.last_mut().filter(|[_, end]| left <= *end) {
            Some([_, end]) => *end = end.max(right).max(left + 1.0),
            None => bars.push([left, right.max(left + 1.0)]),
        }
    }
    for [left, right] in bars {
        let bar = Rect::from_x_y_ranges(left..=right, plot.rect.top()..=plot.rect.top() + STRIP_HEIGHT);
        plot.painter.rect_filled(bar, 0.0, color);
    }
}
