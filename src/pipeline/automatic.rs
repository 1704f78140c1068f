//! The choices that are made for the user. They depend on the work and the machine, never on timing.

use std::num::NonZero;
use std::sync::OnceLock;

use super::{Job, Priority};
use crate::signal::settings::{Backend, BlockSize, Streams, Tuned};

/// How much a pipeline will have to do, from which `auto` picks the back end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workload {
    /// A window or a benchmark: starting a card is worth it whatever comes.
    Open,
    /// It costs the CPU as much as transforming this many real values, in small frames that don't overlap.
    Values(f64),
}

impl Workload {
    pub fn times(self, factor: f64) -> Self {
        match self {
            Self::Open => Self::Open,
            Self::Values(values) => Self::Values(factor * values),
        }
    }

    /// Whether the work would take the CPU longer than a card takes to start.
    pub(super) fn is_worth_a_card(self) -> bool {
        const VALUES_PER_CORE_SECOND: f64 = 2e9;
        const CARD_START_S: f64 = 0.34;
        match self {
            Self::Open => true,
            Self::Values(values) => values / (VALUES_PER_CORE_SECOND * cores() as f64) > CARD_START_S,
        }
    }
}

/// How many threads of this process can run at once.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}

pub(super) fn streams(backend: Backend, tuned: Option<Tuned>) -> usize {
    let usual = if backend == Backend::Cuda { 8 } else { cores() };
    tuned.map_or(Streams::clamped(usual), |tuned| tuned.streams).get()
}

/// The slots of one device's ring, each with a thread to work it.
///
/// A CPU stream fills its own slot, which keeps the samples in its cache. One thread reads a tenth of what the
/// link carries, so a card gets one for each core.
pub(super) fn slots(backend: Backend, streams: usize) -> usize {
    if backend == Backend::Cuda { (streams + 2).max(cores().min(16)) } else { streams }
}

pub(super) fn block_size(backend: Backend, tuned: Option<Tuned>, job: &Job) -> usize {
    const LIVE_BLOCKS_PER_SECOND: f64 = 60.0;
    /// Keeps progress smooth and cancelling quick where each sample is computed from many.
    const MOST_STORED_SAMPLES: u64 = 1 << 24;
    let info = job.recording.info();
    let usual_bytes = if backend == Backend::Cuda { card_block_bytes(job) } else { cpu_block_bytes(job) };
    let bytes = tuned.map_or(usual_bytes, |tuned| tuned.block_bytes);
    // Overlap is read again for each block, so it should be a small part of one.
    let overlap = job.work.framing().map_or(0, |framing| framing.len);
    let mut samples =
        (1 << (bytes / info.layout.stride()).max(1).ilog2()).max((4 * overlap).next_power_of_two());
    if job.priority == Priority::Live {
        samples = samples.min(((info.rate_hz / LIVE_BLOCKS_PER_SECOND) as usize).next_power_of_two());
    }
    BlockSize::clamped(samples.min((MOST_STORED_SAMPLES / job.recording.cost()) as usize)).get()
}

/// A block that fits the second-level cache is best, unless so many channels share it that much of it is overlap.
fn cpu_block_bytes(job: &Job) -> usize {
    let frame_samples = job.work.framing().map_or(0, |framing| framing.len);
    (32 * frame_samples * job.recording.info().layout.stride()).clamp(1 << 20, 4 << 20)
}

/// Long copies use the link best, but pinning their slots takes longer than a short job gains.
fn card_block_bytes(job: &Job) -> usize {
    const LEAST_BLOCKS: u64 = 256;
    let (extent, stride) = (job.recording.extent(), job.recording.info().layout.stride() as u64);
    let samples = job.span.end.min(extent.samples.end).saturating_sub(job.span.start);
    (samples / LEAST_BLOCKS).saturating_mul(stride).clamp(4 << 20, 16 << 20) as usize
}

/// The block size that is used when `asked` is: a live picture never waits over a second for a block to fill.
pub(super) fn live_limit(asked: usize, job: &Job) -> usize {
    match job.priority {
        Priority::Live => asked.min(BlockSize::clamped(job.recording.info().rate_hz as usize).get()),
        _ => asked,
    }
}

/// The most host memory that a job's slots may take: half of what the machine has.
pub(super) fn host_budget_bytes() -> u64 {
    static BYTES: OnceLock<u64> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let total = sysinfo::System::new().map_or(0, |mut system| {
            system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
            system.total_memory()
        });
        // A bare chroot has no /proc to ask.
        if total == 0 { 2 << 30 } else { total / 2 }
    })
}
