//! The spectrogram: columns coloured into tiles, one texel to a pixel.
//!
//! Until all tiles of a new view are painted, those of the last view and of the overview are stretched under them.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::{Color32, ColorImage, Mesh, Rect, TextureHandle, TextureOptions, Ui, pos2};

use super::{Placement, gestures, marks, plots_in};
use crate::dsp::pixels::{bins_under, strongest};
use crate::engine::view::{Grid, Plan};
use crate::signal::Axis;
use crate::signal::settings::{Plots, Reduce};
use crate::ui::axes::{Ruler, Unit};
use crate::ui::colormap::Palette;
use crate::ui::{Plot, Workspace};

const TILE_COLUMNS: u64 = 32;
/// What one frame may paint while an older picture can stand in for the rest: about a millisecond's work.
const PIXELS_PER_FRAME: usize = 300_000;

#[derive(Default)]
pub struct Spectrogram {
    palette: Option<(Palette, Reduce)>,
    overview: Option<Layer>,
    previous: Option<Layer>,
    current: Option<Layer>,
}

/// A grid as it looks on one frequency axis.
struct Layer {
    plan: Plan,
    axis: Axis,
    /// For each pixel from the bottom, the grid's rows under it.
    rows: Vec<Range<usize>>,
    tiles: BTreeMap<u64, Tile>,
    /// The part of the columns in sight that is painted.
    coverage: f32,
}

struct Tile {
    /// A bit for each column that is painted.
    painted: u64,
    /// For each channel. A texture's rows are the grid's columns.
    textures: Vec<TextureHandle>,
}

impl Spectrogram {
    pub fn show(&mut self, ui: &Ui, cx: &mut Workspace, lanes: &[Rect], time: Axis) -> Vec<Plot> {
        let axis = cx.frequency_axis();
        let plots = plots_in(ui, cx, Plots::Spectrogram, lanes, time, axis);
        let Some(lane) = lanes.first() else { return plots };
        self.paint(ui, cx, (lane.height() * ui.pixels_per_point()).round() as usize);
        let is_complete = self.current.as_ref().is_some_and(|layer| layer.coverage >= 1.0);
        if is_complete {
            self.previous = None;
        }
        let ruler = Ruler::vertical(&axis, Unit::Hertz, lane.height());
        for (index, plot) in plots.iter().enumerate() {
            if !is_complete {
                marks::unread(ui, plot, cx);
            }
            let stand_ins = [&self.overview, &self.previous].into_iter().filter(|_| !is_complete);
            stand_ins.chain([&self.current]).flatten().for_each(|layer| layer.draw(plot, index));
            ruler.left_of(ui, plot.rect);
            gestures::vertical_ruler(ui, cx, plot);
        }
        plots
    }

    fn paint(&mut self, ui: &Ui, cx: &Workspace, height: usize) {
        let Some(grid) = cx.views.grid() else { return };
        let (display, reduce, axis) =
            (&cx.settings.display, cx.settings.analysis.reduce, cx.frequency_axis());
        let is_current = |(palette, own): &(Palette, Reduce)| {
            (palette.map, palette.range, *own) == (display.colormap, display.db_range, reduce)
        };
        let signal = |plan: &Plan| (plan.subject.recording.info().id, plan.subject.channels.clone());
        let is_alike =
            |layer: &Layer| layer.axis.scale == axis.scale && signal(&layer.plan) == signal(grid.plan());
        if !self.palette.as_ref().is_some_and(is_current) || !self.current.as_ref().is_some_and(is_alike) {
            *self = Self::default();
        }
        let colors =
            self.palette.get_or_insert_with(|| (Palette::new(display.colormap, display.db_range), reduce));
        if let Some(old) = self.current.take_if(|layer| !layer.shows(grid, axis, height))
            && (old.coverage >= 0.5 || self.previous.is_none())
        {
            self.previous = Some(old);
        }
        let mut budget = if self.previous.is_some() && !cx.still { PIXELS_PER_FRAME } else { usize::MAX };
        let (span, whole) = (cx.nav.span(), cx.nav.whole());
        let span = span.start..span.end.min(whole.end);
        let current = self.current.get_or_insert_with(|| Layer::new(grid, axis, height));
        current.paint(ui, grid, &span, colors, &mut budget);

        let whole_axis = cx.whole_frequency_axis();
        let overview = cx.views.overview().filter(|overview| overview.plan() != grid.plan());
        self.overview
            .take_if(|layer| !overview.is_some_and(|overview| layer.shows(overview, whole_axis, height)));
        if let Some(overview) = overview.filter(|_| current.coverage < 1.0) {
            let layer = self.overview.get_or_insert_with(|| Layer::new(overview, whole_axis, height));
            layer.paint(ui, overview, &span, colors, &mut budget.min(PIXELS_PER_FRAME));
        }
    }
}

impl Layer {
    fn new(grid: &Grid, axis: Axis, height: usize) -> Self {
        let plan = grid.plan().clone();
        let rows = bins_under(&plan.subject.bins(), &axis, height)
            .iter()
            .map(|bins| plan.rows.holding(bins))
            .collect();
        Self { plan, axis, rows, tiles: BTreeMap::new(), coverage: 0.0 }
    }

    fn shows(&self, grid: &Grid, axis: Axis, height: usize) -> bool {
        self.plan == *grid.plan() && self.axis == axis && self.rows.len() == height
    }

    /// Paints the tiles over `span` that have new columns, for as long as the budget of pixels lasts.
    fn paint(
        &mut self,
        ui: &Ui,
        grid: &Grid,
        span: &Range<u64>,
        colors: &(Palette, Reduce),
        budget: &mut usize,
    ) {
        let in_sight = self.plan.columns.touching(span);
        let tiles = in_sight.start / TILE_COLUMNS..in_sight.end.div_ceil(TILE_COLUMNS);
        self.tiles.retain(|index, _| tiles.contains(index));
        let channels = self.plan.subject.channels.len();
        for index in tiles {
            let columns = index * TILE_COLUMNS..(index + 1) * TILE_COLUMNS;
            let there = grid
                .columns(columns.clone())
                .fold(0, |bits, (column, _)| bits | 1 << (column % TILE_COLUMNS));
            if there & !self.tiles.get(&index).map_or(0, |tile| tile.painted) == 0 {
                continue;
            }
            if *budget == 0 {
                ui.ctx().request_repaint();
                break;
            }
            *budget = budget.saturating_sub(TILE_COLUMNS as usize * self.rows.len() * channels);
            let texture = |channel| {
                let image = self.image(grid, columns.clone(), channel, colors);
                ui.ctx().load_texture("spectrogram", image, TextureOptions::NEAREST)
            };
            self.tiles.insert(index, Tile { painted: there, textures: (0..channels).map(texture).collect() });
        }
        let painted = self.tiles.iter().map(|(index, tile)| {
            let below =
                |column: u64| (1u64 << column.saturating_sub(index * TILE_COLUMNS).min(TILE_COLUMNS)) - 1;
            (tile.painted & below(in_sight.end) & !below(in_sight.start)).count_ones()
        });
        self.coverage = painted.sum::<u32>() as f32 / (in_sight.end - in_sight.start).max(1) as f32;
    }

    fn image(
        &self,
        grid: &Grid,
        columns: Range<u64>,
        channel: usize,
        colors: &(Palette, Reduce),
    ) -> ColorImage {
        let ((palette, reduce), height) = (colors, self.rows.len());
        let mut pixels = vec![Color32::TRANSPARENT; height * TILE_COLUMNS as usize];
        for (index, column) in grid.columns(columns) {
            let Some(spectra) = &column.spectra else { continue };
            let powers = spectra.powers(channel, *reduce);
            for (pixel, rows) in pixels[(index % TILE_COLUMNS) as usize * height..].iter_mut().zip(&self.rows)
            {
                *pixel = palette.of_power(match powers[rows.clone()] {
                    [only] => only,
                    [first, second] => first.max(second),
                    ref several => strongest(several),
                });
            }
        }
        ColorImage::new([height, TILE_COLUMNS as usize], pixels)
    }

    fn draw(&self, plot: &Plot, channel: usize) {
        let placement = Placement::new(&self.plan.columns, plot);
        let up = [self.axis.low, self.axis.high].map(|hz| plot.y.fraction(hz));
        let Some(up) = in_sight(up) else { return };
        for (index, tile) in &self.tiles {
            let across =
                [index * TILE_COLUMNS, (index + 1) * TILE_COLUMNS].map(|column| placement.of(column));
            let Some(across) = in_sight(across) else { continue };
            let mut mesh = Mesh::with_texture(tile.textures[channel].id());
            for ((x, v), (y, u)) in itertools::iproduct!(across, up) {
                let pos = pos2(plot.x_at(x), plot.rect.bottom() - y as f32 * plot.rect.height());
                mesh.vertices.push(egui::epaint::Vertex { pos, uv: pos2(u, v), color: Color32::WHITE });
            }
            mesh.indices.extend([0, 1, 2, 1, 2, 3]);
            plot.painter.add(mesh);
        }
    }
}

/// The part of a stretch that lies from 0 to 1: its two ends, each with its fraction of the whole stretch.
fn in_sight([from, to]: [f64; 2]) -> Option<[(f64, f32); 2]> {
    let ends = [from.max(0.0), to.min(1.0)];
    (ends[0] < ends[1]).then(|| ends.map(|end| (end, ((end - from) / (to - from)) as f32)))
}
