//! One signal of a spec, checked against the rate and ready to be computed.

use std::f64::consts::TAU;

use super::chunk::{CHUNK, Chunk, Oscillator, RAMP, Values, map, sin_turns};
use super::spec::{Shape, Signal, Unit};
use super::{noise, square};
use crate::signal::units::{db_to_power, format_hz};
use crate::source::ENDLESS;

/// A sweep fades in and out over this share of its period, so that it starts again with no click.
const SWEEP_FADE: f64 = 0.005;
/// A burst does so over this share of its length.
const BURST_FADE: f64 = 0.25;
/// Gaussian noise passes five times its RMS once in two million samples.
const NOISE_CREST: f64 = 5.0;
/// A square wave with no aliases overshoots, at most to its fundamental's peak.
const SQUARE_CREST: f64 = 4.0 / std::f64::consts::PI;

pub struct Voice {
    wave: Wave,
    amplitude: f64,
}

enum Wave {
    Sine(Oscillator),
    Square(Oscillator),
    /// `depth_turns` is the largest lead of the phase.
    Fm {
        carrier: Oscillator,
        modulation: Oscillator,
        depth_turns: f64,
    },
    /// Frequencies are in turns for each sample, and `rise` is their change for each sample.
    Sweep {
        gate: Gate,
        start: f64,
        rise: f64,
    },
    /// The frequency grows by e^`growth` for each sample; `grown` is that, less 1, across a chunk.
    LogSweep {
        gate: Gate,
        start: f64,
        growth: f64,
        grown: Box<Values>,
    },
    Bursts {
        gate: Gate,
        tone: Oscillator,
    },
    Impulses(Gate),
    White,
    Pink,
}

impl Voice {
    /// The voices whose sum is the signal.
    pub fn of(signal: &Signal, rate_hz: f64, iq: bool) -> Result<Vec<Self>, String> {
        let values = signal.values_at(rate_hz);
        let (lowest_hz, highest_hz) = (if iq { -rate_hz / 2.0 } else { 0.0 }, rate_hz / 2.0);
        let in_band = |name: &str, hz: f64| {
            let [hz_text, low, high] = [hz, lowest_hz, highest_hz].map(|hz| format_hz(hz, 1e-3));
            let fits = (lowest_hz..=highest_hz).contains(&hz);
            fits.then_some(())
                .ok_or_else(|| format!("the {name} of {hz_text} is outside this rate's {low} to {high}"))
        };
        for (value, parameter) in values.iter().zip(signal.parameters()) {
            if parameter.unit == Unit::Hz {
                in_band(parameter.name, *value)?;
            }
        }
        let amplitude = db_to_power(signal.level_dbfs).sqrt();
        let oscillator = |hz: f64| Oscillator::new(hz, rate_hz);
        let sine =
            |hz: f64, share: f64| Self { wave: Wave::Sine(oscillator(hz)), amplitude: share * amplitude };
        let wave = match (signal.shape, &values[..]) {
            (Shape::Sine | Shape::Tones, all_hz) => {
                return Ok(all_hz.iter().map(|hz| sine(*hz, 1.0)).collect());
            }
            (Shape::Am, &[carrier_hz, modulation_hz]) => {
                let [lower_hz, upper_hz] = [carrier_hz - modulation_hz, carrier_hz + modulation_hz];
                in_band("sideband", lower_hz).and(in_band("sideband", upper_hz))?;
                return Ok(vec![sine(lower_hz, 0.25), sine(carrier_hz, 1.0), sine(upper_hz, 0.25)]);
            }
            (Shape::Square, &[hz]) if (hz / rate_hz).abs() < 1e-12 => {
                return Err("the frequency must not be 0".into());
            }
            (Shape::Square, &[hz]) => Wave::Square(oscillator(hz)),
            (Shape::Fm, &[_, modulation_hz, _]) if modulation_hz / rate_hz < 1e-12 => {
                return Err("the modulation must be above 0 Hz".into());
            }
            (Shape::Fm, &[carrier_hz, modulation_hz, deviation_hz]) => {
                in_band("swing", carrier_hz - deviation_hz)
                    .and(in_band("swing", carrier_hz + deviation_hz))?;
                let depth_turns = deviation_hz / modulation_hz / TAU;
                Wave::Fm {
                    carrier: oscillator(carrier_hz),
                    modulation: oscillator(modulation_hz),
                    depth_turns,
                }
            }
            (Shape::Sweep | Shape::LogSweep, &[start_hz, end_hz, period_s]) => {
                let gate = Gate::new([period_s, period_s, 0.0], SWEEP_FADE, rate_hz)?;
                sweep(signal.shape, gate, start_hz / rate_hz, end_hz / rate_hz)?
            }
            (Shape::Bursts, &[hz, length_s, period_s, delay_s]) => Wave::Bursts {
                gate: Gate::new([length_s, period_s, delay_s], BURST_FADE, rate_hz)?,
                tone: oscillator(hz),
            },
            (Shape::Impulses, &[period_s, delay_s]) => {
                Wave::Impulses(Gate::new([rate_hz.recip(), period_s, delay_s], 0.0, rate_hz)?)
            }
            (Shape::White, _) => Wave::White,
            (Shape::Pink, _) => Wave::Pink,
            _ => return Ok(Vec::new()),
        };
        Ok(vec![Self { wave, amplitude }])
    }

    /// Each channel has noise of its own, and all else in common.
    pub fn is_noise(&self) -> bool {
        matches!(self.wave, Wave::White | Wave::Pink)
    }

    /// The largest magnitude to expect.
    pub fn peak(&self) -> f64 {
        match self.wave {
            Wave::White | Wave::Pink => NOISE_CREST * self.amplitude,
            Wave::Square(_) => SQUARE_CREST * self.amplitude,
            _ => self.amplitude,
        }
    }

    #[inline(always)]
    pub fn add_to(&self, chunk: &mut Chunk, seed: u64) {
        let (first, amplitude) = (chunk.first, self.amplitude);
        match &self.wave {
            Wave::Sine(tone) => chunk.add_wave(&tone.turns_from(first), &[amplitude; CHUNK]),
            Wave::Square(tone) => square::add(chunk, *tone, amplitude),
            Wave::Fm { carrier, modulation, depth_turns } => {
                let mut turns = carrier.turns_from(first);
                for (turns, modulation) in turns.iter_mut().zip(&modulation.turns_from(first)) {
                    *turns += depth_turns * sin_turns(*modulation);
                }
                chunk.add_wave(&turns, &[amplitude; CHUNK]);
            }
            Wave::Sweep { gate, start, rise } => {
                for age in gate.ages_at(first) {
                    let (turns, step) = ((age * (start + 0.5 * rise * age)).fract(), start + rise * age);
                    let turns = map(&RAMP, |index| turns + index * (step + 0.5 * rise * index));
                    chunk.add_wave(&turns, &gate.envelope(age, amplitude));
                }
            }
            Wave::LogSweep { gate, start, growth, grown } => {
                for age in gate.ages_at(first) {
                    let (scale, so_far) = (start / growth, libm::expm1(growth * age));
                    let turns = (scale * so_far).fract();
                    let turns = map(grown, |grown| turns + scale * (1.0 + so_far) * grown);
                    chunk.add_wave(&turns, &gate.envelope(age, amplitude));
                }
            }
            Wave::Bursts { gate, tone } => {
                for age in gate.ages_at(first) {
                    chunk.add_wave(
                        &map(&RAMP, |index| (age + index) * tone.step_turns),
                        &gate.envelope(age, amplitude),
                    );
                }
            }
            Wave::Impulses(gate) => gate.ages_at(first).for_each(|age| chunk.i[-age as usize] += amplitude),
            Wave::White => noise::add_white(chunk, seed, amplitude),
            Wave::Pink => noise::add_pink(chunk, seed, amplitude),
        }
    }
}

fn sweep(shape: Shape, gate: Gate, start: f64, end: f64) -> Result<Wave, String> {
    let samples = gate.period as f64;
    if shape == Shape::Sweep || start == end {
        return Ok(Wave::Sweep { gate, start, rise: (end - start) / samples });
    }
    let growth = libm::log(end / start) / samples;
    if !growth.is_finite() {
        return Err("a log sweep can't touch or cross 0 Hz".into());
    }
    if growth.abs() > 1.0 / 16.0 {
        return Err("the period is too short for a log sweep so wide".into());
    }
    Ok(Wave::LogSweep {
        gate,
        start,
        growth,
        grown: Box::new(map(&RAMP, |index| libm::expm1(growth * index))),
    })
}

/// Opens for `length` samples in each `period`, first at sample `delay`.
#[derive(Clone, Copy)]
struct Gate {
    length: u64,
    period: u64,
    delay: u64,
    fade: f64,
}

impl Gate {
    fn new(length_period_delay_s: [f64; 3], fade_share: f64, rate_hz: f64) -> Result<Self, String> {
        let [length, period, delay] =
            length_period_delay_s.map(|s| ((s * rate_hz).round() as u64).min(ENDLESS));
        match (length, period) {
            (_, 0) => Err("the period is shorter than a sample".into()),
            (0, _) => Err("the length is shorter than a sample".into()),
            _ if length > period => Err("the length is more than the period".into()),
            _ => Ok(Self { length, period, delay, fade: (fade_share * length as f64).max(0.5) }),
        }
    }

    /// For each opening that touches the chunk at `first`, how many samples before `first` it began.
    fn ages_at(self, first: u64) -> impl Iterator<Item = f64> {
        let over = (first + 1).saturating_sub(self.delay + self.length).div_ceil(self.period);
        let starts = (over..).map(move |opening| self.delay + opening * self.period);
        starts
            .take_while(move |start| *start < first + CHUNK as u64)
            .map(move |start| (first as i64 - start as i64) as f64)
    }

    /// Across that chunk: 0 outside the opening, with raised-cosine edges.
    #[inline(always)]
    fn envelope(self, age: f64, amplitude: f64) -> Values {
        let (middle, per_fade) = (self.length as f64 / 2.0, self.fade.recip());
        if age >= self.fade && age + CHUNK as f64 + self.fade <= self.length as f64 {
            return [amplitude; CHUNK];
        }
        map(&RAMP, |index| {
            let from_edge = middle - (age + index + 0.5 - middle).abs();
            amplitude * sin_turns(0.25 * (from_edge * per_fade).clamp(0.0, 1.0)).powi(2)
        })
    }
}
