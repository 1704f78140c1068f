//! Notes beside a recording, and their exchange with Audacity and SigMF.

use serde_json::{Value, json};
use texscope::engine::notes::{Change, Note, Notebook, labels};
use texscope::signal::settings::Band;

use crate::common::program::Folder;
use crate::sigmf::write_pair;
use crate::tools::*;

fn notebook(folder: &Folder, name: &str) -> Notebook {
    Notebook::of(&read(&folder.path(name)).info).unwrap()
}

fn put(start: u64, label: &str) -> Change {
    Change::Put(Note { label: label.into(), ..Note::new(start..start + 10) })
}

fn labels_in(notebook: &Notebook) -> Vec<String> {
    notebook.read().all.into_iter().map(|note| note.label).collect()
}

#[test]
fn annotations_are_edited_beside_the_recording_and_exported_with_their_unknown_keys() {
    let folder = Folder::new();
    let annotations = json!([
        {"core:sample_start": 105, "core:label": "one", "signal:detail": {"kind": "fm"}},
        {"core:sample_start": "120", "core:sample_count": 7.0, "core:label": "two"},
    ]);
    write_pair(&folder, "a", 100, json!({"core:offset": 100, "x:y": [1], "annotations": annotations}));
    let before = bytes_of(&folder, "a.sigmf-meta");
    let [one, two] = notebook(&folder, "a.sigmf-meta").read().all.try_into().unwrap();
    assert_eq!((one.samples.clone(), two.samples), (5..5, 20..27));
    let changes =
        [Change::Put(Note { label: "first".into(), ..one }), Change::Remove(two.id), put(50, "new")];
    notebook(&folder, "a.sigmf-data").apply(&changes).unwrap();
    assert_eq!(labels_in(&notebook(&folder, "a.sigmf-meta")), ["first", "new"]);

    folder.run("notes a.sigmf-meta --export b.sigmf-meta", 0);
    let exported: Value = serde_json::from_slice(&bytes_of(&folder, "b.sigmf-meta")).unwrap();
    let first = json!({"core:sample_start": 105, "core:label": "first", "signal:detail": {"kind": "fm"}});
    assert_eq!((&exported["annotations"][0], &exported["global"]["x:y"]), (&first, &json!([1])));
    assert!(folder.refusal("notes a.sigmf-meta --export a.sigmf-meta").contains("an input"));
    assert_eq!(bytes_of(&folder, "a.sigmf-meta"), before);
}

#[test]
fn labels_are_read_as_people_save_them_and_importing_twice_adds_nothing() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 100);
    let clean = "0.500000\t1.250000\tcall 2\n\\\t100.000000\t2000.500000\n2.000000\t2.000000\t\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = clean.lines().map(|line| format!("\"{}\"\n", line.replace('\t', "\"\t\""))).collect();
    let texts = [
        clean.into(),
        clean.replace('\n', "\r\n\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('.', ","),
        clean.replace('\t', "  "),
        quoted,
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        std::fs::write(folder.path("labels.txt"), bytes).unwrap();
        folder.run("notes in.wav --import labels.txt --export out.txt", 0);
        assert_eq!(String::from_utf8(bytes_of(&folder, "out.txt")).unwrap(), clean);
    }
    for (line, cell) in [
        ("soon\tlater", "soon"),
        ("9\t1,300.5\ta", "1,300.5"),
        ("1 200,5\t1 300\ta", "1 200,5"),
        ("9\tn/a\ta", "n/a"),
    ] {
        std::fs::write(folder.path("labels.txt"), format!("1\t2\tfine\n{line}\n")).unwrap();
        let refusal = folder.refusal("notes in.wav --import labels.txt");
        assert!(refusal.contains("line 2") && refusal.contains(cell), "{refusal}");
    }
    assert_eq!(folder.report("notes in.wav")["notes"].as_array().unwrap().len(), 2);
}

#[test]
fn exported_labels_give_the_same_samples_and_text_stays_text() {
    let info = read_bytes(&Folder::new(), "20Msps.cs8", &[0; 2]).info;
    let band = Some(Band { low_hz: -5e5, high_hz: 1e6 });
    let note = Note { label: "a\tb\n1\t2\tc".into(), band, ..Note::new(50_000_000_001..50_000_000_002) };
    let [again] = labels::parse(&labels::format(std::slice::from_ref(&note), &info), &info)
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!((again.samples, again.band, &*again.label), (note.samples, band, "a b 1 2 c"));
}

#[test]
fn windows_that_write_at_once_lose_no_note() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 100);
    std::thread::scope(|scope| {
        for window in 0..4 {
            let notebook = notebook(&folder, "in.wav");
            scope.spawn(move || {
                (0..10).for_each(|index| drop(notebook.apply(&[put(10 * window + index, "")]).unwrap()))
            });
        }
    });
    let starts = notebook(&folder, "in.wav").read().all.into_iter().map(|note| note.samples.start);
    assert!(starts.eq(0..40));
    assert_eq!(folder.names(), ["in.wav", "in.wav.notes.json"]);
}

#[test]
fn a_damaged_file_of_notes_is_moved_aside_and_a_newer_one_is_left() {
    let folder = Folder::new();
    original(&folder, "s16", 1, 100);
    let notebook = notebook(&folder, "in.wav");
    std::fs::write(notebook.path(), "{\"version\": 1, \"notes\": [{").unwrap();
    assert!(notebook.read().warning.unwrap().contains("damaged"));
    assert!(notebook.apply(&[put(1, "new")]).unwrap().warning.unwrap().contains("damaged-1"));
    assert_eq!(
        (labels_in(&notebook), bytes_of(&folder, "in.wav.notes.json.damaged-1").len()),
        (vec!["new".into()], 26)
    );

    std::fs::write(notebook.path(), "{\"version\": 2}").unwrap();
    assert!(notebook.apply(&[put(1, "new")]).unwrap_err().to_string().contains("newer"));
    assert_eq!(bytes_of(&folder, "in.wav.notes.json"), b"{\"version\": 2}");
}
