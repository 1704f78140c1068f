//! AIFF and AIFC files.

use anyhow::{Context, Result, bail, ensure};

use super::chunks::IFF;
use super::contents::{Adpcm, Coding, Contents, pcm_format};
use super::direct::Storage;
use super::facts::Facts;
use super::head::{Fields, Head};
use super::stretches::Stretches;
use crate::signal::{Encoding, SampleFormat};

const FIRST_CHUNK: u64 = 12;
/// The common chunk up to the name of its compression.
const COMMON_BYTES: u64 = 22;

pub(super) fn read(head: &mut Head) -> Result<Contents> {
    let stated_len = IFF.chunk_at(head, 0)?.map_or(0, |whole| whole.body.end);
    let compressed = head.peek(8, 4)? == b"AIFC";
    let (mut common, mut samples, mut damage) = (None, None, None);
    let mut next = IFF.chunk_at(head, FIRST_CHUNK)?;
    while let Some(chunk) = next.filter(|_| common.is_none() || samples.is_none()) {
        let mut end = chunk.body.end;
        if &chunk.id == b"COMM" {
            common = Some(head.peek(chunk.body.start, chunk.size().min(COMMON_BYTES) as usize)?.to_vec());
        } else if &chunk.id == b"SSND" {
            // Two numbers come first: how many bytes to skip, and a block size that nobody uses.
            let start = chunk.body.start + 8 + Fields::big(head.peek(chunk.body.start, 4)?).number(0..4);
            (end, damage) = IFF.end_of_samples(head, &(start..end.max(start)), stated_len)?;
            samples = Some(start..end);
        }
        next = IFF.next(head, end)?;
    }
    let common = common.context("it is cut off or damaged: its header has no common chunk")?;
    let mut samples = samples.context("it is cut off or damaged: it has no sound chunk")?;
    ensure!(common.len() >= 18, "it is cut off inside its header");

    let fields = Fields::big(&common);
    let channels = fields.number(0..2);
    let (format, coding) =
        coding(if compressed { fields.id(18) } else { *b"NONE" }, fields.number(6..8), channels)?;
    if coding == Coding::Direct(Storage::Plain) && damage.is_none() {
        // The sound chunk may be padded to a whole block.
        let counted_bytes = fields.number(2..6) * channels * format.bytes() as u64;
        samples.end =
            if counted_bytes > 0 { samples.end.min(samples.start + counted_bytes) } else { samples.end };
    }
    let mut facts =
        Facts::of_audio(if compressed { "AIFC" } else { "AIFF" }, format, channels, extended(fields, 8));
    facts.warn(damage);
    Ok(Contents { facts, samples: Stretches::of(samples), coding })
}

fn coding(mut compression: [u8; 4], bits: u64, channels: u64) -> Result<(SampleFormat, Coding)> {
    compression.make_ascii_lowercase();
    let format = match &compression {
        b"none" | b"twos" => pcm_format(bits.div_ceil(8), false, true)?,
        b"sowt" => pcm_format(bits.div_ceil(8), false, false)?,
        b"in24" | b"42ni" => pcm_format(3, false, &compression == b"in24")?,
        b"in32" | b"23ni" => pcm_format(4, false, &compression == b"in32")?,
        b"fl32" => pcm_format(4, true, true)?,
        b"fl64" => pcm_format(8, true, true)?,
        b"raw " => SampleFormat::real(Encoding::U8),
        b"alaw" => return Ok(Storage::ALaw.expanded()),
        b"ulaw" => return Ok(Storage::MuLaw.expanded()),
        b"ima4" => return Ok(Adpcm::Apple.in_blocks_of(Adpcm::APPLE_BLOCK_BYTES * channels)),
        _ => bail!("its compression, \"{}\", can't be read; convert it to PCM", compression.escape_ascii()),
    };
    Ok((format, Coding::Direct(Storage::Plain)))
}

/// A float of 80 bits: a sign, an exponent of 15 bits, and 64 of mantissa with the point after the first.
fn extended(fields: Fields, offset: usize) -> f64 {
    const EXPONENT_BIAS: i32 = 16383;
    let exponent = fields.number(offset..offset + 2) as i32 - EXPONENT_BIAS;
    libm::scalbn(fields.number(offset + 2..offset + 10) as f64, exponent - 63)
}
