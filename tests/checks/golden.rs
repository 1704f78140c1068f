//! `check --against`, through the command line.

use std::io::Write;
use std::process::Stdio;

use texscope::engine::check::golden::CHUNK_NAME;
use texscope::output::png;

use super::common::program::Folder;
use super::common::reference::assert_near;
use super::common::signals::{mix, noise, sine, write_wav};

const SAMPLES: usize = 144_000;

fn take(seed: u64) -> Vec<f64> {
    mix(&sine(1000.0, 0.1, SAMPLES), &noise(seed, SAMPLES, 3e-4))
}

/// A folder with `in.wav` and its `golden.png`.
fn with_golden() -> Folder {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "s16", 1, &take(1));
    assert_eq!(
        folder.report("check in.wav --against golden.png --update --size 400x300")["against"]["updated"],
        true
    );
    folder
}

fn rewrite_chunk(folder: &Folder, change: impl FnOnce(&mut Vec<u8>)) {
    let file = std::fs::read(folder.path("golden.png")).unwrap();
    let mut chunk = png::chunk(&file, CHUNK_NAME).unwrap().unwrap().to_vec();
    change(&mut chunk);
    std::fs::write(
        folder.path("changed.png"),
        png::encode([1, 1], &[0; 4], &[], &[(CHUNK_NAME, &chunk)]).unwrap(),
    )
    .unwrap();
}

#[test]
fn another_take_passes_whatever_its_name_format_pipeline_and_colours() {
    let folder = with_golden();
    write_wav(&folder.path("take 2.wav"), "s24", 1, &take(2));
    let report = folder.report(
        "check 'take 2.wav' --against golden.png --streams 3 --block-size 777 --colormap gray --hop 512",
    );
    assert_eq!((&report["passed"], &report["against"]["updated"]), (&true.into(), &false.into()));
}

#[test]
fn only_the_levels_count_and_not_the_pixels() {
    let folder = with_golden();
    rewrite_chunk(&folder, |_| ());
    folder.run("check in.wav --against changed.png --exact --tolerance 0", 0);
}

#[test]
fn a_take_from_a_pipe_is_compared_like_a_file() {
    let folder = with_golden();
    let mut command = folder.command("check - --against golden.png --exact --expect rms_dbfs<=-20");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&std::fs::read(folder.path("in.wav")).unwrap()).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_failure_says_where_and_by_how_much_draws_it_and_leaves_the_golden_picture_alone() {
    let folder = Folder::new();
    let stereo = |left: Vec<f64>, right: Vec<f64>| {
        left.into_iter().zip(right).flat_map(<[f64; 2]>::from).collect::<Vec<_>>()
    };
    write_wav(&folder.path("in.wav"), "s16", 2, &stereo(take(1), take(2)));
    folder.run("check in.wav --against golden.png --update --size 400x300", 0);
    let golden = std::fs::read(folder.path("golden.png")).unwrap();
    write_wav(
        &folder.path("in.wav"),
        "s16",
        2,
        &stereo(take(3), mix(&take(4), &sine(6000.0, 0.001, SAMPLES))),
    );

    let report = folder.report_with("check in.wav --against golden.png --diff diff.png", 1);
    let [spur] = &report["against"]["differences"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&report["passed"], &spur["channel"]), (&false.into(), &1.into()));
    assert_near(spur["frequency_hz"].as_f64().unwrap(), 6000.0, 1.0);
    assert_near(spur["actual_dbfs"].as_f64().unwrap(), -60.0, 0.1);
    let text = String::from_utf8(folder.run("check in.wav --against golden.png", 1).stdout).unwrap();
    assert!(text.starts_with("FAIL  golden.png  channel 1: +3") && text.contains("at 6 kHz"), "{text}");

    let file = std::io::Cursor::new(std::fs::read(folder.path("diff.png")).unwrap());
    let mut reader = ::png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let ringed =
        pixels.chunks(3).filter(|pixel| pixel[1].saturating_sub(pixel[0].max(pixel[2])) > 40).count();
    assert!(ringed > 3000, "{ringed} pixels of rings");
    assert_eq!(std::fs::read(folder.path("golden.png")).unwrap(), golden);
}

#[test]
fn a_golden_picture_that_does_not_fit_is_never_a_pass_and_the_message_says_why() {
    let folder = with_golden();
    folder.run("screenshot in.wav -o plain.png --size 400x300", 0);
    std::fs::write(folder.path("pointer.png"), "version https://git-lfs").unwrap();
    std::fs::write(folder.path("cut.png"), &std::fs::read(folder.path("golden.png")).unwrap()[..3000])
        .unwrap();
    let cases = [
        ("missing.png", "--update makes it"),
        ("plain.png", "not a golden picture"),
        ("pointer.png", "not a PNG"),
        ("cut.png", "cut off"),
        ("golden.png --rate 44100", "another sample rate: 48000 Hz, not 44100 Hz"),
        ("golden.png --duration 2", "another length"),
        ("golden.png --fft 1024", "another analysis: --fft 2048, not --fft 1024"),
        ("golden.png --window rect", "--window hann"),
        ("golden.png --duration 0.01", "too short"),
    ];
    for (flags, cause) in cases {
        let message = folder.refusal(&format!("check in.wav --against {flags} --diff diff.png"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert!(!folder.path("missing.png").exists() && !folder.path("diff.png").exists());
}

#[test]
fn a_newer_or_damaged_chunk_is_refused() {
    let folder = with_golden();
    rewrite_chunk(&folder, |chunk| chunk[3] = 2);
    assert!(folder.refusal("check in.wav --against changed.png").contains("format version 2"));
    rewrite_chunk(&folder, |chunk| *chunk.last_mut().unwrap() ^= 1);
    assert!(folder.refusal("check in.wav --against changed.png").contains("damaged"));
}

#[test]
fn no_output_replaces_the_input_the_golden_picture_or_the_mask() {
    let folder = with_golden();
    std::fs::write(folder.path("mask.csv"), "100,0\n9000,0\n").unwrap();
    let contents =
        || folder.names().iter().map(|name| std::fs::read(folder.path(name)).ok()).collect::<Vec<_>>();
    let before = contents();
    for flags in [
        "--against golden.png --diff ./golden.png",
        "--against golden.png --diff in.wav",
        "--against golden.png --mask mask.csv --diff mask.csv",
        "--against mask.csv --update",
        "--against new.png --update --diff new.png",
    ] {
        folder.refusal(&format!("check in.wav {flags}"));
        assert!(contents() == before, "{flags}");
    }
}
