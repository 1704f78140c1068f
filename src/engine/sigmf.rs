//! SigMF metadata as a document: whatever keys it has are kept, in their order.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::signal::SampleFormat;
use crate::source::Info;
use crate::source::file::sigmf;

const VERSION: &str = "1.2.5";
/// Keys that describe one file of samples, and would be wrong for any other.
const KEYS_OF_THE_FILE: [&str; 7] = [
    "core:sha512",
    "core:dataset",
    "core:offset",
    "core:trailing_bytes",
    "core:metadata_only",
    "core:collection",
    "core:data_doi",
];

pub type Keys = Map<String, Value>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub global: Keys,
    pub captures: Vec<Keys>,
    pub annotations: Vec<Keys>,
    #[serde(flatten)]
    other: Keys,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text).context("its SigMF metadata is damaged")
    }

    /// The metadata of the recording at `path`, if that is SigMF.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        sigmf::metadata_text(path)?.as_deref().map(Self::parse).transpose()
    }

    /// Makes this describe a file that holds `span` of a recording, in `format`. It has no annotations then.
    pub fn describe(&mut self, info: &Info, format: SampleFormat, span: &Range<u64>) {
        self.global.retain(|key, _| !KEYS_OF_THE_FILE.contains(&key.as_str()));
        self.global.insert("core:datatype".into(), datatype(format).into());
        self.global.insert("core:sample_rate".into(), info.rate_hz.into());
        self.global.insert("core:num_channels".into(), info.layout.channels.into());
        self.global.entry("core:version").or_insert(VERSION.into());
        self.global.entry("core:recorder").or_insert(concat!("texscope ", env!("CARGO_PKG_VERSION")).into());
        let later =
            info.retunings.iter().filter(|retuning| (span.start + 1..span.end).contains(&retuning.sample));
        let later = later.map(|retuning| capture(retuning.sample - span.start, Some(retuning.center_hz)));
        self.captures = [capture(0, info.center_at(span.start))].into_iter().chain(later).collect();
        self.annotations.clear();
    }

    /// The capture that `sample` belongs to, and how many samples into it that is.
    pub fn capture_at(&self, sample: u64) -> Option<(&Keys, u64)> {
        let offset = self.offset();
        let start = |capture: &Keys| count(capture, SAMPLE_START).unwrap_or(0).saturating_sub(offset);
        let begun =
            self.captures.iter().filter_map(|capture| Some((capture, sample.checked_sub(start(capture))?)));
        begun.min_by_key(|(_, since)| *since)
    }

    /// The index that captures and annotations give the file's first sample.
    pub fn offset(&self) -> u64 {
        let offset = count(&self.global, "core:offset").unwrap_or(0);
        let counts_from_zero =
            self.captures.iter().any(|capture| count(capture, SAMPLE_START) < Some(offset));
        if counts_from_zero { 0 } else { offset }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self)? + "\n").into_bytes())
    }
}

pub const SAMPLE_START: &str = "core:sample_start";

/// The value of `key` as a number of samples, even if a script wrote it with a decimal point.
pub fn count(keys: &Keys, key: &str) -> Option<u64> {
    let value = keys.get(key)?;
    value.as_u64().or(sigmf::number(value).filter(|number| *number >= 0.0).map(|number| number as u64))
}

fn capture(start: u64, center_hz: Option<f64>) -> Keys {
    let center = center_hz.map(|hz| ("core:frequency".into(), hz.into()));
    [(SAMPLE_START.into(), start.into())].into_iter().chain(center).collect()
}

fn datatype(format: SampleFormat) -> String {
    let order = match format.encoding.bytes() {
        1 => "",
        _ if format.big_endian => "_be",
        _ => "_le",
    };
    format!("{}{}{order}", if format.iq { 'c' } else { 'r' }, format.encoding.to_string().replace('s', "i"))
}
