//! What a job is: a recording, a span of it and a plan that never changes.

use std::ops::Range;
use std::sync::Arc;

use crate::backend::{Reductions, Work};
use crate::dsp::transform::Transform;
use crate::signal::Columns;
use crate::source::Recording;

#[derive(Clone)]
pub struct Job {
    pub recording: Arc<dyn Recording>,
    /// The job takes these samples, and the frames centred in them. An end past the recording's is cut short.
    pub span: Range<u64>,
    pub edges: Edges,
    pub work: Work,
    /// No run crosses from one of these columns to the next. If unset, all frames are column 0.
    pub columns: Option<Columns>,
    /// The columns for which levels and envelopes are wanted, if any are.
    pub cells: Option<Columns>,
    pub priority: Priority,
    /// The same bytes will be wanted again, so a card may keep them.
    pub keep_on_card: bool,
    /// A card computes each block this often and moves it once, which lets a benchmark time the kernels alone.
    pub repeats: usize,
}

/// What lies beyond the ends of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Zeros: the span is the whole input. Frames are centred on its start and every hop after, up to its end.
    Silence,
    /// The recording's real samples. Frames are centred on multiples of the hop, wherever the span starts.
    Neighbours,
}

/// Whose block goes first. Jobs of one priority take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Follows a source in real time, for someone who watches, so its blocks are also kept short.
    Live,
    Foreground,
    Background,
}

impl Job {
    pub fn new(recording: Arc<dyn Recording>, span: Range<u64>, edges: Edges, work: Work) -> Self {
        let priority = Priority::Foreground;
        Self {
            recording,
            span,
            edges,
            work,
            columns: None,
            cells: None,
            priority,
            keep_on_card: false,
            repeats: 1,
        }
    }

    pub fn spectra(
        recording: Arc<dyn Recording>,
        span: Range<u64>,
        edges: Edges,
        transform: Arc<Transform>,
        reductions: Reductions,
    ) -> Self {
        Self::new(recording, span, edges, Work::Spectra { transform, reductions })
    }

    pub fn with_columns(self, columns: Columns) -> Self {
        Self { columns: Some(columns), ..self }
    }

    pub fn with_cells(self, cells: Columns) -> Self {
        Self { cells: Some(cells), ..self }
    }

    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// The centre of frame 0.
    pub(super) fn frame_origin(&self) -> u64 {
        match self.edges {
            Edges::Silence => self.span.start,
            Edges::Neighbours => 0,
        }
    }

    /// The oldest sample that a block starting at `sample` may read.
    pub(super) fn oldest_needed(&self, sample: u64) -> u64 {
        let before = self.work.framing().map_or(0, |framing| framing.before as u64);
        sample.saturating_sub(before).max(self.frame_origin())
    }

    /// Every run is one frame, whose peak, sum and minimum are the same.
    pub(super) fn has_single_frames(&self) -> bool {
        let both = self.columns.zip(self.work.framing());
        both.is_some_and(|(columns, framing)| columns.width_samples() <= framing.hop as f64)
    }
}
