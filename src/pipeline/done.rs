//! A computed block, still in its slot.

use std::ops::Range;

use super::blocks::Planned;
use crate::backend::{Cell, Reductions, Run, Shape, Work};
use crate::dsp::totals::RunSpectra;
use crate::signal::Levels;

/// A block's results, lent to its job's `gather` function on a worker thread.
pub struct Done<'a> {
    pub(super) planned: &'a Planned,
    pub(super) shape: Shape<'a>,
    /// More than the work computed, if every run is one frame and so one spectrum serves for all.
    pub(super) wanted: Reductions,
    pub(super) output: &'a [u8],
}

impl<'a> Done<'a> {
    /// The recording's samples that this block owns. Those of a job's blocks follow on exactly.
    pub fn samples(&self) -> Range<u64> {
        self.planned.samples.clone()
    }

    /// The job's numbers of this block's frames.
    pub fn frames(&self) -> Range<u64> {
        self.planned.first_frame..self.planned.first_frame + self.shape.frames as u64
    }

    pub fn channels(&self) -> usize {
        self.shape.layout.channels
    }

    /// A column may go on in the next run, also that of the next block.
    pub fn runs(&self) -> &'a [Run] {
        &self.planned.block.runs
    }

    /// The spectra of one channel over `runs()[run]`; empty unless the work is [`Work::Spectra`].
    pub fn spectra(&self, run: usize, channel: usize) -> RunSpectra<'a> {
        let Work::Spectra { transform, reductions } = self.shape.work else { return RunSpectra::default() };
        let (bins, frames) = (self.shape.layout.bins(transform.fft), self.runs()[run].frames.len() as u64);
        let values: &[f32] = &self.values()[(run * self.channels() + channel) * reductions.count() * bins..];
        let mut planes = values.chunks(bins);
        let mut plane = |wanted: bool, computed: bool| match (wanted, computed) {
            (_, true) => planes.next().filter(|_| wanted).unwrap_or_default(),
            (true, false) => &values[..bins],
            (false, false) => &[],
        };
        RunSpectra {
            frames,
            peak: plane(self.wanted.peak, reductions.peak),
            sum: plane(self.wanted.sum, reductions.sum),
            min: plane(self.wanted.min, reductions.min),
        }
    }

    /// Each cell with its levels, a channel at a time. A column may go on in the next block.
    pub fn cells(&self) -> impl Iterator<Item = (&'a Cell, &'a [Levels])> + use<'a> {
        let levels: &[Levels] = bytemuck::cast_slice(&self.output[..self.shape.levels_bytes()]);
        self.planned.block.cells.iter().zip(levels.chunks(self.channels()))
    }

    /// All of the work's values, laid out as [`Work`] says: f32, or u32 for persistence.
    pub fn values<T: bytemuck::Pod>(&self) -> &'a [T] {
        bytemuck::cast_slice(&self.output[self.shape.levels_bytes()..self.shape.output_bytes()])
    }
}
