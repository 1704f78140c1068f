//! How often each level occurs.

use texscope::engine::instrument::Fold;
use texscope::engine::instrument::persistence::{Persistence, Settings};
use texscope::engine::instrument::shades::ONE_HIT;
use texscope::signal::Axis;
use texscope::signal::settings::{Analysis, DbRange, Decay};

use super::common::reference::assert_near;
use super::common::signals::{RATE, noise, sine};
use super::{SECOND, amplitude, decibels, folded, recorded};

/// FFT 64 with a pixel for each bin, and a row for each decibel from -120.
fn counted(values: &[f64], decay: &str, live_step: Option<u64>) -> Persistence {
    let settings = Settings {
        analysis: Analysis { fft: "64".parse().unwrap(), ..Analysis::default() },
        frequencies: Axis::linear(-375.0, RATE / 2.0 + 375.0),
        levels: DbRange::default(),
        pixels: [33, 120],
        decay: decay.parse::<Decay>().unwrap(),
    };
    folded(&recorded("f32", 1, values), settings, live_step)
}

fn share(counts: &Persistence, bin: usize, db: f64) -> f64 {
    counts.shares(0, bin).nth((db + 120.0) as usize).unwrap()
}

/// A tone in bin 8 at one level and then at another.
fn two_levels(first: usize, second: usize) -> Vec<f64> {
    [sine(6000.0, amplitude(-10.5), first), sine(6000.0, amplitude(-40.5), second)].concat()
}

#[test]
fn a_keyed_tone_shares_its_time_between_two_levels() {
    for live_step in [None, Some(1234)] {
        let counts = counted(&two_levels(SECOND, 3 * SECOND), "never", live_step);
        assert_eq!(counts.shown().frames, ((4 * SECOND - 64) / 16 + 1) as f64);
        assert_near(share(&counts, 8, -10.5), 0.25, 3e-4);
        assert_near(share(&counts, 8, -40.5), 0.75, 3e-4);
        // A Hann window puts half the amplitude in each neighbour.
        assert_near(share(&counts, 9, -46.52), 0.75, 3e-4);
        assert_near(counts.shown().channels[0].share_at([8.5 / 33.0, 109.5 / 120.0]), 0.25, 0.01);
    }
}

#[test]
fn the_power_of_noise_in_a_bin_is_distributed_exponentially() {
    let counts = counted(&noise(1, 20 * SECOND, 0.01), "never", None);
    let mean_db = -40.0 + decibels(4.0 * 1.5 / 64.0);
    let above = |db: f64| (-10f64.powf((db - mean_db) / 10.0)).exp();
    for db in (-75..-42).map(f64::from) {
        let got = (3..30).map(|bin| share(&counts, bin, db + 0.5)).sum::<f64>() / 27.0;
        assert_near(got, above(db) - above(db + 1.0), 0.001);
    }
}

#[test]
fn one_short_dip_under_a_steady_tone_is_seen() {
    let values = [two_levels(10 * SECOND, 64), two_levels(10 * SECOND, 0)].concat();
    let picture = counted(&values, "auto", None).shown();
    let shade = |db: f64| picture.channels[0].shades[(-db) as usize * 33 + 8];
    assert_eq!([shade(-10.5), shade(-40.5), shade(-50.5)], [255, ONE_HIT, 0]);
}

#[test]
fn what_is_over_fades_with_the_decay() {
    for live_step in [None, Some(2400)] {
        let counts = counted(&two_levels(20 * SECOND, SECOND), "0.5", live_step);
        assert_near(share(&counts, 8, -10.5), (-2f64).exp(), 0.002);
    }
}
