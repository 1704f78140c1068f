//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use tempfile::TempPath;

/// The temporary files that exist now, for a process that must end without unwinding.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file that is written beside its place and moved there by [`Staged::commit`]. Dropped before that, it is
/// gone, and what was in its place is untouched. Every error names the file.
pub struct Staged {
    file: BufWriter<File>,
    temporary: Option<TempPath>,
    shown: PathBuf,
    target: PathBuf,
}

impl Staged {
    /// Refuses a `path` that is one of `inputs` under any name.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        refuse_input(path, inputs)?;
        let failure = || format!("cannot write {path:?}");
        // A link is written through, as any other program would.
        let target = fs::canonicalize(path).or_else(|_| place_of_new(path)).with_context(failure)?;
        let folder = target.parent().with_context(|| format!("{}: it is not a regular file", failure()))?;
        let mut unfinished = UNFINISHED.lock();
        // Opened by us, so that it gets the user's usual permissions and not those of a private file.
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let made = tempfile::Builder::new().prefix(".texscope-").suffix(".part").make_in(folder, create);
        let (file, temporary) = made.with_context(failure)?.into_parts();
        if let Ok(old) = fs::metadata(&target) {
            ensure!(old.is_file(), "{}: it is not a regular file", failure());
            ensure!(!old.permissions().readonly(), "{}: it is read-only", failure());
            file.set_permissions(old.permissions()).with_context(failure)?;
        }
        unfinished.push(temporary.to_path_buf());
        let file = BufWriter::with_capacity(1 << 16, file);
        Ok(Self { file, temporary: Some(temporary), shown: path.to_owned(), target })
    }

    /// Whether committing one would replace the other.
    pub fn has_place_of(&self, other: &Self) -> bool {
        self.target == other.target
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        if let Some(temporary) = self.temporary.take() {
            forget(&temporary);
            temporary.persist(&self.target).map_err(|failed| self.named(failed.error))?;
        }
        Ok(())
    }

    /// Commits once the bytes are on the disk, for what can't be made again after a power cut.
    pub fn commit_durably(mut self) -> Result<()> {
        self.flush()?;
        self.file.get_ref().sync_all().map_err(|error| self.named(error))?;
        self.commit()
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {:?}: {error}", self.shown))
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(error))
    }
}

impl Seek for Staged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).map_err(|error| self.named(error))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            forget(temporary);
        }
    }
}

/// The one true path of a file that doesn't exist yet.
fn place_of_new(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    Ok(fs::canonicalize(folder)?.join(name))
}

fn forget(temporary: &Path) {
    UNFINISHED.lock().retain(|path| path != temporary);
}

/// Replaces `path` with `bytes`, durably.
pub fn write_whole(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<()> {
    let mut file = Staged::create(path, inputs)?;
    file.write_all(bytes)?;
    file.commit_durably()
}

/// Deletes every staged file, and lets no other be made. Only for a process that is about to end.
pub fn remove_unfinished() {
    for path in parking_lot::MutexGuard::leak(UNFINISHED.lock()).iter() {
        let _ = fs::remove_file(path);
    }
}

/// Fails if `path` is one of `inputs`, through whatever links.
pub fn refuse_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let identity = |path: &Path| rustix::fs::stat(path).ok().map(|stat| (stat.st_dev, stat.st_ino));
    if identity(path).is_some_and(|own| inputs.iter().any(|input| identity(input) == Some(own))) {
        bail!("cannot write {path:?}: it is an input, and would be lost");
    }
    Ok(())
}
