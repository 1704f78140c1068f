//! What a stretch of the pipeline's life comes to.

use serde::Serialize;

use super::{Timeline, Verdict};
use crate::pipeline::{InForce, Pipeline, Timings};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// Summed over channels.
    pub samples_per_second: f64,
    /// Of input, with the overlap that each block reads again.
    pub bytes_per_second: f64,
    /// The median time from a block's last sample to its result.
    pub latency_s: f64,
    pub latency_p99_s: f64,
    /// The share of the ring's slots that were not free, averaged over time.
    pub occupancy: f64,
    /// Samples that the window's source lost. A load loses none.
    #[serde(skip)]
    pub dropped_per_second: f64,
}

/// Everything that is known of one stretch in which some blocks ran.
#[derive(Clone, Debug)]
pub struct Reading {
    pub in_force: InForce,
    pub figures: Figures,
    pub verdict: Verdict,
    pub timeline: Timeline,
}

impl Reading {
    /// None if no block finished.
    pub fn of(pipeline: &Pipeline, timings: &Timings) -> Option<Self> {
        if timings.blocks == 0 {
            return None;
        }
        let (in_force, elapsed_s) = (pipeline.in_force(), timings.elapsed().as_secs_f64());
        let slots = pipeline.counters().slots.max(1) as f64;
        let figures = Figures {
            samples_per_second: timings.samples as f64 / elapsed_s,
            bytes_per_second: timings.input_bytes as f64 / elapsed_s,
            latency_s: timings.latency_quantile(0.5).as_secs_f64(),
            latency_p99_s: timings.latency_quantile(0.99).as_secs_f64(),
            occupancy: (timings.held.as_secs_f64() / (slots * elapsed_s)).min(1.0),
            dropped_per_second: 0.0,
        };
        let timeline = Timeline::of(&timings.detailed, &in_force);
        Some(Self { verdict: Verdict::of(timings, &timeline, &in_force), figures, timeline, in_force })
    }
}
