//! Standard input and named pipes, raw or WAV. A pipe waits for its readers, so it loses nothing.

use std::fs::File;
use std::io::{ErrorKind, IsTerminal, Read, Take};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::file::{StreamHeader, read_stream_header};
use super::spool::{self, Keep, Writer};
use super::{Purpose, Recording};
use crate::signal::settings::InputOptions;

/// More than a pipe usually holds, so that one read empties it.
const READ_BYTES: usize = 256 << 10;
/// How often the reader of a quiet pipe looks whether it is still wanted.
const LOOK_AGAIN: Timespec = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };

/// Whether the path can be read only once, from its start.
pub fn is_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| about.file_type().is_fifo() || about.file_type().is_char_device())
}

pub fn open_standard_input(options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    let input = std::io::stdin().as_fd().try_clone_to_owned()?;
    follow(Path::new("standard input"), Path::new("/dev/stdin"), input.into(), options, purpose)
}

/// Waits until the pipe has a writer.
pub fn open(path: &Path, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    follow(path, path, File::open(path)?, options, purpose)
}

fn follow(
    name: &Path,
    path: &Path,
    mut pipe: File,
    options: &InputOptions,
    purpose: Purpose,
) -> Result<Arc<dyn Recording>> {
    ensure!(!pipe.is_terminal(), "it is a terminal; pipe samples into it, or name a file");
    let StreamHeader { mut info, first_bytes, data_bytes, warnings } =
        read_stream_header(name, &mut pipe, options)?;
    info.live = true;
    info.paths = vec![path.into()];
    let keep = Keep::for_purpose(purpose, &info);
    let spool = spool::filled_by(info, keep, move |writer| {
        warnings.into_iter().for_each(|warning| writer.warn(warning));
        let most_bytes = data_bytes.unwrap_or(u64::MAX);
        let first_bytes = &first_bytes[..most_bytes.min(first_bytes.len() as u64) as usize];
        writer.write(first_bytes)?;
        let mut rest = pipe.take(most_bytes - first_bytes.len() as u64);
        copy(&mut rest, writer).context("cannot read on")?;
        if data_bytes.is_some() && rest.limit() > 0 {
            writer.warn("the input ends before the length that its header states");
        }
        Ok(())
    })?;
    Ok(spool)
}

fn copy(pipe: &mut Take<File>, writer: &mut Writer) -> Result<()> {
    let mut bytes = vec![0; READ_BYTES];
    while pipe.limit() > 0 && !writer.is_closed() {
        let ready = poll(&mut [PollFd::new(pipe.get_ref(), PollFlags::IN)], Some(&LOOK_AGAIN));
        if matches!(ready, Ok(0) | Err(Errno::INTR)) {
            continue;
        }
        match pipe.read(&mut bytes) {
            Ok(0) => break,
            Ok(len) => writer.write(&bytes[..len])?,
            Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
