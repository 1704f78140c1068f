//! Putting decoded packets at their true times: without delay and padding, and with gaps for what is lost.

use anyhow::Result;

use super::crew::{Decoded, Piece};
use crate::source::file::chunks::CUT_OFF;
use crate::source::spool::Writer;

pub(super) const DAMAGED: &str = "it is damaged, and what can't be decoded is left as a gap";
/// No encoder pads more. If more follows the stated end, that was wrong, as in files that were joined.
const MOST_PADDING_SAMPLES: usize = 8192;
/// A longer jump in time, a quarter of an hour at the usual rates, is a bad time stamp and not a loss.
const MOST_GAP_SAMPLES: u64 = 1 << 25;
/// No packet is longer, whatever the container says of a bad one.
const MOST_PACKET_SAMPLES: u64 = 1 << 16;

/// What a container says of a stream's time, in samples.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// The time of the first decoded sample. If unknown, the first packet tells.
    pub start_time: Option<i64>,
    /// Decoded samples at the start that the encoder added.
    pub delay: u64,
    /// How many real samples follow those.
    pub samples: Option<u64>,
    /// How far a time stamp may be off without a loss. `None` if stamps can't show a loss.
    pub tolerance: Option<u64>,
}

pub(super) struct Timeline<'a> {
    /// What is left of the delay and the length, and the time of the next sample.
    timing: Timing,
    /// Samples past the stated end.
    padding: Vec<u8>,
    is_damaged: bool,
    stride: usize,
    writer: &'a mut Writer,
}

impl<'a> Timeline<'a> {
    pub fn new(timing: Timing, writer: &'a mut Writer) -> Self {
        Self { timing, padding: Vec::new(), is_damaged: false, stride: writer.info().layout.stride(), writer }
    }

    pub fn place(&mut self, decoded: &Decoded) -> Result<()> {
        let (mut written, mut end) = (0, 0);
        for piece in &decoded.pieces {
            let lost = self.lost_with(piece);
            if lost > 0 {
                self.write(&decoded.bytes[written..end])?;
                written = end;
                self.gap(lost)?;
            }
            end += if piece.is_lost { 0 } else { piece.samples as usize * self.stride };
        }
        self.write(&decoded.bytes[written..end])
    }

    /// The samples that are missing before `piece`, and its own if it is lost.
    fn lost_with(&mut self, piece: &Piece) -> u64 {
        let samples = if piece.is_lost { piece.samples.min(MOST_PACKET_SAMPLES) } else { piece.samples };
        let start = piece.end_time.saturating_sub_unsigned(samples);
        let expected = self.timing.start_time.unwrap_or(start);
        let jump = start.saturating_sub(expected).max(0) as u64;
        let is_loss = self.timing.tolerance.is_some_and(|tolerance| jump > tolerance);
        let from = if is_loss { start } else { expected };
        self.timing.start_time = Some(from.saturating_add_unsigned(samples));
        let skipped = if is_loss && jump <= MOST_GAP_SAMPLES { jump } else { 0 };
        skipped + if piece.is_lost { samples } else { 0 }
    }

    /// How many of the next `samples` are delay, and how many after those are real.
    fn take(&mut self, samples: u64) -> (u64, u64) {
        let delay = samples.min(self.timing.delay);
        let real = (samples - delay).min(self.timing.samples.unwrap_or(u64::MAX));
        self.timing.delay -= delay;
        self.timing.samples = self.timing.samples.map(|left| left - real);
        (delay, real)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let (delay, real) = self.take((bytes.len() / self.stride) as u64);
        let (real, padding) = bytes[delay as usize * self.stride..].split_at(real as usize * self.stride);
        self.writer.write(real)?;
        self.padding.extend_from_slice(padding);
        if self.padding.len() > MOST_PADDING_SAMPLES * self.stride {
            self.timing.samples = None;
            self.writer.write(&std::mem::take(&mut self.padding))?;
        }
        Ok(())
    }

    fn gap(&mut self, samples: u64) -> Result<()> {
        let (_, real) = self.take(samples);
        if real > 0 {
            self.is_damaged = true;
            self.warn(DAMAGED);
            self.writer.gap(real)?;
        }
        Ok(())
    }

    /// Warns of `damage` to the container, or of a missing end, unless a gap has been warned of.
    pub fn finish(self, damage: Option<&str>) {
        let is_short = self
            .timing
            .samples
            .is_some_and(|left| left > self.timing.tolerance.unwrap_or(MOST_PADDING_SAMPLES as u64));
        if let Some(damage) = damage.or(is_short.then_some(CUT_OFF)).filter(|_| !self.is_damaged) {
            self.warn(damage);
        }
    }

    fn warn(&self, warning: &str) {
        self.writer.warn(format!("{}: {warning}", self.writer.info().name));
    }
}
