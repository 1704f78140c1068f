//! The spectrum of one frame on the host, for measurements that choose their own window and precision.

use realfft::RealFftPlanner;
use rustfft::num_complex::Complex;
use rustfft::{FftNum, FftPlanner};

use super::samples::Value;
use super::sums;

/// A window, with a value for each I and each Q.
#[derive(Default)]
pub struct Taper<T> {
    values: Vec<T>,
    iq: bool,
    sum: f64,
    energy: f64,
}

impl<T: Value + Into<f64>> Taper<T> {
    /// `shape` is symmetric, over positions from 0 to 1.
    pub fn new(samples: usize, iq: bool, shape: impl Fn(f64) -> f64) -> Self {
        let parts = 1 + usize::from(iq);
        let mut values = vec![T::default(); samples * parts];
        for sample in 0..samples.div_ceil(2) {
            let value = T::from_f64(shape((sample as f64 + 0.5) / samples as f64));
            values[sample * parts..][..parts].fill(value);
            values[(samples - 1 - sample) * parts..][..parts].fill(value);
        }
        let (sum, energy) = (sums::sum_by_part(&values, iq)[0], sums::dot_by_part(&values, &values, iq)[0]);
        Self { values, iq, sum, energy }
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn samples(&self) -> usize {
        self.values.len() / (1 + usize::from(self.iq))
    }

    /// The equivalent noise bandwidth, in cycles per sample.
    pub fn bandwidth(&self) -> f64 {
        self.energy / (self.sum * self.sum)
    }

    /// The DC that the taper sees in `values`: of I and of Q, or twice that of a real signal.
    pub fn mean(&self, values: &[T]) -> [T; 2] {
        sums::dot_by_part(values, &self.values, self.iq).map(|sum| T::from_f64(sum / self.sum))
    }
}

/// Plans and buffers, kept from one frame to the next.
pub struct Periodogram<T: FftNum> {
    real_plans: RealFftPlanner<T>,
    complex_plans: FftPlanner<T>,
    frame: Vec<T>,
    bins: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: FftNum> Default for Periodogram<T> {
    fn default() -> Self {
        let (frame, bins, scratch) = Default::default();
        Self { real_plans: RealFftPlanner::new(), complex_plans: FftPlanner::new(), frame, bins, scratch }
    }
}

impl<T: FftNum + Value + Into<f64>> Periodogram<T> {
    /// Adds the spectrum of `values`, less `dc` and padded to `fft` samples, to `powers`. The bins are in the
    /// displayed order, and add up to the mean of |x|² under the taper.
    pub fn add_to(&mut self, powers: &mut [f64], values: &[T], dc: [T; 2], taper: &Taper<T>, fft: usize) {
        let Self { frame, bins, scratch, .. } = self;
        let scale = (taper.energy * fft as f64).recip();
        if taper.iq {
            let pairs = values.as_chunks().0.iter().zip(taper.values.as_chunks::<2>().0);
            bins.clear();
            bins.extend(pairs.map(|(&[i, q], &[gain, _])| Complex::new(i - dc[0], q - dc[1]) * gain));
            bins.resize(fft, Complex::default());
            let plan = self.complex_plans.plan_fft_forward(fft);
            scratch.resize(plan.get_inplace_scratch_len(), Complex::default());
            plan.process_with_scratch(bins, scratch);
            let (below, above) = powers.split_at_mut(fft / 2);
            add_powers(below, &bins[fft / 2..], scale);
            add_powers(above, &bins[..fft / 2], scale);
        } else {
            frame.clear();
            frame.extend(values.iter().zip(&taper.values).map(|(&value, &gain)| (value - dc[0]) * gain));
            frame.resize(fft, T::default());
            let plan = self.real_plans.plan_fft_forward(fft);
            bins.resize(plan.complex_len(), Complex::default());
            scratch.resize(plan.get_scratch_len(), Complex::default());
            plan.process_with_scratch(frame, bins, scratch).expect("the buffers have the plan's lengths");
            // All bins but those at DC and Nyquist also stand for their mirror images.
            let last = fft / 2;
            for (range, copies) in [(0..1, 1.0), (1..last, 2.0), (last..last + 1, 1.0)] {
                add_powers(&mut powers[range.clone()], &bins[range], copies * scale);
            }
        }
    }
}

fn add_powers<T: Copy + Into<f64>>(powers: &mut [f64], bins: &[Complex<T>], scale: f64) {
    for (power, bin) in powers.iter_mut().zip(bins) {
        let (re, im): (f64, f64) = (bin.re.into(), bin.im.into());
        *power += (re * re + im * im) * scale;
    }
}
