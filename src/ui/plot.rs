//! One data area with its two axes: what a plot and its overlays draw on.

use std::ops::Range;

use egui::epaint::{Vertex, WHITE_UV};
use egui::{Align2, Color32, Id, Mesh, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};
use serde::{Deserialize, Serialize};

use super::Workspace;
use super::theme::{Colors, plot_font};
use crate::signal::Axis;
use crate::signal::settings::Plots;

/// How far outside a plot a place may be, in widths or heights, so that f32 still draws lines to it well.
const FARTHEST: f64 = 64.0;

/// Where a plot is in a picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlotArea {
    pub name: Plots,
    pub channel: usize,
    /// Left, top, width and height in pixels.
    pub rect: [u32; 4],
    /// The values at the left and right edges.
    pub x: [f64; 2],
    /// At the bottom and top edges.
    pub y: [f64; 2],
}

impl PlotArea {
    pub fn new(ui: &Ui, name: Plots, channel: usize, rect: Rect, x: [f64; 2], y: [f64; 2]) -> Self {
        let rect = [rect.left(), rect.top(), rect.width(), rect.height()];
        Self { name, channel, rect: rect.map(|points| (points * ui.pixels_per_point()).round() as u32), x, y }
    }
}

pub struct Plot {
    pub kind: Plots,
    pub channel: usize,
    pub rect: Rect,
    /// Seconds for a waveform or spectrogram, hertz for a spectrum.
    pub x: Axis,
    /// Full scale is 1 for a waveform; hertz for a spectrogram; dBFS for a spectrum, before any offset of its traces.
    pub y: Axis,
    /// Clipped to the area.
    pub painter: Painter,
    pub response: Response,
    /// The samples in sight.
    pub span: Range<u64>,
    pointer_is_taken: bool,
}

impl Plot {
    /// Paints the empty area, and records it for the picture's report.
    pub fn new(
        ui: &Ui,
        cx: &mut Workspace,
        kind: Plots,
        channel: usize,
        rect: Rect,
        x: Axis,
        y: Axis,
    ) -> Self {
        cx.report_plot(PlotArea::new(ui, kind, channel, rect, [x.low, x.high], [y.low, y.high]));
        let response = ui.interact(rect, Id::unique(("plot", kind, channel)), Sense::CLICK | Sense::DRAG);
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0.0, Colors::of(ui).plot);
        Self { kind, channel, rect, x, y, painter, response, span: cx.nav.span(), pointer_is_taken: false }
    }

    /// Whether x is time.
    pub fn shows_time(&self) -> bool {
        matches!(self.kind, Plots::Waveform | Plots::Spectrogram)
    }

    pub fn pos(&self, x: f64, y: f64) -> Pos2 {
        pos2(self.x_of(x), self.y_of(y))
    }

    pub fn x_of(&self, x: f64) -> f32 {
        self.x_at(self.x.fraction(x))
    }

    pub fn y_of(&self, y: f64) -> f32 {
        self.rect.bottom()
            - (self.y.fraction(y).clamp(-FARTHEST, FARTHEST) * f64::from(self.rect.height())) as f32
    }

    /// The place at a fraction of the width.
    pub fn x_at(&self, fraction: f64) -> f32 {
        self.rect.left() + (fraction.clamp(-FARTHEST, FARTHEST) * f64::from(self.rect.width())) as f32
    }

    /// How far across and up a place is, from 0 to 1 inside the area.
    pub fn fractions(&self, pos: Pos2) -> [f64; 2] {
        let (across, up) = (pos.x - self.rect.left(), self.rect.bottom() - pos.y);
        [f64::from(across) / f64::from(self.rect.width()), f64::from(up) / f64::from(self.rect.height())]
    }

    /// The x and y values at a place, or at the nearest one inside the area.
    pub fn values_at(&self, pos: Pos2) -> [f64; 2] {
        let [across, up] = self.fractions(self.rect.clamp(pos));
        [self.x.value(across), self.y.value(up)]
    }

    /// The fraction of the width at which a sample begins; exact at the far end of any recording.
    pub fn fraction_of_sample(&self, sample: u64) -> f64 {
        (i128::from(sample) - i128::from(self.span.start)) as f64 / (self.span.end - self.span.start) as f64
    }

    pub fn x_of_sample(&self, sample: u64) -> f32 {
        self.x_at(self.fraction_of_sample(sample))
    }

    /// The sample in sight that is nearest to `x`.
    pub fn sample_at(&self, x: f32) -> u64 {
        let samples = self.span.end - self.span.start;
        self.span.start + ((self.fractions(pos2(x, 0.0))[0] * samples as f64) as u64).min(samples - 1)
    }

    /// The area of some samples and, on a spectrogram, of a band; a pixel wide and high at least.
    pub fn region(&self, samples: &Range<u64>, band: Option<crate::signal::settings::Band>) -> Rect {
        let (left, right) = (self.x_of_sample(samples.start), self.x_of_sample(samples.end));
        let (top, bottom) = match band.filter(|_| self.kind == Plots::Spectrogram) {
            Some(band) => (self.y_of(band.high_hz), self.y_of(band.low_hz)),
            None => (self.rect.top() - 2.0, self.rect.bottom() + 2.0),
        };
        Rect::from_min_max(pos2(left, top), pos2(right.max(left + 1.0), bottom.max(top + 1.0)))
    }

    /// Keeps clicks and drags from navigation, for this frame.
    pub fn take_pointer(&mut self) {
        self.pointer_is_taken = true;
    }

    pub fn pointer_is_taken(&self) -> bool {
        self.pointer_is_taken
    }

    /// Writes on a plate that reads well over any data, and keeps it inside the area.
    pub fn tag(&self, ui: &Ui, pos: Pos2, anchor: Align2, text: impl Into<String>, color: Color32) -> Rect {
        let galley = self.painter.layout_no_wrap(text.into(), plot_font(), color);
        let padding = vec2(5.0, 2.0);
        let plate = anchor.anchor_size(pos, galley.size() + 2.0 * padding);
        let plate =
            Rect::from_min_size(plate.min.min(self.rect.max - plate.size()).max(self.rect.min), plate.size());
        self.painter.rect_filled(plate, 3.0, Colors::of(ui).canvas.gamma_multiply(0.88));
        self.painter.galley(plate.min + padding, galley, color);
        plate
    }
}

/// A line through points, as one mesh: a shape for each piece costs several times as much.
///
/// Joined corners would overshoot at sharp peaks, so each piece is a ribbon of its own, with edges a pixel soft.
pub fn polyline(painter: &Painter, points: &[Pos2], Stroke { width, color }: Stroke) {
    let pixel = painter.pixels_per_point().recip();
    let (inner, outer) = ((width - pixel).max(0.0) / 2.0, (width + pixel) / 2.0);
    let across =
        [(-outer, Color32::TRANSPARENT), (-inner, color), (inner, color), (outer, Color32::TRANSPARENT)];
    let mut mesh = Mesh::default();
    mesh.reserve_vertices(8 * points.len());
    mesh.reserve_triangles(6 * points.len());
    for ends in points.windows(2).filter(|ends| ends[0] != ends[1]) {
        let (step, first) = (ends[1] - ends[0], mesh.vertices.len() as u32);
        let along = step / step.length_sq().sqrt();
        // Pieces overlap a little, or a pixel could fall into the wedge between two.
        let (normal, overlap) = (along.rot90(), 0.4 * pixel * along);
        for end in [ends[0] - overlap, ends[1] + overlap] {
            let vertex =
                |(offset, color): (f32, Color32)| Vertex { pos: end + offset * normal, uv: WHITE_UV, color };
            mesh.vertices.extend(across.map(vertex));
        }
        for band in first..first + 3 {
            mesh.indices.extend([0, 1, 4, 1, 4, 5].map(|corner| band + corner));
        }
    }
    painter.add(mesh);
}
