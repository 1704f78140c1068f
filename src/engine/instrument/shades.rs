//! Counts as shades on a logarithmic scale, on which a single hit among billions is still seen.

use crate::dsp::decibels;
use crate::signal::units::db_to_power;

/// The shade of one hit, of 255: well off the background in every colour map.
pub const ONE_HIT: u8 = 80;
/// A hit that has faded to this part of itself is gone.
const FADED: f32 = 0.05;

/// A picture of how often something occurred, with its top row first. Shade 0 is never.
pub struct Shades {
    pub width: usize,
    pub height: usize,
    pub shades: Vec<u8>,
    /// The share that [`ONE_HIT`] stands for. The last shade is 0 dB.
    pub lowest_db: f32,
}

impl Shades {
    /// `cells` are each a count, and its share of what counts as "always". `rarest` is the share of one hit.
    pub fn new(width: usize, cells: impl Iterator<Item = (f32, f32)>, rarest: f64) -> Self {
        let lowest_db = decibels::from_power(rarest as f32).min(-10.0);
        let shade = |(count, share): (f32, f32)| match count {
            ..FADED => 0,
            ..1.0 => (f32::from(ONE_HIT) * count.sqrt()) as u8,
            _ => {
                let fraction = (1.0 - decibels::from_power(share) / lowest_db).clamp(0.0, 1.0);
                ONE_HIT + (fraction * f32::from(u8::MAX - ONE_HIT) + 0.5) as u8
            }
        };
        let shades: Vec<u8> = cells.map(shade).collect();
        Self { width, height: shades.len() / width.max(1), shades, lowest_db }
    }

    /// For each column, the middle of its highest hit, as a fraction of the height. 0 if it has none.
    pub fn crest(&self) -> Vec<f32> {
        let mut crest = vec![0.0; self.width];
        for (row, shades) in self.shades.chunks(self.width).rev().enumerate() {
            let up = (row as f32 + 0.5) / self.height as f32;
            crest
                .iter_mut()
                .zip(shades)
                .filter(|(_, shade)| **shade >= ONE_HIT)
                .for_each(|(own, _)| *own = up);
        }
        crest
    }

    /// The share at some fractions of the way across and up, to a few percent. Less than one hit is none.
    pub fn share_at(&self, [across, up]: [f64; 2]) -> f64 {
        let index = |fraction: f64, count: usize| ((fraction * count as f64) as usize).min(count - 1);
        let shade = self.shades[index(1.0 - up, self.height) * self.width + index(across, self.width)];
        let below = f64::from(u8::MAX - shade) / f64::from(u8::MAX - ONE_HIT);
        if shade < ONE_HIT { 0.0 } else { db_to_power(below * f64::from(self.lowest_db)) }
    }
}
