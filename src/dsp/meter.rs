//! The peak, RMS and DC of one channel, and how many of its samples clip.

use super::sums;
use crate::signal::units::power_to_db;
use crate::signal::{Reading, SampleFormat};

#[derive(Clone, Debug, PartialEq)]
pub struct Meter {
    iq: bool,
    /// The format's highest value. A float clips once it is played or stored as an integer.
    ceiling: f64,
    samples: u64,
    peak_power: f64,
    energy: f64,
    sums: [f64; 2],
    clipped: u64,
}

impl Meter {
    pub fn new(format: SampleFormat) -> Self {
        let one_code = if format.encoding.is_float() { 0.0 } else { format.scale() };
        let highest = if format.zero().fract() == 0.0 { 1.0 - one_code } else { 1.0 };
        let ceiling = highest - one_code / 2.0;
        Self { iq: format.iq, ceiling, samples: 0, peak_power: 0.0, energy: 0.0, sums: [0.0; 2], clipped: 0 }
    }

    /// IQ comes as I, Q, I, Q.
    pub fn add(&mut self, values: &[f64]) {
        if self.iq {
            self.scan::<2>(values)
        } else {
            self.scan::<1>(values)
        }
        self.energy += sums::dot(values, values);
        let [i, q] = sums::sum_by_part(values, self.iq);
        self.sums = [self.sums[0] + i, self.sums[1] + q];
    }

    fn scan<const PARTS: usize>(&mut self, values: &[f64]) {
        let (samples, ceiling) = (values.as_chunks::<PARTS>().0, self.ceiling);
        // Powers are never negative, so they order as their bits do, and a maximum of integers vectorises.
        let (peak_bits, clipped) = pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                samples.iter().fold((0, 0), |(peak_bits, clipped), sample| {
                    let power: f64 = sample.iter().map(|value| value * value).sum();
                    let clips =
                        sample.iter().fold(false, |any, &value| any | (value >= ceiling) | (value <= -1.0));
                    (power.to_bits().max(peak_bits), clipped + u64::from(clips))
                })
            },
        );
        self.peak_power = self.peak_power.max(f64::from_bits(peak_bits));
        self.clipped += clipped;
        self.samples += samples.len() as u64;
    }

    pub fn peak_dbfs(&self) -> f64 {
        power_to_db(self.peak_power)
    }

    pub fn rms_dbfs(&self) -> f64 {
        power_to_db(self.energy / self.samples.max(1) as f64)
    }

    pub fn crest_db(&self) -> Reading<f64> {
        (self.energy > 0.0).then(|| self.peak_dbfs() - self.rms_dbfs()).ok_or("the signal is silent")
    }

    /// The power of the mean.
    pub fn dc_dbfs(&self) -> f64 {
        let means = self.sums[..1 + usize::from(self.iq)].iter().map(|sum| sum / self.samples.max(1) as f64);
        power_to_db(means.map(|mean| mean * mean).sum())
    }

    /// The samples at either end of the format's range, or beyond.
    pub fn clipped(&self) -> u64 {
        self.clipped
    }
}
