//! All that can be read of a damaged file is read, at its true time, with one warning.

use std::fs::File;
use std::os::unix::fs::FileExt;

use texscope::source::{self, Purpose};

use crate::common::program::Folder;
use crate::common::signals::{noise, store, wav_header};
use crate::containers::encode_all;
use crate::tools::*;

#[test]
fn what_follows_a_damaged_stretch_keeps_its_time() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 300_000);
    let outputs = ["a.flac", "a.mp3", "a.m4a", "-c libvorbis a.ogg", "-c libopus a.opus", "-c alac b.m4a"];
    for name in encode_all(&folder, &outputs) {
        let (want, mut bytes) = (read(&folder.path(name)).values, bytes_of(&folder, name));
        let middle = bytes.len() / 2;
        bytes[middle..middle + 7000].fill(0xA5);
        let got = read_bytes(&folder, name, &bytes);
        // Damage so near its end hides the length of an Ogg file, and then the last packet's padding stays.
        assert!((want.len()..want.len() + 2048).contains(&got.values.len()), "{name}");
        assert_eq!(got.warnings.len(), 1, "{name}: {:?}", got.warnings);
        assert!(got.gaps.iter().all(|gap| gap.start > 90_000 && gap.end < 260_000), "{name}: {:?}", got.gaps);
        assert!(!got.gaps.is_empty(), "{name}");
        assert_close(&got.values[..90_000], &want[..90_000], 0.0, name);
        assert_close(&got.values[290_000..300_000], &want[290_000..], 0.05, name);
    }
}

#[test]
fn a_file_that_is_cut_off_gives_its_beginning() {
    let folder = Folder::new();
    original(&folder, "s16", 2, 200_000);
    let outputs = [
        "a.wav",
        "a.w64",
        "a.aiff",
        "a.caf",
        "a.au",
        "-c adpcm_ima_wav b.wav",
        "a.flac",
        "a.mp3",
        "a.aac",
        "-movflags faststart a.m4a",
        "-c libvorbis a.ogg",
        "-c flac a.mka",
    ];
    for name in encode_all(&folder, &outputs) {
        let (want, bytes) = (read(&folder.path(name)).values, bytes_of(&folder, name));
        let got = read_bytes(&folder, name, &bytes[..bytes.len() * 2 / 3 + 1]);
        assert!((want.len() / 3..want.len() * 3 / 4).contains(&got.values.len()), "{name}");
        assert_close(&got.values, &want[..got.values.len()], 0.0, name);
        assert!(
            matches!(&got.warnings[..], [only] if only.contains("cut off")),
            "{name}: {:?}",
            got.warnings
        );
    }
}

#[test]
fn samples_past_a_stale_size_are_read() {
    let folder = Folder::new();
    let (bytes, want) = store("s16", &noise(1, 20_000, 0.1));
    for stated in [0, 4000, 0x7FFF_FFFF, u32::MAX - 36] {
        let got =
            read_bytes(&folder, "in.wav", &[wav_header("s16", 2, 48000, stated), bytes.clone()].concat());
        assert_close(&got.values, &want, 0.0, &format!("a size of {stated}"));
        assert!(matches!(&got.warnings[..], [only] if only.contains("never finished")), "{:?}", got.warnings);
    }
}

#[test]
fn a_size_that_wrapped_is_unwrapped_and_what_follows_is_no_samples() {
    let (folder, data_bytes) = (Folder::new(), (2 << 32) + 4000);
    let file = File::create(folder.path("long.wav")).unwrap();
    file.write_all_at(&wav_header("s16", 2, 48000, 4000), 0).unwrap();
    file.write_all_at(&chunk(b"LIST", b"INFO"), 44 + data_bytes).unwrap();
    let report = folder.report("info long.wav");
    assert_eq!(report["samples"], data_bytes / 4);
    assert!(report["warnings"][0].as_str().unwrap().contains("4 GiB"));
}

#[test]
fn a_file_that_shrinks_is_an_error_and_one_that_vanishes_is_still_read() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 10_000);
    let path = folder.path("in.wav");
    let recording = source::open(path.as_os_str(), &Default::default(), Purpose::Window).unwrap();
    File::options().write(true).open(&path).unwrap().set_len(10_044).unwrap();
    std::fs::remove_file(&path).unwrap();
    recording.read_at(0, &mut [0; 10_000]).unwrap();
    let error = recording.read_at(4000, &mut [0; 4000]).unwrap_err().to_string();
    assert!(error.contains("in.wav") && error.contains("shrank"), "{error}");
}
