//! The launches that give each cell's envelope and energy.

use cudarc::driver::sys::CUdeviceptr;

use super::buffers::Needs;
use super::geometry::WARP;
use super::launches::{Launches, Stored};
use super::pieces::{Pieces, Stretch};
use super::queue::Grid;
use crate::backend::{Block, Error, Shape};
use crate::signal::Levels;

/// A thread adds a 32nd of these in f32, which is then good to a millionth.
const PIECE_SAMPLES: usize = 4096;

#[repr(C)]
struct Arguments {
    stored: Stored,
    stretches: CUdeviceptr,
    pieces: CUdeviceptr,
    out: CUdeviceptr,
    warps: u32,
}

pub(super) fn needs(shape: &Shape<'_>) -> Needs {
    let pieces = Pieces::most(shape.cells, shape.samples, PIECE_SAMPLES);
    Needs {
        stretches: (pieces + shape.cells) * size_of::<Stretch>(),
        partial_levels: pieces * shape.layout.channels * size_of::<Levels>(),
        ..Needs::default()
    }
}

pub(super) fn cut(block: &Block, list: &mut Vec<Stretch>) -> Pieces {
    Pieces::cut(block.cells.iter().map(|cell| cell.samples.clone()), PIECE_SAMPLES, list)
}

impl Launches<'_> {
    pub fn levels(&self, cells: &Pieces) -> Result<(), Error> {
        let channels = self.shape.layout.channels;
        let partials =
            self.buffers.partial_levels.region().room(cells.pieces.len() * channels * size_of::<Levels>());
        let out = self.output.room(self.shape.levels_bytes());
        let launch = |kernel, stretches: &std::ops::Range<usize>, out| {
            let warps = stretches.len() * channels;
            let stretches = self.stretch_address(stretches.start);
            let arguments =
                Arguments { stored: self.stored(), stretches, pieces: partials, out, warps: warps as u32 };
            let grid = Grid::covering(warps * WARP, self.threads(), [1, 1]);
            // SAFETY: cells lie inside the block, and `out` has room for a result of each warp.
            unsafe { self.launch(("levels", kernel), &self.stored_constants(), grid, &arguments) }
        };
        if cells.pieces.is_empty() {
            Ok(())
        } else if cells.are_whole() {
            launch("measure", &cells.pieces, out)
        } else {
            launch("measure", &cells.pieces, partials)?;
            launch("merge", &cells.wholes, out)
        }
    }
}
