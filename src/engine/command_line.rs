//! Settings as the command line that would give them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::session::Input;
use crate::signal::settings::Settings;

/// Linux starts no program with an argument this long.
const LONGEST_WORD: usize = 128 << 10;
/// The settings that have a flag of their own. All others go through `--set`.
const FLAGS: [(&str, &str); 14] = [
    ("analysis.fft", "fft"),
    ("analysis.hop", "hop"),
    ("analysis.window", "window"),
    ("analysis.reduce", "reduce"),
    ("analysis.zoom", "zoom"),
    ("display.scale", "scale"),
    ("display.colormap", "colormap"),
    ("display.db_range", "db-range"),
    ("view.plots", "view"),
    ("view.start", "start"),
    ("view.duration", "duration"),
    ("view.frequencies", "frequencies"),
    ("measure.band", "band"),
    ("measure.weighting", "weighting"),
];

/// `texscope COMMAND INPUT`, a flag for all that isn't as by default, and `more`, quoted for a POSIX shell.
pub fn of(command: &str, input: &Input, settings: &Settings, more: &[String]) -> Result<String> {
    let path = Path::new(&input.name);
    // The command must work in any folder, and a name must not pass for a flag.
    let name = if path.exists() { std::path::absolute(path)? } else { path.to_owned() };
    let name = name.to_str().context("the file's name isn't valid text, so it can't be put in a command")?;
    let mut words = vec!["texscope".to_owned(), command.to_owned(), name.to_owned()];
    for (key, value) in Table::try_from(&input.options)? {
        let flag = format!("--{}", key.trim_end_matches("_hz").trim_end_matches("_db").replace('_', "-"));
        match value {
            Value::Boolean(is_set) => words.extend(is_set.then_some(flag)),
            value => words.extend([flag, bare(value)]),
        }
    }
    for (key, value) in changes(Table::try_from(settings)?, &Table::try_from(Settings::default())?) {
        words.extend(match FLAGS.iter().find(|(setting, _)| *setting == key) {
            Some((_, flag)) => [format!("--{flag}"), bare(value)],
            None => ["--set".to_owned(), format!("{key}={value}")],
        });
    }
    ensure!(
        words.iter().all(|word| word.len() < LONGEST_WORD),
        "a trace or a mask has too many points for a command: save the settings, and give them to --settings"
    );
    Ok(shlex::try_join(words.iter().chain(more).map(String::as_str))?)
}

fn bare(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Float(number) => number.to_string(),
        other => other.to_string(),
    }
}

/// The values that differ from `defaults`, each under its dotted key.
fn changes(table: Table, defaults: &Table) -> Vec<(String, Value)> {
    let of_entry = |(key, value): (String, Value)| match (value, defaults.get(&key)) {
        (Value::Table(inner), Some(Value::Table(defaults))) => changes(inner, defaults)
            .into_iter()
            .map(|(rest, value)| (format!("{key}.{rest}"), value))
            .collect(),
        (value, default) if Some(&value) == default => Vec::new(),
        (value, _) => vec![(key, value)],
    };
    table.into_iter().flat_map(of_entry).collect()
}
