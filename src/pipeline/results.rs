//! A running job: the scheduler's record of it, and its reader's handle.
//!
//! - Results come in the order of their blocks, each once.
//! - Only a few blocks run ahead of the reader, so a slow reader bounds memory and holds up no other job.
//! - Dropping the handle cancels the job.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::{Condvar, MutexGuard};

use super::blocks::{self, Cut, Limits, Planned};
use super::{Done, Job, Pipeline, crew};
use crate::backend::Reductions;
use crate::source::Hold;

/// A block of up to this many bytes takes less time than waking a worker, and being woken by it.
const SMALL_BLOCK_BYTES: usize = 128 << 10;

type Gathered = Box<dyn Any + Send>;

/// The part of a job that never changes, which workers use without a lock.
pub(super) struct Plan {
    pub id: u64,
    pub job: Job,
    pub wanted: Reductions,
    pub gather: Box<dyn Fn(&Done<'_>) -> Gathered + Send + Sync>,
    pub has_news: Condvar,
}

/// A block that a worker has taken on.
pub(super) struct Claim {
    pub plan: Arc<Plan>,
    pub index: u64,
    pub limits: Limits,
    pub planned: Planned,
}

/// How far a job has come.
pub(super) struct Progress {
    pub plan: Arc<Plan>,
    pub limits: Limits,
    /// When it last had a turn, counted in blocks of the whole pipeline.
    pub last_turn: u64,
    hold: Hold,
    next_sample: u64,
    /// The recording's length that the next block is known to wait for.
    waits_for: u64,
    claimed: u64,
    delivered: u64,
    /// Blocks whose device failed, to be run again.
    pub again: Vec<Claim>,
    /// By index: where the following block starts, and the result.
    finished: BTreeMap<u64, (u64, Result<Gathered>)>,
}

impl Progress {
    pub fn new(plan: Arc<Plan>, limits: Limits, hold: Hold) -> Self {
        let next_sample = plan.job.span.start.max(plan.job.recording.extent().samples.start);
        let (again, finished) = Default::default();
        Self {
            plan,
            limits,
            last_turn: 0,
            hold,
            next_sample,
            waits_for: 0,
            claimed: 0,
            delivered: 0,
            again,
            finished,
        }
    }

    pub fn set_limits(&mut self, limits: Limits) {
        (self.limits, self.waits_for) = (limits, 0);
    }

    fn cut(&mut self) -> Cut {
        let job = &self.plan.job;
        let extent = job.recording.extent();
        if extent.is_growing() && extent.samples.end < self.waits_for {
            return Cut::Wait(self.waits_for);
        }
        let first = job.oldest_needed(self.next_sample);
        let gaps = job.recording.gaps(first..self.next_sample + self.limits.shape(job).samples as u64 + 1);
        let cut = blocks::cut(job, &self.limits, self.next_sample, &extent, &gaps);
        if let Cut::Wait(end) = cut {
            self.waits_for = end;
        }
        cut
    }

    /// The next block, if its samples are there and no more than `lead` blocks await the reader.
    pub fn claim(&mut self, lead: usize) -> Option<Claim> {
        if let Some(claim) = self.again.pop() {
            return Some(claim);
        }
        if self.claimed - self.delivered >= lead as u64 {
            return None;
        }
        let Cut::Block(planned) = self.cut() else { return None };
        Some(self.take_on(planned))
    }

    fn take_on(&mut self, planned: Planned) -> Claim {
        self.next_sample = planned.next;
        self.claimed += 1;
        Claim { plan: self.plan.clone(), index: self.claimed - 1, limits: self.limits, planned }
    }

    /// A block of nothing but the final frame is left for the reader to find.
    pub fn may_have_a_block(&self) -> bool {
        self.next_sample < self.plan.job.span.end || !self.again.is_empty()
    }

    pub fn has_small_blocks(&self) -> bool {
        let job = &self.plan.job;
        self.limits.shape(job).input_bytes() <= SMALL_BLOCK_BYTES && job.recording.cost() == 1
    }

    pub fn finish(&mut self, claim: &Claim, result: Result<Gathered>) {
        self.finished.insert(claim.index, (claim.planned.next, result));
        if claim.index == self.delivered {
            self.plan.has_news.notify_one();
        }
    }
}

/// What a job has for its reader.
pub enum Next<T> {
    Block(T),
    /// Nothing yet.
    Pending,
    Finished,
}

/// What `gather` made of each block of a job, in order. After an error there is nothing more.
pub struct Results<T> {
    pipeline: Pipeline,
    plan: Arc<Plan>,
    block_size: usize,
    blocks: u64,
    gathered: PhantomData<fn() -> T>,
}

impl<T: 'static> Results<T> {
    pub(super) fn new(pipeline: Pipeline, plan: Arc<Plan>, block_size: usize) -> Self {
        Self { pipeline, plan, block_size, blocks: 0, gathered: PhantomData }
    }

    pub fn id(&self) -> u64 {
        self.plan.id
    }

    /// The block size in force when the last result was read.
    pub fn block_size(&self) -> usize {
        self.block_size
    }

    /// How many results have been read.
    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    /// Waits up to `timeout` for the next result.
    pub fn next_within(&mut self, timeout: Duration) -> Result<Next<T>> {
        let deadline = Instant::now() + timeout;
        let mut state = self.pipeline.shared().lock();
        loop {
            let crew_with_room = state.crew_with_room();
            let Some(progress) = state.job(self.plan.id) else { return Ok(Next::Finished) };
            self.block_size = progress.limits.block_size;
            if let Some((next_sample, result)) = progress.finished.remove(&progress.delivered) {
                progress.delivered += 1;
                progress.hold.advance(self.plan.job.oldest_needed(next_sample));
                self.blocks += 1;
                if result.is_err() {
                    state.remove_job(self.plan.id);
                }
                state.wake_workers();
                return Ok(Next::Block(*result?.downcast().expect("`start` ties the two types together")));
            }
            if progress.delivered == progress.claimed {
                match progress.cut() {
                    Cut::End => {
                        state.remove_job(self.plan.id);
                        return Ok(Next::Finished);
                    }
                    // Nothing flows from a recording to the scheduler, so it is the reader who sees it grow.
                    Cut::Wait(end) => {
                        let left = deadline.saturating_duration_since(Instant::now());
                        if left.is_zero() {
                            return Ok(Next::Pending);
                        }
                        MutexGuard::unlocked(&mut state, || self.plan.job.recording.wait(end, left));
                        continue;
                    }
                    Cut::Block(planned) => {
                        if progress.has_small_blocks()
                            && !timeout.is_zero()
                            && let Some(crew_id) = crew_with_room
                        {
                            let claim = progress.take_on(planned);
                            crew::lend_a_hand(self.pipeline.shared(), &mut state, crew_id, claim);
                            continue;
                        }
                        state.wake_crews();
                    }
                }
            }
            if self.plan.has_news.wait_until(&mut state, deadline).timed_out() {
                return Ok(Next::Pending);
            }
        }
    }
}

impl<T: 'static> Iterator for Results<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        loop {
            match self.next_within(Duration::from_millis(100)) {
                Ok(Next::Pending) => {}
                Ok(Next::Finished) => return None,
                Ok(Next::Block(result)) => return Some(Ok(result)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl<T> Drop for Results<T> {
    fn drop(&mut self) {
        self.pipeline.shared().lock().remove_job(self.plan.id);
    }
}
