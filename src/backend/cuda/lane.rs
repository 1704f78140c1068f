//! One stream's way with a block: upload, kernels, download.
//!
//! - A lane's buffers and textures are its own, and kernels index them from their start.
//! - Its queue is idle between two blocks, however the first one ended.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::buffers::{Buffers, Needs};
use super::kept::Place;
use super::launches::Launches;
use super::memory::{Pinned, Source};
use super::pieces::{Pieces, Stretch};
use super::queue::{Mark, Queue, Stopwatch};
use super::spectra::{Plan, Transforming};
use super::tables::Tables;
use super::{Card, levels};
use crate::backend::{Error, Feed, Ran, Slot, Stream, StreamOptions, Task, Work};
use crate::signal::settings::Fetch;

/// For a block up to this size, samples and results together, starting a download takes longer than having the
/// kernels write into the slot.
const SMALL_BLOCK_BYTES: usize = 512 << 10;

pub(super) struct Lane {
    card: Arc<Card>,
    options: StreamOptions,
    queue: Queue,
    stopwatch: Stopwatch,
    buffers: Buffers,
    /// What the buffer of stretches holds. A regular job's blocks all have the same, which is then sent once.
    stretches: Vec<Stretch>,
}

/// All that is settled before a block is queued, and kept until it is done.
struct Prepared<'a> {
    task: &'a Task<'a>,
    transform: Option<(Plan<'a>, Pieces)>,
    cells: Pieces,
    tables: Option<Arc<Tables>>,
    /// Where the block's samples are to stay on the card.
    keep_at: Option<Place>,
    reads_slot: bool,
    writes_slot: bool,
}

impl Lane {
    pub fn new(card: Arc<Card>, options: StreamOptions) -> Result<Self, Error> {
        let (queue, buffers) = (Queue::new(&card.context)?, Buffers::empty(&card.context));
        Ok(Self { stopwatch: Stopwatch::new(&queue)?, card, options, queue, buffers, stretches: Vec::new() })
    }

    fn prepare<'a>(&mut self, task: &'a Task<'a>) -> Result<(Prepared<'a>, Vec<Stretch>), Error> {
        let (card, shape) = (&*self.card, task.shape());
        card.context.cuda.bind_to_thread()?;
        if self
            .buffers
            .grow(&Needs::of(&task.largest, &card.context), card)
            .inspect_err(|_| self.stretches.clear())?
        {
            self.stretches.clear();
        }
        let is_copy = matches!(shape.work, Work::Copy);
        let tables =
            (!is_copy).then(|| card.tables.get(&card.context, &shape, &mut self.queue)).transpose()?;
        self.stopwatch.reset(task.timed, &card.clock, &self.queue)?;

        let mut stretches = Vec::new();
        let cells = levels::cut(task.block, &mut stretches);
        let plan = Plan::of(&task.largest, &card.context);
        let is_small = shape.input_bytes() + shape.output_bytes() <= SMALL_BLOCK_BYTES;
        let writes_slot =
            is_small && task.repeats == 1 && plan.as_ref().map_or(is_copy, Plan::writes_in_order);
        let runs = plan.as_ref().map(|plan| plan.cut(task.block, &mut stretches));
        // With no kernel to read it in place, a block that is only copied would never cross the link.
        let reads_slot = self.options.fetch == Fetch::ZeroCopy
            && matches!(task.feed, Feed::Slot(_))
            && !(is_copy && shape.cells == 0);
        let keep_at = match task.feed {
            Feed::Slot(Some(stored)) => card.kept.reserve(&card.context, stored),
            _ => None,
        };
        Ok((
            Prepared { task, transform: plan.zip(runs), cells, tables, keep_at, reads_slot, writes_slot },
            stretches,
        ))
    }

    fn enqueue(
        &mut self,
        prepared: &Prepared<'_>,
        stretches: Vec<Stretch>,
        slot: &mut Slot,
    ) -> Result<Option<usize>, Error> {
        let (input, output) = (&mut *slot.input, &mut *slot.output);
        let (input, output) =
            (Pinned::of(input, &self.card.context)?, Pinned::of(output, &self.card.context)?);
        if !stretches.is_empty() && stretches != self.stretches {
            self.stretches.clear();
            self.queue.write(&stretches, self.buffers.stretches.region())?;
            self.stretches = stretches;
        }
        self.stopwatch.mark(Mark::Start, &self.queue)?;
        self.upload(prepared, input)?;
        self.stopwatch.mark(Mark::Uploaded, &self.queue)?;

        let shape = prepared.task.shape();
        let (on_card, in_slot) =
            (self.buffers.output.region(), output.region().part(0..shape.output_bytes()));
        let launches = Launches {
            card: &self.card,
            queue: &self.queue,
            options: self.options,
            buffers: &self.buffers,
            block: prepared.task.block,
            shape,
            samples: self.samples(prepared, input)?,
            stretches: &self.stretches,
            output: if prepared.writes_slot { in_slot } else { on_card },
        };
        let mut threads_per_block = None;
        for _ in 0..prepared.task.repeats {
            threads_per_block = compute(&launches, prepared)?;
        }
        self.stopwatch.mark(Mark::Computed, &self.queue)?;
        if !prepared.writes_slot {
            self.queue.copy(on_card.part(0..in_slot.bytes), in_slot)?;
        }
        self.stopwatch.mark(Mark::Downloaded, &self.queue)?;
        Ok(threads_per_block)
    }

    fn upload(&self, prepared: &Prepared<'_>, input: &Pinned) -> Result<(), Error> {
        let Task { block, largest, feed, .. } = prepared.task;
        let valid = block.valid.start * largest.layout.stride()..block.valid.end * largest.layout.stride();
        let (in_slot, on_card) =
            (input.region().part(valid.clone()), self.buffers.input.region().part(valid));
        match feed {
            Feed::Card(token) => {
                let place: &Place = token.downcast_ref().expect("a card is fed only its own tokens");
                self.queue.copy(place.region(), on_card)?;
            }
            Feed::Slot(_) if prepared.reads_slot => {}
            Feed::Slot(_) => self.queue.copy(in_slot, on_card)?,
        }
        let samples = if prepared.reads_slot { in_slot } else { on_card };
        prepared.keep_at.as_ref().map_or(Ok(()), |place| self.queue.copy(samples, place.region()))
    }

    fn samples(&self, prepared: &Prepared<'_>, input: &mut Pinned) -> Result<Source, Error> {
        input.region().room(prepared.task.shape().input_bytes());
        if prepared.reads_slot { input.source() } else { Ok(self.buffers.input.source()) }
    }
}

/// Queues a block's kernels, and returns the threads in a block of the main one.
fn compute(launches: &Launches<'_>, prepared: &Prepared<'_>) -> Result<Option<usize>, Error> {
    launches.levels(&prepared.cells)?;
    match (launches.shape.work, &prepared.transform, prepared.tables.as_deref()) {
        (_, Some((plan, runs)), Some(tables)) => Transforming { launches, plan, tables }.run(runs),
        (Work::Zoom(filter), _, Some(tables)) if launches.shape.frames > 0 => {
            launches.zoom(filter, tables).map(Some)
        }
        _ => Ok(None),
    }
}

impl Stream for Lane {
    fn run(&mut self, task: &Task<'_>, slot: &mut Slot) -> Result<Ran, Error> {
        let (prepared, stretches) = self.prepare(task)?;
        let queued = catch_unwind(AssertUnwindSafe(|| self.enqueue(&prepared, stretches, slot)));
        let finished = self.queue.finish();
        let threads_per_block = queued.unwrap_or_else(|panic| resume_unwind(panic))?;
        finished?;
        if let Some(place) = &prepared.keep_at {
            place.note_filled();
        }
        let has_output = task.shape().output_bytes() > 0;
        let phases =
            self.stopwatch.read([!prepared.reads_slot, has_output, has_output && !prepared.writes_slot])?;
        Ok(Ran { threads_per_block, phases })
    }
}
