//! The zoom's mixer and filters.
//!
//! Mixing and then filtering equals filtering with taps that are turned like the mixer, and mixing last. So each
//! stage is a band-pass filter, and only the few samples that leave the last one are mixed.

use std::f64::consts::TAU;
use std::sync::Arc;

use pulp::{Simd, WithSimd};
use rustfft::num_complex::Complex64;

use super::channel::{Channel, STRIP_VALUES, Strip};
use crate::dsp::zoom::{Stage, ZoomFilter};

/// Taps are padded with zeros to a multiple of this, which any vector's length divides.
const PADDING: usize = 16;
/// One sine and cosine serve this many output samples, with a table for the turns between.
const TURNS: usize = 256;

#[derive(Default)]
pub struct Zoomer {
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
            next.resize(2 * outputs + PADDING, 0.0);
            match index {
                0 => stage.run_on_channel(channel, strip, &mut next[..2 * outputs]),
                _ => stage.run(given, &mut next[..2 * outputs]),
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
    for_i: Vec<f32>,
    for_q: Vec<f32>,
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
        for taps in [&mut for_i, &mut for_q] {
            taps.resize(taps.len().next_multiple_of(PADDING), 0.0);
        }
        Self { decimation: stage.decimation, parts, for_i, for_q }
    }

    fn run_on_channel(&self, channel: &Channel<'_>, strip: &mut Strip, out: &mut [f32]) {
        let strip_outputs = STRIP_VALUES.max(4 * self.for_i.len()).div_ceil(self.decimation * self.parts);
        for (index, out) in out.chunks_mut(2 * strip_outputs).enumerate() {
            let start = channel.block.frames_start + index * strip_outputs * self.decimation;
            let samples = (out.len() / 2 - 1) * self.decimation + self.for_i.len() / self.parts;
            self.run(strip.load(channel, start..start + samples).0, out);
        }
    }

    fn run(&self, values: &[f32], out: &mut [f32]) {
        pulp::Arch::new().dispatch(Filtering { stage: self, values, out });
    }
}

struct Filtering<'a> {
    stage: &'a BandPass,
    values: &'a [f32],
    out: &'a mut [f32],
}

impl WithSimd for Filtering<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let BandPass { decimation, parts, for_i, for_q } = self.stage;
        let (for_i, for_q) = (S::as_simd_f32s(for_i).0, S::as_simd_f32s(for_q).0);
        for (index, out) in self.out.as_chunks_mut().0.iter_mut().enumerate() {
            let values = &S::as_simd_f32s(&self.values[index * decimation * parts..]).0[..for_i.len()];
            let (mut i, mut q) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
            for ((&value, &for_i), &for_q) in values.iter().zip(for_i).zip(for_q) {
                (i, q) = (simd.mul_add_e_f32s(value, for_i, i), simd.mul_add_e_f32s(value, for_q, q));
            }
            *out = [simd.reduce_sum_f32s(i), simd.reduce_sum_f32s(q)];
        }
    }
}
