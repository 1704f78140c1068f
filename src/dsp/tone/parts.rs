//! Dividing the power of one steady frame among the tone, its harmonics and the rest.

use std::ops::Range;

use super::fit::Fit;
use super::spectrum::Spectrum;
use super::steady::Probe;
use super::{HIGHEST_HARMONIC, LEAST_PROMINENCE};
use crate::dsp::periodogram::{Periodogram, Taper};
use crate::dsp::window;
use crate::signal::settings::Window;

/// The window is e^(β(√(1 - x²) - 1)), a cheap twin of Kaiser's. With this β it leaks less than -210 dB.
const BETA: f64 = 28.0;
/// Half the width of that window's main lobe, in cycles per frame.
const LOBE_CYCLES: f64 = 10.0;
/// A drifting tone's line may be this many lobes wide.
const WIDEST_LINE_LOBES: i64 = 4;
/// In a shorter frame the lines' lobes would hide too much of the noise, so they are fitted instead.
const SHORTEST_CUT_FRAME: usize = 8192;
/// Less than this can't be told from a drift.
const FEWEST_CYCLES: f64 = 1.5;
/// With fewer cycles than this, rumble can pass for a tone, so it must be `FEW_CYCLES_SNR` above the noise.
const FEW_CYCLES: f64 = 6.0;
const FEW_CYCLES_SNR: f64 = 100.0;

/// What the frames of one signal have in common. Frequencies are in cycles per sample.
#[derive(Clone)]
pub struct Scope {
    pub iq: bool,
    /// Where the tone is sought, and noise and harmonics count.
    pub band: Range<f64>,
    /// Anything slower than this is DC that drifts.
    pub drift: f64,
}

/// Powers are means of |x|².
pub struct Parts {
    pub frequency: f64,
    pub tone: f64,
    /// From the second on, less the noise under each; `None` outside the band.
    pub harmonics: [Option<f64>; HIGHEST_HARMONIC - 1],
    /// All else, with noise in the place of the lines.
    pub rest: Spectrum,
    /// The noise near the tone, in one noise bandwidth.
    pub noise_near: f64,
    /// Of the window, in bins.
    pub bandwidth_bins: f64,
    pub lobe_bins: i64,
}

/// Windows and plans, which any number of channels may share.
#[derive(Default)]
pub struct Tools {
    periodogram: Periodogram<f64>,
    hann: Taper<f64>,
    deep: Taper<f64>,
}

impl Tools {
    /// The probe for the strongest line of a frame.
    pub(super) fn search(&mut self, values: &[f64], scope: &Scope) -> Option<Probe> {
        let spectrum = self.hann_spectrum(values, scope.iq);
        Probe::for_strongest(&spectrum, &scope.band, self.hann.samples(), scope.iq)
    }

    fn hann_spectrum(&mut self, values: &[f64], iq: bool) -> Spectrum {
        if self.hann.values().len() != values.len() {
            let samples = values.len() / (1 + usize::from(iq));
            self.hann = Taper::new(samples, iq, |position| window::at(Window::Hann, position));
        }
        Spectrum::of(values, iq, &self.hann, &mut self.periodogram)
    }

    /// Whether a line is far short of what a tone must be. One transform tells, and a fit costs a hundred.
    fn is_rumble(&mut self, values: &[f64], frequency: f64, scope: &Scope) -> bool {
        const MARGIN: f64 = 3.0;
        let (spectrum, samples) = (self.hann_spectrum(values, scope.iq), self.hann.samples());
        let bin = spectrum.nearest(frequency);
        let line = MARGIN * spectrum.line(bin, (2 * spectrum.fft).div_ceil(samples) as i64, 0.0).0;
        if frequency.abs() * samples as f64 >= FEW_CYCLES {
            // Next to Nyquist, its own lobe is all that lies on one side.
            return frequency.abs() < 0.25 && line < LEAST_PROMINENCE * spectrum.floor_near(bin);
        }
        let beyond = (HIGHEST_HARMONIC + 2) as f64 * frequency.abs();
        let rest = beyond.max(scope.band.start)..scope.band.end;
        !rest.is_empty() && line < FEW_CYCLES_SNR * spectrum.within(&rest)
    }

    /// Divides a steady frame with a tone near `frequency`, unless that doesn't stand out.
    pub(super) fn divide(&mut self, values: &[f64], frequency: f64, scope: &Scope) -> Option<Parts> {
        let parts_of_sample = 1 + usize::from(scope.iq);
        let samples = values.len() / parts_of_sample;
        let cycles = frequency.abs() * samples as f64;
        let cycles_to_nyquist = if scope.iq { f64::MAX } else { samples as f64 / 2.0 - cycles };
        let is_crowded = cycles < 3.0 * LOBE_CYCLES || cycles_to_nyquist < 1.5 * LOBE_CYCLES;
        if is_crowded && samples >= SHORTEST_CUT_FRAME && self.is_rumble(values, frequency, scope) {
            return None;
        }
        let parts = if is_crowded || samples < SHORTEST_CUT_FRAME {
            self.by_fitting(values, frequency, scope)?
        } else {
            // Frames of nearly one length share a window, for the few samples that it weighs least.
            let spare = samples % (samples.next_power_of_two() / 64);
            let kept = &values[spare / 2 * parts_of_sample..][..(samples - spare) * parts_of_sample];
            self.by_cutting(kept, frequency, scope)?
        };
        let stands_out = parts.tone > LEAST_PROMINENCE * parts.noise_near
            && parts.rest.strongest(&scope.band).1 * parts.bandwidth_bins < 2.0 * parts.tone
            && (cycles >= FEW_CYCLES || parts.tone > FEW_CYCLES_SNR * parts.rest.within(&scope.band));
        stands_out.then_some(parts)
    }

    /// The frame's whole spectrum as the rest, with nothing taken from it yet.
    fn undivided(&mut self, values: &[f64], frequency: f64, iq: bool) -> Parts {
        let samples = values.len() / (1 + usize::from(iq));
        if self.deep.values().len() != values.len() {
            let shape = |position: f64| (BETA * (2.0 * (position * (1.0 - position)).sqrt() - 1.0)).exp();
            self.deep = Taper::new(samples, iq, shape);
        }
        let rest = Spectrum::of(values, iq, &self.deep, &mut self.periodogram);
        let bandwidth_bins = self.deep.bandwidth() * rest.fft as f64;
        let lobe_bins = (LOBE_CYCLES * rest.fft as f64 / samples as f64).round() as i64;
        Parts {
            frequency,
            tone: 0.0,
            harmonics: Default::default(),
            rest,
            noise_near: 0.0,
            bandwidth_bins,
            lobe_bins,
        }
    }

    /// Cuts each line out of the spectrum. A line may be wider than the window's, so the tone may drift.
    fn by_cutting(&mut self, values: &[f64], guess: f64, scope: &Scope) -> Option<Parts> {
        let mut parts = self.undivided(values, guess, scope.iq);
        let (rest, lobe) = (&mut parts.rest, parts.lobe_bins);
        let (_, rough) = rest.line(rest.nearest(guess), lobe, 0.0);
        let bin = rest.nearest(rough);
        let widest = (WIDEST_LINE_LOBES * lobe).min(bin.abs() / 3).max(lobe);
        let reach = skirt(rest, bin, lobe, widest);
        let (_, frequency) = rest.line(bin, reach, 0.0);

        let orders = (1..=HIGHEST_HARMONIC).map(|order| order as f64 * frequency);
        let lines =
            orders.enumerate().filter(|(index, own)| *index == 0 || own.abs() <= 0.5).map(|(_, own)| {
                let bin = rest.nearest(own);
                (bin, skirt(rest, bin, lobe, widest))
            });
        let dc = (0, rest.nearest(scope.drift).min(lobe));
        let lines: Vec<(i64, i64)> = lines.chain([dc]).collect();
        let cuts: Vec<_> = lines.iter().map(|&(bin, reach)| rest.cut(bin, reach)).collect();
        let floors: Vec<f64> = lines.iter().map(|&(bin, _)| rest.floor_near(bin)).collect();
        let mut powers = Vec::new();
        for (cut, &floor) in cuts.iter().zip(&floors) {
            powers.push(cut.iter().map(|(_, power)| power - floor).sum::<f64>());
            cut.iter().for_each(|&(index, _)| rest.powers[index] = floor);
        }
        powers.pop();
        parts.noise_near = floors[0] * parts.bandwidth_bins;
        parts.with_lines(frequency, powers, scope)
    }

    /// Fits the lines to the samples, and takes the spectrum of what is left.
    fn by_fitting(&mut self, values: &[f64], guess: f64, scope: &Scope) -> Option<Parts> {
        let samples = (values.len() / (1 + usize::from(scope.iq))) as f64;
        let is_clear = |frequency: f64| {
            frequency.abs() * samples >= FEWEST_CYCLES && (scope.iq || (0.5 - frequency) * samples >= 0.25)
        };
        let fit =
            Fit::new(values, scope.iq, Some(guess).filter(|&guess| is_clear(guess))?, HIGHEST_HARMONIC)?;
        let mut parts = self.undivided(&fit.residual(), guess, scope.iq);
        parts.noise_near = parts.rest.floor_near(parts.rest.nearest(fit.frequency)) * parts.bandwidth_bins;
        let mean_square = if scope.iq { 1.0 } else { 0.5 };
        let powers = fit.amplitudes[1..].iter().map(|amplitude| mean_square * amplitude.norm_sqr());
        parts.with_lines(fit.frequency, powers, scope).filter(|parts| is_clear(parts.frequency))
    }
}

impl Parts {
    /// `powers` are those of the tone and its harmonics, in order.
    fn with_lines(
        mut self,
        frequency: f64,
        powers: impl IntoIterator<Item = f64>,
        scope: &Scope,
    ) -> Option<Self> {
        let mut powers = powers.into_iter();
        // An IQ tone at one end of the band may have been found just past the other.
        (self.frequency, self.tone) = (frequency - frequency.round() * f64::from(scope.iq), powers.next()?);
        for ((order, harmonic), power) in (2..).zip(&mut self.harmonics).zip(powers) {
            *harmonic = scope.band.contains(&(f64::from(order) * frequency)).then_some(power);
        }
        Some(self)
    }
}

/// How far a line reaches from `bin`: its lobe, and on up to `widest` while the spectrum still falls.
fn skirt(spectrum: &Spectrum, bin: i64, lobe: i64, widest: i64) -> i64 {
    let falls = |direction: i64, reach: i64| {
        let [inner, edge, outer] = [-1, 0, 1].map(|step| spectrum.power(bin + direction * (reach + step)));
        inner > edge && edge > outer
    };
    let reach = |direction| (lobe..widest).find(|&reach| !falls(direction, reach)).unwrap_or(widest);
    reach(-1).max(reach(1))
}
