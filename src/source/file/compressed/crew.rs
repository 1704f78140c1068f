//! Decoding batches of packets on several threads.
//!
//! Batches are cut at the same packets however many threads there are, and come back in order.

use std::collections::VecDeque;
use std::num::NonZero;
use std::thread;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;

use super::decoder::{Decoder, Output, lead_in_packets};

/// Values of all channels in a batch: a few milliseconds of work, next to which the lead-in is small.
const BATCH_VALUES: u64 = 1 << 20;
/// Bounds a batch whose packets state no length.
const MOST_BATCH_PACKETS: usize = 4096;
const MOST_BATCH_BYTES: usize = 4 << 20;
/// More would wait for the one thread that reads the packets.
const MOST_THREADS: usize = 6;

/// The samples of consecutive packets.
#[derive(Default)]
pub(super) struct Decoded {
    pub bytes: Vec<u8>,
    pub pieces: Vec<Piece>,
}

/// What became of one packet.
pub(super) struct Piece {
    /// When it ends, by the container.
    pub end_time: i64,
    /// As decoded, or as stated if it could not be.
    pub samples: u64,
    pub is_lost: bool,
}

struct Batch {
    /// Packets of the batch before, which only prepare the decoder. `None` if it has just seen that batch.
    lead_in: Option<Vec<Packet>>,
    packets: Vec<Packet>,
    reply: Sender<Result<Decoded>>,
}

/// Decodes all `packets`. If reading them fails, those before the failure are still handed to `take`.
pub(super) fn decode_in_order(
    codec: &AudioCodecParameters,
    output: Output,
    mut packets: impl Iterator<Item = Result<Packet>>,
    mut take: impl FnMut(Decoded) -> Result<()>,
) -> Result<()> {
    let lead_in_packets = lead_in_packets(codec);
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = if lead_in_packets.is_some() { cores.min(MOST_THREADS) } else { 1 };
    let most_waiting = threads + 1;
    thread::scope(|scope| {
        let (batches, queue) = bounded(most_waiting);
        for _ in 0..threads {
            let queue = queue.clone();
            thread::Builder::new()
                .name("decoder".into())
                .spawn_scoped(scope, move || work(codec, output, &queue))?;
        }
        let mut take_oldest = |decoded: Receiver<_>| take(decoded.recv().context("a decoder stopped")??);
        let (mut waiting, mut lead_in) = (VecDeque::new(), None);
        let outcome = loop {
            let (batch, outcome) = gather(&mut packets, output);
            let is_last = batch.is_empty() || outcome.is_err();
            let tail = lead_in_packets.map(|count| batch[batch.len().saturating_sub(count)..].to_vec());
            let (reply, decoded) = bounded(1);
            let batch = Batch { lead_in: std::mem::replace(&mut lead_in, tail), packets: batch, reply };
            batches.send(batch).ok().context("the decoders stopped")?;
            waiting.push_back(decoded);
            if is_last {
                break outcome;
            }
            if waiting.len() > most_waiting {
                waiting.pop_front().map_or(Ok(()), &mut take_oldest)?;
            }
        };
        waiting.into_iter().try_for_each(take_oldest).and(outcome)
    })
}

fn gather(packets: &mut impl Iterator<Item = Result<Packet>>, output: Output) -> (Vec<Packet>, Result<()>) {
    let (mut batch, mut samples, mut bytes) = (Vec::new(), 0u64, 0);
    while samples < BATCH_VALUES / output.channels as u64
        && bytes < MOST_BATCH_BYTES
        && batch.len() < MOST_BATCH_PACKETS
    {
        match packets.next() {
            Some(Ok(packet)) => {
                (samples, bytes) = (samples.saturating_add(packet.dur.get()), bytes + packet.data.len());
                batch.push(packet);
            }
            Some(Err(error)) => return (batch, Err(error)),
            None => break,
        }
    }
    (batch, Ok(()))
}

fn work(codec: &AudioCodecParameters, output: Output, queue: &Receiver<Batch>) {
    let mut decoder = None;
    for batch in queue {
        let _ = batch.reply.send(decode(codec, output, &batch, &mut decoder));
    }
}

fn decode(
    codec: &AudioCodecParameters,
    output: Output,
    batch: &Batch,
    kept: &mut Option<Decoder>,
) -> Result<Decoded> {
    let continued = kept.take().filter(|_| batch.lead_in.is_none());
    let decoder = kept.insert(continued.map_or_else(|| Decoder::new(codec), Ok)?);
    let mut decoded = Decoded::default();
    for packet in batch.lead_in.iter().flatten() {
        // A bad packet was reported with its own batch.
        let _ = decoder.append(packet, output, &mut decoded.bytes);
        decoded.bytes.clear();
    }
    for packet in &batch.packets {
        let samples = decoder.append(packet, output, &mut decoded.bytes).ok();
        decoded.pieces.push(Piece {
            end_time: packet.pts.get().saturating_add_unsigned(packet.dur.get()),
            samples: samples.map_or(packet.dur.get(), |samples| samples as u64),
            is_lost: samples.is_none(),
        });
    }
    Ok(decoded)
}
