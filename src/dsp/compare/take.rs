//! The levels of one take of a signal, as far as they are compared.

use std::ops::Range;

use crate::dsp::transform::Transform;
use crate::signal::Layout;

const MOST_ROWS: usize = 128;
const MOST_COLUMNS: usize = 512;
/// With many channels each gets fewer columns, which bounds a golden picture's size.
const MOST_COLUMNS_OF_ALL_CHANNELS: usize = 8192;
const MOST_BATCHES: usize = 32;

/// How time and frequency are divided. It follows from the input's length and the analysis alone.
///
/// The first and last columns hold the frames that hang over the two ends. Those between hold whole frames, and
/// are at least a frame's length apart, so that their noise is all but independent.
#[derive(Clone, Debug, PartialEq)]
pub struct Division {
    pub columns: usize,
    pub rows: usize,
    pub bins: usize,
    /// The centres of the whole frames, in samples from the start.
    pub whole_samples: Range<u64>,
    /// The bins that see 0 Hz, where noise may drift for ever and so doesn't average out.
    pub dc_bins: Range<usize>,
    /// The most that a frame cut off by an end leaks to a bin, as a share of the amplitude one bin away.
    pub leak: f32,
}

impl Division {
    /// None if no frame lies wholly inside the input.
    pub fn new(layout: Layout, transform: &Transform, samples: u64) -> Option<Self> {
        let (fft, hop) = (transform.fft as u64, transform.hop as u64);
        let last_frame = samples.checked_sub(fft / 2)? / hop;
        let whole_samples = (fft / 2).next_multiple_of(hop)..(last_frame + 1) * hop;
        let length = whole_samples.end.checked_sub(whole_samples.start).filter(|&length| length > 0)?;
        let most_columns = MOST_COLUMNS.min(MOST_COLUMNS_OF_ALL_CHANNELS / layout.channels);
        let (bins, lobe) = (layout.bins(transform.fft), transform.noise_bandwidth_bins.ceil() as usize);
        let dc = if layout.format.iq { bins / 2 } else { 0 };
        // A cut leaks gain / (2·sin(π·distance / fft)), and as much again from a real signal's mirror image.
        let highest_gain = transform.gains.iter().copied().fold(0.0, f32::max);
        Some(Self {
            columns: (length / fft).clamp(1, most_columns as u64) as usize + 2,
            rows: bins.min(MOST_ROWS),
            bins,
            whole_samples,
            dc_bins: dc.saturating_sub(lobe)..(dc + lobe + 1).min(bins),
            leak: highest_gain * fft as f32 / 2.0,
        })
    }

    pub fn whole_columns(&self) -> Range<usize> {
        1..self.columns - 1
    }

    /// The whole columns are averaged in this many batches, whose scatter tells how exact the spectrum is.
    pub fn batches(&self) -> usize {
        self.whole_columns().len().min(MOST_BATCHES)
    }

    pub fn batch_of(&self, column: usize) -> usize {
        (column - 1) * self.batches() / self.whole_columns().len()
    }

    pub fn row_of(&self, bin: usize) -> usize {
        bin * self.rows / self.bins
    }

    pub fn rows_of(&self, bins: &Range<usize>) -> Range<usize> {
        self.row_of(bins.start)..self.row_of(bins.end - 1) + 1
    }

    pub fn bins_of(&self, rows: &Range<usize>) -> Range<usize> {
        (rows.start * self.bins).div_ceil(self.rows)..(rows.end * self.bins).div_ceil(self.rows)
    }
}

/// One channel's levels, in linear power. The two grids are `[column][row]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// The strongest bin of any frame in each cell.
    pub peak: Vec<f32>,
    /// The sum of each cell's bins but those at 0 Hz, averaged over its frames.
    pub mean: Vec<f32>,
    /// The mean of each bin.
    pub spectrum: Vec<f32>,
    /// The standard error of each such mean.
    pub spectrum_error: Vec<f32>,
}

impl Take {
    pub fn silent(division: &Division) -> Self {
        let (grid, spectrum) = (vec![0.0; division.columns * division.rows], vec![0.0; division.bins]);
        Self { peak: grid.clone(), mean: grid, spectrum: spectrum.clone(), spectrum_error: spectrum }
    }

    /// All of its levels, in the order in which they are stored.
    pub fn planes(&self) -> [&[f32]; 4] {
        [&self.peak, &self.mean, &self.spectrum, &self.spectrum_error]
    }

    pub fn planes_mut(&mut self) -> [&mut [f32]; 4] {
        [&mut self.peak, &mut self.mean, &mut self.spectrum, &mut self.spectrum_error]
    }
}
