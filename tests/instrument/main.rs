//! The measurements, against signals whose answers are known in closed form or from a standard.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code)]
mod driver;

mod bands;
mod command;
mod live;
mod loudness;
mod markers;
mod persistence;
mod scope;
mod tone;
mod traces;
mod window;

use std::f64::consts::TAU;
use std::sync::Arc;

use common::signals::{RATE, store};
use texscope::engine::instrument::{Course, Fold, Signal};
use texscope::engine::measure::{self, Measured};
use texscope::engine::task::Cancel;
use texscope::pipeline::{Pipeline, Workload};
use texscope::signal::Layout;
use texscope::signal::settings::{Backend, Measure, Measurement, PipelineSettings};
use texscope::source::{InMemory, Info, Recording};

const SECOND: usize = RATE as usize;

fn amplitude(db: f64) -> f64 {
    10f64.powf(db / 20.0)
}

fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

/// The values of a function of time, at `RATE`.
fn sampled(len: usize, value: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..len).map(|n| value(n as f64 / RATE)).collect()
}

/// A complex exponential, as I, Q, I, Q.
fn exponential(hz: f64, amplitude: f64, len: usize) -> Vec<f64> {
    let phases = sampled(len, |time_s| TAU * hz * time_s);
    phases.iter().flat_map(|phase| [amplitude * phase.cos(), amplitude * phase.sin()]).collect()
}

fn interleaved(channels: &[&[f64]]) -> Vec<f64> {
    (0..channels[0].len()).flat_map(|n| channels.iter().map(move |channel| channel[n])).collect()
}

fn recorded_at(rate_hz: f64, format: &str, channels: usize, values: &[f64]) -> Arc<dyn Recording> {
    let info = Info::new("test", Layout { format: format.parse().unwrap(), channels }, rate_hz);
    Arc::new(InMemory::new(info, store(format, values).0))
}

fn recorded(format: &str, channels: usize, values: &[f64]) -> Arc<dyn Recording> {
    recorded_at(RATE, format, channels, values)
}

fn pipeline() -> Pipeline {
    Pipeline::new(&PipelineSettings { backend: Backend::Cpu, ..Default::default() }, Workload::Open).unwrap()
}

fn measured(recording: Arc<dyn Recording>, measurement: Measurement, settings: &Measure) -> Measured {
    let span = recording.extent().samples;
    measure::start(&pipeline(), recording, span, &[measurement], settings).unwrap().finish().unwrap()
}

/// A fold over all of a recording: as a span, or as a live signal that comes so many samples at a time.
fn folded<F: Fold>(recording: &Arc<dyn Recording>, settings: F::Settings, live_step: Option<u64>) -> F {
    let (end, channels) = (recording.extent().samples.end, 0..recording.info().layout.channels);
    let course = if live_step.is_some() { Course::Live(0) } else { Course::Span(0..end) };
    let signal = Signal { pipeline: pipeline(), recording: recording.clone(), channels, course };
    let (mut fold, mut position) = (F::new(signal, settings).unwrap(), 0);
    while position < end {
        let span = position..end.min(position + live_step.unwrap_or(end));
        position = fold.advance(span, &Cancel::default()).unwrap();
    }
    fold
}
