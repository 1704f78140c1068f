//! The instruments behind the window: traces, readings, persistence and the scope.
//!
//! - Each is a [`Fold`] that a [`Tracker`] runs off the UI thread, over a span or along with the signal.
//! - While it runs along, every sample is taken once: each step starts where the last one ended.
//! - Over a span, the result depends on the samples and the settings alone.

pub mod markers;
pub mod persistence;
pub mod readings;
pub mod scope;
pub mod shades;
pub mod trace_file;
pub mod traces;
pub mod units;
pub mod xy;

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::task::{Cancel, Task, Wake};
use crate::pipeline::Pipeline;
use crate::source::Recording;

/// How long a fold works before it shows what it has.
const SHOW_EVERY: Duration = Duration::from_millis(150);
/// A playhead that moves further than this in one frame was moved by hand.
const JUMP_S: f64 = 2.0;
/// The values that a fold should take in one step over a long span, so that its result fills in.
const STEP_VALUES: u64 = 1 << 26;

/// Which samples an instrument measures.
#[derive(Clone, Debug, PartialEq)]
pub enum Course {
    Span(Range<u64>),
    /// All of a live input from when the instrument started, up to this sample.
    Live(u64),
    /// All that has been played since the last jump, up to this sample.
    Playing(u64),
}

/// What an instrument measures.
#[derive(Clone)]
pub struct Signal {
    pub pipeline: Pipeline,
    pub recording: Arc<dyn Recording>,
    pub channels: Range<usize>,
    pub course: Course,
}

impl Signal {
    pub fn is_moving(&self) -> bool {
        !matches!(self.course, Course::Span(_))
    }

    fn rate_hz(&self) -> f64 {
        self.recording.info().rate_hz
    }

    /// The start of `span`, as far as one step should take it.
    fn step(&self, span: &Range<u64>) -> Range<u64> {
        let layout = self.recording.info().layout;
        span.start..span.end.min(span.start + STEP_VALUES / (layout.channels * layout.format.parts()) as u64)
    }

    fn is_of_same_channels(&self, other: &Self) -> bool {
        self.recording.info().id == other.recording.info().id && self.channels == other.channels
    }
}

pub trait Fold: Sized + Send + 'static {
    /// When these change, the fold starts again.
    type Settings: Clone + PartialEq + Send + 'static;
    type Shown: Send + 'static;

    /// How much of a moving signal to wait for between two steps.
    fn period_s(_settings: &Self::Settings) -> f64 {
        1.0 / 30.0
    }

    /// How far past the end of a step it reads.
    fn lookahead_samples(_settings: &Self::Settings) -> u64 {
        0
    }

    fn new(signal: Signal, settings: Self::Settings) -> Result<Self>;

    /// Takes some or all of `span`, which is never empty, and returns where it stopped.
    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64>;

    fn shown(&self) -> Self::Shown;
}

/// Keeps one fold up with what the window looks at. Nothing here blocks.
pub struct Tracker<F: Fold> {
    run: Option<Run<F>>,
    shown: Option<(Signal, Arc<F::Shown>)>,
}

struct Run<F: Fold> {
    signal: Signal,
    settings: F::Settings,
    position: u64,
    /// None before the first step, and while a task has it.
    fold: Option<F>,
    task: Option<Task<(F, u64, F::Shown)>>,
    error: Option<String>,
    /// What is shown is of this run, and not left from the last.
    has_shown: bool,
}

impl<F: Fold> Default for Tracker<F> {
    fn default() -> Self {
        Self { run: None, shown: None }
    }
}

impl<F: Fold> Tracker<F> {
    /// Call it every frame while the result is wanted.
    pub fn follow(&mut self, signal: &Signal, settings: &F::Settings, wake: &Wake) {
        self.shown.take_if(|(of, _)| !of.is_of_same_channels(signal));
        self.run.take_if(|run| !run.serves(signal, settings));
        let period = (F::period_s(settings) * signal.rate_hz()).ceil() as u64;
        let (start, end) = match signal.course.clone() {
            Course::Span(span) => (span.start, span.end),
            Course::Live(now) | Course::Playing(now) => (now.saturating_sub(period), now),
        };
        let run = self.run.get_or_insert_with(|| Run {
            signal: signal.clone(),
            settings: settings.clone(),
            position: start,
            fold: None,
            task: None,
            error: None,
            has_shown: false,
        });
        run.signal.course.clone_from(&signal.course);
        match Task::take(&mut run.task) {
            Some(Ok((fold, position, shown))) => {
                (run.fold, run.position, run.has_shown) = (Some(fold), position, true);
                self.shown = Some((signal.clone(), Arc::new(shown)));
            }
            Some(Err(error)) => (run.error, self.shown) = (Some(format!("{error:#}")), None),
            None => {}
        }
        let least = if signal.is_moving() { period } else { 1 };
        if run.task.is_none() && run.error.is_none() && run.position + least <= end {
            run.step(end, wake);
        }
    }

    /// Forgets all that was measured. The next [`Tracker::follow`] starts anew.
    pub fn stop(&mut self) {
        *self = Self::default();
    }

    /// The latest result, which may still be that of an earlier span or earlier settings.
    pub fn shown(&self) -> Option<&Arc<F::Shown>> {
        self.shown.as_ref().map(|(_, shown)| shown)
    }

    pub fn is_stale(&self) -> bool {
        self.run.as_ref().is_some_and(|run| !run.has_shown)
    }

    pub fn is_working(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.task.is_some())
    }

    pub fn error(&self) -> Option<&str> {
        self.run.as_ref()?.error.as_deref()
    }
}

impl<F: Fold> Run<F> {
    fn serves(&self, signal: &Signal, settings: &F::Settings) -> bool {
        let goes_on = match (&self.signal.course, &signal.course) {
            (Course::Live(_), Course::Live(_)) => true,
            (Course::Playing(last), Course::Playing(now)) => {
                now >= last && ((now - last) as f64) < JUMP_S * signal.rate_hz()
            }
            (own, other) => own == other,
        };
        goes_on && self.signal.is_of_same_channels(signal) && self.settings == *settings
    }

    fn step(&mut self, end: u64, wake: &Wake) {
        let (fold, signal, settings) = (self.fold.take(), self.signal.clone(), self.settings.clone());
        let mut position = self.position;
        self.task = Some(Task::spawn("instrument", wake, move |cancel| {
            let (began, mut fold) = (Instant::now(), fold.map_or_else(|| F::new(signal, settings), Ok)?);
            loop {
                position = fold.advance(position..end, cancel)?;
                if position >= end || began.elapsed() > SHOW_EVERY {
                    let shown = fold.shown();
                    return Ok((fold, position, shown));
                }
            }
        }));
    }
}
