//! A spool's books: which pages it has, which it may forget, and whether its writer may go on.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::Keep;
use super::store::Page;
use crate::signal::Layout;
use crate::source::{Gap, Growth, Hold};

/// Small enough to copy under the lock, and large enough for a disk.
const PAGE_BYTES: usize = 256 << 10;
/// Pages beyond these go to disk.
const MEMORY_PAGES: usize = 192;
/// How far a writer that can wait runs ahead of its slowest reader.
const LEAD_PAGES: usize = 64;
/// A hold that has stood still for so long is kept for a later pass, and others don't wait for it.
const PARKED: Duration = Duration::from_millis(500);

pub struct State {
    pub samples: Range<u64>,
    pub growth: Growth,
    pub page_samples: u64,
    /// Full pages by index. One that is missing lies wholly in a gap.
    pub pages: BTreeMap<u64, Arc<Page>>,
    /// The bytes of the page that holds the end.
    pub open_page: Vec<u8>,
    pub gaps: VecDeque<Gap>,
    pub warnings: Vec<String>,
    /// The lengths that readers are waiting for.
    pub awaited: Vec<u64>,
    pub closed: bool,
    keep: Keep,
    page_bytes: usize,
    /// The indices of the pages in memory, oldest first.
    in_memory: VecDeque<u64>,
    holds: Vec<Weak<AtomicU64>>,
    /// The oldest sample needed, and since when.
    slowest: (u64, Instant),
}

impl State {
    pub fn new(layout: Layout, keep: Keep) -> Self {
        let page_samples = (PAGE_BYTES / layout.stride()).max(1);
        Self {
            samples: 0..0,
            growth: Growth::Growing,
            page_samples: page_samples as u64,
            pages: BTreeMap::new(),
            open_page: Vec::new(),
            gaps: VecDeque::new(),
            warnings: Vec::new(),
            awaited: Vec::new(),
            closed: false,
            keep,
            page_bytes: page_samples * layout.stride(),
            in_memory: VecDeque::new(),
            holds: Vec::new(),
            slowest: (0, Instant::now()),
        }
    }

    pub fn open_page_index(&self) -> u64 {
        self.samples.end / self.page_samples
    }

    /// How many more samples the open page takes.
    pub fn open_page_room(&self) -> u64 {
        self.page_samples - self.samples.end % self.page_samples
    }

    /// Adds `samples` whole samples, which must fit the open page.
    pub fn append(&mut self, bytes: &[u8], samples: u64) {
        let index = self.open_page_index();
        self.open_page.reserve_exact(self.page_bytes - self.open_page.len());
        self.open_page.extend_from_slice(bytes);
        self.samples.end += samples;
        if self.open_page.len() == self.page_bytes {
            self.pages.insert(index, Arc::new(Page::Memory(std::mem::take(&mut self.open_page))));
            self.in_memory.push_back(index);
        }
    }

    pub fn note_gap(&mut self, samples: u64) {
        let gap = self.samples.end..self.samples.end + samples;
        match self.gaps.back_mut() {
            Some(last) if last.end == gap.start => last.end = gap.end,
            _ => self.gaps.push_back(gap),
        }
    }

    pub fn add_hold(&mut self, hold: &Hold) {
        self.holds.retain(|hold| hold.strong_count() > 0);
        self.holds.push(hold.watch());
    }

    /// The positions of the slowest and the fastest hold.
    fn held(&self) -> Option<(u64, u64)> {
        let positions = self.holds.iter().filter_map(Weak::upgrade).map(|hold| hold.load(Ordering::Acquire));
        positions.minmax().into_option()
    }

    /// The pages that stay even if no hold needs them.
    fn kept_pages(&self) -> usize {
        match self.keep {
            Keep::Needed => 0,
            Keep::Newest(bytes) => bytes.div_ceil(self.page_bytes as u64) as usize,
            Keep::Everything => usize::MAX,
        }
    }

    /// The pages that are there only because someone has yet to read them.
    pub fn backlog_pages(&self) -> usize {
        self.pages.len().saturating_sub(self.kept_pages())
    }

    pub fn backlog_bytes(&self) -> u64 {
        self.backlog_pages() as u64 * self.page_bytes as u64
    }

    pub fn forget_what_is_not_needed(&mut self) {
        let needed = match self.held() {
            Some((slowest, _)) => slowest,
            None if self.keep == Keep::Needed => self.samples.start,
            None => u64::MAX,
        };
        if needed != self.slowest.0 {
            self.slowest = (needed, Instant::now());
        }
        while self.backlog_pages() > 0
            && let Some(oldest) = self.pages.first_entry()
            && (oldest.key() + 1) * self.page_samples <= needed
        {
            let (index, _) = oldest.remove_entry();
            self.in_memory.pop_front_if(|first| *first == index);
            self.samples.start = (index + 1) * self.page_samples;
        }
        // A command counts its gaps at the end, so only a history forgets them.
        while self.keep != Keep::Needed
            && self.gaps.pop_front_if(|gap| gap.end <= self.samples.start).is_some()
        {}
    }

    /// Whether a writer that can wait should write now. Readers are kept together, so that a fast one doesn't push
    /// all that a slow one has yet to read onto the disk.
    pub fn has_room(&self) -> bool {
        let is_awaited = self.awaited.iter().any(|end| *end > self.samples.end);
        let lead_samples = LEAD_PAGES as u64 * self.page_samples;
        let together = self.held().is_none_or(|(slowest, fastest)| fastest - slowest < lead_samples);
        self.backlog_pages() < LEAD_PAGES || is_awaited && (together || self.slowest.1.elapsed() > PARKED)
    }

    /// A page that must leave memory, and its index.
    pub fn page_to_spill(&mut self) -> Option<(u64, Arc<Page>)> {
        let too_many = self.in_memory.len() > MEMORY_PAGES;
        let index = self.in_memory.pop_front_if(|_| too_many)?;
        Some((index, self.pages.get(&index)?.clone()))
    }

    /// Nobody can read any more, so all is let go, though the writer may be stuck in a read of its own.
    pub fn close(&mut self) {
        self.closed = true;
        self.pages.clear();
    }
}
