//! The start of a WAV file and its `fmt ` chunk, which files and pipes share.

use anyhow::{Result, bail, ensure};

use super::chunks::{self, Framing};
use super::contents::{Adpcm, Coding, pcm_format};
use super::direct::Storage;
use super::facts::Facts;
use super::head::Fields;
use crate::signal::{Encoding, SampleFormat};

const PCM: u64 = 1;
const MICROSOFT_ADPCM: u64 = 2;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const IMA_ADPCM: u64 = 0x11;
const MP2: u64 = 0x50;
const MP3: u64 = 0x55;
const EXTENSIBLE: u64 = 0xFFFE;

/// The bytes that tell the forms of WAV apart.
pub(super) const MAGIC_BYTES: usize = 12;

/// A form of WAV.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub name: &'static str,
    pub framing: Framing,
    pub first_chunk: u64,
}

impl Form {
    pub fn of(magic: &[u8]) -> Option<Self> {
        let fields = Fields::little(magic);
        let (name, framing, first_chunk) = match (&fields.id(0), &fields.id(4), &fields.id(8)) {
            (b"RIFF", _, b"WAVE") => ("WAV", chunks::RIFF, 12),
            (b"RF64", _, b"WAVE") => ("RF64", chunks::RIFF, 12),
            (b"BW64", _, b"WAVE") => ("BW64", chunks::RIFF, 12),
            (b"RIFX", _, b"WAVE") => ("RIFX", chunks::IFF, 12),
            (b"riff", b"\x2E\x91\xCF\x11", _) => ("Wave64", chunks::WAVE64, 40),
            _ => return None,
        };
        Some(Self { name, framing, first_chunk })
    }
}

/// The size of a `data` chunk that states `size`, given the size in the `ds64` chunk if there was one.
pub(super) fn data_size(size: u64, ds64_size: Option<u64>) -> u64 {
    ds64_size.filter(|wide| size == u64::from(u32::MAX) || *wide > size).unwrap_or(size)
}

/// Reads the body of a `fmt ` chunk.
pub(super) fn parse(form: Form, body: &[u8]) -> Result<(Facts, Coding)> {
    ensure!(body.len() >= 16, "it is cut off inside its header");
    let fields = form.framing.fields(body);
    let (channels, rate_hz) = (fields.number(2..4), fields.number(4..8) as f64);
    let (block_bytes, bits) = (fields.number(12..14), fields.number(14..16));
    let extensible = fields.number(0..2) == EXTENSIBLE;
    // In RIFX, SoX swaps the first two bytes of the GUID, and others the first four.
    let tag = if extensible { fields.number(24..26) | fields.number(26..28) } else { fields.number(0..2) };
    ensure!(channels > 0, "its header says that it has no channels");

    let (format, coding) = match tag {
        PCM | FLOAT => {
            let least = bits.div_ceil(8);
            let padded =
                block_bytes.is_multiple_of(channels) && (least..=4).contains(&(block_bytes / channels));
            let bytes = if padded && least > 2 { block_bytes / channels } else { least };
            let format = match (tag, bytes) {
                (PCM, 1) => SampleFormat::real(Encoding::U8),
                _ => pcm_format(bytes, tag == FLOAT, fields.big_endian)?,
            };
            let low = !extensible && !fields.big_endian && (tag, bits, bytes) == (PCM, 24, 4);
            (format, Coding::Direct(if low { Storage::Low24 } else { Storage::Plain }))
        }
        A_LAW => Storage::ALaw.expanded(),
        MU_LAW => Storage::MuLaw.expanded(),
        MICROSOFT_ADPCM => Adpcm::Microsoft.in_blocks_of(block_bytes),
        IMA_ADPCM if bits == 4 => Adpcm::Ima.in_blocks_of(block_bytes),
        MP2 | MP3 => (SampleFormat::real(Encoding::F32), Coding::Mpeg),
        _ => bail!("its WAV encoding, number {tag:#x}, can't be read; convert it to PCM"),
    };
    let mut facts = Facts::of_audio(form.name, format, channels, rate_hz);
    if extensible {
        facts.name_speakers(fields.number(20..24));
    }
    note_valid_bits(&mut facts, format, if extensible { fields.number(18..20) } else { bits });
    Ok((facts, coding))
}

fn note_valid_bits(facts: &mut Facts, format: SampleFormat, bits: u64) {
    if bits > 8 && !format.encoding.is_float() && bits < 8 * format.bytes() as u64 {
        facts.detail("Valid bits", &bits.to_string());
    }
}
