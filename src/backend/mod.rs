//! Where blocks are computed: on the CPU or on a CUDA card, behind the same small traits.
//!
//! - A back end knows nothing of recordings, order or measurements. It turns one block into linear power.
//! - A frame's bits depend on its own samples alone, and sums are taken in a fixed order.
//! - [`Stream::run`] returns only when nothing reads or writes the slot any more, also when it fails.

#![allow(unsafe_code)]

pub mod cpu;
pub mod cuda;
mod task;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

pub use task::*;

use crate::signal::settings::{Backend, Fetch};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is no such device, or it can't be used.
    #[error("{0}")]
    Unavailable(String),
    /// The settings need more than the device has. Nothing was allocated.
    #[error("{0}")]
    TooLarge(String),
    /// The device failed at work.
    #[error("{0}")]
    Failed(String),
}

/// The CPU, or one context on one card.
pub trait Device: Send + Sync {
    /// `Cpu` or `Cuda`.
    fn backend(&self) -> Backend;

    fn name(&self) -> String;

    /// Whether `streams` streams can each take blocks like this, as far as the device's own memory and textures go.
    /// Allocates nothing. The message says what is short; the caller adds the settings that led to it.
    fn admit(&self, shape: &Shape<'_>, streams: usize) -> Result<(), Error>;

    /// A new lane of work. Its buffers are made when the first block needs them.
    fn stream(&self, options: StreamOptions) -> Result<Box<dyn Stream>, Error>;

    /// Host memory that this device's streams can use, aligned to 64 bytes at least.
    fn memory(&self, bytes: usize) -> Result<Box<dyn Memory>, Error>;

    /// If these bytes are on the card already, a token that keeps them there, for [`Feed::Card`].
    fn kept(&self, _bytes: &Stored) -> Option<Arc<dyn Any + Send + Sync>> {
        None
    }
}

/// One lane of work: a CUDA stream with its buffers and textures, or a CPU thread's tables and scratch.
pub trait Stream: Send {
    /// Computes a block from `slot.input` into `slot.output`, laid out as [`Shape`] says.
    fn run(&mut self, task: &Task<'_>, slot: &mut Slot) -> Result<Ran, Error>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamOptions {
    pub fetch: Fetch,
    pub threads_per_block: Option<usize>,
}

/// A buffer on the host: pinned for a card, plain for the CPU.
pub trait Memory: Any + Send {
    fn bytes(&self) -> &[u8];
    fn bytes_mut(&mut self) -> &mut [u8];
}

/// One place in the ring, with room for a block's samples and its results.
pub struct Slot {
    pub input: Box<dyn Memory>,
    pub output: Box<dyn Memory>,
}

/// What a stream reports of a block.
#[derive(Clone, Debug, Default)]
pub struct Ran {
    /// The launch size of the main kernel.
    pub threads_per_block: Option<usize>,
    /// Set if the task was timed. A phase that didn't happen is empty.
    pub phases: Option<Phases>,
}

/// When each step of a block ran, on the host's clock.
#[derive(Clone, Debug)]
pub struct Phases {
    pub upload: Range<Instant>,
    pub kernel: Range<Instant>,
    pub download: Range<Instant>,
}
