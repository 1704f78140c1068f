//! A power spectrum whose bins add up to the mean of |x|². Frequencies are in cycles per sample.

use std::f64::consts::LN_2;
use std::ops::Range;

use crate::dsp::periodogram::{Periodogram, Taper};
use crate::dsp::sums::median;

/// How many bins on each side of a line tell the noise under it.
const FLOOR_BINS: usize = 128;
/// How many bins, evenly spread, tell the noise of a whole spectrum.
const SAMPLED_BINS: usize = 1024;

pub struct Spectrum {
    /// NaN where a line has been cut out.
    pub powers: Vec<f64>,
    pub fft: usize,
    iq: bool,
}

impl Spectrum {
    /// The spectrum of `values` without their DC.
    pub fn of(values: &[f64], iq: bool, taper: &Taper<f64>, periodogram: &mut Periodogram<f64>) -> Self {
        let fft = taper.samples().next_power_of_two();
        let mut powers = vec![0.0; if iq { fft } else { fft / 2 + 1 }];
        periodogram.add_to(&mut powers, values, taper.mean(values), taper, fft);
        Self { powers, fft, iq }
    }

    fn dc_bin(&self) -> i64 {
        if self.iq { self.fft as i64 / 2 } else { 0 }
    }

    /// The bin nearest to a frequency, counted from DC.
    pub fn nearest(&self, frequency: f64) -> i64 {
        (frequency * self.fft as f64).round() as i64
    }

    /// Where a bin, counted from DC, is stored. The two ends of an IQ spectrum are neighbours.
    fn index(&self, bin: i64) -> Option<usize> {
        let index = bin + self.dc_bin();
        let index = if self.iq { index & (self.fft as i64 - 1) } else { index };
        usize::try_from(index).ok().filter(|&index| index < self.powers.len())
    }

    pub fn power(&self, bin: i64) -> Option<f64> {
        self.index(bin).map(|index| self.powers[index]).filter(|power| !power.is_nan())
    }

    /// The stored bins that touch a band; at least one.
    fn covering(&self, band: &Range<f64>) -> Range<usize> {
        let index =
            |frequency| ((self.nearest(frequency) + self.dc_bin()) as usize).min(self.powers.len() - 1);
        index(band.start)..index(band.end) + 1
    }

    /// The strongest bin of a band, counted from DC, and its power.
    pub fn strongest(&self, band: &Range<f64>) -> (i64, f64) {
        let range = self.covering(band);
        let mut best = (range.start, 0.0);
        for (index, &power) in range.clone().zip(&self.powers[range]) {
            if power > best.1 {
                best = (index, power);
            }
        }
        (best.0 as i64 - self.dc_bin(), best.1)
    }

    /// The power in a band.
    pub fn within(&self, band: &Range<f64>) -> f64 {
        let bins = &self.powers[self.covering(band)];
        let mean = crate::dsp::sums::sum_by_part(bins, false)[0] / bins.len() as f64;
        mean * (band.end - band.start) * self.fft as f64
    }

    /// The power of the bins within `reach` of `bin`, above a noise of `floor` in each, and its mean frequency.
    pub fn line(&self, bin: i64, reach: i64, floor: f64) -> (f64, f64) {
        let reach = reach.min(self.fft as i64 / 2 - 1);
        let (mut sum, mut moment) = (0.0, 0.0);
        for offset in -reach..=reach {
            let excess = self.power(bin + offset).map_or(0.0, |power| power - floor);
            sum += excess;
            moment += excess * offset as f64;
        }
        let offset = if sum > 0.0 { (moment / sum).clamp(-reach as f64, reach as f64) } else { 0.0 };
        (sum, (bin as f64 + offset) / self.fft as f64)
    }

    /// The mean power of a bin of noise near `bin`. Lines among the neighbours hardly change it.
    pub fn floor_near(&self, bin: i64) -> f64 {
        let sides = [-1, 1].map(|direction| {
            let outwards = (1..self.fft as i64 / 2).filter_map(|step| self.power(bin + direction * step));
            median(&mut outwards.take(FLOOR_BINS).collect::<Vec<_>>())
        });
        let (sum, count) =
            sides.iter().flatten().fold((0.0, 0.0), |(sum, count), side| (sum + side, count + 1.0));
        if count > 0.0 { median_to_mean(sum / count) } else { 0.0 }
    }

    /// The mean power of a bin of noise in a band.
    pub fn floor_of(&self, band: &Range<f64>) -> f64 {
        let bins = &self.powers[self.covering(band)];
        let mut sampled: Vec<f64> = bins.iter().copied().step_by(bins.len().div_ceil(SAMPLED_BINS)).collect();
        median(&mut sampled).map_or(0.0, median_to_mean)
    }

    /// Cuts out the bins within `reach` of `bin`, and returns where they were and what they held.
    pub fn cut(&mut self, bin: i64, reach: i64) -> Vec<(usize, f64)> {
        let present = (bin - reach..=bin + reach).filter_map(|bin| self.index(bin).zip(self.power(bin)));
        let cut: Vec<_> = present.collect();
        cut.iter().for_each(|&(index, _)| self.powers[index] = f64::NAN);
        cut
    }
}

/// The power in a bin of noise is exponentially distributed.
fn median_to_mean(median: f64) -> f64 {
    median / LN_2
}
