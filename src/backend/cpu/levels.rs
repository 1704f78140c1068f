//! The envelope and energy of a cell.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::channel::{Channel, STRIP_VALUES, Strip};
use crate::signal::Levels;

pub fn of(channel: &Channel<'_>, samples: Range<usize>, strip: &mut Strip) -> Levels {
    let strip_samples = STRIP_VALUES / channel.format.parts();
    let mut total = Levels::EMPTY;
    for start in samples.clone().step_by(strip_samples) {
        let (values, nonfinite) = strip.load(channel, start..samples.end.min(start + strip_samples));
        let levels = pulp::Arch::new().dispatch(Scan { values, iq: channel.format.iq });
        total.merge(&Levels { nonfinite, ..levels });
    }
    total
}

struct Scan<'a> {
    values: &'a [f32],
    iq: bool,
}

impl WithSimd for Scan<'_> {
    type Output = Levels;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Levels {
        let (pairs, rest) = self.values.split_at(self.values.len() / (2 * S::F32_LANES) * (2 * S::F32_LANES));
        let mut levels = if pairs.is_empty() { Levels::EMPTY } else { scan(simd, pairs, self.iq) };
        for sample in rest.chunks_exact(1 + usize::from(self.iq)) {
            let (pair, power) =
                ([sample[0], sample[sample.len() - 1]], sample.iter().map(|v| v * v).sum::<f32>());
            levels.merge(&Levels {
                energy: power.into(),
                min: pair,
                max: pair,
                peak_power: power,
                nonfinite: 0,
            });
        }
        levels
    }
}

/// The levels of a whole number of pairs of vectors. A lane sums few enough squares for f32 to do.
#[inline(always)]
fn scan<S: Simd>(simd: S, values: &[f32], iq: bool) -> Levels {
    let zero = simd.splat_f32s(0.0);
    let (mut min, mut max) = ([simd.splat_f32s(f32::INFINITY); 2], [simd.splat_f32s(f32::NEG_INFINITY); 2]);
    let (mut energy, mut peak) = (zero, zero);
    for &pair in S::as_simd_f32s(values).0.as_chunks::<2>().0 {
        let [i, q] = if iq { simd.deinterleave_shfl_f32s(pair) } else { pair };
        min = [simd.min_f32s(min[0], i), simd.min_f32s(min[1], q)];
        max = [simd.max_f32s(max[0], i), simd.max_f32s(max[1], q)];
        let power = simd.add_f32s(simd.mul_f32s(i, i), simd.mul_f32s(q, q));
        (energy, peak) = (simd.add_f32s(energy, power), simd.max_f32s(peak, power));
    }
    let mut levels = Levels {
        energy: simd.reduce_sum_f32s(energy).into(),
        min: [simd.reduce_min_f32s(min[0]), simd.reduce_min_f32s(min[1])],
        max: [simd.reduce_max_f32s(max[0]), simd.reduce_max_f32s(max[1])],
        peak_power: simd.reduce_max_f32s(peak),
        nonfinite: 0,
    };
    if !iq {
        let (min, max) = (levels.min[0].min(levels.min[1]), levels.max[0].max(levels.max[1]));
        (levels.min, levels.max, levels.peak_power) = ([min; 2], [max; 2], (min * min).max(max * max));
    }
    levels
}
