//! What the MP4 reader leaves out: the edit list, by which a file states its encoder's delay, and the byte order.

use std::ops::Range;

use anyhow::Result;
use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

use crate::source::file::head::{Fields, Head};

/// A movie has a handful of boxes at each level that is searched.
const MOST_BOXES: usize = 256;

/// The part of a track that is meant to be heard.
pub(super) struct Edit {
    /// In the track's own ticks.
    pub start_ticks: u64,
    /// Rounded up to the movie's next tick, which is usually a millisecond. 0 if it isn't stated.
    pub duration_s: f64,
}

/// The first edit of a track that isn't a pause.
pub(super) fn edit(head: &mut Head, track_id: u32) -> Result<Option<Edit>> {
    let Some(header) = descendant(head, 0..head.len, &[b"moov", b"mvhd"])? else { return Ok(None) };
    let ticks_per_s = after_dates(head, &header)?.max(1);
    let Some(list) = in_track(head, track_id, &[b"edts", b"elst"])? else { return Ok(None) };
    let fields = Fields::big(head.peek(list.start, 48)?);
    let width = if fields.number(0..1) == 1 { 8 } else { 4 };
    let entries = (0..fields.number(4..8).min(2) as usize).map(|index| 8 + index * (2 * width + 4));
    // A pause starts at -1.
    let mut entries = entries.filter(|at| fields.number(at + width..at + width + 1) < 0x80);
    Ok(entries.next().map(|at| {
        let ticks = fields.number(at..at + width);
        let duration_s = if ticks == 0 { 0.0 } else { (ticks as f64 + 1.0) / ticks_per_s as f64 };
        Edit { start_ticks: fields.number(at + width..at + 2 * width), duration_s }
    }))
}

/// QuickTime's wide samples are big-endian unless an `enda` box says otherwise. The reader takes all for little.
pub(super) fn in_true_byte_order(
    head: &mut Head,
    track_id: u32,
    codec: AudioCodecId,
) -> Result<AudioCodecId> {
    let Some(list) = in_track(head, track_id, &[b"mdia", b"minf", b"stbl", b"stsd"])? else {
        return Ok(codec);
    };
    let bytes = head.peek(list.start, (list.end - list.start).min(256) as usize)?;
    Ok(match &Fields::big(bytes).id(12) {
        _ if bytes.windows(6).any(|own| own == b"enda\0\x01") => codec,
        b"in24" => CODEC_ID_PCM_S24BE,
        b"in32" => CODEC_ID_PCM_S32BE,
        b"fl32" => CODEC_ID_PCM_F32BE,
        b"fl64" => CODEC_ID_PCM_F64BE,
        _ => codec,
    })
}

fn in_track(head: &mut Head, track_id: u32, path: &[&[u8; 4]]) -> Result<Option<Range<u64>>> {
    let Some(movie) = descendant(head, 0..head.len, &[b"moov"])? else { return Ok(None) };
    for track in children(head, &movie, b"trak")? {
        if let Some(header) = child(head, &track, b"tkhd")?
            && after_dates(head, &header)? == u64::from(track_id)
        {
            return descendant(head, track, path);
        }
    }
    Ok(None)
}

fn descendant(head: &mut Head, parent: Range<u64>, path: &[&[u8; 4]]) -> Result<Option<Range<u64>>> {
    path.iter()
        .try_fold(Some(parent), |parent, id| parent.map_or(Ok(None), |parent| child(head, &parent, id)))
}

/// Whether this is an MP4 file that has its index, but not the whole box of samples.
pub(super) fn is_cut_off(head: &mut Head) -> Result<bool> {
    let whole = 0..head.len;
    Ok(child(head, &whole, b"moov")?.is_some() && child(head, &whole, b"mdat")?.is_none())
}

/// The number that follows the two dates in the header of a movie or a track.
fn after_dates(head: &mut Head, header: &Range<u64>) -> Result<u64> {
    let fields = Fields::big(head.peek(header.start, 24)?);
    Ok(fields.number(if fields.number(0..1) == 1 { 20..24 } else { 12..16 }))
}

fn child(head: &mut Head, parent: &Range<u64>, id: &[u8; 4]) -> Result<Option<Range<u64>>> {
    Ok(children(head, parent, id)?.into_iter().next())
}

/// The bodies of the boxes called `id` in `parent`.
fn children(head: &mut Head, parent: &Range<u64>, id: &[u8; 4]) -> Result<Vec<Range<u64>>> {
    let (mut offset, mut found) = (parent.start, Vec::new());
    for _ in 0..MOST_BOXES {
        let fields = Fields::big(head.peek(offset, 16)?);
        let (head_bytes, size) = match fields.number(0..4) {
            1 => (16, fields.number(8..16)),
            size => (8, size),
        };
        if size < head_bytes || size > parent.end - offset {
            break;
        }
        found.extend((fields.id(4) == *id).then_some(offset + head_bytes..offset + size));
        offset += size;
    }
    Ok(found)
}

/// The delay and the length in the text of iTunes' `iTunSMPB` tag.
pub(super) fn itunes_timing(text: &str) -> Option<(u64, u64)> {
    let mut numbers = text.split_whitespace().map(|word| u64::from_str_radix(word, 16).ok());
    Some((numbers.nth(1)??, numbers.nth(1)??))
}

/// ALAC's configuration, which may be wrapped in boxes of 12 bytes.
pub(super) fn alac_config(mut cookie: &[u8]) -> Fields<'_> {
    while matches!(&Fields::big(cookie).id(4), b"frma" | b"alac") {
        cookie = cookie.get(12..).unwrap_or_default();
    }
    Fields::big(cookie)
}
