//! Playing recordings, and the generator, through a sound card.
//!
//! - A [`Playback`] works on a thread of its own, and none of its methods waits.
//! - Its position is that of the sample being heard.
//! - With no sound card, or once the card has failed, the position still moves with the clock.

mod listening;
mod performer;
mod station;
mod stimulus;
mod tuner;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use rustfft::num_complex::Complex32;

pub use self::listening::{Demodulation, Listening, SPEEDS};
pub use self::performer::{Performer, Rendered};
pub use self::stimulus::{PlayFlags, Stimulus};
use crate::source::Recording;
use crate::source::audio::{Output, Request};

/// Five of these lie between a click and its sound.
const PERIOD: Duration = Duration::from_millis(40);
/// How often the queue is topped up and the position read.
const TICK: Duration = Duration::from_millis(8);
/// The rate at which time is counted with no sound card.
const UNHEARD_RATE_HZ: f64 = 48000.0;

/// One run of playing. Dropping it fades the sound out.
pub struct Playback(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    listening: Listening,
    sought: Option<u64>,
    is_stopping: bool,
    status: Status,
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// The recording's sample that is being heard. After a seek it is the one sought, until that is heard.
    pub position: u64,
    pub has_ended: bool,
    /// Why it ended early.
    pub error: Option<String>,
    /// Why nothing is heard.
    pub notice: Option<String>,
}

impl Playback {
    /// Plays from a sample on, through the output of this name.
    pub fn start(
        recording: Arc<dyn Recording>,
        from: u64,
        listening: Listening,
        device: &str,
    ) -> Result<Self> {
        let status = Status { position: from, ..Status::default() };
        let shared = Arc::new(Mutex::new(Shared { listening, status, ..Shared::default() }));
        let request = Request { name: device.into(), rate_hz: None, channels: None, period: PERIOD };
        let playback = Self(shared.clone());
        std::thread::Builder::new().name("playback".into()).spawn(move || {
            let outcome = Player::new(recording, from, &shared, &request).run();
            shared.lock().status.error = outcome.err().map(|error| format!("{error:#}"));
        })?;
        Ok(playback)
    }

    pub fn status(&self) -> Status {
        // The thread holds the only other handle.
        let has_ended = Arc::strong_count(&self.0) == 1;
        Status { has_ended, ..self.0.lock().status.clone() }
    }

    pub fn seek(&self, sample: u64) {
        let mut shared = self.0.lock();
        (shared.sought, shared.status.position) = (Some(sample), sample);
    }

    pub fn listen(&self, listening: Listening) {
        self.0.lock().listening = listening;
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        self.0.lock().is_stopping = true;
    }
}

/// Where the sound goes.
enum Sink {
    Card(Output),
    /// Only time passes, and this is when it last did.
    Clock {
        since: Instant,
        why: String,
    },
}

impl Sink {
    fn clock(error: &anyhow::Error) -> Self {
        Self::Clock { since: Instant::now(), why: format!("no sound: {error:#}") }
    }
}

/// A run of the samples written, and where in the recording they are from.
struct Mark {
    first: u64,
    position: f64,
    step: f64,
}

struct Player<'a> {
    shared: &'a Mutex<Shared>,
    performer: Performer,
    sink: Sink,
    rate_hz: f64,
    written: u64,
    marks: VecDeque<Mark>,
    sound: Vec<Complex32>,
}

impl<'a> Player<'a> {
    fn new(recording: Arc<dyn Recording>, from: u64, shared: &'a Mutex<Shared>, request: &Request) -> Self {
        let output = Output::open(request);
        let rate_hz = output.as_ref().map_or(UNHEARD_RATE_HZ, Output::rate_hz);
        let listening = shared.lock().listening.clone();
        let performer = Performer::new(recording, from, listening, rate_hz);
        let sink = output.map_or_else(|error| Sink::clock(&error), Sink::Card);
        Self { shared, performer, sink, rate_hz, written: 0, marks: VecDeque::new(), sound: Vec::new() }
    }

    fn run(mut self) -> Result<()> {
        loop {
            self.take_wishes();
            let has_ended = self.top_up()?;
            let heard = if let Sink::Card(output) = &self.sink { output.heard() } else { self.written };
            if self.report(heard) && has_ended && heard == self.written {
                return Ok(());
            }
            std::thread::sleep(TICK);
        }
    }

    fn take_wishes(&mut self) {
        let mut shared = self.shared.lock();
        self.performer.listen(shared.listening.clone());
        if let Some(sample) = shared.sought.take() {
            self.performer.seek(sample);
            self.marks.clear();
        }
        if shared.is_stopping {
            self.performer.stop();
        }
    }

    /// Writes as much as the sink takes, and says whether that is all.
    fn top_up(&mut self) -> Result<bool> {
        let mut room = self.room();
        while room > 0 {
            let sound = matches!(self.sink, Sink::Card(_)).then_some(&mut self.sound);
            let (samples, position, step) = match self.performer.render(room, sound)? {
                Rendered::Sound { samples, position, step } => (samples, position, step),
                hindrance => return Ok(hindrance == Rendered::Ended),
            };
            if let Sink::Card(output) = &mut self.sink {
                output.write(&spread(&self.sound, output.channels()))?;
            }
            if !self.performer.is_seeking() {
                self.marks.push_back(Mark { first: self.written, position, step });
            }
            (self.written, room) = (self.written + samples as u64, room - samples);
        }
        Ok(false)
    }

    fn room(&mut self) -> usize {
        match &mut self.sink {
            Sink::Card(output) => {
                output.room().inspect_err(|error| self.sink = Sink::clock(error)).unwrap_or(0)
            }
            Sink::Clock { since, .. } => {
                let samples = (since.elapsed().as_secs_f64() * self.rate_hz).floor();
                *since += Duration::from_secs_f64(samples / self.rate_hz);
                samples as usize
            }
        }
    }

    /// Tells what is heard, unless a seek has come meanwhile. Returns whether it did.
    fn report(&mut self, heard: u64) -> bool {
        while self.marks.get(1).is_some_and(|next| next.first <= heard) {
            self.marks.pop_front();
        }
        let mut shared = self.shared.lock();
        if shared.sought.is_some() {
            return false;
        }
        if let Some(mark) = self.marks.front().filter(|mark| mark.first <= heard) {
            shared.status.position = (mark.position + (heard - mark.first) as f64 * mark.step).round() as u64;
        }
        shared.status.notice = match &self.sink {
            Sink::Clock { why, .. } => Some(why.clone()),
            Sink::Card(_) if self.performer.is_audible() => None,
            Sink::Card(_) => Some("this band is too high to be heard: lower the speed".into()),
        };
        true
    }
}

/// Values for a device: both ears mixed for one channel, and silence on any past the second.
fn spread(sound: &[Complex32], channels: usize) -> Vec<f64> {
    let mut values = vec![0.0; sound.len() * channels];
    for (values, ears) in values.chunks_exact_mut(channels).zip(sound) {
        match values {
            [left, right, ..] => (*left, *right) = (ears.re.into(), ears.im.into()),
            only => only.fill(f64::from(ears.re + ears.im) / 2.0),
        }
    }
    values
}
