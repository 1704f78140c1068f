//! Settings as TOML, for `--settings` and inside pictures.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::signal::settings::{Analysis, Display, Mask, Measure, Settings, View};
use crate::source::read_text;

const VERSION: u32 = 1;

/// [`Settings`] with a version beside them. Flattening them into this would lose the line of an error.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version")]
    _version: u32,
    mask: Option<Mask>,
    analysis: Analysis,
    display: Display,
    view: View,
    measure: Measure,
}

/// A newer file must be refused for its version, and not for the first key that is new in it.
#[derive(Deserialize)]
struct Version {
    version: Option<u32>,
}

pub fn to_toml(settings: &Settings) -> Result<String> {
    Ok(format!("version = {VERSION}\n\n{}", toml::to_string(settings)?))
}

pub fn parse(text: &str) -> Result<Settings> {
    let located = |error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let number = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let line: String = text.lines().nth(number).unwrap_or_default().trim().chars().take(80).collect();
        anyhow!("line {} ({line}): {}", number + 1, error.message().trim_end())
    };
    let version = toml::from_str::<Version>(text).map_err(located)?.version.unwrap_or(VERSION);
    ensure!(version <= VERSION, "it has format version {version}, and this texscope reads up to {VERSION}");
    let Stored { mask, analysis, display, view, measure, .. } = toml::from_str(text).map_err(located)?;
    Ok(Settings { mask, analysis, display, view, measure, pipeline: Default::default() })
}

pub fn read(path: &Path) -> Result<Settings> {
    parse(&read_text(path)?).with_context(|| format!("cannot read the settings in {path:?}"))
}
