//! The mean power of a short stretch within a band. A frame is longer than such a stretch, and would smear it.

use std::ops::Range;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use super::window;
use crate::signal::settings::Window;

/// The gains with which a stretch fades in and out, so that a steady tone doesn't splatter at its ends.
pub struct Fade(Vec<f32>);

impl Fade {
    pub fn new(samples: usize) -> Self {
        let gain =
            |index: usize| window::at(Window::Hann, (index as f64 + 0.5) / (2 * samples) as f64) as f32;
        Self((0..samples).map(gain).collect())
    }

    /// The values as complex samples. If they are too few for this fade, they get a shorter one.
    pub fn apply(&self, values: &[f32], iq: bool) -> Vec<Complex32> {
        let mut signal: Vec<Complex32> = if iq {
            values.as_chunks().0.iter().map(|&[i, q]| Complex32::new(i, q)).collect()
        } else {
            values.iter().map(Complex32::from).collect()
        };
        let shorter = (signal.len() / 2 < self.0.len()).then(|| Self::new(signal.len() / 2));
        let Self(gains) = shorter.as_ref().unwrap_or(self);
        signal.iter_mut().zip(gains).for_each(|(sample, gain)| *sample *= gain);
        signal.iter_mut().rev().zip(gains).for_each(|(sample, gain)| *sample *= gain);
        signal
    }
}

/// The mean of |x|² over the samples `inside`, of the part of `values` that lies in `band`, in cycles a sample.
///
/// The values should reach `fade` samples further on each side. Where they don't, the outermost count for less.
pub fn within(values: &[f32], iq: bool, fade: usize, inside: Range<usize>, band: Range<f64>) -> f64 {
    let len = values.len() / (1 + usize::from(iq));
    let fade = Fade::new(fade.min(len / 2));
    let mut signal = fade.apply(values, iq);
    let (size, mut plans) = (len.next_power_of_two(), FftPlanner::new());
    signal.resize(size, Complex32::ZERO);
    plans.plan_fft_forward(size).process(&mut signal);
    for (bin, value) in signal.iter_mut().enumerate() {
        let signed = bin as f64 / size as f64 - f64::from(bin >= size / 2);
        let is_kept = (band.start..=band.end).contains(&if iq { signed } else { signed.abs() });
        *value *= f32::from(is_kept) / size as f32;
    }
    plans.plan_fft_inverse(size).process(&mut signal);
    let energy = |signal: &[Complex32]| -> f64 {
        signal[inside.clone()].iter().map(|value| f64::from(value.norm_sqr())).sum()
    };
    energy(&signal) / energy(&fade.apply(&vec![1.0; len], false))
}
