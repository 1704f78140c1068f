//! The settings that decide how results are drawn, and which part of them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{EnumIter, EnumString};

use super::{Band, Bounded, ChannelNumber, Channels, Seconds};
use crate::signal::units::{FLOOR_DB, parse_number, parse_pair};

/// A plot's part of the height, in percent. Two of them always leave room for the spectrogram.
pub type Share = Bounded<8, 42>;
/// In decibels.
pub type WaveformGain = Bounded<0, 180>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Display {
    pub scale: Scale,
    pub colormap: Colormap,
    pub db_range: DbRange,
    pub theme: Theme,
    /// How much the waveform is magnified.
    pub waveform_gain_db: WaveformGain,
    pub waveform_percent: Share,
    pub spectrum_percent: Share,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            scale: Scale::default(),
            colormap: Colormap::default(),
            db_range: DbRange::default(),
            theme: Theme::default(),
            waveform_gain_db: Bounded::clamped(0),
            waveform_percent: Share::clamped(17),
            spectrum_percent: Share::clamped(27),
        }
    }
}

/// Which plots are shown, and which stretch of time and frequency.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    pub plots: Plots,
    pub start: Option<Seconds>,
    pub duration: Option<Seconds>,
    pub frequencies: Option<Band>,
    pub first_channel: Option<ChannelNumber>,
    /// The most channels shown; as many as fit if unset.
    pub channels: Option<Channels>,
    pub selection: Option<Selected>,
}

/// A selection as it is stored: in seconds, so that it outlasts a change of rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selected {
    pub start: Seconds,
    pub end: Seconds,
    pub band: Option<Band>,
    pub channel: ChannelNumber,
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
    strum::Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Plots {
    #[default]
    All,
    Spectrogram,
    Spectrum,
    Waveform,
    Persistence,
    Scope,
    Tuning,
}

/// The spacing of the frequency axis.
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
    strum::Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Scale {
    #[default]
    Linear,
    Log,
    Mel,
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
    strum::Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Colormap {
    #[default]
    Inferno,
    Magma,
    Viridis,
    Cividis,
    Turbo,
    Gray,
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
    strum::Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Theme {
    #[default]
    Dark,
    Light,
}

/// The levels at the two ends of the colour bar and the spectrum's axis.
#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub struct DbRange {
    pub low_db: f64,
    pub high_db: f64,
}

impl Default for DbRange {
    fn default() -> Self {
        Self { low_db: -120.0, high_db: 0.0 }
    }
}

impl fmt::Display for DbRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.low_db, self.high_db)
    }
}

impl FromStr for DbRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [low_db, high_db] = parse_pair(text, "LOW:HIGH, such as -120:0", parse_number)?;
        Self::new(low_db, high_db)
    }
}

impl DbRange {
    pub fn new(low_db: f64, high_db: f64) -> Result<Self, String> {
        if FLOOR_DB <= low_db && low_db + 0.01 <= high_db && high_db <= -FLOOR_DB {
            Ok(Self { low_db, high_db })
        } else {
            Err(format!("the lower level must come first, and both must be within ±{} dB", -FLOOR_DB))
        }
    }
}
