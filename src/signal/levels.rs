//! What is known of a stretch of samples without a transform.

use bytemuck::{Pod, Zeroable};

use super::units::power_to_db;

/// The envelope and energy of some samples of one channel. Kernels write this very layout.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Levels {
    /// The sum of |x|².
    pub energy: f64,
    /// The lowest value of I and of Q. For a real signal the second means nothing.
    pub min: [f32; 2],
    /// The highest, likewise.
    pub max: [f32; 2],
    /// The highest |x|².
    pub peak_power: f32,
    /// How many values (I and Q count apart) were NaN, infinite or absurdly large, and so were taken as 0.
    pub nonfinite: u32,
}

impl Levels {
    /// The levels of no samples.
    pub const EMPTY: Self = Self {
        energy: 0.0,
        min: [f32::INFINITY; 2],
        max: [f32::NEG_INFINITY; 2],
        peak_power: 0.0,
        nonfinite: 0,
    };

    pub fn merge(&mut self, other: &Self) {
        self.energy += other.energy;
        for part in 0..2 {
            self.min[part] = self.min[part].min(other.min[part]);
            self.max[part] = self.max[part].max(other.max[part]);
        }
        self.peak_power = self.peak_power.max(other.peak_power);
        self.nonfinite = self.nonfinite.saturating_add(other.nonfinite);
    }

    pub fn peak_dbfs(&self) -> f64 {
        power_to_db(self.peak_power.into())
    }

    /// The mean power, given how many samples these levels cover.
    pub fn rms_dbfs(&self, samples: u64) -> f64 {
        power_to_db(self.energy / samples.max(1) as f64)
    }
}
