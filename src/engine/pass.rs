//! One pass of a command over its input, which any number of jobs may share.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::{span, zoom};
use crate::pipeline::{Edges, Pipeline, Workload};
use crate::signal::settings::{Analysis, Settings};
use crate::source::{Hold, Recording};

/// A span of a recording.
#[derive(Clone)]
pub struct Stretch {
    pub recording: Arc<dyn Recording>,
    pub span: Range<u64>,
}

impl Stretch {
    /// What a card would spare the CPU of the zoom's filter, if there is one, and of so many jobs of spectra.
    pub fn workload(&self, analysis: &Analysis, transforms: f64) -> Workload {
        let (info, fft) = (self.recording.info(), analysis.fft.get() as f64);
        let samples = span::expected_samples(&*self.recording, &self.span).unwrap_or(0) as f64;
        // A value costs a little more with each doubling of the frame, and much more once that leaves the cache.
        let cost = (fft / 2048.0).powf(0.07).max((fft / 16384.0).powf(0.37));
        let parting = if info.layout.channels > 2 { 1.2 } else { 0.0 };
        let spectra = transforms * (parting + cost * fft / analysis.hop_samples() as f64);
        // The zoom's first filter is short and takes every sample. Its last is long, and takes what is left.
        let passes =
            analysis.zoom.map_or(spectra, |zoom| 0.15 + (75.0 + spectra) * zoom.span_hz / info.rate_hz);
        Workload::Values(samples * (info.layout.channels * info.layout.format.parts()) as f64 * passes)
    }
}

pub struct Pass {
    pub pipeline: Pipeline,
    pub input: Stretch,
    /// What jobs read: the input, or the band of it that `--zoom` names.
    pub signal: Stretch,
    /// Keeps a pipe's samples for the jobs that have yet to start.
    hold: Option<Hold>,
}

impl Pass {
    /// `transforms` is the work on spectra, where a plain job counts as 1, from which `auto` picks the back end.
    pub fn begin(input: Stretch, settings: &Settings, transforms: f64) -> Result<Self> {
        Self::begin_with(input, settings, transforms, Edges::Silence)
    }

    /// `edges` is what the zoom's filter sees beyond the span: for a picture, the real neighbours.
    pub fn begin_with(input: Stretch, settings: &Settings, transforms: f64, edges: Edges) -> Result<Self> {
        span::require_end(&*input.recording, &input.span)?;
        let hold = Some(input.recording.hold(input.span.start));
        let pipeline = Pipeline::new(&settings.pipeline, input.workload(&settings.analysis, transforms))?;
        let signal = match settings.analysis.zoom {
            Some(zoom) => zoom::apply(&pipeline, input.clone(), zoom, edges)?,
            None => input.clone(),
        };
        Ok(Self { pipeline, signal, input, hold })
    }

    /// Says that every job has started, so that what all of them have read may be forgotten.
    pub fn release(&mut self) {
        self.hold = None;
    }

    /// The input's samples that the pass covered. Call it once the jobs have ended: an error if there were none.
    pub fn covered(&self) -> Result<Range<u64>> {
        span::known_part(&*self.input.recording, &self.input.span)
    }

    /// Fails if the input ended early by a fault. Call it once the outputs are finished.
    pub fn require_whole(&self) -> Result<()> {
        span::require_whole(&*self.input.recording, &self.input.span)
    }
}
