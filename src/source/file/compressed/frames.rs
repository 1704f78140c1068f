//! MP3 and ADTS files, which are nothing but frames.
//!
//! Frames carry no time, so the bytes that lie between two good ones tell how many are lost. That is exact at
//! a constant bit rate.

use std::ops::Range;

use anyhow::{Context, Result};
use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP1};
use symphonia::core::packet::Packet;

use super::mpeg::{Frame, HEADER_BYTES, Kind, Summary};
use super::timeline::Timing;
use super::{Packets, Stream};
use crate::source::file::chunks::{CUT_OFF, TAGS};
use crate::source::file::facts::Facts;
use crate::source::file::head::{Fields, Head};

/// So many frames in a row show that the first was no accident, in a file that is known to hold frames.
const CHAIN_TO_RESUME: usize = 3;
/// Likewise in any file: raw samples often look like a few frames.
const CHAIN_TO_IDENTIFY: usize = 16;
/// How far into a file its first frame is looked for.
const SEARCH_BYTES: u64 = 1 << 20;
/// The mean size of frames follows the latest few dozen.
const MEAN_WEIGHT: f64 = 1.0 / 32.0;
/// More bytes than this after the last frame are not just padding.
const MOST_STRAY_BYTES: u64 = 4096;

/// Where the file goes on after any ID3v2 tags at `offset`.
pub(in crate::source::file) fn after_tags(head: &mut Head, mut offset: u64) -> Result<u64> {
    const HAS_FOOTER: u8 = 0x10;
    while let [b'I', b'D', b'3', 2..=4, _, flags, size @ ..] = head.peek(offset, 10)?
        && size.len() == 4
    {
        let size = size.iter().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7F));
        offset += 10 + size + if flags & HAS_FOOTER == 0 { 0 } else { 10 };
    }
    Ok(offset)
}

/// Whether a file of which nothing else is known holds frames. `likely` if its name or a tag suggests so.
pub(in crate::source::file) fn sniff(head: &mut Head, likely: bool) -> Result<bool> {
    let (start, end) = (after_tags(head, 0)?, head.len);
    let chain = if likely { CHAIN_TO_RESUME } else { CHAIN_TO_IDENTIFY };
    let found = search(head, start..start + SEARCH_BYTES, end, None, chain)?;
    // Any periodic signal can pass for layer 1, which nobody uses.
    Ok(found.is_some_and(|(offset, frame)| likely || frame.kind.codec != CODEC_ID_MP1 && offset < end / 2))
}

/// The first frame that starts in `starts` and is followed by others of its kind, or by the `end`.
fn search(
    head: &mut Head,
    starts: Range<u64>,
    end: u64,
    kind: Option<Kind>,
    chain: usize,
) -> Result<Option<(u64, Frame)>> {
    for start in starts.start..starts.end.min(end) {
        let Some(first) = Frame::parse(head.peek(start, HEADER_BYTES)?) else { continue };
        let (mut offset, mut count) = (start, 0);
        while count < chain
            && let Some(frame) = frame_at(head, offset, end, kind.unwrap_or(first.kind))?
        {
            (offset, count) = (offset + frame.bytes, count + 1);
        }
        if count == chain || count > 0 && offset == end {
            return Ok(Some((start, first)));
        }
    }
    Ok(None)
}

fn frame_at(head: &mut Head, offset: u64, end: u64, kind: Kind) -> Result<Option<Frame>> {
    let frame = Frame::parse(head.peek(offset, HEADER_BYTES)?);
    Ok(frame.filter(|frame| frame.kind == kind && offset + frame.bytes <= end))
}

struct Frames {
    head: Head,
    left: Range<u64>,
    kind: Kind,
    /// Of the next frame, counting those that are lost.
    index: u64,
    mean_bytes: f64,
    summary: Option<Summary>,
}

pub(in crate::source::file) fn open(mut head: Head, range: Range<u64>, facts: &mut Facts) -> Result<Stream> {
    let (start, end) = (after_tags(&mut head, range.start)?, range.end);
    let found = search(&mut head, start..start + SEARCH_BYTES, end, None, CHAIN_TO_RESUME)?;
    let (start, Frame { kind, bytes, .. }) = found.context("it holds no frames of MPEG audio or AAC")?;
    if facts.details.is_empty() {
        facts.detail("Container", if kind.codec == CODEC_ID_AAC { "ADTS" } else { "MPEG audio" });
    }

    // A walk over the headers alone gives the exact length.
    let mut frames =
        Frames { head, left: start..end, kind, index: 0, mean_bytes: bytes as f64, summary: None };
    while frames.advance()?.is_some() {}
    let summary = frames.summary.unwrap_or_default();
    facts.warn(frames.damage_at_end()?);
    let is_whole =
        summary.frames.is_none_or(|stated| stated <= frames.index + 1) && facts.warnings.is_empty();
    facts.warn((!is_whole && facts.warnings.is_empty()).then_some(CUT_OFF));
    let trimmed = summary.delay + if is_whole { summary.padding } else { 0 };
    let samples = Some((frames.index * kind.samples).saturating_sub(trimmed));

    let mut codec = AudioCodecParameters::new();
    codec.for_codec(kind.codec).with_sample_rate(kind.rate_hz);
    codec.channels = Position::from_count(kind.channels).map(Channels::Positioned);
    let timing = Timing { start_time: Some(0), delay: summary.delay, samples, tolerance: Some(0) };
    let packets = Box::new(Frames { left: start..end, index: 0, mean_bytes: bytes as f64, ..frames });
    Ok(Stream { codec, timing, total_samples: samples, packets })
}

impl Frames {
    /// Moves past the next frame of sound, and returns where it starts.
    fn advance(&mut self) -> Result<Option<(u64, Frame)>> {
        while let Some((start, frame)) = self.find()? {
            self.left.start = start + frame.bytes;
            match frame.summary(self.head.peek(start, frame.bytes as usize)?) {
                Some(summary) => self.summary = self.summary.or(Some(summary)),
                None => {
                    self.index += 1;
                    self.mean_bytes +=
                        (frame.bytes as f64 - self.mean_bytes) * MEAN_WEIGHT.max(1.0 / self.index as f64);
                    return Ok(Some((start, frame)));
                }
            }
        }
        Ok(None)
    }

    fn find(&mut self) -> Result<Option<(u64, Frame)>> {
        let Range { start, end } = self.left;
        if let Some(frame) = frame_at(&mut self.head, start, end, self.kind)? {
            return Ok(Some((start, frame)));
        }
        // Files that were joined have their tags between them.
        let old_tag = if self.head.peek(start, 3)? == b"TAG" { 128 } else { 0 };
        let start = after_tags(&mut self.head, start + old_tag)?;
        let found = search(&mut self.head, start..end, end, Some(self.kind), CHAIN_TO_RESUME)?;
        self.index +=
            found.map_or(0, |(offset, _)| ((offset - start) as f64 / self.mean_bytes).round() as u64);
        Ok(found)
    }

    /// What the bytes after the last frame show.
    fn damage_at_end(&mut self) -> Result<Option<&'static str>> {
        let rest = self.head.peek(self.left.start, 8)?;
        let is_tag = TAGS.iter().any(|tag| rest.starts_with(tag)) || Fields::big(rest).number(0..8) == 0;
        Ok(match Frame::parse(rest) {
            Some(frame) if frame.kind == self.kind => Some("it is cut off in the middle of a frame"),
            _ if is_tag || self.left.end - self.left.start <= MOST_STRAY_BYTES => None,
            _ => Some("its end is damaged or in another format, and is left out"),
        })
    }
}

impl Packets for Frames {
    fn next(&mut self) -> Result<Option<Packet>> {
        let Some((start, frame)) = self.advance()? else { return Ok(None) };
        let time = ((self.index - 1) * self.kind.samples) as i64;
        let bytes = &self.head.peek(start, frame.bytes as usize)?[frame.wrapping..];
        Ok(Some(Packet::new(0, time.into(), self.kind.samples.into(), bytes)))
    }
}
