//! The ring and the scheduler, on the CPU, on a back end that misbehaves, and on a card.

#[path = "../common/mod.rs"]
mod common;

mod automatic;
mod changes;
mod faults;
mod growth;
mod order;
mod rogue;

use std::sync::Arc;

use texscope::backend::Reductions;
use texscope::dsp::transform::Transform;
use texscope::pipeline::{Done, Edges, Job, Pipeline, Results, Workload};
use texscope::signal::Columns;
use texscope::signal::settings::{Backend, BlockSize, FftSize, PipelineSettings, Streams, Window};
use texscope::source::{ENDLESS, Recording};

const FFT: usize = 256;
const HOP: usize = 50;
const COLUMN_FRAMES: usize = 7;

fn settings(backend: Backend, streams: usize, block_size: usize) -> PipelineSettings {
    let (streams, block_size) = (Some(Streams::clamped(streams)), Some(BlockSize::clamped(block_size)));
    PipelineSettings { backend, streams, block_size, ..Default::default() }
}

fn pipeline(backend: Backend, streams: usize, block_size: usize) -> Pipeline {
    Pipeline::new(&settings(backend, streams, block_size), Workload::Open).unwrap()
}

fn stereo_noise(samples: usize) -> Arc<dyn Recording> {
    common::signals::recording("s16", 2, &common::signals::noise(1, 2 * samples, 0.2)).0
}

fn peak_job(recording: Arc<dyn Recording>) -> Job {
    let transform = Arc::new(Transform::new(FftSize::at_least(FFT), HOP, Window::Hann));
    Job::spectra(recording, 0..ENDLESS, Edges::Silence, transform, Reductions::PEAK)
        .with_columns(Columns::every(0, (COLUMN_FRAMES * HOP) as u64))
}

/// A block's samples and frames, and each run's column and peaks.
struct Piece {
    samples: std::ops::Range<u64>,
    frames: std::ops::Range<u64>,
    runs: Vec<(u64, Vec<f32>)>,
}

fn start(pipeline: &Pipeline, job: Job) -> Results<Piece> {
    let piece = |done: &Done<'_>| {
        let peaks =
            |run| (0..done.channels()).flat_map(|channel| done.spectra(run, channel).peak).copied().collect();
        let runs = done.runs().iter().enumerate().map(|(index, run)| (run.column, peaks(index))).collect();
        Piece { samples: done.samples(), frames: done.frames(), runs }
    };
    pipeline.start(job, piece).unwrap()
}

/// The columns of a job, built from pieces that must follow on exactly.
#[derive(Debug, Default, PartialEq)]
struct Picture {
    samples: u64,
    frames: u64,
    columns: Vec<Vec<f32>>,
}

impl Picture {
    fn of(pipeline: &Pipeline, job: Job) -> Self {
        let mut picture = Self::default();
        start(pipeline, job).for_each(|piece| picture.add(piece.unwrap()));
        picture
    }

    fn add(&mut self, piece: Piece) {
        assert_eq!((piece.samples.start, piece.frames.start), (self.samples, self.frames));
        (self.samples, self.frames) = (piece.samples.end, piece.frames.end);
        for (column, peaks) in piece.runs {
            match self.columns.get_mut(column as usize) {
                Some(column) => column.iter_mut().zip(peaks).for_each(|(old, new)| *old = old.max(new)),
                None => self.columns.push(peaks),
            }
        }
    }
}

/// What one stream makes of a recording in one block.
fn undisturbed(backend: Backend, recording: &Arc<dyn Recording>) -> Picture {
    Picture::of(&pipeline(backend, 1, 1 << 22), peak_job(recording.clone()))
}
