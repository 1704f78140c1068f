//! Compressed files, decoded in the background into a spool.
//!
//! - The encoder's delay and padding are trimmed where the file states them.
//! - A packet that is lost or can't be decoded becomes a gap of its length, so what follows keeps its time.
//! - A panic in a decoder is an error like any other, and prints nothing.
//! - The samples don't depend on how many threads decode them.

mod adpcm;
mod container;
mod crew;
mod decoder;
mod frames;
mod guard;
mod mp4;
mod mpeg;
mod surround;
mod timeline;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;

pub(super) use self::adpcm::open as adpcm;
pub(super) use self::container::{MATROSKA_MAGIC, open as container};
use self::decoder::Output;
pub(super) use self::frames::{after_tags, open as frames, sniff};
use self::timeline::{Timeline, Timing};
use super::facts::{Facts, HEADER};
use crate::signal::settings::InputOptions;
use crate::source::spool::{self, Keep, Writer};
use crate::source::{Purpose, Recording};

/// How many bad packets in a row show that a file can't be decoded at all.
const MOST_BAD_PACKETS_AT_START: usize = 64;

/// The packets of one codec.
pub(super) struct Stream {
    codec: AudioCodecParameters,
    timing: Timing,
    /// The length of this stream and all that follow it, if that is known.
    total_samples: Option<u64>,
    packets: Box<dyn Packets>,
}

trait Packets: Send {
    /// The next packet. Its time and length are in samples, and nothing is marked for trimming.
    fn next(&mut self) -> Result<Option<Packet>>;

    /// What was wrong with the container, once all packets are read.
    fn damage(&self) -> Option<&'static str> {
        None
    }

    /// The stream that follows in the same file.
    fn following(self: Box<Self>) -> Result<Option<Stream>> {
        Ok(None)
    }
}

/// Decodes the first packet, to learn what the samples are like, and starts on the rest.
pub(super) fn decode(
    mut stream: Stream,
    mut facts: Facts,
    path: &Path,
    options: &InputOptions,
    purpose: Purpose,
) -> Result<Arc<dyn Recording>> {
    let (output, first_packets) = begin(&mut stream)?;
    facts.detail("Encoding", decoder::name(&stream.codec));
    facts.format = Some((output.format(), "the decoder"));
    facts.rate_hz = facts.rate_hz.or(Some((output.rate_hz.into(), HEADER)));
    (facts.channels, facts.fixed_channels) = (Some(output.channels as u64), true);
    if facts.channel_names.is_empty() {
        facts.name_speakers(output.speakers);
    }
    let (mut info, warnings) = facts.resolve(path, options)?;
    info.expected_samples = stream.total_samples;
    let keep = Keep::for_purpose(purpose, &info);
    let (started, wait) = crossbeam_channel::bounded::<()>(0);
    let spool = spool::filled_by(info, keep, move |writer| {
        warnings.into_iter().for_each(|warning| writer.warn(warning));
        drop(started);
        fill(stream, first_packets, output, writer)
    })?;
    // The header's warnings belong to the recording from the moment that it is open.
    let _ = wait.recv();
    Ok(spool)
}

/// What the stream decodes to, and the packets that were read to find out.
fn begin(stream: &mut Stream) -> Result<(Output, Vec<Packet>)> {
    let (mut decoder, mut packets) = (decoder::Decoder::new(&stream.codec)?, Vec::new());
    let mut failure = anyhow!("it holds no samples");
    while packets.len() < MOST_BAD_PACKETS_AT_START
        && let Some(packet) = stream.packets.next()?
    {
        let output = decoder.output_of(&packet);
        packets.push(packet);
        match output {
            Ok(output) => return Ok((output, packets)),
            Err(error) => failure = error.context("it can't be decoded"),
        }
    }
    Err(failure)
}

fn fill(
    mut stream: Stream,
    mut first_packets: Vec<Packet>,
    output: Output,
    writer: &mut Writer,
) -> Result<()> {
    loop {
        let mut timeline = Timeline::new(stream.timing, writer);
        let packets =
            first_packets.into_iter().map(Ok).chain(std::iter::from_fn(|| stream.packets.next().transpose()));
        crew::decode_in_order(&stream.codec, output, packets, |batch| timeline.place(&batch))?;
        timeline.finish(stream.packets.damage());
        let Some(following) = stream.packets.following()? else { return Ok(()) };
        stream = following;
        match begin(&mut stream) {
            Ok((same, packets)) if same == output => first_packets = packets,
            _ => {
                let name = &writer.info().name;
                writer.warn(format!("{name}: it goes on in another format, and only the first part is read"));
                return Ok(());
            }
        }
    }
}
