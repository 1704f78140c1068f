//! The description of one block's work, and of where its results go.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crate::dsp::transform::{Histogram, Transform};
use crate::dsp::zoom::ZoomFilter;
use crate::signal::{Layout, Levels};

/// The most frames in one run, so that a sum in f32 stays within a thousandth of a decibel.
pub const MAX_RUN_FRAMES: usize = 4096;

/// What is computed from a block, beside the levels of its cells.
#[derive(Clone, Debug)]
pub enum Work {
    /// Nothing: the samples only reach the device.
    Copy,
    /// Power spectra, reduced over each run. Values: `[run][channel][reduction][bin]` of f32.
    Spectra { transform: Arc<Transform>, reductions: Reductions },
    /// How often each level occurs, over all runs. Values: `[channel][row][column]` of u32.
    Persistence { transform: Arc<Transform>, histogram: Arc<Histogram> },
    /// One output sample for each "frame"; there are no runs. Values: `[frame][channel][I, Q]` of f32.
    Zoom(Arc<ZoomFilter>),
}

impl Work {
    pub fn framing(&self) -> Option<Framing> {
        match self {
            Self::Copy => None,
            Self::Spectra { transform, .. } | Self::Persistence { transform, .. } => {
                Some(Framing { hop: transform.hop, before: transform.fft / 2, len: transform.fft })
            }
            Self::Zoom(filter) => Some(Framing {
                hop: filter.decimation(),
                before: filter.reach(),
                len: 2 * filter.reach() + 1,
            }),
        }
    }
}

/// Frames of `len` samples, one every `hop`, each starting `before` samples ahead of its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Framing {
    pub hop: usize,
    pub before: usize,
    pub len: usize,
}

/// Which spectra each run gives. They are stored in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reductions {
    pub peak: bool,
    pub sum: bool,
    pub min: bool,
}

impl Reductions {
    pub const PEAK: Self = Self { peak: true, sum: false, min: false };
    pub const SUM: Self = Self { peak: false, sum: true, min: false };
    pub const PEAK_AND_SUM: Self = Self { peak: true, sum: true, min: false };
    pub const ALL: Self = Self { peak: true, sum: true, min: true };

    pub fn count(self) -> usize {
        usize::from(self.peak) + usize::from(self.sum) + usize::from(self.min)
    }
}

/// A block's samples and how they are divided. Indices count samples of one channel from the slot's start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The recording's index of the slot's first sample; negative where frames hang over its start.
    pub first_sample: i64,
    /// Every frame and cell lies in `0..samples`.
    pub samples: usize,
    /// The samples that were read. All others are 0 after conversion, whatever bytes the slot holds there.
    pub valid: Range<usize>,
    /// Where frame 0 starts. Frame f starts `f * hop` later.
    pub frames_start: usize,
    pub frames: usize,
    /// In order, and never overlapping. Frames outside all runs needn't be computed.
    pub runs: Vec<Run>,
    /// In order, each starting where the last ended, and all valid.
    pub cells: Vec<Cell>,
}

/// Consecutive frames of one column, 1 to [`MAX_RUN_FRAMES`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub frames: Range<usize>,
    pub column: u64,
    /// None of the frames hangs over an end or a gap. Those that do splatter.
    pub whole: bool,
}

/// Consecutive samples of one column, at least one, that give one [`Levels`] for each channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub samples: Range<usize>,
    pub column: u64,
}

/// The size of a block, or the largest size of a job's blocks.
///
/// A slot's output holds [`Levels`] as `[cell][channel]`, and straight after them the [`Work`]'s values.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    pub layout: Layout,
    pub work: &'a Work,
    pub samples: usize,
    pub frames: usize,
    pub runs: usize,
    pub cells: usize,
}

impl Shape<'_> {
    pub fn input_bytes(&self) -> usize {
        self.samples * self.layout.stride()
    }

    pub fn levels_bytes(&self) -> usize {
        self.cells * self.layout.channels * size_of::<Levels>()
    }

    /// How many 4-byte values the work gives.
    pub fn values(&self) -> usize {
        self.layout.channels
            * match self.work {
                Work::Copy => 0,
                Work::Spectra { transform, reductions } => {
                    self.runs * reductions.count() * self.layout.bins(transform.fft)
                }
                Work::Persistence { histogram, .. } => histogram.rows * histogram.columns,
                Work::Zoom(_) => self.frames * 2,
            }
    }

    pub fn output_bytes(&self) -> usize {
        self.levels_bytes() + 4 * self.values()
    }
}

/// One block for one stream.
pub struct Task<'a> {
    pub block: &'a Block,
    /// The job's layout, work and largest block. The slot has room for that, and a stream that makes room
    /// for it too allocates only once.
    pub largest: Shape<'a>,
    pub feed: &'a Feed,
    /// Report [`Phases`](super::Phases).
    pub timed: bool,
    /// How often a card computes it between the upload and the download.
    pub repeats: usize,
}

impl<'a> Task<'a> {
    /// The size of this block.
    pub fn shape(&self) -> Shape<'a> {
        let Block { samples, frames, ref runs, ref cells, .. } = *self.block;
        Shape { samples, frames, runs: runs.len(), cells: cells.len(), ..self.largest }
    }
}

/// Where a block's valid samples are.
pub enum Feed {
    /// In the slot. With [`Stored`], the device may keep a copy for later jobs.
    Slot(Option<Stored>),
    /// On the card, kept by this token of [`Device::kept`](super::Device::kept). The slot's input is stale.
    Card(Arc<dyn Any + Send + Sync>),
}

/// A block's valid bytes, as a part of a recording that is complete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub recording: u64,
    pub recording_bytes: u64,
    pub bytes: Range<u64>,
}
