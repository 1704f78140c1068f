//! A division of time into columns, in whole numbers, so that it is exact at the far end of any recording.

use std::ops::Range;

/// Consecutive stretches of samples of equal width, which need not be a whole number.
///
/// Every sample from the origin on lies in exactly one column. A frame belongs to the column of its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Columns {
    /// Negative if the columns reach back past the recording's start.
    origin: i128,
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
        Self { origin: origin.into(), samples, count: count.clamp(1, samples) }
    }

    /// As [`Columns::dividing`] with its origin at `anchor`, and continued back to sample 0.
    pub fn through(anchor: u64, samples: u64, count: u64) -> Self {
        let columns = Self::dividing(0, samples, count);
        Self { origin: -(-i128::from(anchor)).rem_euclid(columns.samples.into()), ..columns }
    }

    /// The first sample of a column.
    pub fn start(&self, column: u64) -> u64 {
        let offset = (u128::from(column) * u128::from(self.samples)).div_ceil(u128::from(self.count));
        u64::try_from((offset as i128 + self.origin).max(0)).unwrap_or(u64::MAX)
    }

    /// The column that holds a sample; the first one for samples before the origin.
    pub fn containing(&self, sample: u64) -> u64 {
        let offset = (i128::from(sample) - self.origin).max(0) as u128;
        (offset * u128::from(self.count) / u128::from(self.samples)) as u64
    }

    /// The most columns that `samples` consecutive samples can touch.
    pub fn most_touched_by(&self, samples: u64) -> u64 {
        Self { origin: 0, ..*self }.containing(samples) + 2
    }

    /// The columns that hold some of these samples.
    pub fn touching(&self, samples: &Range<u64>) -> Range<u64> {
        let first = self.containing(samples.start);
        first..if samples.is_empty() { first } else { self.containing(samples.end - 1) + 1 }
    }

    /// The samples of these columns.
    pub fn samples(&self, columns: &Range<u64>) -> Range<u64> {
        self.start(columns.start)..self.start(columns.end)
    }

    pub fn width_samples(&self) -> f64 {
        self.samples as f64 / self.count as f64
    }
}
