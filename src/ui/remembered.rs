//! What the window remembers from one run to the next: its layout, display settings and recent files.
//!
//! - A file that can't be read counts as none, and one from a later version is left alone.
//! - Only what was changed in this window is written, over what the file holds by then. So a flag isn't remembered,
//!   and two windows keep each other's choices.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::bars::Arrangement;
use super::{Part, Workspace};
use crate::engine::session::Input;
use crate::engine::task::Task;
use crate::output::write_whole;
use crate::signal::settings::{Bounded, Display};
use crate::source::read_text;

const VERSION: u64 = 1;
const FILE_NAME: &str = "window.json";
const MOST_RECENT: usize = 12;
/// How long after a change it is written, so that a drag is one write.
const DELAY_S: f64 = 1.0;

type Side = Bounded<100, 16384>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remembered {
    /// The window's width and height in points.
    pub size: Option<[Side; 2]>,
    pub layout: Arrangement,
    pub display: Display,
    pub recent: Vec<Input>,
}

impl Remembered {
    pub fn read(folder: &Path) -> Self {
        stored(folder).ok().and_then(|stored| serde_json::from_value(stored.into()).ok()).unwrap_or_default()
    }

    fn of(cx: &Workspace) -> Self {
        let size = cx.ctx.viewport_rect().size() * cx.ctx.zoom_factor();
        Self {
            size: Some([size.x, size.y].map(|side| Side::clamped(side.round() as usize))),
            layout: cx.layout.clone(),
            // How much a waveform is magnified suits one recording only.
            display: Display { waveform_gain_db: Bounded::clamped(0), ..cx.settings.display.clone() },
            recent: cx.recent.clone(),
        }
    }

    /// Writes what differs from `before`.
    fn write(&self, before: &Self, folder: &Path) -> Result<()> {
        stored(folder)?;
        let old = Self::read(folder);
        let latest = self.recent.first().filter(|latest| before.recent.first() != Some(latest));
        let fresh =
            latest.into_iter().chain(self.recent.iter().filter(|input| !before.recent.contains(input)));
        let recent = fresh.chain(&old.recent).unique_by(|input| &input.name).take(MOST_RECENT).collect_vec();
        let mut all = serde_json::to_value(&old)?;
        copy_changes(&serde_json::to_value(before)?, serde_json::to_value(self)?, &mut all);
        (all["recent"], all["version"]) = (serde_json::to_value(recent)?, VERSION.into());
        std::fs::create_dir_all(folder)?;
        write_whole(&folder.join(FILE_NAME), &[], &serde_json::to_vec(&all)?)
    }
}

/// What the file holds. An error only if it is from a later version.
fn stored(folder: &Path) -> Result<Map<String, Value>> {
    let text = read_text(&folder.join(FILE_NAME)).unwrap_or_default();
    let stored: Map<String, Value> = serde_json::from_str(&text).unwrap_or_default();
    ensure!(
        stored.get("version").and_then(Value::as_u64).is_none_or(|version| version <= VERSION),
        "it is newer"
    );
    Ok(stored)
}

fn copy_changes(before: &Value, now: Value, into: &mut Value) {
    match now {
        Value::Object(fields) if into.is_object() => {
            fields.into_iter().for_each(|(key, value)| copy_changes(&before[&key], value, &mut into[&key]));
        }
        changed if changed != *before => *into = changed,
        _ => {}
    }
}

/// Notes the files that are opened, and writes changes a moment after they are made or when the window closes.
#[derive(Default)]
pub struct Remembering {
    source: Option<u64>,
    /// The state when it was last written, or when the window opened.
    written: Option<Remembered>,
    /// A later state, since when it has waited, and its folder.
    unwritten: Option<(Remembered, f64, PathBuf)>,
    writing: Option<Task<()>>,
}

impl Part for Remembering {
    fn update(&mut self, cx: &mut Workspace) {
        let Some(folder) = cx.config_folder.clone() else { return };
        self.written.get_or_insert_with(|| Remembered::of(cx));
        self.note_source(cx);
        // Losing the layout is not worth a message.
        Task::take(&mut self.writing);
        let (now, time_s) = (Remembered::of(cx), cx.ctx.time());
        let since_s = self.unwritten.take().map_or(time_s, |(_, since_s, _)| since_s);
        if self.written.as_ref() == Some(&now) {
            return;
        }
        if time_s - since_s < DELAY_S || self.writing.is_some() {
            cx.ctx.request_repaint_after_secs(DELAY_S as f32);
            self.unwritten = Some((now, since_s, folder));
        } else if let Some(before) = self.written.replace(now.clone()) {
            self.writing = Some(cx.spawn("remember", move |_| now.write(&before, &folder)));
        }
    }

    fn is_working(&self) -> bool {
        self.writing.is_some()
    }
}

impl Remembering {
    fn note_source(&mut self, cx: &mut Workspace) {
        let Some((source, input)) = cx.session.source().zip(cx.session.input()) else { return };
        let info = source.info();
        if self.source.replace(info.id) != Some(info.id)
            && !info.live
            && !info.paths.is_empty()
            && let Ok(path) = std::path::absolute(&input.name)
        {
            let input = Input { name: path.into(), options: input.options.clone() };
            cx.recent.retain(|old| old.name != input.name);
            cx.recent.insert(0, input);
            cx.recent.truncate(MOST_RECENT);
        }
    }
}

impl Drop for Remembering {
    fn drop(&mut self) {
        if let Some(((now, _, folder), before)) = self.unwritten.as_ref().zip(self.written.as_ref()) {
            let _ = now.write(before, folder);
        }
    }
}
