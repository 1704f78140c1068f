//! Whatever ends the writing of a recording or of notes, no input is harmed and no old file is half replaced.

use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::Value;

use crate::common::program::Folder;
use crate::common::signals::{noise, store};
use crate::tools::*;

/// With a number of blocks after it, it makes every write past them fail.
const SMALL_DISK: &str = "trap '' XFSZ; ulimit -f";

/// Feeds a recorder, and returns once `growing` has all of the samples.
fn record(folder: &Folder, flags: &str, growing: &str) -> (Child, Vec<f64>) {
    let (bytes, values) = store("s16", &noise(8, 30_001, 0.1));
    let mut command = folder.command(&format!("save - --format s16 --rate 48k {flags}"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(&bytes).unwrap();
    let start = Instant::now();
    let stored = || {
        serde_json::from_slice::<Value>(
            &folder.command(&format!("info {growing} --json")).output().unwrap().stdout,
        )
    };
    while stored().map_or(true, |report| report["samples"] != 30_001) {
        assert!(start.elapsed() < Duration::from_secs(60), "the samples never reached {growing}");
        std::thread::sleep(Duration::from_millis(20));
    }
    (child, values)
}

fn stop(mut child: Child, signal: Signal) -> Option<i32> {
    let _still_open = child.stdin.take();
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap().code()
}

#[test]
fn a_recording_that_is_stopped_or_killed_opens_with_all_that_it_had() {
    for name in ["take.wav", "take.sigmf-meta"] {
        for (signal, status) in [(Signal::INT, Some(0)), (Signal::HUP, Some(0)), (Signal::KILL, None)] {
            let folder = Folder::new();
            let (child, want) = record(&folder, &format!("-o {name}"), name);
            assert_eq!(stop(child, signal), status);
            let got = read(&folder.path(name));
            assert_eq!((got.values, got.warnings), (want, vec![]));
        }
    }
}

#[test]
fn half_of_a_new_recording_never_replaces_an_old_one() {
    for (flags, signal, is_replaced) in
        [("", Signal::KILL, false), ("--duration 9", Signal::TERM, false), ("", Signal::TERM, true)]
    {
        let folder = Folder::new();
        std::fs::write(folder.path("take.wav"), "precious").unwrap();
        let (child, want) = record(&folder, &format!("{flags} --force -o take.wav"), "take.unfinished.wav");
        assert_eq!(stop(child, signal) == Some(0), is_replaced);
        assert_eq!(bytes_of(&folder, "take.wav") != b"precious", is_replaced);
        assert_eq!(
            read(&folder.path(if is_replaced { "take.wav" } else { "take.unfinished.wav" })).values,
            want
        );
    }
}

#[test]
fn a_full_disk_leaves_no_half_of_a_cut_and_keeps_what_a_live_input_gave() {
    let folder = Folder::new();
    let want = original(&folder, "s16", 1, 2_000_000);
    std::fs::write(folder.path("old.wav"), "precious").unwrap();
    let on_small_disk = |line: &str| in_shell(&folder, &format!("{SMALL_DISK} 3000; texscope save {line}"));
    for line in ["in.wav --force -o old.wav", "in.wav -o new.sigmf-meta"] {
        assert!(on_small_disk(line).ends_with("status 2\n"));
    }
    assert_eq!(
        (folder.names(), bytes_of(&folder, "old.wav")),
        (vec!["in.wav".into(), "old.wav".into()], b"precious".into())
    );

    let said = on_small_disk("- -o live.wav < in.wav");
    assert!(said.contains("are in \"live.wav\"") && said.ends_with("status 2\n"), "{said}");
    let got = read(&folder.path("live.wav"));
    assert!(got.values.len() > 400_000 && want.starts_with(&got.values) && got.warnings.is_empty());
}

#[test]
fn a_folder_that_cannot_be_written_is_named_and_left_as_it_was() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 1000);
    std::fs::write(folder.path("labels.txt"), "0\t0.01\ta\n").unwrap();
    std::fs::write(folder.path("old.wav"), "precious").unwrap();
    std::fs::set_permissions(folder.path(""), Permissions::from_mode(0o555)).unwrap();
    // Root writes anywhere until it gives that right up.
    let as_user = if geteuid().is_root() {
        "setpriv --bounding-set=-dac_override --inh-caps=-dac_override"
    } else {
        ""
    };
    for (line, name) in [
        ("save in.wav -o new.wav", "new.wav"),
        ("save in.wav -o new.sigmf-meta", "new.sigmf-meta"),
        ("save in.wav --force -o old.wav", "old.wav"),
        ("notes in.wav --import labels.txt", "in.wav.notes.json"),
        ("notes in.wav --export new.txt", "new.txt"),
    ] {
        let said = in_shell(&folder, &format!("{as_user} texscope {line}"));
        assert!(said.contains(name) && said.contains("denied") && said.ends_with("status 2\n"), "{said}");
    }
    std::fs::set_permissions(folder.path(""), Permissions::from_mode(0o700)).unwrap();
    assert_eq!((folder.names().len(), bytes_of(&folder, "old.wav")), (3, b"precious".into()));
}

#[test]
fn a_closed_pipe_costs_only_the_report() {
    let folder = Folder::new();
    let want = original(&folder, "s16", 1, 1000);
    std::fs::write(folder.path("labels.txt"), "0\t0.01\ta\n").unwrap();
    for line in ["save in.wav --rate 1000.5 -o new.wav", "notes in.wav --import labels.txt"] {
        let (_, writer) = std::io::pipe().unwrap();
        let status =
            folder.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
    assert_eq!(read(&folder.path("new.wav")).values, want);
    assert_eq!(folder.report("notes in.wav")["notes"][0]["label"], "a");
}

#[test]
fn an_input_that_shrinks_during_a_cut_leaves_the_old_output() {
    use texscope::engine::{pass::Stretch, save};

    let folder = Folder::new();
    original(&folder, "s16", 1, 1_000_000);
    std::fs::write(folder.path("old.wav"), "precious").unwrap();
    let recording = texscope::source::open(
        folder.path("in.wav").as_os_str(),
        &Default::default(),
        texscope::source::Purpose::Command,
    )
    .unwrap();
    let input = Stretch { recording, span: 0..1_000_000 };
    let destination =
        texscope::output::Destination { path: folder.path("old.wav"), replace: true, inputs: Vec::new() };
    let saving =
        save::start(save::Request { signal: input.clone(), input, destination, notes: Default::default() })
            .unwrap();
    let shrink =
        |_| File::options().write(true).open(folder.path("in.wav")).unwrap().set_len(1_000_000).is_ok();
    assert!(saving.finish(shrink).unwrap_err().to_string().contains("shrank"));
    assert_eq!((folder.names().len(), bytes_of(&folder, "old.wav")), (2, b"precious".into()));
}

/// A recording with one note, and a file of many more labels.
fn annotated(labels: usize) -> Folder {
    let folder = Folder::new();
    original(&folder, "s16", 1, 1000);
    std::fs::write(folder.path("one.txt"), "0\t0.01\tprecious\n").unwrap();
    folder.run("notes in.wav --import one.txt", 0);
    std::fs::write(
        folder.path("many.txt"),
        (1..=labels).map(|index| format!("{index}\t{index}\tx\n")).collect::<String>(),
    )
    .unwrap();
    folder
}

#[test]
fn a_full_disk_keeps_the_old_notes() {
    let folder = annotated(1000);
    let before = (folder.names(), bytes_of(&folder, "in.wav.notes.json"));
    let said = in_shell(&folder, &format!("{SMALL_DISK} 8; texscope notes in.wav --import many.txt"));
    assert!(said.contains("in.wav.notes.json") && said.ends_with("status 2\n"), "{said}");
    assert_eq!((folder.names(), bytes_of(&folder, "in.wav.notes.json")), before);
}

#[test]
fn notes_that_are_interrupted_while_they_are_written_are_the_old_or_the_new() {
    for signal in [Signal::INT, Signal::KILL] {
        let folder = annotated(20_000);
        let files = folder.names().len();
        let mut child =
            folder.command("notes in.wav --import many.txt").stdout(Stdio::null()).spawn().unwrap();
        // The new notes are on their way once there is one more file.
        while child.try_wait().unwrap().is_none() {
            if folder.names().len() > files {
                stop(child, signal);
                break;
            }
        }
        let report = folder.report("notes in.wav");
        assert!([1, 20_001].contains(&report["notes"].as_array().unwrap().len()));
        assert_eq!(
            (&report["notes"][0]["label"], &report["warnings"][0]),
            (&"precious".into(), &Value::Null)
        );
        assert!(signal == Signal::KILL || folder.names().len() == files);
    }
}
