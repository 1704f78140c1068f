//! Core Audio files whose samples are stored plainly or in blocks of one size.

use anyhow::{Context, Result, ensure};

use super::chunks::CAF;
use super::contents::{Adpcm, Coding, Contents, pcm_format};
use super::direct::Storage;
use super::facts::Facts;
use super::head::{Fields, Head};
use super::stretches::Stretches;

const FIRST_CHUNK: u64 = 8;
const DESCRIPTION_BYTES: usize = 32;
const IS_FLOAT: u64 = 1;
const IS_LITTLE_ENDIAN: u64 = 2;

/// `None` for a file that only a decoder can read.
pub(super) fn read(head: &mut Head) -> Result<Option<Contents>> {
    let description = head.peek(FIRST_CHUNK + CAF.head_bytes() as u64, DESCRIPTION_BYTES)?;
    ensure!(description.len() == DESCRIPTION_BYTES, "it is cut off inside its header");
    let fields = Fields::big(description);
    let (flags, packet_bytes, channels) =
        (fields.number(12..16), fields.number(16..20), fields.number(24..28));
    let (format, coding) = match &fields.id(8) {
        b"lpcm" => {
            let (bytes, big_endian) = (packet_bytes / channels.max(1), flags & IS_LITTLE_ENDIAN == 0);
            (pcm_format(bytes, flags & IS_FLOAT != 0, big_endian)?, Coding::Direct(Storage::Plain))
        }
        b"alaw" => Storage::ALaw.expanded(),
        b"ulaw" => Storage::MuLaw.expanded(),
        b"ima4" => Adpcm::Apple.in_blocks_of(Adpcm::APPLE_BLOCK_BYTES * channels),
        _ => return Ok(None),
    };
    let mut facts = Facts::of_audio("CAF", format, channels, f64::from_bits(fields.number(0..8)));

    let (mut samples, mut next) = (None, CAF.chunk_at(head, FIRST_CHUNK)?);
    while let Some(chunk) = next {
        let mut end = chunk.body.end;
        if &chunk.id == b"chan" {
            facts.name_speakers(speakers(Fields::big(head.peek(chunk.body.start, 8)?)));
        } else if &chunk.id == b"data" {
            // A count of edits comes first. A size of -1 is the regular way to say "until the end".
            let start = chunk.body.start + 4;
            let stated = start..if end == u64::MAX { head.len } else { end }.max(start);
            let damage;
            (end, damage) = CAF.end_of_samples(head, &stated, 0)?;
            facts.warn(damage);
            samples = Some(Stretches::of(start..end));
        }
        next = CAF.next(head, end)?;
    }
    Ok(Some(Contents {
        facts,
        samples: samples.context("it is cut off or damaged: it has no data chunk")?,
        coding,
    }))
}

/// The mask of speakers for a channel layout whose order is that of a mask.
fn speakers(layout: Fields) -> u64 {
    match layout.number(0..2) {
        1 => layout.number(4..8),
        101 | 102 => 0b11,
        108 => 0b11_0011,
        113 => 0b111,
        117 => 0b11_0111,
        121 => 0b11_1111,
        _ => 0,
    }
}
