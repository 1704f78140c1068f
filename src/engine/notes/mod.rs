//! Notes on a recording: kept in a file beside it, and exchanged as SigMF annotations or Audacity labels.

mod exchange;
mod keeper;
pub mod labels;
mod store;

use std::ops::Range;

pub use self::exchange::{export, import};
pub use self::keeper::Keeper;
pub use self::store::{Change, Notebook, Notes};
use super::sigmf::{Keys, SAMPLE_START, count};
use crate::signal::limits::MAX_SAMPLES;
use crate::signal::settings::Band;
use crate::source::file::sigmf::number;

const SAMPLE_COUNT: &str = "core:sample_count";
const LOWER_EDGE: &str = "core:freq_lower_edge";
const UPPER_EDGE: &str = "core:freq_upper_edge";
const LABEL: &str = "core:label";
const COMMENT: &str = "core:comment";

/// A remark on a moment or a stretch of a recording, and perhaps on a band of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// Stays the same when the note is edited.
    pub id: String,
    /// Empty for a moment.
    pub samples: Range<u64>,
    /// On the displayed axis.
    pub band: Option<Band>,
    pub label: String,
    pub comment: String,
    /// The keys of its annotation that mean nothing to us.
    pub other: Keys,
}

impl Note {
    pub fn new(samples: Range<u64>) -> Self {
        let id = format!("{:016x}", fastrand::u64(..));
        Self { id, samples, band: None, label: String::new(), comment: String::new(), other: Keys::new() }
    }

    /// The note that an annotation makes, where `offset` is the index of the first sample.
    pub fn of_annotation(mut keys: Keys, offset: u64) -> Option<Self> {
        let start = count(&keys, SAMPLE_START)?.saturating_sub(offset).min(MAX_SAMPLES);
        let end = start + count(&keys, SAMPLE_COUNT).unwrap_or(0).min(MAX_SAMPLES);
        let edges = [LOWER_EDGE, UPPER_EDGE].map(|key| number(keys.get(key)?));
        let band = edges[0].zip(edges[1]).map(|(low_hz, high_hz)| Band { low_hz, high_hz });
        let band = band.filter(|band| band.low_hz <= band.high_hz);
        let [label, comment] =
            [LABEL, COMMENT].map(|key| keys.get(key).and_then(|text| text.as_str()).map(String::from));
        keys.retain(|key, _| match key.as_str() {
            SAMPLE_START | SAMPLE_COUNT => false,
            LOWER_EDGE | UPPER_EDGE => band.is_none(),
            LABEL => label.is_none(),
            COMMENT => comment.is_none(),
            _ => true,
        });
        let (label, comment) = (label.unwrap_or_default(), comment.unwrap_or_default());
        Some(
            Self { id: String::new(), samples: start..end, band, label, comment, other: keys }
                .named_by_content(),
        )
    }

    pub fn annotation(&self, offset: u64) -> Keys {
        let mut keys = Keys::new();
        keys.insert(SAMPLE_START.into(), self.samples.start.saturating_add(offset).into());
        if !self.samples.is_empty() {
            keys.insert(SAMPLE_COUNT.into(), (self.samples.end - self.samples.start).into());
        }
        keys.extend(self.other.clone());
        if let Some(band) = self.band {
            keys.extend([(LOWER_EDGE.into(), band.low_hz.into()), (UPPER_EDGE.into(), band.high_hz.into())]);
        }
        let texts =
            [(LABEL, &self.label), (COMMENT, &self.comment)].into_iter().filter(|(_, text)| !text.is_empty());
        keys.extend(texts.map(|(key, text)| (key.into(), text.as_str().into())));
        keys
    }

    /// The note with an id that every note of the same content gets, so that reading it twice gives it once.
    fn named_by_content(self) -> Self {
        let hash = blake3::hash(serde_json::Value::from(self.annotation(0)).to_string().as_bytes());
        Self { id: hash.to_hex()[..16].into(), ..self }
    }

    /// The part of the note that lies in `span`, counted from the span's start.
    pub fn cut_to(&self, span: &Range<u64>) -> Option<Self> {
        let Range { start, end } = self.samples;
        let [from, to] = [start, end].map(|sample| sample.clamp(span.start, span.end) - span.start);
        (from < to || span.contains(&start)).then(|| Self { samples: from..to, ..self.clone() })
    }

    /// The label, or else the comment.
    pub fn title(&self) -> &str {
        if self.label.is_empty() { &self.comment } else { &self.label }
    }
}
