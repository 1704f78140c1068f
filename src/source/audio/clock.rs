//! Finds lost samples by the clock, since a sound system may lose them and say nothing.
//!
//! A piece that comes late is either delayed or follows a loss. After a delay the next pieces catch up, and after a
//! loss all of them stay late by as much. So a late piece is held back until it is clear which, and the gap then goes
//! exactly where the loss was.

use std::collections::VecDeque;

use itertools::Itertools;

/// Less than any sound system loses at once with our periods, and more than its usual jitter.
const MIN_LOSS_S: f64 = 0.02;
/// How long pieces may take to catch up.
const CATCH_UP_S: f64 = 0.75;
/// How much slower than the computer's a device's clock may run. Crystals are within a tenth of this.
const MAX_DRIFT: f64 = 0.003;

/// A piece of a stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    /// When it came, on any steady clock.
    pub at_s: f64,
    /// Samples known to be lost just before it.
    pub lost: u64,
    pub samples: u64,
}

/// How long after its place in the stream a piece came, measured from its start and from its end. A microphone sends
/// a piece at its end and a monitor at its start, so when pieces change their size, one of the two stays steady.
type Lag = [f64; 2];

pub struct LossMeter {
    rate_hz: f64,
    received: u64,
    held: VecDeque<(Arrival, Lag)>,
    /// The lag of a piece that is on time, and when the last piece to be released came.
    usual: Option<(Lag, f64)>,
}

impl LossMeter {
    pub fn new(rate_hz: f64) -> Self {
        Self { rate_hz, received: 0, held: VecDeque::new(), usual: None }
    }

    pub fn push(&mut self, arrival: Arrival) {
        let start = self.received + arrival.lost;
        self.received = start + arrival.samples;
        let lag = [start, self.received].map(|sample| arrival.at_s - sample as f64 / self.rate_hz);
        self.held.push_back((arrival, lag));
    }

    /// The next piece, with all that was lost before it, once that is clear. If the stream `has_ended`, it is.
    pub fn release(&mut self, has_ended: bool) -> Option<Arrival> {
        let &(mut arrival, lag) = self.held.front()?;
        let (usual, last_at_s) = self.usual.unwrap_or((lag, arrival.at_s));
        let lateness = |(_, lag): &(Arrival, Lag)| (lag[0] - usual[0]).min(lag[1] - usual[1]);
        let mut late_s = self.held.iter().map(lateness).fold(f64::INFINITY, f64::min);
        if late_s < MIN_LOSS_S {
            late_s = 0.0;
        } else if self.time_to_catch_up_s() < CATCH_UP_S && !has_ended {
            return None;
        }
        arrival.lost += (late_s * self.rate_hz).round() as u64;
        let rise_s = late_s + MAX_DRIFT * (arrival.at_s - last_at_s);
        self.usual = Some(([0, 1].map(|end| lag[end].min(usual[end] + rise_s)), arrival.at_s));
        self.held.pop_front();
        Some(arrival)
    }

    /// How long the held pieces have had. A stall counts for little, as the pieces that it held up come in a rush.
    fn time_to_catch_up_s(&self) -> f64 {
        let times_s = self.held.iter().map(|(arrival, _)| arrival.at_s);
        times_s.tuple_windows().map(|(earlier_s, later_s)| (later_s - earlier_s).min(CATCH_UP_S / 3.0)).sum()
    }
}
