//! The zoom's mixer and filters.
//!
//! Mixing and then filtering equals filtering with taps that are turned like the mixer, and mixing last. So each
//! stage is a band-pass filter, and only the few samples that leave the last one are mixed.

use std::f64::consts::TAU;
use std::sync::Arc;

use rustfft::num_complex::Complex64;

use super::channel::{Channel, STRIP_VALUES, Strip};
use super::lanes::{Floats, Instructions, Kernel, Lanes, unrolled};
use crate::dsp::zoom::{Stage, ZoomFilter};

/// Outputs are computed in multiples of so many values, which any vector's length divides.
const PADDING: usize = 16;
/// One sine and cosine serve this many output samples, with a table for the turns between.
const TURNS: usize = 256;

pub struct Zoomer {
    instructions: Instructions,
    prepared: Option<Prepared>,
    /// What one stage gave and what the next gives: I, Q, I, Q.
    buffers: [Vec<f32>; 2],
}

struct Prepared {
    filter: Arc<ZoomFilter>,
    iq: bool,
    stages: Vec<BandPass>,
    /// The mixer after 0, 1, 2 and more output samples.
    turns: Vec<Complex64>,
}

impl Zoomer {
    pub fn new(instructions: Instructions) -> Self {
        Self { instructions, prepared: None, buffers: Default::default() }
    }

    pub fn run(
        &mut self,
        channel: &Channel<'_>,
        filter: &Arc<ZoomFilter>,
        strip: &mut Strip,
        out: &mut [f32],
    ) {
        let (block, iq) = (channel.block, channel.format.iq);
        if block.frames == 0 {
            return;
        }
        self.prepared.take_if(|old| !Arc::ptr_eq(&old.filter, filter) || old.iq != iq);
        let prepared = self.prepared.get_or_insert_with(|| Prepared::new(filter.clone(), iq));
        let [given, next] = &mut self.buffers;
        for (index, stage) in prepared.stages.iter().enumerate() {
            let later = filter.stages[index + 1..].iter().rev();
            let outputs = later
                .fold(block.frames, |outputs, stage| (outputs - 1) * stage.decimation + stage.taps.len());
            let len = (2 * outputs).next_multiple_of(PADDING);
            next.resize(next.len().max(len), 0.0);
            if index == 0 {
                let strip_outputs =
                    STRIP_VALUES.div_ceil(stage.decimation * stage.parts).next_multiple_of(PADDING);
                for (index, out) in next[..len].chunks_mut(2 * strip_outputs).enumerate() {
                    let start = block.frames_start + index * strip_outputs * stage.decimation;
                    let (values, _) =
                        strip.load(channel, start..start + stage.values_for(out.len() / 2) / stage.parts);
                    self.instructions.run(Filtering { stage, values, out });
                }
            } else {
                given.resize(given.len().max(stage.values_for(outputs)), 0.0);
                self.instructions.run(Filtering { stage, values: given, out: &mut next[..len] });
            }
            std::mem::swap(given, next);
        }
        let out = out.as_chunks_mut().0[channel.index..].iter_mut().step_by(channel.count);
        let first_centre = block.first_sample + (block.frames_start + filter.reach()) as i64;
        prepared.mix(first_centre as u64, given.as_chunks().0, out);
    }
}

impl Prepared {
    fn new(filter: Arc<ZoomFilter>, iq: bool) -> Self {
        let (mut stages, mut step) = (Vec::new(), filter.step);
        for stage in &filter.stages {
            stages.push(BandPass::new(stage, step, iq || !stages.is_empty()));
            step = step.wrapping_mul(stage.decimation as u64);
        }
        Self { turns: (0..TURNS as u64).map(|index| mixer(step, index)).collect(), filter, iq, stages }
    }

    /// Which sine and which turn a sample gets depends on its place in the recording alone.
    fn mix<'a>(&self, first_centre: u64, samples: &[[f32; 2]], out: impl Iterator<Item = &'a mut [f32; 2]>) {
        let decimation = self.filter.decimation() as u64;
        let mut turn = (first_centre / decimation % TURNS as u64) as usize;
        let mut anchor = first_centre - turn as u64 * decimation;
        let mut at_anchor = mixer(self.filter.step, anchor);
        for (out, &[i, q]) in out.zip(samples) {
            let mixed = Complex64::new(i.into(), q.into()) * (at_anchor * self.turns[turn]);
            *out = [mixed.re as f32, mixed.im as f32];
            turn = (turn + 1) % TURNS;
            if turn == 0 {
                anchor += TURNS as u64 * decimation;
                at_anchor = mixer(self.filter.step, anchor);
            }
        }
    }
}

fn mixer(step: u64, sample: u64) -> Complex64 {
    Complex64::cis(-TAU * step.wrapping_mul(sample) as i64 as f64 / 2f64.powi(64))
}

/// One stage, as two dot products with the values of its input.
struct BandPass {
    decimation: usize,
    /// Values in one input sample.
    parts: usize,
    for_i: Floats,
    for_q: Floats,
}

impl BandPass {
    fn new(stage: &Stage, step: u64, iq: bool) -> Self {
        let (mut for_i, mut for_q, parts) = (Vec::new(), Vec::new(), 1 + usize::from(iq));
        for (index, &tap) in stage.taps.iter().enumerate() {
            let turned =
                mixer(step, (index as u64).wrapping_sub(stage.taps.len() as u64 / 2)) * f64::from(tap);
            let (re, im) = (turned.re as f32, turned.im as f32);
            for_i.extend(&[re, -im][..parts]);
            for_q.extend(&[im, re][..parts]);
        }
        let [for_i, for_q] =
            [for_i, for_q].map(|taps: Vec<f32>| Floats::from_fn(taps.len(), |tap| taps[tap]));
        Self { decimation: stage.decimation, parts, for_i, for_q }
    }

    /// The input values that so many outputs read, also those that are computed only to fill a vector.
    fn values_for(&self, outputs: usize) -> usize {
        (outputs.next_multiple_of(PADDING / 2) - 1) * self.decimation * self.parts + self.for_i.len()
    }
}

/// Fills `out`, which is whole vectors, with I and Q.
struct Filtering<'a> {
    stage: &'a BandPass,
    values: &'a [f32],
    out: &'a mut [f32],
}

impl Kernel for Filtering<'_> {
    /// As many outputs as fill a vector are summed side by side: they share the taps, and no sum waits for another.
    #[inline(always)]
    fn run<S: Lanes, const L: usize>(self, simd: S) {
        let BandPass { decimation, parts, for_i, for_q } = self.stage;
        let (step, len) = (decimation * parts, for_i.len() / L);
        let (for_i, for_q) = (&for_i.vectors::<S>()[..len], &for_q.vectors::<S>()[..len]);
        for (group, out) in self.out.as_chunks_mut::<L>().0.iter_mut().enumerate() {
            let (mut sums, mut inputs) = ([simd.splat_f32s(0.0); L], [&[][..]; L]);
            unrolled!(output in L / 2 => {
                inputs[output] = &self.values[(group * L / 2 + output) * step..].as_chunks::<L>().0[..len];
            });
            for tap in 0..len {
                unrolled!(output in L / 2 => {
                    let values = simd.load(&inputs[output][tap]);
                    sums[2 * output] = simd.plus_product(values, for_i[tap], sums[2 * output]);
                    sums[2 * output + 1] = simd.plus_product(values, for_q[tap], sums[2 * output + 1]);
                });
            }
            out.copy_from_slice(bytemuck::cast_slice(&[simd.sums(sums)]));
        }
    }
}
