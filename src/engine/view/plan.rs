//! What a grid is computed from, and what its columns hold.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use crate::backend::Reductions;
use crate::dsp::pixels::strongest;
use crate::dsp::totals::Totals;
use crate::dsp::transform::{BinAxis, Transform};
use crate::pipeline::{Edges, Job};
use crate::signal::settings::{Analysis, Reduce};
use crate::signal::{Columns, Levels};
use crate::source::Recording;

/// Some channels of a recording under one transform.
#[derive(Clone)]
pub struct Subject {
    pub recording: Arc<dyn Recording>,
    pub channels: Range<usize>,
    pub analysis: Analysis,
    /// Made by the first job that needs it, because a long window takes a while.
    transform: Arc<OnceLock<Arc<Transform>>>,
}

impl Subject {
    pub fn new(recording: Arc<dyn Recording>, channels: Range<usize>, analysis: &Analysis) -> Self {
        // Columns hold both reductions, so a switch between them computes nothing.
        let analysis = Analysis { reduce: Reduce::default(), ..*analysis };
        Self { recording, channels, analysis, transform: Arc::default() }
    }

    pub fn bins(&self) -> BinAxis {
        self.recording.info().bin_axis(self.analysis.fft.get())
    }

    pub(super) fn hop(&self) -> u64 {
        self.analysis.hop_samples() as u64
    }

    pub(super) fn transform(&self) -> &Arc<Transform> {
        self.transform.get_or_init(|| Arc::new(Transform::of(&self.analysis)))
    }

    pub(super) fn job(&self, span: Range<u64>) -> Job {
        let transform = self.transform().clone();
        let job = Job::spectra(
            self.recording.clone(),
            span,
            Edges::Neighbours,
            transform,
            Reductions::PEAK_AND_SUM,
        );
        Job { keep_on_card: true, ..job }
    }
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        self.recording.info().id == other.recording.info().id
            && (&self.channels, self.analysis) == (&other.channels, other.analysis)
    }
}

/// How bins are gathered into the rows of a column. A row holds the strongest of its bins.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    /// No transform is made: the columns hold levels alone.
    None,
    EveryBin,
    /// A row from each of these bins up to the next.
    Between(Arc<[usize]>),
}

impl Rows {
    /// The fewest rows from which pixels over these bins can be drawn exactly.
    pub fn for_pixels(bins_under: &[Range<usize>]) -> Self {
        Self::Between(bins_under.iter().flat_map(|bins| [bins.start, bins.end]).sorted().dedup().collect())
    }

    /// The rows that hold any of these bins.
    pub fn holding(&self, bins: &Range<usize>) -> Range<usize> {
        match self {
            Self::None => 0..0,
            Self::EveryBin => bins.clone(),
            Self::Between(edges) => {
                let end = edges.partition_point(|&edge| edge < bins.end).min(edges.len().saturating_sub(1));
                edges.partition_point(|&edge| edge <= bins.start).saturating_sub(1).min(end)..end
            }
        }
    }

    fn gather(&self, powers: &[f32], rows: &mut Vec<f32>) {
        match self {
            Self::None => {}
            Self::EveryBin => rows.extend_from_slice(powers),
            Self::Between(edges) => {
                rows.extend(edges.windows(2).map(|row| strongest(&powers[row[0]..row[1]])))
            }
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Plan {
    pub subject: Subject,
    pub columns: Columns,
    pub rows: Rows,
}

/// What is known of one column. Channels count from the first one of the [`Subject`].
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// Over the frames centred in the column, or else the nearest frame.
    pub spectra: Option<Arc<Spectra>>,
    /// For each channel; empty if the samples were gone before they could be read.
    pub levels: Vec<Levels>,
}

/// The peak and the mean power of each row and channel.
#[derive(Debug, PartialEq)]
pub struct Spectra {
    pub(super) rows: usize,
    /// `[channel][peak, mean][row]`.
    pub(super) powers: Vec<f32>,
}

impl Spectra {
    pub(super) fn of(totals: &[Totals], rows: &Rows) -> Self {
        let count = totals.first().map_or(0, |first| rows.holding(&(0..first.peak.len())).len());
        let mut powers = Vec::with_capacity(2 * count * totals.len());
        for channel in totals {
            rows.gather(&channel.peak, &mut powers);
            rows.gather(&channel.mean().map(|power| power as f32).collect_vec(), &mut powers);
        }
        Self { rows: count, powers }
    }

    pub fn powers(&self, channel: usize, reduce: Reduce) -> &[f32] {
        &self.powers[(2 * channel + usize::from(reduce == Reduce::Mean)) * self.rows..][..self.rows]
    }
}
