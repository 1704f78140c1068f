//! The two resolutions at which events are looked for, and what steady noise does at each.

use crate::signal::Layout;
use crate::signal::settings::Reduce;

/// Bins that are also judged as one sum, which shows a wide burst that is too weak for any single bin.
pub const GROUP_BINS: usize = 16;
/// Columns that speak for a slab, and so the fewest that one has.
pub const SLAB_PICKS: usize = 16;

/// A column of a short scale holds a whole period of mains hum, which is therefore steady.
const COLUMNS_PER_SECOND: f64 = 48.0;
/// At radio rates columns are shorter, down to this many a second.
const MOST_COLUMNS_PER_SECOND: f64 = 1000.0;
const SLAB_S: f64 = 0.7;
/// Pulses closer than this are one event, as in a keyed radio packet.
const BRIDGED_S: f64 = 0.01;
/// Bins of all channels together, which bounds the memory of the columns that wait for their background.
const MOST_BINS: usize = 1 << 16;

/// Frames of `fft` samples under a Hann window, half of them overlapping, reduced to columns.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub layout: Layout,
    pub fft: usize,
    pub reduce: Reduce,
    pub column_samples: usize,
    /// The background is estimated once for so many columns.
    pub(super) slab_columns: usize,
    /// An event goes on across so many quiet columns.
    pub(super) bridged_columns: u64,
}

impl Scale {
    /// Short frames by peak, for clicks, and long ones by mean, for what is weak and narrow.
    pub fn both(layout: Layout, rate_hz: f64) -> [Self; 2] {
        let samples = |per_second: f64| ((rate_hz / per_second) as usize).next_power_of_two();
        let column = samples(COLUMNS_PER_SECOND).clamp(64, 4096).max(samples(MOST_COLUMNS_PER_SECOND));
        let columns = |seconds: f64| (seconds * rate_hz / column as f64) as usize;
        let slab_columns = columns(SLAB_S).min(256 / layout.channels).max(SLAB_PICKS);
        let short = Self {
            layout,
            fft: (column / 4).min(256),
            reduce: Reduce::Peak,
            column_samples: column,
            slab_columns,
            bridged_columns: columns(BRIDGED_S).max(1) as u64,
        };
        let most_fft = (2 * MOST_BINS / (layout.channels * layout.format.parts())).next_power_of_two();
        let long = Self {
            fft: (16 * short.fft).min(most_fft).max(short.fft),
            reduce: Reduce::Mean,
            column_samples: 8 * column,
            slab_columns: (slab_columns / 4).max(SLAB_PICKS),
            bridged_columns: 1,
            ..short
        };
        [short, long]
    }

    pub fn hop(&self) -> usize {
        self.fft / 2
    }

    pub(super) fn frames(&self) -> usize {
        self.column_samples / self.hop()
    }

    pub(super) fn bins(&self) -> usize {
        self.layout.bins(self.fft)
    }

    /// A column's values are its bins, and then the sums of its groups.
    pub fn values(&self) -> usize {
        self.bins() + self.bins() / GROUP_BINS
    }

    pub(super) fn slab_samples(&self) -> u64 {
        (self.slab_columns * self.column_samples) as u64
    }

    pub(super) fn append_values(&self, bins: &[f32], values: &mut Vec<f32>) {
        let sum = |group: &[f32; GROUP_BINS]| {
            let fours = group.as_chunks::<4>().0;
            let [a, b, c, d] = [0, 1, 2, 3]
                .map(|lane| (fours[0][lane] + fours[1][lane]) + (fours[2][lane] + fours[3][lane]));
            (a + c) + (b + d)
        };
        values.extend_from_slice(bins);
        values.extend(bins.as_chunks().0.iter().map(sum));
    }

    /// The frequency at a place among the bins, in cycles a sample.
    pub(super) fn frequency(&self, bin: f64) -> f64 {
        bin / self.fft as f64 - if self.layout.format.iq { 0.5 } else { 0.0 }
    }

    /// What rounding to whole codes leaves in a bin: as noise, and at worst as a tone of half a code.
    pub(super) fn rounding(&self) -> [f32; 2] {
        const FLOAT_STEP: f64 = 1e-9;
        const HANN_BANDWIDTH_BINS: f64 = 1.5;
        let (format, frames) = (self.layout.format, self.frames() as f64);
        let step = if format.encoding.is_float() { FLOAT_STEP } else { format.scale() };
        let noise = 4.0 / 12.0 / format.parts() as f64 * HANN_BANDWIDTH_BINS / self.fft as f64;
        let powers = if self.reduce == Reduce::Mean {
            [noise * frames, frames / 4.0]
        } else {
            [noise * (frames.ln() + 0.4), 0.25]
        };
        powers.map(|power| (power * step * step) as f32)
    }

    /// What white noise does in a bin, and in a group.
    pub(super) fn noise(&self) -> [Noise; 2] {
        const INDEPENDENT_POWERS_IN_A_GROUP: f64 = 24.0;
        let frames = self.frames() as f64;
        let bin = match self.reduce {
            Reduce::Peak => Noise::of(|chance| -(-((-chance.tail).ln_1p() / frames).exp_m1()).ln()),
            // Frames that overlap are not quite independent.
            Reduce::Mean => Noise::of(|chance| chance.of_mean(0.9 * frames)),
        };
        [bin, Noise::of(|chance| chance.of_mean(INDEPENDENT_POWERS_IN_A_GROUP))]
    }
}

/// A probability, and the standard deviations that a normal variable exceeds as often.
#[derive(Clone, Copy)]
struct Chance {
    tail: f64,
    sigmas: f64,
}

impl Chance {
    const LOWER_QUARTILE: Self = Self { tail: 0.75, sigmas: -0.674 };
    const MEDIAN: Self = Self { tail: 0.5, sigmas: 0.0 };
    const RARE: Self = Self { tail: 1e-5, sigmas: 4.26 };
    /// A terabyte of samples has a hundredth as many values.
    const NEVER: Self = Self { tail: 1e-14, sigmas: 7.65 };

    /// The level that a mean of exponential variables exceeds, by Wilson and Hilferty's cube.
    fn of_mean(self, count: f64) -> f64 {
        (1.0 - 1.0 / (9.0 * count) + self.sigmas / (3.0 * count.sqrt())).powi(3)
    }
}

/// Ratios of power in steady noise.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    /// Of the median to the lower quartile.
    pub spread: f32,
    /// Of the threshold, which noise never reaches, to the median.
    pub margin: f32,
    /// Of the level that keeps an event going, to the threshold.
    pub sustain: f32,
}

impl Noise {
    fn of(level: impl Fn(Chance) -> f64) -> Self {
        /// A level that drifts by less is no event, however clean the signal.
        const LEAST_MARGIN: f64 = 4.0;
        let median = level(Chance::MEDIAN);
        let margin = (level(Chance::NEVER) / median).max(LEAST_MARGIN);
        Self {
            spread: (median / level(Chance::LOWER_QUARTILE)) as f32,
            margin: margin as f32,
            sustain: ((level(Chance::RARE) / median).max(LEAST_MARGIN / 2.0) / margin) as f32,
        }
    }
}
