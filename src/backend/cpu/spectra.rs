//! The frames of a block, transformed and then reduced over runs or counted by level.

use std::ops::Range;
use std::sync::Arc;

use super::channel::{Channel, STRIP_VALUES};
use super::fft::{Fft, Frames, Totals};
use super::lanes::{Floats, Instructions, Kernel, Lanes};
use crate::backend::Reductions;
use crate::dsp::decibels;
use crate::dsp::transform::{Histogram, Transform};

/// The transforms that a stream has used lately: jobs take turns on it.
pub struct Spectra {
    instructions: Instructions,
    prepared: Vec<Prepared>,
}

struct Prepared {
    transform: Arc<Transform>,
    iq: bool,
    bins: usize,
    fft: Fft,
    ring: Ring,
    /// Room for three planes of totals.
    totals: Floats,
}

impl Spectra {
    pub fn new(instructions: Instructions) -> Self {
        Self { instructions, prepared: Vec::new() }
    }

    fn prepared(&mut self, transform: &Arc<Transform>, iq: bool) -> &mut Prepared {
        const KEPT: usize = 6;
        let found =
            self.prepared.iter().position(|old| Arc::ptr_eq(&old.transform, transform) && old.iq == iq);
        let index = found.unwrap_or_else(|| {
            self.prepared.truncate(KEPT - 1);
            let (lanes, bins) =
                (self.instructions.lanes(), if iq { transform.fft } else { transform.fft / 2 + 1 });
            let fft = Fft::new(&transform.gains, iq, lanes);
            let ring = Ring::new(STRIP_VALUES.max(transform.fft << usize::from(iq)));
            let totals = Floats::zeros(3 * bins.next_multiple_of(lanes));
            self.prepared.insert(0, Prepared { transform: transform.clone(), iq, bins, fft, ring, totals });
            0
        });
        &mut self.prepared[index]
    }

    pub fn reduce(
        &mut self,
        channel: &Channel<'_>,
        transform: &Arc<Transform>,
        reductions: Reductions,
        values: &mut [f32],
    ) {
        let (instructions, prepared) = (self.instructions, self.prepared(transform, channel.format.iq));
        let len = prepared.bins * reductions.count();
        let Some(values) = values.get_mut(channel.index * len..) else { return };
        let runs = &mut channel.block.runs.iter().map(|run| run.frames.clone());
        instructions.run(Reducing {
            prepared,
            channel,
            reductions,
            runs,
            values,
            run_values: channel.count * len,
        });
    }

    pub fn count(
        &mut self,
        channel: &Channel<'_>,
        transform: &Arc<Transform>,
        histogram: &Histogram,
        values: &mut [u32],
    ) {
        let Histogram { low_db, high_db, rows, columns, .. } = *histogram;
        let counts = &mut values[channel.index * rows * columns..][..rows * columns];
        counts.fill(0);
        let (instructions, prepared) = (self.instructions, self.prepared(transform, channel.format.iq));
        let (bins, reductions) = (prepared.bins, Reductions::PEAK);
        let most_frames = (4 * STRIP_VALUES).div_ceil(bins);
        let (mut powers, mut levels) = (vec![0.0; most_frames * bins], vec![0.0; most_frames * bins]);
        for run in &channel.block.runs {
            for first in run.frames.clone().step_by(most_frames) {
                let frames = first..run.frames.end.min(first + most_frames);
                let (values, runs) =
                    (&mut powers[..frames.len() * bins], &mut frames.map(|frame| frame..frame + 1));
                instructions.run(Reducing { prepared, channel, reductions, runs, values, run_values: bins });
                decibels::from_powers(values, &mut levels);
                for frame in levels[..values.len()].chunks(bins) {
                    for (level, &column) in frame.iter().zip(&histogram.column_of_bin) {
                        let row = (level - low_db) / (high_db - low_db) * rows as f32;
                        if row >= 0.0 && column != Histogram::HIDDEN {
                            counts[(row as usize).min(rows - 1) * columns + usize::from(column)] += 1;
                        }
                    }
                }
            }
        }
    }
}

/// Reduces each run of frames to the planes at the start of its `run_values` values.
struct Reducing<'a> {
    prepared: &'a mut Prepared,
    channel: &'a Channel<'a>,
    reductions: Reductions,
    runs: &'a mut dyn Iterator<Item = Range<usize>>,
    values: &'a mut [f32],
    run_values: usize,
}

impl Kernel for Reducing<'_> {
    #[inline(always)]
    fn run<S: Lanes, const L: usize>(self, simd: S) {
        let Prepared { transform, bins, fft, ring, totals, .. } = self.prepared;
        let (plane, batch) = (bins.div_ceil(L), fft.batch(L));
        let (peak, rest) = totals.vectors_mut::<S>().split_at_mut(plane * usize::from(self.reductions.peak));
        let (sum, rest) = rest.split_at_mut(plane * usize::from(self.reductions.sum));
        let mut totals =
            Totals::<S> { peak, sum, min: &mut rest[..plane * usize::from(self.reductions.min)] };
        let mut transformed = 0..0;
        ring.filled = 0;
        for (mut run, values) in self.runs.zip(self.values.chunks_mut(self.run_values)) {
            totals.clear(simd);
            while !run.is_empty() {
                if run.start >= transformed.end {
                    transformed = run.start..run.start + batch;
                    fft.transform::<S, L>(simd, ring.frames(self.channel, transform, transformed.clone()));
                }
                let end = run.end.min(transformed.end);
                fft.add(simd, run.start - transformed.start..end - transformed.start, &mut totals);
                run.start = end;
            }
            let mut outs = values.chunks_mut(*bins);
            for plane in [&*totals.peak, totals.sum, totals.min] {
                if !plane.is_empty() {
                    fft.write(simd, plane, outs.next().unwrap_or_default());
                }
            }
        }
    }
}

/// The latest values of a channel, so that a sample is converted once however many frames have it.
struct Ring {
    values: Floats,
    /// How many samples have been passed, from the start of the block's first frame.
    filled: usize,
}

impl Ring {
    fn new(len: usize) -> Self {
        Self { values: Floats::zeros(len + Frames::REPEATED), filled: 0 }
    }

    /// Frames must be asked for in order, and fit the ring together.
    #[inline(always)]
    fn frames(&mut self, channel: &Channel<'_>, transform: &Transform, frames: Range<usize>) -> Frames<'_> {
        let (start, parts) = (frames.start * transform.hop, channel.format.parts());
        if (frames.end - 1) * transform.hop + transform.fft > self.filled {
            self.fill(channel, start);
        }
        Frames::new(&self.values, start * parts, transform.hop * parts)
    }

    /// Makes it hold as many samples as it can from `start` on.
    fn fill(&mut self, channel: &Channel<'_>, start: usize) {
        let (len, parts) = (self.values.len() - Frames::REPEATED, channel.format.parts());
        let (room, origin) = (len / parts, channel.block.frames_start);
        self.filled = self.filled.max(start);
        while self.filled < start + room {
            let place = self.filled & (room - 1);
            let count = (start + room - self.filled).min(room - place);
            channel.convert(origin + self.filled, &mut self.values[place * parts..][..count * parts]);
            self.filled += count;
        }
        self.values.copy_within(..Frames::REPEATED, len);
    }
}
