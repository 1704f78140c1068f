//! The settings that decide which numbers come out.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumIter, EnumString};

use super::Bounded;
use crate::signal::units::{parse_hz, parse_number, parse_pair};

const MAX_FFT: u32 = 1 << 20;

pub type Hop = Bounded<1, MAX_FFT>;
pub type FramesPerColumn = Bounded<1, { u32::MAX }>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Analysis {
    pub fft: FftSize,
    /// Samples from one frame to the next; a quarter of `fft` if unset.
    pub hop: Option<Hop>,
    pub window: Window,
    pub reduce: Reduce,
    pub zoom: Option<Zoom>,
}

impl Analysis {
    pub fn hop_samples(&self) -> usize {
        self.hop.map_or(self.fft.get() / 4, Hop::get)
    }

    /// Checks what no field can check alone.
    pub fn check(&self) -> Result<(), String> {
        let (hop, fft) = (self.hop_samples(), self.fft);
        if hop > fft.get() {
            return Err(format!("--hop {hop} is longer than --fft {fft}, which would skip samples"));
        }
        Ok(())
    }

    pub fn warning(&self) -> Option<String> {
        let (hop, fft) = (self.hop_samples(), self.fft);
        (hop > fft.get() / 2).then(|| {
            format!("--hop {hop} is over half of --fft {fft}: a short event can fall between frames")
        })
    }
}

/// The length of a frame: a power of two from 16 to 1048576.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct FftSize(u32);

impl FftSize {
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        (4..=MAX_FFT.ilog2()).map(|bits| Self(1 << bits))
    }

    /// The smallest size of at least `samples`, or the largest there is.
    pub fn at_least(samples: usize) -> Self {
        Self::all().find(|size| size.get() >= samples).unwrap_or(Self(MAX_FFT))
    }

    pub const fn get(self) -> usize {
        self.0 as usize
    }
}

impl Default for FftSize {
    fn default() -> Self {
        Self(2048)
    }
}

impl TryFrom<i64> for FftSize {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        let size = Self::all().find(|size| i64::from(size.0) == value);
        size.ok_or_else(|| format!("it must be a power of two from 16 to {MAX_FFT}"))
    }
}

impl FromStr for FftSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse::<i64>().unwrap_or(0).try_into()
    }
}

impl fmt::Display for FftSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The taper of a frame. All are periodic.
#[derive(Clone, Copy, Debug, Default, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub enum Window {
    #[default]
    Hann,
    Hamming,
    Blackman,
    BlackmanHarris,
    Nuttall,
    Flattop,
    Rect,
    /// With its β.
    Kaiser(f64),
}

impl Window {
    pub const MAX_KAISER_BETA: f64 = 100.0;

    /// The windows that take no parameter.
    pub const FIXED: [Self; 7] = [
        Self::Hann,
        Self::Hamming,
        Self::Blackman,
        Self::BlackmanHarris,
        Self::Nuttall,
        Self::Flattop,
        Self::Rect,
    ];
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hann => "hann",
            Self::Hamming => "hamming",
            Self::Blackman => "blackman",
            Self::BlackmanHarris => "blackman-harris",
            Self::Nuttall => "nuttall",
            Self::Flattop => "flattop",
            Self::Rect => "rect",
            Self::Kaiser(beta) => return write!(f, "kaiser:{beta}"),
        })
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        if let Some(beta) = name.strip_prefix("kaiser:") {
            let beta = parse_number(beta).ok().filter(|beta| (0.0..=Self::MAX_KAISER_BETA).contains(beta));
            return beta
                .map(Self::Kaiser)
                .ok_or_else(|| format!("Kaiser's beta must be from 0 to {}", Self::MAX_KAISER_BETA));
        }
        Self::FIXED.into_iter().find(|window| window.to_string() == name).ok_or_else(|| {
            format!("it must be {} or kaiser:BETA", Self::FIXED.map(|window| window.to_string()).join(", "))
        })
    }
}

/// How the frames of a column become one spectrum.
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
pub enum Reduce {
    #[default]
    Peak,
    Mean,
}

/// A band to mix down, filter and decimate before the transform. Its centre is on the displayed axis.
#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub struct Zoom {
    pub center_hz: f64,
    pub span_hz: f64,
}

impl Zoom {
    pub fn band(self) -> Band {
        Band { low_hz: self.center_hz - self.span_hz / 2.0, high_hz: self.center_hz + self.span_hz / 2.0 }
    }
}

impl fmt::Display for Zoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.center_hz, self.span_hz)
    }
}

impl FromStr for Zoom {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [center_hz, span_hz] = parse_pair(text, "CENTER_HZ:SPAN_HZ", parse_hz)?;
        if span_hz > 0.0 {
            Ok(Self { center_hz, span_hz })
        } else {
            Err("the span must be above 0 Hz".into())
        }
    }
}

/// A range of frequencies on the displayed axis.
#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub struct Band {
    pub low_hz: f64,
    pub high_hz: f64,
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.low_hz, self.high_hz)
    }
}

impl FromStr for Band {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [low_hz, high_hz] = parse_pair(text, "LOW_HZ:HIGH_HZ", parse_hz)?;
        if low_hz < high_hz {
            Ok(Self { low_hz, high_hz })
        } else {
            Err("the lower edge must come first".into())
        }
    }
}
