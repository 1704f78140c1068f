//! File dialogs, which wait on a thread of their own. Each gives no path if it was cancelled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Workspace;
use crate::engine::task::Task;

pub type Dialog = Task<Option<PathBuf>>;

/// A kind of file and its extensions, such as `("Settings", &["toml"])`.
pub type Filter = (&'static str, &'static [&'static str]);

/// Puts a question to the user, and waits for the answer.
pub type Asker = Arc<dyn Fn(Question) -> Result<Option<PathBuf>> + Send + Sync>;

pub struct Question {
    pub title: &'static str,
    pub filters: &'static [Filter],
    pub folder: Option<PathBuf>,
    /// The name to suggest for a file that is to be written. Unset for one that is to be read.
    pub new_name: Option<String>,
}

/// Asks for a file to read, starting beside the input.
pub fn pick(cx: &Workspace, title: &'static str, filters: &'static [Filter]) -> Dialog {
    start(cx, title, filters, None)
}

/// Asks where to write, and suggests the input's name with this ending, such as `-spectrum.csv`.
pub fn save(cx: &Workspace, title: &'static str, filters: &'static [Filter], ending: &str) -> Dialog {
    start(cx, title, filters, Some(format!("{}{ending}", input_stem(cx))))
}

fn start(
    cx: &Workspace,
    title: &'static str,
    filters: &'static [Filter],
    new_name: Option<String>,
) -> Dialog {
    let file = input_path(cx).and_then(|path| std::path::absolute(path).ok());
    let folder = file.as_deref().and_then(Path::parent).map(Path::to_owned);
    let (ask, notices) = (cx.ask_for_file.clone(), cx.notices.clone());
    cx.spawn("dialog", move |_| {
        ask(Question { title, filters, folder, new_name })
            .inspect_err(|error| notices.fail(format!("{error:#}")))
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
