//! WAV files: RIFF, RIFX, RF64, BW64 and Wave64, with chunks in any order and any number of `data` chunks.

use anyhow::{Context, Result};

use super::chunks::Chunk;
use super::contents::{Coding, Contents};
use super::direct::Storage;
use super::head::{Fields, Head};
use super::stretches::Stretches;
use super::wave_format::{self, Form};
use super::wave_metadata;

/// The longest `fmt ` chunk that says anything of use.
const FORMAT_BYTES: u64 = 256;
/// No recorder writes more chunks of metadata than this.
const MOST_METADATA_CHUNKS: usize = 256;

#[derive(Default)]
struct Parts {
    format: Option<Chunk>,
    samples: Option<Stretches>,
    metadata: Vec<Chunk>,
    counted_samples: Option<u64>,
    from_kiwi: bool,
    damage: Option<&'static str>,
}

pub(super) fn read(head: &mut Head, form: Form) -> Result<Contents> {
    let parts = walk(head, form)?;
    let format = parts.format.context("it is cut off or damaged: its header has no format chunk")?;
    let format = head.peek(format.body.start, format.size().min(FORMAT_BYTES) as usize)?;
    let (mut facts, mut coding) = wave_format::parse(form, format)?;
    let samples = parts.samples.context("it is cut off or damaged: it has no data chunk")?;
    if coding == Coding::Direct(Storage::Low24) && fills_high_bits(head, &samples)? {
        coding = Coding::Direct(Storage::Plain);
    }
    if let Coding::Adpcm { samples, .. } = &mut coding {
        *samples = parts.counted_samples;
    }
    facts.warn(parts.damage);
    if parts.from_kiwi && facts.channels == Some(2) {
        facts.paired = Some((true, "the KiwiSDR chunks"));
    }
    for chunk in &parts.metadata {
        wave_metadata::read(chunk.id, head.metadata(&chunk.body)?, &mut facts);
    }
    Ok(Contents { facts, samples, coding })
}

fn walk(head: &mut Head, form: Form) -> Result<Parts> {
    let (framing, mut parts, mut ds64_size) = (form.framing, Parts::default(), None);
    let mut stated_len = framing.chunk_at(head, 0)?.map_or(0, |whole| whole.body.end);
    let mut next = framing.chunk_at(head, form.first_chunk)?;
    while let Some(chunk) = next {
        let mut end = chunk.body.end;
        match &chunk.id {
            b"ds64" => {
                let fields = Fields::little(head.peek(chunk.body.start, 16)?);
                stated_len = fields.number(0..8).saturating_add(8);
                ds64_size = Some(fields.number(8..16));
            }
            b"fmt " => parts.format = parts.format.or(Some(chunk)),
            b"data" => {
                let size = wave_format::data_size(chunk.size(), ds64_size.take());
                let chunk = chunk.resized(size);
                let (real_end, damage) = framing.end_of_samples(head, &chunk.body, stated_len)?;
                parts.samples.get_or_insert_default().push(chunk.body.start..real_end)?;
                (end, parts.damage) = (real_end, parts.damage.or(damage));
            }
            b"fact" => {
                parts.counted_samples = Some(framing.fields(head.peek(chunk.body.start, 4)?).number(0..4))
            }
            b"kiwi" => parts.from_kiwi = true,
            id if wave_metadata::IDS.contains(&id) && parts.metadata.len() < MOST_METADATA_CHUNKS => {
                parts.metadata.push(chunk);
            }
            _ => {}
        }
        next = if end < head.len { framing.next(head, end)? } else { None };
    }
    Ok(parts)
}

/// Whether 24 bits in 32 lie at the high end, as the standard wants. Then no low byte is ever used.
fn fills_high_bits(head: &Head, samples: &Stretches) -> Result<bool> {
    const LOOKED_AT_BYTES: u64 = 64 << 10;
    let mut bytes = vec![0; samples.bytes().min(LOOKED_AT_BYTES) as usize];
    let middle = (samples.bytes() - bytes.len() as u64) / 8 * 4;
    samples.read(&head.file, middle, &mut bytes)?;
    Ok(bytes.iter().step_by(4).all(|low| *low == 0))
}
