//! What is played, sample by sample, with no clock and no device.
//!
//! Sound comes in passages, each of which fades in and out. A seek, a loop, new settings, a pause, the end, and a
//! live input that runs dry all end one passage, so none of them clicks. A loop's period is its length, to a sample.

use std::sync::Arc;

use rustfft::num_complex::Complex32;

use super::Listening;
use super::tuner::Tuner;
use crate::signal::units::db_to_power;
use crate::source::Recording;

/// Long enough to make no click, and short enough to be missed.
const FADE_S: f64 = 0.006;
/// How far behind a growing recording's end a passage starts: the output's queues, and a piece from the input.
const LIVE_MARGIN_S: f64 = 0.4;

pub struct Performer {
    recording: Arc<dyn Recording>,
    output_hz: f64,
    fade_samples: usize,
    listening: Listening,
    tuner: Tuner,
    /// The tuner was made for other settings.
    is_stale: bool,
    /// In the recording's samples.
    position: f64,
    sought: Option<u64>,
    is_stopping: bool,
    passage: Option<Passage>,
    gain: f32,
}

/// Counted in samples of sound.
struct Passage {
    played: usize,
    /// Where it ends, once it is fading out.
    end: Option<usize>,
}

/// What [`Performer::render`] made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rendered {
    /// So many samples, the first from this position in the recording, each `step` after the last.
    Sound {
        samples: usize,
        position: f64,
        step: f64,
    },
    /// The recording must grow first.
    Starved,
    Ended,
}

impl Performer {
    pub fn new(recording: Arc<dyn Recording>, from: u64, listening: Listening, output_hz: f64) -> Self {
        Self {
            tuner: Tuner::new(recording.clone(), &listening, output_hz),
            recording,
            output_hz,
            fade_samples: (FADE_S * output_hz).ceil() as usize,
            gain: gain_of(&listening),
            listening,
            is_stale: false,
            position: from as f64,
            sought: Some(from),
            is_stopping: false,
            passage: None,
        }
    }

    pub fn seek(&mut self, sample: u64) {
        self.sought = Some(sample);
    }

    pub fn listen(&mut self, listening: Listening) {
        let Listening { volume_db, ref repeat, .. } = listening;
        self.is_stale |=
            listening != Listening { volume_db, repeat: repeat.clone(), ..self.listening.clone() };
        self.listening = listening;
    }

    /// Fades out and ends.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }

    /// The sound is still that from before a seek.
    pub fn is_seeking(&self) -> bool {
        self.sought.is_some()
    }

    pub fn is_audible(&self) -> bool {
        self.tuner.is_audible()
    }

    /// Puts up to `most` samples in `out`, the left ear real and the right imaginary. With no `out`, they pass unheard.
    pub fn render(&mut self, most: usize, out: Option<&mut Vec<Complex32>>) -> anyhow::Result<Rendered> {
        if self.passage.is_none()
            && let Some(hindrance) = self.prepare_passage()
        {
            return Ok(hindrance);
        }
        let (left, fade) = (self.samples_left(), self.fade_samples);
        let is_cut = self.is_stopping || self.is_stale || self.sought.is_some() || self.is_before_its_start();
        let passage = self.passage.get_or_insert(Passage { played: 0, end: None });
        if passage.end.is_none() && (is_cut || left <= fade) {
            // A limit that has jumped closer still leaves time to fade.
            let is_sudden = is_cut || left < fade && passage.played > 0;
            passage.end = Some(passage.played + if is_sudden { fade } else { left.max(1) });
        }
        let (first, end) = (passage.played, passage.end);
        let samples = end.map_or_else(|| left - fade, |end| end - first).min(most);
        passage.played += samples;
        self.passage.take_if(|passage| passage.end == Some(passage.played));
        let (position, step) = (self.position, self.tuner.step);
        self.position += samples as f64 * step;
        if let Some(out) = out {
            out.resize(samples, Complex32::ZERO);
            self.tuner.render(position, out);
            self.shape(out, first, end);
        }
        self.tuner.take_error().map_or(Ok(Rendered::Sound { samples, position, step }), Err)
    }

    /// Applies the fades and the volume to the samples of a passage from `first` on.
    fn shape(&mut self, sound: &mut [Complex32], first: usize, end: Option<usize>) {
        let (wanted_gain, per_sample) = (gain_of(&self.listening), (self.fade_samples as f32).recip());
        let faded = |samples: usize| {
            let share = (samples as f32 * per_sample).min(1.0);
            share * share * (3.0 - 2.0 * share)
        };
        for (index, sample) in (first..).zip(sound) {
            self.gain += (wanted_gain - self.gain) * per_sample;
            *sample *= self.gain * faded(index) * end.map_or(1.0, |end| faded(end - index));
        }
    }

    /// Takes up what was asked for during the last passage. Returns why there is no next one, if there isn't.
    fn prepare_passage(&mut self) -> Option<Rendered> {
        if self.is_stopping {
            return Some(Rendered::Ended);
        }
        if std::mem::take(&mut self.is_stale) {
            self.tuner = Tuner::new(self.recording.clone(), &self.listening, self.output_hz);
        }
        let extent = self.recording.extent();
        let margin = LIVE_MARGIN_S * self.output_hz;
        if let Some(sample) = self.sought.take() {
            self.position = sample as f64;
            if extent.is_growing() && self.recording.info().live {
                self.position = self.position.min(self.limit() - margin * self.tuner.step).max(0.0);
            }
        }
        if let Some(repeat) = &self.listening.repeat {
            let end = if extent.is_growing() { repeat.end } else { repeat.end.min(extent.samples.end) };
            if !(repeat.start as f64..end as f64 - self.tuner.step / 2.0).contains(&self.position) {
                self.position = repeat.start as f64;
            }
        }
        self.position = self.position.max(extent.samples.start as f64);
        let arrived = (self.arrived_limit() - self.position) / self.tuner.step;
        match extent.is_growing() {
            true if arrived.ceil() < margin => Some(Rendered::Starved),
            false if arrived < 0.5 && self.listening.repeat.is_none() || self.position >= self.limit() => {
                Some(Rendered::Ended)
            }
            _ => None,
        }
    }

    /// A loop has been set elsewhere, or a history has moved on.
    fn is_before_its_start(&self) -> bool {
        let start = self.listening.repeat.as_ref().map_or(0, |repeat| repeat.start);
        self.position < start.max(self.recording.extent().samples.start) as f64
    }

    /// How far the recording can be played now.
    fn arrived_limit(&self) -> f64 {
        let extent = self.recording.extent();
        extent.samples.end as f64 - if extent.is_growing() { self.tuner.reach() } else { 0.0 }
    }

    fn limit(&self) -> f64 {
        self.arrived_limit().min(self.listening.repeat.as_ref().map_or(f64::MAX, |repeat| repeat.end as f64))
    }

    fn samples_left(&self) -> usize {
        ((self.limit() - self.position) / self.tuner.step).round() as usize
    }
}

fn gain_of(listening: &Listening) -> f32 {
    db_to_power(listening.volume_db).sqrt() as f32
}
