//! A square wave with no aliases: the plain one, with each edge replaced by that of a steep low-pass filter.
//!
//! Harmonics are exact up to 0.43 of the rate, and aliases are 120 dB down.

use std::f64::consts::{FRAC_1_SQRT_2, PI};
use std::sync::LazyLock;

use super::chunk::{CHUNK, Chunk, Oscillator, Values};
use crate::dsp::window;
use crate::signal::settings::Window;

/// How many samples an edge rings for, on each side.
const REACH: usize = 64;
/// Entries of the table for each sample.
const FINENESS: usize = 512;
/// Where the filter is 6 dB down, as a share of the rate.
const CUTOFF: f64 = 0.465;
const KAISER_BETA: f64 = 13.0;

/// How far the filter's step still is from 1, by the distance after the edge.
static SHORTFALL: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut table = vec![0.0; REACH * FINENESS + 2];
    for entry in (0..REACH * FINENESS).rev() {
        let distance = (entry as f64 + 0.5) / FINENESS as f64;
        let taper = window::at(Window::Kaiser(KAISER_BETA), 0.5 + 0.5 * distance / REACH as f64);
        table[entry] = table[entry + 1] + taper * (2.0 * PI * CUTOFF * distance).sin() / distance;
    }
    let whole = 2.0 * table[0];
    table.iter().map(|area| area / whole).collect()
});

/// As IQ, I leads Q by a quarter of a period.
pub fn add(chunk: &mut Chunk, oscillator: Oscillator, amplitude: f64) {
    let (turns, step) = (oscillator.turns_at(chunk.first), oscillator.step_turns);
    // Time runs forwards, so a negative frequency mirrors the wave.
    let (turns, sign) = if step < 0.0 { (-turns, -1.0) } else { (turns, 1.0) };
    if chunk.iq {
        add_real(&mut chunk.i, turns + 0.25, step.abs(), amplitude * FRAC_1_SQRT_2);
        add_real(&mut chunk.q, turns, step.abs(), sign * amplitude * FRAC_1_SQRT_2);
    } else {
        add_real(&mut chunk.i, turns, step.abs(), amplitude);
    }
}

fn add_real(values: &mut Values, first_turns: f64, step_turns: f64, amplitude: f64) {
    let level_after = |edge: i64| if edge % 2 == 0 { amplitude } else { -amplitude };
    let edge_before = |index: f64| (2.0 * (first_turns + index * step_turns)).floor() as i64;
    let shortfall = &*SHORTFALL;
    let edges = edge_before(-(REACH as f64))..=edge_before((CHUNK + REACH) as f64);
    let position = |edge: i64| (edge as f64 / 2.0 - first_turns) / step_turns;
    let index_from = |position: f64| position.ceil().clamp(0.0, CHUNK as f64) as usize;
    for edge in edges {
        let (at, level) = (position(edge), level_after(edge));
        for value in &mut values[index_from(at)..index_from(position(edge + 1))] {
            *value += level;
        }
        let near = index_from(at - REACH as f64)..index_from(at + REACH as f64);
        for (index, value) in near.clone().zip(&mut values[near]) {
            let after = index as f64 - at;
            let entry = after.abs() * FINENESS as f64;
            let (low, high) = (shortfall[entry as usize], shortfall[entry as usize + 1]);
            let missing = 2.0 * level * (low + (high - low) * (entry - (entry as usize) as f64));
            *value += if after < 0.0 { missing } else { -missing };
        }
    }
}
