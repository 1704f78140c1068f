//! The mean power of a short stretch within a band. A frame is longer than such a stretch, and would smear it.

use std::ops::Range;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use super::window;
use crate::signal::settings::Window;

/// Complex samples that fade in and out over `fade` of them, so that a steady tone doesn't splatter at their ends.
pub fn faded(values: &[f32], iq: bool, fade: usize) -> Vec<Complex32> {
    let samples = values.chunks(1 + usize::from(iq));
    let len = samples.len();
    let complex = |parts: &[f32]| Complex32::new(parts[0], *parts.get(1).unwrap_or(&0.0));
    samples.enumerate().map(|(index, parts)| complex(parts) * gain(index, len, fade) as f32).collect()
}

fn gain(index: usize, len: usize, fade: usize) -> f64 {
    let (from_end, fade) = (index.min(len - 1 - index), fade.min(len / 2));
    if from_end < fade { window::at(Window::Hann, (from_end as f64 + 0.5) / (2 * fade) as f64) } else { 1.0 }
}

/// The mean of |x|² over the samples `inside`, of the part of `values` that lies in `band`, in cycles a sample.
///
/// The values should reach `fade` samples further on each side. Where they don't, the outermost count for less.
pub fn within(values: &[f32], iq: bool, fade: usize, inside: Range<usize>, band: Range<f64>) -> f64 {
    let mut signal = faded(values, iq, fade);
    let (len, size, mut plans) = (signal.len(), signal.len().next_power_of_two(), FftPlanner::new());
    signal.resize(size, Complex32::ZERO);
    plans.plan_fft_forward(size).process(&mut signal);
    for (bin, value) in signal.iter_mut().enumerate() {
        let signed = bin as f64 / size as f64 - f64::from(bin >= size / 2);
        let is_kept = (band.start..=band.end).contains(&if iq { signed } else { signed.abs() });
        *value *= f32::from(is_kept) / size as f32;
    }
    plans.plan_fft_inverse(size).process(&mut signal);
    let weight: f64 = inside.clone().map(|index| gain(index, len, fade).powi(2)).sum();
    signal[inside].iter().map(|value| f64::from(value.norm_sqr())).sum::<f64>() / weight
}
