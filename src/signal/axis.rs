//! The map between values and places along one side of a plot.

use super::settings::{Band, Scale};

/// Below this frequency the mel scale is nearly linear, and above it nearly logarithmic.
const MEL_KNEE_HZ: f64 = 700.0;

/// `low` lies at fraction 0 and `high` at fraction 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub scale: Scale,
    pub low: f64,
    pub high: f64,
}

impl Axis {
    pub fn linear(low: f64, high: f64) -> Self {
        Self { scale: Scale::Linear, low, high }
    }

    pub fn band(&self) -> Band {
        Band { low_hz: self.low, high_hz: self.high }
    }

    pub fn fraction(&self, value: f64) -> f64 {
        (self.warp(value) - self.warp(self.low)) / (self.warp(self.high) - self.warp(self.low))
    }

    pub fn value(&self, fraction: f64) -> f64 {
        let warped = self.warp(self.low) + fraction * (self.warp(self.high) - self.warp(self.low));
        match self.scale {
            Scale::Linear => warped,
            Scale::Log => warped.exp(),
            Scale::Mel => warped.exp_m1() * MEL_KNEE_HZ,
        }
    }

    /// The stretch between two fractions, moved and shortened as far as it must be to lie within `bounds`.
    pub fn part(&self, from: f64, to: f64, bounds: &Self) -> Self {
        let [from, to] = [from, to].map(|fraction| bounds.fraction(self.value(fraction)));
        if to - from >= 1.0 {
            return *bounds;
        }
        let shift = (-from).max(0.0) + (1.0 - to).min(0.0);
        Self { scale: self.scale, low: bounds.value(from + shift), high: bounds.value(to + shift) }
    }

    fn warp(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear => value,
            Scale::Log => value.max(f64::MIN_POSITIVE).ln(),
            Scale::Mel => (value / MEL_KNEE_HZ).max(f64::EPSILON - 1.0).ln_1p(),
        }
    }
}
