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
/// Places of an edge between two samples that have a row in the table.
const FINENESS: usize = 512;
/// Where the filter is 6 dB down, as a share of the rate.
const CUTOFF: f64 = 0.465;
const KAISER_BETA: f64 = 13.0;

/// What turns a plain step into the filter's, at the samples around it. Each row is for a step that comes a little
/// longer before the middle one.
static RINGING: LazyLock<Vec<[f64; 2 * REACH]>> = LazyLock::new(|| {
    let mut tail_areas = vec![0.0; REACH * FINENESS + 1];
    for entry in (0..REACH * FINENESS).rev() {
        let distance = (entry as f64 + 0.5) / FINENESS as f64;
        let taper = window::at(Window::Kaiser(KAISER_BETA), 0.5 + 0.5 * distance / REACH as f64);
        tail_areas[entry] = tail_areas[entry + 1] + taper * (2.0 * PI * CUTOFF * distance).sin() / distance;
    }
    let ringing = |row: usize, sample: usize| {
        let shortfall =
            tail_areas[(sample * FINENESS + row).abs_diff(REACH * FINENESS)] / (2.0 * tail_areas[0]);
        if sample < REACH { shortfall } else { -shortfall }
    };
    (0..=FINENESS).map(|row| std::array::from_fn(|sample| ringing(row, sample))).collect()
});

/// As IQ, I leads Q by a quarter of a period.
#[inline(always)]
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

#[inline(always)]
fn add_real(values: &mut Values, first_turns: f64, step_turns: f64, amplitude: f64) {
    let level_after = |edge: i64| if edge % 2 == 0 { amplitude } else { -amplitude };
    let edge_before = |index: f64| (2.0 * (first_turns + index * step_turns)).floor() as i64;
    let edges = edge_before(-(REACH as f64))..=edge_before((CHUNK + REACH) as f64);
    let position = |edge: i64| (edge as f64 / 2.0 - first_turns) / step_turns;
    let index_from = |position: f64| position.ceil().clamp(0.0, CHUNK as f64) as usize;
    for edge in edges {
        let (at, level) = (position(edge), level_after(edge));
        for value in &mut values[index_from(at)..index_from(position(edge + 1))] {
            *value += level;
        }
        let first = at.ceil() - REACH as f64;
        let near = index_from(first)..index_from(first + 2.0 * REACH as f64);
        let skipped = ((near.start as f64 - first) as usize).min(2 * REACH);
        let place = (at.ceil() - at) * FINENESS as f64;
        let row = (place as usize).min(FINENESS - 1);
        let rows = RINGING[row][skipped..].iter().zip(&RINGING[row + 1][skipped..]);
        for (value, (low, high)) in values[near].iter_mut().zip(rows) {
            *value += 2.0 * level * (low + (high - low) * (place - row as f64));
        }
    }
}
