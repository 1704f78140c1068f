//! A device that feeds a spool, and what happens when it stops.
//!
//! - A device that fails or falls silent is noticed within two seconds, and what it sent is kept.
//! - For a command the recording then fails. For the window it waits: after [`Link::reconnect`] it goes on behind a
//!   gap as long as the outage, so every sample keeps its true time.
//! - Nothing here makes a reader wait for the device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;

use super::spool::{self, Closed, Keep, Writer};
use super::{Info, Purpose, Recording};

/// The longest that [`Feed::pump`] waits.
pub(super) const TICK: Duration = Duration::from_millis(100);
/// Counted rather than timed, so that a pause of this process isn't blamed on the device.
const MAX_SILENT_TICKS: u32 = 14;
/// More requests than a person makes in a tick.
const QUEUED_REQUESTS: usize = 64;

/// A device, connected or not.
pub(super) trait Feed: Send + 'static {
    /// Writes what arrives within a [`TICK`], and says whether anything did.
    fn pump(&mut self, writer: &mut Writer) -> Result<bool>;

    /// Lets the device go without waiting for it, and writes what is still held back.
    fn disconnect(&mut self, writer: &mut Writer) -> Result<(), Closed>;

    /// Connects again, with the same settings.
    fn reconnect(&mut self) -> Result<()>;

    fn set_gain(&mut self, _gain_db: Option<f64>) {}
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkState {
    Up,
    /// With the cause.
    Down(String),
    Reconnecting,
}

/// The controls of a recording's device.
pub struct Link {
    state: Arc<Mutex<LinkState>>,
    requests: Sender<Request>,
}

enum Request {
    Reconnect,
    Disconnect,
    Gain(Option<f64>),
}

impl Link {
    pub fn state(&self) -> LinkState {
        self.state.lock().clone()
    }

    /// Tries once, in the background, if the link is down.
    pub fn reconnect(&self) {
        let mut state = self.state.lock();
        if matches!(*state, LinkState::Down(_)) && self.requests.try_send(Request::Reconnect).is_ok() {
            *state = LinkState::Reconnecting;
        }
    }

    /// Frees the device for another user, and keeps the recording.
    pub fn disconnect(&self) {
        let _ = self.requests.try_send(Request::Disconnect);
    }

    /// Sets a radio's gain, or makes it automatic.
    pub fn set_gain(&self, gain_db: Option<f64>) {
        let _ = self.requests.try_send(Request::Gain(gain_db));
    }
}

/// The recording of a feed that is connected.
pub(super) fn record(mut info: Info, purpose: Purpose, mut feed: impl Feed) -> Result<Arc<dyn Recording>> {
    (info.live, info.endless) = (true, true);
    let (requests, received) = crossbeam_channel::bounded(QUEUED_REQUESTS);
    let link = Link { state: Arc::new(Mutex::new(LinkState::Up)), requests };
    let (state, keep) = (link.state.clone(), Keep::for_purpose(purpose, &info));
    let spool = spool::filled_by(info, keep, move |writer| {
        loop {
            let mut last_heard = Instant::now();
            let Err(fault) = follow(&mut feed, writer, &received, &mut last_heard);
            feed.disconnect(writer)?;
            if purpose == Purpose::Command || writer.is_closed() {
                return Err(fault);
            }
            *state.lock() = LinkState::Down(format!("{fault:#}"));
            await_reconnection(&mut feed, &received, &state)?;
            writer.gap((last_heard.elapsed().as_secs_f64() * writer.info().rate_hz) as u64)?;
            *state.lock() = LinkState::Up;
        }
    })?;
    spool.attach(link);
    Ok(spool)
}

/// Writes what the feed sends, until something goes wrong.
fn follow(
    feed: &mut impl Feed,
    writer: &mut Writer,
    requests: &Receiver<Request>,
    last_heard: &mut Instant,
) -> Result<std::convert::Infallible> {
    let mut silent_ticks = 0;
    while !writer.is_closed() {
        for request in requests.try_iter() {
            match request {
                Request::Gain(gain_db) => feed.set_gain(gain_db),
                Request::Disconnect => bail!("it was disconnected"),
                Request::Reconnect => {}
            }
        }
        silent_ticks += 1;
        if feed.pump(writer)? {
            (silent_ticks, *last_heard) = (0, Instant::now());
        } else if silent_ticks == MAX_SILENT_TICKS {
            bail!("it has stopped sending samples");
        }
    }
    Err(Closed.into())
}

fn await_reconnection(
    feed: &mut impl Feed,
    requests: &Receiver<Request>,
    state: &Mutex<LinkState>,
) -> Result<(), Closed> {
    for request in requests {
        match request {
            Request::Gain(gain_db) => feed.set_gain(gain_db),
            Request::Disconnect => {}
            Request::Reconnect => match feed.reconnect() {
                Ok(()) => return Ok(()),
                Err(error) => *state.lock() = LinkState::Down(format!("{error:#}")),
            },
        }
    }
    Err(Closed)
}
