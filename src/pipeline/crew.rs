//! One device's ring of slots, its streams, and the threads that move blocks through them.
//!
//! - A slot has one owner at a time: free, filling, ready, in flight, then free again. Ownership is Rust's own,
//!   so nothing can read a slot before it is filled or refill it while a stream reads it.
//! - No thread belongs to a slot or a stream. Each does whatever can be done next, so none waits for another
//!   to wake. For the same reason a job's reader runs a small block itself.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, MutexGuard};

use super::results::Claim;
use super::scheduler::{Shared, State};
use super::{BlockTiming, Done};
use crate::backend::{self, Device, Feed, Ran, Slot, Stored, Stream, StreamOptions, Task};

pub(super) struct Crew {
    pub id: u64,
    /// It takes no new blocks, and its threads end when those that it has are done.
    pub retired: bool,
    pub has_work: Arc<Condvar>,
    pub threads: Vec<JoinHandle<()>>,
    pub device: Arc<dyn Device>,
    /// The device's place among those in force.
    place: usize,
    stream_count: usize,
    pub slot_count: usize,
    /// The last one freed is the next one used, so a light load allocates few.
    free: Vec<RingSlot>,
    ready: VecDeque<Filled>,
    idle_streams: VecDeque<(usize, Box<dyn Stream>)>,
}

/// A place in the ring. Its memory is allocated on first use.
#[derive(Default)]
struct RingSlot {
    memory: Option<Slot>,
    /// For a recording that repeats: its id, and the place in its period and in the slot of the bytes held.
    holds: Option<(u64, u64, Range<usize>)>,
}

struct Filled {
    claim: Claim,
    slot: RingSlot,
    feed: Feed,
    fill: Range<Instant>,
}

impl Crew {
    pub fn new(
        device: Arc<dyn Device>,
        place: usize,
        streams: usize,
        options: StreamOptions,
    ) -> Result<Self> {
        let slot_count = super::automatic::slots(device.backend(), streams);
        Ok(Self {
            id: 0,
            retired: false,
            has_work: Arc::default(),
            threads: Vec::new(),
            place,
            stream_count: streams,
            slot_count,
            free: (0..slot_count).map(|_| RingSlot::default()).collect(),
            ready: VecDeque::new(),
            idle_streams: (0..streams)
                .map(|index| Ok((index, device.stream(options)?)))
                .collect::<Result<_>>()?,
            device,
        })
    }

    pub fn slots_in_use(&self) -> usize {
        self.slot_count - self.free.len()
    }

    /// Filling more slots than the streams can take at once would only add latency.
    pub fn can_fill(&self) -> bool {
        !self.retired && !self.free.is_empty() && self.ready.len() < self.stream_count
    }

    fn can_run(&self) -> bool {
        !self.ready.is_empty() && !self.idle_streams.is_empty()
    }

    fn is_finished(&self) -> bool {
        self.retired && self.slots_in_use() == 0
    }

    fn release(&mut self, slot: RingSlot) {
        self.free.push(slot);
        if self.is_finished() {
            self.has_work.notify_all();
        }
    }
}

/// The life of one worker thread.
pub(super) fn work(shared: &Arc<Shared>, crew_id: u64) {
    let mut state = shared.lock();
    let has_work = state.crew(crew_id).has_work.clone();
    loop {
        if state.crew(crew_id).can_run() {
            run_ready_slot(shared, &mut state, crew_id);
        } else if let Some(claim) = state.crew(crew_id).can_fill().then(|| state.claim()).flatten() {
            fill_free_slot(shared, &mut state, crew_id, claim);
        } else if state.crew(crew_id).is_finished() {
            return;
        } else {
            has_work.wait(&mut state);
        }
    }
}

/// Takes one block through the ring on a thread that is not the crew's. The crew must have a slot to fill.
pub(super) fn lend_a_hand(
    shared: &Arc<Shared>,
    state: &mut MutexGuard<'_, State>,
    crew_id: u64,
    claim: Claim,
) {
    fill_free_slot(shared, state, crew_id, claim);
    if state.crew(crew_id).can_run() {
        run_ready_slot(shared, state, crew_id);
    }
}

fn fill_free_slot(shared: &Arc<Shared>, state: &mut MutexGuard<'_, State>, crew_id: u64, claim: Claim) {
    let crew = state.crew(crew_id);
    let (mut slot, device) = (crew.free.pop().unwrap_or_default(), crew.device.clone());
    state.wake_workers();
    let (feed, fill) = MutexGuard::unlocked(state, || {
        let start = Instant::now();
        (without_panic(|| fill(&*device, &claim, &mut slot)), start..Instant::now())
    });
    match feed {
        Ok(feed) => state.crew(crew_id).ready.push_back(Filled { claim, slot, feed, fill }),
        Err(error) => {
            state.crew(crew_id).release(slot);
            state.fail(shared, crew_id, claim, error);
        }
    }
}

fn fill(device: &dyn Device, claim: &Claim, slot: &mut RingSlot) -> Result<Feed> {
    let (job, block) = (&claim.plan.job, &claim.planned.block);
    let largest = claim.limits.shape(job);
    let (mut input_bytes, mut output_bytes) = (largest.input_bytes(), largest.output_bytes());
    if let Some(old) = &slot.memory {
        let (input, output) = (old.input.bytes().len(), old.output.bytes().len());
        if input < input_bytes || output < output_bytes {
            (input_bytes, output_bytes) = (input_bytes.max(input), output_bytes.max(output));
            *slot = RingSlot::default();
        }
    }
    let memory = match &mut slot.memory {
        Some(memory) => memory,
        none => {
            none.insert(Slot { input: device.memory(input_bytes)?, output: device.memory(output_bytes)? })
        }
    };

    let (recording, stride) = (&job.recording, largest.layout.stride());
    let (id, first) = (recording.info().id, (block.first_sample + block.valid.start as i64) as u64);
    let stored = job.keep_on_card.then(|| recording.extent()).filter(|extent| !extent.is_growing()).and_then(
        |extent| {
            let recording_bytes = extent.samples.end.checked_mul(stride as u64)?;
            let bytes = first * stride as u64..(first + block.valid.len() as u64) * stride as u64;
            Some(Stored { recording: id, recording_bytes, bytes })
        },
    );
    if let Some(token) = stored.as_ref().and_then(|stored| device.kept(stored)) {
        return Ok(Feed::Card(token));
    }
    let holds = recording.period().map(|period| (id, first % period, block.valid.clone()));
    if holds.is_none() || slot.holds != holds {
        slot.holds = None;
        recording.read_at(
            first,
            &mut memory.input.bytes_mut()[block.valid.start * stride..block.valid.end * stride],
        )?;
        slot.holds = holds;
    }
    Ok(Feed::Slot(stored))
}

fn run_ready_slot(shared: &Arc<Shared>, state: &mut MutexGuard<'_, State>, crew_id: u64) {
    let timed = state.wants_phases();
    let crew = state.crew(crew_id);
    let (Some(filled), Some((stream_index, mut stream))) =
        (crew.ready.pop_front(), crew.idle_streams.pop_front())
    else {
        return;
    };
    let Filled { claim, mut slot, feed, fill } = filled;
    let memory = slot.memory.as_mut().expect("a filled slot has memory");
    let task = Task {
        block: &claim.planned.block,
        largest: claim.limits.shape(&claim.plan.job),
        feed: &feed,
        timed,
        repeats: claim.plan.job.repeats,
    };
    if crew.can_run() {
        crew.has_work.notify_one();
    }
    let (ran, run) = MutexGuard::unlocked(state, || {
        let start = Instant::now();
        (without_panic(|| Ok(stream.run(&task, memory)?)), start..Instant::now())
    });
    let crew = state.crew(crew_id);
    crew.idle_streams.push_back((stream_index, stream));
    if crew.can_run() {
        crew.has_work.notify_one();
    }

    let shape = task.shape();
    let done =
        Done { planned: &claim.planned, shape, wanted: claim.plan.wanted, output: memory.output.bytes() };
    let outcome = ran.and_then(|ran| {
        MutexGuard::unlocked(state, || without_panic(|| Ok((ran, (claim.plan.gather)(&done)))))
    });
    let crew = state.crew(crew_id);
    let device = crew.place;
    let (input_bytes, output_bytes, channels) =
        (shape.input_bytes(), shape.output_bytes(), shape.layout.channels);
    crew.release(slot);
    match outcome {
        Ok((Ran { threads_per_block, phases }, gathered)) => {
            let (job, Range { start, end }) = (claim.plan.id, claim.planned.samples.clone());
            let (samples, stream, done) = ((end - start) * channels as u64, stream_index, Instant::now());
            let timing = BlockTiming {
                job,
                device,
                stream,
                samples,
                input_bytes,
                output_bytes,
                fill,
                run,
                phases,
                done,
            };
            state.count(timing, threads_per_block);
            state.finish(&claim, Ok(gathered));
        }
        Err(error) => state.fail(shared, crew_id, claim, error),
    }
}

/// A bug in one block must end its job with an error, and not leave the reader waiting for ever.
fn without_panic<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step))
        .unwrap_or_else(|_| Err(anyhow!("an internal error stopped the analysis")))
}

/// Whether an error is the device's, so that another device might do the work.
pub(super) fn is_device_fault(error: &anyhow::Error) -> bool {
    error.is::<backend::Error>()
}
