//! The changes that can be made to a mask. One that would leave no mask is refused.

use crate::signal::Axis;
use crate::signal::settings::{Corner, DbRange, Mask};

/// A level line over most of what is in sight, a quarter of the way down.
pub fn first(frequencies: &Axis, levels: DbRange) -> Result<Mask, String> {
    let limit_db = (levels.high_db - (levels.high_db - levels.low_db) / 4.0).round();
    Vec::from([0.05, 0.95].map(|at| Corner { hz: rounded_hz(frequencies, at), limit_db })).try_into()
}

/// The frequency at a fraction of an axis, with no more digits than a pointer can mean.
pub fn rounded_hz(frequencies: &Axis, fraction: f64) -> f64 {
    const FINEST: f64 = 1e-3;
    let hz = frequencies.value(fraction);
    let step = 10f64.powf((frequencies.value(fraction + FINEST) - hz).log10().floor());
    if step < 1.0 {
        (hz * step.recip().round()).round() / step.recip().round()
    } else {
        (hz / step).round() * step
    }
}

/// A corner stays between its neighbours.
pub fn moved(mask: &Mask, index: usize, to: Corner) -> Result<Mask, String> {
    let mut corners = mask.corners().to_vec();
    let low_hz = index.checked_sub(1).map_or(f64::MIN, |before| corners[before].hz);
    let high_hz = corners.get(index + 1).map_or(f64::MAX, |after| after.hz);
    corners[index] = Corner { hz: to.hz.clamp(low_hz, high_hz), ..to };
    corners.try_into()
}

pub fn with(mask: &Mask, corner: Corner) -> Result<Mask, String> {
    let mut corners = mask.corners().to_vec();
    corners.insert(corners.partition_point(|other| other.hz <= corner.hz), corner);
    corners.try_into()
}

pub fn without(mask: &Mask, index: usize) -> Result<Mask, String> {
    let mut corners = mask.corners().to_vec();
    corners.remove(index);
    corners.try_into()
}
