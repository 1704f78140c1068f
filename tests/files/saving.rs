//! `save`: exact cuts.

use std::os::unix::fs::FileExt;

use serde_json::{Value, json};
use texscope::output::{Destination, RecordingWriter};

use crate::common::program::Folder;
use crate::common::signals::{noise, recording, sine, store, write_wav};
use crate::sigmf::write_pair;
use crate::tools::*;

#[test]
fn a_cut_keeps_every_value_of_every_format_in_both_containers() {
    let folder = Folder::new();
    for format in "u8 s8 s16 s16_be u16 s24 s24_be u32_be f32 f64_be cu8 cs8 cs16 cs24 cf32".split(' ') {
        let (bytes, values) = store(format, &noise(6, 6 * 1000, 0.4));
        std::fs::write(folder.path("in.bin"), bytes).unwrap();
        let (iq, center) = if format.starts_with('c') { (true, "--center 5.8G") } else { (false, "") };
        let want = &values[3 * (1 + usize::from(iq)) * 100..3 * (1 + usize::from(iq)) * 601];
        for name in ["cut.wav", "cut.sigmf-meta"] {
            let input = format!("in.bin --format {format} --rate 1k --channels 3 {center}");
            folder.run(&format!("save {input} --start 0.1 --duration 0.501 --force -o {name}"), 0);
            let got = read(&folder.path(name));
            assert_close(&got.values, want, 1e-15, &format!("{format} in {name}"));
            let facts = (got.info.rate_hz, got.info.layout.channels, got.info.center_hz, got.warnings);
            assert_eq!(facts, (1000.0, 3, iq.then_some(5.8e9), vec![]), "{format} in {name}");
        }
    }
    assert_eq!(folder.names(), ["cut.sigmf-data", "cut.sigmf-meta", "cut.wav", "in.bin"]);
}

#[test]
fn other_programs_read_what_is_saved() {
    let folder = Folder::new();
    for (format, channels) in [("u8", 1), ("s24", 2), ("f32", 6)] {
        let want = original(&folder, format, channels, 1001);
        ffmpeg(
            &folder,
            &format!(
                "-i in.wav -c pcm_{} named.wav",
                if format == "u8" { "u8".into() } else { format!("{format}le") }
            ),
        );
        folder.run("save named.wav --force -o out.wav", 0);
        assert_close(&by_ffmpeg(&folder, "out.wav"), &want, 0.0, format);
        assert_eq!(tool(&folder, "sox --info -s out.wav"), b"1001\n");
    }
    assert_eq!(read(&folder.path("out.wav")).info.channel_names[3], "LFE");
}

#[test]
fn a_wav_file_turns_into_rf64_as_it_passes_4_gib() {
    let (folder, chunk) = (Folder::new(), vec![0; 64 << 20]);
    let (path, info) = (folder.path("long.wav"), recording("s16", 2, &[0.0; 2]).0.info().clone());
    let destination = Destination { path: path.clone(), replace: false, inputs: Vec::new() };
    let mut writer = RecordingWriter::create(&destination, &info, None).unwrap();
    let file = std::fs::File::options().read(true).write(true).open(&path).unwrap();
    let magic = || {
        let mut magic = [0; 4];
        file.read_exact_at(&mut magic, 0).map(|()| magic).unwrap()
    };
    for index in 0..64 {
        assert_eq!(&magic(), b"RIFF");
        writer.write(&chunk).unwrap();
        // The test must not need 4 GiB of disk.
        let hole = rustix::fs::FallocateFlags::PUNCH_HOLE | rustix::fs::FallocateFlags::KEEP_SIZE;
        let _ = rustix::fs::fallocate(&file, hole, 4096 + index * chunk.len() as u64, chunk.len() as u64);
    }
    writer.commit(false).unwrap();
    assert_eq!(&magic(), b"RF64");
    let report = folder.report("info long.wav");
    assert_eq!((&report["samples"], &report["warnings"]), (&json!(1 << 30), &json!([])));
    assert_eq!(
        tool(&folder, "ffprobe -v error -show_entries stream=duration_ts -of csv=p=0 long.wav"),
        b"1073741824\n"
    );
}

#[test]
fn a_zoomed_band_is_saved_decimated_with_its_exact_rate_and_centre() {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "f32", 1, &sine(10_100.0, 0.5, 96_000));
    for name in ["band.wav", "band.sigmf-meta"] {
        let saved = folder.report(&format!("save in.wav --rate 48001 --zoom 10000.5:1000 -o {name}"));
        let got = read(&folder.path(name));
        assert_eq!(
            (got.info.rate_hz, got.info.center_hz),
            (saved["sample_rate"].as_f64().unwrap(), Some(10_000.5))
        );
        assert!((1000.0..=4000.0).contains(&got.info.rate_hz));
        let pairs = got.values.as_chunks::<2>().0;
        let [[i, q], [next_i, next_q]] = [pairs[pairs.len() / 2], pairs[pairs.len() / 2 + 1]];
        let hz = (i * next_q - q * next_i).atan2(i * next_i + q * next_q) / std::f64::consts::TAU
            * got.info.rate_hz;
        assert!((hz - 99.71).abs() < 0.01 && (i.hypot(q) - 0.5).abs() < 0.003, "{hz} Hz at {}", i.hypot(q));
    }
}

#[test]
fn a_sigmf_cut_keeps_credits_and_annotations_and_moves_its_times() {
    let folder = Folder::new();
    let metadata = json!({
        "core:license": "CC0", "antenna:gain": 3, "core:sha512": "00",
        "captures": [{"core:sample_start": 0, "core:datetime": "2024-01-31T12:00:00Z"}],
        "annotations": [{"core:sample_start": 10, "core:sample_count": 5}, {"core:sample_start": 1400, "core:sample_count": 300, "x:y": 1}],
    });
    write_pair(&folder, "a", 3000, metadata);
    folder.run("save a.sigmf-data --start 1.5 -o b.sigmf-meta", 0);
    let saved: Value = serde_json::from_slice(&bytes_of(&folder, "b.sigmf-meta")).unwrap();
    assert_eq!(
        json!(["core:license", "antenna:gain", "core:sha512"].map(|key| &saved["global"][key])),
        json!(["CC0", 3, null])
    );
    assert_eq!(saved["captures"][0]["core:datetime"], "2024-01-31T12:00:01.5Z");
    assert_eq!(saved["annotations"], json!([{"core:sample_start": 0, "core:sample_count": 200, "x:y": 1}]));
}

#[test]
fn nothing_is_replaced_without_force_and_no_input_ever() {
    let folder = Folder::new();
    write_pair(&folder, "a", 100, json!({}));
    let before = bytes_of(&folder, "a.sigmf-data");
    std::fs::hard_link(folder.path("a.sigmf-data"), folder.path("same.wav")).unwrap();
    std::fs::write(folder.path("old.sigmf-data"), "precious").unwrap();
    for (flags, cause) in [
        ("-o old.sigmf-meta", "--force"),
        ("--force -o a.sigmf-meta", "an input"),
        ("--force -o same.wav", "an input"),
        ("-o nowhere/new.wav", "nowhere/new.wav"),
        ("-o new.flac", ".wav"),
        ("--start 9 -o new.wav", "--start"),
    ] {
        assert!(folder.refusal(&format!("save a.sigmf-data {flags}")).contains(cause), "{flags}");
    }
    assert!(folder.refusal("save gen:demo -o new.wav").contains("--duration"));
    assert_eq!(
        (bytes_of(&folder, "a.sigmf-data"), bytes_of(&folder, "old.sigmf-data")),
        (before, b"precious".into())
    );
    assert_eq!(folder.names(), ["a.sigmf-data", "a.sigmf-meta", "old.sigmf-data", "same.wav"]);
}

#[test]
fn a_band_of_a_pipe_is_the_band_of_the_same_file() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 3_000_000);
    folder.run("save in.wav --start 1 --zoom 500:400 -o file.wav", 0);
    assert!(
        in_shell(&folder, "cat in.wav | texscope save - --start 1 --zoom 500:400 -o pipe.wav")
            .ends_with("status 0\n")
    );
    assert_eq!(read(&folder.path("pipe.wav")).values, read(&folder.path("file.wav")).values);
}

#[test]
fn saved_iq_stays_iq_under_a_name_that_radio_programs_give_to_sound() {
    let folder = Folder::new();
    original(&folder, "s16", 2, 1000);
    folder.run("save in.wav --iq --center 1M -o audio_af.wav", 0);
    assert_eq!(read(&folder.path("audio_af.wav")).info.center_hz, Some(1e6));
}
