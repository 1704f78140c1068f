//! A CUDA stream: copies and launches that run in order, and the events that time them.
//!
//! Whatever is queued goes on after the call returns. So whoever queues work keeps all that it touches until
//! [`Queue::finish`] has returned, also after an error; `Lane::run` is the one place that does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{CudaEvent, CudaFunction, CudaStream, result, sys};
use itertools::Itertools;
use parking_lot::Mutex;

use super::driver::Context;
use super::memory::Region;
use crate::backend::{Error, Phases};

/// A thread that sleeps wakes some 50 µs late. That matters only if blocks are shorter than this.
const WORTH_SLEEPING: Duration = Duration::from_millis(2);
/// The card's clock and the host's drift apart by up to a ten-thousandth.
const ANCHOR_LIFETIME: Duration = Duration::from_millis(100);

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub blocks: [usize; 3],
    pub threads: [usize; 2],
    pub shared_bytes: usize,
}

impl Grid {
    /// Blocks of `threads`, with a thread for each of `items` along x.
    pub fn covering(items: usize, threads: usize, [y, z]: [usize; 2]) -> Self {
        Self { blocks: [items.div_ceil(threads), y, z], threads: [threads, 1], shared_bytes: 0 }
    }
}

pub(super) struct Queue {
    stream: Arc<CudaStream>,
    /// Waiting for it puts a thread to sleep, where waiting for the stream spins.
    alarm: CudaEvent,
    last_wait: Duration,
}

impl Queue {
    pub fn new(context: &Context) -> Result<Self, Error> {
        let alarm = context.cuda.new_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?;
        Ok(Self { stream: context.cuda.new_stream()?, alarm, last_wait: Duration::ZERO })
    }

    /// Between any two places that the card can address.
    pub fn copy(&self, from: Region, to: Region) -> Result<(), Error> {
        if from.bytes > 0 {
            // SAFETY: both regions are that large, and are kept as the module's header says.
            unsafe {
                sys::cuMemcpyAsync(to.room(from.bytes), from.address, from.bytes, self.stream.cu_stream())
            }
            .result()?;
        }
        Ok(())
    }

    /// From ordinary memory, which the driver has read when this returns.
    pub fn write<T: bytemuck::Pod>(&self, values: &[T], to: Region) -> Result<(), Error> {
        // SAFETY: the region is that large, and is kept as the module's header says.
        Ok(unsafe {
            result::memcpy_htod_async(to.room(size_of_val(values)), values, self.stream.cu_stream())
        }?)
    }

    pub fn clear(&self, region: Region) -> Result<(), Error> {
        // SAFETY: the region is kept as the module's header says.
        Ok(unsafe { result::memset_d8_async(region.address, 0, region.bytes, self.stream.cu_stream()) }?)
    }

    /// # Safety
    ///
    /// `arguments` must be the kernel's one parameter, and the buffers that it names must hold all that the kernel
    /// reads and writes on this grid.
    pub unsafe fn launch<T>(&self, kernel: &CudaFunction, grid: Grid, arguments: &T) -> Result<(), Error> {
        let ([x, y, z], [width, depth]) = (grid.blocks.map(|n| n as u32), grid.threads.map(|n| n as u32));
        let mut parameters = [std::ptr::from_ref(arguments).cast_mut().cast()];
        let (function, stream) = (kernel.cu_function(), self.stream.cu_stream());
        // SAFETY: the driver copies the arguments during the call, and the caller answers for what they name.
        Ok(unsafe {
            result::launch_kernel(
                function,
                (x, y, z),
                (width, depth, 1),
                grid.shared_bytes as u32,
                stream,
                &mut parameters,
            )
        }?)
    }

    /// Returns when nothing that was queued runs any more, also if it failed.
    pub fn finish(&mut self) -> Result<(), Error> {
        let start = Instant::now();
        if self.last_wait > WORTH_SLEEPING {
            // An error shows again below.
            let _ = self.alarm.record(&self.stream).and_then(|()| self.alarm.synchronize());
        }
        // SAFETY: the stream is ours.
        let finished = unsafe { result::stream::synchronize(self.stream.cu_stream()) };
        self.last_wait = start.elapsed();
        Ok(finished?)
    }

    fn timing_event(&self) -> Result<CudaEvent, Error> {
        Ok(self.stream.context().new_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?)
    }
}

/// One moment on both the card's clock and the host's.
struct Anchor {
    event: CudaEvent,
    instant: Instant,
}

/// The anchor that all streams of a context share, so that their phases line up exactly.
#[derive(Default)]
pub(super) struct Clock(Mutex<Option<Arc<Anchor>>>);

impl Clock {
    /// `queue` must be idle.
    fn anchor(&self, queue: &Queue) -> Result<Arc<Anchor>, Error> {
        let mut latest = self.0.lock();
        if let Some(anchor) = latest.as_ref().filter(|anchor| anchor.instant.elapsed() < ANCHOR_LIFETIME) {
            return Ok(anchor.clone());
        }
        let event = queue.timing_event()?;
        event.record(&queue.stream)?;
        event.synchronize()?;
        Ok(latest.insert(Arc::new(Anchor { event, instant: Instant::now() })).clone())
    }
}

/// The events around a block's three phases.
pub(super) struct Stopwatch {
    events: [CudaEvent; 4],
    anchor: Option<Arc<Anchor>>,
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Start,
    Uploaded,
    Computed,
    Downloaded,
}

impl Stopwatch {
    pub fn new(queue: &Queue) -> Result<Self, Error> {
        let event = || queue.timing_event();
        Ok(Self { events: [event()?, event()?, event()?, event()?], anchor: None })
    }

    /// Unless a block is `timed`, the other methods do nothing.
    pub fn reset(&mut self, timed: bool, clock: &Clock, queue: &Queue) -> Result<(), Error> {
        self.anchor = timed.then(|| clock.anchor(queue)).transpose()?;
        Ok(())
    }

    pub fn mark(&self, mark: Mark, queue: &Queue) -> Result<(), Error> {
        if self.anchor.is_some() {
            self.events[mark as usize].record(&queue.stream)?;
        }
        Ok(())
    }

    /// The queue must have finished. `happened` tells which of the three phases did.
    pub fn read(&mut self, happened: [bool; 3]) -> Result<Option<Phases>, Error> {
        let Some(anchor) = self.anchor.take() else { return Ok(None) };
        let instant = |event: &CudaEvent| {
            // SAFETY: both events are ours, and have been reached.
            let elapsed_ms = unsafe { result::event::elapsed(anchor.event.cu_event(), event.cu_event()) }?;
            Ok::<_, Error>(anchor.instant + Duration::from_secs_f64(f64::from(elapsed_ms.max(0.0)) / 1e3))
        };
        let marks: Vec<Instant> = self.events.iter().map(instant).try_collect()?;
        let [upload, kernel, download] =
            [0, 1, 2].map(|phase| marks[phase]..marks[phase + usize::from(happened[phase])]);
        Ok(Some(Phases { upload, kernel, download }))
    }
}
