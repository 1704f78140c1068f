//! The writer's side of a spool.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::MutexGuard;

use super::state::State;
use super::store::{Disk, Page};
use super::{HISTORY_BYTES, Shared};
use crate::dsp::samples::fill_silence;
use crate::source::{ENDLESS, Growth, Info};

/// How often a waiting writer looks whether a hold has moved or gone.
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// A file that is damaged in more ways than this has been described enough.
const MAX_WARNINGS: usize = 32;

/// The spool takes no more: its readers are gone, or it has failed and they have been told why.
#[derive(Debug, thiserror::Error)]
#[error("nobody reads the recording any more")]
pub struct Closed;

pub struct Writer {
    shared: Arc<Shared>,
    /// The start of a sample whose rest is yet to come.
    partial: Vec<u8>,
    disk: Option<Arc<Disk>>,
}

impl Writer {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { shared, partial: Vec::new(), disk: None }
    }

    pub fn info(&self) -> &Info {
        &self.shared.info
    }

    /// The samples so far, gaps included.
    pub fn position(&self) -> u64 {
        self.shared.state.lock().samples.end
    }

    pub fn is_closed(&self) -> bool {
        self.shared.state.lock().closed
    }

    /// Appends bytes in the spool's layout, cut anywhere. Waits while the readers are far behind.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Closed> {
        self.in_whole_samples(bytes, |writer, bytes| writer.append(bytes, true))
    }

    /// Likewise for a source that can't wait. Once its readers are a whole history behind, the bytes become a gap.
    pub fn write_or_drop(&mut self, bytes: &[u8]) -> Result<(), Closed> {
        self.in_whole_samples(bytes, |writer, bytes| {
            let is_full = lock(&writer.shared)?.backlog_bytes() >= HISTORY_BYTES;
            let samples = bytes.len() / writer.info().layout.stride();
            if is_full { writer.skip(samples as u64) } else { writer.append(bytes, false) }
        })
    }

    /// Appends a gap of so many lost samples.
    pub fn gap(&mut self, samples: u64) -> Result<(), Closed> {
        self.partial.clear();
        self.skip(samples)
    }

    /// Adds a warning, unless it is there already.
    pub fn warn(&self, warning: impl Into<String>) {
        let (warning, warnings) = (warning.into(), &mut self.shared.state.lock().warnings);
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Ends the recording: complete, or failed with the error.
    pub fn finish(self, outcome: Result<()>) {
        if outcome.is_ok() && !self.partial.is_empty() {
            self.warn("the input ends in the middle of a sample, which is left out");
        }
        self.end(outcome.map_or_else(|error| Growth::Failed(format!("{error:#}")), |()| Growth::Complete));
    }

    fn end(&self, growth: Growth) {
        let mut state = self.shared.state.lock();
        if state.growth == Growth::Growing {
            (state.growth, state.closed) = (growth, true);
        }
        self.shared.has_grown.notify_all();
    }

    fn in_whole_samples(
        &mut self,
        mut bytes: &[u8],
        take: impl Fn(&mut Self, &[u8]) -> Result<(), Closed>,
    ) -> Result<(), Closed> {
        let stride = self.info().layout.stride();
        if !self.partial.is_empty() {
            let (rest_of_sample, later) = bytes.split_at(bytes.len().min(stride - self.partial.len()));
            self.partial.extend_from_slice(rest_of_sample);
            bytes = later;
            if self.partial.len() == stride {
                let sample = std::mem::take(&mut self.partial);
                take(self, &sample)?;
            }
        }
        let (whole, partial) = bytes.split_at(bytes.len() - bytes.len() % stride);
        self.partial.extend_from_slice(partial);
        take(self, whole)
    }

    fn append(&mut self, mut bytes: &[u8], may_wait: bool) -> Result<(), Closed> {
        let stride = self.info().layout.stride();
        while !bytes.is_empty() {
            let mut state = lock(&self.shared)?;
            if may_wait && !state.has_room() {
                self.shared.has_room.wait_for(&mut state, LOOK_AGAIN);
                continue;
            }
            let samples = state.open_page_room().min((bytes.len() / stride) as u64);
            let (now, later) = bytes.split_at(samples as usize * stride);
            state.append(now, samples);
            bytes = later;
            drop(state);
            self.after_growing()?;
        }
        Ok(())
    }

    fn skip(&mut self, samples: u64) -> Result<(), Closed> {
        let layout = self.info().layout;
        let mut state = lock(&self.shared)?;
        let mut left = samples.min(ENDLESS - state.samples.end);
        if left > 0 {
            state.note_gap(left);
        }
        while left > 0 {
            let samples = if state.open_page.is_empty() && left >= state.page_samples {
                let whole_pages = left - left % state.page_samples;
                state.samples.end += whole_pages;
                whole_pages
            } else {
                let samples = left.min(state.open_page_room());
                let mut silence = vec![0; samples as usize * layout.stride()];
                fill_silence(layout.format, &mut silence);
                state.append(&silence, samples);
                samples
            };
            left -= samples;
        }
        drop(state);
        self.after_growing()
    }

    /// Wakes the readers whose samples have come, and moves pages to disk.
    fn after_growing(&mut self) -> Result<(), Closed> {
        loop {
            let mut state = lock(&self.shared)?;
            if state.awaited.iter().any(|end| *end <= state.samples.end) {
                self.shared.has_grown.notify_all();
            }
            let Some((index, page)) = state.page_to_spill() else { return Ok(()) };
            drop(state);
            if let Err(error) = self.spill(index, &page) {
                self.end(Growth::Failed(format!("{error:#}")));
            }
        }
    }

    fn spill(&mut self, index: u64, page: &Page) -> Result<()> {
        let Page::Memory(bytes) = page else { return Ok(()) };
        let disk = self.disk.take().map_or_else(Disk::create, Ok)?;
        let stored = Arc::new(self.disk.insert(disk).store(bytes)?);
        self.shared.state.lock().pages.entry(index).and_modify(|page| *page = stored);
        Ok(())
    }
}

/// The books of a spool that is still open, brought up to date with its holds.
fn lock(shared: &Shared) -> Result<MutexGuard<'_, State>, Closed> {
    let mut state = shared.state.lock();
    if state.closed {
        return Err(Closed);
    }
    state.forget_what_is_not_needed();
    Ok(state)
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.end(Growth::Failed("reading it stopped unexpectedly".into()));
    }
}
