//! The CUDA back end.

use std::sync::Arc;

use super::{Device, Error};

/// A card that can be used.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Gpu {
    pub ordinal: usize,
    pub name: String,
    pub memory_bytes: u64,
}

/// The usable cards, or why there is none. Starts no context.
pub fn gpus() -> Result<Vec<Gpu>, Error> {
    Err(Error::Unavailable("CUDA is not available: no NVIDIA driver was found".into()))
}

/// A new context on a card.
pub fn open(_ordinal: usize) -> Result<Arc<dyn Device>, Error> {
    Err(Error::Unavailable("CUDA is not available: no NVIDIA driver was found".into()))
}
