//! What is steady gives no events.

use std::f64::consts::TAU;

use crate::common::signals::{self, RATE};
use crate::{background, events_of, samples};

#[track_caller]
fn assert_none(what: &str, format: &str, values: &[f64]) {
    assert_eq!(events_of(format, values), [], "{what}, {format}, {} values", values.len());
}

/// Noise through a resonance at `hz`, which is as wide as `damping` is large.
fn resonant(seed: u64, len: usize, hz: f64, damping: f64) -> Vec<f64> {
    let (radius, mut state) = (1.0 - damping, (0.0, 0.0));
    let (sin, cos) = (TAU * hz / RATE).sin_cos();
    let next = |push: f64| {
        state = (radius * (state.0 * cos - state.1 * sin) + push, radius * (state.0 * sin + state.1 * cos));
        state.0
    };
    let settling = (5.0 / damping) as usize;
    signals::noise(seed, settling + len, 0.1 * damping.sqrt()).into_iter().map(next).skip(settling).collect()
}

#[test]
fn noise_of_any_colour_and_length_gives_none() {
    for (seed, seconds) in (0..).zip([0.001, 0.05, 0.08, 0.2, 0.5, 0.7, 1.0, 2.0, 3.0, 6.0, 15.0, 100.0]) {
        let len = 2 * samples(seconds / 2.0);
        for format in ["s16", "cs8"] {
            assert_none("white", format, &signals::noise(seed, len, 0.1));
        }
        assert_none("brown", "f32", &resonant(seed, len, 0.0, 1e-3));
        assert_none("narrow", "s24", &resonant(seed, len, 3000.0, 3e-3));
    }
}

#[test]
fn tones_give_none() {
    let len = samples(8.0);
    assert_none("a tone in noise", "s16", &background(8.0));
    for (format, hz) in
        itertools::iproduct!(["u8", "s16", "f32", "f64"], [3.0, 50.0, 997.0, 1500.0, 12000.01])
    {
        assert_none(&format!("{hz} Hz"), format, &signals::sine(hz, 0.9, len));
    }
    assert_none(
        "beats",
        "s16",
        &signals::mix(&signals::sine(440.0, 0.3, len), &signals::sine(441.5, 0.3, len)),
    );
    let buzz: Vec<_> = (0..len).map(|n| if n % 960 < 480 { 0.3 } else { -0.3 }).collect();
    assert_none("mains buzz", "s16", &signals::mix(&buzz, &signals::noise(1, len, 1e-4)));
    assert_none("silence", "f32", &vec![0.0; len]);
    assert_none("an offset", "s16", &vec![0.25; len]);
}

#[test]
fn noise_that_becomes_louder_and_stays_so_is_a_new_background() {
    let values = [signals::noise(1, samples(50.3), 0.003), signals::noise(2, samples(50.0), 0.1)].concat();
    assert_none("a step", "s16", &values);
}
