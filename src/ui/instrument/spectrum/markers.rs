//! The marker, its delta and its harmonics: how they are placed, read and drawn.

use egui::{Align2, Button, Color32, Key, Modifiers, Pos2, Rect, Shape, Stroke, Ui, vec2};

use super::{Shown, SpectrumTools, channel_band};
use crate::dsp::peaks::note;
use crate::engine::instrument::markers::Mark;
use crate::signal::settings::{ChannelNumber, Frequency, Markers, Plots, Readout};
use crate::signal::units::format_hz;
use crate::ui::instrument::shading::announce;
use crate::ui::instrument::{channel_or_first, reveal_spectrum};
use crate::ui::theme::{Colors, plot_font};
use crate::ui::{Plot, Workspace};

/// A click takes the highest point within this many points of it.
const SNAP: f32 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Peak,
    NextPeak,
    Delta,
}

/// A mark as it is written.
pub struct Words {
    pub frequency: String,
    pub level: String,
    pub note: Option<String>,
}

/// The marker's channel, which is always in sight.
pub fn channel(cx: &Workspace) -> usize {
    let named = channel_or_first(cx, cx.settings.measure.markers.channel);
    if cx.channels().contains(&named) { named } else { cx.channels().start }
}

fn place(cx: &mut Workspace, channel: usize, hz: f64) {
    let markers = &mut cx.settings.measure.markers;
    (markers.hz, markers.channel) = (Some(Frequency::clamped(hz)), Some(ChannelNumber::clamped(channel)));
}

pub fn clear(markers: &mut Markers) {
    (markers.hz, markers.delta_from_hz, markers.harmonics) = (None, None, false);
}

impl Shown {
    fn resolution_hz(&self) -> f64 {
        self.converter.basis.bins.step_hz / 100.0
    }

    pub(super) fn words(&self, mark: Mark) -> Words {
        Words {
            frequency: format_hz(mark.hz, self.resolution_hz()),
            level: format!("{:.2} {}", mark.db + self.offset_db(), self.unit()),
            note: note(mark.hz).filter(|_| !self.converter.basis.iq),
        }
    }

    /// The marker, and the one from which it is measured.
    pub(super) fn marks(&self, cx: &Workspace) -> [Option<Mark>; 2] {
        let markers = &cx.settings.measure.markers;
        [markers.hz, markers.delta_from_hz].map(|hz| self.marked(channel(cx))?.at(hz?.get()))
    }

    pub(super) fn delta(&self, mark: Mark, from: Mark) -> String {
        let sign = if mark.hz >= from.hz { "+" } else { "" };
        format!("{sign}{}   {:+.2} dB", format_hz(mark.hz - from.hz, self.resolution_hz()), mark.db - from.db)
    }

    pub(super) fn harmonics(&self, cx: &Workspace, of: Mark) -> Vec<(usize, Mark)> {
        let zero_hz = cx.info().map_or(0.0, |info| info.zero_hz());
        let marked = self.marked(channel(cx)).filter(|_| cx.settings.measure.markers.harmonics);
        marked.map_or(Vec::new(), |marked| marked.harmonics(of, zero_hz))
    }
}

impl SpectrumTools {
    pub(super) fn marker_keys(&mut self, cx: &mut Workspace) {
        for (modifiers, key, action, help) in [
            (Modifiers::NONE, Key::P, Action::Peak, "Put the marker on the highest peak"),
            (Modifiers::SHIFT, Key::P, Action::NextPeak, "Move it to the next lower peak"),
            (Modifiers::NONE, Key::D, Action::Delta, "Measure from where it is"),
        ] {
            if cx.key(modifiers, key, help) {
                self.ask(action, cx);
            }
        }
        let Some(shown) = self.shown.as_ref().filter(|shown| shown.marked(channel(cx)).is_some()) else {
            return;
        };
        let (Some(action), Some(marked)) = (self.pending.take(), shown.marked(channel(cx))) else { return };
        let (band, [mark, _]) = (cx.frequency_axis().band(), shown.marks(cx));
        let found = match (action, mark) {
            (Action::Delta, Some(mark)) => Some(mark),
            (Action::NextPeak, Some(mark)) => marked.next_peak(band, mark),
            _ => marked.peaks(band, 1).pop(),
        };
        let Some(found) = found else { return cx.inform("There is no such peak in sight") };
        place(cx, channel(cx), found.hz);
        let markers = &mut cx.settings.measure.markers;
        if action == Action::Delta {
            markers.delta_from_hz = markers.delta_from_hz.xor(markers.hz);
        }
    }

    pub(super) fn ask(&mut self, action: Action, cx: &mut Workspace) {
        self.pending = cx.info().map(|_| action);
        reveal_spectrum(cx);
        cx.ctx.request_repaint();
    }

    pub fn menu(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some((channel, hz)) = self.offered else { return };
        if ui.button("Put the marker here").on_hover_text("After that, a click moves it").clicked() {
            place(cx, channel, hz);
        }
        let markers = &mut cx.settings.measure.markers;
        if ui.add_enabled(markers.hz.is_some(), Button::new("Remove the marker")).clicked() {
            clear(markers);
        }
        ui.separator();
    }

    pub fn overlay(&mut self, plot: &Plot, ui: &Ui, cx: &mut Workspace) {
        let shown = self.shown.as_ref().filter(|_| plot.kind == Plots::Spectrum);
        let pointed = plot.response.interact_pointer_pos().and_then(|pos| {
            let [hz, beside_hz] =
                [0.0, SNAP].map(|offset| plot.x.value(plot.fractions(pos + vec2(offset, 0.0))[0]));
            Some(shown?.marked(plot.channel)?.near(hz, beside_hz - hz)?.hz)
        });
        if plot.response.secondary_clicked() {
            self.offered = pointed.map(|hz| (plot.channel, hz));
        }
        if let Some(hz) =
            pointed.filter(|_| plot.response.clicked() && cx.settings.measure.markers.hz.is_some())
        {
            place(cx, plot.channel, hz);
        }
        if let Some(shown) = shown {
            draw_channel(shown, plot, ui, cx);
            if plot.channel == channel(cx) {
                draw_marks(shown, plot, ui, cx);
            }
        }
    }
}

/// The band whose power is measured, and the edges of its occupied bandwidth.
fn draw_channel(shown: &Shown, plot: &Plot, ui: &Ui, cx: &Workspace) {
    if !cx.settings.measure.readouts.contains(&Readout::Channel) {
        return;
    }
    let (band, color) = (channel_band(cx), Colors::of(ui).good);
    if band != plot.x.band() {
        let area =
            Rect::from_x_y_ranges(plot.x_of(band.low_hz)..=plot.x_of(band.high_hz), plot.rect.y_range());
        plot.painter.rect_filled(area, 0.0, color.gamma_multiply(0.1));
    }
    if let Some((_, Ok(power))) = shown.powers.iter().find(|(own, _)| *own == (plot.channel, band)) {
        for hz in [power.occupied.low_hz, power.occupied.high_hz] {
            let ends = [plot.y.low, plot.y.high].map(|db| plot.pos(hz, db));
            plot.painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, color), 4.0, 4.0));
        }
    }
}

fn draw_marks(shown: &Shown, plot: &Plot, ui: &Ui, cx: &Workspace) {
    let ([Some(mark), from], colors) = (shown.marks(cx), Colors::of(ui)) else { return };
    // A mark above or below the plot stays at its edge.
    let at = |mark: Mark| {
        let pos = plot.pos(mark.hz, mark.db + shown.shift_db(cx));
        Pos2::new(pos.x, pos.y.min(plot.rect.bottom()).max(plot.rect.top() + 2.0))
    };
    for (order, harmonic) in shown.harmonics(cx, mark) {
        pointer(plot, at(harmonic), 3.5, colors.weak, colors.weak);
        plot.painter.text(
            at(harmonic) - vec2(0.0, 8.0),
            Align2::CENTER_BOTTOM,
            order,
            plot_font(),
            colors.text,
        );
    }
    from.inspect(|from| pointer(plot, at(*from), 5.0, colors.plot, colors.strong));
    pointer(plot, at(mark), 5.0, colors.strong, colors.strong);
    if !plot.rect.x_range().contains(at(mark).x) {
        return;
    }
    let Words { frequency, level, note } = shown.words(mark);
    let mut text = itertools::join([frequency, level].into_iter().chain(note), "   ");
    text.extend(from.map(|from| format!("\nΔ {}", shown.delta(mark, from))));
    let (side, anchor) = if at(mark).x < plot.rect.center().x {
        (9.0, Align2::LEFT_CENTER)
    } else {
        (-9.0, Align2::RIGHT_CENTER)
    };
    // Clear of the pointer's readout.
    let beside = Pos2::new(at(mark).x + side, (at(mark).y - 16.0).max(plot.rect.top() + 40.0));
    announce(ui, plot.tag(ui, beside, anchor, &text, colors.strong), &text);
}

/// A triangle that stands on its tip.
fn pointer(plot: &Plot, tip: Pos2, size: f32, fill: Color32, edge: Color32) {
    let corners = vec![tip - vec2(0.0, 1.0), tip + vec2(-size, -1.8 * size), tip + vec2(size, -1.8 * size)];
    plot.painter.add(Shape::convex_polygon(corners, fill, Stroke::new(1.0, edge)));
}
