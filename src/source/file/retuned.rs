//! A file whose radio was retuned while it recorded, on the axis of one of its captures.

use std::sync::Arc;

use anyhow::Result;

use crate::source::{Extent, Info, Recording};

struct Retuned {
    info: Info,
    file: Arc<dyn Recording>,
}

/// The recording with the centre that it has at `sample`.
pub fn tuned_as_at(recording: Arc<dyn Recording>, sample: u64) -> Arc<dyn Recording> {
    let (info, center_hz) = (recording.info(), recording.info().center_at(sample));
    if center_hz == info.center_hz {
        return recording;
    }
    Arc::new(Retuned { info: Info { center_hz, ..info.clone() }, file: recording })
}

impl Recording for Retuned {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.file.extent()
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> Result<()> {
        self.file.read_at(first, into)
    }

    fn warnings(&self) -> Vec<String> {
        self.file.warnings()
    }
}
