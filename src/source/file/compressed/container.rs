//! The containers whose packets Symphonia finds: FLAC, Ogg, MP4, Matroska and compressed CAF.

use std::io::{ErrorKind, Seek};

use anyhow::{Context, Result, anyhow};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_MKV, FORMAT_ID_OGG};
use symphonia::core::formats::{FormatOptions, FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;

use super::decoder::Decoder;
use super::guard::guarded;
use super::timeline::{DAMAGED, Timing};
use super::{Packets, Stream, mp4};
use crate::source::file::chunks::CUT_OFF;
use crate::source::file::facts::Facts;
use crate::source::file::head::{Fields, Head};

/// A reader that fails this often in a row makes no progress.
const MOST_FAILURES: usize = 1000;
/// Matroska's stamps are rounded, and those of live recorders jitter.
const MATROSKA_TOLERANCE_S: f64 = 0.25;
/// Ogg's stamps are exact, but for the two halves of a long Vorbis block that muxers count differently.
const OGG_TOLERANCE_SAMPLES: u64 = 2048;
pub(in crate::source::file) const MATROSKA_MAGIC: &[u8; 4] = b"\x1A\x45\xDF\xA3";
const MOST_OGG_PAGE_BYTES: u64 = 65307;

struct Container {
    reader: Box<dyn FormatReader>,
    track_id: u32,
    samples_per_tick: f64,
    damage: Option<&'static str>,
    /// Its writer couldn't know its length.
    ends_anywhere: bool,
    another_follows: bool,
}

pub(in crate::source::file) fn open(mut head: Head, facts: &mut Facts) -> Result<Stream> {
    let mut file = head.file.try_clone()?;
    file.rewind()?;
    let matroska_end = matroska_end(&mut head)?;
    // These two readers skip an element that passes the end of a file, but read what there is of it in a stream.
    let as_stream = matroska_end.is_some_and(|end| end > head.len) || mp4::is_cut_off(&mut head)?;
    let source: Box<dyn MediaSource> =
        if as_stream { Box::new(ReadOnlySource::new(file)) } else { Box::new(file) };
    let bytes = MediaSourceStream::new(source, Default::default());
    let probe = symphonia::default::get_probe();
    let reader =
        guarded(|| probe.probe(&Hint::new(), bytes, FormatOptions::default(), MetadataOptions::default()))?;
    let mut reader = reader.map_err(|error| match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            anyhow!("it is cut off inside its header, or holds no sound that can be decoded")
        }
        error => anyhow!("it is damaged or unfinished: {error}"),
    })?;
    let format = reader.format_info().format;
    facts.detail("Container", reader.format_info().long_name);
    let itunes = itunes_timing(&mut *reader);

    let (mut stream, track_id, samples_per_tick) = stream_of(reader, matroska_end == Some(u64::MAX))?;
    let (timing, rate_hz) = (&mut stream.timing, f64::from(stream.codec.sample_rate.unwrap_or(0)));
    if format == FORMAT_ID_ISOMP4 {
        stream.codec.codec = mp4::in_true_byte_order(&mut head, track_id, stream.codec.codec)?;
        if let Some((delay, samples)) = itunes.filter(|(_, samples)| *samples > 0) {
            (timing.delay, timing.samples) = (delay, Some(samples));
        } else if let Some(edit) = mp4::edit(&mut head, track_id)? {
            timing.delay = (edit.start_ticks as f64 * samples_per_tick).round() as u64;
            let edited = if edit.duration_s > 0.0 { (edit.duration_s * rate_hz) as u64 } else { u64::MAX };
            timing.samples = timing.samples.map(|all| all.saturating_sub(timing.delay).min(edited));
        }
    }
    let is_alone = format != FORMAT_ID_OGG || last_ogg_stream(&mut head)? == Some(track_id);
    stream.total_samples = stream.timing.samples.filter(|_| is_alone);
    Ok(stream)
}

/// The stream of the reader's first track of sound, with its id and the length of its ticks.
fn stream_of(reader: Box<dyn FormatReader>, ends_anywhere: bool) -> Result<(Stream, u32, f64)> {
    let track = reader.default_track(TrackType::Audio).context("it holds no sound that can be decoded")?;
    let mut codec =
        track.codec_params.as_ref().and_then(|codec| codec.audio()).context("it holds no sound")?.clone();
    if reader.format_info().format == FORMAT_ID_ISOMP4 {
        // Its own field holds no rate above 65535 Hz.
        codec.sample_rate = Decoder::new(&codec)?.rate_hz().or(codec.sample_rate);
    }
    let rate_hz = f64::from(codec.sample_rate.unwrap_or(0));
    let samples_per_tick = track
        .time_base
        .map_or(1.0, |base| rate_hz * f64::from(base.numer.get()) / f64::from(base.denom.get()));
    let (timing, track_id) = (timing_of(&*reader, track, &codec), track.id);
    let packets = Box::new(Container {
        reader,
        track_id,
        samples_per_tick,
        damage: None,
        ends_anywhere,
        another_follows: false,
    });
    Ok((Stream { codec, timing, total_samples: None, packets }, track_id, samples_per_tick))
}

fn timing_of(reader: &dyn FormatReader, track: &Track, codec: &AudioCodecParameters) -> Timing {
    let (delay, samples) =
        (u64::from(track.delay.unwrap_or(0)), track.num_frames.filter(|samples| *samples > 0));
    match reader.format_info().format {
        FORMAT_ID_FLAC => Timing { start_time: samples.map(|_| 0), delay, samples, tolerance: Some(0) },
        FORMAT_ID_OGG => {
            // The Vorbis decoder itself drops its first half block. Whatever else lies before time 0 is delay.
            let first = track.start_ts.get();
            let real = first.saturating_add_unsigned(delay).max(0);
            let start =
                if codec.codec == CODEC_ID_VORBIS { first.saturating_add_unsigned(delay) } else { first };
            let samples = samples.map(|end| end.saturating_sub(real as u64));
            Timing {
                start_time: Some(start),
                delay: real.abs_diff(start),
                samples,
                tolerance: Some(OGG_TOLERANCE_SAMPLES),
            }
        }
        FORMAT_ID_MKV => {
            let header = codec.extra_data.as_deref().filter(|_| codec.codec == CODEC_ID_OPUS);
            let delay = Fields::little(header.unwrap_or_default()).number(10..12);
            let tolerance = MATROSKA_TOLERANCE_S * f64::from(codec.sample_rate.unwrap_or(0));
            Timing { start_time: None, delay, samples: None, tolerance: Some(tolerance as u64) }
        }
        _ => Timing { start_time: None, delay, samples, tolerance: None },
    }
}

fn itunes_timing(reader: &mut dyn FormatReader) -> Option<(u64, u64)> {
    let mut metadata = reader.metadata();
    let tag = metadata.skip_to_latest()?.media.tags.iter().find(|tag| tag.raw.key.ends_with("iTunSMPB"))?;
    mp4::itunes_timing(&tag.raw.value.to_string())
}

/// Where a Matroska file says that it ends: at `u64::MAX` if it was written as a stream, as browsers do.
fn matroska_end(head: &mut Head) -> Result<Option<u64>> {
    const SEGMENT: &[u8] = b"\x18\x53\x80\x67";
    let start = head.peek(0, 128)?;
    let segment = start.windows(4).position(|id| id == SEGMENT).filter(|_| start.starts_with(MATROSKA_MAGIC));
    Ok(segment.and_then(|segment| {
        // The zeros before its first one tell how many more bytes a size has.
        let bytes = (start.get(segment + 4)?.leading_zeros() as usize + 1).min(8);
        let (end, unknown) = (segment + 4 + bytes, (1u64 << (7 * bytes)) - 1);
        let size = Fields::big(start).number(segment + 4..end) & unknown;
        Some(if size == unknown { u64::MAX } else { end as u64 + size })
    }))
}

/// The id of the stream that an Ogg file's last page belongs to.
fn last_ogg_stream(head: &mut Head) -> Result<Option<u32>> {
    let end = head.peek(head.len.saturating_sub(MOST_OGG_PAGE_BYTES), MOST_OGG_PAGE_BYTES as usize)?;
    let page = end.windows(4).rposition(|magic| magic == b"OggS");
    Ok(page.map(|page| Fields::little(end).number(page + 14..page + 18) as u32))
}

impl Packets for Container {
    fn next(&mut self) -> Result<Option<Packet>> {
        let mut failures = 0;
        while failures < MOST_FAILURES && !self.another_follows {
            match guarded(|| self.reader.next_packet())? {
                Ok(Some(packet)) if packet.track_id == self.track_id => {
                    let samples = |ticks: f64| (ticks * self.samples_per_tick).round();
                    let (time, length) =
                        (samples(packet.pts.get() as f64), samples(packet.block_dur().get() as f64));
                    return Ok(Some(Packet::new(
                        0,
                        (time as i64).into(),
                        (length as u64).into(),
                        packet.data,
                    )));
                }
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(Error::ResetRequired) => self.another_follows = true,
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    self.damage = self.damage.or((!self.ends_anywhere).then_some(CUT_OFF));
                    break;
                }
                Err(Error::IoError(error)) => return Err(error.into()),
                Err(_) => (self.damage, failures) = (Some(DAMAGED), failures + 1),
            }
        }
        Ok(None)
    }

    fn damage(&self) -> Option<&'static str> {
        self.damage
    }

    fn following(self: Box<Self>) -> Result<Option<Stream>> {
        self.another_follows.then(|| Ok(stream_of(self.reader, self.ends_anywhere)?.0)).transpose()
    }
}
