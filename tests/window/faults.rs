//! A file that changes under the window.

use egui::Key;
use texscope::signal::settings::Plots;

use crate::common::program::Folder;
use crate::common::signals::{noise, write_wav};
use crate::driver::Window;

#[test]
fn a_file_that_shrinks_is_named_and_can_be_opened_again() {
    let folder = Folder::new();
    write_wav(&folder.path("a.wav"), "s16", 1, &noise(1, 480_000, 0.1));
    let mut window = Window::opening(folder.path("a.wav"));
    std::fs::File::options().write(true).open(folder.path("a.wav")).unwrap().set_len(44 + 96_000).unwrap();
    window.press(Key::Plus);
    assert!(window.shows("a.wav: it shrank while it was open"));
    window.click("Open it again");
    assert!(!window.shows("shrank"));
    assert_eq!(window.plot(Plots::Waveform).x, [0.0, 1.0]);
}

#[test]
fn a_file_that_vanishes_stays_readable() {
    let folder = Folder::new();
    write_wav(&folder.path("a.wav"), "s16", 1, &noise(1, 480_000, 0.1));
    let mut window = Window::opening(folder.path("a.wav"));
    std::fs::remove_file(folder.path("a.wav")).unwrap();
    window.press(Key::Plus);
    let views = window.cx().views();
    assert_eq!((views.error(), views.grid().unwrap().progress()), (None, 1.0));
    window.press(Key::F5);
    assert!(window.shows("No such file"));
    assert_eq!(window.plot(Plots::Waveform).x, [2.5, 7.5]);
}
