//! The file of notes beside a recording, `NAME.notes.json`.
//!
//! - The recording is never written to. Its own SigMF annotations are notes too, and the file hides those that were
//!   edited or removed.
//! - A change is on the disk, whole, when [`Notebook::apply`] returns.
//! - A change is applied under a lock to the file as it is then, so windows that share it lose nothing.
//! - A file that can't be understood is never written over. A damaged one is moved aside, and a newer one is left.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Note, exchange};
use crate::engine::sigmf::{Document, Keys};
use crate::output::write_whole;
use crate::signal::limits::MAX_TABLE_BYTES;
use crate::signal::units::format_bytes;
use crate::source::{Info, read_text};

const VERSION: u64 = 1;
const ID: &str = "texscope:id";

#[derive(Clone, Debug)]
pub enum Change {
    /// Adds a note, or replaces the one that has its id.
    Put(Note),
    Remove(String),
}

/// The notes of a recording at one moment.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// By their start.
    pub all: Vec<Note>,
    /// Why some may be missing.
    pub warning: Option<String>,
}

impl Notes {
    pub fn apply(&mut self, changes: &[Change]) {
        let latest = changes.iter().rev().unique_by(|change| change.id()).collect_vec();
        let changed: HashSet<_> = latest.iter().map(|change| change.id()).collect();
        self.all.retain(|note| !changed.contains(note.id.as_str()));
        for change in latest {
            if let Change::Put(note) = change {
                self.all.push(note.clone());
            }
        }
        self.all.sort_by(|a, b| (a.samples.start, &a.id).cmp(&(b.samples.start, &b.id)));
    }
}

impl Change {
    fn id(&self) -> &str {
        match self {
            Self::Put(note) => &note.id,
            Self::Remove(id) => id,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u64,
    /// SigMF annotations, each with an id.
    notes: Vec<Keys>,
    /// The ids of the recording's own annotations that are not shown as they are.
    #[serde(default)]
    hidden: BTreeSet<String>,
    #[serde(flatten)]
    other: Keys,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// Where the notes of one recording are kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Notebook {
    recording: PathBuf,
    path: PathBuf,
}

impl Notebook {
    /// `None` for an input that is no file.
    pub fn of(info: &Info) -> Option<Self> {
        let recording = info.paths.first().filter(|_| !info.live)?;
        // A recording in an archive is named as if the archive were a folder.
        let name = match recording.parent().filter(|parent| parent.is_file()) {
            Some(archive) => archive.with_added_extension(recording.file_name()?),
            None => recording.clone(),
        };
        Some(Self { recording: recording.clone(), path: name.with_added_extension("notes.json") })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self) -> Notes {
        match self.load() {
            Ok(Ok(stored)) => self.notes(stored, None),
            Ok(Err(damage)) | Err(damage) => self.notes(Stored::default(), Some(format!("{damage:#}"))),
        }
    }

    /// Stores `changes`, and returns the notes as they then are.
    pub fn apply(&self, changes: &[Change]) -> Result<Notes> {
        let _lock = self.lock().with_context(|| format!("cannot write {:?}", self.path))?;
        let (mut stored, warning) = match self.load()? {
            Ok(stored) => (stored, None),
            Err(damage) => {
                (Stored::default(), Some(format!("{damage:#}; it is kept as {:?}", self.move_aside()?)))
            }
        };
        let mut kept = Notes { all: own_notes(&stored), warning: None };
        kept.apply(changes);
        let annotated: HashSet<_> = self.annotations().into_iter().map(|note| note.id).collect();
        stored
            .hidden
            .extend(changes.iter().map(Change::id).filter(|id| annotated.contains(*id)).map(String::from));
        let with_id = |note: &Note| {
            note.annotation(0).into_iter().chain([(ID.into(), note.id.as_str().into())]).collect()
        };
        (stored.version, stored.notes) = (VERSION, kept.all.iter().map(with_id).collect());
        let text = serde_json::to_string_pretty(&stored)? + "\n";
        let limit = MAX_TABLE_BYTES;
        ensure!(text.len() as u64 <= limit, "the notes would be over the limit of {}", format_bytes(limit));
        write_whole(&self.path, &[], text.as_bytes())?;
        Ok(self.notes(stored, warning))
    }

    /// The folder is what is locked, since the file is replaced by each change.
    fn lock(&self) -> Result<File> {
        let folder = File::open(std::path::absolute(&self.path)?.with_file_name(""))?;
        // Some network file systems can't lock. Writing without is better than losing the note.
        let _ = folder.lock();
        Ok(folder)
    }

    /// The inner error is damage to the file, and the outer one a reason to leave it alone.
    fn load(&self) -> Result<Result<Stored>> {
        if fs::symlink_metadata(&self.path).is_err() {
            return Ok(Ok(Stored::default()));
        }
        let text = read_text(&self.path)?;
        let version = serde_json::from_str(&text).map_or(VERSION, |file: Versioned| file.version);
        ensure!(
            version <= VERSION,
            "the notes in {:?} are from a newer texscope, and are left alone",
            self.path
        );
        let stored = serde_json::from_str(&text).map_err(anyhow::Error::from).and_then(|stored: Stored| {
            ensure!(own_notes(&stored).len() == stored.notes.len(), "a note has no start");
            Ok(stored)
        });
        Ok(stored.with_context(|| format!("the notes in {:?} are damaged", self.path)))
    }

    fn move_aside(&self) -> Result<PathBuf> {
        let mut names = (1u64..).map(|number| self.path.with_added_extension(format!("damaged-{number}")));
        let name = names.find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_default();
        fs::rename(&self.path, &name)
            .with_context(|| format!("cannot move the damaged {:?} aside", self.path))?;
        Ok(name)
    }

    fn annotations(&self) -> Vec<Note> {
        Document::of(&self.recording).ok().flatten().map(exchange::annotations).unwrap_or_default()
    }

    fn notes(&self, stored: Stored, warning: Option<String>) -> Notes {
        let shown = self.annotations().into_iter().filter(|note| !stored.hidden.contains(&note.id));
        let mut notes = Notes { all: Vec::new(), warning };
        notes.apply(&shown.chain(own_notes(&stored)).map(Change::Put).collect_vec());
        notes
    }
}

fn own_notes(stored: &Stored) -> Vec<Note> {
    let note = |keys: &Keys| {
        let mut keys = keys.clone();
        let id = keys.shift_remove(ID).and_then(|id| id.as_str().map(String::from));
        Note::of_annotation(keys, 0).map(|note| Note { id: id.unwrap_or(note.id.clone()), ..note })
    };
    stored.notes.iter().filter_map(note).collect()
}
