//! SigMF pairs and archives.

use serde_json::{Value, json};

use crate::common::program::Folder;
use crate::common::signals::{noise, store};
use crate::tools::*;

/// Writes a pair of cs16 at 1 kHz, with `changes` laid over its metadata, and returns its values.
pub fn write_pair(folder: &Folder, stem: &str, samples: usize, changes: Value) -> Vec<f64> {
    let (bytes, values) = store("cs16", &noise(stem.len() as u64, 2 * samples, 0.2));
    let mut metadata =
        json!({"global": {"core:datatype": "ci16_le", "core:sample_rate": 1000, "core:version": "1.2.0"}});
    for (key, value) in changes.as_object().unwrap().clone() {
        if key.contains(':') { metadata["global"][key] = value } else { metadata[key] = value }
    }
    std::fs::write(folder.path(&format!("{stem}.sigmf-meta")), metadata.to_string()).unwrap();
    std::fs::write(folder.path(&format!("{stem}.sigmf-data")), bytes).unwrap();
    values
}

#[test]
fn every_datatype_opens_by_either_file_with_its_channels() {
    let folder = Folder::new();
    let wide = ["f32", "f64", "i32", "i16", "u32", "u16"]
        .into_iter()
        .flat_map(|kind| ["_le", "_be"].map(|order| format!("{kind}{order}")));
    for kind in wide.chain(["i8", "u8"].map(String::from)) {
        for (letter, pair) in [("r", ""), ("c", "c")] {
            write_pair(
                &folder,
                "a",
                0,
                json!({"core:datatype": format!("{letter}{kind}"), "core:num_channels": 3}),
            );
            let (bytes, want) =
                store(&format!("{pair}{}", kind.replace('i', "s").replace("_le", "")), &noise(5, 600, 0.2));
            let by_data = read_bytes(&folder, "a.sigmf-data", &bytes);
            assert_close(&by_data.values, &want, 1e-15, &kind);
            assert_eq!((by_data.info.layout.channels, by_data.info.layout.format.iq), (3, letter == "c"));
            assert_eq!(read(&folder.path("a.sigmf-meta")).values, by_data.values);
        }
    }
}

#[test]
fn metadata_opens_as_scripts_and_windows_save_it() {
    let folder = Folder::new();
    let want = write_pair(
        &folder,
        "a",
        50,
        json!({"core:sample_rate": "2e6", "core:num_channels": 1.0, "core:author": null}),
    );
    let text = format!("\u{feff}{}\r\n", String::from_utf8(bytes_of(&folder, "a.sigmf-meta")).unwrap());
    std::fs::rename(folder.path("a.sigmf-data"), folder.path("B.SIGMF-DATA")).unwrap();
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let got = read_bytes(&folder, "B.SIGMF-META", &bytes);
        assert_eq!((got.values, got.info.rate_hz), (want.clone(), 2e6));
    }
    assert!(refusal(&folder.path("a.sigmf-meta")).contains("a.sigmf-data"));
}

#[test]
fn the_headers_of_captures_and_trailing_bytes_are_no_samples() {
    let folder = Folder::new();
    let captures = [(0, 4), (500, 6)]
        .map(|(start, bytes)| json!({"core:sample_start": start, "core:header_bytes": bytes}));
    let want = write_pair(
        &folder,
        "a",
        800,
        json!({"core:dataset": "a.dat", "core:trailing_bytes": 3, "captures": captures}),
    );
    let bytes = bytes_of(&folder, "a.sigmf-data");
    let by_data =
        read_bytes(&folder, "a.dat", &[&[9; 4], &bytes[..2000], &[9; 6], &bytes[2000..], &[9; 3]].concat());
    assert_eq!((by_data.values, by_data.warnings), (want.clone(), vec![]));
    assert_eq!(read(&folder.path("a.sigmf-meta")).values, want);
}

#[test]
fn a_span_has_the_centre_of_its_own_capture() {
    let folder = Folder::new();
    let captures = [(0, 100e6), (1000, 200e6), (2000, 300e6)]
        .map(|(start, hz)| json!({"core:sample_start": start, "core:frequency": hz}));
    write_pair(&folder, "a", 3000, json!({"captures": captures}));
    let report = folder.report("analyze a.sigmf-meta --start 1.5");
    assert_eq!(report["input"]["center_hz"], 200e6);
    assert!(report["warnings"][0].as_str().unwrap().contains("different frequencies"));

    folder.run("save a.sigmf-meta --start 1.5 -o b.sigmf-meta", 0);
    let saved: Value = serde_json::from_slice(&bytes_of(&folder, "b.sigmf-meta")).unwrap();
    let want = [(0, 200e6), (500, 300e6)]
        .map(|(start, hz)| json!({"core:sample_start": start, "core:frequency": hz}));
    assert_eq!(saved["captures"], json!(want));
}

#[test]
fn an_archive_is_read_in_place_and_names_its_recordings() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("deep")).unwrap();
    let (first, second) =
        (write_pair(&folder, "deep/one", 700, json!({})), write_pair(&folder, "second", 900, json!({})));
    std::fs::write(folder.path("README"), "unrelated").unwrap();
    tool(
        &folder,
        "tar --format=posix --remove-files -cf all.sigmf README second.sigmf-data deep second.sigmf-meta",
    );
    let got = read(&folder.path("all.sigmf"));
    assert!(got.values == first && got.warnings[0].contains("one, second"), "{:?}", got.warnings);
    assert_eq!(read(&folder.path("all.sigmf/second")).values, second);
    assert!(refusal(&folder.path("all.sigmf/third")).contains("one, second"));
    assert_eq!(folder.names(), ["all.sigmf"]);
}

#[test]
fn no_name_reaches_outside_the_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    std::fs::write(folder.path("private"), [1; 64]).unwrap();
    std::os::unix::fs::symlink(folder.path("private"), folder.path("in/link")).unwrap();
    for name in ["../private", folder.path("private").to_str().unwrap(), "..\\private", "link"] {
        write_pair(&folder, "in/a", 10, json!({"core:dataset": name}));
        assert!(refusal(&folder.path("in/a.sigmf-meta")).contains("core:dataset"), "{name}");
    }
    tool(&folder, "tar -cf linked.sigmf in");
    assert!(refusal(&folder.path("linked.sigmf")).contains("missing from the archive"));
}
