//! The keys of SigMF's metadata that tell how to read the samples.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use crate::signal::SampleFormat;
use crate::signal::settings::{InputOptions, check_center_hz};
use crate::signal::units::{format_hz, parse_number};
use crate::source::Retuning;
use crate::source::file::chunks::CUT_OFF;
use crate::source::file::contents::{Coding, Contents};
use crate::source::file::direct::Storage;
use crate::source::file::facts::Facts;
use crate::source::file::head::Head;
use crate::source::file::stretches::Stretches;

const METADATA: &str = "the SigMF metadata";

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub global: Global,
    #[serde(default)]
    captures: Vec<Capture>,
}

#[derive(Deserialize)]
pub(super) struct Global {
    #[serde(rename = "core:datatype")]
    datatype: Option<String>,
    #[serde(rename = "core:sample_rate")]
    rate_hz: Option<Number>,
    #[serde(rename = "core:num_channels")]
    channels: Option<Number>,
    #[serde(rename = "core:offset", default)]
    offset: Number,
    #[serde(rename = "core:dataset")]
    pub dataset: Option<String>,
    #[serde(rename = "core:trailing_bytes", default)]
    trailing_bytes: Number,
    #[serde(rename = "core:metadata_only", default)]
    metadata_only: bool,
    #[serde(rename = "core:description")]
    description: Option<String>,
    #[serde(rename = "core:author")]
    author: Option<String>,
    #[serde(rename = "core:hw")]
    hardware: Option<String>,
    #[serde(rename = "core:recorder")]
    recorder: Option<String>,
    #[serde(rename = "core:license")]
    licence: Option<String>,
}

#[derive(Deserialize)]
struct Capture {
    #[serde(rename = "core:sample_start", default)]
    start: Number,
    #[serde(rename = "core:frequency")]
    center_hz: Option<Number>,
    #[serde(rename = "core:datetime")]
    time: Option<String>,
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: Number,
}

/// A number as scripts write it: a count may have a decimal point, and any may stand in quotes.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Number(f64);

impl TryFrom<serde_json::Value> for Number {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        number(&value).map(Self).ok_or_else(|| "a number is expected".into())
    }
}

/// A finite number, in quotes or not.
pub fn number(value: &serde_json::Value) -> Option<f64> {
    value.as_f64().or_else(|| parse_number(value.as_str()?).ok())
}

impl Number {
    fn count(self) -> u64 {
        self.0 as u64
    }
}

impl Metadata {
    pub fn read(head: &mut Head, range: &Range<u64>) -> Result<(String, Self)> {
        let text = encoding_rs::UTF_8.decode(head.metadata(range)?).0.into_owned();
        let mut metadata: Self = serde_json::from_str(&text).context("its SigMF metadata is damaged")?;
        metadata.captures.sort_by_key(|capture| capture.start.count());
        Ok((text, metadata))
    }

    /// The name of the samples' file, if it isn't the usual one.
    pub fn dataset(&self) -> Result<Option<&str>> {
        ensure!(!self.global.metadata_only, "it is metadata only, and has no samples");
        let name = self.global.dataset.as_deref();
        let is_plain = |name: &str| !name.contains(['/', '\\']) && !matches!(name, "" | "." | "..");
        ensure!(
            name.is_none_or(is_plain),
            "its core:dataset must name a file in the same folder, and not a path"
        );
        Ok(name)
    }

    /// What the metadata says of the samples in `data`.
    pub fn contents(&self, data: Range<u64>, options: &InputOptions) -> Result<Contents> {
        let global = &self.global;
        let mut facts = Facts::of_container("SigMF");
        if options.format.is_none() {
            let format = global.datatype.as_deref().map(str::parse::<SampleFormat>).transpose();
            facts.format = format
                .map_err(|why| anyhow!("its core:datatype is wrong: {why}"))?
                .map(|format| (format, METADATA));
        }
        facts.channels = global.channels.map(Number::count);
        facts.rate_hz = global.rate_hz.map(|hz| (hz.0, METADATA));
        let texts = [
            ("Description", &global.description),
            ("Author", &global.author),
            ("Hardware", &global.hardware),
            ("Recorder", &global.recorder),
            ("Licence", &global.licence),
            ("Recorded", self.captures.first().map_or(&None, |capture| &capture.time)),
        ];
        for (name, text) in texts {
            facts.detail(name, text.as_deref().unwrap_or_default());
        }
        self.read_tuning(&mut facts);

        let format = options.format.or(facts.format.map(|(format, _)| format));
        let stride = facts.channels.unwrap_or(1).saturating_mul(format.map_or(1, SampleFormat::bytes) as u64);
        let samples = self.stretches(data, stride, &mut facts)?;
        Ok(Contents { facts, samples, coding: Coding::Direct(Storage::Plain) })
    }

    /// A capture's first sample, counted from the file's. Writers differ on whether it includes the offset.
    fn start_of(&self, capture: &Capture) -> u64 {
        let (start, offset) = (capture.start.count(), self.global.offset.count());
        let includes_offset = self.captures.first().is_some_and(|first| first.start.count() >= offset);
        if includes_offset { start - offset } else { start }
    }

    fn read_tuning(&self, facts: &mut Facts) {
        let tuned =
            |capture: &Capture| Some((self.start_of(capture), check_center_hz(capture.center_hz?.0).ok()?));
        for (sample, center_hz) in self.captures.iter().filter_map(tuned) {
            let (first_hz, _) = *facts.center_hz.get_or_insert((center_hz, METADATA));
            if center_hz != facts.retunings.last().map_or(first_hz, |last| last.center_hz) {
                facts.retunings.push(Retuning { sample, center_hz });
                facts.detail(
                    &format!("From sample {sample}"),
                    &format!("tuned to {}", format_hz(center_hz, 1.0)),
                );
            }
        }
    }

    /// The samples, without the header of each capture and the bytes at the end.
    fn stretches(&self, data: Range<u64>, stride: u64, facts: &mut Facts) -> Result<Stretches> {
        let end = data.end.saturating_sub(self.global.trailing_bytes.count());
        let (mut stretches, mut offset, mut sample) = (Stretches::default(), data.start, 0);
        for capture in self.captures.iter().filter(|capture| capture.header_bytes.count() > 0) {
            let start = self.start_of(capture);
            let header = offset.saturating_add((start - sample).saturating_mul(stride));
            stretches.push(offset..header.min(end))?;
            (offset, sample) = (header.saturating_add(capture.header_bytes.count()), start);
        }
        stretches.push(offset..end)?;
        let last_start = self.captures.last().map_or(0, |capture| self.start_of(capture));
        facts.warn((last_start.saturating_mul(stride) > stretches.bytes()).then_some(CUT_OFF));
        Ok(stretches)
    }
}
