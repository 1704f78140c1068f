//! How samples are stored.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{Display, EnumIter, EnumString};

/// The type of one stored value: a real sample, or the I or Q of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Encoding {
    U8,
    S8,
    U16,
    S16,
    S24,
    U32,
    S32,
    S64,
    F32,
    F64,
}

impl Encoding {
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::S24 => 3,
            Self::U32 | Self::S32 | Self::F32 => 4,
            Self::S64 | Self::F64 => 8,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }
}

/// The format of one sample of one channel. A stored value `v` stands for `(v - zero()) * scale()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct SampleFormat {
    pub encoding: Encoding,
    /// A sample is a pair: I, then Q.
    pub iq: bool,
    pub big_endian: bool,
}

impl SampleFormat {
    pub const fn real(encoding: Encoding) -> Self {
        Self { encoding, iq: false, big_endian: false }
    }

    pub const fn complex(encoding: Encoding) -> Self {
        Self { encoding, iq: true, big_endian: false }
    }

    /// Values in one sample: 1, or 2 for IQ.
    pub const fn parts(self) -> usize {
        if self.iq { 2 } else { 1 }
    }

    pub const fn bytes(self) -> usize {
        self.parts() * self.encoding.bytes()
    }

    /// The stored value of silence. Radios centre unsigned 8-bit IQ between two codes.
    pub fn zero(self) -> f64 {
        if self.encoding.is_unsigned() { self.full_scale() } else { 0.0 }
    }

    pub fn scale(self) -> f64 {
        self.full_scale().recip()
    }

    fn full_scale(self) -> f64 {
        match self.encoding {
            Encoding::F32 | Encoding::F64 => 1.0,
            Encoding::U8 if self.iq => 127.5,
            integer => (1u64 << (8 * integer.bytes() - 1)) as f64,
        }
    }
}

impl fmt::Display for SampleFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pair = if self.iq { "c" } else { "" };
        let order = if self.big_endian { "_be" } else { "" };
        write!(f, "{pair}{}{order}", self.encoding)
    }
}

impl FromStr for SampleFormat {
    type Err = String;

    /// Reads our own names (`s16`, `cu8`) and SigMF's (`ri16_be`, `cf32_le`), in any letter case.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        let big_endian = name.ends_with("_be");
        let name = name.strip_suffix("_be").or(name.strip_suffix("_le")).unwrap_or(&name);
        let iq = name.starts_with('c');
        let name = name.strip_prefix(['c', 'r']).unwrap_or(name).replacen('i', "s", 1);
        let encoding: Encoding = name.parse().map_err(|_| {
            format!(
                "{text:?} is no sample format; use u8, s8, s16, s24, s32, f32, f64, cu8, cs8, cs16, cs32, cf32, \
                 cf64 or a SigMF datatype such as ri16_be"
            )
        })?;
        Ok(Self { encoding, iq, big_endian: big_endian && encoding.bytes() > 1 })
    }
}

/// Interleaved channels of one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub format: SampleFormat,
    pub channels: usize,
}

impl Layout {
    /// Bytes from one sample of a channel to its next.
    pub const fn stride(self) -> usize {
        self.format.bytes() * self.channels
    }

    /// Bins in a spectrum: from 0 Hz to half the rate, or for IQ from minus half the rate upwards.
    pub const fn bins(self, fft: usize) -> usize {
        if self.format.iq { fft } else { fft / 2 + 1 }
    }
}
