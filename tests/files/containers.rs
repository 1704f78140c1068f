//! Uncompressed and lossless files give exactly the values that went into them.

use texscope::source::{self, Purpose};

use crate::common::program::Folder;
use crate::tools::*;

/// Encodes `in.wav` in one run of FFmpeg, as each of the `outputs`, which end in a file's name.
pub fn encode_all<'a>(folder: &Folder, outputs: &[&'a str]) -> Vec<&'a str> {
    ffmpeg(folder, &format!("-i in.wav {}", outputs.join(" ")));
    outputs.iter().filter_map(|output| output.rsplit(' ').next()).collect()
}

#[test]
fn every_lossless_container_keeps_every_value() {
    let folder = Folder::new();
    let want = original(&folder, "s16", 2, 10_007);
    let mut names = encode_all(
        &folder,
        &[
            "-c pcm_s24le s24.wav",
            "-c pcm_s64le s64.wav",
            "-c pcm_f64le f64.wav",
            "-rf64 always rf64.wav",
            "-write_bext 1 -metadata description=odd bwf.wav",
            "-c pcm_s32le s32.w64",
            "-c pcm_f32le f32.w64",
            "s16.aiff",
            "-c pcm_s24be s24.aiff",
            "-c pcm_s16le sowt.aifc",
            "-c pcm_f32be f32.aifc",
            "-c pcm_f64be f64.aifc",
            "s16.caf",
            "-c pcm_s24le s24.caf",
            "-c pcm_f32be f32.caf",
            "-c alac alac.caf",
            "s16.au",
            "-c pcm_s32be s32.au",
            "-c pcm_f64be f64.au",
            "s16.flac",
            "-sample_fmt s32 s24.flac",
            "-c flac flac.oga",
            "-c flac flac.mka",
            "-c pcm_s16le pcm.mka",
            "-c alac alac.m4a",
            "-c alac -sample_fmt s32p alac24.m4a",
            "-c pcm_s16le pcm.mov",
            "-c pcm_s24be big.mov",
            "-c pcm_s24le little.mov",
            "-c pcm_f32be float.mov",
            "-c flac -live 1 live.mka",
        ],
    );
    for (options, name) in [
        ("-B", "rifx.wav"),
        ("-B -b 24", "rifx24.wav"),
        ("", "sox.w64"),
        ("-b 32", "sox.aifc"),
        ("-L", "little.au"),
    ] {
        tool(&folder, &format!("sox in.wav {options} {name}"));
        names.push(name);
    }
    for name in names {
        let got = read(&folder.path(name));
        assert_close(&got.values, &want, 0.0, name);
        assert_eq!(
            (got.info.rate_hz, got.info.layout.channels, got.warnings),
            (48000.0, 2, vec![]),
            "{name}"
        );
        assert_eq!(folder.report(&format!("info {name}"))["samples"], 10_007, "{name}");
    }
}

#[test]
fn eight_bit_and_companded_samples_read_as_in_ffmpeg() {
    let folder = Folder::new();
    let every_value: Vec<_> = (-32768..32768).map(|code| f64::from(code) / 32768.0).collect();
    crate::common::signals::write_wav(&folder.path("in.wav"), "s16", 1, &every_value);
    let outputs = [
        "-c pcm_u8 u8.wav",
        "-c pcm_alaw alaw.wav",
        "-c pcm_mulaw mulaw.wav",
        "-c pcm_s8 s8.aiff",
        "-c pcm_u8 u8.aifc",
        "-c pcm_alaw alaw.aifc",
        "-c pcm_mulaw mulaw.caf",
        "-c pcm_mulaw mulaw.au",
        "-c pcm_alaw alaw.au",
    ];
    for name in encode_all(&folder, &outputs) {
        assert_close(&read(&folder.path(name)).values, &by_ffmpeg(&folder, name), 0.0, name);
    }
}

/// Long reads are expanded by vector code, and their last few codes one by one.
#[test]
fn every_companded_code_has_its_value_in_a_read_of_any_length() {
    let folder = Folder::new();
    let codes: Vec<u8> = (0..=255).cycle().take(400).collect();
    for (name, encoding) in [("mulaw.au", 1), ("alaw.au", 27)] {
        let header = [24, codes.len() as u32, encoding, 8000, 1].map(u32::to_be_bytes).concat();
        std::fs::write(folder.path(name), [b".snd", &header[..], &codes].concat()).unwrap();
        let want = ffmpeg(&folder, &format!("-i {name} -f s16le -"));
        let recording =
            source::open(folder.path(name).as_os_str(), &Default::default(), Purpose::Command).unwrap();
        for (first, count) in itertools::iproduct!(0..256, [1, 31, 32, 33, 64, 127]) {
            let mut got = vec![0; 2 * count];
            recording.read_at(first as u64, &mut got).unwrap();
            assert_eq!(got, want[2 * first..][..2 * count], "{name}: {count} from {first}");
        }
    }
}

#[test]
fn channels_are_named_where_the_file_has_a_layout() {
    let folder = Folder::new();
    let want = original(&folder, "s16", 6, 5000);
    for name in encode_all(&folder, &["six.wav", "six.flac", "six.caf"]) {
        let got = read(&folder.path(name));
        assert_eq!(got.info.channel_names[..4], ["Left", "Right", "Centre", "LFE"], "{name}");
        assert_close(&got.values, &want, 0.0, name);
    }
    assert!(read(&folder.path("in.wav")).info.channel_names.is_empty());
}

#[test]
fn a_file_written_to_a_pipe_is_read_to_its_end() {
    let folder = Folder::new();
    let want = original(&folder, "s16", 2, 9000);
    for kind in ["wav", "w64", "aiff", "caf", "au", "flac"] {
        let piped = ffmpeg(&folder, &format!("-i in.wav -f {kind} -"));
        assert_close(&read_bytes(&folder, "piped", &piped).values, &want, 0.0, kind);
    }
}

#[test]
fn the_content_decides_and_not_the_name() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 48000);
    for name in encode_all(&folder, &["a.wav", "a.flac", "-id3v2_version 0 a.mp3", "a.m4a", "a.aac", "a.ogg"])
    {
        let (want, bytes) = (read(&folder.path(name)).values, bytes_of(&folder, name));
        for other in ["Überfahrt 録音", "wrong.WAV", "wrong.mp3", "wrong.bin"] {
            assert_close(
                &read_bytes(&folder, other, &bytes).values,
                &want,
                0.0,
                &format!("{name} as {other}"),
            );
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 8000);
    encode_all(&folder, &["-ar 8000 -c libgsm_ms gsm.wav", "packed.wv"]);
    tool(&folder, "gzip -k in.wav");
    std::fs::write(folder.path("empty.wav"), "").unwrap();
    std::fs::write(folder.path("page.wav"), "<html>404</html>").unwrap();
    std::fs::create_dir(folder.path("folder.wav")).unwrap();
    for (name, cause) in [
        ("gsm.wav", "0x31"),
        ("packed.wv", "convert it"),
        ("in.wav.gz", "unpack it"),
        ("empty.wav", "empty"),
        ("page.wav", "--format"),
        ("folder.wav", "is a folder"),
        ("missing.wav", "No such file"),
    ] {
        let message = folder.refusal(&format!("info {name}"));
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}
