//! The cases of EBU Tech 3341 and 3342, each within the tolerance that they state.

use std::f64::consts::TAU;

use texscope::dsp::loudness::Loudness;
use texscope::engine::instrument::Fold;
use texscope::engine::instrument::readings::{Readings, Settings};
use texscope::engine::measure::Ongoing;
use texscope::engine::task::Cancel;
use texscope::signal::settings::{Measure, Measurement};

use super::common::reference::assert_near;
use super::common::signals::{RATE, sine};
use super::{SECOND, amplitude, exponential, folded, interleaved, measured, recorded, recorded_at};

const SILENCE: f64 = f64::NEG_INFINITY;

/// A sine of 1 kHz that goes through steps of so many seconds at a peak level.
fn steps(steps: &[(f64, f64)]) -> Vec<f64> {
    let gains = steps
        .iter()
        .flat_map(|&(seconds, db)| std::iter::repeat_n(amplitude(db), (seconds * RATE).round() as usize));
    gains.zip(sine(1000.0, 1.0, 48).iter().cycle()).map(|(gain, value)| gain * value).collect()
}

fn of_channels(channels: &[&[f64]]) -> Loudness {
    let recording = recorded("f32", channels.len(), &interleaved(channels));
    measured(recording, Measurement::Loudness, &Measure::default()).loudness.unwrap().unwrap()
}

fn of_stereo(levels: &[(f64, f64)]) -> Loudness {
    of_channels(&[&steps(levels)[..]; 2])
}

/// What a meter shows every 70 ms, from a time on.
fn shown_from(first_s: f64, levels: &[(f64, f64)]) -> Vec<Loudness> {
    let recording = recorded("f32", 2, &interleaved(&[&steps(levels)[..]; 2]));
    let mut meter = Ongoing::new(recording.clone(), Measurement::Loudness).unwrap().unwrap();
    let ends: Vec<u64> = [0]
        .into_iter()
        .chain(((first_s * RATE) as u64..recording.extent().samples.end).step_by(3360))
        .collect();
    ends.windows(2)
        .map(|ends| meter.add(ends[0]..ends[1], &Cancel::default()).unwrap().loudness.unwrap().unwrap())
        .collect()
}

#[test]
fn cases_1_and_2_a_steady_sine() {
    for db in [-23.0, -33.0] {
        let got = of_stereo(&[(20.0, db)]);
        for lufs in [got.momentary_lufs, got.short_term_lufs, got.integrated_lufs] {
            assert_near(lufs.unwrap(), db, 0.1);
        }
    }
}

#[test]
fn cases_3_to_5_the_gates() {
    let third = [(10.0, -36.0), (60.0, -23.0), (10.0, -36.0)];
    let fourth = [&[(10.0, -72.0)], &third[..], &[(10.0, -72.0)]].concat();
    for levels in [&third[..], &fourth, &[(20.0, -26.0), (20.1, -20.0), (20.0, -26.0)]] {
        assert_near(of_stereo(levels).integrated_lufs.unwrap(), -23.0, 0.1);
    }
}

#[test]
fn case_6_five_channels_and_an_lfe_that_is_left_out() {
    let [front, centre, surround, lfe] = [-28.0, -24.0, -30.0, -6.0].map(|db| steps(&[(20.0, db)]));
    assert_near(
        of_channels(&[&front, &front, &centre, &surround, &surround]).integrated_lufs.unwrap(),
        -23.0,
        0.1,
    );
    assert_near(
        of_channels(&[&front, &front, &centre, &lfe, &surround, &surround]).integrated_lufs.unwrap(),
        -23.0,
        0.1,
    );
}

#[test]
fn case_9_short_term_loudness_is_of_three_seconds() {
    let shown = shown_from(3.0, &[(1.34, -20.0), (1.66, -30.0)].repeat(5));
    assert!(shown.len() > 100);
    shown.iter().for_each(|got| assert_near(got.short_term_lufs.unwrap(), -23.0, 0.1));
}

#[test]
fn case_10_the_highest_short_term_loudness_wherever_it_starts() {
    for i in 0..20 {
        let got = of_stereo(&[(f64::from(i) * 0.15, SILENCE), (3.0, -23.0), (1.0, SILENCE)]);
        assert_near(got.max_short_term_lufs.unwrap(), -23.0, 0.1);
    }
}

#[test]
fn case_12_momentary_loudness_is_of_400_ms() {
    let shown = shown_from(1.0, &[(0.18, -20.0), (0.22, -30.0)].repeat(25));
    assert!(shown.len() > 100);
    shown.iter().for_each(|got| assert_near(got.momentary_lufs.unwrap(), -23.0, 0.1));
}

#[test]
fn case_13_the_highest_momentary_loudness_wherever_it_starts() {
    // The last starts between two of the meter's own steps.
    for start_s in (0..20).map(|i| f64::from(i) * 0.02).chain([0.105]) {
        let got = of_stereo(&[(start_s, SILENCE), (0.4, -23.0), (1.0, SILENCE)]);
        assert_near(got.max_momentary_lufs.unwrap(), -23.0, 0.1);
    }
}

#[test]
fn cases_15_to_19_the_true_peak() {
    for (height, period, degrees, want) in [
        (0.5, 4.0, 0.0, -6.0),
        (0.5, 4.0, 45.0, -6.0),
        (0.5, 6.0, 60.0, -6.0),
        (0.5, 8.0, 67.5, -6.0),
        (1.41, 4.0, 45.0, 3.0),
    ] {
        let fade = |n: usize| (n.min(SECOND - 1 - n) as f64 / 480.0).min(1.0);
        let wave: Vec<f64> = (0..SECOND)
            .map(|n| fade(n) * height * (TAU * (n as f64 / period + degrees / 360.0)).sin())
            .collect();
        let got = measured(
            recorded("f32", 2, &interleaved(&[&wave[..]; 2])),
            Measurement::Loudness,
            &Measure::default(),
        );
        assert_near(got.true_peak_dbtp.unwrap(), want - 0.1, 0.3);
    }
}

#[test]
fn tech_3342_cases_1_to_4_the_range() {
    let cases: [(&[f64], f64); 4] = [
        (&[-20.0, -30.0], 10.0),
        (&[-20.0, -15.0], 5.0),
        (&[-40.0, -20.0], 20.0),
        (&[-50.0, -35.0, -20.0, -35.0, -50.0], 15.0),
    ];
    for (levels, want) in cases {
        assert_near(
            of_stereo(&Vec::from_iter(levels.iter().map(|&db| (20.0, db)))).range_lu.unwrap(),
            want,
            1.0,
        );
    }
}

#[test]
fn the_rate_does_not_change_the_loudness() {
    for rate_hz in [22_050.0, 44_100.0, 192_000.0] {
        let wave = sine(1000.0 * RATE / rate_hz, amplitude(-23.0), 4 * rate_hz as usize);
        let recording = recorded_at(rate_hz, "s24", 2, &interleaved(&[&wave[..]; 2]));
        let got = measured(recording, Measurement::Loudness, &Measure::default()).loudness.unwrap().unwrap();
        assert_near(got.integrated_lufs.unwrap(), -23.0, 0.1);
        assert_near(got.short_term_lufs.unwrap(), -23.0, 0.1);
    }
}

#[test]
fn what_is_too_short_too_quiet_or_no_sound_has_no_loudness() {
    assert_eq!(of_stereo(&[(0.3, -23.0)]).integrated_lufs, Err("it takes 0.4 s of sound"));
    assert_eq!(of_stereo(&[(2.0, -23.0)]).range_lu, Err("it takes 3 s of sound"));
    assert_eq!(of_stereo(&[(1.0, SILENCE)]).integrated_lufs, Err("the signal is silent"));
    assert!(of_stereo(&[(1.0, -80.0)]).integrated_lufs.unwrap_err().contains("gate"));
    let iq = measured(
        recorded("cf32", 1, &exponential(1e3, 0.5, SECOND)),
        Measurement::Loudness,
        &Measure::default(),
    );
    assert!(iq.loudness.unwrap().unwrap_err().contains("IQ"));
}

#[test]
fn a_live_signal_reads_as_its_recording_does() {
    let wave = steps(&[(4.0, -30.0), (4.0, -20.0)]);
    let settings = Settings::of(Measurement::Loudness, &Measure::default());
    let live: Readings = folded(&recorded("f32", 1, &wave), settings, Some(4801));
    assert_eq!(live.shown().measured.loudness, Some(Ok(of_channels(&[&wave]))));
}
