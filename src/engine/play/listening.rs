//! How a recording is listened to.

use std::ops::{Range, RangeInclusive};

use strum::{Display, EnumIter};

use crate::signal::settings::Band;

pub const SPEEDS: RangeInclusive<f64> = 1.0 / 16.0..=16.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Listening {
    /// Pitch changes with it, as on a tape.
    pub speed: f64,
    pub volume_db: f64,
    /// Only these frequencies of the displayed axis. For IQ it is the station, and if unset, the centre is.
    pub band: Option<Band>,
    pub demodulation: Demodulation,
    /// Only this one, in both ears. If unset, the first two are left and right, and of IQ the first is heard.
    pub channel: Option<usize>,
    /// Samples to play over and over.
    pub repeat: Option<Range<u64>>,
}

impl Default for Listening {
    fn default() -> Self {
        Self {
            speed: 1.0,
            volume_db: 0.0,
            band: None,
            demodulation: Demodulation::Am,
            channel: None,
            repeat: None,
        }
    }
}

/// How IQ becomes sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Demodulation {
    Am,
    Fm,
    /// The upper sideband: the band's lower edge is heard as 0 Hz.
    Usb,
    /// The lower sideband: its upper edge is.
    Lsb,
}
