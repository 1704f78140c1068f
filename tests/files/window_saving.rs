//! Saving and recording from the window.

use std::io::Write;

use egui::Key;
use serde_json::Value;
use texscope::engine::session::Input;
use texscope::signal::settings::{Band, InputOptions};
use texscope::ui::Selection;

use crate::common::program::Folder;
use crate::common::signals::{noise, store};
use crate::driver::Window;
use crate::tools::*;

fn ask_to_save(window: &mut Window) {
    window.click("Save");
    window.click("Samples… Ctrl+S");
}

/// Types a whole path as the file's name, and presses Enter.
fn name_it(window: &mut Window, folder: &Folder, name: &str) {
    window.type_into("File name", folder.path(name).to_str().unwrap());
}

/// A window on a named pipe of s16, and the end to write to.
fn live(folder: &Folder) -> (Window, std::fs::File) {
    tool(folder, "mkfifo pipe");
    let pipe = std::fs::File::options().read(true).write(true).open(folder.path("pipe")).unwrap();
    let options = InputOptions { format: "s16".parse().ok(), rate_hz: Some(8000.0), ..Default::default() };
    let mut window = Window::empty();
    window.cx().open(Input { name: folder.path("pipe").into(), options });
    window.settle();
    (window, pipe)
}

/// Returns the values once the window has them.
fn feed(window: &mut Window, pipe: &mut std::fs::File, seed: u64) -> Vec<f64> {
    let ((bytes, values), end) =
        (store("s16", &noise(seed, 8000, 0.1)), window.cx().recording().unwrap().extent().samples.end + 8000);
    pipe.write_all(&bytes).unwrap();
    window.until("the samples have arrived", |window| window.cx().nav.whole().end == end);
    values
}

#[test]
fn the_selection_is_saved_bit_for_bit_beside_the_input() {
    let folder = Folder::new();
    let values = original(&folder, "s24", 2, 48_000);
    let mut window = Window::opening(folder.path("in.wav"));
    window.cx().selection = Some(Selection { span: 1001..30_000, band: None, channel: 0 });
    ask_to_save(&mut window);
    assert!(window.shows("0.604 s of s24 at 48 kHz"));
    window.press(Key::Enter);
    assert!(window.shows("Saved"));
    assert_close(&by_ffmpeg(&folder, "in-cut.wav"), &values[2002..60_000], 0.0, "the cut");
}

#[test]
fn a_band_is_saved_as_the_command_saves_it_with_its_notes() {
    let folder = Folder::new();
    original(&folder, "f32", 1, 96_000);
    std::fs::write(folder.path("labels.txt"), "1\t1.25\thum\n").unwrap();
    folder.run("notes in.wav --import labels.txt", 0);
    folder.run("save in.wav --start 0.5 --duration 1 --zoom 500:400 -o want.sigmf-meta", 0);
    let mut window = Window::opening(folder.path("in.wav"));
    let band = Some(Band { low_hz: 300.0, high_hz: 700.0 });
    window.cx().selection = Some(Selection { span: 24_000..72_000, band, channel: 0 });
    ask_to_save(&mut window);
    window.click("300 Hz to 700 Hz");
    window.click("SigMF");
    window.click("Save");
    for part in ["sigmf-meta", "sigmf-data"] {
        assert_eq!(bytes_of(&folder, &format!("in-cut.{part}")), bytes_of(&folder, &format!("want.{part}")));
    }
    assert_eq!(folder.report("notes in-cut.sigmf-meta")["notes"][0]["label"], "hum");
}

#[test]
fn a_file_is_replaced_only_when_asked_twice_and_the_input_never() {
    let folder = Folder::new();
    let values = original(&folder, "s16", 1, 5000);
    std::fs::write(folder.path("old.wav"), "precious").unwrap();
    let mut window = Window::opening(folder.path("in.wav"));
    ask_to_save(&mut window);
    for (name, cause) in
        [("in.wav", "it is an input"), ("nowhere/new.wav", "No such file"), ("old.wav", "exists already")]
    {
        name_it(&mut window, &folder, name);
        assert!(window.shows(cause), "{name}");
    }
    assert_eq!(bytes_of(&folder, "old.wav"), b"precious");
    window.click("Replace");
    assert_eq!(
        [read(&folder.path("old.wav")).values, read(&folder.path("in.wav")).values],
        [values.clone(), values]
    );
}

#[test]
fn what_just_happened_is_saved_from_the_history() {
    let folder = Folder::new();
    let (mut window, mut pipe) = live(&folder);
    let values = feed(&mut window, &mut pipe, 1);
    window.click("Freeze");
    window.cx().selection = Some(Selection { span: 2000..6000, band: None, channel: 0 });
    ask_to_save(&mut window);
    feed(&mut window, &mut pipe, 2);
    name_it(&mut window, &folder, "that.wav");
    window.until("it is saved", |window| window.shows("Saved"));
    assert_eq!(read(&folder.path("that.wav")).values, values[2000..6000]);
}

#[test]
fn a_recording_has_all_from_its_start_until_it_is_stopped_or_the_window_closes() {
    for (begin, is_closed) in [("From now", false), ("With all history", true)] {
        let folder = Folder::new();
        let (mut window, mut pipe) = live(&folder);
        let earlier = feed(&mut window, &mut pipe, 1);
        window.click("⏺ Record");
        window.click(begin);
        name_it(&mut window, &folder, "take.wav");
        window.until("it records", |window| window.shows("Recording to take.wav"));
        let later = feed(&mut window, &mut pipe, 2);
        if !is_closed {
            window.click("⏹ Stop");
            window.until("it is saved", |window| window.shows("Saved"));
            feed(&mut window, &mut pipe, 3);
        }
        drop(window);
        assert_eq!(
            read(&folder.path("take.wav")).values,
            if is_closed { [earlier, later].concat() } else { later }
        );
    }
}

#[test]
fn a_note_made_while_recording_is_an_annotation() {
    let folder = Folder::new();
    let (mut window, mut pipe) = live(&folder);
    feed(&mut window, &mut pipe, 1);
    window.click("⏺ Record");
    name_it(&mut window, &folder, "take.sigmf-meta");
    window.until("it records", |window| window.shows("Recording to take"));
    feed(&mut window, &mut pipe, 2);
    window.cx().selection = Some(Selection { span: 9000..9500, band: None, channel: 0 });
    window.press(Key::N);
    window.type_into("Label", "there");
    window.click("⏹ Stop");
    window.until("it is saved", |window| window.shows("Saved"));
    let metadata: Value = serde_json::from_slice(&bytes_of(&folder, "take.sigmf-meta")).unwrap();
    assert_eq!(
        metadata["annotations"],
        serde_json::json!([{"core:sample_start": 1000, "core:sample_count": 500, "core:label": "there"}])
    );
}
