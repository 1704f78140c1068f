//! A sound output: a queue to write to, and a clock that tells which of its samples is being heard.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rtrb::{Producer, RingBuffer};

use super::{Callback, Config, Direction, Request, Stream, card};
use crate::dsp::samples;

/// A device takes up to two periods at once, and one more covers a late writer.
const QUEUED_PERIODS: u32 = 3;
/// A device that asks for nothing for so long has frozen.
const MAX_SILENCE: Duration = Duration::from_millis(1500);

pub struct Output {
    stream: Stream,
    queue: Producer<u8>,
    clock: Arc<Clock>,
}

/// What the callback tells. Times are nanoseconds since `started`.
struct Clock {
    started: Instant,
    /// Samples taken from the queue.
    taken: AtomicU64,
    /// When sample 0 would have been heard, had the queue never run dry.
    origin_ns: AtomicI64,
    called_ns: AtomicI64,
}

impl Clock {
    fn now_ns(&self) -> i64 {
        self.started.elapsed().as_nanos() as i64
    }
}

impl Output {
    /// Opens the device, which is silent whenever its queue is empty.
    pub fn open(request: &Request) -> Result<Self> {
        let queued = request.period * QUEUED_PERIODS;
        let (stream, (queue, clock)) = card::open(Direction::Output, request, move |config| {
            let (queue, mut from_queue) = RingBuffer::new(config.bytes_for(queued));
            let (taken, origin_ns, called_ns) = Default::default();
            let clock = Arc::new(Clock { started: Instant::now(), taken, origin_ns, called_ns });
            let (told, stride, sample_ns) = (clock.clone(), config.layout().stride(), 1e9 / config.rate_hz);
            let fill = move |buffer: &mut [u8], delay: Duration| {
                let (filled, rest) = from_queue.pop_partial_slice(buffer);
                rest.fill(0);
                let (now_ns, taken) = (told.now_ns(), told.taken.load(Ordering::Relaxed));
                told.called_ns.store(now_ns, Ordering::Relaxed);
                if !filled.is_empty() {
                    let origin_ns = now_ns + delay.as_nanos() as i64 - (taken as f64 * sample_ns) as i64;
                    told.origin_ns.store(origin_ns, Ordering::Relaxed);
                    told.taken.store(taken + (filled.len() / stride) as u64, Ordering::Release);
                }
            };
            (Callback::Output(Box::new(fill)), (queue, clock))
        })?;
        Ok(Self { stream, queue, clock })
    }

    pub fn rate_hz(&self) -> f64 {
        self.stream.config.rate_hz
    }

    pub fn channels(&self) -> usize {
        self.stream.config.channels
    }

    /// How many samples the queue takes now. An error if the device has failed.
    pub fn room(&self) -> Result<usize> {
        self.stream.check()?;
        let silent_ns = self.clock.now_ns() - self.clock.called_ns.load(Ordering::Relaxed);
        ensure!(silent_ns < MAX_SILENCE.as_nanos() as i64, "the device has stopped taking samples");
        Ok(self.queue.slots() / self.stream.config.layout().stride())
    }

    /// Queues interleaved values, clipped to full scale, for which there must be [`room`](Self::room).
    pub fn write(&mut self, values: &[f64]) -> Result<()> {
        let config: &Config = &self.stream.config;
        let mut bytes = vec![0; values.len() * config.encoding.bytes()];
        samples::encode(
            config.layout().format,
            values.iter().map(|value| value.clamp(-1.0, 1.0)),
            &mut bytes,
        );
        config.shift_padded(&mut bytes, i32::wrapping_shr);
        Ok(self.queue.push_entire_slice(&bytes)?)
    }

    /// How many of the samples written have left the loudspeaker.
    pub fn heard(&self) -> u64 {
        let taken = self.clock.taken.load(Ordering::Acquire);
        let playing_ns = self.clock.now_ns() - self.clock.origin_ns.load(Ordering::Relaxed);
        taken.min((playing_ns as f64 * 1e-9 * self.rate_hz()) as u64)
    }
}
