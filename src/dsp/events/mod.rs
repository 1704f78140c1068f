//! Bursts and clicks that stand out from their background.
//!
//! - Each frequency has its own background, so a steady tone hides nothing but itself.
//! - The thresholds are levels that steady noise doesn't reach in a terabyte, whatever its colour.
//! - Memory doesn't grow with the input: a column is forgotten once the columns after it have given its background.
//!
//! Spectra come at two [`Scale`]s. The short one finds and times all that it can. The long one adds what is too
//! weak for that. Samples count from the start of the search, and frequencies are in cycles a sample.

mod background;
mod column;
mod envelope;
mod patches;
mod scale;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::background::{Background, WINDOW_SLABS};
pub use self::column::{Column, ColumnMaker};
use self::envelope::{Outline, Tracer};
use self::patches::{Patch, Patches};
pub use self::scale::Scale;

const SHORT: usize = 0;
const LONG: usize = 1;
/// A burst that is weaker than another by this ratio, 30 dB, is hidden by it.
const FAINT: f32 = 1000.0;
/// A burst that is so many times shorter than another is an event of its own inside it.
const BRIEF: u64 = 8;
/// A tone is no wider than so many bins.
const TONE_BINS: f64 = 6.5;
/// Whenever the long scale judges a column, the short one has judged so many of its own slabs beyond it.
const SHORT_LEAD_SLABS: u64 = 8;

/// The input, read again around each event.
pub trait Samples: Sync {
    fn readable(&self) -> Range<u64>;

    /// One channel's values, as I, Q, I, Q for IQ.
    fn read(&self, channel: usize, samples: Range<u64>) -> Option<Vec<f32>>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Burst {
    pub samples: Range<u64>,
    /// Where 99% of its power lies.
    pub band: Range<f64>,
    /// Of its envelope.
    pub peak_power: f32,
    /// It is too far above its background to be a piece of a burst that flickers around the threshold.
    is_distinct: bool,
    /// The sample at which its patch ended.
    ended: u64,
}

impl Burst {
    fn shares_band(&self, band: &Range<f64>) -> bool {
        self.band.start <= band.end && band.start <= self.band.end
    }

    /// Whether it is a distinct burst, and much shorter than `other`.
    fn is_brief_beside(&self, other: &Self) -> bool {
        self.is_distinct
            && BRIEF * (self.samples.end - self.samples.start) < other.samples.end - other.samples.start
    }

    /// Whether it comes of `other`: as a faint spur while that lasts, or as the splatter of one of its edges.
    fn is_echo_of(&self, other: &Self, [short, long]: [u64; 2]) -> bool {
        let (own, Range { start, end }) = (&self.samples, other.samples.clone());
        let is_spur =
            self.peak_power * FAINT < other.peak_power && own.start + long >= start && own.end <= end + long;
        let is_near = |edge: u64| own.start.abs_diff(edge).max(own.end.abs_diff(edge)) <= short;
        let is_shorter = end - start > 2 * short;
        is_spur || (is_shorter && self.peak_power < other.peak_power && (is_near(start) || is_near(end)))
    }

    /// Takes in a burst that begins before this one ends, if the two are one: one is an echo of the other, they
    /// begin and end together as the harmonics of a beep do, or they are pieces at the same frequencies.
    fn absorb(&mut self, other: &Self, slack: [u64; 2]) -> bool {
        let (a, b) = (self.samples.clone(), &other.samples);
        let are_together = a.start.abs_diff(b.start).max(a.end.abs_diff(b.end)) <= slack[SHORT];
        let are_pieces =
            self.shares_band(&other.band) && !self.is_brief_beside(other) && !other.is_brief_beside(self);
        if self.is_echo_of(other, slack) {
            self.clone_from(other);
        } else if other.is_echo_of(self, slack) {
            return true;
        } else if are_together || are_pieces {
            self.samples = a.start.min(b.start)..a.end.max(b.end);
            self.band = self.band.start.min(other.band.start)..self.band.end.max(other.band.end);
            self.peak_power = self.peak_power.max(other.peak_power);
            self.is_distinct |= other.is_distinct;
        } else {
            return false;
        }
        true
    }
}

/// One scale of one channel.
struct Layer {
    scale: Scale,
    /// The column that further runs of frames may add to.
    filling: Option<Column>,
    background: Background,
    patches: Patches,
    tracer: Tracer,
    /// In the order in which they ended.
    found: Vec<Burst>,
}

/// The search of one channel.
pub struct Finder {
    layers: [Layer; 2],
    /// The most bursts that a scale keeps.
    most: usize,
    is_full: bool,
}

impl Finder {
    pub fn new(scales: [Scale; 2], channel: usize, most: usize) -> Self {
        let layer = |scale| Layer {
            scale,
            filling: None,
            background: Background::new(scale),
            patches: Patches::new(scale),
            tracer: Tracer::new(scale, channel),
            found: Vec::new(),
        };
        Self { layers: scales.map(layer), most, is_full: false }
    }

    /// How far behind the latest column the samples that are read again may lie, but for those of a long sweep.
    pub fn memory_samples(scales: &[Scale; 2]) -> u64 {
        (WINDOW_SLABS as u64 + 2) * scales[LONG].slab_samples()
    }

    /// Takes the next runs of frames at both scales. The short one's must reach as far as the long one's.
    pub fn add(&mut self, runs: [Vec<Vec<Column>>; 2], input: &dyn Samples) {
        let lead = SHORT_LEAD_SLABS * self.layers[SHORT].scale.slab_samples();
        for (index, runs) in runs.into_iter().enumerate() {
            let Layer { scale, filling, background, patches, .. } = &mut self.layers[index];
            let filled = runs.into_iter().flatten().filter_map(|run| match filling {
                Some(column) if column.index == run.index => {
                    column.absorb(&run, scale);
                    None
                }
                _ => filling.replace(run),
            });
            let ended = patches.add(&background.extend(filled));
            self.keep(index, ended, lead, input);
        }
    }

    /// Makes bursts of the patches that are news, as far as there is room.
    ///
    /// What the short scale found over `lead` samples after a patch is not asked: whether that is there yet depends
    /// on how the runs came.
    fn keep(&mut self, index: usize, ended: Vec<Patch>, lead: u64, input: &dyn Samples) {
        let (scale, room) = (self.layers[index].scale, self.most - self.layers[index].found.len());
        let edge = |bin: usize| scale.frequency(bin as f64 - 0.5).clamp(scale.frequency(0.0), 0.5);
        let short_is_full_at =
            self.layers[SHORT].found.get(self.most - 1).map_or(u64::MAX, |burst| burst.ended);
        let mut news = Vec::new();
        for patch in ended {
            let [start, end] =
                [patch.columns().start, patch.end()].map(|column| column * scale.column_samples as u64);
            if news.len() == room || start > short_is_full_at {
                self.is_full = true;
                continue;
            }
            let bins = patch.band();
            let band = edge(bins.start)..edge(bins.end);
            if index == SHORT || !self.is_known(&patch, &band, end.saturating_add(lead)) {
                news.push((patch, band, end));
            }
        }
        let Layer { tracer, found, .. } = &mut self.layers[index];
        found.par_extend(news.into_par_iter().map(|(patch, band, ended)| {
            let Outline { samples, peak_power } = tracer.outline(&patch, input);
            Burst { samples, band, peak_power, is_distinct: index == SHORT && patch.is_loud(), ended }
        }));
    }

    /// Whether a patch of the long scale shows only what the short one had found `by` a sample, or the splatter of
    /// its edges. If it is all of one narrow burst, that takes the patch's sharper band.
    fn is_known(&mut self, patch: &Patch, band: &Range<f64>, by: u64) -> bool {
        let [short, long] = &mut self.layers;
        let (columns, width, reach) =
            (patch.columns(), long.scale.column_samples as u64, long.scale.fft as u64);
        let touched = |start: u64, end: u64| {
            (start.saturating_sub(reach) / width).max(columns.start)
                ..(end + reach).div_ceil(width).min(columns.end)
        };
        let mut explained = Vec::new();
        let is_recent = |burst: &&mut Burst| burst.samples.end + 2 * width > columns.start * width;
        let asked = short.found.partition_point(|burst| burst.ended <= by);
        for burst in short.found[..asked].iter_mut().rev().take_while(is_recent) {
            let Range { start, end } = burst.samples;
            if !burst.shares_band(band) {
                explained.extend([touched(start, start), touched(end, end)]);
                continue;
            }
            explained.push(touched(start, end));
            let is_all = columns.start * width <= start + reach
                && end <= columns.end * width + reach
                && patch.strongest.1 / long.scale.frames() as f32 > burst.peak_power / 4.0;
            let is_tone = (burst.band.end - burst.band.start) * (short.scale.fft as f64) < TONE_BINS;
            if is_all && is_tone && end - start >= reach {
                burst.band = burst.band.start.max(band.start)..burst.band.end.min(band.end);
            }
        }
        let covered = explained.into_iter().flatten().unique().count() as u64;
        // Noise may add a column to a patch, but hardly two.
        covered > 0 && columns.end - columns.start - covered < 2
    }

    /// The bursts by their starts, and whether there were more than could be kept.
    pub fn finish(mut self, input: &dyn Samples) -> (Vec<Burst>, bool) {
        for scale in [SHORT, LONG] {
            let Layer { filling, background, patches, .. } = &mut self.layers[scale];
            let mut judged = background.extend(filling.take());
            judged.extend(background.finish());
            let mut ended = patches.add(&judged);
            ended.extend(patches.close(u64::MAX));
            self.keep(scale, ended, u64::MAX, input);
        }
        let [short, long] = self.layers;
        let slack = [short.scale.column_samples as u64, long.scale.fft as u64];
        let (mut bursts, mut before) = ([short.found, long.found].concat(), usize::MAX);
        // Joining widens a burst, which may then meet one that it didn't before.
        while bursts.len() < before {
            (before, bursts) = (bursts.len(), joined(bursts, slack));
        }
        (bursts, self.is_full)
    }
}

/// `slack` is how far off a time from each scale may be.
fn joined(mut bursts: Vec<Burst>, slack: [u64; 2]) -> Vec<Burst> {
    bursts.sort_by_key(|burst| burst.samples.start);
    let (mut kept, mut going_on) = (Vec::<Burst>::new(), Vec::<usize>::new());
    for burst in bursts {
        going_on.retain(|&index| kept[index].samples.end + slack[SHORT] >= burst.samples.start);
        if !going_on.iter().any(|&index| kept[index].absorb(&burst, slack)) {
            going_on.push(kept.len());
            kept.push(burst);
        }
    }
    kept
}
