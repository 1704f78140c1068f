//! Reading the small text files that people edit: settings, masks, traces and labels.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::signal::limits::MAX_TABLE_BYTES;
use crate::signal::units::format_bytes;

/// The text of a file, in UTF-8 or whatever its byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_TABLE_BYTES + 1).read_to_end(&mut bytes));
    let len = read.with_context(|| format!("cannot read {path:?}"))? as u64;
    ensure!(
        len <= MAX_TABLE_BYTES,
        "cannot read {path:?}: it is over the limit of {}",
        format_bytes(MAX_TABLE_BYTES)
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
