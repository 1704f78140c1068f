//! Which stretch of time is in sight.
//!
//! - The span is whole samples, never empty, and inside the recording wherever that has enough of them.
//! - It starts on an edge of its columns, one to a pixel. Panning and following move by whole columns, so those
//!   that are computed stay of use.

use std::ops::Range;

use crate::signal::Columns;
use crate::signal::settings::View;
use crate::source::{ENDLESS, Recording};

/// The most that can be magnified.
const FEWEST_SAMPLES: u64 = 8;
/// What a live view shows at first.
const LIVE_S: f64 = 10.0;
/// A shorter view would have moved on before its columns arrive, so it stops instead.
const SHORTEST_FOLLOWED_S: f64 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Navigator {
    /// The view keeps up with a live input. Moving it by hand ends that.
    pub following: bool,
    fitted: bool,
    /// The input is live and goes on.
    live: bool,
    rate_hz: f64,
    /// No sample outside these is ever shown.
    bounds: Range<u64>,
    whole: Range<u64>,
    span: Range<u64>,
    /// A sample at which a column starts.
    anchor: u64,
    pixels: usize,
    /// The part of a column that has been panned and not yet moved.
    carried_columns: f64,
}

impl Default for Navigator {
    fn default() -> Self {
        Self::within(0..ENDLESS)
    }
}

impl Navigator {
    pub(super) fn within(bounds: Range<u64>) -> Self {
        Self {
            following: false,
            fitted: true,
            live: false,
            rate_hz: 1.0,
            bounds,
            whole: 0..1,
            span: 0..1,
            anchor: 0,
            pixels: 1,
            carried_columns: 0.0,
        }
    }

    /// The samples in sight. Those of a recording that grows may not have come yet.
    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    /// All that can be brought into sight.
    pub fn whole(&self) -> Range<u64> {
        self.whole.clone()
    }

    pub fn is_fitted(&self) -> bool {
        self.fitted
    }

    /// Whether the input is live and still goes on, so that it can be followed.
    pub fn is_live(&self) -> bool {
        self.live
    }

    pub fn columns(&self) -> Columns {
        Columns::through(self.anchor, self.len(), self.pixels as u64)
    }

    fn len(&self) -> u64 {
        self.span.end - self.span.start
    }

    /// Shows these samples, or the nearest that can be shown.
    pub fn show(&mut self, span: Range<u64>) {
        self.following = false;
        self.place(span.start.into(), span.end.saturating_sub(span.start));
    }

    pub fn fit(&mut self) {
        self.following = self.live;
        self.place(self.whole.start.into(), (self.whole.end - self.whole.start).max(self.live_samples()));
    }

    /// Puts a sample in the middle.
    pub fn center_on(&mut self, sample: u64) {
        self.following = false;
        let columns = self.columns();
        self.step(
            i128::from(columns.containing(sample))
                - i128::from(columns.containing(self.span.start + self.len() / 2)),
        );
    }

    /// If a sample is out of sight, turns the page so that it is near the left edge.
    pub fn reveal(&mut self, sample: u64) {
        if !self.span.contains(&sample) {
            self.center_on(sample.saturating_add(self.len() / 20 * 9));
        }
    }

    /// Moves later by a part of the width, or earlier if that is negative.
    pub fn pan(&mut self, widths: f64) {
        self.carried_columns += widths * self.len() as f64 / self.columns().width_samples();
        let columns = self.carried_columns.trunc();
        self.carried_columns -= columns;
        if columns < 0.0 || (columns > 0.0 && !self.following) {
            self.following = false;
            self.step(columns as i128);
        }
    }

    /// Magnifies by `factor`, around the place at the fraction `about` of the width.
    pub fn zoom(&mut self, factor: f64, about: f64) {
        let old = self.len();
        let scaled = (old as f64 / factor).round() as u64;
        // Rounding must not hold a short span fast.
        let len = if factor < 1.0 { scaled.max(old + 1) } else { scaled.min(old - 1) };
        let len = self.allowed(len);
        let shift = (about * (i128::from(old) - i128::from(len)) as f64).round() as i128;
        self.place(i128::from(self.span.start) + shift, len);
        self.following &= len as f64 >= SHORTEST_FOLLOWED_S * self.rate_hz;
    }

    fn step(&mut self, by_columns: i128) {
        let columns = self.columns();
        let first = (i128::from(columns.containing(self.span.start)) + by_columns).clamp(0, u64::MAX.into());
        let (anchor, start) = (self.anchor, columns.start(first as u64));
        self.place(start.into(), self.len());
        if self.span.start == start && start > self.whole.start {
            self.anchor = anchor;
        }
    }

    fn live_samples(&self) -> u64 {
        ((LIVE_S * self.rate_hz) as u64).max(1000)
    }

    fn allowed(&self, len: u64) -> u64 {
        let all = self.whole.end - self.whole.start;
        len.max(FEWEST_SAMPLES).min(if self.live {
            all.max(self.live_samples()).max(self.len())
        } else {
            all
        })
    }

    fn place(&mut self, start: i128, len: u64) {
        let len = self.allowed(len);
        let latest = self.whole.end.saturating_sub(len).max(self.whole.start);
        let start = start.clamp(self.whole.start.into(), latest.into()) as u64;
        (self.span, self.anchor) = (start..start + len, start);
        self.fitted = !self.live && self.span == self.whole;
    }

    pub(super) fn set_pixels(&mut self, pixels: usize) {
        if self.pixels != pixels {
            (self.pixels, self.anchor) = (pixels, self.span.start);
        }
    }

    /// Shows a new recording, from where the view says.
    pub(super) fn start_over(&mut self, recording: &dyn Recording, view: &View) {
        let rate_hz = recording.info().rate_hz;
        *self = Self { rate_hz, pixels: self.pixels, ..Self::within(self.bounds.clone()) };
        self.track(recording, 0);
        let start = view.start.map_or(0, |start| start.samples(rate_hz));
        let duration = view.duration.map(|duration| duration.samples(rate_hz));
        if self.live {
            self.span = 0..duration.unwrap_or(self.live_samples()).max(FEWEST_SAMPLES);
            self.place(start.into(), self.len());
            self.following = view.start.is_none();
        } else if self.bounds == (0..ENDLESS) && (view.start.is_some() || duration.is_some()) {
            let end = duration.map_or(self.whole.end, |duration| start + duration);
            // A recording that is still being decoded may yet reach that far.
            (self.span, self.anchor, self.fitted) = (start..end.max(start + 1), start, false);
            self.track(recording, 0);
        }
    }

    /// Keeps up with the recording's extent. A followed view ends `lag_samples` before it.
    pub(super) fn track(&mut self, recording: &dyn Recording, lag_samples: u64) {
        let (info, extent) = (recording.info(), recording.extent());
        let was_following = self.following;
        self.live = info.live && extent.is_growing() && self.bounds == (0..ENDLESS);
        self.following &= self.live;
        let end = match info.expected_samples {
            _ if self.live || !extent.is_growing() => extent.samples.end,
            Some(expected) if expected >= extent.samples.end => expected,
            _ if self.bounds.end < ENDLESS => self.bounds.end,
            // Doubling keeps the columns that are computed anew to twice the final number.
            _ => extent.samples.end.max(self.live_samples()).next_power_of_two(),
        };
        let start = extent.samples.start.max(self.bounds.start);
        self.whole = start..end.min(self.bounds.end).max(start + 1);
        if self.following {
            let columns = self.columns();
            let (edge, newest) = (self.span.end, self.whole.end.saturating_sub(lag_samples));
            let ahead = i128::from(columns.containing(newest)) - i128::from(columns.containing(edge));
            if ahead > 0 || self.span.start < start {
                self.step(ahead);
            }
        } else if self.fitted || (was_following && !self.live) {
            self.fit();
        } else if self.span.start < start || (self.span.end > self.whole.end && !extent.is_growing()) {
            let end = self.span.end.min(self.whole.end);
            let len = if self.live || end <= self.span.start { self.len() } else { end - self.span.start };
            self.place(self.span.start.into(), len);
        }
    }
}
