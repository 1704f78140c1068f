//! The linked plots: waveform, spectrogram and spectrum, a lane of each for every channel in sight.

pub mod gestures;
pub mod layout;
pub mod marks;
mod spectrogram;
mod spectrum;
pub mod strip;
mod waveform;

use std::ops::Range;

use egui::{CursorIcon, Id, Rect, Sense, Ui, vec2};

use super::axes::{self, Ruler, Unit};
use super::theme::Colors;
use super::{Part, Plot, Workspace, colormap};
use crate::engine::view::{Subject, Wanted};
use crate::signal::Axis;
use crate::signal::settings::{Plots, Share};
use gestures::Gestures;
use layout::Layout;
use spectrogram::Spectrogram;

/// How many spectra a second are shown of a live or playing signal. Each covers all frames since the last.
const MOMENTS_PER_SECOND: f64 = 15.0;

#[derive(Default)]
pub struct Stack {
    pub gestures: Gestures,
    spectrogram: Spectrogram,
}

impl Stack {
    /// Asks the engine for what `rect` has room to show, and draws what there is.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, cx: &mut Workspace, parts: &mut [Box<dyn Part>]) {
        let Some(recording) = cx.recording() else { return };
        let info = recording.info();
        cx.channels = layout::channels(info, &cx.settings, rect.height());
        let layout = Layout::new(rect, info, &cx.settings, cx.channels.len(), ui.pixels_per_point());
        cx.views.set_subject(Some(Subject::new(recording.clone(), cx.channels(), &cx.settings.analysis)));
        want(cx, &layout, ui.pixels_per_point());

        let span = cx.nav.span();
        let time = Axis::linear(span.start as f64 / info.rate_hz, span.end as f64 / info.rate_hz);
        let time_ruler = Ruler::horizontal(&time, Unit::Seconds, layout.inner.width());
        let mut plots = waveform::show(ui, cx, &layout.waveforms, time, &time_ruler);
        plots.extend(self.spectrogram.show(ui, cx, &layout.spectrograms, time));
        if let Some(lowest) = plots.last() {
            time_ruler.below(ui, lowest.rect);
            gestures::time_ruler(ui, cx, lowest);
        }
        if let Some(lanes) = layout::around(&layout.spectrograms) {
            color_bar(ui, cx, lanes);
        }
        let traces = (!layout.spectra.is_empty()).then(|| spectrum::traces(ui, cx, parts));
        plots.extend(traces.iter().flat_map(|traces| spectrum::show(ui, cx, &layout.spectra, traces)));

        for plot in &mut plots {
            axes::frame(ui, plot.rect);
            marks::gaps(ui, plot, &*recording);
            marks::selection(ui, plot, cx);
            marks::channel_name(ui, plot, cx);
            parts.iter_mut().for_each(|part| part.overlay(plot, ui, cx));
        }
        if !cx.still {
            marks::readout(ui, &plots, cx, traces.as_ref());
            plots.iter().for_each(|plot| self.gestures.handle(ui, plot, cx, parts));
            splitters(ui, cx, &layout);
        }
    }
}

fn want(cx: &mut Workspace, layout: &Layout, pixels_per_point: f32) {
    let pixels = |points: f32| (points * pixels_per_point).round() as usize;
    cx.nav.set_pixels(pixels(layout.inner.width()));
    let height = layout.spectrograms.first().map(|lane| pixels(lane.height()));
    // A window keeps its columns through a change of view. A picture computes only what it shows.
    let height = height.or((!cx.still).then_some(1));
    if height.is_some() || !layout.waveforms.is_empty() {
        let is_live = cx.nav.is_live() || cx.info().is_some_and(|info| info.endless);
        cx.views.want_columns(&Wanted {
            span: cx.nav.span(),
            columns: cx.nav.columns(),
            pixels: pixels(layout.inner.width()),
            frequencies: height.map(|height| (cx.frequency_axis(), height)),
            following: cx.nav.following,
            whole: (!cx.still && !is_live).then(|| (cx.nav.whole(), cx.whole_frequency_axis())),
        });
    }
    let is_needed = !layout.spectra.is_empty() || (cx.selection.is_some() && !cx.still);
    let moment = moment(cx).filter(|_| cx.selection.is_none() || cx.playhead.is_some());
    let still_span = cx.selection.as_ref().map_or(cx.nav.span(), |selection| selection.span.clone());
    let whole = cx.nav.whole();
    let span = moment.clone().unwrap_or(still_span.start.max(whole.start)..still_span.end.min(whole.end));
    cx.views.want_spectrum(is_needed.then_some(span), moment.is_some());
}

/// The samples of the instant that is being played, or of the newest one that is followed.
fn moment(cx: &Workspace) -> Option<Range<u64>> {
    let (info, analysis) = (cx.info()?, &cx.settings.analysis);
    let newest = cx.nav.whole().end.saturating_sub(analysis.fft.get() as u64 / 2);
    let now = cx.playhead.or(cx.nav.following.then_some(newest))?;
    let length = ((info.rate_hz / MOMENTS_PER_SECOND) as u64).max(analysis.hop_samples() as u64);
    let end = (now / length).max(1) * length;
    let is_recent = |last: &Range<u64>| last.end <= end && end - last.start.min(end) <= 16 * length;
    Some(match cx.spectrum().map(|last| last.span.clone()).filter(is_recent) {
        Some(last) if last.end == end => last,
        Some(last) => last.end..end,
        None => end - length..end,
    })
}

fn color_bar(ui: &Ui, cx: &mut Workspace, lanes: Rect) {
    let bar = Rect::from_min_size(lanes.right_top() + vec2(10.0, 0.0), vec2(10.0, lanes.height()));
    let range = cx.settings.display.db_range;
    colormap::bar(ui, bar, |fraction| colormap::color(cx.settings.display.colormap, fraction));
    axes::frame(ui, bar);
    Ruler::vertical(&Axis::linear(range.low_db, range.high_db), Unit::Decibels, bar.height())
        .right_of(ui, bar);
    axes::caption(ui, bar, lanes.right() + layout::RIGHT_GUTTER - 10.0, "dBFS");
    gestures::level_ruler(ui, cx, bar.with_max_x(lanes.right() + layout::RIGHT_GUTTER), "colour bar");
}

/// The gaps between the three kinds of plot can be dragged.
fn splitters(ui: &Ui, cx: &mut Workspace, layout: &Layout) {
    let (Some(spectrogram), Some(spectrum)) = (layout.spectrograms.first(), layout.spectra.first()) else {
        return;
    };
    let (inner, display) = (layout.inner, &mut cx.settings.display);
    for (below, edge, share) in [
        (spectrogram, inner.top(), &mut display.waveform_percent),
        (spectrum, inner.bottom(), &mut display.spectrum_percent),
    ] {
        let gap = inner.with_min_y(below.top() - layout::GROUP_GAP).with_max_y(below.top());
        let response = ui.interact(gap, Id::unique(("splitter", edge as i32)), Sense::DRAG);
        if response.hovered() || response.dragged() {
            ui.painter().hline(gap.x_range(), gap.center().y, egui::Stroke::new(2.0, Colors::of(ui).border));
        }
        if let Some(pos) =
            response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical).interact_pointer_pos()
        {
            *share =
                Share::clamped((100.0 * (inner.clamp(pos).y - edge).abs() / inner.height()).round() as usize);
        }
    }
}

/// A plot for each lane, with its channel's place among those in sight.
fn plots_in(ui: &Ui, cx: &mut Workspace, kind: Plots, lanes: &[Rect], x: Axis, y: Axis) -> Vec<Plot> {
    lanes
        .iter()
        .zip(cx.channels())
        .map(|(lane, channel)| Plot::new(ui, cx, kind, channel, *lane, x, y))
        .collect()
}

/// Where the columns of a grid lie on a plot of time, as fractions of its width.
struct Placement {
    column: u64,
    at: f64,
    width: f64,
}

impl Placement {
    fn new(columns: &crate::signal::Columns, plot: &Plot) -> Self {
        let column = columns.containing(plot.span.start);
        let width = columns.width_samples() / (plot.span.end - plot.span.start) as f64;
        Self { column, at: plot.fraction_of_sample(columns.start(column)), width }
    }

    /// The left edge of a column.
    fn of(&self, column: u64) -> f64 {
        self.at + (column as i64 - self.column as i64) as f64 * self.width
    }
}
