//! `--expect`: a limit on a figure of the report, such as `tone.sinad_db>=95`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;
use serde_with::SerializeDisplay;

use crate::engine::{events, measure};
use crate::signal::settings::Measurement;
use crate::signal::units::{parse_hz, parse_number};

/// The figures that every pass gives.
const PLAIN_KEYS: [&str; 12] = [
    "peak_dbfs",
    "rms_dbfs",
    "nonfinite",
    "dropped_samples",
    "input.sample_rate",
    "input.channels",
    "input.samples",
    "input.duration_s",
    "input.center_hz",
    "analysis.streams",
    "analysis.block_size",
    "analysis.blocks",
];
/// The figure of a list that is its length.
const COUNT: &str = "count";
/// Lists, with the measurement that gives each and the figures of its entries.
const LISTS: [(&str, Measurement, &[&str]); 4] = [
    ("bands", Measurement::Bands, &["rms_dbfs"]),
    ("octaves", Measurement::Bands, &["rms_dbfs"]),
    ("events", Measurement::Events, &[COUNT]),
    ("events", Measurement::Events, events::KEYS),
];
/// A band's nominal centre, such as 31.5 Hz, is within this ratio of its exact one, and no other band's is.
const NOMINAL_RATIO: f64 = 1.06;

#[derive(Clone, Debug, PartialEq, SerializeDisplay)]
pub struct Rule {
    key: String,
    is_lower_limit: bool,
    limit: f64,
    /// The measurement that must run for it.
    pub needs: Option<Measurement>,
}

/// How a rule held on the figure that comes nearest to breaking it, or breaks it furthest.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub rule: Rule,
    pub passed: bool,
    /// Unset for a figure of the whole input.
    pub channel: Option<usize>,
    pub value: Option<f64>,
    /// Why there is no value.
    pub unmeasured: Option<String>,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.key, if self.is_lower_limit { ">=" } else { "<=" }, self.limit)
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, limit) = text.split_once(">=").or(text.split_once("<=")).ok_or(
            "it must be a key, then >= or <=, then a number, in quotes for the shell: 'tone.sinad_db>=95'",
        )?;
        let key = key.trim().to_owned();
        let limit = if key.ends_with("_hz") || key.ends_with("_rate") {
            parse_hz(limit)
        } else {
            parse_number(limit)
        };
        Ok(Self { needs: measurement_of(&key)?, key, is_lower_limit: text.contains(">="), limit: limit? })
    }
}

/// Every key, with the measurement that gives it.
fn keys() -> Vec<(String, Option<Measurement>)> {
    let plain = PLAIN_KEYS.map(|key| (key.to_owned(), None));
    let measured = measure::keys().into_iter().map(|key| (key.name, Some(key.needs)));
    let listed = LISTS.iter().flat_map(|&(list, needs, figures)| {
        figures.iter().map(move |figure| (format!("{list}.{figure}"), Some(needs)))
    });
    plain.into_iter().chain(measured).chain(listed).collect()
}

fn measurement_of(key: &str) -> Result<Option<Measurement>, String> {
    let keys = keys();
    let (group, rest) = key.split_once('.').unwrap_or((key, ""));
    if let Some((_, needs)) = keys.iter().find(|(known, _)| known == key) {
        return Ok(*needs);
    }
    if LISTS.iter().any(|list| (list.0, list.1) == (group, Measurement::Bands)) && parse_hz(rest).is_ok() {
        return Ok(Some(Measurement::Bands));
    }
    let names = || keys.iter().map(|(name, _)| name.as_str());
    let mut offered = names().filter(|name| name.split('.').next() == Some(group)).join(", ");
    if offered.is_empty() {
        offered = names()
            .map(|name| name.split_once('.').map_or(name.into(), |(group, _)| format!("{group}.*")))
            .unique()
            .join(", ");
    }
    Err(format!("there is no figure {key:?}; there are {offered}"))
}

impl Rule {
    /// Holds the rule against a report in the form of `analyze --json`. A null fails it, and an empty list doesn't.
    pub fn judge(&self, report: &Value) -> Verdict {
        let group = self.key.split('.').next().unwrap_or_default();
        let channels = report["channels"].as_array().into_iter().flatten().enumerate();
        let objects = channels.map(|(channel, object)| (Some(channel), object)).chain([(None, report)]);
        let figures =
            objects.filter(|(_, object)| object.get(group).is_some()).flat_map(|(channel, object)| {
                self.figures_in(object).into_iter().map(move |value| (channel, object, value))
            });
        let margin = |value: Option<f64>| {
            value.map_or(
                f64::MIN,
                |value| if self.is_lower_limit { value - self.limit } else { self.limit - value },
            )
        };
        let worst = figures.min_by(|a, b| margin(a.2).total_cmp(&margin(b.2)));
        if worst.is_none() && report[group].is_array() {
            let unmeasured = Some(format!("there are no {group}"));
            return Verdict { rule: self.clone(), passed: true, channel: None, value: None, unmeasured };
        }
        let (channel, object, value) = worst.unwrap_or((None, report, None));
        let reason = || [&self.key, group].iter().find_map(|key| object["unmeasured"][key].as_str());
        Verdict {
            rule: self.clone(),
            passed: margin(value) >= 0.0,
            channel,
            value,
            unmeasured: value.is_none().then(|| reason().unwrap_or("the input has no such figure").into()),
        }
    }

    /// The figures that the key names in one channel's object, or in the report's.
    fn figures_in(&self, object: &Value) -> Vec<Option<f64>> {
        let (group, rest) = self.key.split_once('.').unwrap_or((&self.key, ""));
        match (&object[group], parse_hz(rest)) {
            (Value::Array(bands), Ok(hz)) => {
                let is_near =
                    |center_hz: f64| (center_hz / hz).max(hz / center_hz) < NOMINAL_RATIO && hz > 0.0;
                let band = bands.iter().find(|band| band["center_hz"].as_f64().is_some_and(is_near));
                vec![band.and_then(|band| band["rms_dbfs"].as_f64())]
            }
            (Value::Array(entries), _) if rest == COUNT => vec![Some(entries.len() as f64)],
            (Value::Array(entries), Err(_)) => entries.iter().map(|entry| entry[rest].as_f64()).collect(),
            (figure, _) if rest.is_empty() => vec![figure.as_f64()],
            (figures, _) => vec![figures[rest].as_f64()],
        }
    }
}
