//! What is remembered from one window to the next.

use texscope::engine::session::Input;
use texscope::signal::settings::{Colormap, Scale};
use texscope::ui::Tab;
use texscope::ui::remembered::Remembered;

use crate::common::program::Folder;
use crate::common::signals::{sine, write_wav};
use crate::driver::Window;

/// A window that starts as one on a desktop does, and opens a new file of this name.
fn window_in(folder: &Folder, name: &str) -> Window {
    let (mut window, remembered) = (Window::empty(), Remembered::read(&folder.path("config")));
    let cx = window.cx();
    (cx.layout, cx.settings.display, cx.recent) = (remembered.layout, remembered.display, remembered.recent);
    cx.config_folder = Some(folder.path("config"));
    write_wav(&folder.path(name), "s16", 1, &sine(440.0, 0.5, 4800));
    window.harness.step();
    window.cx().open(Input::named(folder.path(name)));
    window.settle();
    window
}

#[test]
fn two_windows_at_once_keep_each_others_choices_and_files() {
    let folder = Folder::new();
    let (mut first, mut second) = (window_in(&folder, "first.wav"), window_in(&folder, "second.wav"));
    first.choose("Colour map", "Turbo");
    second.click("Log");
    second.click("Marks");
    drop((first, second));
    let mut third = window_in(&folder, "third.wav");
    let cx = third.cx();
    let remembered =
        (cx.settings.display.colormap, cx.settings.display.scale, cx.layout.tab, cx.recent.len());
    assert_eq!(remembered, (Colormap::Turbo, Scale::Log, Tab::Marks, 3));
    third.click("Open");
    third.click("Recent");
    third.click("first.wav");
    assert_eq!(third.cx().session.input().unwrap().name, folder.path("first.wav"));
}

#[test]
fn a_corrupt_file_counts_as_none_and_one_of_a_later_version_is_left_alone() {
    let folder = Folder::new();
    let file = folder.path("config/window.json");
    std::fs::create_dir(folder.path("config")).unwrap();
    let absurd = br#"{"layout":{"side_width":-1e30,"text_percent":0}}"#;
    for corrupt in [&b"{\"size\":[12"[..], b"\xff\0\xfe", b"[]", br#"{"display":{"db_range":"5:1"}}"#, absurd]
    {
        std::fs::write(&file, corrupt).unwrap();
        window_in(&folder, "a.wav").click("Mel");
        assert_eq!(Remembered::read(&folder.path("config")).display.scale, Scale::Mel);
    }
    let later = r#"{"version":99,"display":"another shape"}"#;
    std::fs::write(&file, later).unwrap();
    window_in(&folder, "a.wav").click("Mel");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), later);
}
