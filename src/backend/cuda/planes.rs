//! From stored samples to planes, each one channel's values side by side, which is what transforms read.

use cudarc::driver::sys::CUdeviceptr;

use super::launches::{Launches, Stored};
use super::memory::Source;
use super::queue::Grid;
use crate::backend::{Error, Shape};
use crate::signal::{Encoding, SampleFormat};

/// As in `kernels/unpack.cu`.
const SAMPLES_PER_THREAD: usize = 4;
pub(super) const PAIR_BYTES: usize = size_of::<[f32; 2]>();

/// `Planes` in `kernels/planes.cuh`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Planes {
    source: Source,
    pub count: u32,
    pitch: u32,
    origin: u32,
    hop: u32,
}

impl Planes {
    /// Distances count samples of `parts` values. Frame 0 starts at `origin`, which may be before the buffer.
    pub fn new(source: Source, count: usize, parts: usize, pitch: usize, origin: isize, hop: usize) -> Self {
        let [pitch, hop] = [pitch, hop].map(|samples| (samples * parts) as u32);
        Self { source, count: count as u32, pitch, origin: (origin * parts as isize) as u32, hop }
    }
}

#[repr(C)]
struct Arguments {
    stored: Stored,
    planes: CUdeviceptr,
    phase: u64,
    step: u64,
    samples: u32,
    pitch: u32,
}

/// Whether a format's planes are 16-bit integers. Otherwise they are floats.
pub(super) fn is_narrow(format: SampleFormat) -> bool {
    format.encoding.bytes() <= 2
}

/// What a value of a plane is multiplied by, to put full scale at 1.
pub(super) fn scale(format: SampleFormat) -> f64 {
    if is_narrow(format) { format.scale() / f64::from(1 << (16 - 8 * format.encoding.bytes())) } else { 1.0 }
}

pub(super) fn unpacked_bytes(shape: &Shape<'_>) -> usize {
    let format = shape.layout.format;
    shape.samples * shape.layout.channels * format.parts() * if is_narrow(format) { 2 } else { 4 }
}

pub(super) fn mixed_bytes(shape: &Shape<'_>) -> usize {
    shape.samples * shape.layout.channels * PAIR_BYTES
}

impl Launches<'_> {
    /// The block's frames, `hop` apart. One channel of 16-bit samples, all valid, is a plane as it is.
    pub fn unpack(&self, hop: usize) -> Result<Planes, Error> {
        let (format, samples) = (self.shape.layout.format, self.shape.samples);
        let is_plane =
            format.encoding == Encoding::S16 && !format.big_endian && self.shape.layout.channels == 1;
        let source = if is_plane && self.block.valid == (0..samples) {
            self.samples
        } else {
            self.convert("unpack", unpacked_bytes(&self.shape), 0)?
        };
        Ok(Planes::new(
            source,
            self.shape.layout.channels,
            format.parts(),
            samples,
            self.block.frames_start as isize,
            hop,
        ))
    }

    /// Planes of `shape.samples` pairs of floats, turned back by `step` for each sample of the recording.
    pub fn mix(&self, step: u64) -> Result<Source, Error> {
        self.convert("mix", mixed_bytes(&self.shape), step)
    }

    fn convert(&self, kernel: &'static str, bytes: usize, step: u64) -> Result<Source, Error> {
        let (Shape { layout, samples, .. }, buffer) = (self.shape, &self.buffers.planes);
        let arguments = Arguments {
            stored: self.stored(),
            planes: buffer.region().room(bytes),
            phase: (self.block.first_sample as u64).wrapping_mul(step),
            step,
            samples: samples as u32,
            pitch: samples as u32,
        };
        let mut constants = self.stored_constants();
        constants.push(("narrow", is_narrow(layout.format).into()));
        let mut grid = Grid::covering(samples.div_ceil(SAMPLES_PER_THREAD), self.threads(), [1, 1]);
        grid.blocks[0] *= layout.channels;
        // SAFETY: it reads valid samples alone, and writes `bytes`.
        unsafe { self.launch(("unpack", kernel), &constants, grid, &arguments) }?;
        Ok(buffer.source())
    }
}
