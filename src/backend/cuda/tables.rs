//! A job's windows, twiddles and taps: computed once in f64, and packed into one texture with offsets.
//!
//! A table is complete on the card before any stream sees it, and never changes.

use std::f64::consts::TAU;
use std::sync::Arc;

use cudarc::driver::sys::CUtexObject;
use parking_lot::Mutex;

use super::driver::Context;
use super::geometry::{Fused, MAX_POINTS, Passes, Split};
use super::memory::Buffer;
use super::planes;
use super::queue::Queue;
use crate::backend::{Error, Shape, Work};
use crate::dsp::transform::Transform;
use crate::signal::SampleFormat;

/// How many jobs' tables stay on the card: more than ever run at once.
const CACHED_JOBS: usize = 12;
const FLOATS_PER_TEXEL: usize = 4;

/// `Table` in `kernels/fetch.cuh`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Table {
    texture: CUtexObject,
    offset: u32,
}

/// Where each table starts, in texels.
#[derive(Default)]
pub(super) struct Offsets {
    pub window: usize,
    /// For each split.
    pub twiddles: Vec<usize>,
    pub middle_roots: usize,
    pub last_roots: usize,
    pub unfolding_roots: usize,
    pub column_of_bin: usize,
    /// For each stage of the zoom.
    pub taps: Vec<usize>,
}

pub(super) struct Tables {
    pub offsets: Offsets,
    buffer: Buffer,
    work: Work,
    format: SampleFormat,
}

impl Tables {
    pub fn at(&self, offset: usize) -> Table {
        Table { texture: self.buffer.source().quads, offset: offset as u32 }
    }

    fn serve(&self, shape: &Shape<'_>) -> bool {
        use Work::{Persistence, Spectra, Zoom};
        self.format == shape.layout.format
            && match (&self.work, shape.work) {
                (Spectra { transform: ours, .. }, Spectra { transform, .. }) => Arc::ptr_eq(ours, transform),
                (Persistence { transform: ours, histogram: cells }, Persistence { transform, histogram }) => {
                    Arc::ptr_eq(ours, transform) && Arc::ptr_eq(cells, histogram)
                }
                (Zoom(ours), Zoom(filter)) => Arc::ptr_eq(ours, filter),
                _ => false,
            }
    }
}

/// The tables of the latest jobs, the most recently used last.
#[derive(Default)]
pub(super) struct TableCache(Mutex<Vec<Arc<Tables>>>);

impl TableCache {
    /// `queue` must be idle.
    pub fn get(
        &self,
        context: &Arc<Context>,
        shape: &Shape<'_>,
        queue: &mut Queue,
    ) -> Result<Arc<Tables>, Error> {
        let mut cached = self.0.lock();
        let tables = match cached.iter().position(|tables| tables.serve(shape)) {
            Some(place) => cached.remove(place),
            None => {
                let (offsets, Packed(values)) = pack(shape, context.capacity.shared_bytes);
                let buffer = Buffer::with_textures(context, size_of_val(&values[..]))?;
                queue.write(&values, buffer.region()).and(queue.finish())?;
                Arc::new(Tables { offsets, buffer, work: shape.work.clone(), format: shape.layout.format })
            }
        };
        if cached.len() == CACHED_JOBS {
            cached.remove(0);
        }
        cached.push(tables.clone());
        Ok(tables)
    }
}

fn pack(shape: &Shape<'_>, shared_bytes: usize) -> (Offsets, Packed) {
    let (mut packed, format) = (Packed(Vec::new()), shape.layout.format);
    let offsets = match shape.work {
        Work::Copy => Offsets::default(),
        Work::Spectra { transform, .. } => packed.transform(transform, format, shared_bytes),
        Work::Persistence { transform, histogram } => Offsets {
            column_of_bin: packed.list(histogram.column_of_bin.iter().map(|&column| column.into())),
            ..packed.transform(transform, format, shared_bytes)
        },
        Work::Zoom(filter) => {
            let taps = filter.stages.iter().map(|stage| packed.list(stage.taps.iter().copied())).collect();
            Offsets { taps, ..Offsets::default() }
        }
    };
    (offsets, packed)
}

/// Tables one after another. Each method appends one, and returns its offset.
struct Packed(Vec<f32>);

impl Packed {
    fn list(&mut self, values: impl Iterator<Item = f32>) -> usize {
        let offset = self.0.len() / FLOATS_PER_TEXEL;
        self.0.extend(values);
        self.0.resize(self.0.len().next_multiple_of(FLOATS_PER_TEXEL), 0.0);
        offset
    }

    /// `count` entries for each of `threads` threads, whose texels alternate.
    fn per_thread<const FLOATS: usize>(
        &mut self,
        threads: usize,
        count: usize,
        entry: impl Fn(usize, usize) -> [f32; FLOATS],
    ) -> usize {
        let in_texel = FLOATS_PER_TEXEL / FLOATS;
        let places = itertools::iproduct!((0..count).step_by(in_texel), 0..threads, 0..in_texel);
        self.list(places.flat_map(|(first, thread, next)| entry(thread, first + next)))
    }

    fn transform(&mut self, transform: &Transform, format: SampleFormat, shared_bytes: usize) -> Offsets {
        let Passes { splits, fused } = Passes::new(transform.fft, format, shared_bytes);
        let columns = splits.first().map_or(fused.team(), |split| split.columns());
        let gain = |column, row| {
            [(f64::from(transform.gains[column + row * columns]) * planes::scale(format)) as f32]
        };
        Offsets {
            window: self.per_thread(columns, transform.fft / columns, gain),
            twiddles: splits.iter().map(|&split| self.twiddles(split)).collect(),
            middle_roots: self.per_thread(MAX_POINTS, MAX_POINTS / 2, |row, index| {
                shifted_root(index, row as f64 / fused.first_radix() as f64)
            }),
            last_roots: self.last_roots(fused),
            unfolding_roots: self
                .per_thread(fused.team(), 2, |bin, _| root(bin as f64 / (2 * fused.team()) as f64)),
            ..Offsets::default()
        }
    }

    /// For each column, those of the rows from 1 on.
    fn twiddles(&mut self, split: Split) -> usize {
        self.per_thread(split.columns(), MAX_POINTS, |column, row| {
            root(((row + 1) * column) as f64 / split.size as f64)
        })
    }

    /// A thread does several transforms in the last pass. Each is shifted by its row's place among all rows.
    fn last_roots(&mut self, fused: Fused) -> usize {
        let (radix, first_radix) = (fused.last_radix(), fused.first_radix());
        let per_transform = (radix / 2).max(1);
        self.per_thread(fused.team(), MAX_POINTS / 2, |thread, index| {
            let row = thread % radix + index / per_transform * radix;
            let lowest_bin = if fused.has_middle_pass() { thread / radix + row * first_radix } else { row };
            shifted_root(index % per_transform, (lowest_bin * radix) as f64 / fused.size as f64)
        })
    }
}

/// e^(-2πi·`turns`)
fn root(turns: f64) -> [f32; 2] {
    let (sine, cosine) = (TAU * turns).sin_cos();
    [cosine as f32, -sine as f32]
}

/// An entry of `ShiftedRoots` in `kernels/fft.cuh`.
fn shifted_root(index: usize, shift: f64) -> [f32; 2] {
    let stage = if index == 0 { 2 } else { 4 << index.ilog2() };
    root(((index - stage / 4) as f64 + shift) / stage as f64)
}
