//! `analyze --measure events`, and `check --expect` on its list.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::common::program::Folder;
use crate::common::reference::assert_near;
use crate::common::signals;
use crate::three_clicks;

fn folder() -> Folder {
    let folder = Folder::new();
    signals::write_wav(&folder.path("in.wav"), "s16", 1, &three_clicks());
    folder
}

#[test]
fn times_are_the_recordings_own_in_a_span_and_under_a_zoom() {
    let folder = folder();
    for flags in ["", "--fft 64 --window rect", "--zoom 9k:6k"] {
        let report = folder.report(&format!("analyze in.wav --measure events --start 3 {flags}"));
        let events = report["events"].as_array().unwrap();
        assert_eq!(events.len(), 2, "{flags}");
        for (event, start_s) in events.iter().zip([5.0, 8.0]) {
            let figure = |key: &str| event[key].as_f64().unwrap();
            assert_near(figure("start_s"), start_s, 0.001);
            assert_near(figure("end_s"), start_s + 0.002, 0.001);
            assert_near((figure("low_hz") + figure("high_hz")) / 2.0, 9000.0, 200.0);
            assert_near(figure("peak_dbfs"), -6.02, 0.3);
            assert_eq!(event["channel"], 0);
        }
    }
}

#[test]
fn the_text_lists_each_event() {
    let text = String::from_utf8(folder().run("analyze in.wav --measure events", 0).stdout).unwrap();
    assert_eq!(
        text.lines().filter(|line| line.contains("kHz") && line.contains("-6.0 dBFS")).count(),
        3,
        "{text}"
    );
}

#[test]
fn a_pipe_gives_the_same_events_as_a_file() {
    let folder = folder();
    let mut command = folder.command("analyze - --measure events --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&std::fs::read(folder.path("in.wav")).unwrap()).unwrap();
    let piped: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(piped["events"], folder.report("analyze in.wav --measure events")["events"]);
}

#[test]
fn a_check_can_limit_the_number_of_events_and_each_figure() {
    let folder = folder();
    for (flags, status) in [
        ("--expect events.count<=3 --expect events.count>=3", 0),
        ("--expect events.count<=0", 1),
        ("--expect events.count<=0 --duration 1.5", 0),
        ("--expect events.count>=1 --duration 1.5", 1),
        ("--expect events.peak_dbfs<=-5 --expect events.low_hz>=7k --expect events.duration_s<=0.003", 0),
        ("--expect events.start_s<=7", 1),
        ("--expect events.peak_dbfs<=-60 --duration 1.5", 0),
        ("--expect events.loudness<=0", 2),
    ] {
        folder.run(&format!("check in.wav {flags}"), status);
    }
}
