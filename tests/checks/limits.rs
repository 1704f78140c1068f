//! `check --mask` and `check --expect`, through the command line.

use super::common::program::Folder;
use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, sine, write_wav};

const SAMPLES: usize = 96_000;

fn folder_with(channels: &[Vec<f64>], mask: &str) -> Folder {
    let folder = Folder::new();
    let values: Vec<f64> =
        (0..SAMPLES).flat_map(|n| channels.iter().map(move |channel| channel[n])).collect();
    write_wav(&folder.path("in.wav"), "f32", channels.len() as u16, &values);
    std::fs::write(folder.path("mask.csv"), mask).unwrap();
    folder
}

/// A tone at -6.02 dBFS with a SINAD of 71 dB.
fn tone_in_noise() -> Vec<f64> {
    mix(&sine(997.0, 0.5, SAMPLES), &noise(1, SAMPLES, 1e-4))
}

#[test]
fn a_spur_between_two_bins_is_held_at_its_true_level_against_a_sloping_limit() {
    let hz = 400.5 * RATE / 2048.0;
    let folder = folder_with(&[vec![1e-9; SAMPLES], sine(hz, 0.01, SAMPLES)], "5000,-39\n15000,-40\n");
    let report = folder.report("check in.wav --mask mask.csv --window rect");
    assert_near(report["worst_hz"].as_f64().unwrap(), hz, 12.0);
    assert_near(report["margin_db"].as_f64().unwrap(), 1.0 - (hz - 5000.0) / 10_000.0, 0.02);
}

#[test]
fn one_short_burst_breaks_a_mask_and_so_does_a_notch_between_two_bins() {
    let mut burst = noise(1, SAMPLES, 1e-5);
    burst[50_000..].iter_mut().zip(sine(9000.0, 0.3, 96)).for_each(|(x, click)| *x += click);
    let report = folder_with(&[burst], "100,-60\n20000,-60\n").report_with("check in.wav --mask mask.csv", 1);
    assert_near(report["worst_hz"].as_f64().unwrap(), 9000.0, 50.0);
    let notched = folder_with(&[tone_in_noise()], "100,0\n996,0\n997,-20\n998,0\n20000,0\n");
    assert_near(
        notched.report_with("check in.wav --mask mask.csv", 1)["margin_db"].as_f64().unwrap(),
        -13.98,
        0.02,
    );
}

#[test]
fn a_silent_channel_fails_a_mask() {
    let folder = folder_with(&[tone_in_noise(), vec![0.0; SAMPLES]], "100,0\n20000,0\n");
    let text = String::from_utf8(folder.run("check in.wav --mask mask.csv", 1).stdout).unwrap();
    assert!(
        text.contains("pass  mask  channel 0") && text.contains("FAIL  mask  channel 1: silent"),
        "{text}"
    );
}

#[test]
fn a_mask_outside_the_input_is_an_error_and_one_partly_outside_warns() {
    let message = folder_with(&[tone_in_noise()], "30k,0\n40k,0\n").refusal("check in.wav --mask mask.csv");
    assert!(message.contains("mask.csv") && message.contains("covers nothing"), "{message}");
    let report = folder_with(&[tone_in_noise()], "100,0\n40k,0\n").report("check in.wav --mask mask.csv");
    assert!(report["warnings"][0].as_str().unwrap().contains("24 kHz"));
}

#[test]
fn a_mask_in_a_settings_file_is_checked_too() {
    let folder = folder_with(&[tone_in_noise()], "");
    std::fs::write(folder.path("view.toml"), "mask = [[100, -10], [20000.0, -10.0]]\n").unwrap();
    assert_near(
        folder.report_with("check in.wav --settings view.toml", 1)["margin_db"].as_f64().unwrap(),
        -3.98,
        0.02,
    );
    std::fs::write(folder.path("view.toml"), "\nmask = [[900, -10], [100, -10]]\n").unwrap();
    assert!(folder.refusal("check in.wav --settings view.toml").contains("line 2"));
}

#[test]
fn a_rule_runs_the_measurement_that_it_needs() {
    let folder = folder_with(&[tone_in_noise()], "");
    let cases = [
        ("tone.sinad_db>=70", 0),
        ("tone.sinad_db>=72", 1),
        ("' tone.frequency_hz <= 1k '", 0),
        ("rms_dbfs<=-9.1", 1),
        ("loudness.true_peak_dbtp<=-4", 0),
        ("bands.1k>=-9.1", 0),
        ("bands.4000>=-60", 1),
        ("bands.rms_dbfs<=-9.1", 1),
        ("input.duration_s>=2", 0),
        ("dropped_samples<=0", 0),
        ("input.center_hz>=0", 1),
    ];
    for (rule, status) in cases {
        folder.run(&format!("check in.wav --expect {rule}"), status);
    }
}

#[test]
fn a_rule_must_hold_on_every_channel_and_a_null_fails_it_with_the_reason() {
    let folder = folder_with(&[tone_in_noise(), noise(2, SAMPLES, 0.01)], "");
    let report = folder.report_with(
        "check in.wav --expect peak_dbfs>=-10 --expect tone.sinad_db<=200 --expect peak_dbfs<=0",
        1,
    );
    let [level, tone, fine] = &report["expectations"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(level["passed"] == false && level["channel"] == 1 && level["value"].as_f64().unwrap() < -20.0);
    assert!(tone["passed"] == false && tone["value"].is_null() && tone["unmeasured"].is_string());
    assert!(fine["passed"] == true && fine["channel"] == 0);
}

#[test]
fn a_bad_rule_or_no_check_at_all_is_refused() {
    let folder = folder_with(&[tone_in_noise()], "");
    let cases = [
        ("--expect tone.sinadd>=1", "tone.sinad_db"),
        ("--expect volume>=1", "peak_dbfs"),
        ("--expect rms_dbfs=1", ">= or <="),
        ("--expect rms_dbfs>=loud", "not a number"),
        ("--update", "--against"),
        ("", "--against, --mask or --expect"),
    ];
    for (flags, hint) in cases {
        let message = folder.refusal(&format!("check in.wav {flags}"));
        assert!(message.contains(hint), "{flags}: {message}");
    }
}

#[test]
fn the_three_kinds_combine_and_any_one_fails_the_check() {
    let folder = folder_with(&[tone_in_noise()], "100,0\n20000,0\n");
    folder.run("check in.wav --against golden.png --update --size 400x300", 0);
    let output = folder.run("check in.wav --against golden.png --mask mask.csv --expect peak_dbfs<=-7", 1);
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.lines().map(|line| &line[..4]).collect::<Vec<_>>(), ["pass", "pass", "FAIL"], "{text}");
}
