//! The measurements, for commands and the window alike.
//!
//! - They read a span once and in order, beside any other job, so one pass serves a pipe.
//! - Each runs on threads of its own, and none changes with `--fft`, `--window` or the pipeline's settings.
//! - Memory doesn't grow with the span, but for the 0.3 MB an hour that exact loudness gating takes.

mod figures;
mod folds;
mod ongoing;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
pub use figures::{Figure, Key, Table, keys};
use folds::Fold;
use itertools::Itertools;
pub use ongoing::{Ongoing, read};
use parking_lot::Mutex;

use super::events::{self, Found, Search};
use crate::dsp::bands::Bands;
use crate::dsp::loudness::Loudness;
use crate::dsp::meter::Meter;
use crate::dsp::tone::Tone;
use crate::pipeline::{Pipeline, Priority};
use crate::signal::Reading;
use crate::signal::settings::{Measure, Measurement};
use crate::source::{Info, Reader, Recording};

/// The bytes read at a time: few enough to stay in the cache while each channel is taken from them.
const READ_BYTES: usize = 128 << 10;
/// How soon a measurement that waits for samples sees that it was cancelled.
const PATIENCE: Duration = Duration::from_millis(100);

/// What was asked for is `Some`.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub channels: Vec<Channel>,
    pub loudness: Option<Reading<Loudness>>,
    pub true_peak_dbtp: Option<f64>,
    pub events: Option<Found>,
}

impl Measured {
    fn nothing(channels: usize) -> Self {
        Self { channels: vec![Channel::default(); channels], ..Default::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Channel {
    /// On the displayed axis, and in the recording's time.
    pub tone: Option<Reading<Tone>>,
    pub bands: Option<Reading<Bands>>,
    pub meter: Option<Meter>,
}

/// Measurements under way. Dropping this cancels them.
pub struct Running {
    threads: Vec<JoinHandle<Result<()>>>,
    measured: Arc<Mutex<Measured>>,
    cancelled: Arc<AtomicBool>,
}

/// What a card would spare the CPU of these measurements, where a plain job of spectra counts as 1.
pub fn transforms(measurements: &[Measurement], info: &Info) -> f64 {
    if measurements.contains(&Measurement::Events) { events::transforms(info) } else { 0.0 }
}

/// Starts measuring a span. Its samples are held from the moment that this returns.
pub fn start(
    pipeline: &Pipeline,
    recording: Arc<dyn Recording>,
    span: Range<u64>,
    measurements: &[Measurement],
    settings: &Measure,
) -> Result<Running> {
    let info = recording.info();
    let _held_for_all = recording.hold(span.start);
    let mut measured = Measured::nothing(info.layout.channels);
    let mut folds = Vec::new();
    for &measurement in measurements.iter().unique() {
        folds.extend(folds::of(measurement, &*recording, &span, settings, &mut measured)?);
    }
    let mut running =
        Running { threads: Vec::new(), measured: Arc::new(Mutex::new(measured)), cancelled: Arc::default() };
    let most_samples = READ_BYTES.div_ceil(info.layout.stride());
    for fold in folds {
        let reader = Reader::new(recording.clone(), span.clone());
        let (measured, cancelled) = (running.measured.clone(), running.cancelled.clone());
        let thread = std::thread::Builder::new().name("measure".into());
        let thread = thread.spawn(move || run(fold, reader, most_samples, &measured, &cancelled));
        running.threads.push(thread.context("cannot start a thread for the measurements")?);
    }
    if measurements.contains(&Measurement::Events) {
        running.search(Search::start(pipeline, recording, span, Priority::Foreground)?)?;
    }
    Ok(running)
}

fn run(
    mut fold: Box<dyn Fold>,
    mut reader: Reader,
    most_samples: usize,
    measured: &Mutex<Measured>,
    cancelled: &AtomicBool,
) -> Result<()> {
    while let Some(bytes) = reader.read(most_samples, PATIENCE)? {
        if cancelled.load(Ordering::Relaxed) {
            return Ok(());
        }
        fold.add(bytes);
    }
    fold.report(measured);
    Ok(())
}

impl Running {
    fn search(&mut self, search: Search) -> Result<()> {
        let (measured, cancelled) = (self.measured.clone(), self.cancelled.clone());
        let thread = std::thread::Builder::new().name("events".into()).spawn(move || {
            let found =
                search.finish(|_| (!cancelled.load(Ordering::Relaxed)).then_some(()).context("cancelled"))?;
            measured.lock().events = Some(found);
            Ok(())
        });
        self.threads.push(thread.context("cannot start a thread for the events")?);
        Ok(())
    }

    /// Whether [`Running::finish`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.threads.iter().all(JoinHandle::is_finished)
    }

    /// Waits for the end of the span.
    pub fn finish(mut self) -> Result<Measured> {
        for thread in self.threads.drain(..) {
            thread.join().map_err(|_| anyhow!("a measurement failed"))??;
        }
        Ok(std::mem::take(&mut self.measured.lock()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
