//! Writing samples to a WAV file or a SigMF pair, which opens at every moment while it is written.
//!
//! - A new recording is written in its place, so whatever ends the process, it has all that was handed over.
//! - One that replaces another is written as `NAME.unfinished.EXT`, and takes the old one's place only when whole.
//! - Every value is kept exactly. Where the container lacks a format, one that holds all its values is used.

mod recode;
mod wave;

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::recode::Recoder;
use super::{refuse_input, write_whole};
use crate::signal::{Layout, SampleFormat};
use crate::source::Info;
use crate::source::file::sigmf::{DATA_EXTENSION, META_EXTENSION, has_extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Wave,
    Sigmf,
}

impl Container {
    pub fn of(path: &Path) -> Result<Self> {
        if has_extension(path, "wav") {
            Ok(Self::Wave)
        } else if has_extension(path, META_EXTENSION) || has_extension(path, DATA_EXTENSION) {
            Ok(Self::Sigmf)
        } else {
            bail!("cannot write {path:?}: the name must end in .wav or .{META_EXTENSION}")
        }
    }

    /// The files of the recording called `path`: the samples first, and last the one to open.
    fn files(self, path: &Path) -> Vec<PathBuf> {
        let part = |extension| {
            if has_extension(path, extension) { path.to_owned() } else { path.with_extension(extension) }
        };
        match self {
            // A link is written through, as any other program would.
            Self::Wave => vec![
                path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten().unwrap_or(path.to_owned()),
            ],
            Self::Sigmf => vec![part(DATA_EXTENSION), part(META_EXTENSION)],
        }
    }
}

/// Where a recording is to go.
#[derive(Clone, Debug)]
pub struct Destination {
    pub path: PathBuf,
    /// Whether it may replace files that are there.
    pub replace: bool,
    /// Files that it must never replace.
    pub inputs: Vec<PathBuf>,
}

/// The error for a file that is in the way of a recording.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {0:?}: it exists; give --force to replace it")]
pub struct Exists(pub PathBuf);

/// Dropped before [`RecordingWriter::keep`] or [`RecordingWriter::commit`], it leaves nothing behind.
pub struct RecordingWriter {
    file: File,
    /// The files being written, as [`Container::files`] orders them.
    written: Vec<PathBuf>,
    targets: Vec<PathBuf>,
    header: Option<wave::Header>,
    recoder: Recoder,
    data_bytes: u64,
}

impl RecordingWriter {
    /// `most_samples` is a bound on the length, if there is one.
    pub fn create(destination: &Destination, info: &Info, most_samples: Option<u64>) -> Result<Self> {
        let container = Container::of(&destination.path)?;
        let targets = container.files(&destination.path);
        let recoder =
            Recoder::new(info.layout.format, container).with_context(|| failure(&destination.path))?;
        let mut replaces = false;
        for target in &targets {
            replaces |= check_target(target, destination)?;
        }
        let written = if replaces { unfinished_names(&targets) } else { targets.clone() };
        let file = File::create_new(&written[0]).with_context(|| failure(&destination.path))?;
        let layout = Layout { format: recoder.format(), ..info.layout };
        let header = (container == Container::Wave).then(|| wave::Header::new(info, layout, most_samples));
        let writer = Self { file, written, targets, header, recoder, data_bytes: 0 };
        if let Ok(old) = fs::metadata(&writer.targets[0]) {
            // Not every file system has permissions.
            let _ = writer.file.set_permissions(old.permissions());
        }
        writer.write_header().with_context(|| failure(&destination.path))?;
        Ok(writer)
    }

    pub fn format(&self) -> SampleFormat {
        self.recoder.format()
    }

    /// The file to open while the recording is unfinished.
    pub fn path(&self) -> &Path {
        &self.written[self.written.len() - 1]
    }

    /// Writes SigMF's metadata, in place of any before. A WAV file has none.
    pub fn describe(&self, metadata: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        self.written.get(1).map_or(Ok(()), |path| write_whole(path, &[], &metadata()?))
    }

    /// Appends whole samples in the format of the recording's `Info`. After an error none of them is in the file.
    pub fn write(&mut self, samples: &[u8]) -> Result<()> {
        let end = self.header.as_ref().map_or(0, wave::Header::len) + self.data_bytes;
        let bytes = self.recoder.recode(samples);
        if let Err(error) = self.file.write_all_at(bytes, end) {
            let _ = self.file.set_len(end);
            return Err(error).with_context(|| failure(&self.targets[0]));
        }
        self.data_bytes += bytes.len() as u64;
        self.write_header().with_context(|| failure(&self.targets[0]))
    }

    fn write_header(&self) -> std::io::Result<()> {
        self.header
            .as_ref()
            .map_or(Ok(()), |header| self.file.write_all_at(&header.bytes(self.data_bytes), 0))
    }

    /// Ends a recording that isn't whole: it stays where it was written, which is returned.
    pub fn keep(mut self) -> PathBuf {
        let path = self.path().to_owned();
        self.written.clear();
        path
    }

    /// Puts a whole recording in its place, and returns the file to open. If that fails it stays where it was written.
    ///
    /// It waits for the disk if the samples are `irreplaceable`, or if they replace others.
    pub fn commit(mut self, irreplaceable: bool) -> Result<PathBuf> {
        let (written, targets) = (std::mem::take(&mut self.written), std::mem::take(&mut self.targets));
        let finish = || {
            if let Some(header) = &self.header {
                self.file.set_len(header.len() + self.data_bytes.next_multiple_of(2))?;
            }
            if irreplaceable || written != targets {
                self.file.sync_all()?;
            }
            written.iter().zip(&targets).try_for_each(|(from, to)| fs::rename(from, to))
        };
        finish().with_context(|| format!("{}; the samples are in {:?}", failure(&targets[0]), written[0]))?;
        Ok(targets[targets.len() - 1].clone())
    }
}

impl Drop for RecordingWriter {
    fn drop(&mut self) {
        for path in &self.written {
            let _ = fs::remove_file(path);
        }
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {path:?}")
}

/// Whether `target` exists. An error if it does and may not be replaced.
fn check_target(target: &Path, destination: &Destination) -> Result<bool> {
    refuse_input(target, &destination.inputs)?;
    let old = match fs::metadata(target) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        old => old.with_context(|| failure(target))?,
    };
    ensure!(old.is_file(), "{}: it is not a regular file", failure(target));
    ensure!(destination.replace, Exists(target.to_owned()));
    ensure!(!old.permissions().readonly(), "{}: it is read-only", failure(target));
    Ok(true)
}

/// Names beside `targets` that nothing has, not even an earlier recording that was left unfinished.
fn unfinished_names(targets: &[PathBuf]) -> Vec<PathBuf> {
    let names = |attempt: u64| -> Vec<PathBuf> {
        let mark = if attempt == 1 { "unfinished".into() } else { format!("unfinished-{attempt}") };
        let marked = |target: &PathBuf| {
            target.with_extension(&mark).with_added_extension(target.extension().unwrap_or_default())
        };
        targets.iter().map(marked).collect()
    };
    (1..)
        .map(names)
        .find(|names| names.iter().all(|name| fs::symlink_metadata(name).is_err()))
        .unwrap_or_default()
}
