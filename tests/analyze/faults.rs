//! Bad flags, failed writes and interruptions: one clear line, and nothing lost.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::common::program::Folder;
use super::common::signals::{noise, write_wav};

const OLD: &[u8] = b"an earlier result";
/// Each kind of write that a command makes of its own results, and its file.
const WRITES: [(&str, &str); 4] = [
    ("analyze {} --spectrogram out.npy", "out.npy"),
    ("analyze {} --spectrum out.csv", "out.csv"),
    ("screenshot {} -o out.png", "out.png"),
    ("check {} --against out.png --update", "out.png"),
];

fn with_input() -> Folder {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "s16", 1, &noise(1, 48_000, 0.1));
    folder
}

#[test]
fn a_bad_flag_is_named_in_one_line() {
    let folder = with_input();
    let flags = "--fft 1000, --fft 2097152, --hop 0, --hop 4096, --streams 33, --block-size 63, --window hanning, --rate nan, \
                 --start 99, --start -1, --duration 0, --frames-per-column 0, --reduce max, --threads-per-block 8, --colour red";
    for flag in flags.split(", ") {
        let message = folder.refusal(&format!("analyze in.wav --spectrum out.csv {flag}"));
        assert!(
            message.contains(flag.split(' ').next().unwrap()) && message.lines().count() == 1,
            "{flag}: {message}"
        );
    }
    assert!(folder.refusal("analyze gen:demo").contains("--duration"));
    assert_eq!(folder.names(), ["in.wav"]);
}

#[test]
fn settings_that_need_too_much_memory_are_refused_by_name() {
    let message = Folder::new()
        .refusal("analyze gen:white,channels=1024 --duration 1000 --streams 32 --block-size 16777216");
    assert!(message.contains("--block-size 16777216") && message.contains("memory"), "{message}");
}

#[test]
fn no_output_replaces_the_input_or_another_output_under_any_name() {
    let folder = with_input();
    let before = std::fs::read(folder.path("in.wav")).unwrap();
    std::os::unix::fs::symlink("in.wav", folder.path("link.csv")).unwrap();
    std::fs::hard_link(folder.path("in.wav"), folder.path("same.npy")).unwrap();
    for flags in [
        "--spectrum link.csv",
        "--spectrogram same.npy",
        "--spectrum ./in.wav",
        "--spectrum a --spectrogram ./a",
    ] {
        folder.refusal(&format!("analyze in.wav {flags}"));
    }
    assert_eq!(std::fs::read(folder.path("in.wav")).unwrap(), before);
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let folder = with_input();
    std::fs::create_dir(folder.path("folder")).unwrap();
    for place in ["missing/out.csv", "folder", "in.wav/out.csv", "/proc/out.csv"] {
        assert!(folder.refusal(&format!("analyze in.wav --spectrum {place}")).contains(place));
    }
}

#[test]
fn a_full_disk_keeps_the_old_output_and_leaves_nothing_else() {
    for (line, name) in WRITES {
        let folder = with_input();
        std::fs::write(folder.path(name), OLD).unwrap();
        let program = folder.command(&line.replace("{}", "in.wav"));
        let mut limited = Command::new("sh");
        limited
            .args(["-c", "ulimit -f 8; exec \"$@\"", "sh"])
            .arg(program.get_program())
            .args(program.get_args());
        let output = limited.current_dir(folder.path("")).output().unwrap();
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(name),
            "{line}: {output:?}"
        );
        assert_eq!(
            (std::fs::read(folder.path(name)).unwrap(), folder.names()),
            (OLD.into(), vec!["in.wav".into(), name.into()])
        );
    }
}

#[test]
fn a_signal_during_a_write_keeps_the_old_output_and_leaves_nothing_else() {
    for ((line, name), signal) in
        WRITES.into_iter().flat_map(|write| [Signal::INT, Signal::TERM, Signal::KILL].map(|it| (write, it)))
    {
        let folder = Folder::new();
        std::fs::write(folder.path(name), OLD).unwrap();
        let mut command = folder.command(&line.replace("{}", "- --format s16 --rate 48k"));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(&vec![1; 3 << 20]).unwrap();
        std::thread::sleep(Duration::from_millis(100));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        // A process that is killed outright can't remove its hidden, unfinished file.
        let mut names = folder.names();
        names.retain(|name| signal != Signal::KILL || !name.ends_with(".part"));
        assert_eq!(
            (std::fs::read(folder.path(name)).unwrap(), names),
            (OLD.into(), vec![name.into()]),
            "{line}, {signal:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (folder, (reader, writer)) = (with_input(), std::io::pipe().unwrap());
    drop(reader);
    let output = folder.command("analyze in.wav --json").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
