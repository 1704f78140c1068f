//! The text after `gen:`, as in `sine:1k@-6+white@-90,rate=96k,format=s24`. An error quotes the part that is wrong.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use crate::signal::settings::{InputOptions, parse_center_hz, parse_rate_hz};
use crate::signal::units::{FLOOR_DB, parse_hz, parse_number};
use crate::signal::{Encoding, SampleFormat};

/// Loud enough to measure, and safe to play.
pub const DEFAULT_LEVEL_DBFS: f64 = -20.0;
const MAX_LEVEL_DBFS: f64 = 60.0;
pub const DEFAULT_RATE_HZ: f64 = 48000.0;
pub const DEFAULT_FORMAT: SampleFormat = SampleFormat::real(Encoding::F32);
/// The most signals in a spec, and frequencies in `tones`.
pub const MAX_PARTS: usize = 256;

/// The sum of some signals, and how it is sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub signals: Vec<Signal>,
    pub options: InputOptions,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    pub shape: Shape,
    /// For the first of the shape's [`Parameter`]s. The others have their defaults.
    pub values: Vec<f64>,
    /// The peak of a wave, or the RMS of noise.
    pub level_dbfs: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Shape {
    Demo,
    Sine,
    Tones,
    Square,
    Sweep,
    LogSweep,
    Am,
    Fm,
    White,
    Pink,
    Impulses,
    Bursts,
    Silence,
}

/// A number that a shape takes.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub unit: Unit,
    default: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Hz,
    Seconds,
}

impl Unit {
    pub fn parse(self, text: &str) -> Result<f64, String> {
        if self == Self::Hz { parse_hz(text) } else { parse_seconds(text) }
    }
}

const fn hz(name: &'static str, default: f64) -> Parameter {
    Parameter { name, unit: Unit::Hz, default }
}

const fn seconds(name: &'static str, default: f64) -> Parameter {
    Parameter { name, unit: Unit::Seconds, default }
}

impl Shape {
    /// The numbers after its name, in order. `tones` takes any count of its one.
    pub fn parameters(self) -> &'static [Parameter] {
        const FREQUENCY: Parameter = hz("frequency", 1000.0);
        const PERIOD: Parameter = seconds("period", 1.0);
        const DELAY: Parameter = seconds("delay", 0.5);
        match self {
            Self::Demo | Self::White | Self::Pink | Self::Silence => &[],
            Self::Sine | Self::Tones | Self::Square => &[FREQUENCY],
            Self::Sweep | Self::LogSweep => {
                const { &[hz("start", 20.0), hz("end", 20e3), seconds("period", 10.0)] }
            }
            Self::Am => const { &[hz("carrier", 6000.0), hz("modulation", 400.0)] },
            Self::Fm => const { &[hz("carrier", 6000.0), hz("modulation", 400.0), hz("deviation", 2000.0)] },
            Self::Impulses => &[PERIOD, DELAY],
            Self::Bursts => const { &[FREQUENCY, seconds("length", 0.02), PERIOD, DELAY] },
        }
    }
}

impl Signal {
    pub fn new(shape: Shape, values: &[f64], level_dbfs: f64) -> Self {
        Self { shape, values: values.to_vec(), level_dbfs }
    }

    /// A value for every parameter. Below the default rate, default frequencies shrink with the rate.
    pub fn values_at(&self, rate_hz: f64) -> Vec<f64> {
        let defaults = self.shape.parameters().iter().map(|parameter| match parameter.unit {
            Unit::Hz => parameter.default * (rate_hz / DEFAULT_RATE_HZ).min(1.0),
            Unit::Seconds => parameter.default,
        });
        self.values.iter().copied().chain(defaults.skip(self.values.len())).collect()
    }

    /// The parameter that each value is for.
    pub fn parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<> {
        self.shape.parameters().iter().cycle()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (wave, level) = text.split_once('@').map_or((text, None), |(wave, level)| (wave, Some(level)));
        let (name, values) = wave.split_once(':').map_or((wave, None), |(name, values)| (name, Some(values)));
        let shape: Shape = name
            .trim()
            .parse()
            .map_err(|_| format!("there is no such signal; use {}", Shape::iter().join(", ")))?;
        let mut signal = Self::new(shape, &[], level.map_or(Ok(DEFAULT_LEVEL_DBFS), parse_level)?);
        let values: Vec<&str> = values.into_iter().flat_map(|values| values.split(':')).collect();
        if shape == Shape::Tones && values.len() > MAX_PARTS {
            return Err(format!("that is over the limit of {MAX_PARTS} tones"));
        }
        if shape != Shape::Tones && values.len() > shape.parameters().len() {
            let names =
                shape.parameters().iter().map(|parameter| format!(":{}", parameter.name.to_uppercase()));
            return Err(format!("too many values; the form is {shape}{}@LEVEL", names.format("")));
        }
        for (text, parameter) in values.into_iter().zip(signal.parameters()) {
            signal
                .values
                .push(parameter.unit.parse(text).map_err(|why| format!("the {} {why}", parameter.name))?);
        }
        Ok(signal)
    }
}

pub fn parse_level(text: &str) -> Result<f64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let level = parse_number(lower.trim_end_matches("fs").trim_end_matches("db")).ok();
    level.filter(|level| (FLOOR_DB..=MAX_LEVEL_DBFS).contains(level)).ok_or_else(|| {
        format!("the level {text:?} is not a number of dBFS from {FLOOR_DB} to {MAX_LEVEL_DBFS}")
    })
}

fn parse_seconds(text: &str) -> Result<f64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let units = [("ms", 1e3), ("us", 1e6), ("s", 1.0), ("", 1.0)];
    let seconds =
        units.iter().find_map(|(unit, per_s)| Some(parse_number(lower.strip_suffix(unit)?).ok()? / per_s));
    seconds
        .filter(|seconds| *seconds >= 0.0)
        .ok_or_else(|| format!("{text:?} is not a time such as 2, 0.5s or 20ms"))
}

impl Spec {
    fn set_option(&mut self, text: &str) -> Result<(), String> {
        let (key, value) = text.split_once('=').unwrap_or((text, ""));
        match key.trim().to_ascii_lowercase().as_str() {
            "rate" => self.options.rate_hz = Some(parse_rate_hz(value)?),
            "center" => self.options.center_hz = Some(parse_center_hz(value)?),
            "format" => self.options.format = Some(value.parse()?),
            "channels" => self.options.channels = Some(value.parse()?),
            "seed" => self.seed = value.trim().parse().map_err(|_| "the seed must be a whole number")?,
            "iq" if value.is_empty() => self.options.iq = true,
            _ => {
                return Err(
                    "there is no such option; use rate=, format=, channels=, center=, seed= or iq, and \
                            write signals as in sine:1k@-6+white@-60"
                        .into(),
                );
            }
        }
        Ok(())
    }
}

/// Cuts at each `+` that a name follows, and so not in `1e+3` or `@+3`.
fn split_signals(text: &str) -> impl Iterator<Item = &str> {
    let joints = text.match_indices('+').map(|(at, _)| at);
    let joints =
        joints.filter(|at| !text[at + 1..].starts_with(|next: char| next.is_ascii_digit() || next == '.'));
    joints.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

impl FromStr for Spec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split(',');
        let signals = split_signals(parts.next().unwrap_or_default()).take(MAX_PARTS + 1);
        let signals = signals.map(|text| Signal::parse(text).map_err(|why| format!("in {text:?}, {why}")));
        let mut spec = Self { signals: signals.try_collect()?, options: InputOptions::default(), seed: 0 };
        if spec.signals.len() > MAX_PARTS {
            return Err(format!("it is over the limit of {MAX_PARTS} signals"));
        }
        for option in parts {
            spec.set_option(option).map_err(|why| format!("in {option:?}, {why}"))?;
        }
        Ok(spec)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.shape)?;
        self.values.iter().try_for_each(|value| write!(f, ":{value}"))?;
        if self.level_dbfs == DEFAULT_LEVEL_DBFS { Ok(()) } else { write!(f, "@{}", self.level_dbfs) }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = [
            self.options.rate_hz.map(|rate_hz| format!("rate={rate_hz}")),
            self.options.format.map(|format| format!("format={format}")),
            self.options.channels.map(|channels| format!("channels={channels}")),
            self.options.iq.then(|| "iq".into()),
            self.options.center_hz.map(|center_hz| format!("center={center_hz}")),
            (self.seed != 0).then(|| format!("seed={}", self.seed)),
        ];
        write!(f, "{}", self.signals.iter().format("+"))?;
        options.iter().flatten().try_for_each(|option| write!(f, ",{option}"))
    }
}
