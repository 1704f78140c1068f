//! The output of one zoom filter, computed a chunk at a time as it is read.
//!
//! Reads come from a pipeline's workers, which can't wait for a job of their own pipeline. So the filter's jobs run
//! on a second one, on the same devices.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use parking_lot::Mutex;

use super::decimated_end;
use super::excerpt::Excerpt;
use crate::backend::Work;
use crate::dsp::zoom::ZoomFilter;
use crate::pipeline::{Done, Edges, Job, Pipeline};
use crate::signal::settings::Zoom;
use crate::signal::{Columns, Encoding, Layout, SampleFormat};
use crate::source::{ENDLESS, Extent, Gap, Hold, Info, Link, Recording, Retuning};

/// The size of the chunks that are kept, for overlapping frames and for other jobs.
const CACHE_BYTES: usize = 64 << 20;
/// Where chunks are small, no more than this many are kept: they are searched one by one.
const MOST_CHUNKS: usize = 1 << 15;
/// A chunk takes about this many stored samples, over all channels: a few milliseconds of work.
pub const CHUNK_INPUT_SAMPLES: u64 = 1 << 23;
/// The most samples of a chunk, over all channels.
const MOST_CHUNK_SAMPLES: u64 = 1 << 16;
/// The fewest samples of a chunk, in each channel. The last filter reads about as many again around them.
const LEAST_CHUNK_SAMPLES: u64 = 64;

pub struct Zoomed {
    info: Info,
    input: Arc<Excerpt>,
    filter: Arc<ZoomFilter>,
    decimation: u64,
    reach: u64,
    pipeline: Pipeline,
    chunk_samples: u64,
    /// By index, the last one used first.
    chunks: Mutex<VecDeque<(u64, Arc<Mutex<Chunk>>)>>,
    /// Each hold on this recording, and the one on the input that follows it.
    holds: Mutex<Vec<(Weak<AtomicU64>, Hold)>>,
    /// By chunk and channel, where there are any: the input's values that weren't finite.
    nonfinite: Mutex<BTreeMap<(u64, usize), u32>>,
}

/// At the end of a recording that grows, a chunk is filled bit by bit.
#[derive(Default)]
struct Chunk {
    samples: Range<u64>,
    bytes: Vec<u8>,
    nonfinite: Vec<u32>,
}

impl Zoomed {
    pub fn new(pipeline: &Pipeline, input: Excerpt, filter: Arc<ZoomFilter>, zoom: Zoom) -> Result<Self> {
        let (decimation, reach) = (filter.decimation() as u64, filter.reach() as u64);
        let info = describe(input.info(), decimation, zoom);
        let all_channels = (CHUNK_INPUT_SAMPLES / decimation / input.whole.cost()).min(MOST_CHUNK_SAMPLES);
        let zoomed = Self {
            chunk_samples: (all_channels / info.layout.channels as u64).max(LEAST_CHUNK_SAMPLES),
            info,
            input: Arc::new(input),
            filter,
            decimation,
            reach,
            pipeline: pipeline.sibling()?,
            chunks: Mutex::default(),
            holds: Mutex::default(),
            nonfinite: Mutex::default(),
        };
        // Settings that the filter's blocks don't fit are refused now, and not at the first read.
        zoomed.pipeline.start(zoomed.job(0..zoomed.chunk_samples), |_| ())?;
        Ok(zoomed)
    }

    fn job(&self, samples: Range<u64>) -> Job {
        let span = self.input_sample(samples.start)..self.input_sample(samples.end);
        let job = Job::new(self.input.clone(), span, Edges::Neighbours, Work::Zoom(self.filter.clone()));
        let may_be_nonfinite = self.input.info().layout.format.encoding.is_float();
        if may_be_nonfinite { job.with_cells(Columns::every(0, ENDLESS)) } else { job }
    }

    /// The input's sample on which one of ours is centred.
    fn input_sample(&self, sample: u64) -> u64 {
        sample.saturating_mul(self.decimation).min(ENDLESS)
    }

    /// The oldest sample of the whole input that ours from `first` on are made of.
    fn oldest_needed(&self, first: u64) -> u64 {
        self.input.outside(self.input_sample(first).saturating_sub(self.reach))
    }

    /// A hold says nothing when it moves or ends, so this runs whenever a reader asks for more.
    fn pass_on_holds(&self) {
        self.holds.lock().retain(|(ours, theirs)| {
            ours.upgrade()
                .map(|first| theirs.advance(self.oldest_needed(first.load(Ordering::Acquire))))
                .is_some()
        });
    }

    fn chunk(&self, index: u64) -> Arc<Mutex<Chunk>> {
        let mut chunks = self.chunks.lock();
        let place = chunks.iter().position(|(kept, _)| *kept == index);
        let (_, chunk) = place.and_then(|place| chunks.remove(place)).unwrap_or_default();
        let most = (CACHE_BYTES / (self.chunk_samples as usize * self.info.layout.stride())).min(MOST_CHUNKS);
        chunks.truncate(most);
        chunks.push_front((index, chunk.clone()));
        chunk
    }

    /// Reads samples that lie in one chunk.
    fn copy(&self, chunk: &mut Chunk, wanted: Range<u64>, into: &mut [u8]) -> Result<()> {
        if chunk.samples.end < wanted.end {
            self.fill(wanted.start / self.chunk_samples, chunk)?;
        }
        let is_there = chunk.samples.start <= wanted.start && wanted.end <= chunk.samples.end;
        ensure!(is_there, "{} doesn't hold the samples that the zoom needs", self.info.name);
        into.copy_from_slice(&chunk.bytes[chunk.place(&wanted, self.info.layout.stride())]);
        Ok(())
    }

    /// Computes all of a chunk that it lacks and the input allows.
    fn fill(&self, index: u64, chunk: &mut Chunk) -> Result<()> {
        let start = index * self.chunk_samples;
        let _hold = self.input.whole.hold(self.oldest_needed(start));
        let readable = self.extent().samples;
        let (start, end) = (start.max(readable.start), (start + self.chunk_samples).min(readable.end));
        let channels = self.info.layout.channels;
        if chunk.samples.is_empty() || chunk.samples.end < start {
            *chunk = Chunk { samples: start..start, bytes: Vec::new(), nonfinite: vec![0; channels] };
        }
        let gather = |done: &Done<'_>| {
            let nonfinite = done.cells().flat_map(|(_, levels)| levels).map(|levels| levels.nonfinite);
            (done.values::<u8>().to_vec(), nonfinite.collect_vec())
        };
        let stride = self.info.layout.stride();
        for block in self.pipeline.start(self.job(chunk.samples.end..end), gather)? {
            let (bytes, nonfinite) = block?;
            chunk.samples.end += (bytes.len() / stride) as u64;
            chunk.bytes.extend(bytes);
            for (channel, count) in nonfinite.into_iter().enumerate().filter(|(_, count)| *count > 0) {
                chunk.nonfinite[channel] = chunk.nonfinite[channel].saturating_add(count);
                self.nonfinite.lock().insert((index, channel), chunk.nonfinite[channel]);
            }
        }
        for gap in self.gaps(chunk.samples.clone()) {
            let place = chunk.place(&gap, stride);
            chunk.bytes[place].fill(0);
        }
        Ok(())
    }
}

impl Chunk {
    /// Where the bytes of some samples are, as far as it has them.
    fn place(&self, samples: &Range<u64>, stride: usize) -> Range<usize> {
        let Range { start, end } = self.samples;
        let offset = |sample: u64| (sample.clamp(start, end) - start) as usize * stride;
        offset(samples.start)..offset(samples.end)
    }
}

impl Recording for Zoomed {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.pass_on_holds();
        let input = self.input.extent();
        let Range { start, end } = input.samples;
        let start = if start == 0 { 0 } else { (start + self.reach).div_ceil(self.decimation) };
        let end = match input.is_growing() {
            true => end.saturating_sub(self.reach + 1) / self.decimation,
            false => decimated_end(end, self.decimation),
        };
        Extent { samples: start.min(end)..end, growth: input.growth }
    }

    fn read_at(&self, mut first: u64, mut into: &mut [u8]) -> Result<()> {
        let (stride, mut in_use) = (self.info.layout.stride(), Vec::new());
        while !into.is_empty() {
            let index = first / self.chunk_samples;
            let wanted = first..(first + (into.len() / stride) as u64).min((index + 1) * self.chunk_samples);
            let (now, later) = into.split_at_mut((wanted.end - first) as usize * stride);
            (first, into) = (wanted.end, later);
            // Neighbouring blocks share a chunk. A worker that waited for it at once would leave the others undone.
            let chunk = self.chunk(index);
            match chunk.try_lock() {
                Some(mut free) => self.copy(&mut free, wanted, now)?,
                None => in_use.push((chunk.clone(), wanted, now)),
            }
        }
        in_use.into_iter().try_for_each(|(chunk, wanted, into)| self.copy(&mut chunk.lock(), wanted, into))
    }

    fn gaps(&self, span: Range<u64>) -> Vec<Gap> {
        let gaps = self.input.gaps(self.input_sample(span.start)..self.input_sample(span.end));
        let ours = gaps.iter().map(|gap| gap.start / self.decimation..gap.end.div_ceil(self.decimation));
        let join = |gap: Gap, next: Gap| {
            if next.start <= gap.end { Ok(gap.start..next.end) } else { Err((gap, next)) }
        };
        ours.coalesce(join).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.input.whole.warnings()
    }

    fn nonfinite(&self, channel: usize) -> u32 {
        let counts = self.nonfinite.lock();
        let ours = counts.iter().filter(|((_, of), _)| *of == channel).map(|(_, count)| *count);
        ours.fold(self.input.whole.nonfinite(channel), u32::saturating_add)
    }

    fn origin_s(&self) -> f64 {
        self.input.whole.origin_s() + self.input.span.start as f64 / self.input.info().rate_hz
    }

    fn is_filtered(&self) -> bool {
        true
    }

    fn cost(&self) -> u64 {
        self.decimation * self.input.whole.cost()
    }

    fn link(&self) -> Option<&Link> {
        self.input.whole.link()
    }

    fn hold(&self, first: u64) -> Hold {
        let (ours, theirs) = (Hold::at(first), self.input.whole.hold(self.oldest_needed(first)));
        self.holds.lock().push((ours.watch(), theirs));
        ours
    }

    fn wait(&self, end: u64, timeout: Duration) {
        self.pass_on_holds();
        self.input.wait(self.input_sample(end) + self.reach + 1, timeout);
    }
}

fn describe(input: &Info, decimation: u64, zoom: Zoom) -> Info {
    let layout = Layout { format: SampleFormat::complex(Encoding::F32), ..input.layout };
    let Info { id, rate_hz, .. } = Info::new("", layout, input.rate_hz / decimation as f64);
    // The mixer doesn't follow a radio that is retuned, so the band moves with it.
    let retuned = |retuning: &Retuning| Retuning {
        sample: retuning.sample.div_ceil(decimation),
        center_hz: retuning.center_hz + zoom.center_hz - input.center_hz.unwrap_or(0.0),
    };
    Info {
        id,
        layout,
        rate_hz,
        center_hz: Some(zoom.center_hz),
        retunings: input.retunings.iter().map(retuned).collect(),
        expected_samples: input.expected_samples.map(|samples| samples.div_ceil(decimation)),
        ..input.clone()
    }
}
