//! The averages and holds of the spectrum, over every frame that hangs over no end or gap.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::{Course, Fold, Signal};
use crate::backend::Reductions;
use crate::dsp::totals::Totals;
use crate::dsp::transform::{BinAxis, Transform};
use crate::engine::task::Cancel;
use crate::pipeline::{Done, Edges, Job};
use crate::signal::Columns;
use crate::signal::settings::{Analysis, Period, Trace};

/// The exponential average weighs frames in runs of this part of its time constant, which errs by 0.07 dB at most.
const RUNS_PER_TIME_CONSTANT: f64 = 32.0;
/// A frame this many time constants old is 200 dB down, and left out of the exponential average.
const MEMORY_TIME_CONSTANTS: f64 = 46.0;

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub analysis: Analysis,
    /// Of the exponential average, if that is wanted.
    pub time_constant: Option<Period>,
}

pub struct Holds {
    signal: Signal,
    transform: Arc<Transform>,
    time_constant_samples: Option<f64>,
    sums: Sums,
}

/// Linear powers for each bin of each channel in sight.
pub struct Held {
    pub bins: BinAxis,
    pub frames: u64,
    /// Each with its channel.
    pub traces: Vec<(Trace, usize, Arc<[f32]>)>,
}

struct Sums {
    totals: Vec<Totals>,
    /// The powers, and the number of frames, each weighted by its age at `end`.
    faded: Vec<Vec<f64>>,
    faded_frames: f64,
    end: u64,
}

impl Sums {
    fn new(channels: usize, end: u64) -> Self {
        Self {
            totals: vec![Totals::default(); channels],
            faded: vec![Vec::new(); channels],
            faded_frames: 0.0,
            end,
        }
    }

    fn of(done: &Done<'_>, channels: Range<usize>, hop: usize, time_constant: Option<f64>) -> Self {
        let last_frame = done.frames().end.saturating_sub(1);
        let mut sums = Self::new(channels.len(), last_frame * hop as u64);
        for (index, run) in done.runs().iter().enumerate().filter(|(_, run)| run.whole) {
            let middle = done.frames().start as f64 + (run.frames.start + run.frames.end - 1) as f64 / 2.0;
            let weight =
                time_constant.map(|samples| ((middle - last_frame as f64) * hop as f64 / samples).exp());
            sums.faded_frames += weight.unwrap_or(0.0) * run.frames.len() as f64;
            for ((total, faded), channel) in sums.totals.iter_mut().zip(&mut sums.faded).zip(channels.clone())
            {
                let spectra = done.spectra(index, channel);
                total.add(spectra);
                weight.into_iter().for_each(|weight| blend(faded, 1.0, spectra.sum, weight));
            }
        }
        sums
    }

    fn append(&mut self, later: &Self, time_constant: Option<f64>) {
        self.totals.iter_mut().zip(&later.totals).for_each(|(total, later)| total.merge(later));
        if let Some(samples) = time_constant.filter(|_| later.faded_frames > 0.0) {
            let kept = (-(later.end.saturating_sub(self.end) as f64) / samples).exp();
            self.faded.iter_mut().zip(&later.faded).for_each(|(own, later)| blend(own, kept, later, 1.0));
            (self.faded_frames, self.end) = (self.faded_frames * kept + later.faded_frames, later.end);
        }
    }
}

fn blend<T: Copy + Into<f64>>(sums: &mut Vec<f64>, kept: f64, powers: &[T], weight: f64) {
    sums.resize(powers.len(), 0.0);
    sums.iter_mut().zip(powers).for_each(|(sum, &power)| *sum = *sum * kept + power.into() * weight);
}

impl Fold for Holds {
    type Settings = Settings;
    type Shown = Held;

    fn period_s(_: &Settings) -> f64 {
        1.0 / 15.0
    }

    fn lookahead_samples(settings: &Settings) -> u64 {
        settings.analysis.fft.get() as u64 / 2
    }

    fn new(signal: Signal, settings: Settings) -> Result<Self> {
        let transform = Arc::new(Transform::of(&settings.analysis));
        let in_samples = |period: Period| (period.get() * signal.rate_hz()).max(transform.hop as f64 / 16.0);
        let time_constant_samples = settings.time_constant.map(in_samples);
        Ok(Self { sums: Sums::new(signal.channels.len(), 0), signal, transform, time_constant_samples })
    }

    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64> {
        let (mut step, fft) = (self.signal.step(&span), self.transform.fft as u64);
        let mut time_constant = self.time_constant_samples;
        if let (Course::Span(whole), Some(samples)) = (&self.signal.course, time_constant) {
            let remembered = whole.end.saturating_sub((MEMORY_TIME_CONSTANTS * samples) as u64 + 2 * fft);
            if step.start < remembered {
                (step.end, time_constant) = (step.end.min(remembered), None);
            }
        }
        let recording = self.signal.recording.clone();
        let mut job =
            Job::spectra(recording, step.clone(), Edges::Neighbours, self.transform.clone(), Reductions::ALL);
        job.columns =
            time_constant.map(|samples| Columns::every(0, (samples / RUNS_PER_TIME_CONSTANT) as u64));
        let (channels, hop) = (self.signal.channels.clone(), self.transform.hop);
        let gather = move |done: &Done<'_>| Sums::of(done, channels.clone(), hop, time_constant);
        let mut results = self.signal.pipeline.start(job, gather)?;
        while let Some(block) = cancel.next(&mut results)? {
            self.sums.append(&block, time_constant);
        }
        Ok(step.end)
    }

    fn shown(&self) -> Held {
        let Sums { totals, faded, faded_frames, .. } = &self.sums;
        let mut traces = Vec::new();
        for ((total, faded), channel) in totals.iter().zip(faded).zip(self.signal.channels.clone()) {
            let all: [(Trace, Arc<[f32]>); 4] = [
                (Trace::Average, total.mean().map(|power| power as f32).collect()),
                (Trace::Exponential, faded.iter().map(|sum| (sum / faded_frames) as f32).collect()),
                (Trace::PeakHold, total.peak.as_slice().into()),
                (Trace::MinHold, total.min.as_slice().into()),
            ];
            let filled = all.into_iter().filter(|(_, powers)| !powers.is_empty());
            traces.extend(filled.map(|(trace, powers)| (trace, channel, powers)));
        }
        let bins = self.signal.recording.info().bin_axis(self.transform.fft);
        Held { bins, frames: totals.first().map_or(0, |total| total.frames), traces }
    }
}
