//! The piece in which signals are computed, and the arithmetic on it.
//!
//! Chunks start at multiples of their length, so a sample's bits don't depend on the read that asks for it. The
//! functions here are plain sums and products, which the compiler vectorises and every processor rounds alike.

use std::f64::consts::TAU;

pub const CHUNK: usize = 256;

pub type Values = [f64; CHUNK];

/// 0, 1, 2 and so on.
pub const RAMP: Values = {
    let (mut ramp, mut index) = ([0.0; CHUNK], 0);
    while index < CHUNK {
        ramp[index] = index as f64;
        index += 1;
    }
    ramp
};

/// Samples of one channel.
#[derive(Clone)]
pub struct Chunk {
    /// The index of the first.
    pub first: u64,
    pub iq: bool,
    pub i: Values,
    /// Unused for a real signal.
    pub q: Values,
}

impl Chunk {
    pub fn silent(first: u64, iq: bool) -> Self {
        Self { first, iq, i: [0.0; CHUNK], q: [0.0; CHUNK] }
    }

    /// Adds a sine, or a complex exponential, of the given phases in turns and amplitudes.
    #[inline(always)]
    pub fn add_wave(&mut self, turns: &Values, amplitudes: &Values) {
        let sine = if self.iq { &mut self.q } else { &mut self.i };
        for index in 0..CHUNK {
            sine[index] += amplitudes[index] * sin_turns(turns[index]);
        }
        if self.iq {
            for index in 0..CHUNK {
                self.i[index] += amplitudes[index] * sin_turns(turns[index] + 0.25);
            }
        }
    }
}

/// `of` each value.
#[inline(always)]
pub fn map(values: &Values, of: impl Fn(f64) -> f64) -> Values {
    let mut mapped = *values;
    for value in &mut mapped {
        *value = of(*value);
    }
    mapped
}

/// The sine of an angle in turns, within 1e-13.
#[inline(always)]
pub fn sin_turns(turns: f64) -> f64 {
    /// Adding this leaves no bits for a fraction, so it rounds.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    /// Taylor's series, highest power first.
    const TERMS: [f64; 9] = {
        let (mut terms, mut order) = ([TAU; 9], 1);
        while order < 9 {
            terms[8 - order] = -terms[9 - order] * TAU * TAU / (2 * order * (2 * order + 1)) as f64;
            order += 1;
        }
        terms
    };
    let near_zero = turns - ((turns + ROUNDER) - ROUNDER);
    let quarter = (0.25 - (near_zero.abs() - 0.25).abs()).copysign(near_zero);
    let square = quarter * quarter;
    quarter * TERMS[1..].iter().fold(TERMS[0], |sum, term| sum * square + term)
}

/// A steady frequency, whose phase is exact at any sample.
#[derive(Clone, Copy)]
pub struct Oscillator {
    /// In 2^-128 of a turn for each sample.
    exact_step: u128,
    pub step_turns: f64,
}

impl Oscillator {
    const TURN: f64 = u128::MAX as f64;

    /// `hz` must be within half the rate.
    pub fn new(hz: f64, rate_hz: f64) -> Self {
        let step_turns = hz / rate_hz;
        let rounded_off = (-step_turns).mul_add(rate_hz, hz) / rate_hz;
        let exact_step = ((step_turns * Self::TURN) as i128).wrapping_add((rounded_off * Self::TURN) as i128);
        Self { exact_step: exact_step as u128, step_turns }
    }

    /// From 0 to 1.
    pub fn turns_at(self, sample: u64) -> f64 {
        (self.exact_step.wrapping_mul(sample.into()) >> 64) as u64 as f64 / u64::MAX as f64
    }

    #[inline(always)]
    pub fn turns_from(self, first: u64) -> Values {
        let start = self.turns_at(first);
        map(&RAMP, |index| start + index * self.step_turns)
    }
}
