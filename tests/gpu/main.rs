//! What is particular to the CUDA back end. Its numbers are held to float64 in `tests/backend`; here the CPU's are
//! the reference. Tests that need a card are ignored unless asked for.

#[path = "../common/mod.rs"]
mod common;

mod bench;
mod classic_faults;
mod kept;
mod kernels;
mod memory;
mod streams;

use std::sync::Arc;

use texscope::backend::cuda::{self, Capacity};
use texscope::backend::{Device, Reductions, cpu};
use texscope::dsp::totals::Totals;
use texscope::dsp::transform::Transform;
use texscope::pipeline::{Done, Edges, Job, Pipeline};
use texscope::signal::Columns;
use texscope::signal::settings::{Backend, BlockSize, FftSize, PipelineSettings, Streams, Window};
use texscope::source::{ENDLESS, Recording};

fn card() -> Arc<dyn Device> {
    cuda::open(0).unwrap()
}

fn card_within(most: Capacity) -> Arc<dyn Device> {
    cuda::open_within(0, most).unwrap()
}

fn settings(streams: usize, block_size: usize) -> PipelineSettings {
    let (streams, block_size) = (Some(Streams::clamped(streams)), Some(BlockSize::clamped(block_size)));
    PipelineSettings { backend: Backend::Cuda, streams, block_size, ..Default::default() }
}

fn pipeline(device: &Arc<dyn Device>, settings: &PipelineSettings) -> Pipeline {
    Pipeline::with_devices(vec![device.clone()], settings).unwrap()
}

/// Noise that grows louder, so that a block which reads another's samples has the wrong level.
fn rising_noise(format: &str, channels: usize, samples: usize) -> Arc<dyn Recording> {
    let len = samples * channels * if format.starts_with('c') { 2 } else { 1 };
    let noise = common::signals::noise(len as u64, len, 0.3).into_iter().enumerate();
    let values: Vec<f64> = noise.map(|(index, value)| value * (0.1 + index as f64 / len as f64)).collect();
    common::signals::recording(format, channels, &values).0
}

/// The peak and sum over columns of `frames`, with a hop that is odd.
fn job(recording: &Arc<dyn Recording>, fft: usize, frames: usize) -> Job {
    let transform = Arc::new(Transform::new(FftSize::at_least(fft), fft / 4 + 1, Window::Hann));
    let columns = Columns::every(0, (frames * transform.hop) as u64);
    Job::spectra(recording.clone(), 0..ENDLESS, Edges::Silence, transform, Reductions::PEAK_AND_SUM)
        .with_columns(columns)
}

/// The totals of each channel of each column.
fn try_spectra(pipeline: &Pipeline, job: Job) -> anyhow::Result<Vec<Totals>> {
    let gather = |done: &Done<'_>| {
        let places = itertools::iproduct!(0..done.runs().len(), 0..done.channels());
        let one = |(run, channel): (usize, usize)| {
            let mut totals = Totals::default();
            totals.add(done.spectra(run, channel));
            (done.runs()[run].column as usize * done.channels() + channel, totals)
        };
        places.map(one).collect::<Vec<_>>()
    };
    let mut all: Vec<Totals> = Vec::new();
    for block in pipeline.start(job, gather)? {
        for (place, totals) in block? {
            all.resize(all.len().max(place + 1), Totals::default());
            all[place].merge(&totals);
        }
    }
    Ok(all)
}

fn peaks(pipeline: &Pipeline, job: &Job) -> Vec<Vec<f32>> {
    try_spectra(pipeline, job.clone()).unwrap().into_iter().map(|totals| totals.peak).collect()
}

#[track_caller]
fn assert_matches_the_cpu(pipeline: &Pipeline, job: &Job, what: &str) {
    let on_cpu = Pipeline::with_devices(vec![cpu::open()], &PipelineSettings::default()).unwrap();
    let (got, want) =
        (try_spectra(pipeline, job.clone()).unwrap(), try_spectra(&on_cpu, job.clone()).unwrap());
    assert!(!want.is_empty() && got.len() == want.len(), "{what}");
    for (index, (got, want)) in got.iter().zip(&want).enumerate() {
        let what = format!("{what}, spectrum {index}");
        let peak: Vec<f64> = want.peak.iter().map(|&power| power.into()).collect();
        let sum: Vec<f32> = got.sum.iter().map(|&power| power as f32).collect();
        common::reference::assert_powers_match(&got.peak, &peak, &what);
        common::reference::assert_powers_match(&sum, &want.sum, &what);
    }
}
