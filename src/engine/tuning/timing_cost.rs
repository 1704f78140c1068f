//! What watching costs: the same load in turns with and without a [`Monitor`](super::Monitor)'s work.

use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::monitor::PERIOD;
use super::{Load, Reading, Setting};
use crate::pipeline::{Pipeline, Results};
use crate::signal::settings::{BlockSize, Streams};

/// Turns alternate, so that a machine whose speed drifts sways both kinds alike.
const PAIRS: usize = 15;

#[derive(Clone, Debug, Serialize)]
pub struct TimingCost {
    #[serde(flatten)]
    pub setting: Setting,
    /// Unwatched: the median of the turns.
    pub samples_per_second: f64,
    /// The share of that which is lost while watched: the quartiles of the pairs of turns.
    pub cost_quartiles: [f64; 3],
}

impl TimingCost {
    /// With the settings that the pipeline has.
    pub fn measure(pipeline: &Pipeline, load: &Load) -> Result<Self> {
        let mut results = load.start(pipeline)?;
        turn(pipeline, &mut results, true)?;
        let (mut speeds, mut costs) = (Vec::new(), Vec::new());
        for _ in 0..PAIRS {
            let unwatched = turn(pipeline, &mut results, false)?;
            costs.push(1.0 - turn(pipeline, &mut results, true)? / unwatched);
            speeds.push(unwatched);
        }
        let quartiles = |values: Vec<f64>| {
            let sorted = values.into_iter().sorted_by(f64::total_cmp).collect_vec();
            [1, 2, 3].map(|quarters| sorted[PAIRS * quarters / 4])
        };
        let streams = Streams::clamped(pipeline.in_force().streams);
        Ok(Self {
            setting: Setting { streams, block_size: BlockSize::clamped(results.block_size()) },
            samples_per_second: quartiles(speeds)[1],
            cost_quartiles: quartiles(costs),
        })
    }
}

/// The samples a second of one turn.
fn turn(pipeline: &Pipeline, results: &mut Results<()>, watched: bool) -> Result<f64> {
    let (start, before) = (Instant::now(), pipeline.counters().samples);
    let watch = watched.then(|| pipeline.watch(true));
    while start.elapsed() < PERIOD {
        results.next().transpose()?;
    }
    std::hint::black_box(watch.map(|watch| Reading::of(pipeline, &watch.take())));
    Ok((pipeline.counters().samples - before) as f64 / start.elapsed().as_secs_f64())
}
