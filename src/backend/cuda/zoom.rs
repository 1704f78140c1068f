//! The launches of the zoom: the mixer, then one for each stage of the filter.

use cudarc::driver::sys::CUdeviceptr;

use super::buffers::Needs;
use super::launches::Launches;
use super::planes::{self, PAIR_BYTES, Planes};
use super::queue::Grid;
use super::tables::{Table, Tables};
use crate::backend::{Error, Shape};
use crate::dsp::zoom::ZoomFilter;

#[repr(C)]
struct Arguments {
    planes: Planes,
    taps: Table,
    out: CUdeviceptr,
    tap_count: u32,
    outputs: u32,
    stride: u32,
    pitch: u32,
}

/// How many samples each stage must give, for the last to give `frames`.
fn stage_outputs(filter: &ZoomFilter, frames: usize) -> Vec<usize> {
    let mut outputs = vec![frames; filter.stages.len()];
    for (index, stage) in filter.stages.iter().enumerate().skip(1).rev() {
        outputs[index - 1] = outputs[index].saturating_sub(1) * stage.decimation + stage.taps.len();
    }
    outputs
}

pub(super) fn needs(filter: &ZoomFilter, shape: &Shape<'_>) -> Needs {
    let outputs = stage_outputs(filter, shape.frames);
    let between = &outputs[..outputs.len() - 1];
    let scratch = [0, 1]
        .map(|stage| between.get(stage).map_or(0, |samples| samples * shape.layout.channels * PAIR_BYTES));
    Needs { planes: planes::mixed_bytes(shape), scratch, ..Needs::default() }
}

impl Launches<'_> {
    /// Returns the threads in a block.
    pub fn zoom(&self, filter: &ZoomFilter, tables: &Tables) -> Result<usize, Error> {
        let channels = self.shape.layout.channels;
        let (mut source, mut inputs, mut origin) =
            (self.mix(filter.step)?, self.shape.samples, self.block.frames_start);
        for (index, outputs) in stage_outputs(filter, self.shape.frames).into_iter().enumerate() {
            let (stage, scratch) = (&filter.stages[index], &self.buffers.scratch[index % 2]);
            let is_last = index + 1 == filter.stages.len();
            let (out, stride, pitch) =
                if is_last { (self.values(), channels, 1) } else { (scratch.region(), 1, outputs) };
            let arguments = Arguments {
                planes: Planes::new(source, channels, 2, inputs, origin as isize, stage.decimation),
                taps: tables.at(tables.offsets.taps[index]),
                out: out.room(outputs * channels * PAIR_BYTES),
                tap_count: stage.taps.len() as u32,
                outputs: outputs as u32,
                stride: stride as u32,
                pitch: pitch as u32,
            };
            let grid = Grid::covering(outputs, self.threads(), [channels, 1]);
            // SAFETY: the stage before made the inputs of all these outputs, for which `out` has room.
            unsafe { self.launch(("decimate", "decimate"), &[self.fetch_constant()], grid, &arguments) }?;
            if !is_last {
                (source, inputs, origin) = (scratch.source(), outputs, 0);
            }
        }
        Ok(self.threads())
    }
}
