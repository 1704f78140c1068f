//! The search for events in a span, for commands and the window alike.
//!
//! - Its spectra are two jobs of the pipeline, so it uses every core, or the card.
//! - Judging takes all spectra that are waiting at once, so the more it lags, the more cores it uses.
//! - It reads the span in order and keeps a bounded stretch of it, so it serves a pipe.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use crate::backend::Reductions;
use crate::dsp::events::{Burst, Column, ColumnMaker, Finder, Samples, Scale};
use crate::dsp::transform::Transform;
use crate::pipeline::{Done, Edges, Job, Next, Pipeline, Priority, Results, cores};
use crate::signal::Columns;
use crate::signal::clock::format_time;
use crate::signal::settings::{Band, FftSize, Reduce, Window};
use crate::signal::units::{format_hz, format_si, power_to_db};
use crate::source::{ENDLESS, Hold, Info, Recording, read_channel};

/// The most events of one search, shared evenly among the channels.
pub const MOST_EVENTS: usize = 100_000;
/// The figures of an event, as they are named in JSON.
pub const KEYS: &[&str] = &["channel", "start_s", "end_s", "duration_s", "low_hz", "high_hz", "peak_dbfs"];
/// How soon a search that waits for samples sees that it was cancelled.
const PATIENCE: Duration = Duration::from_millis(100);
/// The most samples, over all channels, whose spectra are judged at once if they come in smaller blocks.
const BATCH_SAMPLES: u64 = 1 << 24;

/// What a card would spare the CPU of a search, where a plain job of spectra counts as 1. The host judges the columns
/// in any case, and enough cores transform meanwhile.
pub fn transforms(info: &Info) -> f64 {
    const BOTH_SCALES: f64 = 1.5;
    /// The input's values that one core transforms while a value of a column is judged.
    const VALUES_MEANWHILE: f64 = 0.2;
    let judged_per_sample: f64 = Scale::both(info.layout, info.rate_hz)
        .iter()
        .map(|scale| scale.values() as f64 / scale.column_samples as f64)
        .sum();
    let judged_per_value = judged_per_sample / info.layout.format.parts() as f64;
    BOTH_SCALES * (1.0 - VALUES_MEANWHILE * judged_per_value * cores() as f64).max(0.0)
}

/// In the recording's time, and on the displayed axis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub channel: usize,
    #[serde(skip)]
    pub samples: Range<u64>,
    pub start_s: f64,
    pub end_s: f64,
    pub duration_s: f64,
    #[serde(flatten, serialize_with = "edges")]
    pub band: Band,
    /// Of the envelope of its own frequencies.
    pub peak_dbfs: f64,
}

impl Event {
    /// Its start and its length, for people.
    pub fn time_texts(&self) -> [String; 2] {
        [format_time(self.start_s, 1e-3), format_si(self.duration_s, "s")]
    }

    pub fn band_text(&self) -> String {
        let Band { low_hz, high_hz } = self.band;
        [low_hz, high_hz].map(|hz| format_hz(hz, (high_hz - low_hz) / 20.0)).join(" to ")
    }
}

fn edges<S: serde::Serializer>(band: &Band, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("low_hz", band.low_hz), ("high_hz", band.high_hz)])
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// By their starts.
    pub events: Vec<Event>,
    /// Set if there were more than [`MOST_EVENTS`].
    pub warning: Option<String>,
}

impl Found {
    /// A heading, and a line of text for each event.
    pub fn rows(&self) -> Vec<Vec<String>> {
        if self.events.is_empty() {
            return vec![vec!["Events".into(), "none".into()]];
        }
        let row = |(number, event): (usize, &Event)| {
            let [start, length] = event.time_texts();
            let peak = format!("{:.1} dBFS", event.peak_dbfs);
            vec![number.to_string(), event.channel.to_string(), start, length, event.band_text(), peak]
        };
        let heading = ["Event", "Channel", "Start", "Length", "Band", "Peak"].map(String::from).to_vec();
        [heading].into_iter().chain((1..).zip(&self.events).map(row)).collect()
    }
}

/// The whole frames of one block at one scale: for each channel, each run's part of a column.
struct Part {
    start: u64,
    end: u64,
    channels: Vec<Vec<Column>>,
}

/// The jobs of the short scale and the long one, and what they have brought that is yet to be judged.
struct Spectra {
    jobs: Vec<Results<Part>>,
    /// How far each job has come: to `ENDLESS` when it has finished.
    reached: [u64; 2],
    waiting: [Vec<Part>; 2],
}

impl Spectra {
    /// The sample before which all has been taken.
    fn taken(&self) -> u64 {
        self.waiting[1].first().map_or(self.reached[0].min(self.reached[1]), |part| part.start)
    }

    /// Waits a while for a block, and then collects those that are ready, until both jobs have come far `enough`.
    fn collect(&mut self, enough: u64) -> Result<()> {
        let mut patience = PATIENCE;
        loop {
            let scale = usize::from(self.reached[1] < self.reached[0]);
            self.reached[scale] = match self.jobs[scale].next_within(std::mem::take(&mut patience))? {
                Next::Pending => return Ok(()),
                Next::Finished => ENDLESS,
                Next::Block(part) => self.waiting[scale].push_mut(part).end,
            };
            if self.reached.iter().all(|&sample| sample >= enough) {
                return Ok(());
            }
        }
    }

    /// Each channel's runs at both scales, as far as the short scale has come.
    fn take(&mut self, channels: usize) -> Vec<[Vec<Vec<Column>>; 2]> {
        let mut batches = vec![[Vec::new(), Vec::new()]; channels];
        for (scale, parts) in self.waiting.iter_mut().enumerate() {
            for part in parts.extract_if(.., |part| part.end <= self.reached[0]) {
                batches.iter_mut().zip(part.channels).for_each(|(batch, runs)| batch[scale].push(runs));
            }
        }
        batches
    }
}

/// A search that has started, and holds the samples that it has yet to read.
pub struct Search {
    input: Input,
    scales: [Scale; 2],
    spectra: Spectra,
    hold: Hold,
}

impl Search {
    pub fn start(
        pipeline: &Pipeline,
        recording: Arc<dyn Recording>,
        span: Range<u64>,
        priority: Priority,
    ) -> Result<Self> {
        let hold = recording.hold(span.start);
        let scales = Scale::both(recording.info().layout, recording.info().rate_hz);
        let start = |&scale: &Scale| {
            let by_peak = scale.reduce == Reduce::Peak;
            let transform = Arc::new(Transform::new(FftSize::at_least(scale.fft), scale.hop(), Window::Hann));
            let reductions = if by_peak { Reductions::PEAK } else { Reductions::SUM };
            let job = Job::spectra(recording.clone(), span.clone(), Edges::Silence, transform, reductions)
                .with_columns(Columns::every(span.start, scale.column_samples as u64))
                .with_priority(priority);
            let maker = ColumnMaker::new(scale);
            pipeline.start(job, move |done| Part::of(done, by_peak, &maker))
        };
        let jobs = scales.iter().map(start).try_collect()?;
        let spectra = Spectra { jobs, reached: [span.start; 2], waiting: Default::default() };
        Ok(Self { input: Input { recording, span }, scales, spectra, hold })
    }

    /// Reads to the end. `progress` is told now and then how many samples are done; its error ends the work.
    pub fn finish(mut self, mut progress: impl FnMut(u64) -> Result<()>) -> Result<Found> {
        let (input, channels) = (&self.input, self.scales[0].layout.channels);
        let most = MOST_EVENTS / channels;
        let mut finders = (0..channels).map(|channel| Finder::new(self.scales, channel, most)).collect_vec();
        while let judged @ ..ENDLESS = self.spectra.taken() {
            progress(judged - input.span.start)?;
            self.hold.advance(judged.saturating_sub(Finder::memory_samples(&self.scales)));
            self.spectra.collect((judged + BATCH_SAMPLES / channels as u64).min(ENDLESS))?;
            let batches = self.spectra.take(channels);
            finders.par_iter_mut().zip(batches).for_each(|(finder, runs)| finder.add(runs, input));
        }
        // A zoom's filter rings where its input begins and ends, and that is no event.
        let ringing = if input.recording.is_filtered() { self.scales[1].fft as u64 } else { 0 };
        let mut found = Found::default();
        for (channel, finder) in finders.into_iter().enumerate() {
            let (mut bursts, has_more) = finder.finish(input);
            bursts.retain(|burst| {
                burst.samples.end > ringing && burst.samples.start + ringing < input.readable().end
            });
            found.events.extend(bursts.iter().take(most).map(|burst| input.event(channel, burst)));
            if has_more || bursts.len() > most {
                found.warning =
                    Some(format!("a channel has over {most} events, and only the first are listed"));
            }
        }
        found.events.sort_by_key(|event| event.samples.start);
        Ok(found)
    }
}

impl Part {
    fn of(done: &Done<'_>, by_peak: bool, maker: &ColumnMaker) -> Self {
        let channel = |channel: usize| {
            let whole = done.runs().iter().enumerate().filter(|(_, run)| run.whole);
            let runs = whole.map(|(index, run)| {
                let own = done.spectra(index, channel);
                (run.column, if by_peak { own.peak } else { own.sum })
            });
            maker.make(&runs.collect_vec())
        };
        let Range { start, end } = done.samples();
        Self { start, end, channels: (0..done.channels()).map(channel).collect() }
    }
}

struct Input {
    recording: Arc<dyn Recording>,
    span: Range<u64>,
}

impl Input {
    fn event(&self, channel: usize, burst: &Burst) -> Event {
        let info = self.recording.info();
        let samples = self.span.start + burst.samples.start..self.span.start + burst.samples.end;
        let center_hz = info.center_at(samples.start).filter(|_| info.layout.format.iq).unwrap_or(0.0);
        let [low_hz, high_hz] =
            [burst.band.start, burst.band.end].map(|edge| center_hz + edge * info.rate_hz);
        Event {
            channel,
            start_s: self.recording.origin_s() + samples.start as f64 / info.rate_hz,
            end_s: self.recording.origin_s() + samples.end as f64 / info.rate_hz,
            duration_s: (samples.end - samples.start) as f64 / info.rate_hz,
            samples,
            band: Band { low_hz, high_hz },
            peak_dbfs: power_to_db(burst.peak_power.into()),
        }
    }
}

impl Samples for Input {
    fn readable(&self) -> Range<u64> {
        let inside = |sample: u64| sample.clamp(self.span.start, self.span.end) - self.span.start;
        let held = self.recording.extent().samples;
        inside(held.start)..inside(held.end)
    }

    fn read(&self, channel: usize, samples: Range<u64>) -> Option<Vec<f32>> {
        let span = self.span.start + samples.start..self.span.start + samples.end;
        read_channel(&*self.recording, channel, span).ok()
    }
}
