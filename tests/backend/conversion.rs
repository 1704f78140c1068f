//! The host's conversions: stored bytes to numbers and back, and powers to decibels.

use itertools::Itertools;
use texscope::dsp::{decibels, samples};
use texscope::signal::{Layout, SampleFormat};

use crate::common::reference::assert_near;
use crate::common::signals;
use crate::formats;

/// Noise that clips at both ends.
fn loud_noise() -> Vec<f64> {
    [signals::noise(1, 5997, 0.5), vec![1.0, -1.0, 0.0]].concat()
}

#[test]
fn every_format_is_stored_to_the_nearest_code_and_clipped() {
    for name in formats() {
        let (want, _) = signals::store(&name, &loud_noise());
        let mut got = vec![0; want.len()];
        samples::encode(name.parse().unwrap(), loud_noise(), &mut got);
        assert!(got == want, "{name}");
    }
}

#[test]
fn every_format_and_channel_reads_back_exactly() {
    for name in formats() {
        let ((bytes, want), format): (_, SampleFormat) =
            (signals::store(&name, &loud_noise()), name.parse().unwrap());
        let mut all = vec![0f64; want.len()];
        assert_eq!(samples::decode(format, &bytes, &mut all), 0);
        assert!(all == want, "{name}");

        let mut last = vec![0f32; want.len() / 3];
        samples::decode_channel(Layout { format, channels: 3 }, 2, &bytes, &mut last);
        let want = want.chunks(format.parts()).skip(2).step_by(3).flatten().map(|&value| value as f32);
        assert!(last == want.collect_vec(), "{name}");
    }
}

#[test]
fn decibels_are_within_a_ten_thousandth() {
    let powers =
        (1.0001e-30f32.to_bits()..f32::MAX.to_bits()).step_by(4099).map(f32::from_bits).collect_vec();
    let mut got = vec![0.0; powers.len()];
    decibels::from_powers(&powers, &mut got);
    for (got, power) in got.into_iter().zip(powers) {
        assert_near(got.into(), 10.0 * f64::from(power).log10(), 1e-4);
    }
}

#[test]
fn silence_reads_the_floor_and_full_scale_reads_zero() {
    let mut got = [1.0; 5];
    decibels::from_powers(&[0.0, 1e-30, 1e-44, f32::NAN, 1.0], &mut got);
    assert_eq!(got, [-300.0, -300.0, -300.0, -300.0, 0.0]);
}
