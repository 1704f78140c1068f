//! Inputs that arrive as time passes, the generator, and playback.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

#[cfg(feature = "audio")]
mod capture;
mod generator;
mod listening;
mod loss_meter;
mod pipes;
#[cfg(feature = "audio")]
mod playback;
mod rtl_tcp;
#[cfg(feature = "audio")]
mod soak;
#[cfg_attr(not(feature = "audio"), expect(dead_code, reason = "no test starts the server"))]
mod sound_server;
mod spool;
mod window;

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use texscope::source::Recording;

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
fn values(recording: &dyn Recording, first: u64, samples: usize) -> Vec<f64> {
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
        terms.map(|(n, (x, w))| x * w * w * (TAU * (step * n as f64 + quarter)).sin()).sum()
    };
    2.0 * turned(0.0).hypot(turned(0.25)) / window.iter().map(|w| w * w).sum::<f64>()
}

fn db(amplitude: f64) -> f64 {
    20.0 * amplitude.log10()
}

/// The largest value that is left when steady tones of these frequencies are cancelled. A step leaves its own height.
fn worst_click(values: &[f64], tones_hz: &[f64]) -> f64 {
    let cancel = |values: Vec<f64>, hz: &f64| {
        let twice_cosine = 2.0 * (TAU * hz / common::signals::RATE).cos();
        values.windows(3).map(|three| three[0] - twice_cosine * three[1] + three[2]).collect()
    };
    tones_hz.iter().fold(values.to_vec(), cancel).into_iter().map(f64::abs).fold(0.0, f64::max)
}
