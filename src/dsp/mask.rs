//! A limit line, and how a spectrum holds against it.

use itertools::Itertools;

use super::transform::BinAxis;
use crate::signal::settings::Band;

/// A corner of a limit line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    pub hz: f64,
    pub limit_db: f64,
}

/// Two or more corners by rising frequency, joined by straight lines. Two at one frequency make a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Vec<Corner>);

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

impl Mask {
    /// Sorts the corners, and keeps the order of those at one frequency. None if they span no frequencies.
    pub fn new(mut corners: Vec<Corner>) -> Option<Self> {
        corners.sort_by(|a, b| a.hz.total_cmp(&b.hz));
        (corners.first()?.hz < corners.last()?.hz).then_some(Self(corners))
    }

    pub fn corners(&self) -> &[Corner] {
        &self.0
    }

    pub fn band(&self) -> Band {
        Band { low_hz: self.0[0].hz, high_hz: self.0[self.0.len() - 1].hz }
    }

    /// The limit at a frequency, if the mask covers it; on a step, the lower one.
    pub fn limit_db(&self, hz: f64) -> Option<f64> {
        let next = self.0.partition_point(|corner| corner.hz < hz);
        let on_corners = self.0[next..].iter().take_while(|corner| corner.hz == hz);
        on_corners.map(|corner| corner.limit_db).reduce(f64::min).or_else(|| {
            let (before, after) = (self.0[next.checked_sub(1)?], self.0.get(next)?);
            Some(
                before.limit_db
                    + (after.limit_db - before.limit_db) * (hz - before.hz) / (after.hz - before.hz),
            )
        })
    }

    /// A spectrum against the mask, within `band` and by rising frequency: at each bin, and at each corner, so
    /// that a notch between two bins counts too.
    pub fn readings<'a>(
        &'a self,
        axis: BinAxis,
        levels_db: &'a [f32],
        band: Band,
    ) -> impl Iterator<Item = Reading> + 'a {
        let at_bins = levels_db.iter().enumerate().filter_map(move |(bin, &level_db)| {
            let hz = axis.hz(bin as f64);
            Some(Reading { hz, level_db: level_db.into(), limit_db: self.limit_db(hz)? })
        });
        let at_corners = self.0.iter().filter_map(move |&Corner { hz, limit_db }| {
            let level_db = *levels_db.get(axis.bin(hz).round() as usize)?;
            Some(Reading { hz, level_db: level_db.into(), limit_db })
        });
        let readings = at_bins.merge_by(at_corners, |a, b| a.hz <= b.hz);
        readings.filter(move |reading| (band.low_hz..=band.high_hz).contains(&reading.hz))
    }
}

/// The reading with the least margin.
pub fn worst(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    readings.min_by(|a, b| a.margin_db().total_cmp(&b.margin_db()))
}
