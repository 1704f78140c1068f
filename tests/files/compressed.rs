//! Lossy files decode as in FFmpeg, with every sample at the time that it had before encoding.

use crate::common::program::Folder;
use crate::containers::encode_all;
use crate::tools::*;

/// Decoders may differ by rounding, and AAC's and Opus' by the noise that they make up.
const TOLERANCE: f64 = 2e-3;

#[test]
fn the_delay_and_padding_that_a_file_states_are_trimmed() {
    let folder = Folder::new();
    let samples = 50_003;
    original(&folder, "s16", 2, samples);
    let outputs = [
        "cbr.mp3",
        "-q:a 4 vbr.mp3",
        "-aac_pns 0 aac.m4a",
        "-c libvorbis vorbis.ogg",
        "-c libopus opus.opus",
    ];
    for name in encode_all(&folder, &outputs) {
        let got = read(&folder.path(name));
        assert_close(&got.values, &by_ffmpeg(&folder, name)[..2 * samples], TOLERANCE, name);
        assert_eq!((got.info.expected_samples, got.warnings), (Some(samples as u64), vec![]), "{name}");
    }
}

#[test]
fn files_that_state_no_length_are_read_whole() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 50_003);
    let outputs = [
        "-write_xing 0 bare.mp3",
        "-ar 11025 -write_xing 0 slow.mp3",
        "-b:a 128k layer2.mp2",
        "-aac_pns 0 adts.aac",
        "-c libmp3lame mp3.wav",
        "-c libopus opus.webm",
        "-c libvorbis vorbis.webm",
        "-aac_pns 0 -movflags frag_keyframe+empty_moov -frag_duration 200000 fragments.mp4",
    ];
    for name in encode_all(&folder, &outputs) {
        let (got, want) = (read(&folder.path(name)), by_ffmpeg(&folder, name));
        // WebM's padding is stated where we don't look, so up to a packet more may follow.
        assert!((want.len()..want.len() + 2048).contains(&got.values.len()), "{name}: {}", got.values.len());
        assert_close(&got.values[..want.len()], &want, TOLERANCE, name);
        assert!(got.warnings.is_empty(), "{:?}", got.warnings);
    }
}

#[test]
fn adpcm_reads_in_every_container() {
    let folder = Folder::new();
    for channels in [1, 2] {
        original(&folder, "s16", channels, 20_001);
        let outputs = [
            "-c adpcm_ms ms.wav",
            "-c adpcm_ima_wav ima.wav",
            "-c adpcm_ms ms.w64",
            "-c adpcm_ima_qt ima4.aifc",
        ];
        for name in encode_all(&folder, &outputs) {
            let (got, want) = (read(&folder.path(name)).values, by_ffmpeg(&folder, name));
            assert!(got.len() >= 20_001 * usize::from(channels), "{name}");
            // Decoders round the steps differently, and the error builds up within a block.
            assert_close(&got, &want[..got.len()], 0.01, name);
        }
    }
}

#[test]
fn no_seam_shows_where_threads_share_a_long_file() {
    let folder = Folder::new();
    let samples = 1_200_000;
    original(&folder, "s16", 2, samples);
    let outputs = [
        "-compression_level 9 long.mp3",
        "-aac_coder fast -aac_pns 0 long.m4a",
        "-c libvorbis long.ogg",
        "long.flac",
    ];
    for name in encode_all(&folder, &outputs) {
        assert_close(
            &read(&folder.path(name)).values,
            &by_ffmpeg(&folder, name)[..2 * samples],
            TOLERANCE,
            name,
        );
    }
}

#[test]
fn files_that_were_joined_are_read_to_the_end_of_the_last() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 40_000);
    encode_all(&folder, &["-write_id3v1 1 -metadata title=t a.mp3", "a.ogg", "b.ogg", "-ar 8000 slow.ogg"]);
    let joined =
        |names: [&str; 2]| read_bytes(&folder, "joined", &names.map(|name| bytes_of(&folder, name)).concat());

    let (ogg, one) = (joined(["a.ogg", "b.ogg"]), read(&folder.path("a.ogg")).values);
    assert_close(&ogg.values, &one.repeat(2), 0.0, "a chain of Ogg streams");
    let mp3 = joined(["a.mp3", "a.mp3"]);
    assert!((80_000..83_000).contains(&mp3.values.len()) && mp3.gaps.is_empty() && mp3.warnings.is_empty());
    let mixed = joined(["a.ogg", "slow.ogg"]);
    assert!(mixed.values == one && mixed.warnings[0].contains("another format"));
}

#[test]
fn the_sound_of_a_video_opens() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 48_000);
    ffmpeg(&folder, "-f lavfi -i color=s=16x16:d=1 -i in.wav -c:v mpeg4 -aac_pns 0 film.mp4");
    let got = read(&folder.path("film.mp4"));
    assert_close(&got.values, &by_ffmpeg(&folder, "film.mp4")[..48_000], TOLERANCE, "film.mp4");
}

#[test]
fn surround_sound_has_each_speaker_in_its_place() {
    let folder = Folder::new();
    for channels in [5, 6, 8] {
        original(&folder, "s16", channels, 30_000);
        let opus =
            ["-c libopus a.opus", "-c libopus -frame_duration 60 long.opus", "-c libopus -vbr off even.opus"];
        for name in encode_all(&folder, &[&["-c libvorbis a.ogg"], &opus[..]].concat()) {
            // FFmpeg's own Opus decoder is only close to the reference.
            let decoder = if name == "a.ogg" { "" } else { "-c:a libopus -request_sample_fmt flt" };
            ffmpeg(&folder, &format!("{decoder} -i {name} -c pcm_f32le want.wav"));
            let (got, mut want) = (read(&folder.path(name)), by_ffmpeg(&folder, "want.wav"));
            assert_eq!(
                (got.values.len(), &*got.info.channel_names[2]),
                (30_000 * usize::from(channels), "Centre"),
                "{name}"
            );
            want.truncate(got.values.len());
            assert_close(
                &got.values[..want.len()],
                &want,
                TOLERANCE,
                &format!("{channels} channels of {name}"),
            );
        }
    }
}

#[test]
fn an_mp4_file_of_a_rate_that_its_header_cannot_hold_is_trimmed_too() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 24_000);
    ffmpeg(&folder, "-i in.wav -ar 96000 -aac_pns 0 a.m4a");
    let (got, want) = (read(&folder.path("a.m4a")), by_ffmpeg(&folder, "a.m4a"));
    assert_eq!(got.info.rate_hz, 96_000.0);
    assert_close(&got.values[..48_000], &want[..48_000], TOLERANCE, "96 kHz");
}
