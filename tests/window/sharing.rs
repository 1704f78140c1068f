//! What the window writes is what the commands write, and leads back to the same plots.

use egui::{Key, Modifiers, OutputCommand, PointerButton};
use texscope::signal::settings::Plots;
use texscope::ui::PlotArea;

use crate::common::program::Folder;
use crate::common::signals::{mix, noise, sine, write_wav};
use crate::driver::{Queryable, Window};
use crate::pictures::read_png;

/// It needs quoting.
const NAME: &str = "it's $(a) take.wav";

fn zoomed_window(folder: &Folder) -> Window {
    write_wav(&folder.path(NAME), "s16", 2, &mix(&sine(500.0, 0.1, 400_000), &noise(3, 400_000, 0.01)));
    let mut window = Window::opening(folder.path(NAME));
    window.choose("FFT size", "512");
    window.click("Mean");
    window.choose("Colour map", "Viridis");
    let [from, to] = [(1.0, 700.0), (3.0, 9e3)].map(|(s, hz)| window.place(Plots::Spectrogram, s, hz));
    window.drag(from, to, PointerButton::Secondary, Modifiers::NONE);
    window.click("Mel");
    window.harness.remove_cursor();
    window
}

fn save(window: &mut Window, folder: &Folder, items: &[&str], name: &str) {
    window.answer_dialogs_with(folder.path(name));
    window.click("Save");
    items.iter().for_each(|item| window.click(item));
    window.until("it is written", |window| window.shows(&format!("Saved {}", folder.path(name).display())));
}

fn inside(image: &egui::ColorImage, plot: &PlotArea) -> egui::ColorImage {
    let [left, top, width, height] = plot.rect.map(|pixels| pixels as usize);
    image.region_by_pixels([left, top], [width, height])
}

#[test]
fn the_copied_command_the_saved_settings_and_the_saved_picture_show_the_plots_of_the_window() {
    let folder = Folder::new();
    let mut window = zoomed_window(&folder);
    let (on_screen, plots) = (window.pixels(), window.cx().plots().to_vec());
    window.click("Save");
    window.harness.get_by_label("Copy as command").click_accesskit();
    window.harness.step();
    let [OutputCommand::CopyText(line)] = &window.harness.output().platform_output.commands.clone()[..]
    else {
        panic!("nothing was copied")
    };
    let report = folder.report(line.strip_prefix("texscope ").unwrap());
    let drawn: Vec<PlotArea> = serde_json::from_value(report["plots"].clone()).unwrap();
    let picture = read_png(&folder.path(report["file"].as_str().unwrap()));
    assert_eq!(drawn.len(), plots.len());
    for (drawn, plot) in drawn.iter().zip(&plots) {
        assert_eq!((drawn.name, drawn.channel, drawn.x, drawn.y), (plot.name, plot.channel, plot.x, plot.y));
        if plot.name == Plots::Spectrogram {
            assert!(inside(&picture, drawn) == inside(&on_screen, plot));
        }
    }

    save(&mut window, &folder, &["Picture… Ctrl+P"], "window.png");
    assert!(read_png(&folder.path("window.png")) == picture);
    save(&mut window, &folder, &["Settings…"], "view.toml");
    let (name, size) = (shlex::try_quote(NAME).unwrap(), format!("{}x{}", report["width"], report["height"]));
    folder.run(&format!("screenshot {name} --settings view.toml --size {size} -o again.png"), 0);
    assert!(read_png(&folder.path("again.png")) == picture);

    let mut other = Window::opening(folder.path(NAME));
    other.answer_dialogs_with(folder.path("window.png"));
    other.click("Open");
    other.click("Settings…");
    other.until("it shows the same", |other| other.cx().plots() == plots);
}

#[test]
fn the_exported_spectrum_and_spectrogram_are_those_of_analyze() {
    let folder = Folder::new();
    let mut window = zoomed_window(&folder);
    // A mean is rounded a little differently in blocks of another size.
    window.type_into("Block size", "4096");
    window.press_with(Modifiers::COMMAND, Key::A);
    window.click("Marks");
    window.type_into("Start", "1.5");
    window.type_into("End", "2.5");
    save(&mut window, &folder, &["Spectrum as CSV…"], "window.csv");
    window.answer_dialogs_with(folder.path("window.npy"));
    window.click("Save");
    window.click("Spectrogram as NPY");
    window.type_into("Frames", "10");
    assert!(window.shows("38 × 2 × 257"));
    window.click("Save the array…");
    window.until("it is written", |window| window.shows("window.npy"));
    let flags = "--fft 512 --reduce mean --start 1.5 --duration 1 --frames-per-column 10 --backend cpu --block-size 4096";
    let name = shlex::try_quote(NAME).unwrap();
    for output in ["--spectrum command.csv", "--spectrogram command.npy"] {
        folder.run(&format!("analyze {name} {flags} {output}"), 0);
    }
    let read = |name: &str| std::fs::read(folder.path(name)).unwrap();
    assert!(read("window.csv") == read("command.csv"));
    assert!(read("window.npy") == read("command.npy"));
}

#[test]
fn no_export_replaces_the_input() {
    let folder = Folder::new();
    let mut window = zoomed_window(&folder);
    let before = std::fs::read(folder.path(NAME)).unwrap();
    window.answer_dialogs_with(folder.path(NAME));
    for item in ["Spectrum as CSV…", "Picture… Ctrl+P", "Settings…"] {
        window.click("Save");
        window.click(item);
        window.until("it is refused", |window| window.shows("it is an input"));
        window.click("Dismiss");
    }
    assert!(std::fs::read(folder.path(NAME)).unwrap() == before);
}
