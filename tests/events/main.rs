//! Events: what is found and what isn't, in commands and in the window.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

mod command;
mod found;
mod steady;
mod window;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use texscope::engine::events::{Event, Search};
use texscope::pipeline::{Pipeline, Priority, Workload};
use texscope::signal::settings::{Backend, PipelineSettings};
use texscope::source::{ENDLESS, Recording};

use crate::common::signals::{self, RATE};

fn samples(seconds: f64) -> usize {
    (seconds * RATE).round() as usize
}

fn events_with(settings: PipelineSettings, recording: Arc<dyn Recording>) -> Vec<Event> {
    let pipeline =
        Pipeline::new(&PipelineSettings { backend: Backend::Cpu, ..settings }, Workload::Open).unwrap();
    let search = Search::start(&pipeline, recording, 0..ENDLESS, Priority::Foreground).unwrap();
    search.finish(|_| Ok(())).unwrap().events
}

fn events_of(format: &str, values: &[f64]) -> Vec<Event> {
    events_with(PipelineSettings::default(), signals::recording(format, 1, values).0)
}

/// A 1 kHz tone at -20 dBFS over quiet noise.
fn background(seconds: f64) -> Vec<f64> {
    signals::mix(&signals::noise(1, samples(seconds), 3e-4), &signals::sine(1000.0, 0.1, samples(seconds)))
}

/// Adds a tone that begins and ends abruptly.
fn add_tone(values: &mut [f64], start_s: f64, seconds: f64, hz: f64, amplitude: f64) {
    let tone = signals::sine(hz, amplitude, samples(seconds));
    values[samples(start_s)..].iter_mut().zip(tone).for_each(|(value, more)| *value += more);
}

/// Adds 2 ms of a tone under a Hann window, with its peak at -6 dBFS.
fn add_click(values: &mut [f64], start_s: f64, hz: f64) {
    for (n, value) in values[samples(start_s)..][..96].iter_mut().enumerate() {
        *value += 0.5 * (PI * n as f64 / 96.0).sin().powi(2) * (TAU * hz * n as f64 / RATE).cos();
    }
}

/// Ten seconds with clicks at 2, 5 and 8 s.
fn three_clicks() -> Vec<f64> {
    let mut values = background(10.0);
    [2.0, 5.0, 8.0].into_iter().for_each(|start_s| add_click(&mut values, start_s, 9000.0));
    values
}
