//! The recent history of a pipeline, for someone who watches it.
//!
//! - Nothing is timed between [`Monitor::rest`] and the next [`Monitor::poll`].
//! - No point mixes two settings: a stretch in which they changed is left out, and the change is marked.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::{Figures, Reading};
use crate::pipeline::{Pipeline, Watch};

/// Watched time that the history covers.
pub const HISTORY_S: f64 = 30.0;
/// The length of a stretch, unless blocks are slower.
pub(super) const PERIOD: Duration = Duration::from_millis(250);
/// A stretch without a block counts for no more than this, so a pause doesn't push the history out.
const LONGEST_STRETCH_S: f64 = 2.0;
/// The most points behind the steady figures.
const STEADY_POINTS: usize = 8;

#[derive(Clone, Debug)]
pub struct Point {
    /// In watched time: it starts where the point before it ends.
    pub time_s: Range<f64>,
    pub figures: Figures,
    /// A phrase for each control.
    pub setting: Arc<[String]>,
}

impl Point {
    /// What is new in the setting, if it has changed.
    pub fn change_from(&self, before: &Self) -> Option<String> {
        let mut new = self.setting.iter().filter(|phrase| !before.setting.contains(phrase));
        (self.setting != before.setting).then(|| new.join(", "))
    }
}

struct Stretch {
    watch: Watch,
    start: Instant,
    setting: Arc<[String]>,
    dropped_before: u64,
}

#[derive(Default)]
pub struct Monitor {
    stretch: Option<Stretch>,
    points: VecDeque<Point>,
    latest: Option<Reading>,
}

impl Monitor {
    /// Ends the current stretch if it is due. `setting` names what is in force, a phrase for each control, and
    /// `dropped_samples` is the source's total so far.
    pub fn poll(&mut self, pipeline: &Pipeline, setting: Vec<String>, dropped_samples: u64) {
        let Some(stretch) = self.stretch.as_mut().filter(|stretch| *stretch.setting == *setting) else {
            let (watch, start, setting) = (pipeline.watch(true), Instant::now(), setting.into());
            self.stretch = Some(Stretch { watch, start, setting, dropped_before: dropped_samples });
            return;
        };
        if stretch.start.elapsed() < PERIOD || !stretch.watch.has_blocks() {
            return;
        }
        let timings = stretch.watch.take();
        let newly_dropped = dropped_samples.saturating_sub(stretch.dropped_before);
        (stretch.start, stretch.dropped_before) = (timings.span.end, dropped_samples);
        let Some(reading) = Reading::of(pipeline, &timings) else { return };
        let (setting, elapsed_s) = (stretch.setting.clone(), timings.elapsed().as_secs_f64());
        let figures = Figures { dropped_per_second: newly_dropped as f64 / elapsed_s, ..reading.figures };
        let end_s = self.now_s() + elapsed_s.min(LONGEST_STRETCH_S);
        self.points.push_back(Point { time_s: self.now_s()..end_s, figures, setting });
        self.points.retain(|point| point.time_s.end > end_s - HISTORY_S);
        self.latest = Some(reading);
    }

    /// Stops timing, and keeps the history.
    pub fn rest(&mut self) {
        self.stretch = None;
    }

    /// Whether blocks have finished that no point covers yet.
    pub fn has_news(&self) -> bool {
        self.stretch.as_ref().is_some_and(|stretch| stretch.watch.has_blocks())
    }

    /// When to poll again. If blocks are slow, that is after another whole period.
    pub fn time_to_next_point(&self) -> Duration {
        self.stretch
            .as_ref()
            .and_then(|stretch| PERIOD.checked_sub(stretch.start.elapsed()))
            .unwrap_or(PERIOD)
    }

    pub fn points(&self) -> &VecDeque<Point> {
        &self.points
    }

    /// The time of the last point.
    pub fn now_s(&self) -> f64 {
        self.points.back().map_or(0.0, |point| point.time_s.end)
    }

    pub fn latest(&self) -> Option<&Reading> {
        self.latest.as_ref()
    }

    /// The latest setting, and each figure's median over its last points, which a slow start doesn't sway.
    pub fn steady(&self) -> Option<(&[String], Figures)> {
        let setting = &self.points.back()?.setting;
        let recent = self.points.iter().rev().take_while(|point| point.setting == *setting);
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
            dropped_per_second: median(|figures| figures.dropped_per_second),
        };
        Some((setting, figures))
    }
}
