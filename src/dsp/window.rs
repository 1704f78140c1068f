//! Window functions.

use std::f64::consts::TAU;

use crate::signal::settings::Window;

/// The periodic window of `len` points, with its peak at `len / 2`.
pub fn samples(window: Window, len: usize) -> Vec<f64> {
    let mut values: Vec<f64> = (0..len.min(len / 2 + 1)).map(|n| at(window, n as f64 / len as f64)).collect();
    for n in values.len()..len {
        values.push(values[len - n]);
    }
    values
}

/// The window's value at `position`, which runs from 0 to 1 across it.
pub fn at(window: Window, position: f64) -> f64 {
    let terms: &[f64] = match window {
        Window::Rect => return 1.0,
        Window::Hann => &[0.5, -0.5],
        Window::Hamming => &[0.54, -0.46],
        Window::Blackman => &[0.42, -0.5, 0.08],
        Window::BlackmanHarris => &[0.35875, -0.48829, 0.14128, -0.01168],
        Window::Nuttall => &[0.3635819, -0.4891775, 0.1365995, -0.0106411],
        Window::Flattop => &[0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368],
        Window::Kaiser(beta) => {
            let offset = 2.0 * position - 1.0;
            return bessel_i0(beta * (1.0 - offset * offset).max(0.0).sqrt()) / bessel_i0(beta);
        }
    };
    terms.iter().enumerate().map(|(order, term)| term * (TAU * order as f64 * position).cos()).sum()
}

/// The equivalent noise bandwidth of a window, in bins.
pub fn noise_bandwidth_bins(samples: &[f64]) -> f64 {
    samples.len() as f64 * samples.iter().map(|w| w * w).sum::<f64>() / samples.iter().sum::<f64>().powi(2)
}

/// The modified Bessel function of order 0, by its power series, all of whose terms are positive.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > sum * 1e-17 {
        term *= x * x / (4.0 * k * k);
        sum += term;
        k += 1.0;
    }
    sum
}
