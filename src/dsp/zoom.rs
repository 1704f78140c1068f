//! The zoom: mix a band down to 0 Hz, filter it and decimate it.
//!
//! - The output's rate is 1.25 to 4 times the span, or the input's rate where that is less.
//! - Inside the span the gain is flat to 0.001 dB. From its edges it falls to half the output's rate, and all
//!   that lies further out is 100 dB down, so no part of the output holds an alias.
//! - The filters are symmetric and centred: they delay nothing.

use std::f64::consts::PI;

use itertools::Itertools;

use super::window;
use crate::signal::settings::Window;

/// The most input samples for one output sample.
pub const MAX_DECIMATION: f64 = 1e9;

/// The output's rate in spans. The least leaves the last filter a tenth of the rate in which to fall.
const LEAST_RATE: f64 = 1.25;
const MOST_RATE: f64 = 4.0;
/// Kaiser's estimate of a filter's length is a few decibels out for short ones, so this is above what is promised.
const STOP_BAND_DB: f64 = 108.0;
/// A stage takes about seven taps for each sample that it drops, and so many still fit the first-level cache.
const MAX_STAGE_DECIMATION: u64 = 32;
/// Every block reads its filter's reach on both sides, so a longer cascade is cut into several filters.
const MAX_REACH: usize = 1 << 17;
const PRIMES: [u64; 4] = [2, 3, 5, 7];

/// A mixer and a cascade of decimating low-pass filters.
///
/// The mixer gives x[n]·e^(-2πi·n·`step`/2^64), where n is the sample's index in the recording and the product
/// wraps, so a sample's phase doesn't depend on its block. Each stage then gives
/// y[m] = Σ taps[t]·x[m·decimation + t - (taps.len() - 1)/2], with an odd number of taps.
#[derive(Debug, PartialEq)]
pub struct ZoomFilter {
    /// The mixer's turn for each sample, in 2^-64 of a circle.
    pub step: u64,
    /// At least one. Their taps include any gain.
    pub stages: Vec<Stage>,
}

#[derive(Debug, PartialEq)]
pub struct Stage {
    pub decimation: usize,
    pub taps: Vec<f32>,
}

impl ZoomFilter {
    /// Input samples for each output sample.
    pub fn decimation(&self) -> usize {
        self.stages.iter().map(|stage| stage.decimation).product()
    }

    /// How many input samples an output sample needs on each side of its own.
    pub fn reach(&self) -> usize {
        self.stages.iter().rev().fold(0, |reach, stage| reach * stage.decimation + stage.taps.len() / 2)
    }
}

/// The filters that, run one on the output of another, take `span_hz` around `offset_hz` out of a signal.
///
/// The band must lie inside the signal's, and be at least `rate_hz / MAX_DECIMATION` wide.
pub fn design(rate_hz: f64, iq: bool, offset_hz: f64, span_hz: f64) -> Vec<ZoomFilter> {
    let total = decimation(rate_hz, span_hz);
    let out_hz = rate_hz / total as f64;
    let step = (offset_hz / rate_hz * 2f64.powi(64)) as i128 as u64;
    let (mut filters, mut filter) = (Vec::new(), ZoomFilter { step, stages: Vec::new() });
    // Half of a real tone is at the negative frequency, which is filtered out.
    let (mut stage_hz, mut gain) = (rate_hz, if iq { 1.0 } else { 2.0 });
    for decimation in stage_decimations(total) {
        // A stage need only stop what its own decimation would fold into the final output.
        let stop_hz = stage_hz / decimation as f64 - out_hz / 2.0;
        let has_room = out_hz >= LEAST_RATE * span_hz * (1.0 - 1e-9);
        let taps = if has_room { low_pass(span_hz / 2.0 / stage_hz, stop_hz / stage_hz) } else { vec![1.0] };
        if filter.reach() + filter.decimation() * (taps.len() / 2) > MAX_REACH {
            filters.push(std::mem::replace(&mut filter, ZoomFilter { step: 0, stages: Vec::new() }));
        }
        let taps = taps.iter().map(|tap| (tap * gain) as f32).collect();
        filter.stages.push(Stage { decimation: decimation as usize, taps });
        (stage_hz, gain) = (stage_hz / decimation as f64, 1.0);
    }
    filters.push(filter);
    filters
}

/// The largest product of small primes that leaves room for the span. One that gives a whole number of hertz is
/// preferred, as a WAV file needs that.
fn decimation(rate_hz: f64, span_hz: f64) -> u64 {
    let most = (rate_hz / (LEAST_RATE * span_hz)) as u64;
    let mut products = vec![1];
    for prime in PRIMES {
        let multiples = |&product: &u64| {
            std::iter::successors(Some(product), move |product| Some(product * prime))
                .take_while(move |&product| product <= most)
        };
        products = products.iter().flat_map(multiples).collect();
    }
    products.retain(|&product| rate_hz / product as f64 <= MOST_RATE * span_hz);
    products.into_iter().max_by_key(|&product| (rate_hz % product as f64 == 0.0, product)).unwrap_or(1)
}

/// Large steps first, where the filters are short for their rate. The sharp filter comes last, with the smallest.
fn stage_decimations(mut total: u64) -> Vec<u64> {
    let last = PRIMES.into_iter().find(|&prime| total.is_multiple_of(prime)).unwrap_or(1);
    total /= last;
    let mut decimations = Vec::new();
    while let Some(step) = (2..=MAX_STAGE_DECIMATION).rev().find(|&step| total.is_multiple_of(step)) {
        decimations.push(step);
        total /= step;
    }
    decimations.push(last);
    decimations
}

/// A sinc under Kaiser's window, with a gain of 1. The edges of its two bands are in cycles a sample.
pub fn low_pass(pass: f64, stop: f64) -> Vec<f64> {
    let window = Window::Kaiser(0.1102 * (STOP_BAND_DB - 8.7));
    let half = ((STOP_BAND_DB - 7.95) / (14.36 * (stop - pass)) / 2.0).ceil() as i64 + 1;
    let tap = |offset: i64| {
        let angle = PI * (pass + stop) * offset as f64;
        let sinc = if offset == 0 { 1.0 } else { angle.sin() / angle };
        sinc * window::at(window, (offset + half) as f64 / (2 * half) as f64)
    };
    let taps = (-half..=half).map(tap).collect_vec();
    let sum: f64 = taps.iter().sum();
    taps.iter().map(|tap| tap / sum).collect()
}
