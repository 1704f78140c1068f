//! One large frame across the lanes.
//!
//! The frame is cut into as many rows as there are lanes. Short transforms down the columns, a turn and a
//! transposition leave each lane with a transform of its own to do, and its bins then lie in order.

use super::butterflies::{Complex, dft};
use super::passes::{Passes, Turns};
use super::{Frames, Totals};
use crate::backend::cpu::lanes::{Floats, Lanes, unrolled};

pub struct Single {
    /// For each square of points, in the order of use: each row's gains, and then each row's turns.
    tables: Floats,
    passes: Passes,
    /// For the first half of a real signal's bins; empty for IQ.
    unfolding: Floats,
}

impl Single {
    pub fn new(points: usize, gain: impl Fn(usize) -> f32, iq: bool, lanes: usize) -> Self {
        let (columns, turns) = (points / lanes, Turns::new(2 * points));
        let mut tables = Floats::zeros(4 * points);
        for (square, tables) in tables.chunks_mut(4 * lanes * lanes).enumerate() {
            let (gains, row_turns) = tables.split_at_mut(2 * lanes * lanes);
            for (row, lane) in (0..lanes).flat_map(|row| (0..lanes).map(move |lane| (row, lane))) {
                let column = square * lanes + column_of(lane, lanes);
                let (point, [re, im]) =
                    (row * columns + column, [0, lanes].map(|part| 2 * row * lanes + part + lane));
                [gains[re], gains[im]] = [gain(2 * point), gain(2 * point + 1)];
                [row_turns[re], row_turns[im]] = turns.get(2 * row * column);
            }
        }
        let unfolding =
            |index: usize| turns.get(index / (2 * lanes) * lanes + index % lanes)[index / lanes % 2];
        Self {
            tables,
            passes: Passes::new(columns, lanes),
            unfolding: Floats::from_fn(if iq { 0 } else { points }, unfolding),
        }
    }

    #[inline(always)]
    pub fn load<S: Lanes, const L: usize>(&mut self, simd: S, frames: Frames<'_>) -> &mut Passes {
        let tables = self.tables.vectors::<S>().as_chunks::<2>().0.as_chunks::<L>().0.as_chunks::<2>().0;
        let row_values = 2 * L * tables.len();
        for (square, [gains, turns]) in tables.iter().enumerate() {
            let mut inlet = self.passes.inlet::<S>(square * L, L);
            let mut rows = [Complex::new(simd, gains[0]); L];
            unrolled!(row in L => {
                let values = frames.at(row * row_values + 2 * L * square);
                let [re, im] = simd.unzip(simd.load(values), simd.load(&values[L..]));
                rows[row] = Complex::new(simd, [simd.mul_f32s(re, gains[row][0]), simd.mul_f32s(im, gains[row][1])]);
            });
            let bins = dft(rows);
            let (mut re, mut im) = ([bins[0].re; L], [bins[0].im; L]);
            unrolled!(row in L => if row > 0 {
                [re[row], im[row]] = (bins[row] * Complex::new(simd, turns[row])).stored();
            });
            let re = simd.transpose(re);
            unrolled!(lane in L => inlet.point(column_of(lane, L))[0] = re[lane]);
            let im = simd.transpose(im);
            unrolled!(lane in L => inlet.point(column_of(lane, L))[1] = im[lane]);
        }
        &mut self.passes
    }

    /// The totals of a real signal hold its lower bins, then its upper ones from the top down, then the middle one.
    #[inline(always)]
    pub fn add<S: Lanes>(&self, simd: S, totals: &mut Totals<'_, S>) {
        let points = self.passes.points::<S>();
        if self.unfolding.is_empty() {
            for (place, &point) in points.iter().enumerate() {
                totals.add(simd, place, &[Complex::new(simd, point).power()]);
            }
            return;
        }
        let (lower, upper) = points.split_at(points.len() / 2);
        let (turns, mut next) = (self.unfolding.vectors::<S>().as_chunks().0, points[0]);
        for (place, ((&point, &high), &turn)) in lower.iter().zip(upper.iter().rev()).zip(turns).enumerate() {
            let mirror = Complex::new(simd, [simd.mirror(high[0], next[0]), simd.mirror(high[1], next[1])]);
            let powers = Complex::new(simd, point).unfolded_powers(mirror, Complex::new(simd, turn));
            totals.add(simd, place, &powers[..1]);
            totals.add(simd, lower.len() + place, &powers[1..]);
            next = high;
        }
        let middle = Complex::new(simd, next);
        totals.add(simd, points.len(), &[(middle + middle).power()]);
    }
}

/// Which of the points of two vectors [`Lanes::unzip`] puts into a lane.
#[inline(always)]
fn column_of(lane: usize, lanes: usize) -> usize {
    lane / 2 % 2 * (lanes / 2) + lane / 4 * 2 + lane % 2
}

#[inline(always)]
pub fn write_unfolded<S: Lanes>(simd: S, plane: &[S::f32s], bins: &mut [f32]) {
    let (values, half): (&[f32], _) = (bytemuck::cast_slice(plane), bins.len() / 2);
    bins[..half].copy_from_slice(&values[..half]);
    bins[2 * half] = values[half];
    let upper = plane[half / S::F32_LANES..=2 * half / S::F32_LANES].windows(2).rev();
    for (bins, pair) in bins[half..].chunks_exact_mut(S::F32_LANES).zip(upper) {
        bins.copy_from_slice(bytemuck::cast_slice(&[simd.mirror(pair[0], pair[1])]));
    }
}
