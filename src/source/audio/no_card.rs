//! What stands for the sound system in a build without the feature `audio`.

use anyhow::{Result, bail};

use super::{Callback, Config, Devices, Direction, Request, Stream};

const WHY: &str = "this texscope was built without the feature `audio`, so it can't use a sound card";

pub fn devices() -> Result<Devices> {
    bail!(WHY)
}

pub(super) fn open<T>(
    _: Direction,
    _: &Request,
    _: impl FnOnce(&Config) -> (Callback, T),
) -> Result<(Stream, T)> {
    bail!(WHY)
}
