//! The zoom's mixer and stages, with arbitrary taps, against their definition.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use texscope::backend::Work;
use texscope::dsp::zoom::{Stage, ZoomFilter};
use texscope::pipeline::{Done, Edges, Job, Pipeline};
use texscope::source::{ENDLESS, InMemory, Recording};

use crate::common::reference::Complex;
use crate::common::signals;
use crate::{Rig, Signal};

on_every_back_end!(
    the_zoom_matches_its_definition,
    the_zoom_has_the_same_bits_however_the_work_is_split,
    the_mixer_is_exact_at_the_far_end_of_a_huge_recording,
);

/// Each stage is a decimation and a number of taps.
fn filter(stages: &[(usize, usize)]) -> Arc<ZoomFilter> {
    let stage = |&(decimation, len): &(usize, usize)| {
        let taps = signals::noise(len as u64, len, (len as f64).sqrt().recip());
        Stage { decimation, taps: taps.iter().map(|&tap| tap as f32).collect() }
    };
    Arc::new(ZoomFilter { step: 0xB504_F333_F9DE_6484, stages: stages.iter().map(stage).collect() })
}

fn run(
    pipeline: &Pipeline,
    recording: &Arc<dyn Recording>,
    span: Range<u64>,
    filter: &Arc<ZoomFilter>,
) -> Vec<[f32; 2]> {
    let job = Job::new(recording.clone(), span, Edges::Neighbours, Work::Zoom(filter.clone()));
    pipeline.start(job, |done: &Done<'_>| done.values().to_vec()).unwrap().flat_map(Result::unwrap).collect()
}

/// Output `index` of the last of `stages`.
fn output(x: &dyn Fn(i64) -> Complex, step: u64, stages: &[Stage], index: i64) -> Complex {
    let Some((stage, earlier)) = stages.split_last() else {
        let (sin, cos) = (-TAU * step.wrapping_mul(index as u64) as f64 / 2f64.powi(64)).sin_cos();
        let (i, q) = x(index);
        return (i * cos - q * sin, i * sin + q * cos);
    };
    let first = index * stage.decimation as i64 - stage.taps.len() as i64 / 2;
    stage.taps.iter().zip(first..).fold((0.0, 0.0), |sum, (&tap, at)| {
        let (i, q) = output(x, step, earlier, at);
        (sum.0 + f64::from(tap) * i, sum.1 + f64::from(tap) * q)
    })
}

#[track_caller]
fn assert_sample_matches([i, q]: [f32; 2], want: Complex, what: &str) {
    let error = (f64::from(i) - want.0).hypot(f64::from(q) - want.1);
    assert!(error < 2e-6, "{what}: {i} {q} is not {want:?}");
}

fn the_zoom_matches_its_definition(rig: &Rig) {
    let cascades: [&[_]; 5] =
        [&[(1, 1)], &[(1, 9)], &[(7, 45)], &[(32, 201), (2, 13)], &[(5, 11), (3, 7), (2, 5)]];
    for ((format, channels), stages) in iproduct!([("s16", 1), ("cu8", 1), ("s24", 3), ("cf32", 2)], cascades)
    {
        let (signal, filter) = (Signal::noise(format, channels, 2501), filter(stages));
        let got = run(&rig.pipeline(3, 900), &signal.recording, 0..ENDLESS, &filter);
        assert_eq!(got.len(), 2501usize.div_ceil(filter.decimation()) * channels);
        for (index, &got) in got.iter().enumerate() {
            let x = |at: i64| signal.channels[index % channels].get(at as usize).copied().unwrap_or_default();
            let want = output(&x, filter.step, &filter.stages, (index / channels) as i64);
            assert_sample_matches(got, want, &format!("{format} {stages:?}, value {index}"));
        }
    }
}

fn the_zoom_has_the_same_bits_however_the_work_is_split(rig: &Rig) {
    for format in ["s16", "cf32"] {
        let (signal, filter) = (Signal::noise(format, 2, 40_000), filter(&[(9, 61), (2, 35)]));
        let want = run(&rig.pipeline(1, 1 << 20), &signal.recording, 0..ENDLESS, &filter);
        for (streams, block_size) in [(2, 64), (5, 1001), (3, 16384)] {
            assert!(run(&rig.pipeline(streams, block_size), &signal.recording, 0..ENDLESS, &filter) == want);
        }
        assert!(
            run(&rig.pipeline(2, 5000), &signal.recording, 18 * 777..ENDLESS, &filter) == want[2 * 777..]
        );
    }
}

fn the_mixer_is_exact_at_the_far_end_of_a_huge_recording(rig: &Rig) {
    let (values, filter) = (signals::noise(7, 2000, 0.2), filter(&[(4, 21)]));
    let signal = Signal::of("cf64", 1, &values);
    let recording = InMemory::of_values(signal.recording.info().clone(), &values).repeated(ENDLESS);
    let first = (1 << 55) + 12345;
    let got = run(&rig.pipeline(2, 500), &(Arc::new(recording) as _), 4 * first..4 * (first + 600), &filter);
    for (&got, index) in got.iter().zip_eq(first..first + 600) {
        let want =
            output(&|at| signal.channels[0][at as usize % 1000], filter.step, &filter.stages, index as i64);
        assert_sample_matches(got, want, "far out");
    }
}
