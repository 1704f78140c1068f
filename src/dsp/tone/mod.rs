//! The level, frequency, distortion and noise of a steady tone, in f64.
//!
//! - Samples are taken once, in order and in pieces of any size, which don't change the result.
//! - Memory is one frame and two spectra, whatever the length.
//! - Every sample is tested for steadiness. The figures are those of the longest steady stretch.

mod fit;
mod parts;
mod spectrum;
mod steady;

use std::ops::Range;

pub use parts::Tools;
use parts::{Parts, Scope};
use steady::{Probe, Run};

use super::sums;
use crate::signal::units::power_to_db;
use crate::signal::{Layout, Reading};

pub const HIGHEST_HARMONIC: usize = 10;
/// How far a tone stands above the noise in its own bin, at least: 17 dB, which noise alone never reaches.
const LEAST_PROMINENCE: f64 = 50.0;
const FEWEST_SAMPLES: usize = 32;
/// A frame is the power of two above this, so that 20 Hz is well clear of DC and of its harmonics.
const FRAME_S: f64 = 2.0;
/// The values that the frames of all channels may hold.
const FRAME_BUDGET: usize = 1 << 23;
const DRIFT_HZ: f64 = 2.0;
/// A shorter stretch is a tone only if it holds `BRIEF_SHARE` of the input's energy: speech has many such.
const BRIEF_S: f64 = 0.5;
const BRIEF_SHARE: f64 = 0.25;
/// A stretch this much weaker than another (30 dB) is the hum in its pauses, however long it lasts.
const HUM_RATIO: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub struct Tone {
    pub frequency_hz: f64,
    pub level_dbfs: f64,
    pub thd_db: Reading<f64>,
    pub snr_db: f64,
    pub sinad_db: f64,
    pub sfdr_db: f64,
    pub noise_dbfs_hz: f64,
    pub enob_bits: f64,
    /// From the second on, relative to the tone; `None` outside the band.
    pub harmonics_db: [Option<f64>; HIGHEST_HARMONIC - 1],
    /// The steady stretch, from the first sample that was added.
    pub seconds: Range<f64>,
}

/// Measures one channel. Frequencies are relative to an IQ signal's centre.
pub struct ToneMeter {
    scope: Scope,
    rate_hz: f64,
    frame_values: usize,
    frame: Vec<f64>,
    /// The index of the frame's first sample.
    position: u64,
    /// Of every sample before the frame: Σ|x|², and the sums of I and Q.
    energy: f64,
    sums: [f64; 2],
    /// The stretch that reached the end of the last frame.
    open: Option<(Stretch, Probe)>,
    best: Option<Stretch>,
}

impl ToneMeter {
    /// `band_hz` must lie within half the rate.
    pub fn new(layout: Layout, rate_hz: f64, band_hz: Range<f64>) -> Self {
        let wanted = ((FRAME_S * rate_hz) as usize).clamp(1 << 16, 1 << 20).next_power_of_two();
        let afforded = FRAME_BUDGET / layout.channels.next_power_of_two();
        let band = band_hz.start / rate_hz..band_hz.end / rate_hz;
        Self {
            scope: Scope { iq: layout.format.iq, band, drift: DRIFT_HZ / rate_hz },
            rate_hz,
            frame_values: afforded.min(wanted * layout.format.parts()),
            frame: Vec::new(),
            position: 0,
            energy: 0.0,
            sums: [0.0; 2],
            open: None,
            best: None,
        }
    }

    /// IQ comes as I, Q, I, Q.
    pub fn add(&mut self, mut values: &[f64], tools: &mut Tools) {
        while !values.is_empty() {
            let (now, later) = values.split_at(values.len().min(self.frame_values - self.frame.len()));
            self.frame.extend_from_slice(now);
            if self.frame.len() == self.frame_values {
                self.digest(false, tools);
            }
            values = later;
        }
    }

    pub fn finish(mut self, tools: &mut Tools) -> Reading<Tone> {
        if self.position == 0 && self.samples() < FEWEST_SAMPLES {
            return Err("it takes at least 32 samples");
        }
        while self.samples() >= FEWEST_SAMPLES {
            self.digest(true, tools);
        }
        self.close();
        let dc_energy: f64 =
            self.sums[..self.parts()].iter().map(|sum| sum * sum / self.position as f64).sum();
        let best = self.best.ok_or(if self.energy > 0.0 {
            "no steady tone stands out from the noise"
        } else {
            "the signal is silent"
        })?;
        let is_brief = (best.len() as f64) < BRIEF_S * self.rate_hz;
        if is_brief && best.energy() < BRIEF_SHARE * (self.energy - dc_energy) {
            return Err("no tone stays steady for half a second");
        }
        Ok(best.figures(&self.scope, self.rate_hz))
    }

    fn parts(&self) -> usize {
        1 + usize::from(self.scope.iq)
    }

    fn samples(&self) -> usize {
        self.frame.len() / self.parts()
    }

    /// Examines the frame, and drops the samples that are done with.
    fn digest(&mut self, is_last: bool, tools: &mut Tools) {
        let (samples, parts) = (self.samples(), self.parts());
        let run = self.follow(tools).or_else(|| self.search(is_last, tools));
        let done = match run {
            Some(Outcome::Measured(run)) if !(is_last && run.to_end) => run.samples.end.max(samples / 4),
            Some(Outcome::StartsAt(sample)) => sample,
            // The search's window hardly sees the last quarter.
            None if !is_last => samples - samples / 4,
            _ => samples,
        };
        let values = &self.frame[..done * parts];
        self.energy += sums::dot(values, values);
        let [i, q] = sums::sum_by_part(values, self.scope.iq);
        self.sums = [self.sums[0] + i, self.sums[1] + q];
        self.frame.drain(..done * parts);
        self.position += done as u64;
    }

    /// Lengthens the open stretch, if its tone goes on.
    fn follow(&mut self, tools: &mut Tools) -> Option<Outcome> {
        let (stretch, probe) = self.open.as_ref()?;
        let run = probe.longest_run(&self.frame).filter(|run| run.from_start)?;
        let next =
            self.measure(&run, probe, tools).filter(|next| stretch.goes_on_in(next, probe.frequency))?;
        let (stretch, probe) = self.open.as_mut()?;
        probe.frequency = next.parts.frequency;
        stretch.append(next);
        if !run.to_end {
            self.close();
        }
        Some(Outcome::Measured(run))
    }

    /// Opens a stretch for the frame's strongest tone.
    fn search(&mut self, is_last: bool, tools: &mut Tools) -> Option<Outcome> {
        self.close();
        let mut probe = tools.search(&self.frame, &self.scope)?;
        let run = probe.longest_run(&self.frame)?;
        if run.to_end && !run.from_start && !is_last && run.samples.start > self.samples() / 8 {
            return Some(Outcome::StartsAt(run.samples.start));
        }
        if !run.to_end && self.is_outdone(&run) {
            return Some(Outcome::Measured(run));
        }
        let stretch = self.measure(&run, &probe, tools)?;
        probe.frequency = stretch.parts.frequency;
        self.open = Some((stretch, probe));
        if !run.to_end {
            self.close();
        }
        Some(Outcome::Measured(run))
    }

    /// Whether a run is too short and too weak to beat the best stretch, as most notes of music are.
    fn is_outdone(&self, run: &Run) -> bool {
        let values = &self.frame[run.samples.start * self.parts()..run.samples.end * self.parts()];
        let power = sums::dot(values, values) / run.samples.len() as f64;
        let beats =
            |best: &Stretch| best.len() >= run.samples.len() as u64 && HUM_RATIO * power < best.parts.tone;
        self.best.as_ref().is_some_and(beats)
    }

    fn measure(&self, run: &Run, probe: &Probe, tools: &mut Tools) -> Option<Stretch> {
        let Range { start, end } = run.samples;
        let values = self.frame.get(start * self.parts()..end * self.parts());
        let parts = tools.divide(
            values.filter(|_| end - start >= FEWEST_SAMPLES / 2)?,
            probe.frequency,
            &self.scope,
        )?;
        let samples = self.position + start as u64..self.position + end as u64;
        Some(Stretch { samples, averaged: (end - start) as f64, parts })
    }

    fn close(&mut self) {
        if let Some((stretch, _)) = self.open.take()
            && self.best.as_ref().is_none_or(|best| stretch.beats(best))
        {
            self.best = Some(stretch);
        }
    }
}

enum Outcome {
    Measured(Run),
    /// A tone starts late in the frame, and deserves a whole one.
    StartsAt(usize),
}

/// Consecutive steady frames, and the mean of their parts.
struct Stretch {
    samples: Range<u64>,
    /// The samples behind the mean.
    averaged: f64,
    parts: Parts,
}

impl Stretch {
    fn len(&self) -> u64 {
        self.samples.end - self.samples.start
    }

    fn energy(&self) -> f64 {
        let Parts { tone, harmonics, rest, .. } = &self.parts;
        (tone + harmonics.iter().flatten().chain(&rest.powers).sum::<f64>()) * self.len() as f64
    }

    fn beats(&self, other: &Self) -> bool {
        let ratio = self.parts.tone / other.parts.tone;
        ratio > 1.0 / HUM_RATIO || (ratio > HUM_RATIO && self.len() > other.len())
    }

    /// Whether the next frame has the same level, to 0.1 dB and what noise explains, and nearly the last frequency.
    fn goes_on_in(&self, next: &Self, last_frequency: f64) -> bool {
        const LEVEL_SLACK: f64 = 0.023;
        const NOISE_SIGMAS: f64 = 8.0;
        const CLOCK_SLACK: f64 = 1e-4;
        let Parts { frequency, tone, noise_near, .. } = next.parts;
        (tone / self.parts.tone - 1.0).abs() <= LEVEL_SLACK + NOISE_SIGMAS * (noise_near / tone).sqrt()
            && (frequency - last_frequency).abs() <= 1.0 / next.averaged + CLOCK_SLACK * frequency.abs()
    }

    /// A last, short frame has coarser bins, and only lengthens the stretch.
    fn append(&mut self, next: Self) {
        self.samples.end = next.samples.end;
        let (own, theirs) = (&mut self.parts, next.parts);
        if own.rest.fft != theirs.rest.fft {
            return;
        }
        self.averaged += next.averaged;
        let share = next.averaged / self.averaged;
        let blend = |own: &mut f64, theirs: f64| *own += share * (theirs - *own);
        blend(&mut own.frequency, theirs.frequency);
        blend(&mut own.tone, theirs.tone);
        blend(&mut own.bandwidth_bins, theirs.bandwidth_bins);
        own.lobe_bins = own.lobe_bins.max(theirs.lobe_bins);
        for (own, theirs) in own.harmonics.iter_mut().zip(theirs.harmonics) {
            own.iter_mut().zip(theirs).for_each(|(own, theirs)| blend(own, theirs));
        }
        own.rest.powers.iter_mut().zip(theirs.rest.powers).for_each(|(own, theirs)| blend(own, theirs));
    }

    fn figures(&self, scope: &Scope, rate_hz: f64) -> Tone {
        let Parts { frequency, tone, harmonics, rest, bandwidth_bins, lobe_bins, .. } = &self.parts;
        let (noise, width) = (rest.within(&scope.band), scope.band.end - scope.band.start);
        // No line can be told from the noise that one bin lets through.
        let faintest = noise / (width * rest.fft as f64) * bandwidth_bins;
        let distortion: f64 = harmonics.iter().flatten().map(|power| power.max(0.0)).sum();
        let (bin, peak) = rest.strongest(&scope.band);
        let spur = rest.line(bin, *lobe_bins, rest.floor_near(bin)).0.max(peak * bandwidth_bins);
        let below_tone = |power: f64| power_to_db(power / tone);
        let level_dbfs = power_to_db(if scope.iq { *tone } else { 2.0 * tone });
        let sinad_db = -below_tone(noise + distortion);
        Tone {
            frequency_hz: frequency * rate_hz,
            level_dbfs,
            thd_db: harmonics
                .iter()
                .any(Option::is_some)
                .then(|| below_tone(distortion.max(faintest)))
                .ok_or("no harmonic lies in the band"),
            snr_db: -below_tone(noise),
            sinad_db,
            sfdr_db: -below_tone(harmonics.iter().flatten().copied().fold(spur, f64::max)),
            noise_dbfs_hz: power_to_db(noise / (width * rate_hz)),
            // An ideal converter's full-scale SINAD is 1.5·4^bits.
            enob_bits: (sinad_db - level_dbfs - power_to_db(1.5)) / power_to_db(4.0),
            harmonics_db: harmonics.map(|power| power.map(|power| below_tone(power.max(faintest)))),
            seconds: self.samples.start as f64 / rate_hz..self.samples.end as f64 / rate_hz,
        }
    }
}
