//! Many powers to decibels at once.
//!
//! - A level is within 0.0001 dB of the true one, and silence reads exactly [`FLOOR_DB`].
//! - Only IEEE addition, multiplication and division are used, so every machine gives the same bits.

use std::f32::consts::{FRAC_1_SQRT_2, LOG10_2, LOG10_E};

use super::simd::vectorised;
use crate::signal::units::{FLOOR_DB, FLOOR_POWER};

/// Fills `decibels` with the level of each power, as far as both go.
pub fn from_powers(powers: &[f32], decibels: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (decibels, &power) in decibels.iter_mut().zip(powers) {
                *decibels = from_power(power);
            }
        },
    );
}

/// The level of one power. It has no branch, so a loop over it becomes vector code.
#[inline(always)]
pub fn from_power(power: f32) -> f32 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    // power = mantissa · 2^octaves, with the mantissa between 1/√2 and √2.
    let bits = power.to_bits() as i32;
    let octaves = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> FRACTION_BITS;
    let mantissa = f32::from_bits(bits.wrapping_sub(octaves << FRACTION_BITS) as u32);
    // ln(mantissa) = 2·atanh(t), whose series needs four terms for |t| < 0.172.
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    let atanh = t * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))));
    let level = octaves as f32 * (10.0 * LOG10_2) + atanh * (20.0 * LOG10_E);
    if power > FLOOR_POWER as f32 && level > FLOOR_DB as f32 { level } else { FLOOR_DB as f32 }
}
