//! Markers, units and channel power.

use std::sync::Arc;

use texscope::dsp::peaks::note;
use texscope::engine::instrument::Fold;
use texscope::engine::instrument::markers::Marked;
use texscope::engine::instrument::traces::{Holds, Settings};
use texscope::engine::instrument::units::{Basis, Converter};
use texscope::signal::settings::{Analysis, Band, Trace, Units};

use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, sine};
use super::{SECOND, amplitude, decibels, exponential, folded, recorded};

const WINDOWS: [&str; 8] =
    ["hann", "hamming", "blackman", "blackman-harris", "nuttall", "flattop", "kaiser:14", "rect"];
const STEP_HZ: f64 = RATE / 2048.0;

/// The mean spectrum at the default FFT size.
struct Mean(Converter, Arc<[f32]>);

impl Mean {
    fn of(format: &str, values: &[f64], window: &str, density: bool) -> Self {
        let analysis = Analysis { window: window.parse().unwrap(), ..Analysis::default() };
        let held =
            folded::<Holds>(&recorded(format, 1, values), Settings { analysis, time_constant: None }, None)
                .shown();
        let (iq, units) = (format.starts_with('c'), Units { density, ..Units::default() });
        let converter =
            Converter::new(Basis { bins: held.bins, iq, window: analysis.window, units, reference: None });
        let powers = converter.convert(&held.traces.iter().find(|own| own.0 == Trace::Average).unwrap().2);
        Self(converter, powers)
    }

    fn marked(&self) -> Marked<'_> {
        Marked { converter: &self.0, powers: &self.1, is_difference: false }
    }
}

fn band(text: &str) -> Band {
    text.parse().unwrap()
}

fn lines(lines: &[(f64, f64)]) -> Vec<f64> {
    lines.iter().fold(noise(1, SECOND, 1e-6), |sum, &(hz, db)| mix(&sum, &sine(hz, amplitude(db), SECOND)))
}

#[test]
fn a_marker_reads_a_tone_between_bins_under_every_window() {
    for window in WINDOWS {
        for offset in [0.0, 0.03, 0.25, 0.5, 0.61, 0.9] {
            let hz = (300.0 + offset) * STEP_HZ;
            for (format, values, hz) in
                [("f32", sine(hz, 0.25, 9000), hz), ("cf32", exponential(-hz, 0.25, 9000), -hz)]
            {
                let mean = Mean::of(format, &values, window, false);
                let peak = mean.marked().peaks(band("-24k:24k"), 1)[0];
                assert!(
                    (peak.hz - hz).abs() < 0.002 * STEP_HZ && (peak.db + 12.041).abs() < 0.01,
                    "{window}, {hz} Hz: {peak:?}"
                );
                assert_near(mean.marked().at(peak.hz).unwrap().db, peak.db, 0.001);
            }
        }
    }
}

#[test]
fn next_peak_goes_down_by_true_level_and_harmonics_are_multiples() {
    // The second lies between two bins, whose powers are below that of the third's.
    let tones = [
        (1000.0, -10.0),
        (400.5 * STEP_HZ, -30.0),
        (700.0 * STEP_HZ, -31.0),
        (3000.0, -50.0),
        (2000.0, -70.0),
    ];
    let mean = Mean::of("f32", &lines(&tones), "hann", false);
    let (marked, all) = (mean.marked(), band("0:24k"));
    let found: Vec<_> =
        std::iter::successors(marked.peaks(all, 1).pop(), |last| marked.next_peak(all, *last))
            .take(5)
            .collect();
    assert_eq!(found, marked.peaks(all, 5));
    for (peak, (hz, db)) in found.iter().zip(tones) {
        assert_near(peak.hz, hz, 0.1);
        assert_near(peak.db, db, 0.02);
    }
    assert_near(marked.peaks(band("1.5k:5k"), 1)[0].hz, 3000.0, 0.1);
    let harmonics = marked.harmonics(found[0], 0.0);
    assert_eq!(Vec::from_iter(harmonics.iter().map(|own| own.0)), Vec::from_iter(2..=10));
    assert_eq!([harmonics[0].1, harmonics[1].1], [found[4], found[3]]);
    assert!(marked.harmonics(found[2], 0.0).is_empty() && marked.at(30e3).is_none());
}

#[test]
fn notes_have_names_and_cents() {
    for (hz, name) in
        [(440.0, "A4 +0¢"), (261.626, "C4 +0¢"), (1000.0, "B5 +21¢"), (60.0, "B1 -49¢"), (27.5, "A0 +0¢")]
    {
        assert_eq!(note(hz).unwrap(), name);
    }
    assert_eq!([note(0.0), note(5.0), note(1e6)], [None, None, None]);
}

#[test]
fn channel_power_and_density_do_not_depend_on_the_window_or_the_unit() {
    let values = mix(&noise(2, 10 * SECOND, 0.01), &sine(15_011.0, 0.01, 10 * SECOND));
    for (window, density) in WINDOWS.into_iter().zip([false, true].into_iter().cycle()) {
        let mean = Mean::of("f32", &values, window, density);
        let plain = mean.marked().channel_power(band("2k:8k")).unwrap();
        assert_near(plain.db, -40.0 + decibels(0.25), 0.08);
        assert_near(plain.occupied.low_hz, 2030.0, 6.0);
        assert_near(plain.occupied.high_hz, 7970.0, 6.0);
        assert_near(
            mean.marked().channel_power(band("14k:16k")).unwrap().db,
            decibels(1e-4 / 12.0 + 0.5e-4),
            0.05,
        );
        if density {
            let level = mean.1[100..500].iter().sum::<f32>() / 400.0;
            assert_near(decibels(level.into()), -40.0 - decibels(RATE / 2.0), 0.08);
        }
    }
}

#[test]
fn a_comb_of_carriers_has_the_power_of_its_teeth_and_the_width_of_its_ends() {
    let teeth = (0..10).map(|tooth| exponential(-9000.0 + 1500.0 * f64::from(tooth), 0.01, SECOND));
    let mean = Mean::of("cf32", &teeth.reduce(|a, b| mix(&a, &b)).unwrap(), "hann", false);
    let got = mean.marked().channel_power(band("-100k:100k")).unwrap();
    assert_near(got.db, -30.0, 0.001);
    assert_near(got.occupied.high_hz - got.occupied.low_hz, 13_500.0 + 2.4 * STEP_HZ, 0.01 * STEP_HZ);
    assert!(mean.marked().channel_power(band("100:110")).unwrap_err().contains("narrower"));
    assert!(mean.marked().channel_power(band("30k:40k")).unwrap_err().contains("outside"));
    assert_eq!(
        Mean::of("f32", &[0.0; 9000], "hann", false).marked().channel_power(band("1k:2k")),
        Err("the band is silent")
    );
}
