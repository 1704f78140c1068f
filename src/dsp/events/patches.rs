//! Connected patches of a spectrogram that lie above their thresholds.
//!
//! A patch counts if one of its values passes the threshold. It extends over its neighbours that pass a lower one.

use std::ops::Range;

use super::background::Column;
use super::scale::{GROUP_BINS, Scale};
use crate::dsp::simd::vectorised;

/// Bins this near to each other belong together.
const NEAR_BINS: usize = 6;
/// A patch that passes its threshold by this ratio has no faint ends: what looks like one is noise.
const LOUD: f32 = 10.0;
/// The part of a patch's power that may lie on each side of its band.
const OUTSIDE_BAND: f64 = 0.005;

pub struct Patch {
    /// All that it touches.
    columns: Range<u64>,
    /// From the first to the last that passes the threshold.
    sure_columns: Option<Range<u64>>,
    /// The highest ratio of a value to its threshold.
    ratio: f32,
    /// The bins that it has in its latest column, and in the one before.
    front: [Range<usize>; 2],
    /// The column with the most power, and that power.
    pub strongest: (u64, f32),
    /// The sum of each bin over the columns in which the patch has it.
    pub power: Vec<f64>,
}

impl Patch {
    pub fn columns(&self) -> Range<u64> {
        self.sure_columns.clone().filter(|_| self.ratio > LOUD).unwrap_or(self.columns.clone())
    }

    /// The bins that hold 99% of its power.
    pub fn band(&self) -> Range<usize> {
        let outside = self.power.iter().sum::<f64>() * OUTSIDE_BAND;
        let skipped = |powers: &mut dyn Iterator<Item = &f64>| {
            let sums = powers.scan(0.0, |sum, power| {
                *sum += power;
                Some(*sum)
            });
            sums.take_while(|&sum| sum < outside).count()
        };
        skipped(&mut self.power.iter())..self.power.len() - skipped(&mut self.power.iter().rev())
    }

    fn touches(&self, bins: &Range<usize>, column: u64) -> bool {
        let front = &self.front[usize::from(self.columns.end > column)];
        !front.is_empty() && bins.start < front.end + NEAR_BINS && front.start < bins.end + NEAR_BINS
    }

    /// Makes `column` the latest.
    fn reach(&mut self, column: u64) {
        if self.columns.end <= column {
            (self.columns.end, self.front) = (column + 1, [0..0, self.front[0].clone()]);
        }
    }

    fn absorb(&mut self, other: Self) {
        self.columns = hull(&self.columns, &other.columns);
        self.sure_columns =
            self.sure_columns.take().into_iter().chain(other.sure_columns).reduce(|a, b| hull(&a, &b));
        self.ratio = self.ratio.max(other.ratio);
        self.front = [0, 1].map(|age| hull(&self.front[age], &other.front[age]));
        if other.strongest.1 > self.strongest.1 {
            self.strongest = other.strongest;
        }
        self.power.iter_mut().zip(other.power).for_each(|(sum, more)| *sum += more);
    }
}

fn hull<T: Copy + Ord>(a: &Range<T>, b: &Range<T>) -> Range<T> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

pub struct Patches {
    scale: Scale,
    open: Vec<Patch>,
}

impl Patches {
    pub fn new(scale: Scale) -> Self {
        Self { scale, open: Vec::new() }
    }

    /// Takes the next columns, and adds the patches that have ended to `ended`.
    pub fn add(&mut self, columns: &[Column], thresholds: &[f32], ended: &mut Vec<Patch>) {
        let ([bin, group], bins) = (self.scale.noise(), self.scale.bins());
        let mut sustains = thresholds.to_vec();
        sustains[..bins].iter_mut().for_each(|level| *level *= bin.sustain);
        sustains[bins..].iter_mut().for_each(|level| *level *= group.sustain);
        for column in columns {
            self.close(column.index.saturating_sub(self.scale.bridged_columns), ended);
            let is_quiet = vectorised(
                #[inline(always)]
                || {
                    column
                        .values
                        .iter()
                        .zip(&sustains)
                        .fold(true, |quiet, (value, level)| quiet & (value <= level))
                },
            );
            if !is_quiet {
                self.add_column(column, thresholds, &sustains);
            }
        }
    }

    /// Ends the patches that don't reach `column`.
    pub fn close(&mut self, column: u64, ended: &mut Vec<Patch>) {
        let closed = self.open.extract_if(.., |patch| patch.columns.end < column);
        ended.extend(closed.filter(|patch| patch.sure_columns.is_some()));
    }

    fn add_column(&mut self, column: &Column, thresholds: &[f32], sustains: &[f32]) {
        let (bins, values) = (self.scale.bins(), &column.values);
        let ratio_of =
            |value: f32, place: usize| if value > sustains[place] { value / thresholds[place] } else { 0.0 };
        let mut ratios: Vec<f32> = (0..bins).map(|bin| ratio_of(values[bin], bin)).collect();
        for (place, (ratios, values)) in
            (bins..).zip(ratios.chunks_exact_mut(GROUP_BINS).zip(values.chunks(GROUP_BINS)))
        {
            // A group that is raised by some bins alone says nothing of the others.
            let others =
                ratios.iter().zip(values).filter(|(ratio, _)| **ratio == 0.0).map(|(_, value)| value);
            let is_wide =
                others.clone().sum::<f32>() * GROUP_BINS as f32 > sustains[place] * others.count() as f32;
            let group = ratio_of(column.values[place], place);
            for ratio in ratios.iter_mut().filter(|ratio| is_wide || **ratio > 0.0) {
                *ratio = ratio.max(group);
            }
        }
        let raised: Vec<usize> = (0..bins).filter(|&bin| ratios[bin] > 0.0).collect();
        for run in raised.chunk_by(|bin, next| next - bin <= NEAR_BINS) {
            let patch = self.patch_at(&(run[0]..run[run.len() - 1] + 1), column.index);
            let ratio = run.iter().map(|&bin| ratios[bin]).fold(0.0, f32::max);
            if ratio > 1.0 {
                let start = patch.sure_columns.as_ref().map_or(column.index, |sure| sure.start);
                patch.sure_columns = Some(start..column.index + 1);
            }
            patch.ratio = patch.ratio.max(ratio);
            let power = run.iter().map(|&bin| values[bin]).sum();
            if power > patch.strongest.1 {
                patch.strongest = (column.index, power);
            }
            run.iter().for_each(|&bin| patch.power[bin] += f64::from(values[bin]));
        }
    }

    /// The patch that these bins belong to: all that they touch joined into one, or else a new one.
    fn patch_at(&mut self, bins: &Range<usize>, column: u64) -> &mut Patch {
        let touched = self.open.extract_if(.., |patch| patch.touches(bins, column)).map(|mut patch| {
            patch.reach(column);
            patch
        });
        let joined = touched.reduce(|mut patch, other| {
            patch.absorb(other);
            patch
        });
        let mut patch = joined.unwrap_or_else(|| Patch {
            columns: column..column + 1,
            sure_columns: None,
            ratio: 0.0,
            front: [0..0, 0..0],
            strongest: (column, 0.0),
            power: vec![0.0; self.scale.bins()],
        });
        patch.front[0] = hull(&patch.front[0], bins);
        self.open.push_mut(patch)
    }
}
