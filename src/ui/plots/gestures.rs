//! Navigation like a map: what the wheel, drags and keys do to the view.

use std::ops::Range;

use egui::{CursorIcon, Id, Key, Modifiers, PointerButton, Rect, Response, Sense, Ui, Vec2};
use strum::{Display, EnumIter};

use super::marks;
use crate::dsp::pixels::strongest;
use crate::signal::settings::{Band, Bounded, DbRange, Plots};
use crate::signal::units::power_to_db;
use crate::ui::axes::BOTTOM_HEIGHT;
use crate::ui::{Part, Place, Plot, Selection, Workspace};

/// The scrolling, in points, that magnifies twofold.
const POINTS_PER_DOUBLING: f32 = 120.0;
/// A box that is thinner than this many points leaves that axis alone.
const THINNEST_BOX: f32 = 6.0;
/// How far an arrow key pans, as a part of the axis.
const STEP: f64 = 0.2;
const RULER_WIDTH: f32 = 50.0;
/// Below this there is only the rounding of the transform.
const WIDEST_FITTED_DB: f64 = 160.0;

/// What a drag with the main button does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter)]
pub enum Tool {
    #[default]
    Pan,
    Select,
    Zoom,
}

#[derive(Default)]
pub struct Gestures {
    pub tool: Tool,
    drag: Option<Drag>,
}

/// Its start is kept in the plot's values, because a live plot moves under it.
struct Drag {
    plot: Id,
    tool: Tool,
    sample: u64,
    values: [f64; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Time,
    Frequency,
    Level,
    Amplitude,
}

impl Quantity {
    /// Across and up.
    fn of(plot: &Plot) -> [Self; 2] {
        match plot.kind {
            Plots::Waveform => [Self::Time, Self::Amplitude],
            Plots::Spectrogram => [Self::Time, Self::Frequency],
            _ => [Self::Frequency, Self::Level],
        }
    }

    fn zoom(self, cx: &mut Workspace, factor: f64, about: f64) {
        match self {
            _ if factor == 1.0 => {}
            Self::Time => cx.nav.zoom(factor, about),
            Self::Amplitude => {
                let (gain, step_db) = (&mut cx.settings.display.waveform_gain_db, 20.0 * factor.log10());
                *gain =
                    Bounded::clamped((gain.get() as f64 + step_db.abs().ceil().copysign(step_db)) as usize);
            }
            _ => self.show(cx, about - about / factor, about + (1.0 - about) / factor),
        }
    }

    fn pan(self, cx: &mut Workspace, by: f64) {
        match self {
            _ if by == 0.0 => {}
            Self::Time => cx.nav.pan(by),
            _ => self.show(cx, by, 1.0 + by),
        }
    }

    /// Shows the stretch between two fractions of a frequency or level axis.
    fn show(self, cx: &mut Workspace, from: f64, to: f64) {
        let range = &mut cx.settings.display.db_range;
        let level = |fraction: f64| {
            (10.0 * (range.low_db + fraction * (range.high_db - range.low_db))).round() / 10.0
        };
        match self {
            Self::Frequency => cx.show_frequencies(from, to),
            Self::Level => *range = DbRange::new(level(from), level(to)).unwrap_or(*range),
            Self::Time | Self::Amplitude => {}
        }
    }

    fn fit(self, cx: &mut Workspace) {
        match self {
            Self::Time => cx.nav.fit(),
            Self::Frequency => cx.settings.view.frequencies = None,
            Self::Level => cx.settings.display.db_range = DbRange::default(),
            Self::Amplitude => cx.settings.display.waveform_gain_db = Bounded::clamped(0),
        }
    }
}

fn wheel_factor(points: f32) -> f64 {
    f64::from(points / POINTS_PER_DOUBLING).exp2()
}

/// Lets the wheel, a drag and a double click move the view on a plot whose axes are those of its kind.
/// A kind that isn't the waveform or spectrogram has frequency across and level up.
pub fn navigate(ui: &Ui, cx: &mut Workspace, plot: &Plot) {
    wheel(ui, cx, plot);
    if plot.response.dragged() {
        pan(cx, plot, plot.response.drag_delta());
    }
}

fn wheel(ui: &Ui, cx: &mut Workspace, plot: &Plot) {
    let Some(pos) = plot.response.hover_pos() else { return };
    let ([across, up], [x, y]) = (Quantity::of(plot), plot.fractions(pos));
    let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
    across.zoom(cx, wheel_factor(scroll.y), x);
    across.pan(cx, f64::from(-scroll.x / plot.rect.width()));
    up.zoom(cx, pinch.into(), y);
    if plot.response.double_clicked() && !plot.pointer_is_taken() {
        across.fit(cx);
        Quantity::Frequency.fit(cx);
    }
}

fn pan(cx: &mut Workspace, plot: &Plot, delta: Vec2) {
    let [across, up] = Quantity::of(plot);
    across.pan(cx, f64::from(-delta.x) / f64::from(plot.rect.width()));
    if up == Quantity::Frequency {
        up.pan(cx, f64::from(delta.y / plot.rect.height()));
    }
    cx.ctx.set_cursor_icon(CursorIcon::Grabbing);
}

impl Gestures {
    pub(super) fn handle(&mut self, ui: &Ui, plot: &Plot, cx: &mut Workspace, parts: &mut [Box<dyn Part>]) {
        wheel(ui, cx, plot);
        let response = &plot.response;
        if plot.pointer_is_taken() {
            self.drag.take_if(|drag| drag.plot == response.id);
            return;
        }
        response.context_menu(|ui| parts.iter_mut().for_each(|part| part.ui(Place::PlotMenu, ui, cx)));
        if response.drag_started() {
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(plot.rect.center());
            let tool = self.tool_of(response, ui.input(|input| input.modifiers));
            self.drag = Some(Drag {
                plot: response.id,
                tool,
                sample: plot.sample_at(origin.x),
                values: plot.values_at(origin),
            });
        }
        if response.hovered() && self.tool != Tool::Pan {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        let Some(drag) = self.drag.as_ref().filter(|drag| drag.plot == response.id) else { return };
        if let Some(pos) = response.interact_pointer_pos() {
            let (samples, band, area) = drag.boxed(plot, pos);
            match drag.tool {
                Tool::Pan => pan(cx, plot, response.drag_delta()),
                Tool::Select => {
                    let kept = cx.selection.as_ref().map_or(plot.span.clone(), |old| old.span.clone());
                    let span = samples.unwrap_or(kept);
                    let span = span.start..span.end.min(cx.nav.whole().end);
                    cx.selection =
                        (!span.is_empty()).then_some(Selection { span, band, channel: plot.channel });
                }
                Tool::Zoom if response.drag_stopped() => {
                    zoom_to(cx, samples.filter(|_| area.width() >= THINNEST_BOX), band)
                }
                Tool::Zoom => marks::outline(ui, plot, area),
            }
        }
        if !response.dragged() {
            self.drag = None;
        }
    }

    fn tool_of(&self, response: &Response, modifiers: Modifiers) -> Tool {
        if response.dragged_by(PointerButton::Secondary) || modifiers.command {
            Tool::Zoom
        } else if response.dragged_by(PointerButton::Middle) {
            Tool::Pan
        } else if modifiers.shift {
            Tool::Select
        } else {
            self.tool
        }
    }
}

impl Drag {
    /// The samples, band and area of the box from the drag's start to `pos`.
    fn boxed(&self, plot: &Plot, pos: egui::Pos2) -> (Option<Range<u64>>, Option<Band>, Rect) {
        let (sample, [x, y]) = (plot.sample_at(pos.x), plot.values_at(pos));
        let between = |a: f64, b: f64| Band { low_hz: a.min(b), high_hz: a.max(b) };
        if plot.shows_time() {
            let samples = sample.min(self.sample)..sample.max(self.sample) + 1;
            let is_tall = plot.kind == Plots::Spectrogram
                && (plot.y_of(self.values[1]) - plot.y_of(y)).abs() >= THINNEST_BOX;
            let band = is_tall.then(|| between(self.values[1], y));
            (Some(samples.clone()), band, plot.region(&samples, band))
        } else {
            let band = between(self.values[0], x);
            let area =
                Rect::from_x_y_ranges(plot.x_of(band.low_hz)..=plot.x_of(band.high_hz), plot.rect.y_range());
            (None, (area.width() >= THINNEST_BOX).then_some(band), area)
        }
    }
}

pub fn zoom_to(cx: &mut Workspace, samples: Option<Range<u64>>, band: Option<Band>) {
    if let Some(samples) = samples {
        cx.nav.show(samples);
    }
    if let Some(band) = band {
        let axis = cx.frequency_axis();
        cx.show_frequencies(axis.fraction(band.low_hz), axis.fraction(band.high_hz));
    }
}

pub fn fit(cx: &mut Workspace) {
    Quantity::Time.fit(cx);
    Quantity::Frequency.fit(cx);
}

/// Sets the range of levels from a little under the noise to a little over the strongest bin.
pub fn fit_levels(cx: &mut Workspace) {
    let Some(channels) = cx.spectrum().map(|spectrum| &spectrum.channels).filter(|all| !all.is_empty())
    else {
        return;
    };
    let mut means: Vec<f32> = channels.iter().flat_map(|own| own.mean.iter().copied()).collect();
    let quiet = means.len() / 4;
    let noise_db = power_to_db((*means.select_nth_unstable_by(quiet, f32::total_cmp).1).into());
    let peak_db = power_to_db(channels.iter().map(|own| strongest(&own.peak)).fold(0.0, f32::max).into());
    let high_db = 5.0 * (peak_db / 5.0 + 0.5).ceil();
    let low_db = (5.0 * (noise_db / 5.0 - 2.0).floor()).max(high_db - WIDEST_FITTED_DB);
    let range = &mut cx.settings.display.db_range;
    *range = DbRange::new(low_db, high_db).unwrap_or(*range);
}

pub(super) fn time_ruler(ui: &Ui, cx: &mut Workspace, plot: &Plot) {
    ruler(ui, cx, under(plot), plot.response.id.with("across"), Quantity::Time, false);
}

pub fn frequency_ruler(ui: &Ui, cx: &mut Workspace, plot: &Plot) {
    ruler(ui, cx, under(plot), plot.response.id.with("across"), Quantity::Frequency, false);
}

pub(super) fn vertical_ruler(ui: &Ui, cx: &mut Workspace, plot: &Plot) {
    let area = plot.rect.with_min_x(plot.rect.left() - RULER_WIDTH).with_max_x(plot.rect.left());
    ruler(ui, cx, area, plot.response.id.with("up"), Quantity::of(plot)[1], true);
}

pub fn level_ruler(ui: &Ui, cx: &mut Workspace, area: Rect, name: &str) {
    ruler(ui, cx, area, Id::unique(name), Quantity::Level, true);
}

fn under(plot: &Plot) -> Rect {
    plot.rect.with_min_y(plot.rect.bottom()).with_max_y(plot.rect.bottom() + BOTTOM_HEIGHT)
}

/// On a ruler the wheel zooms, a drag pans and a double click fits that one axis.
fn ruler(ui: &Ui, cx: &mut Workspace, area: Rect, id: Id, quantity: Quantity, is_vertical: bool) {
    let cursor = if is_vertical { CursorIcon::ResizeVertical } else { CursorIcon::ResizeHorizontal };
    let response = ui.interact(area, id, Sense::CLICK | Sense::DRAG).on_hover_and_drag_cursor(cursor);
    let along = |offset: Vec2| {
        f64::from(if is_vertical { -offset.y / area.height() } else { offset.x / area.width() })
    };
    if let Some(pos) = response.hover_pos() {
        let factor =
            ui.input(|input| wheel_factor(input.smooth_scroll_delta.y) * f64::from(input.zoom_delta()));
        quantity.zoom(cx, factor, along(pos - area.left_bottom()));
    }
    if response.dragged() {
        quantity.pan(cx, -along(response.drag_delta()));
    }
    if response.double_clicked() {
        quantity.fit(cx);
    }
}

pub fn keys(cx: &mut Workspace) {
    const NONE: Modifiers = Modifiers::NONE;
    for (quantity, keys, help) in [
        (Quantity::Time, [Key::ArrowLeft, Key::ArrowRight], "Step through time"),
        (Quantity::Frequency, [Key::ArrowDown, Key::ArrowUp], "Step through frequency"),
    ] {
        for (key, by) in keys.into_iter().zip([-STEP, STEP]) {
            if cx.key(NONE, key, help) {
                quantity.pan(cx, by);
            }
        }
    }
    for (key, widths) in [(Key::PageUp, -1.0), (Key::PageDown, 1.0)] {
        if cx.key(NONE, key, "Turn the page") {
            cx.nav.pan(widths);
        }
    }
    for (key, factor) in [(Key::Plus, 2.0), (Key::Equals, 2.0), (Key::Minus, 0.5)] {
        if cx.key(NONE, key, "Zoom time") {
            cx.nav.zoom(factor, 0.5);
        }
    }
    for (key, factor) in [(Key::ArrowUp, 2.0), (Key::ArrowDown, 0.5)] {
        if cx.key(Modifiers::SHIFT, key, "Zoom frequency") {
            Quantity::Frequency.zoom(cx, factor, 0.5);
        }
    }
    for (key, sample) in [(Key::Home, 0), (Key::End, cx.nav.whole().end)] {
        if cx.key(NONE, key, "Go to the start or the end") {
            cx.nav.center_on(sample);
            cx.nav.following = key == Key::End && cx.nav.is_live();
        }
    }
}
