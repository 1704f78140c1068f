//! A division of time into columns, in whole numbers, so that it is exact at the far end of any recording.

/// Consecutive stretches of samples of equal width, which need not be a whole number.
///
/// Every sample from the origin on lies in exactly one column. A frame belongs to the column of its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Columns {
    origin: u64,
    samples: u64,
    count: u64,
}

impl Columns {
    /// Columns of `samples` each, the first at `origin`.
    pub fn every(origin: u64, samples: u64) -> Self {
        Self::dividing(origin, samples, 1)
    }

    /// `count` columns to each `samples`, the first at `origin`. None is narrower than one sample.
    pub fn dividing(origin: u64, samples: u64, count: u64) -> Self {
        let samples = samples.max(1);
        Self { origin, samples, count: count.clamp(1, samples) }
    }

    /// The first sample of a column.
    pub fn start(&self, column: u64) -> u64 {
        let offset = (u128::from(column) * u128::from(self.samples)).div_ceil(u128::from(self.count));
        u64::try_from(offset + u128::from(self.origin)).unwrap_or(u64::MAX)
    }

    /// The column that holds a sample; the first one for samples before the origin.
    pub fn containing(&self, sample: u64) -> u64 {
        let offset = u128::from(sample.saturating_sub(self.origin));
        (offset * u128::from(self.count) / u128::from(self.samples)) as u64
    }

    /// The most columns that `samples` consecutive samples can touch.
    pub fn most_touched_by(&self, samples: u64) -> u64 {
        self.containing(self.origin.saturating_add(samples)) + 2
    }

    pub fn width_samples(&self) -> f64 {
        self.samples as f64 / self.count as f64
    }
}
