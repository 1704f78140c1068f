//! From runs to a spectrogram's columns in decibels.
//!
//! A column that lies within one block is finished by the worker that computed the block. Only the two at a
//! block's ends are left to the job's reader.

use std::io;

use crate::dsp::decibels;
use crate::dsp::totals::Totals;
use crate::output::{NpyWriter, Staged};
use crate::pipeline::Done;
use crate::signal::settings::Reduce;

/// How frames become columns.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    pub frames_per_column: u64,
    pub reduce: Reduce,
}

/// One block's share of the columns. A part of a column has totals for each channel, or is empty.
#[derive(Default)]
pub struct Share {
    /// More of the column that an earlier block began.
    continued: Vec<Totals>,
    /// `[column][channel][bin]`
    finished_db: Vec<f32>,
    /// The start of a column that a later block may continue.
    begun: Vec<Totals>,
}

impl Reduction {
    pub fn share_of(self, done: &Done<'_>) -> Share {
        let (mut share, mut first_run, frames) = (Share::default(), 0, done.frames());
        share.finished_db.reserve(done.values::<f32>().len());
        for runs in done.runs().chunk_by(|run, next| run.column == next.column) {
            let indices = first_run..first_run + runs.len();
            first_run = indices.end;
            let totals = || {
                let mut channels = vec![Totals::default(); done.channels()];
                for (channel, totals) in channels.iter_mut().enumerate() {
                    indices.clone().for_each(|run| totals.add(done.spectra(run, channel)));
                }
                channels
            };
            let first_frame = runs[0].column * self.frames_per_column;
            if first_frame < frames.start {
                share.continued = totals();
            } else if first_frame + self.frames_per_column > frames.end {
                share.begun = totals();
            } else if runs.len() == 1 && self.reduce == Reduce::Peak {
                for channel in 0..done.channels() {
                    append_db(done.spectra(indices.start, channel).peak, &mut share.finished_db);
                }
            } else {
                self.finish(&totals(), &mut share.finished_db);
            }
        }
        share
    }

    fn finish(self, channels: &[Totals], levels_db: &mut Vec<f32>) {
        for totals in channels {
            match self.reduce {
                Reduce::Peak => append_db(&totals.peak, levels_db),
                Reduce::Mean => {
                    append_db(&totals.mean().map(|mean| mean as f32).collect::<Vec<_>>(), levels_db);
                }
            }
        }
    }
}

fn append_db(powers: &[f32], levels_db: &mut Vec<f32>) {
    let start = levels_db.len();
    levels_db.resize(start + powers.len(), 0.0);
    decibels::from_powers(powers, &mut levels_db[start..]);
}

/// Takes the shares of a job's blocks in order, and writes each column once it is finished.
pub struct ColumnWriter {
    reduction: Reduction,
    file: NpyWriter,
    open: Vec<Totals>,
}

impl ColumnWriter {
    pub fn new(reduction: Reduction, file: NpyWriter) -> Self {
        Self { reduction, file, open: Vec::new() }
    }

    pub fn push(&mut self, share: Share) -> io::Result<()> {
        self.open.iter_mut().zip(&share.continued).for_each(|(totals, more)| totals.merge(more));
        if !share.finished_db.is_empty() || !share.begun.is_empty() {
            self.write_open_column()?;
            self.file.append(&share.finished_db)?;
            self.open = share.begun;
        }
        Ok(())
    }

    fn write_open_column(&mut self) -> io::Result<()> {
        let mut levels_db = Vec::new();
        self.reduction.finish(&self.open, &mut levels_db);
        self.file.append(&levels_db)
    }

    /// Returns the file, ready to be committed.
    pub fn finish(mut self) -> io::Result<Staged> {
        self.write_open_column()?;
        self.file.finish()
    }
}
