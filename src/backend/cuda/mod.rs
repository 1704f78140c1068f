//! The CUDA back end, on the driver API. `docs/cuda.md` follows a block through it.
//!
//! - Each [`open`] gives a context of its own. Its streams share only kernels and tables, which never change.
//! - Samples cross the link as they were stored.
//! - A frame has the same bits whatever the fetch path, the launch size and the block that it lies in.

mod buffers;
mod driver;
mod geometry;
mod kept;
mod kernels;
mod lane;
mod launches;
mod levels;
mod memory;
mod pieces;
mod planes;
mod queue;
mod spectra;
mod tables;
mod zoom;

use std::any::Any;
use std::sync::Arc;

pub use driver::{Capacity, Gpu, gpus};

use super::{Device, Error, Memory, Shape, Stored, Stream, StreamOptions};
use crate::signal::settings::Backend;

/// A new context on a card.
pub fn open(ordinal: usize) -> Result<Arc<dyn Device>, Error> {
    open_within(ordinal, Capacity::ALL)
}

/// Likewise, but as if the card had no more than `most`.
pub fn open_within(ordinal: usize, most: Capacity) -> Result<Arc<dyn Device>, Error> {
    let (kernels, tables, kept, clock) = Default::default();
    Ok(Arc::new(Arc::new(Card {
        context: driver::Context::new(ordinal, most)?,
        kernels,
        tables,
        kept,
        clock,
    })))
}

/// What the streams of one context share.
struct Card {
    context: Arc<driver::Context>,
    kernels: kernels::Kernels,
    tables: tables::TableCache,
    kept: kept::Kept,
    clock: queue::Clock,
}

impl Device for Arc<Card> {
    fn backend(&self) -> Backend {
        Backend::Cuda
    }

    fn name(&self) -> String {
        self.context.name.clone()
    }

    fn admit(&self, shape: &Shape<'_>, streams: usize) -> Result<(), Error> {
        buffers::Needs::of(shape, &self.context).admit(&self.context, streams)
    }

    fn stream(&self, options: StreamOptions) -> Result<Box<dyn Stream>, Error> {
        Ok(Box::new(lane::Lane::new(self.clone(), options)?))
    }

    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error> {
        Ok(Box::new(memory::Pinned::new(&self.context, bytes)?))
    }

    fn kept(&self, bytes: &Stored) -> Option<Arc<dyn Any + Send + Sync>> {
        Some(Arc::new(self.kept.find(bytes)?))
    }
}
