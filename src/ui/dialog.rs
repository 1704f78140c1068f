//! The desktop's file dialogs, which wait on a thread of their own. Each gives no path if it was cancelled.

use std::path::{Path, PathBuf};

use super::Workspace;
use crate::engine::task::Task;

pub type Dialog = Task<Option<PathBuf>>;

/// A kind of file and its extensions, such as `("Settings", &["toml"])`.
pub type Filter = (&'static str, &'static [&'static str]);

/// Asks for a file to read, starting beside the input.
pub fn pick(cx: &Workspace, title: &'static str, filters: &'static [Filter]) -> Dialog {
    let folder = input_path(cx).and_then(Path::parent).map(Path::to_owned);
    cx.spawn("dialog", move |_| Ok(ask(title, filters, folder, None)))
}

/// Asks where to write, and suggests the input's name with this ending, such as `-spectrum.csv`.
pub fn save(cx: &Workspace, title: &'static str, filters: &'static [Filter], ending: &str) -> Dialog {
    let folder = input_path(cx).and_then(Path::parent).map(Path::to_owned);
    let name = format!("{}{ending}", input_stem(cx));
    cx.spawn("dialog", move |_| Ok(ask(title, filters, folder, Some(name))))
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
