//! Work that keeps the pipeline as busy as it can be. It is an ordinary job, whose results nobody keeps.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use strum::EnumIter;

use super::looped::Looped;
use crate::backend::{Reductions, Work};
use crate::dsp::transform::Transform;
use crate::engine::zoom;
use crate::pipeline::{Edges, Job, Pipeline, Priority, Results};
use crate::signal::settings::{Analysis, InputOptions};
use crate::signal::{Columns, Encoding, Layout, SampleFormat};
use crate::source::{ENDLESS, InMemory, Info, Reader, Recording};

pub(super) const GENERATED_NAME: &str = "generated samples";
/// As in the overview of a long recording, so that little comes back over the link.
const FRAMES_PER_COLUMN: u64 = 256;
/// Generated samples repeat this soon, so a slot that was filled once is right for every later block.
const GENERATED_PERIOD: usize = 1024;
/// How much of a recording that still grows is copied to memory: more than a CPU's cache holds.
const COPIED_BYTES: usize = 64 << 20;

/// What is done with each block of a load.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, EnumIter, strum::Display, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum LoadWork {
    /// Only bring the samples to the device
    #[strum(to_string = "Copy")]
    Copy,
    /// Window, transform, and keep the peak of each 256 frames
    #[default]
    #[strum(to_string = "FFT")]
    Fft,
    /// Mix down, filter and decimate to the band of --zoom, or to a hundredth of the rate
    #[strum(to_string = "Zoom")]
    Zoom,
}

#[derive(Clone)]
pub struct Load {
    pub work: LoadWork,
    job: Job,
}

impl Load {
    /// Noise that is in the ring's slots already, as from a digitiser that writes straight into them.
    /// It is 16-bit mono at 48 kHz, unless the options say otherwise.
    pub fn generated(options: &InputOptions, work: LoadWork, analysis: &Analysis) -> Result<Self> {
        let format = options.format.unwrap_or(SampleFormat::real(Encoding::S16));
        let format = SampleFormat { iq: format.iq || options.iq, ..format };
        let layout = Layout { format, channels: options.channels.map_or(1, |channels| channels.get()) };
        let info = Info::new(GENERATED_NAME, layout, options.rate_hz.unwrap_or(48_000.0));
        let recording = InMemory::noise(Info { center_hz: options.center_hz, ..info }, GENERATED_PERIOD);
        Self::endless(Arc::new(recording.repeated(ENDLESS)), work, analysis)
    }

    /// A span of a recording, over and over. If the recording still grows, this waits for the span's samples.
    pub fn of(
        recording: Arc<dyn Recording>,
        span: Range<u64>,
        work: LoadWork,
        analysis: &Analysis,
    ) -> Result<Self> {
        let extent = recording.extent();
        let (recording, span) = if extent.is_growing() || extent.samples.start > 0 {
            let copy = copy_to_memory(recording, span)?;
            let span = copy.extent().samples;
            (copy, span)
        } else {
            (recording, span.start..span.end.min(extent.samples.end))
        };
        ensure!(!span.is_empty(), "{} holds no samples", recording.info().name);
        Self::endless(Arc::new(Looped::new(recording, span)), work, analysis)
    }

    fn endless(recording: Arc<dyn Recording>, work: LoadWork, analysis: &Analysis) -> Result<Self> {
        let job = |work| Job::new(recording.clone(), 0..ENDLESS, Edges::Silence, work);
        let job = match work {
            LoadWork::Copy => job(Work::Copy),
            LoadWork::Zoom => job(Work::Zoom(zoom::first_filter(recording.info(), analysis.zoom)?)),
            LoadWork::Fft => {
                let transform = Arc::new(Transform::of(analysis));
                let columns = Columns::every(0, FRAMES_PER_COLUMN * transform.hop as u64);
                job(Work::Spectra { transform, reductions: Reductions::PEAK }).with_columns(columns)
            }
        };
        Ok(Self { work, job: job.with_priority(Priority::Background) })
    }

    pub fn info(&self) -> &Info {
        self.job.recording.info()
    }

    /// What is wrong with its input.
    pub fn warnings(&self) -> Vec<String> {
        self.job.recording.warnings()
    }

    /// It runs for as long as its results are read, and lets every other job go first.
    pub fn start(&self, pipeline: &Pipeline) -> Result<Results<()>> {
        pipeline.start(self.job.clone(), |_| ())
    }
}

/// Holding a live recording's samples for as long as a load runs would stop it from forgetting any.
fn copy_to_memory(recording: Arc<dyn Recording>, span: Range<u64>) -> Result<Arc<dyn Recording>> {
    let info = recording.info().clone();
    let (stride, mut bytes) = (info.layout.stride(), Vec::new());
    let mut reader = Reader::new(recording, span);
    while let room @ 1.. = (COPIED_BYTES - bytes.len()) / stride
        && let Some(more) = reader.read(room, Duration::from_millis(100))?
    {
        bytes.extend_from_slice(more);
    }
    Ok(Arc::new(InMemory::new(info, bytes)))
}
