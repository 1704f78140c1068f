//! One pass over a span that gives its levels and, if asked, its spectrum and its spectrogram.
//!
//! - The span is the whole input: frames see zeros beyond its ends.
//! - Memory doesn't grow with the span. The spectrogram is written as it is computed.

mod columns;
mod spectrum;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use self::columns::{ColumnWriter, Reduction, Share};
pub use self::spectrum::Spectrum;
use crate::backend::{Reductions, Work};
use crate::dsp::totals::Totals;
use crate::dsp::transform::Transform;
use crate::output::{NpyWriter, Staged};
use crate::pipeline::{Done, Edges, Job, Pipeline, Results, cores};
use crate::signal::settings::{FramesPerColumn, Reduce};
use crate::signal::{Columns, Levels};
use crate::source::{ENDLESS, Recording};

/// What is wanted beside the levels.
pub struct Request {
    pub transform: Arc<Transform>,
    pub spectrum: bool,
    pub spectrogram: Option<Spectrogram>,
}

/// A spectrogram to be written as NPY: dBFS of shape (columns, channels, bins).
pub struct Spectrogram {
    pub file: Staged,
    pub frames_per_column: FramesPerColumn,
    pub reduce: Reduce,
}

/// The part of a spectrogram's transforms that a card would spare. One thread writes the columns, and the other cores
/// transform meanwhile.
pub fn transforms_of_columns(frames_per_column: FramesPerColumn) -> f64 {
    const FRAMES_IN_THE_TIME_OF_A_WRITE: f64 = 0.6;
    (1.0 - FRAMES_IN_THE_TIME_OF_A_WRITE * (cores() - 1) as f64 / frames_per_column.get() as f64).max(0.0)
}

pub struct Analysed {
    /// Of each channel.
    pub samples: u64,
    pub levels: Vec<Levels>,
    /// Each channel's peaks and sums; empty unless they were asked for.
    pub spectrum: Vec<Totals>,
    /// Written in full, and not yet committed.
    pub spectrogram: Option<Staged>,
    pub block_size: usize,
    pub blocks: u64,
}

/// An analysis that has started, and holds the samples that it has yet to read.
pub struct Running {
    results: Results<Part>,
    channels: usize,
    columns: Option<ColumnWriter>,
}

struct Part {
    samples: u64,
    levels: Vec<Levels>,
    spectrum: Spectrum,
    columns: Share,
}

pub fn start(
    pipeline: &Pipeline,
    recording: Arc<dyn Recording>,
    span: Range<u64>,
    request: Request,
) -> Result<Running> {
    let Request { transform, spectrum, spectrogram } = request;
    let (layout, origin) = (recording.info().layout, span.start);
    let reduction = spectrogram.as_ref().map(|wanted| Reduction {
        frames_per_column: wanted.frames_per_column.get() as u64,
        reduce: wanted.reduce,
    });
    let (hop, row_shape) = (transform.hop as u64, [layout.channels, layout.bins(transform.fft)]);
    let work = match reduction.map(|reduction| reduction.reduce) {
        _ if spectrum => Work::Spectra { transform, reductions: Reductions::PEAK_AND_SUM },
        Some(Reduce::Peak) => Work::Spectra { transform, reductions: Reductions::PEAK },
        Some(Reduce::Mean) => Work::Spectra { transform, reductions: Reductions::SUM },
        None => Work::Copy,
    };
    let mut job = Job::new(recording, span, Edges::Silence, work).with_cells(Columns::every(origin, ENDLESS));
    job.columns = reduction.map(|reduction| Columns::every(origin, reduction.frames_per_column * hop));
    let results = pipeline.start(job, move |done| Part {
        samples: done.samples().end - done.samples().start,
        levels: levels_of(done),
        spectrum: if spectrum { Spectrum::of(done) } else { Spectrum::default() },
        columns: reduction.map(|reduction| reduction.share_of(done)).unwrap_or_default(),
    })?;
    let file = spectrogram.map(|wanted| NpyWriter::new(wanted.file, row_shape)).transpose()?;
    let columns = reduction.zip(file).map(|(reduction, file)| ColumnWriter::new(reduction, file));
    Ok(Running { results, channels: layout.channels, columns })
}

/// The job has one column of cells, so a block has one cell at most.
fn levels_of(done: &Done<'_>) -> Vec<Levels> {
    done.cells().flat_map(|(_, channels)| channels).copied().collect()
}

impl Running {
    /// Reads to the end. After each block `progress` is told how many samples are done; its error ends the work.
    pub fn finish(mut self, mut progress: impl FnMut(u64) -> Result<()>) -> Result<Analysed> {
        let (mut samples, mut levels) = (0, vec![Levels::EMPTY; self.channels]);
        let mut spectrum = Spectrum::default();
        for part in &mut self.results {
            let part = part?;
            samples += part.samples;
            levels.iter_mut().zip(&part.levels).for_each(|(total, more)| total.merge(more));
            spectrum.merge(part.spectrum);
            if let Some(columns) = &mut self.columns {
                columns.push(part.columns)?;
            }
            progress(samples)?;
        }
        Ok(Analysed {
            samples,
            levels,
            spectrum: spectrum.into_channels(),
            spectrogram: self.columns.map(ColumnWriter::finish).transpose()?,
            block_size: self.results.block_size(),
            blocks: self.results.blocks(),
        })
    }
}
