//! Which bins lie under which pixel. No bin on the axis is left out, and no pixel is left empty.

use std::ops::Range;

use itertools::Itertools;

use super::transform::BinAxis;
use crate::signal::Axis;
use crate::signal::settings::Scale;

/// Keeps a bin that lies exactly on an edge from falling off it by rounding.
const SLACK_BINS: f64 = 1e-6;

/// For each pixel along `axis`, the bins whose centres it holds, or else the nearest one.
pub fn bins_under(bins: &BinAxis, axis: &Axis, pixels: usize) -> Vec<Range<usize>> {
    let bin_at = |pixel: f64| bins.bin(axis.value(pixel / pixels as f64));
    let edge = |pixel: usize| {
        let bin = bin_at(pixel as f64);
        match pixel {
            // A logarithmic axis has no place for 0 Hz, so its first pixel takes that bin too.
            0 if axis.scale == Scale::Log && bin <= 1.0 + SLACK_BINS => 0,
            last if last == pixels => ((bin + SLACK_BINS + 1.0) as usize).min(bins.bins),
            _ => ((bin - SLACK_BINS).ceil() as usize).min(bins.bins),
        }
    };
    let under = |(pixel, (start, end)): (usize, (usize, usize))| {
        if start < end {
            return start..end;
        }
        let nearest = (bin_at(pixel as f64 + 0.5).round() as usize).min(bins.bins - 1);
        nearest..nearest + 1
    };
    (0..=pixels).map(edge).tuple_windows().enumerate().map(under).collect()
}

/// The highest of some powers.
#[inline]
pub fn strongest(powers: &[f32]) -> f32 {
    // Powers are never negative, so their bits are in the same order, and integers vectorise.
    f32::from_bits(powers.iter().fold(0, |most, power| most.max(power.to_bits())))
}
