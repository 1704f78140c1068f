//! The window's Source tab, and the form that asks how to read a file.

use egui::Key;
use texscope::engine::preview::Preview;
use texscope::engine::session::Input;
use texscope::signal::settings::Plots;

use crate::common::program::Folder;
use crate::common::signals::store;
use crate::driver::Window;
use crate::tools::*;

/// Writes IQ that turns an eighth of a circle with each sample.
fn write_tone(folder: &Folder, name: &str, format: &str) -> std::path::PathBuf {
    let turns = (0..20_000).map(|index| f64::from(index) * std::f64::consts::FRAC_PI_4);
    let values: Vec<_> = turns.flat_map(|angle| [0.5 * angle.cos(), 0.5 * angle.sin()]).collect();
    std::fs::write(folder.path(name), store(format, &values).0).unwrap();
    folder.path(name)
}

#[test]
fn an_unknown_format_and_rate_are_asked_for_with_the_checks_of_their_flags() {
    let folder = Folder::new();
    let mut window = Window::opening(write_tone(&folder, "capture.bin", "cs16"));
    assert!(window.shows("Nothing tells the format or the sample rate of capture.bin"));
    window.choose("Format", "cf64:");
    assert!(window.shows("probably not the file's format"));
    window.choose("Format", "cs16:");
    assert!(window.shows("The file has 20000 samples"));
    for (label, wrong, cause, right) in
        [("Sample rate", "2e12", "must be from", "2M"), ("Channels", "1025", "1024", "")]
    {
        window.type_into("Centre", "elsewhere");
        window.type_into(label, wrong);
        assert!(window.shows(cause) && window.cx().info().is_none(), "{label}");
        window.type_into(label, &format!("{right} "));
    }
    window.type_into("Centre", "433.92M");
    assert_eq!(window.plot(Plots::Spectrogram).y, [432.92e6, 434.92e6]);
    window.click("Source");
    assert!(window.shows("set by you") && !window.shows("Nothing tells"));
}

#[test]
fn the_form_can_be_left_and_nothing_is_opened() {
    let folder = Folder::new();
    let mut window = Window::opening(write_tone(&folder, "capture.cu8", "cu8"));
    assert!(window.shows("Nothing tells the sample rate"));
    window.press(Key::Enter);
    assert!(window.shows("Nothing tells the sample rate"));
    window.press(Key::Escape);
    assert!(!window.shows("Nothing tells") && window.cx().info().is_none());
}

#[test]
fn the_preview_shows_a_tone_in_its_bin() {
    let folder = Folder::new();
    let preview =
        Preview::of(&Input::named(write_tone(&folder, "48k.cs16", "cs16")), &Default::default()).unwrap();
    for column in preview.columns {
        let strongest = (0..column.len()).max_by(|a, b| column[*a].total_cmp(&column[*b]));
        assert_eq!(strongest, Some(column.len() * 5 / 8));
    }
}

#[test]
fn a_guess_from_the_name_is_pointed_out_and_can_be_changed() {
    let folder = Folder::new();
    let mut window = Window::opening(write_tone(&folder, "g001_868.3M_250k.cu8", "cu8"));
    assert!(window.shows("By the file's name: format cu8, sample rate 250 kHz, centre 868.3 MHz"));
    window.click("Source");
    assert!(window.shows("from the file name") && window.shows("from the extension"));
    window.click("Change…");
    window.cx().layout.side_is_open = false;
    window.settle();
    window.type_into("Sample rate", "1M");
    window.click("Panel");
    assert_eq!(window.plot(Plots::Spectrogram).y, [867.8e6, 868.8e6]);
    assert!(window.shows("set by you"));
}

#[test]
fn the_source_tab_shows_channel_names_metadata_and_damage() {
    let folder = Folder::new();
    let names = chunk(b"iXML", b"<TRACK><NAME>Boom</NAME></TRACK><TRACK><NAME>Lapel</NAME></TRACK>");
    let guano = chunk(b"guan", b"GUANO|Version: 1.0\nModel: Echo 3\nTE: 10");
    let bytes = riff(&[format_chunk(2, 38_400, 2, 16), names, guano, chunk(b"data", &[1; 8000])]);
    std::fs::write(folder.path("bat.wav"), &bytes[..bytes.len() - 1000]).unwrap();
    let mut window = Window::opening(folder.path("bat.wav"));
    window.click("Source");
    for text in ["Lapel", "Echo 3", "384 kHz", "GUANO's time expansion", "It is cut off", "1750 samples"] {
        assert!(window.shows(text), "{text}");
    }
}
