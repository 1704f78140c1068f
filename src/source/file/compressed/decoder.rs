//! From a packet to interleaved samples. Lossless codecs keep their width, and the others give f32.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use symphonia::core::audio::sample::i24;
use symphonia::core::audio::{Channels, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::packet::Packet;

use super::guard::guarded;
use super::surround::Surround;
use crate::signal::{Encoding, SampleFormat};

/// Decoders allocate by the packet length that a header states. No encoder comes near this one.
const MOST_PACKET_SAMPLES: u64 = 1 << 20;

static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    codecs
});

/// What a stream decodes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Output {
    encoding: Encoding,
    pub channels: usize,
    pub rate_hz: u32,
    pub speakers: u64,
}

impl Output {
    pub fn format(self) -> SampleFormat {
        SampleFormat { big_endian: cfg!(target_endian = "big"), ..SampleFormat::real(self.encoding) }
    }

    pub fn stride(self) -> usize {
        self.encoding.bytes() * self.channels
    }
}

pub(super) fn name(codec: &AudioCodecParameters) -> &'static str {
    CODECS.get_audio_decoder(codec.codec).map_or("an unknown codec", |decoder| decoder.codec.info.long_name)
}

/// How many packets a fresh decoder must see before it gives what one that saw them all would. `None` if no
/// number is enough.
pub(super) fn lead_in_packets(codec: &AudioCodecParameters) -> Option<usize> {
    match codec.codec {
        CODEC_ID_OPUS => None,
        // A frame can begin 511 bytes back, in frames that may carry as little as 3 each; usual ones carry 60 or more.
        CODEC_ID_MP3 => Some(24),
        CODEC_ID_MP1 | CODEC_ID_MP2 | CODEC_ID_AAC | CODEC_ID_VORBIS => Some(2),
        _ => Some(0),
    }
}

enum Inner {
    Usual(Box<dyn AudioDecoder>),
    Surround(Surround),
}

impl Inner {
    fn decode(&mut self, packet: &Packet) -> Result<GenericAudioBufferRef<'_>> {
        match self {
            Self::Usual(decoder) => Ok(decoder.decode(packet)?),
            Self::Surround(decoder) => decoder.decode(packet),
        }
    }
}

pub(super) struct Decoder {
    inner: Inner,
    bits: Option<u32>,
}

impl Decoder {
    pub fn new(codec: &AudioCodecParameters) -> Result<Self> {
        if let Some(surround) = guarded(|| Surround::new(codec))?? {
            return Ok(Self { inner: Inner::Surround(surround), bits: None });
        }
        let (mut codec, mut bits) = (codec.clone(), codec.bits_per_sample);
        let mut packet_samples = codec.max_frames_per_packet.unwrap_or(0);
        if codec.codec == CODEC_ID_OPUS {
            // The decoder would trim the delay that this states, which the timeline does for all codecs alike.
            codec.extra_data = None;
        } else if codec.codec == CODEC_ID_ALAC {
            let config = super::mp4::alac_config(codec.extra_data.as_deref().unwrap_or_default());
            (packet_samples, bits) = (config.number(0..4), Some(config.number(5..6) as u32));
        }
        ensure!(
            packet_samples <= MOST_PACKET_SAMPLES,
            "its packets have {packet_samples} samples, over the limit of {MOST_PACKET_SAMPLES}"
        );
        let inner = guarded(|| CODECS.make_audio_decoder(&codec, &AudioDecoderOptions::default()))?;
        let refusal = |error| match codec.codec {
            CODEC_ID_AAC => {
                anyhow!("of AAC, only AAC-LC in one or two channels can be decoded; convert it to WAV")
            }
            _ => anyhow!("its sound, in {}, can't be decoded ({error}); convert it to WAV", name(&codec)),
        };
        Ok(Self { inner: Inner::Usual(inner.map_err(refusal)?), bits })
    }

    /// The rate by the codec's own header, if it has one.
    pub fn rate_hz(&self) -> Option<u32> {
        let Inner::Usual(decoder) = &self.inner else { return None };
        decoder.codec_params().sample_rate
    }

    pub fn output_of(&mut self, packet: &Packet) -> Result<Output> {
        let bits = self.bits;
        guarded(|| {
            let decoded = self.inner.decode(packet)?;
            let encoding = match (&decoded, bits) {
                (GenericAudioBufferRef::F32(_), _) => Encoding::F32,
                (GenericAudioBufferRef::F64(_), _) => Encoding::F64,
                (GenericAudioBufferRef::S16(_), _) | (_, Some(..=16)) => Encoding::S16,
                (_, Some(..=24)) => Encoding::S24,
                _ => Encoding::S32,
            };
            let channels = decoded.spec().channels();
            let speakers = if let Channels::Positioned(mask) = channels { mask.bits() } else { 0 };
            Ok(Output { encoding, channels: channels.count(), rate_hz: decoded.spec().rate(), speakers })
        })?
    }

    /// Appends the packet's samples to `bytes`, and returns how many there are. After an error nothing is appended.
    pub fn append(&mut self, packet: &Packet, output: Output, bytes: &mut Vec<u8>) -> Result<usize> {
        let start = bytes.len();
        let outcome = guarded(|| {
            let decoded = self.inner.decode(packet)?;
            ensure!(decoded.spec().channels().count() == output.channels, "the number of channels changes");
            bytes.resize(start + decoded.frames() * output.stride(), 0);
            let into = &mut bytes[start..];
            match output.encoding {
                Encoding::S16 => decoded.copy_bytes_interleaved_as::<i16, _>(into),
                Encoding::S24 => decoded.copy_bytes_interleaved_as::<i24, _>(into),
                Encoding::S32 => decoded.copy_bytes_interleaved_as::<i32, _>(into),
                Encoding::F64 => decoded.copy_bytes_interleaved_as::<f64, _>(into),
                _ => decoded.copy_bytes_interleaved_as::<f32, _>(into),
            }
            Ok(decoded.frames())
        });
        outcome.flatten().inspect_err(|_| bytes.truncate(start))
    }
}
