//! The threshold that each value of a column must pass, from the columns before and after it.
//!
//! - A slab of columns gives a threshold from its median, raised where it varies more than white noise does.
//! - A column is held against the median threshold of the slabs around it. So a burst doesn't raise its own
//!   background, and a level that changes and stays is a new background from its first moment.
//! - Slabs are worked on all cores. Their results don't depend on how many columns come at a time.

use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;

use super::column::Column;
use super::scale::{GROUP_BINS, Noise, SLAB_PICKS, Scale};
use crate::dsp::simd::vectorised;

/// The slabs around a column, its own among them.
pub const WINDOW_SLABS: usize = 31;
/// A little above the middle, so that the slab in which a lasting change begins has the higher level.
const WINDOW_RANK: usize = WINDOW_SLABS / 2 + 2;
/// The most by which a spread counts as wider than that of white noise. Its fourth power raises the threshold.
const WIDEST_SPREAD: f32 = 4.0;
/// Below this part of the highest threshold there are only the transform's rounding errors.
const DYNAMIC_RANGE: f32 = 1e-12;
/// How far above the usual threshold a burst must be to be found when it fills most of a short input.
const FILLING_BURST: f32 = 10.0;

/// Some columns, and the levels that they are held against.
pub struct Judged {
    /// Those that pass one of `sustains`.
    pub raised: Vec<Column>,
    /// The index of the last of all.
    pub last: u64,
    pub thresholds: Vec<f32>,
    /// The lower levels, which keep an event going.
    pub sustains: Vec<f32>,
}

pub struct Background {
    scale: Scale,
    /// What white noise does in a bin, and in a group.
    noise: [Noise; 2],
    /// The columns that have yet to be judged.
    waiting: Vec<Column>,
    /// The thresholds of a whole window of slabs; empty until there is one.
    slabs: Vec<Vec<f32>>,
}

impl Background {
    pub fn new(scale: Scale) -> Self {
        Self { scale, noise: scale.noise(), waiting: Vec::new(), slabs: Vec::new() }
    }

    /// Takes the next columns. Returns each slab whose background is now known.
    pub fn extend(&mut self, columns: impl IntoIterator<Item = Column>) -> Vec<Judged> {
        const AHEAD: usize = WINDOW_SLABS / 2;
        self.waiting.extend(columns);
        let (slab, is_first) = (self.scale.slab_columns, self.slabs.is_empty());
        let whole_slabs = self.waiting.len() / slab;
        if whole_slabs < if is_first { WINDOW_SLABS } else { AHEAD + 1 } {
            return Vec::new();
        }
        let unmeasured = &self.waiting[if is_first { 0 } else { AHEAD * slab }..];
        let measured: Vec<_> =
            unmeasured.par_chunks_exact(slab).map(|columns| self.slab_thresholds(columns)).collect();
        self.slabs.extend(measured);

        let known = (whole_slabs - AHEAD) * slab;
        let judge = |(index, columns): (usize, &[Column])| {
            let first = if is_first { index.saturating_sub(AHEAD) } else { index + 1 };
            self.judged(columns, thresholds(&self.slabs[first..][..WINDOW_SLABS], WINDOW_RANK, 1.0))
        };
        let judged = self.waiting[..known].par_chunks(slab).enumerate().map(judge).collect();
        self.waiting.drain(..known);
        self.slabs.drain(..self.slabs.len() - WINDOW_SLABS);
        judged
    }

    /// The last columns.
    pub fn finish(&mut self) -> Option<Judged> {
        let (count, columns) = (self.waiting.len(), std::mem::take(&mut self.waiting));
        let thresholds = if !self.slabs.is_empty() {
            thresholds(&self.slabs, WINDOW_RANK, 1.0)
        } else if count >= 3 {
            let parts = (count / SLAB_PICKS).clamp(1, WINDOW_SLABS);
            let edges = (0..=parts).map(|part| part * count / parts).tuple_windows();
            let slabs = edges.map(|(start, end)| self.slab_thresholds(&columns[start..end])).collect_vec();
            // A short input is often cut around a burst, which may then fill most of it.
            let doubt = 1.0 + SLAB_PICKS as f32 / count as f32;
            let usual = thresholds(&slabs, parts * 2 / 3, doubt);
            let quiet = thresholds(&slabs, parts / 4, doubt * FILLING_BURST);
            usual.into_iter().zip(quiet).map(|(usual, quiet)| usual.min(quiet)).collect()
        } else {
            return None;
        };
        Some(self.judged(&columns, thresholds))
    }

    fn judged(&self, columns: &[Column], thresholds: Vec<f32>) -> Judged {
        let ([bin, group], bins) = (self.noise, self.scale.bins());
        let mut sustains = thresholds.clone();
        sustains[..bins].iter_mut().for_each(|level| *level *= bin.sustain);
        sustains[bins..].iter_mut().for_each(|level| *level *= group.sustain);
        let is_raised = |column: &&Column| {
            let pairs = column.values().iter().zip(&sustains);
            !vectorised(
                #[inline(always)]
                || pairs.fold(true, |quiet, (value, level)| quiet & (value <= level)),
            )
        };
        let raised = columns.iter().filter(is_raised).cloned().collect();
        Judged { raised, last: columns.last().map_or(0, |column| column.index), thresholds, sustains }
    }

    fn slab_thresholds(&self, columns: &[Column]) -> Vec<f32> {
        let pick = |pick: usize| columns[pick * columns.len() / SLAB_PICKS].values();
        let [quartiles, mut levels] =
            ranked(&(0..SLAB_PICKS).map(pick).collect_vec(), [SLAB_PICKS / 4, SLAB_PICKS / 2]);
        let (bins, [rounding, rounding_tone]) = (self.scale.bins(), self.scale.rounding());
        // With no noise to dither it, rounding makes tones that come and go.
        let undithered_bins = quartiles[..bins].iter().filter(|&&quartile| quartile < 2.0 * rounding).count();
        let floor = if undithered_bins > bins / 2 { rounding_tone } else { 0.0 };
        let parts = [(0..bins, rounding), (bins..levels.len(), GROUP_BINS as f32 * rounding)];
        for ((part, least), noise) in parts.into_iter().zip(self.noise) {
            for (level, quartile) in levels[part.clone()].iter_mut().zip(&quartiles[part]) {
                let median = level.max(least);
                let excess = (median / (quartile.max(least) * noise.spread)).clamp(1.0, WIDEST_SPREAD);
                *level = (median * noise.margin * (excess * excess) * (excess * excess)).max(floor);
            }
        }
        if !self.scale.layout.format.iq {
            // These two bins have no imaginary part, so their noise reaches twice as far.
            levels[0] *= 2.0;
            levels[bins - 1] *= 2.0;
        }
        levels
    }
}

/// `doubt` allows for a background that is known from few columns.
fn thresholds(slabs: &[Vec<f32>], rank: usize, doubt: f32) -> Vec<f32> {
    let [mut thresholds] = ranked(&slabs.iter().map(Vec::as_slice).collect_vec(), [rank]);
    let least = thresholds.iter().copied().fold(0.0, f32::max) * DYNAMIC_RANGE;
    thresholds.iter_mut().for_each(|threshold| *threshold = doubt * threshold.max(least));
    thresholds
}

/// For each place in the rows, the values that have these ranks there, from 0 for the lowest.
fn ranked<const N: usize>(rows: &[&[f32]], ranks: [usize; N]) -> [Vec<f32>; N] {
    const LANES: usize = 64;
    /// The bits of powers, which are in the same order as their values.
    #[derive(Clone, Copy)]
    #[repr(align(64))]
    struct Row([u32; LANES]);
    static NETWORKS: LazyLock<Vec<Vec<[usize; 2]>>> =
        LazyLock::new(|| (0..=WINDOW_SLABS).map(sorting_network).collect());
    let (network, len) = (&NETWORKS[rows.len()], rows[0].len());
    let (mut tile, mut found) = (vec![Row([0; LANES]); rows.len()], ranks.map(|_| Vec::with_capacity(len)));
    for start in (0..len).step_by(LANES) {
        let lanes = LANES.min(len - start);
        for (own, row) in tile.iter_mut().zip(rows) {
            own.0[..lanes].copy_from_slice(bytemuck::cast_slice(&row[start..][..lanes]));
        }
        vectorised(
            #[inline(always)]
            || {
                for &[low, high] in network {
                    let (mut lower, mut higher) = (tile[low], tile[high]);
                    for (a, b) in lower.0.iter_mut().zip(&mut higher.0) {
                        (*a, *b) = ((*a).min(*b), (*a).max(*b));
                    }
                    (tile[low], tile[high]) = (lower, higher);
                }
            },
        );
        for (found, rank) in found.iter_mut().zip(ranks) {
            found.extend_from_slice(bytemuck::cast_slice(&tile[rank].0[..lanes]));
        }
    }
    found
}

/// Batcher's merge exchange: the pairs to put in order, one after another, to sort `count` values.
fn sorting_network(count: usize) -> Vec<[usize; 2]> {
    let (top, mut pairs) = (count.next_power_of_two() / 2, Vec::new());
    let halves =
        |from: usize| std::iter::successors(Some(from), |bit| Some(bit / 2)).take_while(|&bit| bit > 0);
    for bit in halves(top) {
        let merges = halves(top).take_while(|&span| span > bit).map(|span| (span - bit, bit));
        for (distance, side) in [(bit, 0)].into_iter().chain(merges) {
            pairs.extend(
                (0..count - distance).filter(|low| low & bit == side).map(|low| [low, low + distance]),
            );
        }
    }
    pairs
}
