//! The headers of MPEG audio and ADTS frames, and the frame in which an MP3 encoder states its delay.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3};

use crate::source::file::head::Fields;

pub(super) const HEADER_BYTES: usize = 7;
/// What the filter bank of any MP3 decoder adds to the encoder's delay.
const DECODER_DELAY: u64 = 529;

/// In kbit/s, from index 1 on: layers 1 to 3 of MPEG-1, then layer 1 and the others of the later versions.
const BIT_RATES: [[u64; 14]; 5] = [
    [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448],
    [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
    [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    [32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256],
    [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
const MPEG_RATES_HZ: [u32; 3] = [44100, 48000, 32000];
const ADTS_RATES_HZ: [u32; 13] =
    [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];

/// What all frames of a stream share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    pub codec: AudioCodecId,
    pub rate_hz: u32,
    pub channels: u32,
    pub samples: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub kind: Kind,
    pub bytes: u64,
    /// Bytes at its start that the decoder doesn't want.
    pub wrapping: usize,
}

impl Frame {
    pub fn parse(header: &[u8]) -> Option<Self> {
        let word = Fields::big(header.get(..HEADER_BYTES).filter(|header| header[0] == 0xFF)?)
            .number(0..HEADER_BYTES);
        let bits =
            |first: usize, count: usize| word >> (8 * HEADER_BYTES - first - count) & ((1 << count) - 1);
        match (bits(8, 3), bits(11, 2), bits(13, 2)) {
            (7, 2 | 3, 0) => Self::adts(bits),
            (7, 0 | 2 | 3, 1..) => Self::mpeg(bits),
            _ => None,
        }
    }

    fn adts(bits: impl Fn(usize, usize) -> u64) -> Option<Self> {
        let rate_hz = *ADTS_RATES_HZ.get(bits(18, 4) as usize)?;
        let kind = Kind { codec: CODEC_ID_AAC, rate_hz, channels: bits(23, 3) as u32, samples: 1024 };
        let (bytes, wrapping) =
            (bits(30, 13), if bits(15, 1) == 1 { HEADER_BYTES } else { HEADER_BYTES + 2 });
        (bytes > wrapping as u64).then_some(Self { kind, bytes, wrapping })
    }

    fn mpeg(bits: impl Fn(usize, usize) -> u64) -> Option<Self> {
        let (version, layer) = (bits(11, 2), 4 - bits(13, 2));
        let is_first_version = version == 3;
        let rate_hz = MPEG_RATES_HZ.get(bits(20, 2) as usize)? >> (3 - version).min(2);
        let table = if is_first_version { layer - 1 } else { 2 + layer.min(2) };
        let bit_rate = 1000 * BIT_RATES[table as usize].get((bits(16, 4) as usize).checked_sub(1)?)?;
        let (codec, samples, slot_bytes) = match layer {
            1 => (CODEC_ID_MP1, 384, 4),
            2 => (CODEC_ID_MP2, 1152, 1),
            _ => (CODEC_ID_MP3, if is_first_version { 1152 } else { 576 }, 1),
        };
        let slots = samples / 8 / slot_bytes * bit_rate / u64::from(rate_hz) + bits(22, 1);
        let kind = Kind { codec, rate_hz, channels: if bits(24, 2) == 3 { 1 } else { 2 }, samples };
        Some(Self { kind, bytes: slots * slot_bytes, wrapping: 0 })
    }

    /// What this frame says, if it holds an encoder's summary in place of sound.
    pub fn summary(self, bytes: &[u8]) -> Option<Summary> {
        let side_bytes = match (self.kind.samples, self.kind.channels) {
            _ if self.kind.codec != CODEC_ID_MP3 => return None,
            (1152, 2) => 32,
            (576, 1) => 9,
            _ => 17,
        };
        let fields = Fields::big(bytes.get(4 + side_bytes..)?);
        if !matches!(&fields.id(0), b"Xing" | b"Info") {
            return (Fields::big(bytes).id(36) == *b"VBRI").then(Summary::default);
        }
        // Flags tell which of four fields are there. LAME's part, which FFmpeg writes too, follows them.
        let has = |flag: usize| fields.number(4..8) >> flag & 1 == 1;
        let lame = 8 + [4, 4, 100, 4]
            .iter()
            .enumerate()
            .filter(|(flag, _)| has(*flag))
            .map(|(_, size)| size)
            .sum::<usize>();
        let trims = Some(fields.number(lame + 21..lame + 24)).filter(|_| fields.id(lame).starts_with(b"L"));
        Some(Summary {
            frames: has(0).then(|| fields.number(8..12)),
            delay: trims.map_or(0, |trims| (trims >> 12) + DECODER_DELAY),
            padding: trims.map_or(0, |trims| (trims & 0xFFF).saturating_sub(DECODER_DELAY)),
        })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub frames: Option<u64>,
    pub delay: u64,
    pub padding: u64,
}
