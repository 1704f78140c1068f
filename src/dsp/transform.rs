//! The definition of a frame and of its bins.

use super::window;
use crate::signal::settings::{Analysis, FftSize, Window};

/// Frames of `fft` samples under a window, one every `hop` samples.
///
/// A bin's power is c·|Σ gain·x·e^(-2πikn/N)|², where c is 4 for a real signal's bins between DC and Nyquist
/// and 1 elsewhere. So a full-scale sine or complex exponential on a bin has a power of 1.
#[derive(Debug)]
pub struct Transform {
    pub fft: usize,
    pub hop: usize,
    pub window: Window,
    /// The window, divided by its sum.
    pub gains: Vec<f32>,
    pub noise_bandwidth_bins: f64,
}

impl Transform {
    pub fn new(fft: FftSize, hop: usize, window: Window) -> Self {
        let samples = window::samples(window, fft.get());
        let sum: f64 = samples.iter().sum();
        Self {
            fft: fft.get(),
            hop: hop.clamp(1, fft.get()),
            window,
            gains: samples.iter().map(|w| (w / sum) as f32).collect(),
            noise_bandwidth_bins: window::noise_bandwidth_bins(&samples),
        }
    }

    pub fn of(analysis: &Analysis) -> Self {
        Self::new(analysis.fft, analysis.hop_samples(), analysis.window)
    }

    /// The resolution bandwidth: the width of the ideal filter that passes as much noise as one bin.
    pub fn bandwidth_hz(&self, rate_hz: f64) -> f64 {
        self.noise_bandwidth_bins * rate_hz / self.fft as f64
    }

    /// What a bin's power is multiplied by to give the mean of |x|² per hertz.
    pub fn density_factor(&self, bin: usize, iq: bool, rate_hz: f64) -> f64 {
        let sine_to_mean_square = if iq || bin == 0 || bin == self.fft / 2 { 1.0 } else { 0.5 };
        sine_to_mean_square / self.bandwidth_hz(rate_hz)
    }
}

/// Where the bins of a spectrum lie on the displayed axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BinAxis {
    pub first_hz: f64,
    pub step_hz: f64,
    pub bins: usize,
}

impl BinAxis {
    pub fn hz(&self, bin: f64) -> f64 {
        self.first_hz + bin * self.step_hz
    }

    pub fn bin(&self, hz: f64) -> f64 {
        (hz - self.first_hz) / self.step_hz
    }
}

/// The cells in which persistence counts: `rows` levels by `columns` frequencies.
///
/// Each bin of each frame adds 1 to row ⌊(dB - `low_db`) / (`high_db` - `low_db`) · `rows`⌋ of its column.
/// A level above the top row counts in that row, and one below row 0 isn't counted.
#[derive(Debug, PartialEq)]
pub struct Histogram {
    pub low_db: f32,
    pub high_db: f32,
    pub rows: usize,
    pub columns: usize,
    /// For each bin its column, never falling from one bin to the next, or [`Histogram::HIDDEN`].
    pub column_of_bin: Vec<u16>,
}

impl Histogram {
    pub const HIDDEN: u16 = u16::MAX;
}
