//! A curve of points, read at the bins of a spectrum.

use super::transform::BinAxis;
use crate::signal::settings::Points;

/// The curve's level at a frequency: on a straight line between two points, and that of the end beyond them.
pub fn level_db(points: &Points, hz: f64) -> f64 {
    let points = points.get();
    let next = points.partition_point(|point| point[0] < hz);
    let ([low_hz, low_db], [high_hz, high_db]) =
        (points[next.saturating_sub(1)], points[next.min(points.len() - 1)]);
    if high_hz > low_hz { low_db + (high_db - low_db) * (hz - low_hz) / (high_hz - low_hz) } else { high_db }
}

/// A stored trace at each bin that it covers. Where it is finer than the bins, each gets its highest point.
pub fn trace_db<'a>(points: &'a Points, bins: &'a BinAxis) -> impl Iterator<Item = Option<f64>> + 'a {
    let all = points.get();
    let before = move |bin: f64| all.partition_point(|point| point[0] < bins.hz(bin));
    (0..bins.bins).map(move |bin| {
        let held = before(bin as f64 - 0.5)..before(bin as f64 + 0.5);
        let is_covered = held.end > 0 && held.start < all.len();
        let highest =
            all[held.clone()].iter().map(|point| point[1]).reduce(f64::max).filter(|_| held.len() > 1);
        is_covered.then(|| highest.unwrap_or_else(|| level_db(points, bins.hz(bin as f64))))
    })
}
