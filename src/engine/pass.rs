//! One pass of a command over its input, which any number of jobs may share.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::{span, zoom};
use crate::pipeline::{Edges, Pipeline, Workload};
use crate::signal::settings::Settings;
use crate::source::{Hold, Recording};

/// A span of a recording.
#[derive(Clone)]
pub struct Stretch {
    pub recording: Arc<dyn Recording>,
    pub span: Range<u64>,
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
    /// `transforms` is how many jobs will take spectra, from which `auto` picks the back end.
    pub fn begin(input: Stretch, settings: &Settings, transforms: usize) -> Result<Self> {
        Self::begin_with(input, settings, transforms, Edges::Silence)
    }

    /// `edges` is what the zoom's filter sees beyond the span: for a picture, the real neighbours.
    pub fn begin_with(input: Stretch, settings: &Settings, transforms: usize, edges: Edges) -> Result<Self> {
        span::require_end(&*input.recording, &input.span)?;
        let hold = Some(input.recording.hold(input.span.start));
        let layout = input.recording.info().layout;
        let samples = span::expected_samples(&*input.recording, &input.span).unwrap_or(0);
        let overlap = settings.analysis.fft.get() as f64 / settings.analysis.hop_samples() as f64;
        let passes = match settings.analysis.zoom {
            // The filter costs about as much as one transform, and leaves a part of the samples for the others.
            Some(zoom) => 1.0 + transforms as f64 * overlap * zoom.span_hz / input.recording.info().rate_hz,
            None => transforms as f64 * overlap,
        };
        let values = samples as f64 * (layout.channels * layout.format.parts()) as f64 * passes;
        let pipeline = Pipeline::new(&settings.pipeline, Workload::Values(values))?;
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
