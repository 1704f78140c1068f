//! What every source is to its readers: raw bytes as they were stored, with a length and a list of gaps.
//!
//! - A sample never changes, and its index is its true time: lost samples keep their places, as a gap.
//! - Any number of threads may read at once.
//! - A recording that grows may forget its oldest samples, but none that a [`Hold`] needs.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::Link;
use crate::dsp::transform::BinAxis;
use crate::signal::Layout;
use crate::signal::limits::MAX_SAMPLES;
use crate::signal::settings::Band;

/// The end of a span that goes on as long as its recording, and the length of a generated signal.
pub const ENDLESS: u64 = MAX_SAMPLES;

pub trait Recording: Send + Sync {
    fn info(&self) -> &Info;

    /// Never blocks for long: the scheduler and the window ask often.
    fn extent(&self) -> Extent;

    /// Fills `into` with whole samples of all channels, from sample `first` on. They must lie in the extent.
    fn read_at(&self, first: u64, into: &mut [u8]) -> Result<()>;

    /// The gaps that touch `span`, in order. They read as silence.
    fn gaps(&self, _span: Range<u64>) -> Vec<Gap> {
        Vec::new()
    }

    /// What is wrong with the input so far, each thing once.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// If its samples are computed from another recording's: how many of those in a channel weren't finite so far.
    fn nonfinite(&self, _channel: usize) -> u32 {
        0
    }

    /// If it is computed from a span of another recording: the time there of its own sample 0.
    fn origin_s(&self) -> f64 {
        0.0
    }

    /// Whether it is the output of a filter, which rings at its two ends.
    fn is_filtered(&self) -> bool {
        false
    }

    /// How many stored samples are read for each of its own.
    fn cost(&self) -> u64 {
        1
    }

    /// The controls of the device that it comes from, if it does.
    fn link(&self) -> Option<&Link> {
        None
    }

    /// Keeps the samples from `first` on, as far as they are still there.
    fn hold(&self, first: u64) -> Hold {
        Hold::at(first)
    }

    /// Returns when the extent reaches `end`, the recording stops growing, or `timeout` has passed.
    /// While someone waits here, the recording grows whatever its holds say, so a reader can't starve.
    fn wait(&self, _end: u64, _timeout: Duration) {}

    /// The number of samples after which the bytes repeat, if they do. A slot that already holds a block's
    /// bytes isn't filled again.
    fn period(&self) -> Option<u64> {
        None
    }
}

/// What is known of a recording once it is open.
#[derive(Clone, Debug)]
pub struct Info {
    /// Differs between any two recordings of one process.
    pub id: u64,
    /// For people: the file's or device's name.
    pub name: String,
    pub layout: Layout,
    pub rate_hz: f64,
    /// The radio frequency of an IQ signal's 0 Hz, if known.
    pub center_hz: Option<f64>,
    /// Where the centre changes later on, in order.
    pub retunings: Vec<Retuning>,
    /// The samples to expect of a recording that is still growing, if its header tells.
    pub expected_samples: Option<u64>,
    /// It arrives as time passes, or may: a device, a pipe or the paced generator.
    pub live: bool,
    /// It has no end of its own, so a command needs `--duration`.
    pub endless: bool,
    /// Every file that it is read from, the main one first. No output may replace one.
    pub paths: Vec<PathBuf>,
    /// Empty, or a name for each channel.
    pub channel_names: Vec<String>,
    /// Facts for people, as name and value: the container, where the rate came from, the recorder's metadata.
    pub details: Vec<(String, String)>,
}

/// A new centre frequency, from a sample on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retuning {
    pub sample: u64,
    pub center_hz: f64,
}

impl Info {
    pub fn new(name: impl Into<String>, layout: Layout, rate_hz: f64) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            name: name.into(),
            layout,
            rate_hz,
            center_hz: None,
            retunings: Vec::new(),
            expected_samples: None,
            live: false,
            endless: false,
            paths: Vec::new(),
            channel_names: Vec::new(),
            details: Vec::new(),
        }
    }

    /// The centre that the radio was tuned to at `sample`.
    pub fn center_at(&self, sample: u64) -> Option<f64> {
        let earlier = self.retunings.iter().take_while(|retuning| retuning.sample <= sample);
        earlier.last().map(|retuning| retuning.center_hz).or(self.center_hz)
    }

    /// Where the signal's own 0 Hz lies on the displayed axis.
    pub fn zero_hz(&self) -> f64 {
        self.center_hz.filter(|_| self.layout.format.iq).unwrap_or(0.0)
    }

    /// The frequencies that the recording can hold, on the displayed axis.
    pub fn band(&self) -> Band {
        let (zero_hz, half) = (self.zero_hz(), self.rate_hz / 2.0);
        Band { low_hz: if self.layout.format.iq { zero_hz - half } else { 0.0 }, high_hz: zero_hz + half }
    }

    pub fn bin_axis(&self, fft: usize) -> BinAxis {
        BinAxis {
            first_hz: self.band().low_hz,
            step_hz: self.rate_hz / fft as f64,
            bins: self.layout.bins(fft),
        }
    }
}

/// The samples that can be read now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub samples: Range<u64>,
    pub growth: Growth,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Growth {
    Growing,
    Complete,
    /// It ended early, for this reason. What arrived can still be read.
    Failed(String),
}

impl Extent {
    pub fn complete(samples: u64) -> Self {
        Self { samples: 0..samples, growth: Growth::Complete }
    }

    pub fn is_growing(&self) -> bool {
        self.growth == Growth::Growing
    }
}

/// Samples that were lost: dropped by a device, or damaged in a file.
pub type Gap = Range<u64>;

/// A reader's claim on the samples from some index on, until it is dropped.
#[derive(Debug)]
pub struct Hold(Arc<AtomicU64>);

impl Hold {
    pub fn at(first: u64) -> Self {
        Self(Arc::new(AtomicU64::new(first)))
    }

    /// Gives up the samples before `first`.
    pub fn advance(&self, first: u64) {
        self.0.fetch_max(first, Ordering::Release);
    }

    /// For the recording that keeps the samples: the first one held, for as long as the hold lasts.
    pub fn watch(&self) -> std::sync::Weak<AtomicU64> {
        Arc::downgrade(&self.0)
    }
}
