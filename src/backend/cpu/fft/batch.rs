//! Small frames, one in each lane.

use std::ops::Range;

use super::butterflies::Complex;
use super::passes::{Passes, Turns};
use super::{Frames, Totals};
use crate::backend::cpu::lanes::{Floats, Lanes, unrolled};

pub struct Batch {
    /// One for each value of a frame.
    gains: Floats,
    passes: Passes,
    /// For the first half of a real signal's bins; empty for IQ.
    unfolding: Vec<[f32; 2]>,
    /// A vector for each bin, in squares that are then transposed: row f of each is frame f's.
    powers: Floats,
}

impl Batch {
    pub fn new(gains: Floats, iq: bool, lanes: usize) -> Self {
        let (points, turns) = (gains.len() / 2, Turns::new(gains.len()));
        Self {
            gains,
            passes: Passes::new(points, lanes),
            unfolding: if iq { Vec::new() } else { (0..=points / 2).map(|bin| turns.get(bin)).collect() },
            powers: Floats::zeros((points + usize::from(!iq)).next_multiple_of(lanes) * lanes),
        }
    }

    #[inline(always)]
    pub fn load<S: Lanes, const L: usize>(&mut self, simd: S, frames: Frames<'_>) -> &mut Passes {
        for (square, &gains) in self.gains.vectors::<S>().iter().enumerate() {
            let mut rows = [gains; L];
            unrolled!(frame in L => rows[frame] = simd.mul_f32s(simd.load(frames.at(frame * frames.step + square * L)), gains));
            let (values, mut inlet) = (simd.transpose(rows), self.passes.inlet::<S>(square * L / 2, L / 2));
            unrolled!(point in L / 2 => *inlet.point(point) = [values[2 * point], values[2 * point + 1]]);
        }
        &mut self.passes
    }

    #[inline(always)]
    pub fn take_powers<S: Lanes, const L: usize>(&mut self, simd: S) {
        let (points, powers) = (self.passes.points::<S>(), self.powers.vectors_mut::<S>());
        let len = points.len();
        if self.unfolding.is_empty() {
            for (power, &point) in powers.iter_mut().zip(points) {
                *power = Complex::new(simd, point).power();
            }
        }
        for (bin, &turn) in self.unfolding.iter().enumerate() {
            let (point, mirror) =
                (Complex::new(simd, points[bin]), Complex::new(simd, points[(len - bin) & (len - 1)]));
            [powers[bin], powers[len - bin]] = point.unfolded_powers(mirror, Complex::splat(simd, turn));
        }
        for square in powers.as_chunks_mut::<L>().0 {
            *square = simd.transpose(*square);
        }
    }

    #[inline(always)]
    pub fn add<S: Lanes>(&self, simd: S, frames: Range<usize>, totals: &mut Totals<'_, S>) {
        for (place, square) in self.powers.vectors::<S>().chunks_exact(S::F32_LANES).enumerate() {
            totals.add(simd, place, &square[frames.clone()]);
        }
    }
}
