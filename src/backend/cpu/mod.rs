//! The CPU back end: a stream is a worker thread's tables and scratch.
//!
//! A block is worked one channel at a time, and a channel in strips that are converted to f32 just before use,
//! so that they are still in the cache.

mod channel;
mod fft;
mod lanes;
mod levels;
mod spectra;
mod zoom;

use std::sync::Arc;
use std::time::Instant;

use self::channel::{Channels, Strip};
use self::lanes::{Instructions, Line};
use self::spectra::Spectra;
use self::zoom::Zoomer;
use super::{Device, Error, Memory, Phases, Ran, Shape, Slot, Stream, StreamOptions, Task, Work};
use crate::signal::Levels;
use crate::signal::settings::Backend;

pub fn open() -> Arc<dyn Device> {
    with_each_set_of_instructions().swap_remove(0)
}

/// The CPU with each set of vector instructions that it has, the widest first.
pub fn with_each_set_of_instructions() -> Vec<Arc<dyn Device>> {
    Instructions::available().into_iter().map(|instructions| Arc::new(Cpu(instructions)) as _).collect()
}

struct Cpu(Instructions);

impl Device for Cpu {
    fn backend(&self) -> Backend {
        Backend::Cpu
    }

    fn name(&self) -> String {
        "CPU".into()
    }

    fn admit(&self, _shape: &Shape<'_>, _streams: usize) -> Result<(), Error> {
        Ok(())
    }

    fn stream(&self, _options: StreamOptions) -> Result<Box<dyn Stream>, Error> {
        let (channels, strip) = Default::default();
        Ok(Box::new(Worker { channels, strip, spectra: Spectra::new(self.0), zoomer: Zoomer::new(self.0) }))
    }

    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error> {
        let lines = bytemuck::try_zeroed_vec(bytes.div_ceil(size_of::<Line>()));
        Ok(Box::new(Plain(lines.map_err(|()| Error::Failed("out of memory".into()))?)))
    }
}

struct Plain(Vec<Line>);

impl Memory for Plain {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

struct Worker {
    channels: Channels,
    strip: Strip,
    spectra: Spectra,
    zoomer: Zoomer,
}

impl Stream for Worker {
    fn run(&mut self, task: &Task<'_>, slot: &mut Slot) -> Result<Ran, Error> {
        let start = task.timed.then(Instant::now);
        self.compute(task, slot);
        let phases = start.map(|start| {
            let end = Instant::now();
            Phases { upload: start..start, kernel: start..end, download: end..end }
        });
        Ok(Ran { threads_per_block: None, phases })
    }
}

impl Worker {
    fn compute(&mut self, task: &Task<'_>, slot: &mut Slot) {
        let (shape, block) = (task.shape(), task.block);
        if matches!(shape.work, Work::Copy) && block.cells.is_empty() {
            return;
        }
        let output = &mut slot.output.bytes_mut()[..shape.output_bytes()];
        let (levels, values) = output.split_at_mut(shape.levels_bytes());
        let levels: &mut [Levels] = bytemuck::cast_slice_mut(levels);
        let strip = &mut self.strip;
        for channel in self.channels.split(shape.layout, block, slot.input.bytes()) {
            for (cell, levels) in block.cells.iter().zip(levels.chunks_mut(channel.count)) {
                levels[channel.index] = levels::of(&channel, cell.samples.clone(), strip);
            }
            match shape.work {
                Work::Copy => {}
                Work::Spectra { transform, reductions } => {
                    let values = bytemuck::cast_slice_mut(values);
                    self.spectra.reduce(&channel, transform, *reductions, values);
                }
                Work::Persistence { transform, histogram } => {
                    let values = bytemuck::cast_slice_mut(values);
                    self.spectra.count(&channel, transform, histogram, values);
                }
                Work::Zoom(filter) => {
                    self.zoomer.run(&channel, filter, strip, bytemuck::cast_slice_mut(values));
                }
            }
        }
    }
}
