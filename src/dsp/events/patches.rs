//! Connected patches of a spectrogram that lie above their thresholds.
//!
//! A patch counts if one of its values passes the threshold. It extends over its neighbours that pass a lower one.
//! What suddenly spreads across a lasting patch is a patch of its own.

use std::ops::Range;

use itertools::Itertools;

use super::background::Judged;
use super::column::Column;
use super::scale::{GROUP_BINS, Scale};

/// Bins this near to each other belong together.
const NEAR_BINS: usize = 6;
/// A patch that passes its threshold by this ratio has no faint ends: what looks like one is noise.
const LOUD: f32 = 10.0;
/// A patch that has so many columns is a lasting one.
const LASTING_COLUMNS: u64 = 6;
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
    front: [Vec<Range<usize>>; 2],
    /// It began across a lasting patch, as a click does across a sweep.
    is_crossing: bool,
    /// The column with the most power, and that power.
    pub strongest: (u64, f32),
    /// The sum of each bin over the columns in which the patch has it.
    pub power: Vec<f64>,
}

impl Patch {
    pub fn columns(&self) -> Range<u64> {
        self.sure_columns.clone().filter(|_| self.is_loud()).unwrap_or(self.columns.clone())
    }

    /// The column after all that it touches.
    pub fn end(&self) -> u64 {
        self.columns.end
    }

    pub fn is_loud(&self) -> bool {
        self.ratio > LOUD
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

    fn is_lasting(&self, column: u64) -> bool {
        self.columns.start + LASTING_COLUMNS <= column
    }

    /// Whether it had any bin within `near` of these before `column`.
    fn touches(&self, bins: &Range<usize>, near: usize, column: u64) -> bool {
        let front = &self.front[usize::from(self.columns.end > column)];
        front.iter().any(|run| bins.start < run.end + near && run.start < bins.end + near)
    }

    /// Makes `column` the latest.
    fn reach(&mut self, column: u64) {
        if self.columns.end <= column {
            (self.columns.end, self.front) = (column + 1, [Vec::new(), std::mem::take(&mut self.front[0])]);
        }
    }

    fn absorb(&mut self, other: Self) {
        self.columns = hull(&self.columns, &other.columns);
        self.sure_columns =
            self.sure_columns.take().into_iter().chain(other.sure_columns).reduce(|a, b| hull(&a, &b));
        self.ratio = self.ratio.max(other.ratio);
        self.front.iter_mut().zip(other.front).for_each(|(runs, more)| runs.extend(more));
        if other.strongest.1 > self.strongest.1 {
            self.strongest = other.strongest;
        }
        self.power.iter_mut().zip(other.power).for_each(|(sum, more)| *sum += more);
    }
}

fn hull(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Which of the patches that some bins touch they may join.
#[derive(Clone, Copy, PartialEq)]
enum Joining {
    Any,
    /// All but a brief one that crosses them.
    Lasting,
    /// None that lasts.
    Crossing,
}

pub struct Patches {
    scale: Scale,
    open: Vec<Patch>,
}

impl Patches {
    pub fn new(scale: Scale) -> Self {
        Self { scale, open: Vec::new() }
    }

    /// Takes the next columns, and returns the patches that have ended.
    pub fn add(&mut self, slabs: &[Judged]) -> Vec<Patch> {
        let mut ended = Vec::new();
        for Judged { raised, last, thresholds, sustains } in slabs {
            for column in raised {
                ended.extend(self.close(column.index));
                self.add_column(column, thresholds, sustains);
            }
            ended.extend(self.close(*last));
        }
        ended
    }

    /// Ends the patches that can't go on in `column`, the earliest first.
    pub fn close(&mut self, column: u64) -> impl Iterator<Item = Patch> {
        let bridged = column.saturating_sub(self.scale.bridged_columns);
        let closed = self.open.extract_if(.., |patch| patch.columns.end < bridged);
        closed.filter(|patch| patch.sure_columns.is_some()).sorted_by_key(Patch::end)
    }

    fn add_column(&mut self, column: &Column, thresholds: &[f32], sustains: &[f32]) {
        let (bins, values) = (self.scale.bins(), column.values());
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
            let group = ratio_of(column.values()[place], place);
            for ratio in ratios.iter_mut().filter(|ratio| is_wide || **ratio > 0.0) {
                *ratio = ratio.max(group);
            }
        }
        let raised: Vec<usize> = (0..bins).filter(|&bin| ratios[bin] > 0.0).collect();
        for run in raised.chunk_by(|bin, next| next - bin <= NEAR_BINS) {
            let lasting = self.open.iter().filter(|patch| patch.is_lasting(column.index));
            let is_held =
                |bin: usize| lasting.clone().any(|patch| patch.touches(&(bin..bin + 1), 1, column.index));
            let (held, new): (Vec<usize>, Vec<usize>) = run.iter().partition(|&&bin| is_held(bin));
            if held.is_empty() {
                self.add_bins(run, &ratios, column, Joining::Any);
            } else if new.iter().filter(|&&bin| ratios[bin] > LOUD).count() < 2 * NEAR_BINS {
                self.add_bins(run, &ratios, column, Joining::Lasting);
            } else {
                for part in held.chunk_by(|bin, next| next - bin == 1) {
                    self.add_bins(part, &ratios, column, Joining::Lasting);
                }
                self.add_bins(&new, &ratios, column, Joining::Crossing);
            }
        }
    }

    fn add_bins(&mut self, bins: &[usize], ratios: &[f32], column: &Column, joining: Joining) {
        let patch = self.patch_at(bins[0]..bins[bins.len() - 1] + 1, column.index, joining);
        let ratio = bins.iter().map(|&bin| ratios[bin]).fold(0.0, f32::max);
        if ratio > 1.0 {
            let start = patch.sure_columns.as_ref().map_or(column.index, |sure| sure.start);
            patch.sure_columns = Some(start..column.index + 1);
        }
        patch.ratio = patch.ratio.max(ratio);
        let power = bins.iter().map(|&bin| column.values()[bin]).sum();
        if power > patch.strongest.1 {
            patch.strongest = (column.index, power);
        }
        bins.iter().for_each(|&bin| patch.power[bin] += f64::from(column.values()[bin]));
    }

    /// The patch that these bins belong to: all that they touch and may join made into one, or else a new one.
    fn patch_at(&mut self, bins: Range<usize>, column: u64, joining: Joining) -> &mut Patch {
        let may_join = |patch: &Patch| match joining {
            Joining::Any => true,
            Joining::Lasting => patch.is_lasting(column) || !patch.is_crossing,
            Joining::Crossing => !patch.is_lasting(column),
        };
        let touched =
            self.open.extract_if(.., |patch| may_join(patch) && patch.touches(&bins, NEAR_BINS, column));
        let touched = touched.map(|mut patch| {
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
            front: Default::default(),
            is_crossing: false,
            strongest: (column, 0.0),
            power: vec![0.0; self.scale.bins()],
        });
        patch.front[0].push(bins);
        patch.is_crossing |= joining == Joining::Crossing;
        self.open.push_mut(patch)
    }
}
