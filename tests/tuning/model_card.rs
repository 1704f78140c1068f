//! A back end that passes for a card and only sleeps, so that its bottleneck is known.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use texscope::backend::{Device, Error, Memory, Phases, Ran, Shape, Slot, Stream, StreamOptions, Task, cpu};
use texscope::engine::tuning::{Load, LoadWork};
use texscope::pipeline::{Pipeline, Timings};
use texscope::signal::settings::{Backend, BlockSize, PipelineSettings, Streams};

/// What a block costs. The streams share one link and one processor.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub launch_ms: u64,
    pub upload_ms: u64,
    pub kernel_ms: u64,
    /// Added to the upload, for each sample.
    pub upload_ns_each: u64,
    /// It admits no block of more samples.
    pub largest_block: Option<usize>,
}

pub fn settings(streams: usize) -> PipelineSettings {
    let (streams, block_size) = (Some(Streams::clamped(streams)), Some(BlockSize::clamped(4096)));
    PipelineSettings { backend: Backend::Cuda, streams, block_size, ..Default::default() }
}

pub fn pipeline(costs: Costs, streams: usize) -> Pipeline {
    Card::new(costs).pipeline(streams)
}

pub fn load() -> Load {
    Load::generated(&Default::default(), LoadWork::Fft, &Default::default()).unwrap()
}

/// The timings of at least `blocks` blocks of a load.
pub fn timings(pipeline: &Pipeline, load: &Load, blocks: usize) -> Timings {
    let watch = pipeline.watch(true);
    load.start(pipeline).unwrap().take(blocks).for_each(Result::unwrap);
    watch.take()
}

#[derive(Clone, Default)]
pub struct Card {
    pub timed_blocks: Arc<AtomicUsize>,
    costs: Costs,
    link: Arc<Mutex<()>>,
    processor: Arc<Mutex<()>>,
}

impl Card {
    pub fn new(costs: Costs) -> Self {
        Self { costs, ..Self::default() }
    }

    pub fn pipeline(&self, streams: usize) -> Pipeline {
        Pipeline::with_devices(vec![Arc::new(self.clone())], &settings(streams)).unwrap()
    }
}

impl Device for Card {
    fn backend(&self) -> Backend {
        Backend::Cuda
    }

    fn name(&self) -> String {
        "model card".into()
    }

    fn admit(&self, shape: &Shape<'_>, _streams: usize) -> Result<(), Error> {
        match self.costs.largest_block {
            Some(samples) if shape.samples > samples => Err(Error::TooLarge("no texture holds that".into())),
            _ => Ok(()),
        }
    }

    fn stream(&self, _options: StreamOptions) -> Result<Box<dyn Stream>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error> {
        cpu::open().memory(bytes)
    }
}

impl Stream for Card {
    fn run(&mut self, task: &Task<'_>, _slot: &mut Slot) -> Result<Ran, Error> {
        let Costs { launch_ms, upload_ms, kernel_ms, upload_ns_each, .. } = self.costs;
        std::thread::sleep(Duration::from_millis(launch_ms));
        let samples = Duration::from_nanos(upload_ns_each * task.block.samples as u64);
        let upload = occupy(&self.link, Duration::from_millis(upload_ms) + samples);
        let kernel = occupy(&self.processor, Duration::from_millis(kernel_ms));
        self.timed_blocks.fetch_add(task.timed.into(), Ordering::Relaxed);
        let phases = Phases { upload, download: kernel.end..kernel.end, kernel };
        Ok(Ran { threads_per_block: Some(256), phases: task.timed.then_some(phases) })
    }
}

/// As CUDA events would tell it, the wait for the engine is part of the phase.
fn occupy(engine: &Mutex<()>, time: Duration) -> Range<Instant> {
    let start = Instant::now();
    let _turn = engine.lock().unwrap();
    std::thread::sleep(time);
    start..Instant::now()
}
