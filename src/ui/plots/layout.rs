//! Where each plot goes. Data areas lie on whole pixels, and all lanes of a kind have one size.

use std::ops::Range;

use egui::{Rect, pos2};

use crate::signal::settings::{Plots, Settings};
use crate::source::Info;
use crate::ui::axes::BOTTOM_HEIGHT;

/// Room for the colour bar.
pub const RIGHT_GUTTER: f32 = 72.0;
const TOP_MARGIN: f32 = 8.0;
const LANE_GAP: f32 = 5.0;
pub const GROUP_GAP: f32 = 10.0;
/// Between spectra that stand side by side.
const SPECTRUM_GAP: f32 = 22.0;

pub struct Layout {
    /// As wide as the plots of time, and as high as all plots.
    pub inner: Rect,
    pub waveforms: Vec<Rect>,
    pub spectrograms: Vec<Rect>,
    pub spectra: Vec<Rect>,
}

/// The channels to show: as many as the settings ask for and `height` has room for.
pub fn channels(info: &Info, settings: &Settings, height: f32) -> Range<usize> {
    let least_height = match settings.view.plots {
        Plots::Spectrogram | Plots::Waveform => 36.0,
        _ => 78.0,
    };
    let fitting = ((height / least_height) as usize).clamp(2, 32);
    let all = info.layout.channels;
    let count = settings.view.channels.map_or(fitting, |asked| asked.get().min(fitting)).min(all);
    let first = settings.view.first_channel.map_or(0, |first| first.get()).min(all - count);
    first..first + count
}

/// `rect` less the room for rulers at its left, right and top.
pub fn inner(rect: Rect, info: &Info) -> Rect {
    let left_gutter = if info.center_hz.is_some_and(|hz| hz != 0.0) { 96.0 } else { 68.0 };
    Rect::from_min_max(
        rect.min + egui::vec2(left_gutter, TOP_MARGIN),
        rect.max - egui::vec2(RIGHT_GUTTER, 2.0),
    )
}

/// Divides `rect` into rows and columns of equal cells, each a whole number of pixels and at least one.
fn cells(
    rect: Rect,
    [columns, rows]: [usize; 2],
    [gap_x, gap_y]: [f32; 2],
    pixels_per_point: f32,
) -> Vec<Rect> {
    let place = |start: f32, length: f32, count: usize, gap: f32, index: usize| {
        let [start, length, gap] = [start, length, gap].map(|points| (points * pixels_per_point).round());
        let size = ((length + gap) / count as f32 - gap).floor().max(1.0);
        let from = start + index as f32 * (size + gap);
        [from / pixels_per_point, (from + size) / pixels_per_point]
    };
    let cell = |index: usize| {
        let [left, right] = place(rect.left(), rect.width(), columns, gap_x, index % columns);
        let [top, bottom] = place(rect.top(), rect.height(), rows, gap_y, index / columns);
        Rect::from_min_max(pos2(left, top), pos2(right, bottom))
    };
    (0..columns * rows).map(cell).collect()
}

/// Data areas one above another in `rect`, with room for the same rulers and colour bar as the spectrogram has.
pub fn lanes(rect: Rect, info: &Info, count: usize, pixels_per_point: f32) -> Vec<Rect> {
    let inner = inner(rect, info);
    cells(inner.with_max_y(inner.bottom() - BOTTOM_HEIGHT), [1, count], [0.0, LANE_GAP], pixels_per_point)
}

impl Layout {
    pub fn new(rect: Rect, info: &Info, settings: &Settings, channels: usize, pixels_per_point: f32) -> Self {
        let inner = cells(inner(rect, info), [1, 1], [0.0; 2], pixels_per_point)[0];
        let between = |top: f32, bottom: f32| inner.with_min_y(top).with_max_y(bottom);
        let stacked =
            |top, bottom| cells(between(top, bottom), [1, channels], [0.0, LANE_GAP], pixels_per_point);
        let bottom = inner.bottom() - BOTTOM_HEIGHT;
        let spectra = |top, columns: usize| {
            let shape = [columns, channels.div_ceil(columns)];
            let mut areas = cells(between(top, bottom), shape, [SPECTRUM_GAP, LANE_GAP], pixels_per_point);
            areas.truncate(channels);
            areas
        };
        let mut layout = Self { inner, waveforms: Vec::new(), spectrograms: Vec::new(), spectra: Vec::new() };
        match settings.view.plots {
            Plots::Waveform => layout.waveforms = stacked(inner.top(), bottom),
            Plots::Spectrogram => layout.spectrograms = stacked(inner.top(), bottom),
            Plots::Spectrum => layout.spectra = spectra(inner.top(), channels.div_ceil(4)),
            Plots::All => {
                let share = |percent: usize| inner.height() * percent as f32 / 100.0;
                let waveforms_end = inner.top() + share(settings.display.waveform_percent.get());
                let spectra_top = inner.bottom() - share(settings.display.spectrum_percent.get());
                layout.waveforms = stacked(inner.top(), waveforms_end);
                layout.spectrograms =
                    stacked(waveforms_end + GROUP_GAP, spectra_top - BOTTOM_HEIGHT - GROUP_GAP);
                layout.spectra = spectra(spectra_top, channels.div_ceil(channels.div_ceil(4)));
            }
            Plots::Persistence | Plots::Scope | Plots::Tuning => {}
        }
        layout
    }
}

/// The rectangle around some lanes.
pub fn around(lanes: &[Rect]) -> Option<Rect> {
    lanes.iter().copied().reduce(Rect::union)
}
