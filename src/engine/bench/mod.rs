//! The speed of the pipeline that users get, from each kind of feed. Every timed run's answer is checked.

mod exact;
mod feeds;
mod redraw;
mod timing;

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::exact::Exact;
use crate::dsp::transform::Transform;
use crate::pipeline::{Pipeline, Workload};
use crate::signal::Layout;
use crate::signal::settings::{Backend, Settings};
use crate::source::{ENDLESS, InMemory, Info, Recording};

const RATE_HZ: f64 = 48_000.0;
/// The noise repeats this soon, so a slot that was filled once is right for every later block.
const PERIOD_BYTES: usize = 128 << 10;
/// The documented accuracy.
const MAX_ERROR_DB: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Feed {
    /// From samples in the streams' buffers to columns on the device
    Resident,
    /// From the ring's slots to columns on the host, and the link alone
    Pinned,
    /// From a cached file to columns on the host
    File,
    /// Four frames, there and back
    RoundTrip,
    /// Resident samples to the persistence view's counts
    Persistence,
    /// Resident samples through the filter of --zoom, or of a hundredth of the rate
    Zoom,
    /// The window's overview of 4 GB that it has read before, at a new FFT size
    Redraw,
}

#[derive(Serialize)]
pub struct Report {
    pub backend: Backend,
    pub devices: Vec<String>,
    pub streams: usize,
    pub fft: usize,
    pub hop: usize,
    pub format: String,
    pub channels: usize,
    pub frames_per_column: usize,
    #[serde(flatten)]
    pub figures: Figures,
    pub warnings: Vec<String>,
}

/// Samples are counted over all channels. What wasn't measured is None.
#[derive(Default, Serialize)]
pub struct Figures {
    pub resident_gsps: Option<f64>,
    pub pinned_gsps: Option<f64>,
    pub link_gbps: Option<f64>,
    pub file_gsps: Option<f64>,
    pub round_trip_us: Option<f64>,
    pub persistence_spectra_per_s: Option<f64>,
    pub zoom_gsps: Option<f64>,
    pub redraw_ms: Option<f64>,
    pub worst_error_db: f64,
}

/// What all feeds share.
struct Bench<'a> {
    pipeline: Pipeline,
    settings: &'a Settings,
    transform: Arc<Transform>,
    frames_per_column: usize,
    /// Endless.
    noise: Arc<dyn Recording>,
    exact: Exact,
    worst_error_db: f64,
}

impl Bench<'_> {
    /// A figure is worth nothing if the answer was wrong.
    fn accept(&mut self, error_db: f64) -> Result<()> {
        ensure!(error_db <= MAX_ERROR_DB, "a result is {error_db} dB from float64");
        self.worst_error_db = self.worst_error_db.max(error_db);
        Ok(())
    }
}

/// `progress` is called after each feed.
pub fn run(
    settings: &Settings,
    layout: Layout,
    frames_per_column: usize,
    feeds: &[Feed],
    mut progress: impl FnMut(),
) -> Result<Report> {
    let transform = Arc::new(Transform::of(&settings.analysis));
    let period = (PERIOD_BYTES / layout.stride().next_power_of_two()).max(2 * transform.fft);
    let noise = Arc::new(InMemory::noise(Info::new("noise", layout, RATE_HZ), period).repeated(ENDLESS));
    let mut bench = Bench {
        pipeline: Pipeline::new(&settings.pipeline, Workload::Open)?,
        exact: Exact::of(&*noise, period)?,
        worst_error_db: 0.0,
        settings,
        transform,
        frames_per_column,
        noise,
    };
    let mut figures = Figures::default();
    for feed in feeds {
        match feed {
            Feed::Resident => figures.resident_gsps = Some(bench.resident()? / 1e9),
            Feed::Pinned => {
                figures.pinned_gsps = Some(bench.pinned()? / 1e9);
                figures.link_gbps = bench.link()?.map(|bytes_per_s| bytes_per_s / 1e9);
            }
            Feed::File => figures.file_gsps = Some(bench.file()? / 1e9),
            Feed::RoundTrip => figures.round_trip_us = Some(bench.round_trip()? * 1e6),
            Feed::Persistence => figures.persistence_spectra_per_s = Some(bench.persistence()?),
            Feed::Zoom => figures.zoom_gsps = Some(bench.zoom()? / 1e9),
            Feed::Redraw => figures.redraw_ms = Some(bench.redraw()? * 1e3),
        }
        progress();
    }
    let in_force = bench.pipeline.in_force();
    Ok(Report {
        backend: in_force.backend,
        devices: in_force.devices,
        streams: in_force.streams,
        fft: bench.transform.fft,
        hop: bench.transform.hop,
        format: layout.format.to_string(),
        channels: layout.channels,
        frames_per_column,
        figures: Figures { worst_error_db: bench.worst_error_db, ..figures },
        warnings: in_force.fallback.into_iter().chain(settings.analysis.warning()).collect(),
    })
}
