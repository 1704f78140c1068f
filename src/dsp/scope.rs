//! An edge trigger, and the band-limited signal between the samples.

use std::f64::consts::PI;

use crate::signal::settings::Edge;

/// The samples on each side that [`between`] weighs. It is true to 0.1% up to 0.4 of the rate.
pub const REACH: usize = 16;
/// Each halves the doubt about a crossing's place, down to 1/65536 of a sample.
const HALVINGS: usize = 16;

/// The signal at a fractional index, with silence beyond its ends.
pub fn between(values: &[f32], position: f64) -> f32 {
    let (whole, fraction) = (position.floor() as i64, position - position.floor());
    let value =
        |index: i64| usize::try_from(index).ok().and_then(|index| values.get(index)).map_or(0.0, |v| *v);
    if fraction == 0.0 {
        return value(whole);
    }
    let term = |step: i64| {
        let distance = fraction - step as f64;
        let taper = (1.0 - (distance / REACH as f64).powi(2)).powi(4);
        f64::from(value(whole + step)) * taper / if step % 2 == 0 { distance } else { -distance }
    };
    ((PI * fraction).sin() / PI * (1 - REACH as i64..=REACH as i64).map(term).sum::<f64>()) as f32
}

/// Where the signal crosses `level`, between the sample at `index` and the one before it.
pub fn crossing(values: &[f32], index: usize, level: f32, edge: Edge) -> f64 {
    let (mut before, mut after) = (index as f64 - 1.0, index as f64);
    for _ in 0..HALVINGS {
        let middle = (before + after) / 2.0;
        let has_crossed = (between(values, middle) >= level) == (edge == Edge::Rising);
        *(if has_crossed { &mut after } else { &mut before }) = middle;
    }
    (before + after) / 2.0
}

/// Finds edges in samples that come in order.
pub struct Trigger {
    /// -1 turns a falling edge into a rising one.
    sign: f32,
    level: f32,
    /// The signal must have been this far on the other side, or noise on the opposite edge would trigger.
    hysteresis: f32,
    hold_off_samples: u64,
    is_armed: bool,
    quiet_until: u64,
}

impl Trigger {
    pub fn new(level: f32, edge: Edge, hysteresis: f32, hold_off_samples: u64) -> Self {
        let sign = if edge == Edge::Rising { 1.0 } else { -1.0 };
        Self { sign, level: sign * level, hysteresis, hold_off_samples, is_armed: false, quiet_until: 0 }
    }

    /// Whether this sample is the first at or past the level.
    #[inline]
    pub fn fires(&mut self, sample: u64, value: f32) -> bool {
        let value = self.sign * value;
        if !(self.is_armed && value >= self.level) {
            self.is_armed |= value < self.level - self.hysteresis;
            return false;
        }
        self.is_armed = false;
        let fires = sample >= self.quiet_until;
        if fires {
            self.quiet_until = sample + self.hold_off_samples;
        }
        fires
    }
}
