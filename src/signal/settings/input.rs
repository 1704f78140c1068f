//! What a user says of an input. Each value that is set overrides the file, or sets the device.

use serde::{Deserialize, Serialize};

use super::Bounded;
use crate::signal::SampleFormat;
use crate::signal::limits::{MAX_CENTER_HZ, MAX_CHANNELS, MAX_RATE_HZ, MIN_RATE_HZ};
use crate::signal::units::{parse_hz, parse_number};

pub type Channels = Bounded<1, MAX_CHANNELS>;
/// Channels are numbered from 0, wherever they are named.
pub type ChannelNumber = Bounded<0, { MAX_CHANNELS - 1 }>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Read raw samples: u8 s8 s16 s24 s32 f32 f64 cu8 cs8 cs16 cs32 cf32 cf64, or a SigMF datatype
    #[arg(long)]
    pub format: Option<SampleFormat>,
    /// Samples per second, such as 48000, 44.1k or 2.4M
    #[arg(long = "rate", value_name = "HZ", value_parser = parse_rate_hz, allow_hyphen_values = true)]
    pub rate_hz: Option<f64>,
    /// The radio frequency at the centre of an IQ signal
    #[arg(long = "center", value_name = "HZ", value_parser = parse_center_hz, allow_hyphen_values = true)]
    pub center_hz: Option<f64>,
    /// The gain of an rtl_tcp radio's tuner [default: automatic]
    #[arg(long = "gain", value_name = "DB", value_parser = parse_number, allow_hyphen_values = true)]
    pub gain_db: Option<f64>,
    /// Interleaved channels of raw input, or channels to capture
    #[arg(long, value_name = "N")]
    pub channels: Option<Channels>,
    /// Read pairs of channels as I and Q
    #[arg(long)]
    pub iq: bool,
    /// Read I and Q as two real channels, whatever the file or its name says
    #[arg(long, conflicts_with = "iq")]
    pub no_iq: bool,
}

pub fn check_rate_hz(rate_hz: f64) -> Result<f64, String> {
    if (MIN_RATE_HZ..=MAX_RATE_HZ).contains(&rate_hz) {
        Ok(rate_hz)
    } else {
        Err(format!("the sample rate must be from {MIN_RATE_HZ} Hz to {MAX_RATE_HZ:e} Hz, not {rate_hz}"))
    }
}

pub fn check_center_hz(center_hz: f64) -> Result<f64, String> {
    if center_hz.abs() <= MAX_CENTER_HZ {
        Ok(center_hz)
    } else {
        Err(format!("the centre frequency must be within ±{MAX_CENTER_HZ:e} Hz"))
    }
}

pub fn parse_rate_hz(text: &str) -> Result<f64, String> {
    check_rate_hz(parse_hz(text)?)
}

pub fn parse_center_hz(text: &str) -> Result<f64, String> {
    check_center_hz(parse_hz(text)?)
}
