//! `--zoom` on the command line.

use std::f64::consts::TAU;
use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::common::program::Folder;
use crate::common::reference::assert_near;
use crate::common::signals;

/// Ten seconds of IQ at 48 kHz: a tone at -20 dBFS, 7010 Hz under the centre, and a louder one far from it.
fn two_tones() -> Vec<u8> {
    let tone = |hz: f64, amplitude: f64, n: usize| {
        let (sin, cos) = (TAU * hz * n as f64 / 48e3).sin_cos();
        [amplitude * cos, amplitude * sin]
    };
    let both = |n| signals::mix(&tone(-7010.0, 0.1, n), &tone(7010.0, 0.8, n));
    signals::store("cs16", &(0..480_000).flat_map(both).collect::<Vec<_>>()).0
}

const FLAGS: &str = "--format cs16 --rate 48k --center 100M --zoom 99.993M:400";

#[test]
fn a_spectrum_lies_around_the_zooms_centre_on_the_displayed_axis() {
    let folder = Folder::new();
    std::fs::write(folder.path("in.raw"), two_tones()).unwrap();
    let report =
        folder.report(&format!("analyze in.raw {FLAGS} --fft 256 --window flattop --spectrum out.csv"));
    assert_eq!(report["analysis"]["sample_rate"], 500.0);
    let text = std::fs::read_to_string(folder.path("out.csv")).unwrap();
    let rows: Vec<Vec<f64>> =
        text.lines().skip(1).map(|row| row.split(',').map(|v| v.parse().unwrap()).collect()).collect();
    assert_eq!((rows.len(), rows[128][1]), (256, 99.993e6));
    let strongest = rows.iter().max_by(|a, b| a[2].total_cmp(&b[2])).unwrap();
    assert_near(strongest[1], 100e6 - 7010.0, 1.0);
    assert_near(strongest[2], -20.0, 0.02);
}

#[test]
fn a_saved_band_has_its_own_rate_centre_and_level() {
    let folder = Folder::new();
    std::fs::write(folder.path("in.raw"), two_tones()).unwrap();
    folder.report(&format!("save in.raw {FLAGS} --start 1 --duration 8 -o band.sigmf-meta"));
    let report = folder.report("analyze band.sigmf-meta");
    let keys = ["sample_rate", "center_hz", "samples"].map(|key| report["input"][key].as_f64().unwrap());
    assert_eq!(keys, [500.0, 99.993e6, 4000.0]);
    assert_near(report["channels"][0]["rms_dbfs"].as_f64().unwrap(), -20.0, 0.02);
}

#[test]
fn a_pipe_gives_the_same_levels_as_a_file() {
    let (folder, bytes) = (Folder::new(), two_tones());
    std::fs::write(folder.path("in.raw"), &bytes).unwrap();
    let mut command = folder.command(&format!("analyze - {FLAGS} --start 2.5 --json"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&bytes).unwrap();
    let piped: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(piped["channels"], folder.report(&format!("analyze in.raw {FLAGS} --start 2.5"))["channels"]);
}

#[test]
fn values_that_are_not_finite_are_still_counted() {
    let (folder, mut values) = (Folder::new(), signals::noise(1, 200_000, 0.1));
    (values[1], values[199_999]) = (f64::NAN, f64::INFINITY);
    signals::write_wav(&folder.path("in.wav"), "f32", 2, &values);
    let report = folder.report("analyze in.wav --zoom 12k:12k");
    assert_eq!([0, 1].map(|channel| report["channels"][channel]["nonfinite"].as_u64()), [Some(0), Some(2)]);
}

#[test]
fn a_band_that_the_input_does_not_hold_is_refused() {
    let folder = Folder::new();
    signals::write_wav(&folder.path("in.wav"), "s16", 1, &[0.0; 100]);
    assert!(folder.refusal("analyze in.wav --zoom 23k:4k").contains("21 kHz to 25 kHz"));
    assert!(folder.refusal("analyze in.wav --zoom 10:100").contains("0 Hz to 24 kHz"));
    assert!(folder.refusal("analyze in.wav --zoom 1k:1e-9").contains("at least"));
    folder.report("analyze in.wav --zoom 12k:24k");
}

#[test]
fn a_picture_shows_the_band_at_the_recordings_own_time() {
    let folder = Folder::new();
    std::fs::write(folder.path("in.raw"), two_tones()).unwrap();
    let flags = "--fft 256 --start 2 --duration 5 --view spectrogram";
    let plot = &folder.report(&format!("screenshot in.raw {FLAGS} {flags} -o out.png"))["plots"][0];
    assert_eq!(plot["x"], serde_json::json!([2.0, 7.0]));
    assert_eq!(plot["y"], serde_json::json!([99_992_800.0, 99_993_200.0]));
}

#[test]
fn checks_see_only_the_band() {
    let folder = Folder::new();
    std::fs::write(folder.path("in.raw"), two_tones()).unwrap();
    let check = |flags: &str, status| folder.run(&format!("check in.raw {FLAGS} --fft 256 {flags}"), status);
    check("--expect rms_dbfs<=-19.9 --expect tone.frequency_hz>=99992989", 0);
    for (limit_dbfs, status) in [(-19, 0), (-21, 1)] {
        std::fs::write(folder.path("mask.csv"), format!("99e6,{limit_dbfs}\n101e6,{limit_dbfs}\n")).unwrap();
        check("--mask mask.csv", status);
    }
    check("--against golden.png --update", 0);
    check("--against golden.png", 0);
}
