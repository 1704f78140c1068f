//! Auto-tune: a trial of each stream count with each block size.
//!
//! - The grid always holds the automatic setting, and any value that was asked for.
//! - A cell that needs too much memory is refused like any other setting, and the others go on.
//! - The winner of many short trials is often only lucky, so a leader is tried again, for longer.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;

use super::{Load, Reading};
use crate::engine::task::Cancel;
use crate::pipeline::{InForce, Pipeline, Results, cores};
use crate::signal::settings::{Backend, BlockSize, PipelineSettings, Streams};

const WARM_UP: Duration = Duration::from_millis(20);
const TRIAL: Duration = Duration::from_millis(100);
const LEADER_TRIAL: Duration = Duration::from_millis(300);
const MAX_LEADERS: usize = 5;
/// A trial takes at least this many blocks from each stream, unless that takes over [`PATIENCE`].
const ROUNDS: u64 = 4;
const PATIENCE: Duration = Duration::from_secs(1);
/// Block sizes go up by fours between these, in bytes.
const SMALLEST_BLOCK_BYTES: usize = 16 << 10;
const LARGEST_BLOCK_BYTES: usize = 16 << 20;
const MIN_BLOCK_SIZES: usize = 4;

/// One cell of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    pub streams: Streams,
    pub block_size: BlockSize,
}

impl Setting {
    pub fn over(self, settings: &PipelineSettings) -> PipelineSettings {
        PipelineSettings {
            streams: Some(self.streams),
            block_size: Some(self.block_size),
            ..settings.clone()
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, block {}", count_streams(self.streams.get()), self.block_size)
    }
}

pub fn count_streams(streams: usize) -> String {
    format!("{streams} stream{}", if streams == 1 { "" } else { "s" })
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub setting: Setting,
    pub reading: Reading,
}

impl Trial {
    pub fn samples_per_second(&self) -> f64 {
        self.reading.figures.samples_per_second
    }

    pub fn is_within(&self, latency_budget_s: Option<f64>) -> bool {
        latency_budget_s.is_none_or(|budget_s| self.reading.figures.latency_s <= budget_s)
    }
}

/// The grid, and the trials so far.
#[derive(Clone)]
pub struct Sweep {
    pub load: Load,
    pub in_force: InForce,
    pub streams: Vec<Streams>,
    pub block_sizes: Vec<BlockSize>,
    /// What the pipeline chooses for this load when nothing is asked for or remembered.
    pub automatic: Setting,
    pub trials: Vec<Trial>,
    /// Each with the reason.
    pub refused: Vec<(Setting, String)>,
    settings: PipelineSettings,
}

impl Sweep {
    /// Lays out the grid. The sweep changes the pipeline's settings at will, so it should have one of its own.
    pub fn plan(pipeline: &Pipeline, asked: &PipelineSettings, load: Load) -> Result<Self> {
        // Under `auto`, a cell too large for the card would move all later ones to the CPU.
        let in_force = pipeline.in_force();
        let (backend, tuned) = (in_force.backend, Default::default());
        let settings = PipelineSettings { backend, streams: None, block_size: None, tuned, ..asked.clone() };
        pipeline.configure(&settings)?;
        let automatic = Setting {
            block_size: BlockSize::clamped(load.start(pipeline)?.block_size()),
            streams: Streams::clamped(pipeline.in_force().streams),
        };
        let streams = usual_streams(backend).chain([automatic.streams]).chain(asked.streams);
        let block_sizes = usual_block_sizes(&load).chain([automatic.block_size]).chain(asked.block_size);
        let (streams, block_sizes) =
            (streams.sorted().dedup().collect(), block_sizes.sorted().dedup().collect());
        Ok(Self {
            load,
            in_force,
            streams,
            block_sizes,
            automatic,
            trials: Vec::new(),
            refused: Vec::new(),
            settings,
        })
    }

    /// Tries every cell, and calls `progress` after each trial. It fails soon after `cancel` is set.
    pub fn run(
        &mut self,
        pipeline: &Pipeline,
        latency_budget_s: Option<f64>,
        cancel: &Cancel,
        mut progress: impl FnMut(&Self),
    ) -> Result<()> {
        for (streams, block_size) in itertools::iproduct!(self.streams.clone(), self.block_sizes.clone()) {
            self.try_cell(pipeline, Setting { streams, block_size }, TRIAL, cancel)?;
            progress(self);
        }
        let mut confirmed = Vec::new();
        while confirmed.len() < MAX_LEADERS {
            let leader = self.best(latency_budget_s).map(|trial| trial.setting);
            let mut doubtful = [Some(self.automatic), leader].into_iter().flatten();
            let Some(setting) = doubtful.find(|setting| !confirmed.contains(setting)) else { break };
            self.try_cell(pipeline, setting, LEADER_TRIAL, cancel)?;
            confirmed.push(setting);
            progress(self);
        }
        Ok(())
    }

    fn try_cell(
        &mut self,
        pipeline: &Pipeline,
        setting: Setting,
        time: Duration,
        cancel: &Cancel,
    ) -> Result<()> {
        pipeline.configure(&setting.over(&self.settings))?;
        match self.load.start(pipeline) {
            Err(refusal) => self.refused.push((setting, format!("{refusal:#}"))),
            Ok(results) => {
                let trial = Trial { setting, reading: measure(pipeline, results, time, cancel)? };
                match self.trials.iter_mut().find(|old| old.setting == setting) {
                    Some(old) => *old = trial,
                    None => self.trials.push(trial),
                }
            }
        }
        Ok(())
    }

    pub fn cells(&self) -> usize {
        self.streams.len() * self.block_sizes.len()
    }

    pub fn cells_done(&self) -> usize {
        self.trials.len() + self.refused.len()
    }

    pub fn trial(&self, setting: Setting) -> Option<&Trial> {
        self.trials.iter().find(|trial| trial.setting == setting)
    }

    /// The fastest trial so far whose median latency is within the budget.
    pub fn best(&self, latency_budget_s: Option<f64>) -> Option<&Trial> {
        let within = self.trials.iter().filter(|trial| trial.is_within(latency_budget_s));
        within.max_by(|a, b| a.samples_per_second().total_cmp(&b.samples_per_second()))
    }
}

fn usual_streams(backend: Backend) -> impl Iterator<Item = Streams> {
    let most = if backend == Backend::Cuda { 8 } else { (2 * cores()).max(4) };
    (0..=most.ilog2()).map(|doublings| Streams::clamped(1 << doublings))
}

fn usual_block_sizes(load: &Load) -> impl Iterator<Item = BlockSize> + use<> {
    let stride = load.info().layout.stride().next_power_of_two();
    let smallest = BlockSize::clamped(SMALLEST_BLOCK_BYTES / stride).get();
    let sizes = (0..).map(move |step| (step, smallest << (2 * step)));
    sizes
        .take_while(move |&(step, size)| step < MIN_BLOCK_SIZES || size * stride <= LARGEST_BLOCK_BYTES)
        .map(|(_, size)| BlockSize::clamped(size))
}

/// Reads a load's results for about `time`, once every slot has been allocated and used.
fn measure(
    pipeline: &Pipeline,
    mut results: Results<()>,
    time: Duration,
    cancel: &Cancel,
) -> Result<Reading> {
    let in_force = pipeline.in_force();
    let (slots, streams) =
        (pipeline.counters().slots as u64, (in_force.streams * in_force.devices.len()) as u64);
    read_until(&mut results, cancel, |blocks, elapsed| {
        elapsed >= WARM_UP && blocks >= if elapsed < PATIENCE { 2 * slots } else { slots }
    })?;
    let watch = pipeline.watch(true);
    // Streams tend to finish together, so a part of a round would be a part too many or too few.
    read_until(&mut results, cancel, |blocks, elapsed| {
        let has_enough = blocks >= ROUNDS * streams || elapsed >= PATIENCE;
        elapsed >= time && has_enough && blocks % streams == 0 && watch.has_blocks()
    })?;
    Reading::of(pipeline, &watch.take()).context("no block finished")
}

/// `enough` is asked after each block, with the number read and the time taken.
fn read_until(
    results: &mut Results<()>,
    cancel: &Cancel,
    enough: impl Fn(u64, Duration) -> bool,
) -> Result<()> {
    let (start, blocks_before) = (Instant::now(), results.blocks());
    loop {
        cancel.next(results)?.context("the load ran out of samples")?;
        if enough(results.blocks() - blocks_before, start.elapsed()) {
            return Ok(());
        }
    }
}
