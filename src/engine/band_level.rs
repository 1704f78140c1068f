//! The level of a short selection within its band, from the samples themselves.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::task::{Task, Wake};
use crate::dsp::band_power;
use crate::signal::settings::Band;
use crate::signal::units::power_to_db;
use crate::source::{Info, Recording, read_channel};

/// A selection that is longer than both has its level read from its frames.
const MOST_SAMPLES: usize = 1 << 20;
const MOST_FRAME_LENGTHS: usize = 4;

#[derive(Clone, PartialEq)]
pub struct Question {
    pub channel: usize,
    pub span: Range<u64>,
    pub band: Band,
    /// The band's edges are as sharp as a frame of this size shows them.
    pub fft: usize,
}

impl Question {
    pub fn is_short(&self) -> bool {
        self.span.end - self.span.start <= MOST_SAMPLES.max(MOST_FRAME_LENGTHS * self.fft) as u64
    }

    fn rms_dbfs(&self, recording: &dyn Recording) -> Result<f64> {
        let Self { channel, ref span, band, fft } = *self;
        let (info, held) = (recording.info(), recording.extent().samples);
        ensure!(held.start <= span.start && span.end <= held.end, "the samples aren't there");
        let read = span.start.saturating_sub(fft as u64).max(held.start)..held.end.min(span.end + fft as u64);
        let inside = (span.start - read.start) as usize..(span.end - read.start) as usize;
        let (values, iq) = (read_channel(recording, channel, read)?, info.layout.format.iq);
        let zero_hz = info.zero_hz();
        let band = (band.low_hz - zero_hz) / info.rate_hz..(band.high_hz - zero_hz) / info.rate_hz;
        Ok(power_to_db(band_power::within(&values, iq, fft, inside, band)))
    }
}

/// Answers one question at a time, so a selection that is being dragged costs one core at most.
#[derive(Default)]
pub struct BandLevel {
    /// The last one asked, with its recording's id.
    asked: Option<(u64, Question)>,
    task: Option<Task<f64>>,
    rms_dbfs: Option<f64>,
}

impl BandLevel {
    /// Call it every frame.
    pub fn follow(&mut self, recording: &Arc<dyn Recording>, question: Question, wake: &Wake) {
        if let Some(answer) = Task::take(&mut self.task) {
            self.rms_dbfs = answer.ok();
        }
        let wanted = Some((recording.info().id, question.clone()));
        if self.task.is_none() && self.asked != wanted {
            let recording = recording.clone();
            self.task = Some(Task::spawn("level", wake, move |_| question.rms_dbfs(&*recording)));
            self.asked = wanted;
        }
    }

    /// Nothing until this very question is answered.
    pub fn answer(&self, info: &Info, question: Question) -> Option<f64> {
        self.rms_dbfs.filter(|_| self.task.is_none() && self.asked == Some((info.id, question)))
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }
}
