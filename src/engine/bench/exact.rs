//! The right answers for the last channel of a recording that repeats, in float64.

use std::f64::consts::TAU;
use std::ops::Range;

use anyhow::Result;
use itertools::Itertools;
use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;

use crate::dsp::transform::Transform;
use crate::dsp::window;
use crate::dsp::zoom::{Stage, ZoomFilter};
use crate::signal::settings::Reduce;
use crate::source::{Recording, read_channel};

/// A value this far under the strongest is in a null of the noise, where accuracy has a floor and no decibels.
const WEAKEST_COMPARED: f64 = 1e-4;

/// One period.
pub(super) struct Exact {
    samples: Vec<Complex64>,
    iq: bool,
}

impl Exact {
    pub fn of(recording: &dyn Recording, period: usize) -> Result<Self> {
        let layout = recording.info().layout;
        let values = read_channel(recording, layout.channels - 1, 0..period as u64)?;
        let pair = |parts: &[f64]| Complex64::new(parts[0], *parts.get(1).unwrap_or(&0.0));
        Ok(Self { samples: values.chunks(layout.format.parts()).map(pair).collect(), iq: layout.format.iq })
    }

    fn place(&self, sample: i64) -> usize {
        sample.rem_euclid(self.samples.len() as i64) as usize
    }

    /// The peak or the sum of each bin's power, over frames that are centred on multiples of the hop.
    pub fn spectrum(&self, transform: &Transform, frames: Range<u64>, reduce: Reduce) -> Vec<f64> {
        let (size, gains) = (transform.fft, window::samples(transform.window, transform.fft));
        let (fft, sum) = (FftPlanner::new().plan_fft_forward(size), gains.iter().sum::<f64>());
        let mut totals = vec![0.0; if self.iq { size } else { size / 2 + 1 }];
        let starts = frames.map(|frame| self.place(frame as i64 * transform.hop as i64 - size as i64 / 2));
        for (start, times) in starts.counts() {
            let windowed = |n: usize| self.samples[self.place((start + n) as i64)] * gains[n] / sum;
            let mut points = (0..size).map(windowed).collect_vec();
            fft.process(&mut points);
            for (bin, total) in totals.iter_mut().enumerate() {
                let power = match bin {
                    _ if self.iq => points[bin ^ (size / 2)].norm_sqr(),
                    _ => points[bin].norm_sqr() * if bin.is_multiple_of(size / 2) { 1.0 } else { 4.0 },
                };
                *total =
                    if reduce == Reduce::Peak { power.max(*total) } else { *total + power * times as f64 };
            }
        }
        totals
    }

    /// The power of one of the filter's outputs.
    pub fn filtered(&self, filter: &ZoomFilter, output: u64) -> f64 {
        self.after(&filter.stages, filter.step, output as i64).norm_sqr()
    }

    fn after(&self, stages: &[Stage], step: u64, output: i64) -> Complex64 {
        let Some((Stage { decimation, taps }, earlier)) = stages.split_last() else {
            let turns = (output as u64).wrapping_mul(step) as f64 / 2f64.powi(64);
            return self.samples[self.place(output)] * Complex64::cis(-TAU * turns);
        };
        let first = output * *decimation as i64 - taps.len() as i64 / 2;
        taps.iter().zip(first..).map(|(&tap, input)| self.after(earlier, step, input) * f64::from(tap)).sum()
    }
}

/// The largest difference between two lists of powers. Infinite if they can't be compared.
pub(super) fn worst_error_db(got: &[f32], want: &[f64]) -> f64 {
    let floor = want.iter().fold(0.0, |most, &power| power.max(most)) * WEAKEST_COMPARED;
    let compared = got.iter().zip(want).filter(|(_, want)| **want > floor);
    let errors = compared.map(|(&got, want)| (10.0 * (f64::from(got) / want).log10()).abs());
    errors.max_by(f64::total_cmp).filter(|_| got.len() == want.len()).unwrap_or(f64::INFINITY)
}
