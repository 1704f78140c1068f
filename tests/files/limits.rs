//! Each limit of `docs/limits.md`: what reaches it is taken, and what passes it is refused by name in little memory.

use std::fs::File;
use std::os::unix::fs::FileExt;

use serde_json::json;

use crate::common::program::Folder;
use crate::sigmf::write_pair;
use crate::tools::*;

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, limit: &str) {
    let said = in_shell(folder, &format!("ulimit -d 300000; timeout 60 texscope {line}"));
    assert!(said.contains(limit) && said.ends_with("status 2\n"), "{line}: {said}");
}

/// A file that takes no room on the disk.
fn write_sparse(folder: &Folder, name: &str, start: &[u8], len: u64) {
    let file = File::create(folder.path(name)).unwrap();
    file.write_all_at(start, 0).and_then(|()| file.set_len(len)).unwrap();
}

#[test]
fn channels_have_one_limit_for_flags_headers_and_metadata() {
    let folder = Folder::new();
    for (name, channels) in [("most.wav", 1024), ("wide.wav", 1025)] {
        std::fs::write(
            folder.path(name),
            riff(&[format_chunk(channels, 8000, 1, 8), chunk(b"data", &[0; 8192])]),
        )
        .unwrap();
    }
    assert_eq!(folder.report("analyze most.wav --backend cpu")["channels"].as_array().unwrap().len(), 1024);
    write_pair(&folder, "wide", 100, json!({"core:num_channels": 1e12}));
    for input in [
        "wide.wav",
        "wide.sigmf-meta",
        "most.wav --format u8 --rate 1k --channels 1025",
        "gen:white,channels=1025",
    ] {
        assert_refused(&folder, &format!("info {input}"), "1024");
    }
}

#[test]
fn the_rate_has_one_limit_for_flags_names_and_metadata() {
    let folder = Folder::new();
    write_pair(&folder, "most", 100, json!({"core:sample_rate": 1e12}));
    assert_eq!(folder.report("analyze most.sigmf-meta --backend cpu")["input"]["sample_rate"], 1e12);
    write_pair(&folder, "fast", 100, json!({"core:sample_rate": 2e12}));
    write_pair(&folder, "slow", 100, json!({"core:sample_rate": 1e-4}));
    std::fs::write(folder.path("2000Gsps.cs8"), [0; 64]).unwrap();
    for input in [
        "fast.sigmf-meta",
        "slow.sigmf-meta",
        "2000Gsps.cs8",
        "most.sigmf-meta --rate 2e12",
        "gen:white,rate=2e12",
    ] {
        assert_refused(&folder, &format!("info {input}"), "from 0.001 Hz to 1e12 Hz");
    }
    assert_refused(&folder, "info most.sigmf-meta --center 2e15", "1e15 Hz");
}

#[test]
fn metadata_past_its_limit_is_refused_in_a_file_an_archive_and_a_pipe() {
    let folder = Folder::new();
    write_sparse(&folder, "huge.sigmf-meta", b"{", 1 << 40);
    let start =
        [riff(&[format_chunk(1, 8000, 1, 8), chunk(b"data", &[0; 2])]), b"guan\0\0\0\x40".to_vec()].concat();
    write_sparse(&folder, "wordy.wav", &start, start.len() as u64 + (1 << 30));
    write_sparse(&folder, "piped.wav", b"RIFF\0\0\0\0WAVEJUNK\0\0\0\x40", 1 << 30);
    for (name, kind) in
        [("huge.sigmf", tar::EntryType::Regular), ("long-name.sigmf", tar::EntryType::GNULongName)]
    {
        let mut header = tar::Header::new_gnu();
        header.set_path("a.sigmf-meta").unwrap();
        header.set_entry_type(kind);
        header.set_size(1 << 32);
        header.set_cksum();
        write_sparse(&folder, name, header.as_bytes(), 1 << 33);
    }
    for input in ["huge.sigmf-meta", "wordy.wav", "- < piped.wav", "huge.sigmf", "long-name.sigmf"] {
        assert_refused(&folder, &format!("info {input}"), "limit of 64");
    }
}

#[test]
fn masks_settings_and_labels_past_their_limit_are_refused() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 5000);
    write_sparse(&folder, "huge", b"1,2\n", 1 << 40);
    for name in ["huge", "/dev/zero"] {
        for words in ["check in.wav --mask", "analyze in.wav --settings", "notes in.wav --import"] {
            assert_refused(&folder, &format!("{words} {name}"), "limit of 64");
        }
    }
    write_sparse(&folder, "huge.png", b"\x89PNG\r\n\x1a\n", 1 << 40);
    assert_refused(&folder, "check in.wav --against huge.png", "1.00 GiB");
}

#[test]
fn a_picture_past_its_limit_is_refused_and_leaves_no_file() {
    let folder = Folder::new();
    for size in ["8193x800", "800x8193", "4000000000x4000000000"] {
        assert_refused(
            &folder,
            &format!("screenshot gen:demo --duration 1 --size {size} -o out.png"),
            "8192",
        );
    }
    assert!(folder.names().is_empty());
}
