//! What every back end must compute, through the real pipeline and against plain sums in float64.
//!
//! Each case is written once. It runs on the CPU with each set of instructions, and on a card by each fetch path.

#[path = "../common/mod.rs"]
mod common;

use std::sync::Arc;

use texscope::backend::cuda::Capacity;
use texscope::backend::{Device, Reductions};
use texscope::dsp::totals::Totals;
use texscope::dsp::transform::Transform;
use texscope::pipeline::{Done, Edges, Job, Pipeline};
use texscope::signal::Columns;
use texscope::signal::settings::{BlockSize, FftSize, PipelineSettings, Streams, Window};
use texscope::source::{ENDLESS, Recording};

use crate::common::reference::Complex;

const ALL: Capacity = Capacity::ALL;
/// A small card that also drives a display.
const DESKTOP: Capacity =
    Capacity { memory_bytes: 1 << 30, shared_bytes: 48 << 10, texture_bytes: 512 << 20 };

macro_rules! on_a_card {
    ($case:ident: $($name:ident $fetch:ident $capacity:ident),*) => {$(
        #[test]
        #[ignore = "needs an NVIDIA GPU"]
        fn $name() {
            let device = texscope::backend::cuda::open_within(0, crate::$capacity).unwrap();
            super::$case(&crate::Rig { device, fetch: texscope::signal::settings::Fetch::$fetch });
        }
    )*};
}

/// Makes a CPU test and a CUDA test of each function that takes a [`Rig`].
macro_rules! on_every_back_end {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            #[test]
            fn cpu() {
                for device in texscope::backend::cpu::with_each_set_of_instructions() {
                    super::$case(&crate::Rig { device, fetch: Default::default() });
                }
            }

            on_a_card!($case: cuda_texture Texture ALL, cuda_global Global ALL, cuda_zero_copy ZeroCopy ALL,
                cuda_desktop_card Texture DESKTOP);
        }
    )*};
}

mod conversion;
mod levels;
mod persistence;
mod spectra;
mod zoom;

/// Every encoding, real and IQ, in both byte orders.
fn formats() -> impl Iterator<Item = String> {
    let encodings = ["u8", "s8", "u16", "s16", "s24", "u32", "s32", "s64", "f32", "f64"];
    itertools::iproduct!(["", "c"], encodings, ["", "_be"])
        .filter(|(_, encoding, order)| order.is_empty() || !encoding.ends_with('8'))
        .map(|(pair, encoding, order)| format!("{pair}{encoding}{order}"))
}

/// A device, and the way in which its kernels read.
struct Rig {
    device: Arc<dyn Device>,
    fetch: texscope::signal::settings::Fetch,
}

impl Rig {
    fn pipeline(&self, streams: usize, block_size: usize) -> Pipeline {
        let (streams, block_size) = (Some(Streams::clamped(streams)), Some(BlockSize::clamped(block_size)));
        let (backend, fetch) = (self.device.backend(), self.fetch);
        let settings = PipelineSettings { backend, streams, block_size, fetch, ..Default::default() };
        Pipeline::with_devices(vec![self.device.clone()], &settings).unwrap()
    }
}

/// A recording, and the exact samples of each of its channels.
struct Signal {
    recording: Arc<dyn Recording>,
    channels: Vec<Vec<Complex>>,
    iq: bool,
}

impl Signal {
    fn of(format: &str, channels: usize, values: &[f64]) -> Self {
        let (recording, channels) = common::signals::recording(format, channels, values);
        Self { recording, channels, iq: format.starts_with('c') }
    }

    /// Noise on an offset, so that a wrong zero shows.
    fn noise(format: &str, channels: usize, samples: usize) -> Self {
        let len = samples * channels * if format.starts_with('c') { 2 } else { 1 };
        let values: Vec<_> = common::signals::noise(len as u64, len, 0.2).iter().map(|x| x + 0.05).collect();
        Self::of(format, channels, &values)
    }

    fn spectra(&self, fft: usize, hop: usize, column_frames: usize, reductions: Reductions) -> Job {
        Job::spectra(self.recording.clone(), 0..ENDLESS, Edges::Silence, hann(fft, hop), reductions)
            .with_columns(Columns::every(0, (column_frames * hop) as u64))
    }
}

fn hann(fft: usize, hop: usize) -> Arc<Transform> {
    Arc::new(Transform::new(FftSize::at_least(fft), hop, Window::Hann))
}

/// The totals of each column and channel, from the first column that has a frame.
fn columns(pipeline: &Pipeline, job: Job) -> Vec<Vec<Totals>> {
    let runs = |done: &Done<'_>| {
        let totals = |run: usize, channel: usize| {
            let mut totals = Totals::default();
            totals.add(done.spectra(run, channel));
            totals
        };
        let channels = |run| (0..done.channels()).map(|channel| totals(run, channel)).collect::<Vec<_>>();
        done.runs().iter().enumerate().map(|(index, run)| (run.column, channels(index))).collect::<Vec<_>>()
    };
    let mut columns = std::collections::BTreeMap::new();
    for (column, channels) in pipeline.start(job, runs).unwrap().flat_map(Result::unwrap) {
        let totals = columns.entry(column).or_insert_with(|| vec![Totals::default(); channels.len()]);
        totals.iter_mut().zip(&channels).for_each(|(totals, run)| totals.merge(run));
    }
    columns.into_values().collect()
}
