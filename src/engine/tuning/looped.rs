//! A stretch of a recording, over and over.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use crate::source::{ENDLESS, Extent, Info, Recording};

/// Never ends. Each block is really read from the recording, so a slow source shows as one.
pub struct Looped {
    recording: Arc<dyn Recording>,
    span: Range<u64>,
}

impl Looped {
    /// `span` must not be empty, and must stay readable.
    pub fn new(recording: Arc<dyn Recording>, span: Range<u64>) -> Self {
        Self { recording, span }
    }
}

impl Recording for Looped {
    fn info(&self) -> &Info {
        self.recording.info()
    }

    fn extent(&self) -> Extent {
        Extent::complete(ENDLESS)
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> Result<()> {
        let (stride, lap) = (self.info().layout.stride(), self.span.end - self.span.start);
        let (wanted, offset) = ((into.len() / stride) as u64, first % lap);
        let (to_end, mut filled) =
            (wanted.min(lap - offset) as usize * stride, wanted.min(lap) as usize * stride);
        self.recording.read_at(self.span.start + offset, &mut into[..to_end])?;
        self.recording.read_at(self.span.start, &mut into[to_end..filled])?;
        // Further laps are copies of the first, or a tiny file would take a million reads for each block.
        while filled < into.len() {
            let more = filled.min(into.len() - filled);
            into.copy_within(..more, filled);
            filled += more;
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        self.recording.warnings()
    }
}
