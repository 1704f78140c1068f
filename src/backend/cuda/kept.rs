//! Recordings that stay on the card, so that a later job copies its blocks there and not over the link.
//!
//! - It is a cache of stored bytes. It changes no result, and gives way whenever a stream needs the memory.
//! - Bytes count as kept only when the copy that brought them has ended.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;

use super::driver::Context;
use super::memory::{Buffer, Region};
use crate::backend::Stored;

/// A recording and its zoom. Nothing tells the card when a recording is closed, so no more are kept.
const KEPT_RECORDINGS: usize = 2;

struct Replica {
    recording: u64,
    buffer: Buffer,
    /// From the start of each stretch of kept bytes to its end. No two touch.
    filled: Mutex<BTreeMap<u64, u64>>,
}

/// The place of a block's bytes on the card, which stays valid for as long as this exists.
pub(super) struct Place {
    replica: Arc<Replica>,
    bytes: Range<u64>,
}

impl Place {
    pub fn region(&self) -> Region {
        self.replica.buffer.region().part(self.bytes.start as usize..self.bytes.end as usize)
    }

    fn is_filled(&self) -> bool {
        let filled = self.replica.filled.lock();
        filled.range(..=self.bytes.start).next_back().is_some_and(|(_, &end)| end >= self.bytes.end)
    }

    pub fn note_filled(&self) {
        let (mut filled, Range { mut start, mut end }) = (self.replica.filled.lock(), self.bytes.clone());
        while let Some((&other_start, &other_end)) = filled.range(..=end).next_back()
            && other_end >= start
        {
            filled.remove(&other_start);
            (start, end) = (start.min(other_start), end.max(other_end));
        }
        filled.insert(start, end);
    }
}

/// The newest is last.
#[derive(Default)]
pub(super) struct Kept(Mutex<Vec<Arc<Replica>>>);

impl Kept {
    pub fn find(&self, stored: &Stored) -> Option<Place> {
        place_in(&self.0.lock(), stored).filter(Place::is_filled)
    }

    /// Where to put these bytes, if the whole recording fits.
    pub fn reserve(&self, context: &Arc<Context>, stored: &Stored) -> Option<Place> {
        let mut replicas = self.0.lock();
        if let Some(place) = place_in(&replicas, stored) {
            return Some(place);
        }
        let bytes = usize::try_from(stored.recording_bytes).ok()?;
        let in_replicas: usize = replicas.iter().map(|replica| replica.buffer.region().bytes).sum();
        if !has_room(context, bytes.saturating_sub(in_replicas)) {
            return None;
        }
        while !replicas.is_empty() && (replicas.len() == KEPT_RECORDINGS || !has_room(context, bytes)) {
            replicas.remove(0);
        }
        let buffer = has_room(context, bytes).then(|| Buffer::new(context, bytes).ok())??;
        replicas.push(Arc::new(Replica { recording: stored.recording, buffer, filled: Mutex::default() }));
        place_in(&replicas, stored)
    }

    /// Forgets the oldest recordings until `bytes` more are within the context's share of the card.
    pub fn make_room(&self, context: &Context, bytes: usize) {
        let mut replicas = self.0.lock();
        while !replicas.is_empty() && !has_room(context, bytes) {
            replicas.remove(0);
        }
    }
}

fn place_in(replicas: &[Arc<Replica>], stored: &Stored) -> Option<Place> {
    let replica = replicas.iter().find(|replica| replica.recording == stored.recording)?;
    Some(Place { replica: replica.clone(), bytes: stored.bytes.clone() })
}

fn has_room(context: &Context, bytes: usize) -> bool {
    context.used_bytes.load(Ordering::Relaxed).saturating_add(bytes) <= context.capacity.memory_bytes
}
