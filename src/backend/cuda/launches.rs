//! What the kernels of one block share.

use cudarc::driver::sys::CUdeviceptr;

use super::Card;
use super::buffers::Buffers;
use super::geometry::whole_warps;
use super::kernels::Constant;
use super::memory::{Region, Source};
use super::pieces::Stretch;
use super::queue::{Grid, Queue};
use crate::backend::{Block, Error, Shape, StreamOptions};
use crate::signal::settings::Fetch;

const USUAL_THREADS: usize = 128;
pub(super) const MAX_THREADS: usize = 1024;

/// `Stored` in `kernels/stored.cuh`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Stored {
    source: Source,
    valid: Stretch,
    channels: u32,
}

/// A block whose samples are where the card can read them. All buffers have room for it.
pub(super) struct Launches<'a> {
    pub card: &'a Card,
    pub queue: &'a Queue,
    pub options: StreamOptions,
    pub buffers: &'a Buffers,
    pub block: &'a Block,
    pub shape: Shape<'a>,
    /// The stream's own buffer, or the slot.
    pub samples: Source,
    /// As they are in the buffer of that name.
    pub stretches: &'a [Stretch],
    /// The stream's own buffer, or the slot.
    pub output: Region,
}

impl Launches<'_> {
    pub fn asked_threads(&self) -> usize {
        self.options.threads_per_block.unwrap_or(USUAL_THREADS)
    }

    /// For a kernel that can be launched with any whole number of warps.
    pub fn threads(&self) -> usize {
        whole_warps(self.asked_threads(), MAX_THREADS)
    }

    pub fn fetch_constant(&self) -> Constant {
        ("by_texture", (self.options.fetch != Fetch::Global).into())
    }

    pub fn stored(&self) -> Stored {
        let valid = Stretch::of(self.block.valid.clone());
        Stored { source: self.samples, valid, channels: self.shape.layout.channels as u32 }
    }

    /// What a kernel that reads [`Stored`] samples is specialised by.
    pub fn stored_constants(&self) -> Vec<Constant> {
        let format = self.shape.layout.format;
        vec![
            self.fetch_constant(),
            ("value_bytes", format.encoding.bytes()),
            ("is_float", format.encoding.is_float().into()),
            ("is_unsigned", format.encoding.is_unsigned().into()),
            ("is_big_endian", format.big_endian.into()),
            ("parts", format.parts()),
        ]
    }

    pub fn stretch_address(&self, index: usize) -> CUdeviceptr {
        self.buffers.stretches.region().address + (index * size_of::<Stretch>()) as u64
    }

    /// Where the work's values go.
    pub fn values(&self) -> Region {
        self.output.part(self.shape.levels_bytes()..self.shape.output_bytes())
    }

    /// Queues a kernel, named by its module and itself.
    ///
    /// # Safety
    ///
    /// As [`Queue::launch`].
    pub unsafe fn launch<T>(
        &self,
        name: (&str, &'static str),
        constants: &[Constant],
        grid: Grid,
        arguments: &T,
    ) -> Result<(), Error> {
        let kernel = self.card.kernels.get(&self.card.context, name, constants)?;
        // SAFETY: the caller's promise is the same.
        unsafe { self.queue.launch(&kernel, grid, arguments) }
    }
}
