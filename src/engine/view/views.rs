//! Compares what the plots want with what there is, and starts and cancels jobs to close the difference.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::grid::Runner;
use super::{Grid, Plan, Rows, Spectrum, Subject};
use crate::dsp::pixels::bins_under;
use crate::engine::task::{Task, Wake};
use crate::pipeline::{Pipeline, Priority};
use crate::signal::{Axis, Columns};

/// While a grid of every bin fits in this, it is kept so, and a new frequency axis or height needs no job.
const EVERY_BIN_BYTES: usize = 96 << 20;

/// What the plots are about to draw.
pub struct Wanted {
    /// The samples in sight.
    pub span: Range<u64>,
    pub columns: Columns,
    /// The width of the plots.
    pub pixels: usize,
    /// The spectrogram's frequency axis and its height in pixels, unless the waveform is all that is needed.
    pub frequencies: Option<(Axis, usize)>,
    /// The view keeps up with a recording that grows.
    pub following: bool,
    /// The span of the overview with its frequency axis, if there is to be one.
    pub whole: Option<(Range<u64>, Axis)>,
}

pub struct Views {
    runner: Runner,
    subject: Option<Subject>,
    /// With its span.
    overview: Option<(Range<u64>, Grid)>,
    /// None while the view is the overview.
    detail: Option<Grid>,
    /// The levels of the last view that was mostly there, until the present one is complete.
    earlier: Option<Grid>,
    spectrum: Option<Arc<Spectrum>>,
    summing: Option<(Range<u64>, Task<Spectrum>)>,
    /// The span whose spectrum couldn't be computed, and why.
    spectrum_error: Option<(Range<u64>, String)>,
}

impl Views {
    /// For someone who watches and moves about. Overviews of long files are kept in `cache`.
    pub fn watched(pipeline: Pipeline, wake: Wake, cache: Option<PathBuf>) -> Self {
        Self::with(Runner { pipeline, wake, watched: true, cache })
    }

    /// For one picture, which may begin with a [`Views::copy`].
    pub fn still(pipeline: Pipeline, wake: Wake, copy: Option<Self>) -> Self {
        let runner = Runner { pipeline, wake, watched: false, cache: None };
        Self { runner: runner.clone(), ..copy.unwrap_or_else(|| Self::with(runner)) }
    }

    /// The columns in sight, without any job.
    pub fn copy(&self) -> Self {
        Self {
            subject: self.subject.clone(),
            detail: self.grid().map(Grid::copy),
            ..Self::with(self.runner.clone())
        }
    }

    fn with(runner: Runner) -> Self {
        Self {
            runner,
            subject: None,
            overview: None,
            detail: None,
            earlier: None,
            spectrum: None,
            summing: None,
            spectrum_error: None,
        }
    }

    /// Says what is to be analysed. All that was computed of something else is dropped.
    pub fn set_subject(&mut self, subject: Option<Subject>) {
        if self.subject != subject {
            let id = |subject: &Subject| (subject.recording.info().id, subject.channels.clone());
            // The old spectrum of the same signal bridges the wait for the new one.
            let spectrum =
                self.spectrum.take().filter(|old| Some(id(&old.subject)) == subject.as_ref().map(id));
            self.keep_envelope();
            let earlier =
                self.earlier.take().filter(|old| Some(id(&old.plan().subject)) == subject.as_ref().map(id));
            *self = Self { subject, spectrum, earlier, ..Self::with(self.runner.clone()) };
        }
    }

    fn keep_envelope(&mut self) {
        let is_worth_it = |grid: &&Grid| self.runner.watched && grid.progress() >= 0.5;
        self.earlier = self.grid().filter(is_worth_it).map(Grid::envelope).or(self.earlier.take());
    }

    /// Levels that can stand in for columns that are still missing, the coarsest first.
    pub fn stand_ins(&self) -> impl Iterator<Item = &Grid> {
        self.overview().into_iter().chain(&self.earlier)
    }

    /// The columns in sight.
    pub fn grid(&self) -> Option<&Grid> {
        self.detail.as_ref().or(self.overview())
    }

    pub fn overview(&self) -> Option<&Grid> {
        self.overview.as_ref().map(|(_, grid)| grid)
    }

    /// The latest spectrum, which may still be that of an earlier span.
    pub fn spectrum(&self) -> Option<&Arc<Spectrum>> {
        self.spectrum.as_ref()
    }

    fn grids(&self) -> impl Iterator<Item = &Grid> {
        self.detail.iter().chain(self.overview())
    }

    pub fn is_working(&self) -> bool {
        self.summing.is_some() || self.grids().any(Grid::is_working)
    }

    pub fn error(&self) -> Option<&str> {
        self.grid().and_then(Grid::error).or(self.spectrum_error.as_ref().map(|(_, why)| why.as_str()))
    }

    /// Tries again what failed, as when the pipeline has new settings.
    pub fn retry(&mut self) {
        self.spectrum_error = None;
        self.detail.iter_mut().chain(self.overview.iter_mut().map(|(_, grid)| grid)).for_each(Grid::retry);
    }

    pub fn want_columns(&mut self, wanted: &Wanted) {
        let Some(subject) = self.subject.clone() else { return };
        let pixels = wanted.pixels;
        let plan = self.plan(&subject, wanted.columns, pixels, wanted.frequencies);
        if self.grid().is_some_and(|grid| *grid.plan() != plan) {
            self.keep_envelope();
        } else if self.grid().is_some_and(|grid| grid.progress() >= 1.0) {
            self.earlier = None;
        }
        if let Some((whole, axis)) = &wanted.whole {
            let columns = Columns::through(whole.start, whole.end - whole.start, pixels as u64);
            let all =
                self.plan(&subject, columns, pixels, wanted.frequencies.map(|(_, height)| (*axis, height)));
            let is_in_sight = all == plan && *whole == wanted.span;
            let serves =
                |(span, grid): &(Range<u64>, Grid)| span == whole && (!is_in_sight || *grid.plan() == plan);
            let kept = self.overview.take().filter(serves);
            let (_, overview) = self.overview.insert(kept.unwrap_or_else(|| (whole.clone(), Grid::new(all))));
            overview.want(whole, Priority::Background, &self.runner);
            if is_in_sight {
                self.detail = None;
                return;
            }
        }
        let kept = self.detail.take().filter(|grid| *grid.plan() == plan);
        let priority = if wanted.following { Priority::Live } else { Priority::Foreground };
        self.detail.insert(kept.unwrap_or_else(|| Grid::new(plan))).want(
            &wanted.span,
            priority,
            &self.runner,
        );
    }

    fn plan(&self, subject: &Subject, columns: Columns, pixels: usize, axis: Option<(Axis, usize)>) -> Plan {
        let bytes = pixels * subject.channels.len() * subject.bins().bins * 2 * size_of::<f32>();
        let has_every_bin = self.grid().is_some_and(|grid| grid.plan().rows == Rows::EveryBin);
        let rows = match axis {
            None => Rows::None,
            Some(_) if (self.runner.watched || has_every_bin) && bytes <= EVERY_BIN_BYTES => Rows::EveryBin,
            Some((axis, height)) => Rows::for_pixels(&bins_under(&subject.bins(), &axis, height)),
        };
        Plan { subject: subject.clone(), columns, rows }
    }

    /// Sees to the spectrum of `span`. If that `moves` with time, a job that has begun is left to finish.
    pub fn want_spectrum(&mut self, span: Option<Range<u64>>, moves: bool) {
        if let Some(result) = self.summing.as_ref().and_then(|(_, task)| task.poll())
            && let Some((summed, _)) = self.summing.take()
        {
            match result {
                Ok(spectrum) => (self.spectrum, self.spectrum_error) = (Some(Arc::new(spectrum)), None),
                Err(error) => self.spectrum_error = Some((summed, format!("{error:#}"))),
            }
        }
        self.summing.take_if(|(running, _)| Some(&*running) != span.as_ref() && !moves);
        let (Some(subject), Some(span)) = (self.subject.clone(), span.filter(|span| !span.is_empty())) else {
            return;
        };
        let yielding = self.grids().find(|grid| grid.yields_spectrum(&span));
        if let Some(from_grid) = yielding.map(|grid| grid.spectrum().cloned()) {
            self.spectrum = from_grid.or(self.spectrum.take());
            return;
        }
        let is_there =
            self.spectrum.as_ref().is_some_and(|there| there.span == span && there.subject == subject);
        let has_failed = self.spectrum_error.as_ref().is_some_and(|(failed, _)| *failed == span);
        // While the view is being moved, the few columns that come into sight go before a pass over all of it.
        let waits = !moves && self.detail.as_ref().is_some_and(|grid| grid.is_working_on(&span));
        if !(is_there || has_failed || waits || self.summing.is_some()) {
            let (pipeline, read) = (self.runner.pipeline.clone(), span.clone());
            let task = Task::spawn("spectrum", &self.runner.wake, move |cancel| {
                Spectrum::compute(&pipeline, &subject, &read, Priority::Foreground, cancel)
            });
            self.summing = Some((span, task));
        }
    }
}
