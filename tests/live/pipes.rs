use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::Value;
use texscope::signal::settings::InputOptions;
use texscope::source::{self, Purpose};

use crate::common::program::Folder;
use crate::common::signals::{noise, store, wav_header};
use crate::until;

fn piped(mut command: std::process::Command, bytes: &[u8]) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The program may have all that it wants before the end.
    let _ = child.stdin.take().unwrap().write_all(bytes);
    child.wait_with_output().unwrap()
}

fn report(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn named_pipe(folder: &Folder, name: &str) -> std::path::PathBuf {
    rustix::fs::mkfifoat(rustix::fs::CWD, folder.path(name), 0o600.into()).unwrap();
    folder.path(name)
}

#[test]
fn raw_or_wav_through_a_pipe_gives_what_the_file_gives() {
    let (folder, (data, _)) = (Folder::new(), store("s24", &noise(1, 2 * 300_001, 0.1)));
    let header = |bytes: u32| wav_header("s24", 2, 48000, bytes);
    let file = [&header(data.len() as u32), &data[..], b"LIST\x04\0\0\0INFO"].concat();
    std::fs::write(folder.path("in.wav"), &file).unwrap();
    folder.run("analyze in.wav --frames-per-column 16 --spectrogram file.npy", 0);
    for (flags, bytes) in [
        ("--format s24 --rate 48k --channels 2", data.clone()),
        ("", file),
        ("", [header(u32::MAX), data.clone()].concat()),
        ("", [header(0), data.clone()].concat()),
    ] {
        let line = format!("analyze - --frames-per-column 16 --spectrogram pipe.npy --json {flags}");
        assert_eq!(report(&piped(folder.command(&line), &bytes))["input"]["samples"], 300_001);
        assert!(
            std::fs::read(folder.path("pipe.npy")).unwrap()
                == std::fs::read(folder.path("file.npy")).unwrap()
        );
    }
}

#[test]
fn a_pipe_that_is_empty_unnamed_or_cut_short_says_so() {
    let folder = Folder::new();
    for (flags, bytes, wanted) in [
        ("", &[][..], "standard input: it is empty"),
        ("--format u8 --rate 8k", &[], "standard input holds no samples"),
        ("", &[7; 1000], "--format"),
        ("", &[wav_header("s16", 1, 8000, 4000), vec![0; 1000]].concat(), "ends before"),
    ] {
        let output = piped(folder.command(&format!("analyze - {flags}")), bytes);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn when_there_is_no_room_on_disk_the_message_names_the_folder() {
    let folder = Folder::new();
    let mut command = folder.command("analyze - --format f64 --rate 48k --block-size 16777216 --streams 1");
    command.env("TMPDIR", folder.path("gone"));
    let output = piped(command, &vec![0; 64 << 20]);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains("cannot keep more samples in"), "{message}");
}

#[test]
fn a_named_pipe_is_read_by_its_name_and_let_go_while_it_is_quiet() {
    let folder = Folder::new();
    let path = named_pipe(&folder, "g001_433.92M_250k.cu8");
    std::thread::scope(|scope| {
        let opening = scope
            .spawn(|| source::open(path.as_os_str(), &InputOptions::default(), Purpose::Window).unwrap());
        let mut pipe = std::fs::File::options().write(true).open(&path).unwrap();
        pipe.write_all(&[1; 2000]).unwrap();
        let recording = opening.join().unwrap();
        assert_eq!((recording.info().rate_hz, recording.info().center_hz), (250e3, Some(433.92e6)));
        until("the samples are there", || recording.extent().samples.end == 1000);
        drop(recording);
        let reader =
            || rustix::fs::open(&path, rustix::fs::OFlags::WRONLY | rustix::fs::OFlags::NONBLOCK, 0.into());
        until("the pipe has no reader", || reader().is_err());
    });
}
