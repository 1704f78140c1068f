//! Sound cards and sound servers: listing, capture and output.
//!
//! - A callback only copies to or from a lock-free queue. It never allocates or waits.
//! - Every call into the sound system runs on a thread that nobody joins, because any of them can hang for good.
//! - Listing devices opens none.

mod capture;
#[cfg_attr(not(feature = "audio"), path = "no_card.rs")]
mod card;
mod clock;
mod output;
#[cfg(feature = "audio")]
mod server;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::Sender;

pub use self::capture::open;
pub use self::card::devices;
pub use self::clock::{Arrival, LossMeter};
pub use self::output::Output;
use crate::signal::{Encoding, Layout, SampleFormat};

/// What starts the name of a sound input.
pub const PREFIX: &str = "audio:";
/// The name of the device that the system is set to use.
pub const DEFAULT_DEVICE: &str = "default";

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Devices {
    pub audio_inputs: Vec<Device>,
    pub audio_outputs: Vec<Device>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Device {
    /// What follows `audio:`.
    pub name: String,
    pub description: String,
}

/// What is asked of a device. What is unset is the device's own.
#[derive(Clone, Debug)]
pub struct Request {
    pub name: String,
    pub rate_hz: Option<f64>,
    pub channels: Option<usize>,
    /// How much the device handles at once. Longer survives a busier machine, and shorter answers sooner.
    pub period: Duration,
}

/// What a device was opened with.
#[derive(Clone, Debug, PartialEq)]
struct Config {
    description: String,
    rate_hz: f64,
    channels: usize,
    encoding: Encoding,
    /// The top bits of each stored value that the device leaves unused.
    padding_bits: u32,
}

impl Config {
    fn layout(&self) -> Layout {
        Layout { format: SampleFormat::real(self.encoding), channels: self.channels }
    }

    /// Bytes for so long a time, in whole samples.
    fn bytes_for(&self, time: Duration) -> usize {
        (time.as_secs_f64() * self.rate_hz).ceil() as usize * self.layout().stride()
    }

    /// Moves values between the bottom of their 32 bits, where the device has them, and the top.
    fn shift_padded(&self, bytes: &mut [u8], shift: fn(i32, u32) -> i32) {
        if self.padding_bits > 0 {
            for value in bytes.as_chunks_mut().0 {
                *value = shift(i32::from_le_bytes(*value), self.padding_bits).to_le_bytes();
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Direction {
    Input,
    Output,
}

/// Fills a buffer that will be heard after the given delay.
type Fill = dyn FnMut(&mut [u8], Duration) + Send;
type Take = dyn FnMut(&[u8]) + Send;

#[cfg_attr(not(feature = "audio"), expect(dead_code, reason = "no device calls it"))]
enum Callback {
    Input(Box<Take>),
    Output(Box<Fill>),
}

/// A running device. Dropping this tells its thread to close it.
struct Stream {
    config: Config,
    fault: Arc<OnceLock<&'static str>>,
    _alive: Sender<()>,
}

impl Stream {
    fn check(&self) -> anyhow::Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(anyhow::anyhow!(*fault)))
    }
}
