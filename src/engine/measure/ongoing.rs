//! Loudness or meters that can be read while samples still come.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::folds::{self, Fold};
use super::{Measured, PATIENCE, READ_BYTES};
use crate::engine::task::Cancel;
use crate::signal::settings::{Measure, Measurement};
use crate::source::{ENDLESS, Reader, Recording};

pub struct Ongoing {
    recording: Arc<dyn Recording>,
    folds: Vec<Box<dyn Fold>>,
    measured: Mutex<Measured>,
}

impl Ongoing {
    /// None for a measurement that has no result until it has seen all its samples.
    pub fn new(recording: Arc<dyn Recording>, measurement: Measurement) -> Result<Option<Self>> {
        if !matches!(measurement, Measurement::Loudness | Measurement::Meters) {
            return Ok(None);
        }
        let mut measured = Measured::nothing(recording.info().layout.channels);
        let folds = folds::of(measurement, &*recording, &(0..ENDLESS), &Measure::default(), &mut measured)?;
        Ok(Some(Self { recording, folds, measured: Mutex::new(measured) }))
    }

    /// Takes the samples that follow the last ones, and gives the figures of all so far.
    pub fn add(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<Measured> {
        read(&self.recording, span, cancel, |bytes| {
            self.folds.iter_mut().for_each(|fold| fold.add(bytes));
        })?;
        self.folds.iter_mut().for_each(|fold| fold.report(&self.measured));
        Ok(self.measured.lock().clone())
    }
}

/// Hands over the stored bytes of a span, in order and in whole samples.
pub fn read(
    recording: &Arc<dyn Recording>,
    span: Range<u64>,
    cancel: &Cancel,
    mut take: impl FnMut(&[u8]),
) -> Result<()> {
    let most_samples = READ_BYTES.div_ceil(recording.info().layout.stride());
    let mut reader = Reader::new(recording.clone(), span);
    while let Some(bytes) = reader.read(most_samples, PATIENCE)? {
        cancel.check()?;
        take(bytes);
    }
    Ok(())
}
