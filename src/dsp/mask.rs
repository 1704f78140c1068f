//! How a spectrum holds against a limit line.

use itertools::Itertools;

use super::transform::BinAxis;
use crate::signal::settings::{Band, Corner, Mask};

/// A level and the limit at its frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub hz: f64,
    pub level_db: f64,
    pub limit_db: f64,
}

impl Reading {
    /// Below 0 the limit is broken.
    pub fn margin_db(&self) -> f64 {
        self.limit_db - self.level_db
    }
}

/// A spectrum against a mask, within `band` and by rising frequency: at each bin, and at each corner, so that a
/// notch between two bins counts too.
pub fn readings<'a>(
    mask: &'a Mask,
    axis: BinAxis,
    levels_db: &'a [f32],
    band: Band,
) -> impl Iterator<Item = Reading> + 'a {
    let at_bins = levels_db.iter().enumerate().filter_map(move |(bin, &level_db)| {
        let hz = axis.hz(bin as f64);
        Some(Reading { hz, level_db: level_db.into(), limit_db: mask.limit_db(hz)? })
    });
    let at_corners = mask.corners().iter().filter_map(move |&Corner { hz, limit_db }| {
        let level_db = *levels_db.get((axis.bin(hz).round() as usize).min(axis.bins - 1))?;
        Some(Reading { hz, level_db: level_db.into(), limit_db })
    });
    let readings = at_bins.merge_by(at_corners, |a, b| a.hz <= b.hz);
    readings.filter(move |reading| (band.low_hz..=band.high_hz).contains(&reading.hz))
}

/// The reading with the least margin.
pub fn worst(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    readings.min_by(|a, b| a.margin_db().total_cmp(&b.margin_db()))
}
