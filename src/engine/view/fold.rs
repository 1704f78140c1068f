//! One job, folded into consecutive columns.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::spectrum::{Sums, merge_levels, merge_totals, with_nearest_frames};
use super::{Column, Plan, Rows, Spectra};
use crate::backend::Work;
use crate::dsp::totals::Totals;
use crate::engine::task::Cancel;
use crate::pipeline::{Done, Job, Pipeline, Priority};
use crate::signal::{Columns, Levels};

/// Some columns of a plan that are to be computed.
#[derive(Clone)]
pub(super) struct Order {
    pub plan: Plan,
    pub columns: Range<u64>,
    pub priority: Priority,
    /// The spectrum of all these columns is wanted too.
    pub with_spectrum: bool,
}

/// The frames of one slot: a column or, where columns are narrower than the hop, a single frame.
enum Piece {
    /// The slot may go on in a neighbouring block.
    Open(Vec<Totals>),
    Closed(Arc<Spectra>),
}

struct Gathered {
    end_sample: u64,
    pieces: Vec<(u64, Piece)>,
    cells: Vec<(u64, Vec<Levels>)>,
    sums: Option<Sums>,
}

impl Order {
    pub fn span(&self) -> Range<u64> {
        self.plan.columns.samples(&self.columns)
    }

    /// Runs the job, and hands over each batch of finished columns in order, with the sums so far.
    pub fn run(
        &self,
        pipeline: &Pipeline,
        cancel: &Cancel,
        mut deliver: impl FnMut(Vec<Column>, &Sums),
    ) -> Result<Sums> {
        let order = self.clone();
        let mut results = pipeline.start(self.job(), move |done| order.gather(done))?;
        let mut fold = Fold { order: self, next: self.columns.start, pieces: [].into(), cells: [].into() };
        let mut sums = Sums::new(self.plan.subject.channels.len());
        let mut end_sample = 0;
        while let Some(block) = cancel.next(&mut results)? {
            block.sums.iter().for_each(|block| sums.merge(block));
            end_sample = block.end_sample;
            fold.add(block);
            let reach = if self.is_narrow() { self.plan.subject.hop() / 2 + 1 } else { 1 };
            deliver(fold.take_before(self.plan.columns.containing(end_sample.saturating_sub(reach))), &sums);
        }
        deliver(fold.take_before(self.plan.columns.touching(&(0..end_sample)).end), &sums);
        Ok(sums)
    }

    fn is_narrow(&self) -> bool {
        self.plan.rows != Rows::None && self.plan.columns.width_samples() < self.plan.subject.hop() as f64
    }

    fn job(&self) -> Job {
        let (subject, hop) = (&self.plan.subject, self.plan.subject.hop());
        let job = if self.is_narrow() {
            subject.job(with_nearest_frames(&self.span(), hop)).with_columns(Columns::every(0, hop))
        } else if self.plan.rows == Rows::None {
            Job { work: Work::Copy, ..subject.job(self.span()) }
        } else {
            subject.job(self.span()).with_columns(self.plan.columns)
        };
        job.with_cells(self.plan.columns).with_priority(self.priority)
    }

    fn slot_of(&self, column: u64) -> u64 {
        let (samples, hop) = (self.plan.columns.samples(&(column..column + 1)), self.plan.subject.hop());
        if self.is_narrow() { (samples.start + samples.end - 1 + hop) / (2 * hop) } else { column }
    }

    fn gather(&self, done: &Done<'_>) -> Gathered {
        let Plan { subject, columns, rows } = &self.plan;
        let end_sample = done.samples().end;
        // The frame centred on the very end of the input belongs to the last column.
        let last = if self.is_narrow() { u64::MAX } else { columns.containing(end_sample.saturating_sub(1)) };
        let runs = done.runs();
        let mut pieces = Vec::new();
        for (slot, indices) in &(0..runs.len()).chunk_by(|&run| runs[run].column.min(last)) {
            let mut totals = vec![Totals::default(); subject.channels.len()];
            let mut is_outermost = false;
            for run in indices {
                is_outermost |= run == 0 || run + 1 == runs.len();
                for (total, channel) in totals.iter_mut().zip(subject.channels.clone()) {
                    total.add(done.spectra(run, channel));
                }
            }
            let is_open = is_outermost && !self.is_narrow();
            pieces.push((slot, if is_open { Piece::Open(totals) } else { Piece::closed(&totals, rows) }));
        }
        let cells =
            done.cells().map(|(cell, levels)| (cell.column, levels[subject.channels.clone()].to_vec()));
        let sums = self.with_spectrum.then(|| Sums::of(done, subject, &self.span(), columns));
        Gathered { end_sample, pieces, cells: cells.collect(), sums }
    }
}

impl Piece {
    fn closed(totals: &[Totals], rows: &Rows) -> Self {
        Self::Closed(Arc::new(Spectra::of(totals, rows)))
    }

    fn close(&mut self, rows: &Rows) -> Arc<Spectra> {
        let spectra = match self {
            Self::Open(totals) => Arc::new(Spectra::of(totals, rows)),
            Self::Closed(spectra) => spectra.clone(),
        };
        *self = Self::Closed(spectra.clone());
        spectra
    }
}

/// What has been read and is not yet part of a finished column.
struct Fold<'a> {
    order: &'a Order,
    next: u64,
    pieces: VecDeque<(u64, Piece)>,
    cells: VecDeque<(u64, Vec<Levels>)>,
}

impl Fold<'_> {
    fn add(&mut self, block: Gathered) {
        for (slot, piece) in block.pieces {
            match (self.pieces.back_mut(), &piece) {
                (Some((last, Piece::Open(totals))), Piece::Open(more)) if *last == slot => {
                    merge_totals(totals, more)
                }
                _ => self.pieces.push_back((slot, piece)),
            }
        }
        for (column, levels) in block.cells {
            match self.cells.back_mut() {
                Some((last, totals)) if *last == column => merge_levels(totals, &levels),
                _ => self.cells.push_back((column, levels)),
            }
        }
    }

    fn take_before(&mut self, end: u64) -> Vec<Column> {
        let finished = self.next..end.clamp(self.next, self.order.columns.end);
        self.next = finished.end;
        finished.map(|column| self.take(column)).collect()
    }

    fn take(&mut self, column: u64) -> Column {
        let slot = self.order.slot_of(column);
        while self.pieces.get(1).is_some_and(|(following, _)| *following <= slot) {
            self.pieces.pop_front();
        }
        while self.cells.pop_front_if(|(earlier, _)| *earlier < column).is_some() {}
        let Some((_, levels)) = self.cells.pop_front_if(|(own, _)| *own == column) else {
            return Column::default();
        };
        Column {
            spectra: self.pieces.front_mut().map(|(_, piece)| piece.close(&self.order.plan.rows)),
            levels,
        }
    }
}
