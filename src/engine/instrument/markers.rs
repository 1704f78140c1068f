//! Markers, peaks and channel power on one trace, in hertz and in the unit of the level axis.

use std::ops::Range;
use std::sync::Arc;

use super::units::Converter;
use crate::dsp::bands::power_between;
use crate::dsp::peaks;
use crate::dsp::tone::HIGHEST_HARMONIC;
use crate::signal::Reading;
use crate::signal::settings::Band;
use crate::signal::units::power_to_db;

/// A marker keeps to the strongest bin this near its frequency, so it follows a tone that drifts.
const HOLD_BINS: f64 = 1.0;

/// One channel's converted powers.
pub struct Marked<'a> {
    pub converter: &'a Converter,
    pub powers: &'a Arc<[f32]>,
    /// The powers are ratios to a reference, and have no unit or lobes.
    pub is_difference: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub hz: f64,
    /// Without the calibration's offset.
    pub db: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChannelPower {
    /// The mean of |x|², without the calibration's offset.
    pub db: f64,
    /// The part of the band that the spectrum has.
    pub band: Band,
    pub occupied: Band,
}

impl Marked<'_> {
    fn mark(&self, bin: usize) -> Mark {
        let (basis, peak) = (&self.converter.basis, self.converter.lobe.interpolate(self.powers, bin));
        // The lobe is a tone's. A density or a ratio is read as it stands.
        let power =
            if basis.units.density || self.is_difference { self.powers[bin].into() } else { peak.power };
        Mark {
            hz: basis.bins.hz(if self.is_difference { bin as f64 } else { peak.bin }),
            db: power_to_db(power),
        }
    }

    /// The marker at a frequency, if the trace has that.
    pub fn at(&self, hz: f64) -> Option<Mark> {
        self.near(hz, 0.0)
    }

    /// The highest point within `reach_hz` of a frequency.
    pub fn near(&self, hz: f64, reach_hz: f64) -> Option<Mark> {
        let bins = &self.converter.basis.bins;
        let reach = (reach_hz / bins.step_hz).max(HOLD_BINS);
        peaks::strongest_near(self.powers, bins.bin(hz), reach).map(|bin| self.mark(bin))
    }

    /// The peaks in a band, the highest first.
    pub fn peaks(&self, band: Band, most: usize) -> Vec<Mark> {
        let Range { start, end } = self.bins(band);
        let found = peaks::find(self.powers, start as usize..end.ceil() as usize + 1);
        // Interpolation can change the order of those that are nearly level.
        let mut marks: Vec<Mark> =
            found.into_iter().take(most.saturating_mul(2)).map(|bin| self.mark(bin)).collect();
        marks.sort_by(|a, b| b.db.total_cmp(&a.db));
        marks.truncate(most);
        marks
    }

    /// The highest peak in a band that is lower than a mark, and is not the mark's own.
    pub fn next_peak(&self, band: Band, after: Mark) -> Option<Mark> {
        self.peaks(band, usize::MAX).into_iter().find(|peak| (peak.db, peak.hz) < (after.db, after.hz))
    }

    /// The multiples of a mark's distance from `zero_hz`, each with its order, as far as the trace reaches.
    pub fn harmonics(&self, of: Mark, zero_hz: f64) -> Vec<(usize, Mark)> {
        let is_resolved = (of.hz - zero_hz).abs() > 2.0 * HOLD_BINS * self.converter.basis.bins.step_hz;
        let harmonic = |order: usize| Some((order, self.at(zero_hz + order as f64 * (of.hz - zero_hz))?));
        (2..=HIGHEST_HARMONIC).filter(|_| is_resolved).map_while(harmonic).collect()
    }

    pub fn channel_power(&self, band: Band) -> Reading<ChannelPower> {
        if self.is_difference {
            return Err("a difference has no power");
        }
        let (axis, Range { start, end }) = (&self.converter.basis.bins, self.bins(band));
        let (low, high) = (start.max(-0.5), end.min(axis.bins as f64 - 0.5));
        if high <= low {
            return Err("the band lies outside the spectrum");
        }
        if high - low < self.converter.lobe.noise_bandwidth_bins {
            return Err("the band is narrower than the resolution bandwidth");
        }
        let powers = self.converter.mean_squares(self.powers);
        let occupied = peaks::occupied(&powers, low, high).ok_or("the band is silent")?;
        let in_hz = |low, high| Band { low_hz: axis.hz(low), high_hz: axis.hz(high) };
        let db = power_to_db(power_between(&powers, low, high));
        Ok(ChannelPower { db, band: in_hz(low, high), occupied: in_hz(occupied.start, occupied.end) })
    }

    fn bins(&self, band: Band) -> Range<f64> {
        let bins = &self.converter.basis.bins;
        bins.bin(band.low_hz)..bins.bin(band.high_hz)
    }
}
