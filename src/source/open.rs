//! From the text that names an input to its recording.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::generator::{self, Generator};
use super::{Recording, audio, file, pipe, rtl_tcp};
use crate::signal::settings::InputOptions;

/// Who will read a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One pass, as fast as it goes. The generator is unpaced. Whatever arrives is kept until the first
    /// [`Hold`](super::Hold) is taken, and from then on only while one needs it.
    Command,
    /// Someone who watches and looks back. The generator keeps to the clock, and a bounded history is kept.
    Window,
}

/// Opens a path, `-`, `gen:SPEC`, `audio:NAME` or `rtltcp://HOST:PORT`. An error names the input and the cause.
pub fn open(input: &OsStr, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    let text = input.to_str().unwrap_or_default();
    if let Some(spec) = text.strip_prefix(generator::PREFIX) {
        return Ok(Arc::new(Generator::open(spec, options, purpose)?));
    }
    let path = Path::new(input);
    let opened = if text == "-" {
        return pipe::open_standard_input(options, purpose).context("cannot read standard input");
    } else if let Some(name) = text.strip_prefix(audio::PREFIX) {
        audio::open(name, options, purpose)
    } else if let Some(address) = text.strip_prefix(rtl_tcp::PREFIX) {
        rtl_tcp::open(address, options, purpose)
    } else if pipe::is_pipe(path) {
        pipe::open(path, options, purpose)
    } else {
        file::open(path, options, purpose)
    };
    opened.with_context(|| format!("cannot open {input:?}"))
}
