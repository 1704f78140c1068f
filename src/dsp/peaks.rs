//! What markers read from a spectrum: peaks between bins, the power of a band and its occupied width.

use std::f64::consts::TAU;
use std::ops::Range;

use itertools::Itertools;
use rustfft::num_complex::Complex64;

use super::bands::power_between;
use super::window;
use crate::signal::settings::Window;

/// A peak falls by this factor (6 dB) on both sides before the spectrum rises above it.
const EXCURSION: f32 = 4.0;
/// The steps of the table over half a bin.
const STEPS: usize = 64;
/// A longer window has the same main lobe, to a thousandth of a decibel.
const MOST_POINTS: usize = 512;
/// The part of a band's power that its occupied bandwidth holds.
pub const OCCUPIED_SHARE: f64 = 0.99;

/// The main lobe of a window, from which a tone's place between bins and its true level follow exactly.
pub struct Lobe {
    /// For a tone 0 to ½ bin above a bin: that bin's gain, and the difference of its neighbours' over it.
    table: Vec<(f64, f64)>,
    pub noise_bandwidth_bins: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peak {
    pub bin: f64,
    pub power: f64,
}

impl Lobe {
    pub fn new(window: Window, fft: usize) -> Self {
        let points = window::samples(window, fft.min(MOST_POINTS));
        let gain = |bins: f64| {
            let turn = TAU * bins / points.len() as f64;
            let terms = points.iter().zip(0..).map(|(w, n)| Complex64::cis(turn * f64::from(n)) * w);
            terms.sum::<Complex64>().norm() / points.iter().sum::<f64>()
        };
        let entry = |step: usize| {
            let offset = 0.5 * step as f64 / STEPS as f64;
            (gain(offset), (gain(1.0 - offset) - gain(1.0 + offset)) / gain(offset))
        };
        Self {
            table: (0..=STEPS).map(entry).collect(),
            noise_bandwidth_bins: window::noise_bandwidth_bins(&points),
        }
    }

    /// The tone that gives a bin and its two neighbours their powers; the bin itself unless it is the highest.
    pub fn interpolate(&self, powers: &[f32], bin: usize) -> Peak {
        let plain = Peak { bin: bin as f64, power: powers[bin].into() };
        let Some(&[below, own, above]) = bin.checked_sub(1).and_then(|first| powers.get(first..first + 3))
        else {
            return plain;
        };
        // The top of a flat-top window ripples, so there the nearest bin need not be quite the highest.
        if own <= 0.99 * below.max(above) {
            return plain;
        }
        let lean = f64::from((above.sqrt() - below.sqrt()) / own.sqrt());
        let next = self.table.partition_point(|entry| entry.1 < lean.abs()).clamp(1, STEPS);
        let (from, to) = (self.table[next - 1], self.table[next]);
        let part = ((lean.abs() - from.1) / (to.1 - from.1)).clamp(0.0, 1.0);
        let offset = 0.5 * ((next - 1) as f64 + part) / STEPS as f64;
        Peak {
            bin: plain.bin + offset.copysign(lean),
            power: plain.power / (from.0 + part * (to.0 - from.0)).powi(2),
        }
    }
}

/// The bins of all peaks in a range, the strongest first.
pub fn find(powers: &[f32], bins: Range<usize>) -> Vec<usize> {
    let (mut peaks, mut valley, mut summit) = (Vec::new(), f32::INFINITY, None::<usize>);
    for (bin, &power) in powers.iter().enumerate().take(bins.end).skip(bins.start) {
        match summit {
            Some(top) if power > powers[top] => summit = Some(bin),
            Some(top) if power * EXCURSION < powers[top] => {
                peaks.push(top);
                (summit, valley) = (None, power);
            }
            Some(_) => {}
            None if power > valley * EXCURSION => summit = Some(bin),
            None => valley = valley.min(power),
        }
    }
    peaks.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
    peaks
}

/// The strongest bin within `reach` of a place, if that is on the spectrum.
pub fn strongest_near(powers: &[f32], bin: f64, reach: f64) -> Option<usize> {
    let is_inside = (-0.5..powers.len() as f64 - 0.5).contains(&bin);
    let near =
        (bin - reach).round() as usize..=((bin + reach).round() as usize).min(powers.len().checked_sub(1)?);
    let by_distance = near.sorted_by(|&a, &b| (b as f64 - bin).abs().total_cmp(&(a as f64 - bin).abs()));
    by_distance.max_by(|&a, &b| powers[a].total_cmp(&powers[b])).filter(|_| is_inside)
}

/// The fractional bins between which [`OCCUPIED_SHARE`] of the power from `low` to `high` lies, with as much
/// left out on one side as on the other.
pub fn occupied(powers: &[f32], low: f64, high: f64) -> Option<Range<f64>> {
    let total = Some(power_between(powers, low, high)).filter(|&total| total > 0.0)?;
    let edge = |share: f64| {
        let (mut from, mut left) = (low.max(-0.5), share * total);
        while from < high {
            let bin = (from + 0.5).floor();
            let (power, to) = (f64::from(*powers.get(bin as usize)?), bin + 0.5);
            if power * (to - from) >= left {
                return Some(from + left / power);
            }
            (left, from) = (left - power * (to - from), to);
        }
        None
    };
    let outside = (1.0 - OCCUPIED_SHARE) / 2.0;
    Some(edge(outside)?..edge(1.0 - outside)?)
}

/// The nearest note in equal temperament with A4 at 440 Hz, and the cents from it, as `C#5 -12¢`.
pub fn note(hz: f64) -> Option<String> {
    const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    const A4_ABOVE_C0: f64 = 57.0;
    let semitones = A4_ABOVE_C0 + 12.0 * (hz / 440.0).log2();
    let nearest = Some(semitones.round()).filter(|nearest| (0.0..126.0).contains(nearest))?;
    let cents = (100.0 * (semitones - nearest)).round() as i32;
    Some(format!("{}{} {cents:+}¢", NAMES[nearest as usize % 12], nearest as usize / 12))
}
