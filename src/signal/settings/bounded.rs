//! Numbers that can't leave their range.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::signal::units::parse_number;

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Bounded<const MIN: u32, const MAX: u32>(u32);

impl<const MIN: u32, const MAX: u32> Bounded<MIN, MAX> {
    pub const RANGE: RangeInclusive<usize> = MIN as usize..=MAX as usize;

    /// The nearest value in range.
    pub fn clamped(value: usize) -> Self {
        Self(value.clamp(MIN as usize, MAX as usize) as u32)
    }

    pub const fn get(self) -> usize {
        self.0 as usize
    }

    fn refusal() -> String {
        format!("it must be a whole number from {MIN} to {MAX}")
    }
}

impl<const MIN: u32, const MAX: u32> TryFrom<i64> for Bounded<MIN, MAX> {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        u32::try_from(value)
            .ok()
            .filter(|value| (MIN..=MAX).contains(value))
            .map(Self)
            .ok_or_else(Self::refusal)
    }
}

impl<const MIN: u32, const MAX: u32> FromStr for Bounded<MIN, MAX> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse::<i64>().map_err(|_| Self::refusal())?.try_into()
    }
}

impl<const MIN: u32, const MAX: u32> fmt::Display for Bounded<MIN, MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A time in seconds, finite and not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

impl Seconds {
    pub const fn get(self) -> f64 {
        self.0
    }

    /// The nearest whole number of samples.
    pub fn samples(self, rate_hz: f64) -> u64 {
        ((self.0 * rate_hz).round() as u64).min(crate::signal::limits::MAX_SAMPLES)
    }

    pub fn of(samples: u64, rate_hz: f64) -> Self {
        Self(samples as f64 / rate_hz)
    }
}

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        if seconds.is_finite() && seconds >= 0.0 {
            Ok(Self(seconds))
        } else {
            Err("it must be a number of seconds, 0 or more".into())
        }
    }
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_number(text)?.try_into()
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
