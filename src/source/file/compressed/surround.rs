//! Vorbis and Opus in more than two channels. Symphonia decodes the one wrongly, and the other not at all.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::audio::{
    AsGenericAudioBufferRef, Audio, AudioBuffer, AudioMut, AudioSpec, Channels, GenericAudioBufferRef,
    Position,
};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;
use symphonia_adapter_libopus::OpusDecoder;

/// The speakers of 3 to 8 channels in the order of both codecs, as bits of a WAV channel mask.
const SPEAKERS: [&[u8]; 6] = [
    &[0, 2, 1],
    &[0, 1, 4, 5],
    &[0, 2, 1, 4, 5],
    &[0, 2, 1, 4, 5, 3],
    &[0, 2, 1, 9, 10, 8, 3],
    &[0, 2, 1, 9, 10, 4, 5, 3],
];
const OPUS_RATE_HZ: u32 = 48_000;

pub(super) struct Surround {
    coding: Coding,
    buffer: AudioBuffer<f32>,
    /// For each of the buffer's channels, the codec's own number of it.
    order: Vec<usize>,
}

enum Coding {
    Vorbis(Box<(IdentHeader, SetupHeader, PreviousWindowRight)>),
    /// Streams of two channels and then of one, and for each channel its place among all of theirs.
    Opus {
        streams: Vec<Box<dyn AudioDecoder>>,
        mapping: Vec<u8>,
    },
}

impl Surround {
    /// `None` for any other codec, and for one or two channels.
    pub fn new(codec: &AudioCodecParameters) -> Result<Option<Self>> {
        let header = codec.extra_data.as_deref().unwrap_or_default();
        // Containers wrap the headers of Vorbis in different ways.
        let from = |magic: &[u8]| Some(&header[header.windows(magic.len()).position(|own| own == magic)?..]);
        let (coding, channels, rate_hz, has_speakers) = match (codec.codec, header.get(9..21)) {
            (CODEC_ID_VORBIS, _) => {
                let (ident, setup) =
                    from(b"\x01vorbis").zip(from(b"\x05vorbis")).context("it has no Vorbis headers")?;
                let ident = read_header_ident(ident)?;
                let (channels, rate_hz) = (ident.audio_channels, ident.audio_sample_rate);
                if channels <= 2 {
                    return Ok(None);
                }
                let setup = read_header_setup(setup, channels, (ident.blocksize_0, ident.blocksize_1))?;
                (
                    Coding::Vorbis(Box::new((ident, setup, PreviousWindowRight::new()))),
                    channels,
                    rate_hz,
                    true,
                )
            }
            (CODEC_ID_OPUS, Some(&[channels @ 3..=255, .., family, streams, pairs])) => {
                let mapping =
                    header.get(21..21 + usize::from(channels)).context("its Opus header is cut off")?.into();
                let streams =
                    (0..streams).map(|stream| opus_decoder(1 + u16::from(stream < pairs))).try_collect()?;
                (Coding::Opus { streams, mapping }, channels, OPUS_RATE_HZ, family == 1)
            }
            _ => return Ok(None),
        };
        let mut order = (0..usize::from(channels)).collect_vec();
        let channels = match SPEAKERS.get(order.len() - 3).filter(|_| has_speakers) {
            Some(speakers) => {
                order.sort_by_key(|channel| speakers[*channel]);
                Channels::Positioned(Position::from_bits_truncate(
                    speakers.iter().map(|bit| 1u64 << bit).sum(),
                ))
            }
            None => Channels::Discrete(channels.into()),
        };
        Ok(Some(Self { coding, buffer: AudioBuffer::new(AudioSpec::new(rate_hz, channels), 0), order }))
    }

    pub fn decode(&mut self, packet: &Packet) -> Result<GenericAudioBufferRef<'_>> {
        let channels: Vec<Vec<f32>> = match &mut self.coding {
            Coding::Vorbis(state) => {
                read_audio_packet_generic(&state.0, &state.1, &packet.data, &mut state.2)?
            }
            Coding::Opus { streams, mapping } => {
                let all = decode_streams(streams, &packet.data)?;
                let silence = vec![0.0; all.first().map_or(0, Vec::len)];
                mapping.iter().map(|place| all.get(usize::from(*place)).unwrap_or(&silence).clone()).collect()
            }
        };
        ensure!(channels.iter().map(Vec::len).all_equal(), "its channels differ in length");
        self.buffer = AudioBuffer::new(self.buffer.spec().clone(), channels[0].len());
        self.buffer.render_uninit(None);
        for (plane, channel) in self.buffer.iter_planes_mut().zip(&self.order) {
            plane.copy_from_slice(&channels[*channel]);
        }
        Ok(self.buffer.as_generic_audio_buffer_ref())
    }
}

fn opus_decoder(channels: u16) -> Result<Box<dyn AudioDecoder>> {
    use symphonia::core::codecs::registry::RegisterableAudioDecoder;

    let mut codec = AudioCodecParameters::new();
    codec.for_codec(CODEC_ID_OPUS).with_sample_rate(OPUS_RATE_HZ).with_channels(Channels::Discrete(channels));
    Ok(OpusDecoder::try_registry_new(&codec, &AudioDecoderOptions::default())?)
}

/// The channels of all streams, whose packets stand one after the other.
fn decode_streams(streams: &mut [Box<dyn AudioDecoder>], mut bytes: &[u8]) -> Result<Vec<Vec<f32>>> {
    let (mut channels, count) = (Vec::new(), streams.len());
    for (number, stream) in (1..).zip(streams) {
        let own = if number == count { Some(bytes.into()) } else { take_delimited(&mut bytes) };
        let packet = Packet::new(0, 0i64.into(), 0u64.into(), own.context("a packet is cut off")?);
        if let GenericAudioBufferRef::F32(decoded) = stream.decode(&packet)? {
            channels.extend(decoded.iter_planes().map(<[f32]>::to_vec));
        }
    }
    Ok(channels)
}

/// Takes a packet that states the size of its last frame (RFC 6716, appendix B), and returns it without that size.
fn take_delimited(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let byte = |bytes: &mut &[u8]| bytes.split_off_first().map(|byte| usize::from(*byte));
    let size = |bytes: &mut &[u8]| {
        byte(bytes).and_then(|low| Some(if low < 252 { low } else { low + 4 * byte(bytes)? }))
    };
    let (whole, mut stated_bytes) = (*bytes, 0);
    let (frames, sizes_vary) = match byte(bytes)? & 3 {
        0 => (1, false),
        code @ (1 | 2) => (2, code == 2),
        _ => {
            let flags = byte(bytes)?;
            let mut has_padding = flags & 0x40 != 0;
            while has_padding {
                let padding = byte(bytes)?;
                (stated_bytes, has_padding) = (stated_bytes + padding.min(254), padding == 255);
            }
            (flags & 0x3F, flags & 0x80 != 0)
        }
    };
    for _ in 1..if sizes_vary { frames } else { 0 } {
        stated_bytes += size(bytes)?;
    }
    let header = &whole[..whole.len() - bytes.len()];
    stated_bytes += size(bytes)? * if sizes_vary { 1 } else { frames };
    Some([header, bytes.split_off(..stated_bytes)?].concat())
}
