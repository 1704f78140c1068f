//! The spectrum of a span: the peak and mean of every bin, and the span's levels.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::Subject;
use crate::dsp::pixels::bins_under;
use crate::dsp::totals::Totals;
use crate::engine::task::Cancel;
use crate::pipeline::{Done, Pipeline, Priority};
use crate::signal::settings::Band;
use crate::signal::units::power_to_db;
use crate::signal::{Axis, Columns, Levels};

pub struct Spectrum {
    pub subject: Subject,
    pub span: Range<u64>,
    /// For each of the subject's channels; empty if there was no frame.
    pub channels: Vec<ChannelSpectrum>,
}

/// Linear power for each bin, over the frames that hang over no end or gap, or over all if every one does.
pub struct ChannelSpectrum {
    pub peak: Arc<[f32]>,
    pub mean: Arc<[f32]>,
    pub levels: Levels,
}

/// A spectrum in the making.
pub(super) struct Sums {
    whole: Vec<Totals>,
    /// The frames that serve only if there is no whole one.
    spare: Vec<Totals>,
    levels: Vec<Levels>,
}

impl Sums {
    pub fn new(channels: usize) -> Self {
        let totals = vec![Totals::default(); channels];
        Self { whole: totals.clone(), spare: totals, levels: vec![Levels::EMPTY; channels] }
    }

    /// The part of a block that lies in `span`. No run or cell may cross an end of the span.
    pub fn of(done: &Done<'_>, subject: &Subject, span: &Range<u64>, cells: &Columns) -> Self {
        let mut sums = Self::new(subject.channels.len());
        for (index, run) in done.runs().iter().enumerate() {
            let centre = (done.frames().start + run.frames.start as u64) * subject.hop();
            let totals = if run.whole && span.contains(&centre) { &mut sums.whole } else { &mut sums.spare };
            for (total, channel) in totals.iter_mut().zip(subject.channels.clone()) {
                total.add(done.spectra(index, channel));
            }
        }
        let inside = cells.touching(span);
        for (_, levels) in done.cells().filter(|(cell, _)| inside.contains(&cell.column)) {
            merge_levels(&mut sums.levels, &levels[subject.channels.clone()]);
        }
        sums
    }

    pub fn merge(&mut self, other: &Self) {
        merge_totals(&mut self.whole, &other.whole);
        merge_totals(&mut self.spare, &other.spare);
        merge_levels(&mut self.levels, &other.levels);
    }

    pub fn spectrum(&self, subject: &Subject, span: &Range<u64>) -> Spectrum {
        let totals = if self.whole.iter().any(|total| total.frames > 0) { &self.whole } else { &self.spare };
        let channel = |(total, levels): (&Totals, &Levels)| ChannelSpectrum {
            peak: total.peak.as_slice().into(),
            mean: total.mean().map(|power| power as f32).collect(),
            levels: *levels,
        };
        let channels = totals.iter().zip(&self.levels).filter(|(total, _)| total.frames > 0).map(channel);
        Spectrum { subject: subject.clone(), span: span.clone(), channels: channels.collect() }
    }
}

pub(super) fn merge_totals(totals: &mut [Totals], others: &[Totals]) {
    totals.iter_mut().zip(others).for_each(|(total, other)| total.merge(other));
}

pub(super) fn merge_levels(levels: &mut [Levels], others: &[Levels]) {
    levels.iter_mut().zip(others).for_each(|(total, other)| total.merge(other));
}

/// The span, widened so that it holds the nearest frame of each of its samples.
pub(super) fn with_nearest_frames(span: &Range<u64>, hop: u64) -> Range<u64> {
    span.start.saturating_sub(hop / 2 + 1)..span.end + hop / 2 + 1
}

impl Spectrum {
    /// That of one of the recording's channels, if it is in sight.
    pub fn channel(&self, channel: usize) -> Option<&ChannelSpectrum> {
        self.channels.get(channel.checked_sub(self.subject.channels.start)?)
    }

    /// The mean power of a channel's samples, or of the part of it that lies in a band.
    pub fn rms_dbfs(&self, channel: usize, band: Option<Band>) -> Option<f64> {
        let own = self.channel(channel)?;
        let Some(band) = band else { return Some(own.levels.rms_dbfs(self.span.end - self.span.start)) };
        let (info, bins, transform) =
            (self.subject.recording.info(), self.subject.bins(), self.subject.transform());
        let inside = bins_under(&bins, &Axis::linear(band.low_hz, band.high_hz), 1).pop()?;
        let density = |bin| {
            f64::from(own.mean[bin]) * transform.density_factor(bin, info.layout.format.iq, info.rate_hz)
        };
        Some(power_to_db(inside.map(density).sum::<f64>() * bins.step_hz))
    }

    /// Reads the span for its spectrum alone.
    pub(super) fn compute(
        pipeline: &Pipeline,
        subject: &Subject,
        span: &Range<u64>,
        priority: Priority,
        cancel: &Cancel,
    ) -> Result<Self> {
        let cells = Columns::through(span.start, span.end - span.start, 1);
        let has_frame = span.start.next_multiple_of(subject.hop()) < span.end;
        let read = if has_frame { span.clone() } else { with_nearest_frames(span, subject.hop()) };
        let job = subject.job(read).with_cells(cells).with_priority(priority);
        let (shared, inside) = (subject.clone(), span.clone());
        let mut results = pipeline.start(job, move |done| Sums::of(done, &shared, &inside, &cells))?;
        let mut sums = Sums::new(subject.channels.len());
        while let Some(block) = cancel.next(&mut results)? {
            sums.merge(&block);
        }
        Ok(sums.spectrum(subject, span))
    }
}
