//! A span of a recording as a recording of its own, with nothing before or after it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::source::{ENDLESS, Extent, Gap, Growth, Info, Recording, Retuning};

/// Its own holds keep nothing: whoever reads it holds the `whole`.
pub struct Excerpt {
    pub whole: Arc<dyn Recording>,
    pub span: Range<u64>,
    info: Info,
}

impl Excerpt {
    pub fn new(whole: Arc<dyn Recording>, span: Range<u64>) -> Self {
        let info = whole.info().clone();
        let later = info.retunings.iter().filter(|retuning| span.contains(&retuning.sample));
        let info = Info {
            endless: info.endless && span.end == ENDLESS,
            expected_samples: info.expected_samples.map(|end| end.min(span.end).saturating_sub(span.start)),
            retunings: later.map(|&old| Retuning { sample: old.sample - span.start, ..old }).collect(),
            ..info
        };
        Self { whole, span, info }
    }

    fn inside(&self, samples: &Range<u64>) -> Range<u64> {
        let index = |sample: u64| sample.clamp(self.span.start, self.span.end) - self.span.start;
        index(samples.start)..index(samples.end)
    }

    /// The whole recording's index of a sample.
    pub fn outside(&self, sample: u64) -> u64 {
        sample.saturating_add(self.span.start).min(self.span.end)
    }
}

impl Recording for Excerpt {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        let Extent { samples, growth } = self.whole.extent();
        let growth = if samples.end >= self.span.end { Growth::Complete } else { growth };
        Extent { samples: self.inside(&samples), growth }
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> Result<()> {
        self.whole.read_at(self.outside(first), into)
    }

    fn gaps(&self, span: Range<u64>) -> Vec<Gap> {
        let gaps = self.whole.gaps(self.outside(span.start)..self.outside(span.end));
        gaps.iter().map(|gap| self.inside(gap)).filter(|gap| !gap.is_empty()).collect()
    }

    fn wait(&self, end: u64, timeout: Duration) {
        self.whole.wait(self.outside(end), timeout);
    }
}
