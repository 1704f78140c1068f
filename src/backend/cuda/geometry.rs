//! How a transform is divided among passes and threads. Pure arithmetic, which `kernels/spectra.cu` and
//! `kernels/split.cu` repeat at compile time.

use crate::signal::SampleFormat;

pub(super) const WARP: usize = 32;
/// The most complex points that a thread holds.
pub(super) const MAX_POINTS: usize = 32;
/// A multiprocessor has the registers for this many threads that keep their tables in them.
pub(super) const ROOMY_THREADS: usize = 256;
/// And for this many that hold only points and totals.
const LARGEST_TEAM: usize = 512;
const SHARED_BYTES_PER_THREAD: usize = 280;

/// The transform of the fused kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fused {
    pub size: usize,
    /// Values in a sample.
    pub parts: usize,
}

impl Fused {
    pub fn points(self) -> usize {
        (self.size * self.parts / 2).min(MAX_POINTS)
    }

    /// The threads that share a frame.
    pub fn team(self) -> usize {
        self.size * self.parts / 2 / self.points()
    }

    pub fn first_radix(self) -> usize {
        self.size / self.team()
    }

    pub fn has_middle_pass(self) -> bool {
        self.team() > WARP
    }

    pub fn last_radix(self) -> usize {
        if self.has_middle_pass() { self.team() / MAX_POINTS } else { self.team() }
    }

    pub fn bins(self) -> usize {
        if self.parts == 1 { self.size / 2 + 1 } else { self.size }
    }

    fn fits(self, shared_bytes: usize) -> bool {
        self.team() <= LARGEST_TEAM && self.team() * SHARED_BYTES_PER_THREAD <= shared_bytes
    }

    /// The nearest to `asked` that the kernel can be launched with. Large teams are one block each.
    pub fn threads_per_block(self, asked: usize, shared_bytes: usize) -> usize {
        let most = ROOMY_THREADS.min(shared_bytes / SHARED_BYTES_PER_THREAD);
        if self.has_middle_pass() { self.team() } else { whole_warps(asked, most) }
    }

    /// Whether tiles can have memory of their own without leaving a multiprocessor short of threads.
    pub fn has_room_for_tiles(self, shared_bytes: usize) -> bool {
        Self::shared_bytes(self.team().max(ROOMY_THREADS), true) <= shared_bytes
    }

    pub fn shared_bytes(threads: usize, keeps_tiles: bool) -> usize {
        threads * SHARED_BYTES_PER_THREAD * (1 + usize::from(keeps_tiles))
    }

    /// Whether the window, the middle pass's roots and the last pass's stay in registers beside so many totals.
    pub fn held_tables(self, reductions: usize, is_windowed: bool) -> [bool; 3] {
        // In sets of 32 registers. Points and addresses take the other three.
        let mut free = if self.team() > ROOMY_THREADS { 0 } else { 5 - reductions };
        let window = if is_windowed { 2 / self.parts } else { 0 };
        let [last, window, middle] = [1, window, usize::from(self.has_middle_pass())].map(|sets| {
            let fits = sets <= free;
            free -= if fits { sets } else { 0 };
            fits
        });
        [window, middle, last]
    }
}

/// The multiple of a warp that is nearest to `asked`, up to `most`.
pub(super) fn whole_warps(asked: usize, most: usize) -> usize {
    ((asked + WARP / 2).min(most) / WARP).max(1) * WARP
}

/// A pass through memory, which turns each frame of a plane into one frame of each of `rows()` planes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub size: usize,
    pub parts: usize,
}

impl Split {
    pub fn radix(self) -> usize {
        2 * MAX_POINTS / self.parts
    }

    pub fn rows(self) -> usize {
        MAX_POINTS + usize::from(self.parts == 1)
    }

    pub fn columns(self) -> usize {
        self.size / self.radix()
    }
}

/// A whole transform: frames are split until their rows fit the fused kernel, which is twice at most.
#[derive(Clone, Debug)]
pub(super) struct Passes {
    pub splits: Vec<Split>,
    pub fused: Fused,
}

impl Passes {
    pub fn new(fft: usize, format: SampleFormat, shared_bytes: usize) -> Self {
        let (mut splits, mut fused) = (Vec::new(), Fused { size: fft, parts: format.parts() });
        while !fused.fits(shared_bytes) {
            let split = Split { size: fused.size, parts: fused.parts };
            splits.push(split);
            fused = Fused { size: split.columns(), parts: 2 };
        }
        Self { splits, fused }
    }

    /// The planes that the fused kernel sees for each channel.
    pub fn rows(&self) -> usize {
        self.splits.iter().map(|split| split.rows()).product()
    }

    /// The size of one frame's rows after a split.
    pub fn split_bytes(&self) -> usize {
        if self.splits.is_empty() { 0 } else { self.rows() * self.fused.size * size_of::<[f32; 2]>() }
    }
}
