//! Inputs that arrive as time passes, the generator, and playback.

#[path = "../common/mod.rs"]
mod common;

mod generator;
mod spool;

use std::time::{Duration, Instant};

/// Waits for something that must happen, with all the patience that a loaded machine needs.
#[track_caller]
fn until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The values of some samples, with channels interleaved.
fn values(recording: &dyn texscope::source::Recording, first: u64, samples: usize) -> Vec<f64> {
    let layout = recording.info().layout;
    let mut bytes = vec![0; samples * layout.stride()];
    recording.read_at(first, &mut bytes).unwrap();
    let mut values = vec![0.0; bytes.len() / layout.format.encoding.bytes()];
    texscope::dsp::samples::decode(layout.format, &bytes, &mut values);
    values
}

/// The amplitude of the sine in `values` that turns `step` times for each sample.
fn amplitude(values: &[f64], step: f64) -> f64 {
    let window = common::reference::hann(values.len());
    let turned = |quarter: f64| -> f64 {
        let terms = values.iter().zip(&window).enumerate();
        terms.map(|(n, (x, w))| x * w * w * (std::f64::consts::TAU * (step * n as f64 + quarter)).sin()).sum()
    };
    2.0 * turned(0.0).hypot(turned(0.25)) / window.iter().map(|w| w * w).sum::<f64>()
}

fn db(amplitude: f64) -> f64 {
    20.0 * amplitude.log10()
}
