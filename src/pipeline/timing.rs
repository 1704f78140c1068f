//! What the pipeline tells of itself: counters that are always kept, and timings only while someone watches.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::Phases;

/// How many blocks have their phases timed after each [`Watch::take`]. CUDA events cost a small block a good part
/// of its time, so only a burst pays for them.
const DETAILED_BLOCKS: usize = 128;
/// The most latencies that a watch keeps, which bounds one that nobody reads.
const MAX_LATENCIES: usize = 1 << 17;

/// Totals since the pipeline was made. The difference of two readings gives rates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub blocks: u64,
    /// Summed over channels.
    pub samples: u64,
    /// The sum over blocks of the time from a filled slot to its result.
    pub latency: Duration,
    /// How many slots are not free at this moment, out of `slots`.
    pub slots_in_use: usize,
    pub slots: usize,
}

/// The life of one block.
#[derive(Clone, Debug)]
pub struct BlockTiming {
    /// As [`Results::id`](super::Results::id).
    pub job: u64,
    /// The device's place in [`InForce::devices`](super::InForce::devices).
    pub device: usize,
    pub stream: usize,
    /// Summed over channels.
    pub samples: u64,
    pub input_bytes: usize,
    pub output_bytes: usize,
    pub fill: Range<Instant>,
    /// From when a stream took the slot until it was free again.
    pub run: Range<Instant>,
    pub phases: Option<Phases>,
    /// When the result was ready for the job's reader.
    pub done: Instant,
}

impl BlockTiming {
    /// From the block's last sample to its result.
    pub fn latency(&self) -> Duration {
        self.done - self.fill.end
    }
}

/// The blocks that finished during a stretch of time. Counts and durations are sums over all of them.
#[derive(Clone, Debug)]
pub struct Timings {
    pub span: Range<Instant>,
    pub blocks: u64,
    /// Summed over channels.
    pub samples: u64,
    pub input_bytes: u64,
    pub fill: Duration,
    pub run: Duration,
    /// The time for which slots were not free.
    pub held: Duration,
    pub latencies: Vec<Duration>,
    /// The first blocks, in the order in which they finished and each with its phases, if the watch asks for those.
    pub detailed: Vec<BlockTiming>,
}

impl Timings {
    fn starting(now: Instant) -> Self {
        let (fill, run, held, latencies, detailed) = Default::default();
        Self { span: now..now, blocks: 0, samples: 0, input_bytes: 0, fill, run, held, latencies, detailed }
    }

    pub fn elapsed(&self) -> Duration {
        self.span.end - self.span.start
    }

    /// The latency that a `share` of the blocks don't exceed: 0.5 gives the median. Zero if there was no block.
    pub fn latency_quantile(&self, share: f64) -> Duration {
        let mut latencies = self.latencies.clone();
        let rank = ((share * latencies.len() as f64).ceil() as usize).saturating_sub(1);
        if rank < latencies.len() { *latencies.select_nth_unstable(rank).1 } else { Duration::ZERO }
    }
}

pub(super) struct Log {
    phases: bool,
    timings: Mutex<Timings>,
}

impl Log {
    pub fn wants_phases(&self) -> bool {
        self.phases && self.timings.lock().detailed.len() < DETAILED_BLOCKS
    }

    pub fn push(&self, block: &BlockTiming) {
        let mut timings = self.timings.lock();
        timings.blocks += 1;
        timings.samples += block.samples;
        timings.input_bytes += block.input_bytes as u64;
        timings.fill += block.fill.end - block.fill.start;
        timings.run += block.run.end - block.run.start;
        timings.held += block.done - block.fill.start;
        if timings.latencies.len() < MAX_LATENCIES {
            timings.latencies.push(block.latency());
        }
        if self.phases && block.phases.is_some() && timings.detailed.len() < DETAILED_BLOCKS {
            timings.detailed.push(block.clone());
        }
    }
}

/// Collects the timings of every block for as long as it exists.
pub struct Watch(pub(super) Arc<Log>);

impl Watch {
    pub(super) fn new(phases: bool) -> Self {
        Self(Arc::new(Log { phases, timings: Mutex::new(Timings::starting(Instant::now())) }))
    }

    /// Whether [`Watch::take`] would find a block.
    pub fn has_blocks(&self) -> bool {
        self.0.timings.lock().blocks > 0
    }

    /// The blocks that finished since the last call.
    pub fn take(&self) -> Timings {
        let mut timings = self.0.timings.lock();
        let now = Instant::now();
        timings.span.end = now;
        std::mem::replace(&mut timings, Timings::starting(now))
    }
}
