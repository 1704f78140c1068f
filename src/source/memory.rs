//! A recording that is wholly in memory.

use anyhow::Result;

use super::{ENDLESS, Extent, Info, Recording};
use crate::dsp::samples;

pub struct InMemory {
    info: Info,
    bytes: Vec<u8>,
    samples: u64,
}

impl InMemory {
    pub fn new(info: Info, mut bytes: Vec<u8>) -> Self {
        let samples = bytes.len() / info.layout.stride();
        bytes.truncate(samples * info.layout.stride());
        Self { info, bytes, samples: samples as u64 }
    }

    /// Stores interleaved values in the format of `info`.
    pub fn of_values(info: Info, values: &[f64]) -> Self {
        let mut bytes = vec![0; values.len() * info.layout.format.encoding.bytes()];
        samples::encode(info.layout.format, values.iter().copied(), &mut bytes);
        Self::new(info, bytes)
    }

    /// White noise up to half of full scale, the same every time.
    pub fn noise(info: Info, samples: usize) -> Self {
        let (mut random, values) =
            (fastrand::Rng::with_seed(0), info.layout.channels * info.layout.format.parts());
        Self::of_values(info, &(0..samples * values).map(|_| random.f64() - 0.5).collect::<Vec<_>>())
    }

    /// The same samples over and over, up to a length of `samples`, which may be [`ENDLESS`].
    pub fn repeated(mut self, samples: u64) -> Self {
        self.samples = if self.bytes.is_empty() { 0 } else { samples };
        self.info.endless = samples == ENDLESS;
        self
    }

    fn stored_samples(&self) -> u64 {
        (self.bytes.len() / self.info.layout.stride()) as u64
    }
}

impl Recording for InMemory {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::complete(self.samples)
    }

    fn read_at(&self, first: u64, mut into: &mut [u8]) -> Result<()> {
        let stride = self.info.layout.stride();
        anyhow::ensure!(first + (into.len() / stride) as u64 <= self.samples, "read past the end");
        let mut offset = (first % self.stored_samples().max(1)) as usize * stride;
        while !into.is_empty() {
            let (now, later) = into.split_at_mut(into.len().min(self.bytes.len() - offset));
            now.copy_from_slice(&self.bytes[offset..][..now.len()]);
            (into, offset) = (later, 0);
        }
        Ok(())
    }

    fn period(&self) -> Option<u64> {
        (self.samples > self.stored_samples()).then(|| self.stored_samples())
    }
}
