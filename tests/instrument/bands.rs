//! Octave bands, their weightings, and the meters.

use texscope::dsp::bands::{BandLevel, Bands, weight};
use texscope::engine::instrument::Fold;
use texscope::engine::instrument::readings::{Readings, Settings};
use texscope::engine::instrument::units::calibrated_bands;
use texscope::signal::settings::{LevelUnit, Measure, Measurement, Microphone, Signed, Units, Weighting};

use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, sine};
use super::{SECOND, decibels, folded, measured, recorded};

/// IEC 61672-1 at the exact octave centres: Hz, A and C.
const TABLE: [[f64; 3]; 10] = [
    [31.62, -39.44, -3.01],
    [63.10, -26.20, -0.82],
    [125.89, -16.10, -0.17],
    [251.19, -8.63, 0.00],
    [501.19, -3.23, 0.03],
    [1000.0, 0.00, 0.00],
    [1995.26, 1.20, -0.17],
    [3981.07, 0.97, -0.82],
    [7943.28, -1.11, -3.01],
    [15848.93, -6.60, -8.53],
];
/// The amplitude of a sine whose RMS is -20 dBFS.
const TENTH_RMS: f64 = 0.1 * std::f64::consts::SQRT_2;

fn bands(weighting: Weighting, values: &[f64]) -> Bands {
    let got = measured(
        recorded("f32", 1, values),
        Measurement::Bands,
        &Measure { weighting, ..Measure::default() },
    );
    got.channels[0].bands.clone().unwrap().unwrap()
}

fn at(levels: &[BandLevel], hz: f64) -> f64 {
    levels.iter().find(|band| (band.center_hz / hz - 1.0).abs() < 1e-3).unwrap().rms_dbfs.unwrap()
}

#[test]
fn the_weightings_are_those_of_the_table() {
    for [hz, a, c] in TABLE {
        for (weighting, want) in [(Weighting::A, a), (Weighting::C, c), (Weighting::Z, 0.0)] {
            assert_near(decibels(weight(weighting, hz)), want, 0.01);
            let got = bands(weighting, &sine(hz, TENTH_RMS, 4 * SECOND));
            assert_near(at(&got.octaves, hz), want - 20.0, 0.1);
            assert_near(at(&got.thirds, hz), want - 20.0, 0.15);
        }
    }
}

#[test]
fn a_band_ends_at_its_exact_edges() {
    for (hz, is_inside) in [(888.0, false), (895.0, true), (1118.0, true), (1126.0, false)] {
        let level = at(&bands(Weighting::Z, &sine(hz, TENTH_RMS, 8 * SECOND)).thirds, 1000.0);
        assert!(if is_inside { (level + 20.0).abs() < 0.05 } else { level < -40.0 }, "{hz} Hz reads {level}");
    }
}

#[test]
fn white_noise_is_shared_out_by_width_and_dc_is_in_no_band() {
    let got = bands(Weighting::Z, &mix(&noise(1, 20 * SECOND, 0.01), &vec![0.5; 20 * SECOND]));
    assert_near(got.total_dbfs, -40.0, 0.03);
    assert_eq!((got.thirds.len(), got.thirds[0].nominal_hz(), got.octaves.len()), (31, 20.0, 11));
    for band in &got.thirds {
        let width_hz = band.center_hz * (10f64.powf(0.05) - 10f64.powf(-0.05));
        let four_sigma_db = 4.0 * 4.34 / (width_hz * 20.0).sqrt();
        assert_near(band.rms_dbfs.unwrap(), -40.0 + decibels(width_hz / (RATE / 2.0)), four_sigma_db);
    }
}

#[test]
fn a_click_counts_in_full_wherever_it_is() {
    for place in [0, 30_000, 65_536, 3 * SECOND - 1] {
        let mut values = vec![0.0; 3 * SECOND];
        values[place] = 1.0;
        assert_near(bands(Weighting::Z, &values).total_dbfs, -decibels(values.len() as f64), 0.1);
    }
}

#[test]
fn a_short_input_has_no_level_for_a_narrow_band() {
    let got = bands(Weighting::Z, &sine(1000.0, TENTH_RMS, SECOND / 20));
    assert_eq!(got.thirds[0].rms_dbfs, Err("the input is too short for a band so narrow"));
    assert_near(at(&got.thirds, 1000.0), -20.0, 0.05);
}

#[test]
fn calibrated_bands_make_up_for_the_microphone() {
    let response = vec![[20.0, 2.0], [2000.0, 2.0], [5000.0, -3.0]].try_into().unwrap();
    let microphone = Some(Microphone { name: String::new(), response });
    let units =
        Units { unit: LevelUnit::Spl, full_scale: Signed::clamped(120.0), microphone, density: false };
    let got =
        calibrated_bands(bands(Weighting::Z, &mix(&sine(1e3, 0.1, SECOND), &sine(1e4, 0.1, SECOND))), &units);
    assert_near(at(&got.thirds, 1e3), 98.0, 0.01);
    assert_near(at(&got.thirds, 1e4), 103.0, 0.01);
    assert_near(got.total_dbfs, decibels(10f64.powf(9.8) + 10f64.powf(10.3)), 0.01);
}

#[test]
fn meters_count_the_samples_at_either_end_of_each_format() {
    for format in ["u8", "s16", "s24", "f32"] {
        let mut values = sine(1000.0, 0.5, SECOND);
        values[100..107].copy_from_slice(&[1.0, 1.0, -1.0, 0.98, -0.98, 1.0, -1.0]);
        let got = measured(recorded(format, 1, &values), Measurement::Meters, &Measure::default());
        let meter = got.channels[0].meter.as_ref().unwrap();
        assert_eq!((meter.clipped(), meter.peak_dbfs()), (5, 0.0), "{format}");
        assert_near(meter.rms_dbfs(), -9.03, 0.03);
    }
}

#[test]
fn a_live_meter_shows_the_moment_and_remembers_its_peak_and_clips() {
    let mut values = sine(1000.0, 0.1, 2 * SECOND);
    values[777] = 1.0;
    let live: Readings = folded(
        &recorded("s16", 1, &values),
        Settings::of(Measurement::Meters, &Measure::default()),
        Some(2400),
    );
    let [all, recent] = [live.shown().measured, live.shown().recent.unwrap()]
        .map(|own| own.channels[0].meter.clone().unwrap());
    assert_eq!((all.clipped(), recent.clipped()), (1, 0));
    assert_near(all.peak_dbfs(), 0.0, 0.001);
    assert_near(recent.peak_dbfs(), -20.0, 0.001);
}
