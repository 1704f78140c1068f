//! Notes in the window.

use egui::{Event, Key};
use serde_json::{Value, json};
use texscope::engine::session::Input;
use texscope::signal::settings::{Band, Plots};
use texscope::ui::Selection;

use crate::common::program::Folder;
use crate::driver::Window;
use crate::tools::*;

fn two_seconds(folder: &Folder) -> Window {
    if !folder.path("in.wav").exists() {
        original(folder, "s16", 1, 96_000);
    }
    Window::opening(folder.path("in.wav"))
}

/// Selects, presses the key as a keyboard would, and types the label.
fn add(window: &mut Window, start: u64, label: &str) {
    let band = Some(Band { low_hz: 1000.0, high_hz: 9000.0 });
    window.cx().selection = Some(Selection { span: start..start + 12_000, band, channel: 0 });
    window.harness.key_press(Key::N);
    window.settle();
    window.harness.event(Event::Text(label.into()));
    window.press(Key::Enter);
}

fn stored(folder: &Folder) -> Vec<Value> {
    let notes = folder.report("notes in.wav")["notes"].as_array().unwrap().clone();
    notes.iter().map(|note| json!([note["start_s"], note["label"]])).collect()
}

#[test]
fn a_note_is_made_of_the_selection_and_is_on_the_disk_at_once() {
    let folder = Folder::new();
    let mut window = two_seconds(&folder);
    let before = bytes_of(&folder, "in.wav");
    add(&mut window, 24_000, "a click");
    let want = json!([{"start_s": 0.5, "end_s": 0.75, "low_hz": 1000.0, "high_hz": 9000.0, "label": "a click", "comment": ""}]);
    assert_eq!(folder.report("notes in.wav")["notes"], want);
    assert_eq!(bytes_of(&folder, "in.wav"), before);
}

#[test]
fn a_note_is_chosen_by_its_label_on_the_plot_then_edited_moved_deleted_and_brought_back() {
    let folder = Folder::new();
    add(&mut two_seconds(&folder), 24_000, "a click");
    let mut window = two_seconds(&folder);
    let corner = window.place(Plots::Spectrogram, 0.5, 9000.0);
    window.click_at(corner + egui::vec2(12.0, -10.0));
    assert_eq!(window.cx().selection.clone().unwrap().span, 24_000..36_000);
    window.cx().selection = Some(Selection { span: 48_000..50_000, band: None, channel: 0 });
    window.settle();
    window.click("Move to selection");
    window.click("Delete");
    assert_eq!(stored(&folder), [] as [Value; 0]);
    window.click("Undo the deletion");
    window.type_into("Label", "a pop");
    assert_eq!(stored(&folder), [json!([1.0, "a pop"])]);
}

#[test]
fn two_windows_keep_and_see_each_others_notes() {
    let folder = Folder::new();
    let (mut first, mut second) = (two_seconds(&folder), two_seconds(&folder));
    add(&mut first, 0, "from the first");
    add(&mut second, 48_000, "from the second");
    assert_eq!(stored(&folder), [json!([0.0, "from the first"]), json!([1.0, "from the second"])]);
    first.harness.event(Event::WindowFocused(true));
    first.settle();
    assert!(first.shows("from the second"));
}

#[test]
fn notes_that_cannot_be_written_are_kept_until_they_can() {
    let folder = Folder::new();
    let mut window = two_seconds(&folder);
    // Unlike a folder's permissions, this also stops root.
    std::fs::create_dir(folder.path("in.wav.notes.json")).unwrap();
    add(&mut window, 0, "precious");
    assert!(window.shows("The notes are not saved"));
    for name in ["gen:sine:1k".into(), folder.path("in.wav")] {
        window.cx().open(Input::named(name));
        window.settle();
    }
    assert!(window.shows("precious"));
    std::fs::remove_dir(folder.path("in.wav.notes.json")).unwrap();
    window.click("Try again");
    assert!(!window.shows("The notes are not saved"));
    assert_eq!(stored(&folder), [json!([0.0, "precious"])]);
}

#[test]
fn a_window_that_closes_writes_the_last_keystroke() {
    let folder = Folder::new();
    let mut window = two_seconds(&folder);
    window.press(Key::N);
    window.harness.event(Event::Text("last words".into()));
    window.harness.step();
    drop(window);
    assert_eq!(stored(&folder), [json!([1.0, "last words"])]);
}

#[test]
fn a_corrupt_file_of_notes_is_named_and_kept() {
    let folder = Folder::new();
    std::fs::write(folder.path("in.wav.notes.json"), [0; 100]).unwrap();
    let mut window = two_seconds(&folder);
    window.click("Marks");
    assert!(window.shows("are damaged"));
    add(&mut window, 0, "new");
    assert!(window.shows("damaged-1"));
    assert_eq!((stored(&folder).len(), bytes_of(&folder, "in.wav.notes.json.damaged-1")), (1, vec![0; 100]));
}

#[test]
fn labels_and_annotations_go_in_and_out() {
    let folder = Folder::new();
    let mut window = two_seconds(&folder);
    let labels = "0.250000\t0.500000\twren\n\\\t4000.000000\t8000.000000\n1.500000\t1.500000\tdoor\n";
    std::fs::write(folder.path("labels.txt"), labels).unwrap();
    window.click("Marks");
    window.answer_dialogs_with(folder.path("labels.txt"));
    window.click("Import…");
    window.until("the notes are listed", |window| window.shows("wren") && window.shows("door"));
    for (item, name) in [("Audacity labels…", "out.txt"), ("SigMF annotations…", "out.sigmf-meta")] {
        window.answer_dialogs_with(folder.path(name));
        window.click("Export");
        window.click(item);
        window.until("the file is written", |_| folder.path(name).exists());
    }
    assert_eq!(bytes_of(&folder, "out.txt"), labels.as_bytes());
    let exported: Value = serde_json::from_slice(&bytes_of(&folder, "out.sigmf-meta")).unwrap();
    assert_eq!(exported["annotations"][1], json!({"core:sample_start": 72_000, "core:label": "door"}));
}

#[test]
fn a_note_made_under_a_zoom_counts_the_samples_of_the_file() {
    let folder = Folder::new();
    let mut window = two_seconds(&folder);
    window.cx().settings.analysis.zoom = "5k:8k".parse().ok();
    window.settle();
    let rate_hz = window.cx().info().unwrap().rate_hz;
    assert!(rate_hz < 48_000.0);
    add(&mut window, rate_hz as u64 / 4, "narrow");
    assert_eq!(stored(&folder), [json!([0.25, "narrow"])]);
}
