//! The job of each feed, and the check of its answer. Rates are in samples a second.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::exact::worst_error_db;
use super::timing::{self, Probe};
use super::{Bench, RATE_HZ};
use crate::backend::{Reductions, Work};
use crate::dsp::transform::Histogram;
use crate::engine::zoom;
use crate::pipeline::{Done, Edges, Job};
use crate::signal::Columns;
use crate::signal::settings::{Backend, BlockSize, Channels, InputOptions, PipelineSettings, Reduce};
use crate::source::{self, ENDLESS, Purpose, Recording};

/// On a card, resident blocks are together too large for its cache, and each is computed this often.
const RESIDENT_BLOCK_BYTES: usize = 32 << 20;
const RESIDENT_REPEATS: usize = 64;
/// The link is at its best with long copies.
const LINK_BLOCK_BYTES: usize = 16 << 20;
const FILE_BYTES_ON_CARD: usize = 2 << 30;
const FILE_BYTES_ON_CPU: usize = 128 << 20;
const TRIP_FRAMES: u64 = 4;
const TRIPS: usize = 1000;
/// Persistence's cells. Noise never falls below them, so every bin is counted.
const LEVELS_DB: Range<f32> = -200.0..0.0;
const CELLS: [usize; 2] = [256, 1024];
const CHECKED_OUTPUTS: usize = 4;

/// A run's frames, and the last channel's spectrum over them.
type Probed = (Range<u64>, Vec<f32>);

impl Bench<'_> {
    fn is_on_card(&self) -> bool {
        self.pipeline.in_force().backend == Backend::Cuda
    }

    /// Puts the user's settings in force. A card takes blocks of `bytes` unless they name a size.
    pub fn use_blocks(&self, bytes: Option<usize>) -> Result<()> {
        let (asked, stride) =
            (&self.settings.pipeline, self.noise.info().layout.stride().next_power_of_two());
        let samples = bytes.filter(|_| self.is_on_card()).map(|bytes| BlockSize::clamped(bytes / stride));
        self.pipeline
            .configure(&PipelineSettings { block_size: asked.block_size.or(samples), ..asked.clone() })
    }

    fn job(&self, work: Work) -> Job {
        Job::new(self.noise.clone(), 0..ENDLESS, Edges::Neighbours, work)
    }

    fn overview(&self, frames_per_column: usize) -> Job {
        let is_peak = self.settings.analysis.reduce == Reduce::Peak;
        let reductions = if is_peak { Reductions::PEAK } else { Reductions::SUM };
        self.job(Work::Spectra { transform: self.transform.clone(), reductions })
            .with_columns(Columns::every(0, (frames_per_column * self.transform.hop) as u64))
    }

    fn as_resident(&self, job: Job) -> Result<Job> {
        self.use_blocks(Some(RESIDENT_BLOCK_BYTES))?;
        let repeats = if self.is_on_card() { RESIDENT_REPEATS } else { 1 };
        timing::long_enough(&self.pipeline, Job { repeats, ..job })
    }

    fn check(&mut self, probed: Vec<Option<Probed>>) -> Result<()> {
        let mut probed = probed.into_iter().flatten().peekable();
        let (frames, _) = probed.peek().context("--block-size must be at least the hop")?;
        let want = self.exact.spectrum(&self.transform, frames.clone(), self.settings.analysis.reduce);
        probed.try_for_each(|(_, got)| self.accept(worst_error_db(&got, &want)))
    }

    fn overview_rate(&mut self, job: &Job) -> Result<f64> {
        let (rate, probed) = timing::rate(&self.pipeline, job, &last_run())?;
        self.check(probed)?;
        Ok(rate)
    }

    pub fn resident(&mut self) -> Result<f64> {
        let job = self.as_resident(self.overview(self.frames_per_column))?;
        self.overview_rate(&job)
    }

    pub fn pinned(&mut self) -> Result<f64> {
        self.use_blocks(None)?;
        let job = timing::long_enough(&self.pipeline, self.overview(self.frames_per_column))?;
        self.overview_rate(&job)
    }

    /// In bytes a second, whatever the user's settings. The CPU has no link.
    pub fn link(&self) -> Result<Option<f64>> {
        if !self.is_on_card() {
            return Ok(None);
        }
        let (layout, asked) = (self.noise.info().layout, &self.settings.pipeline);
        let block_size = Some(BlockSize::clamped(LINK_BLOCK_BYTES / layout.stride().next_power_of_two()));
        self.pipeline.configure(&PipelineSettings { block_size, streams: None, ..asked.clone() })?;
        let job = timing::long_enough(&self.pipeline, self.job(Work::Copy))?;
        let (rate, _) = timing::rate(&self.pipeline, &job, &(Arc::new(|_: &Done<'_>| ()) as Probe<()>))?;
        Ok(Some(rate * (layout.stride() / layout.channels) as f64))
    }

    pub fn file(&mut self) -> Result<f64> {
        self.use_blocks(None)?;
        let recording = self.cached_file().context("cannot write a file in the temporary folder")?;
        let job =
            Job { span: recording.extent().samples, recording, ..self.overview(self.frames_per_column) };
        timing::time(&self.pipeline, job.clone(), &last_run())?;
        self.overview_rate(&job)
    }

    /// The start of the noise, in a file that has no name any more.
    fn cached_file(&self) -> Result<Arc<dyn Recording>> {
        let (layout, period) = (self.noise.info().layout, self.noise.period().unwrap_or(1));
        let (mut file, mut bytes) =
            (tempfile::NamedTempFile::new()?, vec![0; period as usize * layout.stride()]);
        self.noise.read_at(0, &mut bytes)?;
        let file_bytes = if self.is_on_card() { FILE_BYTES_ON_CARD } else { FILE_BYTES_ON_CPU };
        (0..file_bytes.div_ceil(bytes.len())).try_for_each(|_| file.write_all(&bytes))?;
        let options = InputOptions {
            format: Some(layout.format),
            rate_hz: Some(RATE_HZ),
            channels: Some(Channels::clamped(layout.channels)),
            ..Default::default()
        };
        source::open(file.path().as_os_str(), &options, Purpose::Command)
    }

    /// The median, in seconds.
    pub fn round_trip(&mut self) -> Result<f64> {
        self.use_blocks(None)?;
        let (first, probe) = (self.transform.fft.next_multiple_of(self.transform.hop) as u64, last_run());
        let job = Job { span: first..first + TRIP_FRAMES * self.transform.hop as u64, ..self.overview(1) };
        let trips = (0..TRIPS).map(|_| timing::time(&self.pipeline, job.clone(), &probe));
        let (seconds, mut probed): (Vec<f64>, Vec<_>) = trips.collect::<Result<_>>()?;
        self.check(probed.split_off(TRIPS - 1))?;
        Ok(timing::median(seconds))
    }

    /// In spectra a second.
    pub fn persistence(&mut self) -> Result<f64> {
        let (layout, [rows, columns]) = (self.noise.info().layout, CELLS);
        let bins = layout.bins(self.transform.fft);
        let columns = columns.min(bins);
        let column_of_bin = (0..bins).map(|bin| (bin * columns / bins) as u16).collect();
        let histogram =
            Histogram { low_db: LEVELS_DB.start, high_db: LEVELS_DB.end, rows, columns, column_of_bin };
        let work = Work::Persistence { transform: self.transform.clone(), histogram: Arc::new(histogram) };
        let job = self.as_resident(self.job(work))?;
        let counts_all: Probe<bool> = Arc::new(move |done| {
            let counted: u64 = done.values::<u32>().iter().map(|&count| u64::from(count)).sum();
            counted == (done.frames().end - done.frames().start) * (bins * layout.channels) as u64
        });
        let (rate, probed) = timing::rate(&self.pipeline, &job, &counts_all)?;
        ensure!(!probed.contains(&false), "persistence didn't count every bin once");
        Ok(rate / self.transform.hop as f64)
    }

    pub fn zoom(&mut self) -> Result<f64> {
        let filter = zoom::first_filter(self.noise.info(), self.settings.analysis.zoom)?;
        let job = self.as_resident(self.job(Work::Zoom(filter.clone())))?;
        let first_outputs: Probe<Probed> = Arc::new(|done| {
            let frames = done.values::<[f32; 2]>().chunks(done.channels()).take(CHECKED_OUTPUTS);
            let powers: Vec<f32> = frames.flat_map(<[_]>::last).map(|[i, q]| i * i + q * q).collect();
            (done.frames().start..done.frames().start + powers.len() as u64, powers)
        });
        let (rate, probed) = timing::rate(&self.pipeline, &job, &first_outputs)?;
        for (outputs, got) in probed {
            let want: Vec<f64> = outputs.map(|output| self.exact.filtered(&filter, output)).collect();
            self.accept(worst_error_db(&got, &want))?;
        }
        Ok(rate)
    }
}

fn last_run() -> Probe<Option<Probed>> {
    Arc::new(|done| {
        let (run, first) = (done.runs().len().checked_sub(1)?, done.frames().start);
        let (frames, spectra) = (&done.runs()[run].frames, done.spectra(run, done.channels() - 1));
        Some((first + frames.start as u64..first + frames.end as u64, [spectra.peak, spectra.sum].concat()))
    })
}
