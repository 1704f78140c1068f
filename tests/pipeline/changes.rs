//! Settings change under a running job.

use strum::IntoEnumIterator;
use texscope::signal::settings::{Fetch, ThreadsPerBlock};

use super::rogue::{self, Fault};
use super::*;

const CHANGES: usize = 1000;

fn random_settings(backend: Backend, rng: &mut fastrand::Rng) -> PipelineSettings {
    let most_streams = if rng.usize(..20) == 0 { 32 } else { 5 };
    PipelineSettings {
        threads_per_block: rng.bool().then(|| ThreadsPerBlock::clamped(rng.usize(32..=1024))),
        fetch: rng.choice(Fetch::iter()).unwrap(),
        ..settings(backend, rng.usize(1..=most_streams), rng.usize(64..700))
    }
}

/// Each change is followed by a few blocks, so that all of them fall inside the job.
fn change_at_random_during_one_job(backend: Backend) {
    let (recording, mut rng) = (stereo_noise(1_200_000), fastrand::Rng::with_seed(4));
    let pipeline = pipeline(backend, 2, 100);
    let (mut results, mut picture) = (start(&pipeline, peak_job(recording.clone())), Picture::default());
    for _ in 0..CHANGES {
        let asked = random_settings(backend, &mut rng);
        pipeline.configure(&asked).unwrap();
        let in_force = pipeline.in_force();
        assert_eq!(in_force.streams, asked.streams.unwrap().get());
        assert_eq!(in_force.block_size, asked.block_size.map(BlockSize::get));
        for _ in 0..rng.usize(1..4) {
            picture.add(results.next().expect("the job outlasts the changes").unwrap());
        }
    }
    results.for_each(|piece| picture.add(piece.unwrap()));
    assert!(picture == undisturbed(backend, &recording));
}

#[test]
fn a_thousand_changes_alter_no_bit() {
    change_at_random_during_one_job(Backend::Cpu);
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_thousand_changes_alter_no_bit_on_a_card() {
    change_at_random_during_one_job(Backend::Cuda);
}

#[test]
fn settings_that_do_not_fit_are_refused_by_name_and_the_old_ones_go_on() {
    let recording = stereo_noise(60_000);
    let (pipeline, _) = rogue::pipeline(&settings(Backend::Cuda, 2, 1000), Fault::LargestBlock(5000));
    let results = start(&pipeline, peak_job(recording.clone()));
    let refusal = format!("{:#}", pipeline.configure(&settings(Backend::Cuda, 3, 50_000)).unwrap_err());
    assert!(refusal.contains("--block-size 50000") && refusal.contains("no texture"), "{refusal}");
    assert_eq!((pipeline.in_force().streams, pipeline.in_force().block_size), (2, Some(1000)));
    let mut picture = Picture::default();
    results.for_each(|piece| picture.add(piece.unwrap()));
    assert!(picture == undisturbed(Backend::Cpu, &recording));
}

#[test]
fn an_automatic_block_size_shrinks_to_fit() {
    let automatic = PipelineSettings { backend: Backend::Cuda, ..Default::default() };
    let (pipeline, _) = rogue::pipeline(&automatic, Fault::LargestBlock(5000));
    assert_eq!(Picture::of(&pipeline, peak_job(stereo_noise(60_000))).samples, 60_000);
    assert_eq!(pipeline.in_force().block_size, Some(4096));
}
