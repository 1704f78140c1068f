//! From the powers of bins to the unit on the level axis, and to the difference from a reference.

use std::sync::Arc;

use crate::dsp::bands::{BandLevel, Bands};
use crate::dsp::peaks::Lobe;
use crate::dsp::response;
use crate::dsp::transform::BinAxis;
use crate::signal::settings::{Points, Reference, Units, Window};
use crate::signal::units::db_to_power;

/// What a [`Converter`] is made from.
#[derive(Clone, PartialEq)]
pub struct Basis {
    pub bins: BinAxis,
    pub iq: bool,
    pub window: Window,
    pub units: Units,
    pub reference: Option<Reference>,
}

/// Powers here lack the calibration's offset, which only labels the axis.
pub struct Converter {
    pub basis: Basis,
    pub lobe: Lobe,
    /// For each bin; none if all are 1.
    gains: Option<Vec<f32>>,
    /// For each channel that was asked for, with 0 where the reference has no level.
    references: Vec<(usize, Option<Arc<[f32]>>)>,
}

impl Converter {
    pub fn new(basis: Basis) -> Self {
        let Basis { bins, iq, window, ref units, .. } = basis;
        let lobe = Lobe::new(window, if iq { bins.bins } else { 2 * (bins.bins - 1) });
        let gain = |bin: usize| {
            let density = mean_square(&basis, bin) / (lobe.noise_bandwidth_bins * bins.step_hz);
            (db_to_power(correction_db(units, bins.hz(bin as f64)))
                * if units.density { density } else { 1.0 }) as f32
        };
        let gains = (units.density || units.microphone.is_some()).then(|| (0..bins.bins).map(gain).collect());
        Self { basis, lobe, gains, references: Vec::new() }
    }

    /// The resolution bandwidth.
    pub fn bandwidth_hz(&self) -> f64 {
        self.lobe.noise_bandwidth_bins * self.basis.bins.step_hz
    }

    pub fn offset_db(&self) -> f64 {
        self.basis.units.spectrum_offset_db(self.basis.iq)
    }

    /// Corrected for the microphone, and per hertz if the units say so.
    pub fn convert(&self, powers: &Arc<[f32]>) -> Arc<[f32]> {
        let scaled = |gains: &Vec<f32>| powers.iter().zip(gains).map(|(power, gain)| power * gain).collect();
        self.gains.as_ref().map_or_else(|| powers.clone(), scaled)
    }

    /// Each bin's part of the mean of |x|², from converted powers.
    pub fn mean_squares(&self, powers: &[f32]) -> Vec<f32> {
        let factor = |bin: usize| match self.basis.units.density {
            true => self.basis.bins.step_hz,
            false => mean_square(&self.basis, bin) / self.lobe.noise_bandwidth_bins,
        };
        powers.iter().enumerate().map(|(bin, power)| power * factor(bin) as f32).collect()
    }

    /// A channel's reference as converted powers, if there is one in this unit.
    pub fn reference(&mut self, channel: usize) -> Option<Arc<[f32]>> {
        if let Some((_, known)) = self.references.iter().find(|(own, _)| *own == channel) {
            return known.clone();
        }
        let reference =
            self.basis.reference.as_ref().filter(|own| own.unit == self.basis.units.spectrum_unit());
        let powers = |points: &Points| {
            let power = |db: f64| (db_to_power(db - self.offset_db()) as f32).min(f32::MAX);
            response::trace_db(points, &self.basis.bins).map(|db| db.map_or(0.0, power)).collect()
        };
        let powers: Option<Arc<[f32]>> = reference.and_then(|own| own.points(channel)).map(powers);
        self.references.push((channel, powers.clone()));
        powers
    }
}

/// What is added to a level to make up for the microphone.
pub fn correction_db(units: &Units, hz: f64) -> f64 {
    units.microphone.as_ref().map_or(0.0, |own| -response::level_db(&own.response, hz))
}

/// Bands in the calibrated unit, each corrected for the microphone at its centre.
pub fn calibrated_bands(mut bands: Bands, units: &Units) -> Bands {
    let sum =
        |levels: &[BandLevel]| levels.iter().flat_map(|band| band.rms_dbfs).map(db_to_power).sum::<f64>();
    let before = sum(&bands.thirds);
    for band in bands.thirds.iter_mut().chain(&mut bands.octaves) {
        let gain_db = units.power_offset_db(false) + correction_db(units, band.center_hz);
        band.rms_dbfs = band.rms_dbfs.map(|db| db + gain_db);
    }
    let gain_db = (before > 0.0).then(|| 10.0 * (sum(&bands.thirds) / before).log10());
    bands.total_dbfs += gain_db.unwrap_or(units.power_offset_db(false));
    bands
}

/// What turns a bin's power into a mean square: a real sine's is half its amplitude squared.
fn mean_square(basis: &Basis, bin: usize) -> f64 {
    if basis.iq || bin == 0 || bin + 1 == basis.bins.bins { 1.0 } else { 0.5 }
}

/// Powers over those of a reference; 0 where that has none.
pub fn difference(powers: &[f32], reference: &[f32]) -> Arc<[f32]> {
    let floor = crate::signal::units::FLOOR_POWER as f32;
    let ratio = |(&power, &reference): (&f32, &f32)| {
        if reference > 0.0 { (power.max(floor) / reference).min(f32::MAX) } else { 0.0 }
    };
    powers.iter().zip(reference).map(ratio).collect()
}
