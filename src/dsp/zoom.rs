//! The zoom: mix a band down to 0 Hz, filter it and decimate it.

/// A mixer and a cascade of decimating low-pass filters.
///
/// The mixer gives x[n]·e^(-2πi·n·`step`/2^64), where n is the sample's index in the recording and the product
/// wraps, so a sample's phase doesn't depend on its block. Each stage then gives
/// y[m] = Σ taps[t]·x[m·decimation + t - (taps.len() - 1)/2], with an odd number of taps.
#[derive(Debug, PartialEq)]
pub struct ZoomFilter {
    /// The mixer's turn for each sample, in 2^-64 of a circle.
    pub step: u64,
    /// At least one. Their taps include any gain.
    pub stages: Vec<Stage>,
}

#[derive(Debug, PartialEq)]
pub struct Stage {
    pub decimation: usize,
    pub taps: Vec<f32>,
}

impl ZoomFilter {
    /// Input samples for each output sample.
    pub fn decimation(&self) -> usize {
        self.stages.iter().map(|stage| stage.decimation).product()
    }

    /// How many input samples an output sample needs on each side of its own.
    pub fn reach(&self) -> usize {
        self.stages.iter().rev().fold(0, |reach, stage| reach * stage.decimation + stage.taps.len() / 2)
    }
}
