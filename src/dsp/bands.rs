//! Power in the base-10 octaves and third octaves of IEC 61260, weighted as in IEC 61672.
//!
//! - Frames overlap by half under a window whose squares add up to 1, so every sample weighs the same.
//! - Memory is one frame and one spectrum, whatever the length.

use std::f64::consts::{FRAC_PI_2, PI};

use super::periodogram::{Periodogram, Taper};
use super::sums;
use crate::signal::Reading;
use crate::signal::settings::Weighting;
use crate::signal::units::{db_to_power, power_to_db};

/// A frame is the power of two above this, which gives the third at 20 Hz six bins or more.
const FRAME_S: f64 = 1.3;
/// The samples that the frames of all channels may hold.
const FRAME_BUDGET: usize = 1 << 24;
/// A band narrower than this many bins isn't listed.
const FEWEST_BINS: f64 = 4.0;
/// The lowest centre, unless the rate is so low that this would leave under three decades.
const LOWEST_HZ: f64 = 19.0;
/// The input's two ends are faded over this part of a frame, about 40 ms, or the cut would splatter.
const FADE_PARTS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Bands {
    pub weighting: Weighting,
    pub thirds: Vec<BandLevel>,
    pub octaves: Vec<BandLevel>,
    /// The weighted level of everything but DC.
    pub total_dbfs: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BandLevel {
    /// The exact centre: 1000·10^(n/10) Hz.
    pub center_hz: f64,
    pub rms_dbfs: Reading<f64>,
}

impl BandLevel {
    /// The round number that the band goes by, as 31.5 or 1250.
    pub fn nominal_hz(&self) -> f64 {
        const PREFERRED: [f64; 10] = [1.0, 1.25, 1.6, 2.0, 2.5, 3.15, 4.0, 5.0, 6.3, 8.0];
        let number = (10.0 * self.center_hz.log10()).round() as i32;
        PREFERRED[number.rem_euclid(10) as usize] * 10f64.powi(number.div_euclid(10))
    }
}

/// The factor by which a weighting multiplies power at a frequency.
pub fn weight(weighting: Weighting, hz: f64) -> f64 {
    const POLES_HZ: [f64; 4] = [20.598997, 107.65265, 737.86223, 12194.217];
    let unscaled = |hz: f64| {
        let [low, second, third, high] = POLES_HZ.map(|pole_hz| hz * hz / (hz * hz + pole_hz * pole_hz));
        let c = (low * (1.0 - high)).powi(2);
        match weighting {
            Weighting::A => c * second * third,
            Weighting::C => c,
            Weighting::Z => 1.0,
        }
    };
    unscaled(hz) / unscaled(1000.0)
}

/// The window and plan, which any number of channels may share.
pub struct Tools {
    rate_hz: f64,
    taper: Taper<f32>,
    periodogram: Periodogram<f32>,
}

impl Tools {
    pub fn new(rate_hz: f64, channels: usize) -> Self {
        let wanted = ((FRAME_S * rate_hz) as usize).clamp(1 << 16, 1 << 20).next_power_of_two();
        let fft = wanted.min(FRAME_BUDGET / channels.next_power_of_two());
        let vorbis = |position: f64| (FRAC_PI_2 * (PI * position).sin().powi(2)).sin();
        Self { rate_hz, taper: Taper::new(fft, false, vorbis), periodogram: Periodogram::default() }
    }

    fn fft(&self) -> usize {
        self.taper.samples()
    }
}

/// Measures one real channel.
#[derive(Default)]
pub struct BandMeter {
    pending: Vec<f32>,
    /// The mean of the first frame, taken from every sample so that DC makes no step at the ends.
    dc: Option<f32>,
    powers: Vec<f64>,
    samples: u64,
    /// How many samples' worth of weight the fades took.
    faded: f64,
}

impl BandMeter {
    pub fn add(&mut self, mut values: &[f32], tools: &mut Tools) {
        self.samples += values.len() as u64;
        // The newest samples wait, since they may be the end, which is faded.
        let full = tools.fft() + tools.fft() / FADE_PARTS;
        while !values.is_empty() {
            let (now, later) = values.split_at(values.len().min(full - self.pending.len()));
            let dc = self.dc.unwrap_or(0.0);
            self.pending.extend(now.iter().map(|value| value - dc));
            while self.pending.len() >= full {
                self.begin(tools.fft());
                self.take_frame(tools);
            }
            values = later;
        }
    }

    pub fn finish(mut self, weighting: Weighting, tools: &mut Tools) -> Bands {
        let fft = tools.fft();
        self.begin(fft);
        let real = self.pending.len().saturating_sub(self.samples as usize);
        self.pending[real..].reverse();
        self.fade_in(real, fft);
        self.pending[real..].reverse();
        let frames = self.pending.len().div_ceil(fft / 2);
        self.pending.resize((frames + 1) * fft / 2, 0.0);
        (0..frames).for_each(|_| self.take_frame(tools));

        let (step_hz, scale) =
            (tools.rate_hz / fft as f64, (fft / 2) as f64 / (self.samples as f64 - self.faded));
        for (bin, power) in self.powers.iter_mut().enumerate() {
            *power *= scale * weight(weighting, bin as f64 * step_hz);
        }
        let total_dbfs = power_to_db(self.powers[1..].iter().sum());
        Bands { weighting, thirds: self.bands(1, tools), octaves: self.bands(3, tools), total_dbfs }
    }

    /// Prepares the first frame, once.
    fn begin(&mut self, fft: usize) {
        if self.dc.is_none() {
            let dc = (sums::sum_by_part(&self.pending, false)[0] / self.pending.len().max(1) as f64) as f32;
            self.pending.iter_mut().for_each(|value| *value -= dc);
            self.fade_in(0, fft);
            self.pending.splice(..0, std::iter::repeat_n(0.0, fft / 2));
            (self.dc, self.powers) = (Some(dc), vec![0.0; fft / 2 + 1]);
        }
    }

    /// Fades in the pending samples from `first` on, unless they open with a transient, which must count in full.
    fn fade_in(&mut self, first: usize, fft: usize) {
        let values = &mut self.pending[first..];
        let len = (fft / FADE_PARTS).min(values.len() / 4);
        let mean_square = |values: &[f32]| sums::dot(values, values) / values.len() as f64;
        if mean_square(&values[..len]) <= db_to_power(3.0) * mean_square(values) {
            for (index, value) in values[..len].iter_mut().enumerate() {
                let gain = (FRAC_PI_2 * (index as f64 + 0.5) / len as f64).sin().powi(2);
                *value *= gain as f32;
                self.faded += 1.0 - gain * gain;
            }
        }
    }

    fn take_frame(&mut self, tools: &mut Tools) {
        let fft = tools.fft();
        tools.periodogram.add_to(&mut self.powers, &self.pending[..fft], [0.0; 2], &tools.taper, fft);
        self.pending.drain(..fft / 2);
    }

    /// The bands that are `thirds` third octaves wide, up to the last whose centre is below Nyquist.
    fn bands(&self, thirds: i32, tools: &Tools) -> Vec<BandLevel> {
        let step_hz = tools.rate_hz / tools.fft() as f64;
        let edge_ratio = 10f64.powf(f64::from(thirds) / 20.0);
        let lowest_hz = (LOWEST_HZ / f64::from(thirds).sqrt()).min(tools.rate_hz / 2000.0);
        let number = |hz: f64| (10.0 * (hz / 1000.0).log10()).ceil() as i32;
        let numbers = (number(lowest_hz)..number(tools.rate_hz / 2.0)).filter(|number| number % thirds == 0);
        let band = |number: i32| {
            let center_hz = 1000.0 * 10f64.powf(f64::from(number) / 10.0);
            let (low, high) = (center_hz / edge_ratio / step_hz, center_hz * edge_ratio / step_hz);
            let is_resolved = (high - low) * self.samples as f64 >= tools.fft() as f64;
            let rms_dbfs = is_resolved.then(|| power_to_db(power_between(&self.powers, low, high)));
            let rms_dbfs = rms_dbfs.ok_or("the input is too short for a band so narrow");
            (high - low >= FEWEST_BINS).then_some(BandLevel { center_hz, rms_dbfs })
        };
        numbers.filter_map(band).collect()
    }
}

/// The power between two fractional bins. Each bin spreads over half a step to either side.
pub fn power_between<T: Copy + Into<f64>>(powers: &[T], low: f64, high: f64) -> f64 {
    let touched = powers.iter().enumerate().take((high + 1.5) as usize).skip((low + 0.5) as usize);
    let share = |bin: f64| (high.min(bin + 0.5) - low.max(bin - 0.5)).max(0.0);
    touched.map(|(bin, &power)| power.into() * share(bin as f64)).sum()
}
