//! A back end that passes for a card. It reads its slots late, ends out of order and fails on cue.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use texscope::backend::{Device, Error, Memory, Ran, Shape, Slot, Stream, StreamOptions, Task, cpu};
use texscope::pipeline::Pipeline;
use texscope::signal::settings::{Backend, PipelineSettings};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// From this block on, each scribbles over its results and fails.
    FromBlock(usize),
    PanicAtBlock(usize),
    /// It has this many buffers to give.
    OutOfMemoryAfter(usize),
    /// It admits no block of more samples.
    LargestBlock(usize),
}

#[derive(Default)]
pub struct Log {
    pub started: AtomicUsize,
    /// Blocks that ended after one that started later.
    pub overtaken: AtomicUsize,
    pub buffers: AtomicUsize,
    latest_ended: AtomicUsize,
}

pub fn pipeline(settings: &PipelineSettings, fault: Fault) -> (Pipeline, Arc<Log>) {
    let log = Arc::new(Log::default());
    (Pipeline::with_devices(vec![Arc::new(Rogue { fault, log: log.clone() })], settings).unwrap(), log)
}

struct Rogue {
    fault: Fault,
    log: Arc<Log>,
}

impl Device for Rogue {
    fn backend(&self) -> Backend {
        Backend::Cuda
    }

    fn name(&self) -> String {
        "rogue".into()
    }

    fn admit(&self, shape: &Shape<'_>, _streams: usize) -> Result<(), Error> {
        match self.fault {
            Fault::LargestBlock(samples) if shape.samples > samples => {
                Err(Error::TooLarge("no texture holds that".into()))
            }
            _ => Ok(()),
        }
    }

    fn stream(&self, options: StreamOptions) -> Result<Box<dyn Stream>, Error> {
        Ok(Box::new(Late { inner: cpu::open().stream(options)?, fault: self.fault, log: self.log.clone() }))
    }

    /// Fresh memory is full of rubbish.
    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error> {
        let given = self.log.buffers.fetch_add(1, SeqCst);
        if matches!(self.fault, Fault::OutOfMemoryAfter(buffers) if given >= buffers) {
            return Err(Error::Failed("the card is out of memory".into()));
        }
        let mut memory = cpu::open().memory(bytes)?;
        memory.bytes_mut().fill(0x7f);
        Ok(memory)
    }
}

struct Late {
    inner: Box<dyn Stream>,
    fault: Fault,
    log: Arc<Log>,
}

impl Stream for Late {
    fn run(&mut self, task: &Task<'_>, slot: &mut Slot) -> Result<Ran, Error> {
        let number = self.log.started.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_micros(if number.is_multiple_of(5) { 3000 } else { 100 }));
        match self.fault {
            Fault::FromBlock(first) if number >= first => {
                slot.output.bytes_mut().fill(0x55);
                return Err(Error::Failed("the card fell off the bus".into()));
            }
            Fault::PanicAtBlock(at) if number == at => panic!("a planted bug"),
            _ => {}
        }
        let ran = self.inner.run(task, slot);
        if self.log.latest_ended.fetch_max(number, SeqCst) > number {
            self.log.overtaken.fetch_add(1, SeqCst);
        }
        ran
    }
}
