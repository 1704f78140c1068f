//! Loudness and true peak as in EBU R 128, by the `ebur128` crate.

use std::collections::VecDeque;

use ebur128::{Channel, EbuR128, Mode};

use crate::signal::units::{db_to_power, power_to_db};
use crate::signal::{Layout, Reading};

/// Momentary and short-term loudness are read this often, so that a burst of 400 ms reads in full anywhere.
const STEP_MS: u32 = 10;
const MOMENTARY_STEPS: usize = 40;
const SHORT_TERM_STEPS: usize = 300;
/// Below this the K filter's shelf has no room.
const LOWEST_RATE_HZ: f64 = 8000.0;
const GATE_LUFS: f64 = -70.0;
const GATED: &str = "it is never above the gate at -70 LUFS";

#[derive(Clone, Debug, PartialEq)]
pub struct Loudness {
    pub integrated_lufs: Reading<f64>,
    pub range_lu: Reading<f64>,
    /// Of the last 400 ms.
    pub momentary_lufs: Reading<f64>,
    /// Of the last 3 s.
    pub short_term_lufs: Reading<f64>,
    pub max_momentary_lufs: Reading<f64>,
    pub max_short_term_lufs: Reading<f64>,
}

/// How the gates remember what they have heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Every block's loudness: exact, for 0.3 MB an hour.
    Blocks,
    /// Counts in steps of 0.1 LU: of a fixed size.
    Histogram,
}

pub struct LoudnessMeter {
    meter: EbuR128,
    step_values: usize,
    /// The values that the current step still lacks.
    lacking: usize,
    /// The power of each of the last steps, the newest first.
    steps: VecDeque<f64>,
    max_momentary: f64,
    max_short_term: f64,
}

impl LoudnessMeter {
    /// `speaker_mask` is a WAV file's channel mask, if the speakers are known.
    pub fn new(layout: Layout, rate_hz: f64, speaker_mask: Option<u32>, memory: Memory) -> Reading<Self> {
        let history = if memory == Memory::Histogram { Mode::HISTOGRAM } else { Mode::empty() };
        let mut meter = meter(layout, rate_hz, Mode::I | Mode::LRA | history)?;
        meter
            .set_channel_map(&speakers(layout.channels, speaker_mask))
            .expect("there is a speaker for each channel");
        let step_values = (meter.rate() * STEP_MS / 1000) as usize * layout.channels;
        let steps = VecDeque::with_capacity(SHORT_TERM_STEPS);
        Ok(Self { meter, step_values, lacking: step_values, steps, max_momentary: 0.0, max_short_term: 0.0 })
    }

    /// Whole samples of all channels, interleaved.
    pub fn add(&mut self, mut values: &[f32]) {
        while !values.is_empty() {
            let (now, later) = values.split_at(values.len().min(self.lacking));
            self.meter.add_frames_f32(now).expect("the samples are whole");
            (self.lacking, values) = (self.lacking - now.len(), later);
            if self.lacking == 0 {
                self.lacking = self.step_values;
                self.steps.truncate(SHORT_TERM_STEPS - 1);
                self.steps.push_front(self.meter.loudness_window(STEP_MS).map_or(0.0, db_to_power));
                self.max_momentary = self.max_momentary.max(self.power_of_last(MOMENTARY_STEPS));
                self.max_short_term = self.max_short_term.max(self.power_of_last(SHORT_TERM_STEPS));
            }
        }
    }

    fn power_of_last(&self, steps: usize) -> f64 {
        self.steps.iter().take(steps).sum::<f64>() / steps as f64
    }

    pub fn read(&self) -> Loudness {
        let after = |steps: usize, why: &'static str| {
            move |power: f64| match power {
                _ if self.steps.len() < steps => Err(why),
                0.0 => Err("the signal is silent"),
                _ => Ok(power_to_db(power)),
            }
        };
        let momentary = after(MOMENTARY_STEPS, "it takes 0.4 s of sound");
        let short_term = after(SHORT_TERM_STEPS, "it takes 3 s of sound");
        let (max_momentary_lufs, max_short_term_lufs) =
            (momentary(self.max_momentary), short_term(self.max_short_term));
        let gated = |max_lufs: Reading<f64>, value: Result<f64, ebur128::Error>| {
            let is_heard = max_lufs? >= GATE_LUFS;
            value.ok().filter(|value| is_heard && value.is_finite()).ok_or(GATED)
        };
        Loudness {
            integrated_lufs: gated(max_momentary_lufs, self.meter.loudness_global()),
            range_lu: gated(max_short_term_lufs, self.meter.loudness_range()),
            momentary_lufs: momentary(self.power_of_last(MOMENTARY_STEPS)),
            short_term_lufs: short_term(self.power_of_last(SHORT_TERM_STEPS)),
            max_momentary_lufs,
            max_short_term_lufs,
        }
    }
}

/// The highest value between the samples, of any channel. Apart from the loudness, so that each can have a core.
pub struct TruePeakMeter(EbuR128);

impl TruePeakMeter {
    pub fn new(layout: Layout, rate_hz: f64) -> Reading<Self> {
        meter(layout, rate_hz, Mode::TRUE_PEAK).map(Self)
    }

    /// Whole samples of all channels, interleaved.
    pub fn add(&mut self, values: &[f32]) {
        self.0.add_frames_f32(values).expect("the samples are whole");
    }

    pub fn dbtp(&self) -> f64 {
        let peaks = (0..self.0.channels()).filter_map(|channel| self.0.true_peak(channel).ok());
        power_to_db(peaks.fold(0.0, f64::max).powi(2))
    }
}

fn meter(layout: Layout, rate_hz: f64, mode: Mode) -> Reading<EbuR128> {
    if layout.format.iq {
        return Err("it is defined for sound, and this signal is IQ");
    }
    let meter = EbuR128::new(layout.channels as u32, rate_hz.round() as u32, mode).ok();
    meter.filter(|_| rate_hz >= LOWEST_RATE_HZ).ok_or("it takes up to 64 channels, at 8 kHz to 2.8224 MHz")
}

/// The speakers, as far as their weights in ITU-R BS.1770 go: 1.41 at the sides, 0 for LFE and 1 elsewhere.
fn speakers(channels: usize, mask: Option<u32>) -> Vec<Channel> {
    const LFE: u32 = 0x8;
    const BACK: u32 = 0x30;
    const SIDES: u32 = 0x600;
    // Quadraphonic, 5.0, 5.1 and 7.1.
    let usual = [(4, 0x33), (5, 0x37), (6, 0x3f), (8, 0x63f)].into_iter().find(|usual| usual.0 == channels);
    let mask = mask.filter(|&mask| mask != 0).or(usual.map(|usual| usual.1)).unwrap_or(0);
    // With no speakers at the sides, those called "back" are the surrounds.
    let surrounds = if mask & SIDES == 0 { BACK } else { SIDES };
    let stated = (0..u32::BITS).map(|bit| 1 << bit).filter(|speaker| mask & speaker != 0);
    let speaker = |speaker: u32| match speaker {
        LFE => Channel::Unused,
        _ if speaker & surrounds != 0 => Channel::LeftSurround,
        _ => Channel::Center,
    };
    stated.chain(std::iter::repeat(0)).take(channels).map(speaker).collect()
}
