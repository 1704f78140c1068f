//! Cutting a job into blocks. Pure arithmetic, the same for every back end.
//!
//! - A block owns consecutive samples, and the frames centred in them. Its overlap is read again, so any stream
//!   can take any block, and the next block may have any size.
//! - A block never exceeds its job's [`Limits`]: one that would is cut shorter.

use std::ops::Range;

use super::{Edges, Job};
use crate::backend::{Block, Cell, Framing, MAX_RUN_FRAMES, Run, Shape, Work};
use crate::signal::Columns;
use crate::source::{Extent, Gap};

/// The most output of one block's runs, and of its cells, unless a single one is larger.
const OUTPUT_BYTES: usize = 8 << 20;
/// The most values that one block transforms, which keeps launches short and cancelling quick.
const TRANSFORMED_VALUES: usize = 1 << 28;
/// Room for the runs that the two ends of a span, or a gap, split off.
const SPLIT_RUNS: usize = 3;

/// The largest block of a job at one block size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limits {
    pub block_size: usize,
    own_samples: usize,
    frames: usize,
    runs: usize,
    cells: usize,
}

impl Limits {
    pub fn of(job: &Job, block_size: usize) -> Self {
        let layout = job.recording.info().layout;
        let extent = job.recording.extent();
        let end = if extent.is_growing() { job.span.end } else { job.span.end.min(extent.samples.end) };
        let mut own_samples = (block_size as u64).min(end.saturating_sub(job.span.start)).max(1) as usize;
        let touched = |columns: Option<Columns>, samples: usize| {
            columns.map_or(1, |columns| columns.most_touched_by(samples as u64 + 1) as usize)
        };
        let one = Shape { layout, work: &job.work, samples: 0, frames: 1, runs: 1, cells: 1 };
        let (mut frames, mut runs) = (0, 0);
        if let Some(Framing { hop, len, .. }) = job.work.framing() {
            frames = own_samples / hop + 1;
            if !matches!(job.work, Work::Zoom(_)) {
                frames = frames.min((TRANSFORMED_VALUES / (len * layout.channels)).max(1));
                runs = frames.min(touched(job.columns, own_samples) + frames / MAX_RUN_FRAMES + SPLIT_RUNS);
            }
            if matches!(job.work, Work::Spectra { .. }) {
                runs = runs.min((OUTPUT_BYTES / (4 * one.values()).max(1)).max(1));
                let column_frames =
                    job.columns.map_or(f64::MAX, |columns| columns.width_samples() / hop as f64);
                frames = frames.min(runs * (column_frames.ceil() as usize).min(MAX_RUN_FRAMES));
            }
            own_samples = own_samples.min(frames * hop);
        }
        let cells = match job.cells {
            Some(_) => touched(job.cells, own_samples).min(OUTPUT_BYTES / one.levels_bytes()),
            None => 0,
        };
        Self { block_size, own_samples, frames, runs, cells }
    }

    pub fn shape<'a>(&self, job: &'a Job) -> Shape<'a> {
        let samples = self.own_samples + job.work.framing().map_or(0, |framing| framing.len);
        let Self { frames, runs, cells, .. } = *self;
        Shape { layout: job.recording.info().layout, work: &job.work, samples, frames, runs, cells }
    }
}

pub(super) enum Cut {
    Block(Planned),
    /// The recording must first grow to this length.
    Wait(u64),
    End,
}

/// A block, and its place in the job.
#[derive(Clone, Debug)]
pub(super) struct Planned {
    pub block: Block,
    /// The recording's samples that it owns.
    pub samples: Range<u64>,
    /// The job's number for the block's frame 0.
    pub first_frame: u64,
    /// Where the next block starts. The frame centred on the end of the input puts this one past that end.
    pub next: u64,
}

/// The block of `job` that starts at `start`. `gaps` must hold all gaps near it.
pub(super) fn cut(job: &Job, limits: &Limits, start: u64, extent: &Extent, gaps: &[Gap]) -> Cut {
    let framing = job.work.framing();
    let mut readable = extent.samples.clone();
    if job.edges == Edges::Silence {
        readable = readable.start.max(job.span.start)..readable.end.min(job.span.end);
    }
    let input_has_ended =
        !extent.is_growing() || (job.edges == Edges::Silence && readable.end == job.span.end);
    let last_sample_end = if input_has_ended { job.span.end.min(readable.end) } else { job.span.end };
    let has_final_frame = input_has_ended
        && last_sample_end == readable.end
        && matches!(job.work, Work::Spectra { .. } | Work::Persistence { .. })
        && framing.is_some_and(|framing| {
            last_sample_end > job.span.start
                && (last_sample_end - job.frame_origin()).is_multiple_of(framing.hop as u64)
        });
    let job_end = last_sample_end + u64::from(has_final_frame);
    if start >= job_end {
        return Cut::End;
    }
    let mut next = start + limits.own_samples as u64;
    if next >= last_sample_end {
        next = job_end;
    }

    let origin = job.frame_origin();
    let frames_before =
        |sample: u64| framing.map_or(0, |framing| (sample - origin).div_ceil(framing.hop as u64));
    let centre = |frame: u64| origin + frame * framing.map_or(0, |framing| framing.hop as u64);
    let first_frame = frames_before(start);
    if frames_before(next) - first_frame > limits.frames as u64 {
        next = centre(first_frame + limits.frames as u64);
    }
    let mut cells =
        job.cells.map_or(Vec::new(), |columns| cells_of(columns, start..next.min(last_sample_end), limits));
    if let Some((last, _)) = cells.last().filter(|(last, _)| last.end < last_sample_end) {
        next = last.end;
    }
    let mut runs = Vec::new();
    if let Some(framing) = framing.filter(|_| limits.runs > 0) {
        // Frames are whole unless their centres lie in one of these.
        let after = (framing.len - framing.before) as u64;
        let near = |hole: &Gap| {
            (hole.start + 1).saturating_sub(after)..hole.end.saturating_add(framing.before as u64)
        };
        let ends = [0..readable.start + framing.before as u64, near(&(readable.end..u64::MAX))];
        let torn: Vec<Gap> = gaps.iter().map(near).chain(ends).collect();
        let mut frame = first_frame;
        while centre(frame) < next {
            if runs.len() == limits.runs {
                next = centre(frame);
                break;
            }
            let at = centre(frame);
            let column = job.columns.map_or(0, |columns| columns.containing(at));
            let column_end = job.columns.map_or(next, |columns| columns.start(column + 1));
            let edges = torn.iter().flat_map(|range| [range.start, range.end]).filter(|&edge| edge > at);
            let end =
                frames_before(edges.fold(column_end.min(next), u64::min)).min(frame + MAX_RUN_FRAMES as u64);
            let whole = !torn.iter().any(|range| range.contains(&at));
            if whole || matches!(job.work, Work::Spectra { .. }) {
                runs.push(Run {
                    frames: (frame - first_frame) as usize..(end - first_frame) as usize,
                    column,
                    whole,
                });
            }
            frame = end;
        }
    }
    let samples = start.min(last_sample_end)..next.min(last_sample_end);
    cells.retain(|(cell, _)| cell.start < samples.end);

    let frames = frames_before(next) - first_frame;
    let mut window = samples.start as i64..samples.end as i64;
    let mut frames_start = window.start;
    if let Some(Framing { before, len, .. }) = framing.filter(|_| frames > 0) {
        frames_start = centre(first_frame) as i64 - before as i64;
        let frames_end = (centre(first_frame + frames - 1) + (len - before) as u64) as i64;
        window = window.start.min(frames_start)..window.end.max(frames_end);
    }
    if !input_has_ended {
        // One sample more than is owned shows that this isn't the last block, which has the final frame.
        let needed = (window.end as u64).max(samples.end + 1);
        if needed > readable.end {
            return Cut::Wait(if job.edges == Edges::Silence { needed.min(job.span.end) } else { needed });
        }
    }
    let inside = |sample: u64| ((sample as i64).clamp(window.start, window.end) - window.start) as usize;
    let cell = |(cell, column): (Range<u64>, u64)| Cell {
        samples: inside(cell.start)..inside(cell.end.min(samples.end)),
        column,
    };
    let block = Block {
        first_sample: window.start,
        samples: (window.end - window.start) as usize,
        valid: inside(readable.start)..inside(readable.end),
        frames_start: (frames_start - window.start) as usize,
        frames: frames as usize,
        runs,
        cells: cells.into_iter().map(cell).collect(),
    };
    Cut::Block(Planned { block, samples, first_frame, next })
}

/// The samples and column of each cell, from the start of `samples` for as far as the limits allow.
fn cells_of(columns: Columns, samples: Range<u64>, limits: &Limits) -> Vec<(Range<u64>, u64)> {
    let (mut cells, mut start, mut column) = (Vec::new(), samples.start, columns.containing(samples.start));
    while start < samples.end && cells.len() < limits.cells {
        let end = columns.start(column + 1).min(samples.end);
        cells.push((start..end, column));
        (start, column) = (end, column + 1);
    }
    cells
}
