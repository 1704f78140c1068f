//! Where a spool's full pages lie. A page never changes, and its place on disk isn't reused while anyone reads it.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;

pub enum Page {
    Memory(Vec<u8>),
    Disk(Place),
}

impl Page {
    pub fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        match self {
            Self::Memory(bytes) => into.copy_from_slice(&bytes[offset..][..into.len()]),
            Self::Disk(Place { disk, start }) => {
                let read = disk.file.read_exact_at(into, start + offset as u64);
                read.with_context(|| format!("cannot read back the samples kept in {:?}", disk.folder))?;
            }
        }
        Ok(())
    }
}

/// A file of pages, all of one size.
pub struct Disk {
    file: File,
    folder: PathBuf,
    room: Mutex<Room>,
}

#[derive(Default)]
struct Room {
    file_bytes: u64,
    free_starts: Vec<u64>,
}

impl Disk {
    pub fn create() -> Result<Arc<Self>> {
        // Unlike /tmp, which is often memory, /var/tmp is a disk.
        let folder = std::env::var_os("TMPDIR").map_or("/var/tmp".into(), PathBuf::from);
        let file = tempfile::tempfile_in(&folder).with_context(|| cannot_keep(&folder))?;
        Ok(Arc::new(Self { file, folder, room: Mutex::default() }))
    }

    pub fn store(self: &Arc<Self>, bytes: &[u8]) -> Result<Page> {
        let mut room = self.room.lock();
        let start = room.free_starts.pop().unwrap_or(room.file_bytes);
        room.file_bytes = room.file_bytes.max(start + bytes.len() as u64);
        drop(room);
        self.file.write_all_at(bytes, start).with_context(|| cannot_keep(&self.folder))?;
        Ok(Page::Disk(Place { disk: self.clone(), start }))
    }
}

fn cannot_keep(folder: &std::path::Path) -> String {
    format!("cannot keep more samples in {folder:?} (TMPDIR names another folder)")
}

pub struct Place {
    disk: Arc<Disk>,
    start: u64,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.disk.room.lock().free_starts.push(self.start);
    }
}
