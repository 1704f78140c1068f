//! The spectrum of a whole span.

use crate::dsp::totals::Totals;
use crate::pipeline::Done;

/// Each channel's totals over the frames that lie wholly inside the input, or over all if none does.
#[derive(Clone, Default)]
pub struct Spectrum {
    whole: bool,
    channels: Vec<Totals>,
}

impl Spectrum {
    pub fn of(done: &Done<'_>) -> Self {
        let whole = done.runs().iter().any(|run| run.whole);
        let totals_of = |channel: usize| {
            let mut totals = Totals::default();
            for (index, _) in done.runs().iter().enumerate().filter(|(_, run)| run.whole == whole) {
                totals.add(done.spectra(index, channel));
            }
            totals
        };
        Self { whole, channels: (0..done.channels()).map(totals_of).collect() }
    }

    pub fn merge(&mut self, other: Self) {
        if self.channels.is_empty() || (other.whole && !self.whole) {
            *self = other;
        } else if other.whole == self.whole {
            self.channels.iter_mut().zip(&other.channels).for_each(|(totals, other)| totals.merge(other));
        }
    }

    pub fn is_of_whole_frames(&self) -> bool {
        self.whole
    }

    pub fn into_channels(self) -> Vec<Totals> {
        self.channels
    }
}
