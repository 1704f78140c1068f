//! The power of each bin of a frame, from its values to its place in a run's totals.
//!
//! - A real frame is transformed as a complex one of half the size, and unfolded on the way to its powers.
//! - The window is applied as values are first loaded, and powers are reduced before they are stored.
//! - Every lane does the same arithmetic, so a frame's bits don't depend on where it lies in a block.

mod batch;
mod butterflies;
mod passes;
mod single;

use std::ops::Range;

use pulp::Simd;

use self::batch::Batch;
use self::single::Single;
use super::lanes::{Floats, Lanes};

/// Values of which frames are taken, in a ring whose size is a power of two.
#[derive(Clone, Copy)]
pub struct Frames<'a> {
    values: &'a [f32],
    mask: usize,
    start: usize,
    step: usize,
}

impl<'a> Frames<'a> {
    /// Two of the widest vectors, which can so be loaded from any place.
    pub const REPEATED: usize = 32;

    /// `values` is the ring, and then its first [`Frames::REPEATED`] values again. The first frame begins at `start`,
    /// and each of the others `step` after the one before.
    #[inline(always)]
    pub fn new(values: &'a [f32], start: usize, step: usize) -> Self {
        assert!(values.len() > Self::REPEATED);
        Self { values, mask: values.len() - Self::REPEATED - 1, start, step }
    }

    #[inline(always)]
    fn at(self, offset: usize) -> &'a [f32] {
        let place = (self.start + offset) & self.mask;
        // SAFETY: `place` is at most `mask`, which `new` made less than the length by over `REPEATED`.
        unsafe { self.values.get_unchecked(place..place + Self::REPEATED) }
    }
}

/// The peaks, sums and minima of a run so far, in an order of the transform's own. What isn't wanted is empty.
pub struct Totals<'a, S: Simd> {
    pub peak: &'a mut [S::f32s],
    pub sum: &'a mut [S::f32s],
    pub min: &'a mut [S::f32s],
}

impl<S: Simd> Totals<'_, S> {
    #[inline(always)]
    pub fn clear(&mut self, simd: S) {
        for (plane, value) in [(&mut *self.peak, 0.0), (self.sum, 0.0), (self.min, f32::INFINITY)] {
            for total in plane {
                *total = simd.splat_f32s(value);
            }
        }
    }

    #[inline(always)]
    fn has_only_peaks(&self) -> bool {
        self.sum.is_empty() && self.min.is_empty()
    }

    /// Takes the powers of consecutive frames at one place.
    #[inline(always)]
    fn add(&mut self, simd: S, place: usize, powers: &[S::f32s]) {
        if let Some(peak) = self.peak.get_mut(place) {
            for &power in powers {
                *peak = simd.max_f32s(*peak, power);
            }
        }
        if let Some(sum) = self.sum.get_mut(place) {
            for &power in powers {
                *sum = simd.add_f32s(*sum, power);
            }
        }
        if let Some(min) = self.min.get_mut(place) {
            for &power in powers {
                *min = simd.min_f32s(*min, power);
            }
        }
    }
}

/// A transform for vectors of one width.
pub struct Fft {
    iq: bool,
    way: Way,
}

enum Way {
    Batch(Batch),
    Single(Single),
}

impl Fft {
    /// `gains` is the window, with one for each sample of a frame.
    pub fn new(gains: &[f32], iq: bool, lanes: usize) -> Self {
        // Alternating signs move 0 Hz to the middle bin.
        let gain =
            |value: usize| if iq { gains[value / 2] * [1.0, -1.0][value / 2 % 2] } else { gains[value] };
        let points = if iq { gains.len() } else { gains.len() / 2 };
        let way = if points < lanes * lanes {
            Way::Batch(Batch::new(Floats::from_fn(2 * points, gain), iq, lanes))
        } else {
            Way::Single(Single::new(points, gain, iq, lanes))
        };
        Self { iq, way }
    }

    /// How many frames [`Fft::transform`] takes at once.
    pub fn batch(&self, lanes: usize) -> usize {
        if matches!(self.way, Way::Batch(_)) { lanes } else { 1 }
    }

    #[inline(always)]
    pub fn transform<S: Lanes, const L: usize>(&mut self, simd: S, frames: Frames<'_>) {
        let passes = match &mut self.way {
            Way::Batch(batch) => batch.load::<S, L>(simd, frames),
            Way::Single(single) => single.load::<S, L>(simd, frames),
        };
        passes.run(simd);
        if let Way::Batch(batch) = &mut self.way {
            batch.take_powers::<S, L>(simd);
        }
    }

    /// Adds the powers of some of the frames that were transformed last.
    #[inline(always)]
    pub fn add<S: Lanes>(&self, simd: S, frames: Range<usize>, totals: &mut Totals<'_, S>) {
        // The usual case gets a loop of its own, from which the tests for the other planes vanish.
        if totals.has_only_peaks() {
            self.add_to(simd, frames, Totals { peak: totals.peak, sum: &mut [], min: &mut [] });
        } else {
            self.add_to(simd, frames, Totals { peak: totals.peak, sum: totals.sum, min: totals.min });
        }
    }

    #[inline(always)]
    fn add_to<S: Lanes>(&self, simd: S, frames: Range<usize>, mut totals: Totals<'_, S>) {
        match &self.way {
            Way::Batch(batch) => batch.add(simd, frames, &mut totals),
            Way::Single(single) => single.add(simd, &mut totals),
        }
    }

    /// Puts one plane of the totals into the order of the bins.
    #[inline(always)]
    pub fn write<S: Lanes>(&self, simd: S, plane: &[S::f32s], bins: &mut [f32]) {
        match self.way {
            Way::Single(_) if !self.iq => single::write_unfolded(simd, plane, bins),
            _ => bins.copy_from_slice(&bytemuck::cast_slice(plane)[..bins.len()]),
        }
        if !self.iq {
            // DC and Nyquist have no mirror image.
            bins[0] *= 0.25;
            bins[bins.len() - 1] *= 0.25;
        }
    }
}
