//! A recording that one thread appends to while others read: capture, pipes, decoders and the zoom.
//!
//! - The newest samples are in memory, and older ones in a file that has no name and ends with the process.
//! - Nothing that a [`Hold`] needs is forgotten. When readers fall behind, [`Writer::write`] waits for them, and
//!   [`Writer::write_or_drop`] leaves a gap.
//! - A gap takes no room, however long it is.
//! - A full disk, or a writer that panics, fails the recording with the cause. What was written can still be read.

mod state;
mod store;
mod writer;

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use parking_lot::{Condvar, Mutex};

use self::state::State;
pub use self::writer::{Closed, Writer};
use super::{Extent, Gap, Growth, Hold, Info, Link, Purpose, Recording};
use crate::dsp::samples::fill_silence;

/// How much of a live input the window keeps: 46 minutes of stereo sound, or nearly 4 of a fast RTL-SDR.
pub const HISTORY_BYTES: u64 = 1 << 30;

/// What a spool keeps beyond the needs of its holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Nothing, once a hold has moved past it. Whoever starts several readers keeps a hold of their own until all
    /// have theirs. A hold at [`ENDLESS`](super::ENDLESS) lets the samples pass unread.
    Needed,
    /// The newest so many bytes.
    Newest(u64),
    Everything,
}

impl Keep {
    /// The window keeps all of a file, so that seeking back is free, and a bounded history of a live input.
    pub fn for_purpose(purpose: Purpose, info: &Info) -> Self {
        match purpose {
            Purpose::Command => Self::Needed,
            Purpose::Window if info.live => Self::Newest(HISTORY_BYTES),
            Purpose::Window => Self::Everything,
        }
    }
}

/// An empty spool and its writer.
pub fn new(info: Info, keep: Keep) -> (Writer, Arc<Spool>) {
    let state = Mutex::new(State::new(info.layout, keep));
    let shared = Arc::new(Shared { info, state, has_grown: Condvar::new(), has_room: Condvar::new() });
    (Writer::new(shared.clone()), Arc::new(Spool { shared, link: OnceLock::new() }))
}

/// A spool that `fill` writes on a thread of its own, which nobody joins. It is complete when `fill` returns, and
/// has failed if that is with an error or a panic.
pub fn filled_by(
    info: Info,
    keep: Keep,
    fill: impl FnOnce(&mut Writer) -> Result<()> + Send + 'static,
) -> Result<Arc<Spool>> {
    let (mut writer, spool) = new(info, keep);
    let thread = std::thread::Builder::new().name("spool".into()).spawn(move || {
        let outcome = fill(&mut writer);
        writer.finish(outcome);
    });
    thread.context("cannot start a thread to read the input")?;
    Ok(spool)
}

/// The readers' side. Dropping it closes the [`Writer`].
pub struct Spool {
    shared: Arc<Shared>,
    link: OnceLock<Link>,
}

impl Spool {
    /// Offers the controls of the device that feeds it.
    pub(super) fn attach(&self, link: Link) {
        self.link.get_or_init(|| link);
    }
}

struct Shared {
    info: Info,
    state: Mutex<State>,
    has_grown: Condvar,
    has_room: Condvar,
}

impl Recording for Spool {
    fn info(&self) -> &Info {
        &self.shared.info
    }

    fn extent(&self) -> Extent {
        let state = self.shared.state.lock();
        Extent { samples: state.samples.clone(), growth: state.growth.clone() }
    }

    fn read_at(&self, mut first: u64, mut into: &mut [u8]) -> Result<()> {
        let Info { name, layout, .. } = &self.shared.info;
        while !into.is_empty() {
            let state = self.shared.state.lock();
            let end = first + (into.len() / layout.stride()) as u64;
            ensure!(first >= state.samples.start, "that part of {name} is no longer kept");
            ensure!(first < end && end <= state.samples.end, "that part of {name} has not arrived");
            let (index, within) = (first / state.page_samples, first % state.page_samples);
            let samples = (end - first).min(state.page_samples - within);
            let (now, later) = into.split_at_mut(samples as usize * layout.stride());
            let offset = within as usize * layout.stride();
            if index == state.open_page_index() {
                now.copy_from_slice(&state.open_page[offset..][..now.len()]);
            } else {
                let page = state.pages.get(&index).cloned();
                drop(state);
                match page {
                    Some(page) => page.read(offset, now)?,
                    None => fill_silence(layout.format, now),
                }
            }
            (first, into) = (first + samples, later);
        }
        // Holds move without telling anyone, but a reader that reads has moved its own.
        self.shared.has_room.notify_one();
        Ok(())
    }

    fn gaps(&self, span: Range<u64>) -> Vec<Gap> {
        let gaps = &self.shared.state.lock().gaps;
        let later = gaps.range(gaps.partition_point(|gap| gap.end <= span.start)..);
        later.take_while(|gap| gap.start < span.end).cloned().collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.shared.state.lock().warnings.clone()
    }

    fn link(&self) -> Option<&Link> {
        self.link.get()
    }

    fn hold(&self, first: u64) -> Hold {
        let hold = Hold::at(first);
        self.shared.state.lock().add_hold(&hold);
        self.shared.has_room.notify_one();
        hold
    }

    fn wait(&self, end: u64, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        let mut state = self.shared.state.lock();
        state.awaited.push(end);
        while state.samples.end < end && state.growth == Growth::Growing {
            self.shared.has_room.notify_one();
            if self.shared.has_grown.wait_until(&mut state, deadline).timed_out() {
                break;
            }
        }
        if let Some(index) = state.awaited.iter().position(|awaited| *awaited == end) {
            state.awaited.swap_remove(index);
        }
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.shared.state.lock().close();
        self.shared.has_room.notify_one();
    }
}
