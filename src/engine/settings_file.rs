//! Settings as TOML, for `--settings` and inside pictures.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::output::png;
use crate::signal::settings::{Analysis, Display, Mask, Measure, Settings, View};
use crate::source::read_text;

const VERSION: u32 = 1;
/// The name of the text that holds the settings in a picture.
pub const PNG_KEYWORD: &str = "texscope settings";
/// A picture's settings come before its pixels, within this many bytes.
const PNG_HEAD_BYTES: u64 = 4 << 20;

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

/// Where what is remembered for the user is kept.
pub fn folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("texscope"))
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

/// Reads a TOML file, or the settings that a picture holds.
pub fn read(path: &Path) -> Result<Settings> {
    let is_picture = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
    let settings = if is_picture { of_picture(path) } else { parse(&read_text(path)?) };
    settings.with_context(|| format!("cannot read the settings in {path:?}"))
}

fn of_picture(path: &Path) -> Result<Settings> {
    let mut head = Vec::new();
    File::open(path)?.take(PNG_HEAD_BYTES).read_to_end(&mut head)?;
    parse(png::text(&head, PNG_KEYWORD)?.context("texscope didn't make this picture")?)
}

/// The settings with one value replaced, as `display.theme=light` says. A value that isn't TOML is taken as text.
pub fn with_assignment(settings: &Settings, assignment: &str) -> Result<Settings> {
    let (key, value) =
        assignment.split_once('=').context("it must be KEY=VALUE, such as display.theme=light")?;
    let mut all = toml::Value::try_from(settings)?;
    let place = key.trim().split('.').try_fold(&mut all, |value, name| {
        Some(value.as_table_mut()?.entry(name).or_insert_with(|| toml::Table::new().into()))
    });
    *place.context("there is no such setting")? =
        value.trim().parse().unwrap_or_else(|_| value.trim().into());
    let changed: Settings = all.try_into().map_err(|error| anyhow!("{}", error.message().trim_end()))?;
    Ok(Settings { pipeline: settings.pipeline.clone(), ..changed })
}
