//! How often each level occurs at each frequency, from every frame that hangs over no end or gap.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use parking_lot::Mutex;

use super::shades::Shades;
use super::{Course, Fold, Signal};
use crate::backend::Work;
use crate::dsp::pixels::bins_under;
use crate::dsp::transform::{Histogram, Transform};
use crate::engine::task::Cancel;
use crate::pipeline::{Done, Edges, Job};
use crate::signal::Axis;
use crate::signal::settings::{Analysis, DbRange, Decay};

/// Every block brings back all cells of all channels, so they are kept to this many.
const MOST_CELLS: usize = 1 << 21;
const MOST_ROWS: usize = 320;
const FEWEST_ROWS: usize = 16;
/// Workers add their blocks' counts in stripes of this many cells, so that several can at once.
const STRIPE_CELLS: usize = 1 << 13;
/// The fading is applied this many times in each time constant.
const STEPS_PER_DECAY: f64 = 8.0;
/// After this many time constants even the commonest level has faded from sight.
const MEMORY_DECAYS: f64 = 24.0;

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub analysis: Analysis,
    pub frequencies: Axis,
    pub levels: DbRange,
    /// The width and height of a plot.
    pub pixels: [usize; 2],
    pub decay: Decay,
}

pub struct Persistence {
    signal: Signal,
    settings: Settings,
    transform: Arc<Transform>,
    histogram: Arc<Histogram>,
    /// For each pixel across, its column and how many bins that has.
    pixels: Vec<(usize, usize)>,
    decay_samples: f64,
    /// `[channel][row][column]`, and the frames behind them, both faded.
    counts: Vec<f64>,
    frames: f64,
    /// The counts of the step under way.
    stripes: Arc<[Mutex<Vec<u64>>]>,
}

pub struct Picture {
    pub frequencies: Axis,
    pub levels: DbRange,
    /// The frames behind it, less what has faded.
    pub frames: f64,
    pub channels: Vec<Shades>,
    /// Each channel's [`Shades::crest`].
    pub crests: Vec<Vec<f32>>,
}

impl Persistence {
    /// The part of a pixel's bins that were in each of its rows, from the lowest level up.
    pub fn shares(&self, channel: usize, pixel: usize) -> impl Iterator<Item = f64> {
        (0..self.histogram.rows).map(move |row| self.cell(channel, row, pixel).1)
    }

    /// A cell's count and share.
    fn cell(&self, channel: usize, row: usize, pixel: usize) -> (f64, f64) {
        let (column, bins) = self.pixels[pixel];
        let count = self.counts[(channel * self.histogram.rows + row) * self.histogram.columns + column];
        (count, count / (self.frames * bins as f64))
    }
}

impl Fold for Persistence {
    type Settings = Settings;
    type Shown = Picture;

    fn period_s(_: &Settings) -> f64 {
        1.0 / 20.0
    }

    fn lookahead_samples(settings: &Settings) -> u64 {
        settings.analysis.fft.get() as u64 / 2
    }

    fn new(signal: Signal, settings: Settings) -> Result<Self> {
        let (info, [width, height]) = (signal.recording.info(), settings.pixels);
        let bins = info.bin_axis(settings.analysis.fft.get());
        let cells = MOST_CELLS / info.layout.channels;
        let under =
            bins_under(&bins, &settings.frequencies, width.clamp(1, (cells / FEWEST_ROWS).min(1 << 14)));
        // A pixel that holds no bin's centre shares the column of the nearest bin.
        let (mut column_of_bin, mut sizes) = (vec![Histogram::HIDDEN; bins.bins], Vec::new());
        for held in &under {
            let new = held.clone().filter(|&bin| column_of_bin[bin] == Histogram::HIDDEN).collect_vec();
            new.iter().for_each(|&bin| column_of_bin[bin] = sizes.len() as u16);
            sizes.extend(Some(new.len()).filter(|&size| size > 0));
        }
        let column = |held: &Range<usize>| usize::from(column_of_bin[held.end - 1]);
        let pixels = under.iter().map(|held| (column(held), sizes[column(held)])).collect();
        let (columns, DbRange { low_db, high_db }) = (sizes.len(), settings.levels);
        let rows = height.div_ceil(height.div_ceil(MOST_ROWS).max(1)).min(cells / columns).max(1);
        let transform = Arc::new(Transform::of(&settings.analysis));
        let counts = vec![0.0; signal.channels.len() * rows * columns];
        Ok(Self {
            histogram: Arc::new(Histogram {
                low_db: low_db as f32,
                high_db: high_db as f32,
                rows,
                columns,
                column_of_bin,
            }),
            pixels,
            decay_samples: (settings.decay.seconds(signal.is_moving()) * info.rate_hz)
                .max(transform.hop as f64),
            transform,
            stripes: counts.chunks(STRIPE_CELLS).map(|cells| Mutex::new(vec![0; cells.len()])).collect(),
            counts,
            frames: 0.0,
            signal,
            settings,
        })
    }

    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64> {
        let memory = ((MEMORY_DECAYS * self.decay_samples) as u64).saturating_add(self.transform.fft as u64);
        let mut step = self.signal.step(&(span.start.max(span.end.saturating_sub(memory))..span.end));
        if let Course::Span(_) = self.signal.course {
            let most = ((self.decay_samples / STEPS_PER_DECAY) as u64).max(self.transform.hop as u64);
            step.end = step.end.min(step.start.saturating_add(most));
        }
        let work = Work::Persistence { transform: self.transform.clone(), histogram: self.histogram.clone() };
        let job = Job::new(self.signal.recording.clone(), step.clone(), Edges::Neighbours, work);
        let (cells, channels) = (self.histogram.rows * self.histogram.columns, &self.signal.channels);
        let in_sight = channels.start * cells..channels.end * cells;
        let stripes = self.stripes.clone();
        let mut results =
            self.signal.pipeline.start(Job { keep_on_card: true, ..job }, move |done: &Done<'_>| {
                let frames: usize = done.runs().iter().map(|run| run.frames.len()).sum();
                let counts = if frames > 0 { &done.values::<u32>()[in_sight.clone()] } else { &[] };
                for (stripe, counts) in stripes.iter().zip(counts.chunks(STRIPE_CELLS)) {
                    stripe.lock().iter_mut().zip(counts).for_each(|(sum, &count)| *sum += u64::from(count));
                }
                frames
            })?;
        let mut frames = 0;
        while let Some(more) = cancel.next(&mut results)? {
            frames += more;
        }
        let kept = (-((step.end - span.start) as f64) / self.decay_samples).exp();
        self.frames = self.frames * kept + frames as f64;
        for (sums, stripe) in self.counts.chunks_mut(STRIPE_CELLS).zip(&*self.stripes) {
            for (sum, count) in sums.iter_mut().zip(&mut *stripe.lock()) {
                *sum = *sum * kept + std::mem::take(count) as f64;
            }
        }
        Ok(step.end)
    }

    fn shown(&self) -> Picture {
        let shades = |channel: usize| {
            let places = (0..self.histogram.rows).rev().cartesian_product(0..self.pixels.len());
            let cells = places.map(|(row, pixel)| self.cell(channel, row, pixel));
            Shades::new(
                self.pixels.len(),
                cells.map(|(count, share)| (count as f32, share as f32)),
                self.frames.recip(),
            )
        };
        let Settings { frequencies, levels, .. } = self.settings;
        let channels = (0..self.signal.channels.len()).map(shades).collect_vec();
        let crests = channels.iter().map(Shades::crest).collect();
        Picture { frequencies, levels, frames: self.frames, channels, crests }
    }
}
