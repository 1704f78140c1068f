//! The peak, mean and minimum of each bin over any number of frames.

/// One channel's spectra over a run of frames, in linear power. What wasn't asked for is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunSpectra<'a> {
    pub frames: u64,
    pub peak: &'a [f32],
    pub sum: &'a [f32],
    pub min: &'a [f32],
}

/// Runs folded together. Sums are kept in f64, so a mean stays exact over any length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub frames: u64,
    pub peak: Vec<f32>,
    pub sum: Vec<f64>,
    pub min: Vec<f32>,
}

impl Totals {
    pub fn add(&mut self, run: RunSpectra<'_>) {
        self.frames += run.frames;
        fold(&mut self.peak, run.peak, |total, power| if power > total { power } else { total });
        fold(&mut self.sum, run.sum, |total, power| total + power);
        fold(&mut self.min, run.min, |total, power| if power < total { power } else { total });
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(RunSpectra { frames: other.frames, peak: &other.peak, sum: &[], min: &other.min });
        fold(&mut self.sum, &other.sum, |total, power| total + power);
    }

    pub fn mean(&self) -> impl ExactSizeIterator<Item = f64> {
        self.sum.iter().map(|sum| sum / self.frames as f64)
    }
}

fn fold<T: Copy + From<S>, S: Copy>(totals: &mut Vec<T>, values: &[S], combine: impl Fn(T, T) -> T) {
    if totals.is_empty() {
        totals.extend(values.iter().map(|&value| T::from(value)));
    } else {
        for (total, &value) in totals.iter_mut().zip(values) {
            *total = combine(*total, value.into());
        }
    }
}
