//! The blocks of ADPCM, in whichever container.

use std::fs::File;

use anyhow::{Result, ensure};
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_ADPCM_IMA_QT, CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS,
};
use symphonia::core::packet::Packet;

use super::timeline::Timing;
use super::{Packets, Stream};
use crate::source::file::contents::Adpcm;
use crate::source::file::facts::Facts;
use crate::source::file::stretches::Stretches;

/// Blocks are decoded together up to this size.
const PACKET_BYTES: u64 = 16 << 10;

struct Blocks {
    file: File,
    stretches: Stretches,
    offset: u64,
    block_bytes: u64,
    block_samples: u64,
}

/// The samples in the first `bytes` of a block: those that its header holds, and two for each other byte.
fn samples_in(kind: Adpcm, bytes: u64, channels: u64) -> u64 {
    let (header_bytes, header_samples, group_bytes) = match kind {
        Adpcm::Microsoft => (7 * channels, 2, 1),
        Adpcm::Ima => (4 * channels, 1, if channels == 1 { 1 } else { 4 * channels }),
        Adpcm::Apple => (2 * channels, 0, 32 * channels),
    };
    bytes
        .checked_sub(header_bytes)
        .map_or(0, |rest| header_samples + (rest - rest % group_bytes) * 2 / channels)
}

pub(in crate::source::file) fn open(
    file: File,
    stretches: Stretches,
    facts: &Facts,
    kind: Adpcm,
    block_bytes: u64,
    stated_samples: Option<u64>,
) -> Result<Stream> {
    let channels = facts.channels.unwrap_or(0);
    ensure!(matches!(channels, 1 | 2), "ADPCM can be read with 1 or 2 channels, and it has {channels}");
    let block_samples = samples_in(kind, block_bytes, channels);
    ensure!(block_samples > 2, "its header is damaged: no block of ADPCM has {block_bytes} bytes");
    let bytes = stretches.bytes();
    let stored = bytes / block_bytes * block_samples + samples_in(kind, bytes % block_bytes, channels);
    let samples = stated_samples
        .filter(|stated| stored.checked_sub(*stated).is_some_and(|padding| padding < block_samples));
    let samples = Some(samples.unwrap_or(stored));

    let mut codec = AudioCodecParameters::new();
    codec.for_codec(match kind {
        Adpcm::Microsoft => CODEC_ID_ADPCM_MS,
        Adpcm::Ima => CODEC_ID_ADPCM_IMA_WAV,
        Adpcm::Apple => CODEC_ID_ADPCM_IMA_QT,
    });
    // The decoder wants a rate, and has no use for it.
    codec.with_sample_rate(1).with_channels(Channels::Discrete(channels as u16)).with_bits_per_sample(16);
    codec.with_frames_per_block(block_samples);
    codec.with_max_frames_per_packet(block_samples * PACKET_BYTES.div_ceil(block_bytes));
    let packets = Box::new(Blocks { file, stretches, offset: 0, block_bytes, block_samples });
    Ok(Stream { codec, timing: Timing { samples, ..Timing::default() }, total_samples: samples, packets })
}

impl Packets for Blocks {
    fn next(&mut self) -> Result<Option<Packet>> {
        let stored =
            (self.stretches.bytes() - self.offset).min(PACKET_BYTES.next_multiple_of(self.block_bytes));
        let blocks = stored.div_ceil(self.block_bytes);
        // A last block that is cut short is filled up, and its end is trimmed as padding.
        let mut bytes = vec![0; (blocks * self.block_bytes) as usize];
        self.stretches.read(&self.file, self.offset, &mut bytes[..stored as usize])?;
        self.offset += stored;
        Ok((blocks > 0).then(|| Packet::new(0, 0.into(), (blocks * self.block_samples).into(), bytes)))
    }
}
