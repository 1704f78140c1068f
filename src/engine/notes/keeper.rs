//! The notes that a window shows, and their way to the disk.
//!
//! - No call blocks: a change shows at once, and is written in the background.
//! - A change that can't be written is kept, also while another input is open, and tried again with the next one.
//! - Dropping the keeper writes what is left.

use std::time::Duration;

use super::{Change, Note, Notebook, Notes};
use crate::engine::task::{Task, Wake};
use crate::source::Info;

/// How long a window that closes waits for a write that is under way.
const LAST_WAIT: Duration = Duration::from_secs(3);

pub struct Keeper {
    wake: Wake,
    /// The recording that `open` belongs to.
    source: Option<u64>,
    open: Book,
    /// Those of earlier inputs, until they are written.
    closed: Vec<Book>,
}

#[derive(Default)]
struct Book {
    /// The notes of an input that is no file last as long as it is open.
    notebook: Option<Notebook>,
    notes: Notes,
    unwritten: Vec<Change>,
    /// Reads the file, after it has written so many of `unwritten`.
    exchange: Option<(usize, Task<Notes>)>,
    is_due: bool,
    fault: Option<String>,
}

impl Keeper {
    pub fn new(wake: Wake) -> Self {
        Self { wake, source: None, open: Book::default(), closed: Vec::new() }
    }

    /// Turns to the notes of `source`, takes in what has finished, and starts what is due.
    pub fn follow(&mut self, source: Option<&Info>) {
        if let Some(info) = source.filter(|info| self.source != Some(info.id)) {
            let notebook = Notebook::of(info);
            self.closed.push(std::mem::take(&mut self.open));
            let earlier = self.closed.iter().position(|book| notebook.is_some() && book.notebook == notebook);
            match earlier {
                Some(index) => self.open = self.closed.remove(index),
                None => self.open.notebook = notebook,
            }
            (self.source, self.open.is_due) = (Some(info.id), true);
        }
        self.closed.iter_mut().chain([&mut self.open]).for_each(|book| book.follow(&self.wake));
        self.closed.retain(|book| !book.unwritten.is_empty());
    }

    /// By their start, in the samples of the input itself.
    pub fn all(&self) -> &[Note] {
        &self.open.notes.all
    }

    pub fn change(&mut self, changes: Vec<Change>) {
        self.open.notes.apply(&changes);
        if self.open.notebook.is_some() {
            self.open.unwritten.extend(changes);
        }
        self.synchronise();
    }

    /// Writes what is unwritten, and reads what other windows have written.
    pub fn synchronise(&mut self) {
        self.closed.iter_mut().chain([&mut self.open]).for_each(|book| book.is_due = true);
        (self.wake)();
    }

    pub fn notebook(&self) -> Option<&Notebook> {
        self.open.notebook.as_ref()
    }

    /// Why the open input's changes are not on the disk.
    pub fn fault(&self) -> Option<&str> {
        self.open.fault.as_deref()
    }

    /// Why some of its notes may be missing.
    pub fn warning(&self) -> Option<&str> {
        self.open.notes.warning.as_deref()
    }

    pub fn is_working(&self) -> bool {
        self.closed.iter().chain([&self.open]).any(|book| book.is_due || book.exchange.is_some())
    }
}

impl Book {
    fn follow(&mut self, wake: &Wake) {
        if let Some((written, task)) = &self.exchange {
            match task.poll() {
                None => return,
                Some(Ok(mut notes)) => {
                    self.unwritten.drain(..written);
                    notes.apply(&self.unwritten);
                    notes.warning = notes.warning.or(self.notes.warning.take());
                    (self.notes, self.fault) = (notes, None);
                }
                Some(Err(error)) => self.fault = Some(format!("{error:#}")),
            }
            self.exchange = None;
        }
        if std::mem::take(&mut self.is_due)
            && let Some(notebook) = self.notebook.clone()
        {
            let changes = self.unwritten.clone();
            let work =
                move |_: &_| if changes.is_empty() { Ok(notebook.read()) } else { notebook.apply(&changes) };
            self.exchange = Some((self.unwritten.len(), Task::spawn("notes", wake, work)));
        }
    }
}

impl Drop for Book {
    fn drop(&mut self) {
        let Some(notebook) = self.notebook.as_ref().filter(|_| !self.unwritten.is_empty()) else { return };
        // An older write must not come after this one.
        if self.exchange.as_ref().is_none_or(|(_, task)| task.wait(LAST_WAIT).is_some()) {
            let _ = notebook.apply(&self.unwritten);
        }
    }
}
