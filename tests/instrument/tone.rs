//! A tone's figures, from parts of known power.

use std::f64::consts::TAU;

use texscope::dsp::tone::Tone;
use texscope::signal::Reading;
use texscope::signal::settings::{Measure, Measurement};

use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, sine};
use super::{SECOND, amplitude, decibels, exponential, interleaved, measured, recorded, sampled};

fn read(format: &str, values: &[f64], band: Option<&str>) -> Reading<Tone> {
    let settings = Measure { band: band.map(|band| band.parse().unwrap()), ..Measure::default() };
    measured(recorded(format, 1, values), Measurement::Tone, &settings).channels[0].tone.clone().unwrap()
}

/// With noise of -80 dBFS, which is 70.97 dB under a sine of amplitude 0.5.
#[track_caller]
fn in_noise(values: &[f64]) -> Tone {
    read("f64", &mix(values, &noise(7, values.len(), 1e-4)), None).unwrap()
}

#[track_caller]
fn assert_plain(got: &Tone, hz: f64, slack_hz: f64, slack_db: f64) {
    assert_near(got.frequency_hz, hz, slack_hz);
    assert_near(got.level_dbfs, -6.02, 0.02);
    assert_near(got.snr_db, 70.97, slack_db);
    assert_near(got.sinad_db, 70.97, slack_db);
}

#[test]
fn an_ideal_converter_has_its_bits() {
    for (format, bits) in [("s8", 8.0), ("s16", 16.0), ("s24", 24.0), ("s32", 32.0)] {
        let got = read(format, &sine(997.3, 0.99, 3 * SECOND), None).unwrap();
        assert_near(got.sinad_db, 6.0206 * bits + 1.761 + decibels(0.99 * 0.99), 0.15);
        assert_near(got.enob_bits, bits, 0.03);
    }
}

#[test]
fn harmonics_a_spur_and_noise_are_told_apart_down_to_24_bits() {
    let mut rng = fastrand::Rng::with_seed(6);
    for seed in 0..12 {
        let (hz, level, len) =
            (30.0 * 150f64.powf(rng.f64()), -20.0 * rng.f64(), rng.usize(SECOND..5 * SECOND));
        let floor = -80.0 - 65.0 * rng.f64();
        let [second, third, spur] = [(); 3].map(|()| floor + 25.0 * rng.f64());
        let lines = [(hz, level), (2.0 * hz, second), (3.0 * hz, third), (4.37 * hz, spur)];
        let signal = lines.iter().fold(noise(seed, len, amplitude(floor)), |sum, &(hz, db)| {
            mix(&sum, &sine(hz, amplitude(db), len))
        });
        let got = read("f64", &signal, None).unwrap();
        let [tone, distortion, rest] = [
            amplitude(level).powi(2),
            amplitude(second).powi(2) + amplitude(third).powi(2),
            amplitude(spur).powi(2) + 2.0 * amplitude(floor).powi(2),
        ];
        assert_near(got.frequency_hz, hz, 1e-4);
        assert_near(got.level_dbfs, level, 0.001);
        assert_near(got.thd_db.unwrap(), decibels(distortion / tone), 0.2);
        assert_near(got.snr_db, decibels(tone / rest), 0.2);
        assert_near(got.sinad_db, decibels(tone / (rest + distortion)), 0.2);
        assert_near(got.sfdr_db, level - second.max(third).max(spur), 0.2);
    }
}

#[test]
fn tones_at_the_ends_of_the_band_are_measured() {
    for hz in [1.0, 2.5, 7.0, 19.3, 11_999.0, 12_000.0, 16_000.0, 23_900.0, 23_995.0, 23_999.0] {
        let got = in_noise(&sine(hz, 0.5, 6 * SECOND));
        assert_plain(&got, hz, 1e-3, 0.2);
        assert!(hz == 12_000.0 || got.thd_db.is_ok() == (hz < 12_000.0), "{hz}");
    }
}

#[test]
fn short_tones_are_measured() {
    for (len, slack_db) in [(200, 2.5), (1000, 1.2), (4800, 0.6), (20_000, 0.3)] {
        assert_plain(&in_noise(&sine(1234.5, 0.5, len)), 1234.5, 0.1, slack_db);
    }
}

#[test]
fn a_clock_that_drifts_is_no_noise() {
    // 100 parts in a million over ten seconds.
    let got =
        in_noise(&sampled(10 * SECOND, |time_s| 0.5 * (TAU * 3000.0 * time_s * (1.0 + 5e-6 * time_s)).sin()));
    assert_plain(&got, 3000.15, 0.15, 0.3);
}

#[test]
fn silence_fades_a_click_and_dc_are_left_out() {
    let gain = |time_s: f64| ((time_s - 1.0).min(7.0 - time_s) / 0.5).clamp(0.0, 1.0);
    let mut values = sampled(9 * SECOND, |time_s| 0.3 + 0.5 * gain(time_s) * (TAU * 997.0 * time_s).sin());
    values[SECOND / 2] = 1.0;
    let got = in_noise(&values);
    assert_plain(&got, 997.0, 1e-3, 0.2);
    assert_near(got.seconds.start, 1.5, 0.05);
    assert_near(got.seconds.end, 6.5, 0.05);
}

#[test]
fn a_faint_tone_is_found_beside_a_large_offset() {
    let values =
        mix(&mix(&sine(50.0, 1e-5, 4 * SECOND), &vec![0.9; 4 * SECOND]), &noise(3, 4 * SECOND, 1e-6));
    let got = read("f64", &values, None).unwrap();
    assert_near(got.level_dbfs, -100.0, 0.02);
    assert_near(got.noise_dbfs_hz, -120.0 - decibels(RATE / 2.0), 0.2);
}

#[test]
fn only_the_band_counts() {
    let len = 3 * SECOND;
    let values = mix(&mix(&sine(1000.0, 0.5, len), &sine(9000.0, 0.005, len)), &noise(2, len, 1e-4));
    let got = read("f64", &values, Some("20:6020")).unwrap();
    assert_near(got.sinad_db, 70.97 + decibels(4.0), 0.2);
    assert_near(read("f64", &values, None).unwrap().thd_db.unwrap(), -40.0, 0.01);
}

#[test]
fn iq_has_tones_on_both_sides_and_an_image_is_a_spur() {
    for hz in [-23_990.0, -5000.3, -3.0, 40.0, 17_000.7] {
        let len = 4 * SECOND;
        let values =
            mix(&mix(&exponential(hz, 0.5, len), &exponential(-hz, 5e-4, len)), &noise(4, 2 * len, 1e-5));
        let got = read("cf64", &values, None).unwrap();
        assert_near(got.frequency_hz, hz, 1e-3);
        assert_near(got.level_dbfs, -6.02, 0.01);
        assert_near(got.sfdr_db, 60.0, 0.2);
    }
}

#[test]
fn each_of_many_channels_has_its_own_tone() {
    let hz = |channel: usize| 201.13 + 311.7 * channel as f64;
    let waves: Vec<_> = (0..33).map(|channel| sine(hz(channel), 0.5, SECOND / 2)).collect();
    let values = interleaved(&Vec::from_iter(waves.iter().map(Vec::as_slice)));
    let got = measured(recorded("s24", 33, &values), Measurement::Tone, &Measure::default());
    for (channel, own) in got.channels.into_iter().enumerate() {
        let tone = own.tone.unwrap().unwrap();
        assert_near(tone.frequency_hz, hz(channel), 1e-3);
        assert_near(tone.enob_bits, 24.0, 0.15);
    }
}

#[test]
fn what_is_no_steady_tone_has_a_reason_and_no_figures() {
    let sweep = sampled(4 * SECOND, |time_s| 0.5 * (TAU * (100.0 + 1000.0 * time_s) * time_s).sin());
    let rumble = noise(8, 12 * SECOND, 1e-4)
        .into_iter()
        .scan(0.0, |sum, step| Some(std::mem::replace(sum, *sum + step)));
    for values in
        [rumble.collect(), noise(5, 4 * SECOND, 0.1), sweep, vec![0.25; SECOND], sine(1000.0, 0.5, 20)]
    {
        assert!(read("f32", &values, None).is_err());
    }
    assert_eq!(read("s16", &[0.0; SECOND], None), Err("the signal is silent"));
}
