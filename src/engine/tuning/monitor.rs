//! The recent history of a pipeline, for someone who watches it.
//!
//! - Nothing is timed between [`Monitor::rest`] and the next [`Monitor::poll`].
//! - No point mixes two settings: a stretch in which they changed is left out, and the change is marked.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::{Figures, Reading};
use crate::pipeline::{Pipeline, Watch};

/// Watched time that the history covers.
pub const HISTORY_S: f64 = 60.0;
/// A stretch without a block counts for no more than this, so a pause doesn't push the history out.
const LONGEST_STRETCH_S: f64 = 2.0;
/// The most points behind the steady figures.
const STEADY_POINTS: usize = 8;

#[derive(Clone, Debug)]
pub struct Point {
    /// Watched time, at the end of the point's stretch.
    pub time_s: f64,
    pub figures: Figures,
    pub dropped_samples: u64,
    /// What is new in the setting since the point before.
    pub change: Option<String>,
}

struct Stretch {
    watch: Watch,
    start: Instant,
    setting: Vec<String>,
    dropped_before: u64,
}

#[derive(Default)]
pub struct Monitor {
    stretch: Option<Stretch>,
    points: VecDeque<Point>,
    /// With its setting.
    latest: Option<(Reading, Vec<String>)>,
}

impl Monitor {
    /// The length of a stretch, unless blocks are slower.
    pub const PERIOD: Duration = Duration::from_millis(250);

    /// Ends the current stretch if it is due. `setting` names what is in force, a phrase for each control, and
    /// `dropped_samples` is the source's total so far.
    pub fn poll(&mut self, pipeline: &Pipeline, setting: Vec<String>, dropped_samples: u64) {
        let Some(stretch) = self.stretch.as_mut().filter(|stretch| stretch.setting == setting) else {
            let (watch, start) = (pipeline.watch(true), Instant::now());
            self.stretch = Some(Stretch { watch, start, setting, dropped_before: dropped_samples });
            return;
        };
        if stretch.start.elapsed() < Self::PERIOD || !stretch.watch.has_blocks() {
            return;
        }
        let timings = stretch.watch.take();
        let newly_dropped = dropped_samples.saturating_sub(stretch.dropped_before);
        (stretch.start, stretch.dropped_before) = (timings.span.end, dropped_samples);
        if let Some(reading) = Reading::of(pipeline, &timings) {
            self.record(reading, setting, timings.elapsed(), newly_dropped);
        }
    }

    fn record(&mut self, reading: Reading, setting: Vec<String>, elapsed: Duration, dropped_samples: u64) {
        let time_s = self.now_s() + elapsed.as_secs_f64().min(LONGEST_STRETCH_S);
        let before = self.latest.as_ref().map(|(_, before)| before).filter(|before| **before != setting);
        let change = before.map(|before| setting.iter().filter(|part| !before.contains(part)).join(", "));
        self.points.push_back(Point { time_s, figures: reading.figures, dropped_samples, change });
        self.points.retain(|point| point.time_s >= time_s - HISTORY_S);
        self.latest = Some((reading, setting));
    }

    /// Stops timing, and keeps the history.
    pub fn rest(&mut self) {
        self.stretch = None;
    }

    /// Whether blocks have finished that no point covers yet.
    pub fn has_news(&self) -> bool {
        self.stretch.as_ref().is_some_and(|stretch| stretch.watch.has_blocks())
    }

    pub fn points(&self) -> &VecDeque<Point> {
        &self.points
    }

    /// The time of the last point.
    pub fn now_s(&self) -> f64 {
        self.points.back().map_or(0.0, |point| point.time_s)
    }

    pub fn latest(&self) -> Option<&Reading> {
        self.latest.as_ref().map(|(reading, _)| reading)
    }

    /// The latest setting, and each figure's median over its last points, which a slow start doesn't sway.
    pub fn steady(&self) -> Option<(&[String], Figures)> {
        let (_, setting) = self.latest.as_ref()?;
        let recent = self.points.iter().rev().take_while_inclusive(|point| point.change.is_none());
        let recent = recent.take(STEADY_POINTS).collect_vec();
        let median = |figure: fn(&Figures) -> f64| {
            let values = recent.iter().map(|point| figure(&point.figures)).sorted_by(f64::total_cmp);
            values.as_slice()[recent.len() / 2]
        };
        let figures = Figures {
            samples_per_second: median(|figures| figures.samples_per_second),
            bytes_per_second: median(|figures| figures.bytes_per_second),
            latency_s: median(|figures| figures.latency_s),
            latency_p99_s: median(|figures| figures.latency_p99_s),
            occupancy: median(|figures| figures.occupancy),
        };
        Some((setting, figures))
    }
}
