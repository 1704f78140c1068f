//! Gaussian noise that can be read at any sample: its randomness is a hash of the seed, the channel and the index.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, TAU};
use std::sync::LazyLock;

use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

use super::chunk::{CHUNK, Chunk, RAMP, Values, map, sin_turns};

/// Output number `index` of the SplitMix64 generator.
#[inline(always)]
pub fn hash(seed: u64, index: u64) -> u64 {
    let bits = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Strictly between 0 and 1.
#[inline(always)]
fn uniform(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / (1u64 << 32) as f64
}

/// The natural logarithm of a number from 0 to 1, within a millionth of itself.
#[inline(always)]
fn ln(x: f64) -> f64 {
    let exponent = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64) >> 52;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    f64::from(exponent as i32) * LN_2 + ratio * series
}

/// Adds a pair of Gaussian values at each index, by the method of Box and Muller.
#[inline(always)]
fn add_gaussian(seed: u64, first: u64, deviation: f64, left: &mut [f64], right: &mut [f64]) {
    for (index, (left, right)) in left.iter_mut().zip(right).enumerate() {
        let bits = hash(seed, first + index as u64);
        let radius = deviation * (-2.0 * ln(uniform((bits >> 32) as u32))).sqrt();
        let turns = uniform(bits as u32);
        *left += radius * sin_turns(turns);
        *right += radius * sin_turns(turns + 0.25);
    }
}

#[inline(always)]
pub fn add_white(chunk: &mut Chunk, seed: u64, rms: f64) {
    if chunk.iq {
        add_gaussian(seed, chunk.first, rms * FRAC_1_SQRT_2, &mut chunk.i, &mut chunk.q);
    } else {
        let (left, right) = chunk.i.split_at_mut(CHUNK / 2);
        add_gaussian(seed, chunk.first, rms, left, right);
    }
}

const LOOP_SAMPLES: usize = 1 << 18;
/// Pink noise starts at this bin of the loop, 2.9 Hz at 48 kHz. Without a limit its power would have none.
const LOWEST_BIN: usize = 16;
/// Long enough that the fades smear only the lowest bins.
const FADE_SAMPLES: u64 = 1 << 15;

/// I and Q of a loop whose spectrum is exactly 1/f, each with an RMS of 1, and a chunk of overlap.
static PINK_LOOP: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    let bin = |index: usize| {
        let distance = index.min(LOOP_SAMPLES - index);
        let magnitude = if distance < LOWEST_BIN { 0.0 } else { (distance as f32).sqrt().recip() };
        Complex32::from_polar(magnitude, (TAU * uniform(hash(0, index as u64) as u32)) as f32)
    };
    let mut samples: Vec<Complex32> = (0..LOOP_SAMPLES).map(bin).collect();
    FftPlanner::new().plan_fft_inverse(LOOP_SAMPLES).process(&mut samples);
    [|sample: &Complex32| sample.re, |sample: &Complex32| sample.im].map(|part| {
        let power = samples.iter().map(|sample| f64::from(part(sample)).powi(2)).sum::<f64>();
        let gain = (LOOP_SAMPLES as f64 / power).sqrt() as f32;
        samples.iter().cycle().take(LOOP_SAMPLES + CHUNK).map(|sample| gain * part(sample)).collect()
    })
});

/// Two places that are heard together lie at least a quarter of the loop apart. Near ones would make a comb filter.
fn place_in_loop(seed: u64, place: u64) -> u64 {
    let stride = LOOP_SAMPLES as u64 / 2 + FADE_SAMPLES;
    let jitter = hash(seed, place) % (LOOP_SAMPLES as u64 / 4);
    hash(seed, u64::MAX).wrapping_add(place.wrapping_mul(stride)).wrapping_add(jitter)
}

/// Fades, at constant power, from one random place of the loop to the next, so it never repeats.
#[inline(always)]
pub fn add_pink(chunk: &mut Chunk, seed: u64, rms: f64) {
    let (fade, within) = (chunk.first / FADE_SAMPLES, chunk.first % FADE_SAMPLES);
    let (parts, deviation): (&mut [&mut Values], f64) = if chunk.iq {
        (&mut [&mut chunk.i, &mut chunk.q], rms * FRAC_1_SQRT_2)
    } else {
        (&mut [&mut chunk.i], rms)
    };
    for (place, age) in [(fade, within + FADE_SAMPLES), (fade + 1, within)] {
        let gains =
            map(&RAMP, |index| deviation * sin_turns((age as f64 + index) * (0.25 / FADE_SAMPLES as f64)));
        let start = place_in_loop(seed, place).wrapping_add(age) as usize % LOOP_SAMPLES;
        for (part, noise) in parts.iter_mut().zip(&*PINK_LOOP) {
            for ((value, noise), gain) in part.iter_mut().zip(&noise[start..]).zip(&gains) {
                *value += gain * f64::from(*noise);
            }
        }
    }
}
