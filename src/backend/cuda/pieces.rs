//! Cutting runs and cells into pieces that are short enough to keep the whole card busy.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// `Stretch` in `kernels/fetch.cuh`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct Stretch {
    pub first: u32,
    pub count: u32,
}

impl Stretch {
    pub fn of(range: Range<usize>) -> Self {
        Self { first: range.start as u32, count: range.len() as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// Where the pieces of some wholes, and each whole's stretch of pieces, lie in a block's list of stretches.
#[derive(Clone, Debug)]
pub(super) struct Pieces {
    pub pieces: Range<usize>,
    /// Their `first` counts from the first piece.
    pub wholes: Range<usize>,
}

impl Pieces {
    /// Appends to `list`. The pieces of one whole differ in length by one at most.
    pub fn cut(
        wholes: impl Iterator<Item = Range<usize>> + Clone,
        longest: usize,
        list: &mut Vec<Stretch>,
    ) -> Self {
        let start = list.len();
        for whole in wholes.clone() {
            let count = whole.len().div_ceil(longest);
            let edge = |piece: usize| whole.start + piece * whole.len() / count;
            list.extend((0..count).map(|piece| Stretch::of(edge(piece)..edge(piece + 1))));
        }
        let (middle, mut end) = (list.len(), 0);
        list.extend(wholes.map(|whole| {
            let first = end;
            end += whole.len().div_ceil(longest);
            Stretch::of(first..end)
        }));
        Self { pieces: start..middle, wholes: middle..list.len() }
    }

    /// The most pieces that `wholes` wholes with `items` items in all are cut into.
    pub fn most(wholes: usize, items: usize, longest: usize) -> usize {
        if wholes == 0 { 0 } else { (wholes + items / longest).min(items) }
    }

    /// Each whole is one piece, so there is nothing to join.
    pub fn are_whole(&self) -> bool {
        self.pieces.len() == self.wholes.len()
    }
}
