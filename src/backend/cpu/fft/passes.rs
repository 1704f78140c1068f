//! The same complex transform in every lane, in place, by decimation in time.
//!
//! No lane meets another, so there are no shuffles. Each part is finished before the next is begun, so that it is
//! still in the cache for the pass that joins eight of them.

use std::f64::consts::TAU;

use rustfft::num_complex::Complex64;

use super::butterflies::{Complex, Stored, dft};
use crate::backend::cpu::lanes::{Floats, Lanes, unrolled};

const RADIX: usize = 8;

/// The powers of e^(-2πi/n), each as the product of two from short tables.
pub struct Turns {
    coarse: Vec<Complex64>,
    fine: Vec<Complex64>,
}

impl Turns {
    const FINE: usize = 256;

    pub fn new(n: usize) -> Self {
        let turn = |power: usize| Complex64::cis(-TAU * power as f64 / n as f64);
        Self {
            coarse: (0..n).step_by(Self::FINE).map(turn).collect(),
            fine: (0..Self::FINE.min(n)).map(turn).collect(),
        }
    }

    pub fn get(&self, power: usize) -> [f32; 2] {
        let turn = self.coarse[power / Self::FINE] * self.fine[power % Self::FINE];
        [turn.re as f32, turn.im as f32]
    }
}

pub struct Passes {
    /// The size of the transforms that need no turns: 4, 8 or 16.
    leaf: usize,
    /// For each later pass and each of its butterflies, the turns of its points.
    turns: Vec<Vec<[[f32; 2]; RADIX]>>,
    /// Where each point must be put, so that the bins come out in order.
    places: Vec<u32>,
    points: Floats,
}

/// Where some consecutive points of a transform go.
pub struct Inlet<'a, S: Lanes> {
    places: &'a [u32],
    points: &'a mut [Stored<S>],
}

impl<S: Lanes> Inlet<'_, S> {
    #[inline(always)]
    pub fn point(&mut self, index: usize) -> &mut Stored<S> {
        // SAFETY: `Passes::new` made each place less than the number of points, and `inlet` checked that they fit.
        unsafe { self.points.get_unchecked_mut(self.places[index] as usize) }
    }
}

impl Passes {
    /// `len` is a power of two from 4 up.
    pub fn new(len: usize, lanes: usize) -> Self {
        let leaf = [8, 16, 4][len.ilog2() as usize % 3];
        let (mut turns, mut places) = (Vec::new(), (0..leaf as u32).collect::<Vec<_>>());
        while places.len() < len {
            let (part, all) = (places.len(), Turns::new(RADIX * places.len()));
            turns.push((0..part).map(|bin| std::array::from_fn(|point| all.get(bin * point))).collect());
            places = (0..RADIX * part)
                .map(|point| (point % RADIX * part) as u32 + places[point / RADIX])
                .collect();
        }
        Self { leaf, turns, places, points: Floats::zeros(2 * len * lanes) }
    }

    #[inline(always)]
    pub fn inlet<S: Lanes>(&mut self, first: usize, count: usize) -> Inlet<'_, S> {
        let points = &mut self.points.vectors_mut::<S>().as_chunks_mut().0[..self.places.len()];
        Inlet { places: &self.places[first..][..count], points }
    }

    /// The points, which after [`Passes::run`] are the bins.
    #[inline(always)]
    pub fn points<S: Lanes>(&self) -> &[Stored<S>] {
        self.points.vectors::<S>().as_chunks().0
    }

    #[inline(always)]
    pub fn run<S: Lanes>(&mut self, simd: S) {
        let points = self.points.vectors_mut::<S>().as_chunks_mut().0;
        let (len, step) = (self.places.len(), self.places.len().min(RADIX * self.leaf));
        for done in 1..=len / step {
            let end = done * step;
            match self.leaf {
                4 => leaves::<S, 4>(simd, &mut points[end - step..end]),
                8 => leaves::<S, 8>(simd, &mut points[end - step..end]),
                _ => leaves::<S, 16>(simd, &mut points[end - step..end]),
            }
            for turns in &self.turns {
                let size = RADIX * turns.len();
                if end & (size - 1) != 0 {
                    break;
                }
                join(simd, &mut points[end - size..end], turns);
            }
        }
    }
}

#[inline(always)]
fn leaves<S: Lanes, const N: usize>(simd: S, points: &mut [Stored<S>]) {
    for leaf in points.as_chunks_mut::<N>().0 {
        let mut values = [Complex::new(simd, leaf[0]); N];
        unrolled!(point in N => if point > 0 {
            values[point] = Complex::new(simd, leaf[point]);
        });
        let bins = dft(values);
        unrolled!(bin in N => leaf[bin] = bins[bin].stored());
    }
}

/// Makes one transform of eight that lie one after another.
#[inline(always)]
fn join<S: Lanes>(simd: S, points: &mut [Stored<S>], turns: &[[[f32; 2]; RADIX]]) {
    let (part, mut parts) = (turns.len(), <[&mut [Stored<S>]; RADIX]>::default());
    let mut rest = points;
    unrolled!(point in RADIX => parts[point] = rest.split_off_mut(..part).expect("there are eight parts"));
    for (bin, turns) in (0..part).zip(turns) {
        let mut values = [Complex::new(simd, parts[0][bin]); RADIX];
        unrolled!(point in RADIX => if point > 0 {
            values[point] = Complex::new(simd, parts[point][bin]) * Complex::splat(simd, turns[point]);
        });
        let bins = dft(values);
        unrolled!(point in RADIX => parts[point][bin] = bins[point].stored());
    }
}
