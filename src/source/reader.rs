//! Reading a span of a recording, for work that needs the samples themselves and in order.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use super::{Hold, Recording};
use crate::dsp::samples::{Value, decode_channel};

/// Reads every sample of a span once, and holds those it has yet to read.
pub struct Reader {
    recording: Arc<dyn Recording>,
    left: Range<u64>,
    hold: Hold,
    bytes: Vec<u8>,
}

impl Reader {
    /// Starts at the oldest sample of `span` that the recording still has.
    pub fn new(recording: Arc<dyn Recording>, span: Range<u64>) -> Self {
        let hold = recording.hold(span.start);
        let left = span.start.max(recording.extent().samples.start)..span.end;
        Self { recording, left, hold, bytes: Vec::new() }
    }

    /// The index of the next sample to be read.
    pub fn position(&self) -> u64 {
        self.left.start
    }

    /// The next samples as stored, `most` at most: none if none arrive within `timeout`, and `None` at the end.
    pub fn read(&mut self, most: usize, timeout: Duration) -> Result<Option<&[u8]>> {
        self.read_pieces(1, most, timeout)
    }

    /// Likewise, but up to so many `pieces` of `each` samples, which are read at the same time.
    pub fn read_pieces(&mut self, pieces: usize, each: usize, timeout: Duration) -> Result<Option<&[u8]>> {
        let (most, stride) = (pieces * each, self.recording.info().layout.stride());
        if self.left.is_empty() {
            return Ok(None);
        }
        self.recording.wait(self.left.start + 1, timeout);
        let extent = self.recording.extent();
        let samples = extent.samples.end.min(self.left.end).saturating_sub(self.left.start).min(most as u64);
        if samples == 0 {
            return Ok(extent.is_growing().then_some(&[]));
        }
        self.bytes.resize(samples as usize * stride, 0);
        let read = |(piece, into): (usize, &mut [u8])| {
            self.recording.read_at(self.left.start + (piece * each) as u64, into)
        };
        if samples <= each as u64 {
            read((0, &mut self.bytes))?;
        } else {
            self.bytes.par_chunks_mut(each * stride).enumerate().try_for_each(read)?;
        }
        self.left.start += samples;
        self.hold.advance(self.left.start);
        Ok(Some(&self.bytes))
    }
}

/// One channel's values in a span that the recording has, as I, Q, I, Q for IQ.
pub fn read_channel<T: Value>(recording: &dyn Recording, channel: usize, span: Range<u64>) -> Result<Vec<T>> {
    const PIECE_BYTES: usize = 1 << 20;
    let layout = recording.info().layout;
    let (parts, piece) = (layout.format.parts(), PIECE_BYTES.div_ceil(layout.stride()));
    let mut values = vec![T::default(); span.end.saturating_sub(span.start) as usize * parts];
    let mut bytes = Vec::new();
    for (first, values) in span.step_by(piece).zip(values.chunks_mut(piece * parts)) {
        bytes.resize(values.len() / parts * layout.stride(), 0);
        recording.read_at(first, &mut bytes)?;
        decode_channel(layout, channel, &bytes, values);
    }
    Ok(values)
}
