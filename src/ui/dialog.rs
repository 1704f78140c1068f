//! The desktop's file dialogs, which wait on a thread of their own. Each gives no path if it was cancelled.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Workspace;
use crate::engine::task::Task;

/// A dialog that couldn't be shown looks like one that was cancelled, but sooner than anyone could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

pub type Dialog = Task<Option<PathBuf>>;

/// A kind of file and its extensions, such as `("Settings", &["toml"])`.
pub type Filter = (&'static str, &'static [&'static str]);

/// Asks for a file to read, starting beside the input.
pub fn pick(cx: &Workspace, title: &'static str, filters: &'static [Filter]) -> Dialog {
    start(cx, title, filters, None)
}

/// Asks where to write, and suggests the input's name with this ending, such as `-spectrum.csv`.
pub fn save(cx: &Workspace, title: &'static str, filters: &'static [Filter], ending: &str) -> Dialog {
    start(cx, title, filters, Some(format!("{}{ending}", input_stem(cx))))
}

fn start(cx: &Workspace, title: &'static str, filters: &'static [Filter], name: Option<String>) -> Dialog {
    let (folder, notices) = (input_path(cx).and_then(Path::parent).map(Path::to_owned), cx.notices.clone());
    cx.spawn("dialog", move |_| {
        let asked = Instant::now();
        let path = ask(title, filters, folder, name);
        if path.is_none() && asked.elapsed() < QUICKEST_CANCEL {
            notices
                .fail("This desktop shows no file dialog. Install zenity or xdg-desktop-portal-gtk.".into());
        }
        Ok(path)
    })
}

/// The path that the dialog in `slot` gave, once. When it has closed, the slot is empty.
pub fn chosen(slot: &mut Option<Dialog>) -> Option<PathBuf> {
    Task::take(slot)?.ok()?
}

pub(super) fn input_stem(cx: &Workspace) -> String {
    input_path(cx).and_then(Path::file_stem).map_or("texscope".into(), |stem| stem.to_string_lossy().into())
}

fn input_path(cx: &Workspace) -> Option<&Path> {
    Some(cx.session.source()?.info().paths.first()?)
}

#[cfg(feature = "window")]
fn ask(title: &str, filters: &[Filter], folder: Option<PathBuf>, name: Option<String>) -> Option<PathBuf> {
    let mut dialog = rfd::FileDialog::new().set_title(title);
    for (kind, extensions) in filters {
        dialog = dialog.add_filter(*kind, extensions);
    }
    if let Some(folder) = folder.and_then(|folder| std::path::absolute(folder.join(".")).ok()) {
        dialog = dialog.set_directory(folder);
    }
    match name {
        Some(name) => dialog.set_file_name(name).save_file(),
        None => dialog.pick_file(),
    }
}

#[cfg(not(feature = "window"))]
fn ask(_: &str, _: &[Filter], _: Option<PathBuf>, _: Option<String>) -> Option<PathBuf> {
    None
}
