//! The columns of a scale's spectrogram.
//!
//! Workers make a million of them a second and another thread drops them, which the allocator is slow at. So the
//! columns of a block share one buffer, and buffers go round.

use std::ops::Range;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};

use super::scale::Scale;
use crate::signal::settings::Reduce;

/// Enough for all blocks that await their reader, in every channel.
const MOST_SPARE_BUFFERS: usize = 2048;

#[derive(Clone)]
pub struct Column {
    pub index: u64,
    buffer: Arc<Buffer>,
    place: Range<usize>,
}

impl Column {
    /// Its bins, and then the sums of its groups.
    pub(super) fn values(&self) -> &[f32] {
        &self.buffer.values[self.place.clone()]
    }

    /// Takes in a further run of its frames.
    pub(super) fn absorb(&mut self, run: &Self, scale: &Scale) {
        let pairs = self.values().iter().zip(run.values()).take(scale.bins());
        let bins: Vec<f32> =
            pairs.map(|(a, b)| if scale.reduce == Reduce::Peak { a.max(*b) } else { a + b }).collect();
        let mut values = Vec::new();
        scale.append_values(&bins, &mut values);
        (self.place, self.buffer) = (0..values.len(), Arc::new(Buffer { values, home: None }));
    }
}

struct Buffer {
    values: Vec<f32>,
    home: Option<Sender<Vec<f32>>>,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // The maker may have gone, or have enough.
        let _ = self.home.take().map(|home| home.try_send(std::mem::take(&mut self.values)));
    }
}

/// Makes the columns of one scale, on any number of threads.
pub struct ColumnMaker {
    scale: Scale,
    home: Sender<Vec<f32>>,
    spare: Receiver<Vec<f32>>,
}

impl ColumnMaker {
    pub fn new(scale: Scale) -> Self {
        let (home, spare) = crossbeam_channel::bounded(MOST_SPARE_BUFFERS);
        Self { scale, home, spare }
    }

    /// From each run of frames: the index of its column, and its bins.
    pub fn make(&self, runs: &[(u64, &[f32])]) -> Vec<Column> {
        let (mut values, len) = (self.spare.try_recv().unwrap_or_default(), self.scale.values());
        values.clear();
        values.reserve(runs.len() * len);
        runs.iter().for_each(|(_, bins)| self.scale.append_values(bins, &mut values));
        let buffer = Arc::new(Buffer { values, home: Some(self.home.clone()) });
        let column = |(run, &(index, _)): (usize, &(u64, &[f32]))| Column {
            index,
            buffer: buffer.clone(),
            place: run * len..(run + 1) * len,
        };
        runs.iter().enumerate().map(column).collect()
    }
}
