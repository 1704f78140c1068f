//! Timing whole jobs, from their start to their last result.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::pipeline::{Done, Job, Pipeline};

/// A timed job lasts at least this long, so that filling and draining the ring is a small part of it.
const JOB_S: f64 = 0.1;
const TIMED_JOBS: usize = 5;

/// Takes from a block what will be checked.
pub(super) type Probe<T> = Arc<dyn Fn(&Done<'_>) -> T + Send + Sync>;

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that a job takes, and what `probe` makes of the block in the middle of it.
pub(super) fn time<T: Send + 'static>(pipeline: &Pipeline, job: Job, probe: &Probe<T>) -> Result<(f64, T)> {
    let (middle, probe) = (job.span.start.midpoint(job.span.end), probe.clone());
    let (start, mut probed) = (Instant::now(), None);
    for result in pipeline.start(job, move |done| done.samples().contains(&middle).then(|| probe(done)))? {
        probed = result?.or(probed);
    }
    Ok((start.elapsed().as_secs_f64(), probed.context("a block is missing")?))
}

/// The median of a few runs of a job, in samples a second, and what `probe` makes of each.
pub(super) fn rate<T: Send + 'static>(
    pipeline: &Pipeline,
    job: &Job,
    probe: &Probe<T>,
) -> Result<(f64, Vec<T>)> {
    let runs = (0..TIMED_JOBS).map(|_| time(pipeline, job.clone(), probe));
    let (seconds, probed): (Vec<f64>, Vec<T>) = runs.collect::<Result<_>>()?;
    let samples =
        (job.span.end - job.span.start) * (job.recording.info().layout.channels * job.repeats) as u64;
    Ok((samples as f64 / median(seconds), probed))
}

/// A job over an endless recording, with as many whole blocks as make it long enough to time. Trying them also
/// loads the kernels and allocates the ring.
pub(super) fn long_enough(pipeline: &Pipeline, job: Job) -> Result<Job> {
    let (probe, streams): (Probe<()>, _) = (Arc::new(|_| ()), pipeline.in_force().streams as u64);
    // The frames of the very first block would hang over the start.
    let block = pipeline.start(job.clone(), |_| ())?.block_size() as u64;
    let first = block.max(job.work.framing().map_or(0, |framing| framing.len.next_power_of_two() as u64));
    let of_rounds = |rounds: u64| Job { span: first..first + rounds * streams * block, ..job.clone() };
    time(pipeline, of_rounds(1), &probe)?;
    let mut rounds = 2;
    while time(pipeline, of_rounds(rounds), &probe)?.0 < JOB_S / 4.0
        || time(pipeline, of_rounds(rounds), &probe)?.0 < JOB_S / 4.0
    {
        rounds *= 2;
    }
    Ok(of_rounds(4 * rounds))
}
