//! The settings of traces, units, markers, persistence and the scope.
//!
//! Curves that came from files are kept here as numbers, so a settings file or a picture needs no other file.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumIter};

use super::ChannelNumber;
use crate::signal::units::{FLOOR_DB, parse_number};

/// A number of either sign, up to `LIMIT`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Signed<const LIMIT: u64>(f64);

/// On the displayed axis.
pub type Frequency = Signed<10_000_000_000_000_000>;

impl<const LIMIT: u64> Signed<LIMIT> {
    /// The nearest number in range.
    pub fn clamped(value: f64) -> Self {
        Self(value.max(-(LIMIT as f64)).min(LIMIT as f64))
    }

    pub const fn get(self) -> f64 {
        self.0
    }
}

impl<const LIMIT: u64> TryFrom<f64> for Signed<LIMIT> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        (value.abs() <= LIMIT as f64).then_some(Self(value)).ok_or(format!("it must be within ±{LIMIT}"))
    }
}

/// A length of time above 0, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Period(f64);

impl Period {
    pub const RANGE_S: std::ops::RangeInclusive<f64> = 1e-12..=1e6;

    pub fn clamped(seconds: f64) -> Self {
        Self(seconds.max(*Self::RANGE_S.start()).min(*Self::RANGE_S.end()))
    }

    pub const fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Period {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        let refusal = "it must be a number of seconds above 0, up to a million";
        Self::RANGE_S.contains(&seconds).then_some(Self(seconds)).ok_or(refusal.into())
    }
}

/// The time in which persistence fades to 1/e.
#[derive(Clone, Copy, Debug, Default, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub enum Decay {
    /// Never in a span that stands still, and [`Decay::LIVE_S`] in a signal that is live or playing.
    #[default]
    Auto,
    Never,
    Over(Period),
}

impl Decay {
    pub const LIVE_S: f64 = 1.0;

    /// Infinite if nothing fades.
    pub fn seconds(self, is_moving: bool) -> f64 {
        match self {
            Self::Auto if is_moving => Self::LIVE_S,
            Self::Auto | Self::Never => f64::INFINITY,
            Self::Over(period) => period.get(),
        }
    }
}

impl fmt::Display for Decay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Never => f.write_str("never"),
            Self::Over(period) => period.get().fmt(f),
        }
    }
}

impl FromStr for Decay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "never" => Ok(Self::Never),
            seconds => parse_number(seconds)
                .and_then(Period::try_from)
                .map(Self::Over)
                .map_err(|_| "it must be auto, never or a number of seconds above 0".into()),
        }
    }
}

/// Levels in dB at frequencies in Hz: at least one, by rising frequency.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>")]
pub struct Points(Arc<[[f64; 2]]>);

impl Points {
    pub fn get(&self) -> &[[f64; 2]] {
        &self.0
    }
}

impl TryFrom<Vec<[f64; 2]>> for Points {
    type Error = String;

    fn try_from(mut points: Vec<[f64; 2]>) -> Result<Self, String> {
        const MOST_DB: f64 = -2.0 * FLOOR_DB;
        if points.is_empty() || !points.iter().all(|[hz, db]| hz.is_finite() && db.abs() <= MOST_DB) {
            return Err(format!("a curve needs frequencies with levels within ±{MOST_DB} dB"));
        }
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(Self(points.into()))
    }
}

impl PartialEq for Points {
    /// The window compares settings in every frame, and a curve may have a million points.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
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
pub enum Trace {
    /// The peak of the span, or of the newest moment of a signal that is live or playing
    Peak,
    /// The mean, likewise
    Mean,
    /// The mean of every frame since the start
    Average,
    /// A mean that forgets
    Exponential,
    /// The peak of every frame since the start
    #[strum(to_string = "Peak hold")]
    PeakHold,
    /// The minimum, likewise
    #[strum(to_string = "Min hold")]
    MinHold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traces {
    pub shown: BTreeSet<Trace>,
    /// The one that markers read and that is frozen, if it is shown.
    pub active: Trace,
    /// In which the exponential average forgets to 1/e.
    pub time_constant: Period,
    /// The traces are drawn less the reference.
    pub difference: bool,
    pub reference: Option<Reference>,
}

impl Traces {
    pub fn active(&self) -> Option<Trace> {
        self.shown.get(&self.active).or(self.shown.first()).copied()
    }
}

impl Default for Traces {
    fn default() -> Self {
        let shown = [Trace::Peak, Trace::Mean].into();
        Self { shown, active: Trace::Mean, time_constant: Period(1.0), difference: false, reference: None }
    }
}

/// A trace that was frozen or loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub name: String,
    /// As the level axis names it. A reference is drawn only in its own unit.
    pub unit: String,
    /// A lone one serves every channel.
    pub channels: Vec<ReferenceChannel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReferenceChannel {
    pub channel: ChannelNumber,
    pub points: Points,
}

impl Reference {
    /// The curve for a channel.
    pub fn points(&self, channel: usize) -> Option<&Points> {
        let serves = |own: &&ReferenceChannel| own.channel.get() == channel || self.channels.len() == 1;
        self.channels.iter().find(serves).map(|own| &own.points)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter)]
#[serde(rename_all = "lowercase")]
pub enum LevelUnit {
    #[default]
    #[strum(to_string = "dBFS")]
    Dbfs,
    #[strum(to_string = "dBV")]
    Dbv,
    #[strum(to_string = "dBm")]
    Dbm,
    #[strum(to_string = "dB SPL")]
    Spl,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Units {
    /// The spectrum is drawn as power per hertz.
    pub density: bool,
    pub unit: LevelUnit,
    /// The level, in `unit`, of a full-scale sine or complex exponential.
    pub full_scale: Signed<300>,
    pub microphone: Option<Microphone>,
}

/// A microphone's response, which is taken from the spectrum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Microphone {
    pub name: String,
    pub response: Points,
}

impl Units {
    /// What turns the dBFS of a tone's amplitude into the unit.
    pub fn tone_offset_db(&self) -> f64 {
        if self.unit == LevelUnit::Dbfs { 0.0 } else { self.full_scale.get() }
    }

    /// What turns the dBFS of a mean square, or of a density, into the unit. A full-scale sine's is -3.01.
    pub fn power_offset_db(&self, iq: bool) -> f64 {
        let is_halved = self.unit != LevelUnit::Dbfs && !iq;
        self.tone_offset_db() + if is_halved { 10.0 * 2f64.log10() } else { 0.0 }
    }

    pub fn spectrum_offset_db(&self, iq: bool) -> f64 {
        if self.density { self.power_offset_db(iq) } else { self.tone_offset_db() }
    }

    /// The unit of the spectrum's level axis.
    pub fn spectrum_unit(&self) -> String {
        format!("{}{}", self.unit, if self.density { "/Hz" } else { "" })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Markers {
    /// The marker sits on the peak at this frequency.
    pub hz: Option<Frequency>,
    /// A second one, from which the marker is measured.
    pub delta_from_hz: Option<Frequency>,
    pub harmonics: bool,
    /// The first in sight if unset.
    pub channel: Option<ChannelNumber>,
    /// Whose power is measured while no band is selected; all frequencies in sight if unset.
    pub band: Option<super::Band>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter)]
#[serde(rename_all = "kebab-case")]
pub enum Edge {
    #[default]
    Rising,
    Falling,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    /// Left against right, or I against Q, in place of time.
    pub xy: bool,
    /// The time across the plot; 512 samples if unset.
    pub width: Option<Period>,
    /// How much the signal is magnified.
    pub gain_db: Signed<240>,
    /// The trigger's level. Full scale is 1.
    pub level: Signed<1_000_000_000_000>,
    pub edge: Edge,
    /// For this long after a trigger there is no other.
    pub hold_off: super::Seconds,
    /// The first trigger is the last.
    pub single: bool,
    /// The trigger's, or the first of XY's two. The first in sight if unset.
    pub channel: Option<ChannelNumber>,
}
