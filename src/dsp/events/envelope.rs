//! A patch's exact ends and peak, from the envelope of its own frequencies.

use std::ops::Range;

use parking_lot::Mutex;
use rustfft::num_complex::Complex32;
use rustfft::{FftDirection, FftPlanner};

use super::Samples;
use super::patches::Patch;
use super::scale::Scale;
use crate::dsp::band_power::Fade;

/// An event begins and ends where its envelope is this part of its peak power, 25 dB down.
const EDGE: f32 = 0.003;
/// In noise, it does so where the envelope is so many times the power beside the event.
const ABOVE_NOISE: f32 = 2.5;

pub struct Outline {
    pub samples: Range<u64>,
    pub peak_power: f32,
}

/// The power of the envelope around one column.
struct Envelope {
    column: u64,
    first: u64,
    power: Vec<f32>,
    highest: f32,
}

/// Outlines the patches of one scale of one channel, on any number of threads.
pub struct Tracer {
    scale: Scale,
    channel: usize,
    fade: Fade,
    plans: Mutex<FftPlanner<f32>>,
}

impl Tracer {
    pub fn new(scale: Scale, channel: usize) -> Self {
        Self { scale, channel, fade: Fade::new(scale.fft), plans: Mutex::new(FftPlanner::new()) }
    }

    /// Where samples are no longer there, the patch's own columns and power stand in.
    pub fn outline(&self, patch: &Patch, input: &dyn Samples) -> Outline {
        let (scale, columns) = (&self.scale, patch.columns());
        let mut wanted =
            vec![columns.start, patch.strongest.0.clamp(columns.start, columns.end - 1), columns.end - 1];
        wanted.dedup();
        let envelopes: Vec<_> =
            wanted.iter().filter_map(|&column| self.envelope(patch, column, input)).collect();
        let peak_power = envelopes.iter().map(|envelope| envelope.highest).reduce(f32::max);
        let peak_power = peak_power.unwrap_or(patch.strongest.1);
        let at = |column: u64| envelopes.iter().find(|envelope| envelope.column == column);
        let start = at(columns.start).map_or(columns.start * scale.column_samples as u64, |envelope| {
            envelope.first + rise(envelope.power.iter().copied(), scale.fft, envelope.highest, peak_power)
        });
        let end = at(columns.end - 1).map_or(columns.end * scale.column_samples as u64, |envelope| {
            let end = envelope.first + envelope.power.len() as u64;
            end - rise(envelope.power.iter().rev().copied(), scale.fft, envelope.highest, peak_power)
        });
        Outline { samples: start.min(end)..end.max(start + 1), peak_power }
    }

    /// Covers the column's frames, and a frame's length on each side.
    fn envelope(&self, patch: &Patch, column: u64, input: &dyn Samples) -> Option<Envelope> {
        let scale = &self.scale;
        let (start, readable) = (column * scale.column_samples as u64, input.readable());
        let around = |margin: usize| {
            start.saturating_sub((margin + scale.hop()) as u64).max(readable.start)
                ..(start + (scale.column_samples + margin) as u64).min(readable.end)
        };
        let (kept, read) = (around(scale.fft), around(2 * scale.fft));
        let values = input.read(self.channel, read.clone()).filter(|_| readable.contains(&start))?;
        let mut signal = self.fade.apply(&values, scale.layout.format.iq);
        let len = signal.len();
        let size = len.next_multiple_of(scale.fft.max(len.next_power_of_two() / 4));
        signal.resize(size, Complex32::ZERO);
        let [forward, inverse] =
            [FftDirection::Forward, FftDirection::Inverse].map(|way| self.plans.lock().plan_fft(size, way));
        forward.process(&mut signal);
        keep_patch(&mut signal, scale, patch);
        inverse.process(&mut signal);
        let inside = &signal[(kept.start - read.start) as usize..(kept.end - read.start) as usize];
        let power: Vec<f32> = inside.iter().map(Complex32::norm_sqr).collect();
        let highest = power.iter().copied().fold(0.0, f32::max);
        Some(Envelope { column, first: kept.start, power, highest })
    }
}

/// Keeps the frequencies of a patch's bins, with soft edges. A real signal becomes its analytic one.
fn keep_patch(spectrum: &mut [Complex32], scale: &Scale, patch: &Patch) {
    let (size, iq) = (spectrum.len(), scale.layout.format.iq);
    let (per_bin, gain) = (size / scale.fft, if iq { 1.0 } else { 2.0 } / size as f32);
    let has = |bin: usize| {
        let own = if iq { (bin + scale.fft / 2) % scale.fft } else { bin };
        f32::from(patch.power.get(own).is_some_and(|&power| power > 0.0))
    };
    for (bin, values) in spectrum.chunks_mut(per_bin).enumerate() {
        let (here, next) = if iq || bin < scale.fft / 2 { (has(bin), has(bin + 1)) } else { (0.0, 0.0) };
        if here == next {
            values.iter_mut().for_each(|value| *value *= gain * here);
            continue;
        }
        for (index, value) in values.iter_mut().enumerate() {
            let between = index as f32 / per_bin as f32;
            *value *= gain * (2.0 * (here * (1.0 - between) + next * between)).min(1.0);
        }
    }
}

/// How many powers come before the event. The first `quiet` of them lie outside it, and none is above `highest`.
///
/// That is the point up to which they fall shortest of a level between the background and the event.
fn rise(powers: impl Iterator<Item = f32> + Clone, quiet: usize, highest: f32, peak: f32) -> u64 {
    let background = powers.clone().take(quiet).sum::<f32>() / quiet as f32;
    let level = (peak * EDGE).max(background * ABOVE_NOISE).min(highest / 4.0);
    let (mut sum, mut lowest, mut before) = (0.0, 0.0, 0);
    for (count, power) in (1..).zip(powers.take_while(|&power| power < highest)) {
        sum += f64::from(power - level);
        if sum < lowest {
            (lowest, before) = (sum, count);
        }
    }
    before
}
