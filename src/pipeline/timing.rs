//! What the pipeline tells of itself: counters that are always kept, and timings only while someone watches.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::Phases;

/// The timings that a watch keeps between two calls of [`Watch::take`]. Older ones are dropped.
const WATCHED_BLOCKS: usize = 1 << 16;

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
    pub slots_in_use: usize,
}

impl BlockTiming {
    /// From the block's last sample to its result.
    pub fn latency(&self) -> Duration {
        self.done - self.fill.end
    }
}

pub(super) struct Log {
    pub phases: bool,
    blocks: Mutex<VecDeque<BlockTiming>>,
}

impl Log {
    pub fn push(&self, timing: BlockTiming) {
        let mut blocks = self.blocks.lock();
        if blocks.len() == WATCHED_BLOCKS {
            blocks.pop_front();
        }
        blocks.push_back(timing);
    }
}

/// Collects the timing of every block for as long as it exists.
pub struct Watch(pub(super) Arc<Log>);

impl Watch {
    pub(super) fn new(phases: bool) -> Self {
        Self(Arc::new(Log { phases, blocks: Mutex::default() }))
    }

    /// The blocks that finished since the last call.
    pub fn take(&self) -> Vec<BlockTiming> {
        std::mem::take(&mut *self.0.blocks.lock()).into()
    }
}
