//! The job that reduces a span to the levels that are compared with a golden picture's.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use itertools::izip;

use crate::backend::Reductions;
use crate::dsp::compare::{Division, Take};
use crate::dsp::totals::{RunSpectra, Totals};
use crate::dsp::transform::Transform;
use crate::pipeline::{Done, Edges, Job, Pipeline};
use crate::signal::Columns;
use crate::source::Recording;

/// The whole columns of a division, on a span that starts at `origin`.
pub(super) fn whole_columns(division: &Division, origin: u64) -> Columns {
    let Range { start, end } = division.whole_samples;
    Columns::dividing(origin + start, end - start, division.whole_columns().len() as u64)
}

/// Each channel's take. `division` must be that of the span.
pub(super) fn measure(
    pipeline: &Pipeline,
    recording: Arc<dyn Recording>,
    span: Range<u64>,
    transform: Arc<Transform>,
    division: &Division,
) -> Result<Vec<Take>> {
    let mut folds: Vec<Fold> = (0..recording.info().layout.channels).map(|_| Fold::new(division)).collect();
    let columns = whole_columns(division, span.start);
    let first_whole_frame = division.whole_samples.start / transform.hop as u64;
    let job = Job::spectra(recording, span, Edges::Silence, transform, Reductions::PEAK_AND_SUM);
    let owned = division.clone();
    let gather = move |done: &Done<'_>| share_of(done, &owned, first_whole_frame);
    for share in pipeline.start(job.with_columns(columns), gather)? {
        for (fold, share) in folds.iter_mut().zip(share?) {
            fold.add(share);
        }
    }
    Ok(folds.into_iter().map(|fold| fold.finish(division)).collect())
}

/// What one block adds to one channel's take.
#[derive(Default)]
struct Share {
    /// For each run: its column, and its totals for each row.
    cells: Vec<(usize, Totals)>,
    /// For each batch that the block touches: its number, and its sums for each bin.
    batches: Vec<(usize, Totals)>,
}

fn share_of(done: &Done<'_>, division: &Division, first_whole_frame: u64) -> Vec<Share> {
    let bins_of_rows: Vec<_> = (0..division.rows).map(|row| division.bins_of(&(row..row + 1))).collect();
    let share_of_channel = |channel: usize| {
        let mut share = Share::default();
        for (index, run) in done.runs().iter().enumerate() {
            let spectra = done.spectra(index, channel);
            let column = match done.frames().start + run.frames.start as u64 {
                _ if run.whole => (run.column as usize + 1).min(division.columns - 2),
                frame if frame < first_whole_frame => 0,
                _ => division.columns - 1,
            };
            share.cells.push((column, pooled(spectra, &bins_of_rows, &division.dc_bins)));
            if run.whole {
                let batch = division.batch_of(column);
                if share.batches.last().is_none_or(|(last, _)| *last != batch) {
                    share.batches.push((batch, Totals::default()));
                }
                let sums = RunSpectra { peak: &[], ..spectra };
                share.batches.last_mut().into_iter().for_each(|(_, totals)| totals.add(sums));
            }
        }
        share
    };
    (0..done.channels()).map(share_of_channel).collect()
}

fn pooled(spectra: RunSpectra<'_>, bins_of_rows: &[Range<usize>], dc_bins: &Range<usize>) -> Totals {
    let peak = |bins: &Range<usize>| spectra.peak[bins.clone()].iter().copied().fold(0.0, f32::max);
    let sum = |bins: &Range<usize>| {
        bins.clone().filter(|bin| !dc_bins.contains(bin)).map(|bin| f64::from(spectra.sum[bin])).sum()
    };
    Totals {
        frames: spectra.frames,
        peak: bins_of_rows.iter().map(peak).collect(),
        sum: bins_of_rows.iter().map(sum).collect(),
        min: Vec::new(),
    }
}

/// One channel's take, as far as it has come.
struct Fold {
    columns: Vec<Totals>,
    /// The batch that is being summed, and its number.
    open: (usize, Totals),
    /// Each bin's mean over the closed batches, and the sum of their squared distances from it.
    means: Vec<f64>,
    scatters: Vec<f64>,
    closed: f64,
}

impl Fold {
    fn new(division: &Division) -> Self {
        let (columns, zeros) = (vec![Totals::default(); division.columns], vec![0.0; division.bins]);
        Self { columns, open: Default::default(), means: zeros.clone(), scatters: zeros, closed: 0.0 }
    }

    fn add(&mut self, share: Share) {
        for (column, totals) in share.cells {
            self.columns[column].merge(&totals);
        }
        for (batch, totals) in share.batches {
            if batch != self.open.0 {
                self.close_batch();
            }
            self.open.0 = batch;
            self.open.1.merge(&totals);
        }
    }

    /// Welford's update, which stays exact where the scatter is tiny beside the mean.
    fn close_batch(&mut self) {
        let totals = std::mem::take(&mut self.open.1);
        self.closed += 1.0;
        for (mean, scatter, batch_mean) in izip!(&mut self.means, &mut self.scatters, totals.mean()) {
            let distance = batch_mean - *mean;
            *mean += distance / self.closed;
            *scatter += distance * (batch_mean - *mean);
        }
    }

    fn finish(mut self, division: &Division) -> Take {
        self.close_batch();
        let mut take = Take::silent(division);
        let cells = izip!(take.peak.chunks_mut(division.rows), take.mean.chunks_mut(division.rows));
        for ((peaks, means), totals) in cells.zip(&self.columns) {
            izip!(peaks, &totals.peak).for_each(|(cell, &peak)| *cell = peak);
            izip!(means, totals.mean()).for_each(|(cell, mean)| *cell = mean as f32);
        }
        let pairs = self.closed * (self.closed - 1.0).max(1.0);
        take.spectrum = self.means.iter().map(|&mean| mean as f32).collect();
        take.spectrum_error = self.scatters.iter().map(|scatter| (scatter / pairs).sqrt() as f32).collect();
        take
    }
}
