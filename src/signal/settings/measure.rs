//! The settings of the measurements.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{Band, Decay, Markers, Scope, Traces, Units};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Measure {
    /// Where `tone` counts noise and harmonics; everywhere if unset.
    pub band: Option<Band>,
    pub weighting: Weighting,
    /// The measurements that stand beside the plots.
    pub readouts: BTreeSet<Readout>,
    /// The bands are drawn as octaves, and not as thirds.
    pub octaves: bool,
    /// How fast the persistence view forgets.
    pub decay: Decay,
    pub traces: Traces,
    pub units: Units,
    pub markers: Markers,
    pub scope: Scope,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Measurement {
    Tone,
    Bands,
    Loudness,
    Events,
    Meters,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Weighting {
    A,
    C,
    #[default]
    Z,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Readout {
    Tone,
    Bands,
    Loudness,
    Meters,
    /// A table of the spectrum's peaks
    Peaks,
    /// The power and occupied bandwidth of the selected band
    Channel,
}

impl Readout {
    /// What it reads from the samples, unless it reads the spectrum.
    pub fn measurement(self) -> Option<Measurement> {
        match self {
            Self::Tone => Some(Measurement::Tone),
            Self::Bands => Some(Measurement::Bands),
            Self::Loudness => Some(Measurement::Loudness),
            Self::Meters => Some(Measurement::Meters),
            Self::Peaks | Self::Channel => None,
        }
    }
}
