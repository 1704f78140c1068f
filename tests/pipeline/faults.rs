//! A card fails. Under `auto` the CPU takes over; under `cuda` the job ends with the cause. No result is wrong.

use super::rogue::{self, Fault};
use super::*;

const FAULTS: [(Fault, &str); 4] = [
    (Fault::FromBlock(0), "fell off the bus"),
    (Fault::FromBlock(23), "fell off the bus"),
    (Fault::OutOfMemoryAfter(3), "out of memory"),
    (Fault::LargestBlock(100), "no texture"),
];

#[test]
fn under_auto_the_cpu_finishes_the_job_and_the_reason_is_told() {
    let recording = stereo_noise(40_000);
    for (fault, cause) in FAULTS {
        let (pipeline, _) = rogue::pipeline(&settings(Backend::Auto, 4, 500), fault);
        let picture = Picture::of(&pipeline, peak_job(recording.clone()));
        assert!(picture == undisturbed(Backend::Cpu, &recording), "{fault:?}");
        let in_force = pipeline.in_force();
        assert_eq!(in_force.backend, Backend::Cpu);
        assert!(in_force.fallback.unwrap().contains(cause), "{fault:?}");
    }
}

#[test]
fn under_cuda_the_job_ends_with_the_cause_after_results_that_are_right() {
    let recording = stereo_noise(40_000);
    let want = undisturbed(Backend::Cpu, &recording);
    for (fault, cause) in &FAULTS[..3] {
        let (pipeline, _) = rogue::pipeline(&settings(Backend::Cuda, 4, 700), *fault);
        let mut pieces: Vec<_> = start(&pipeline, peak_job(recording.clone())).collect();
        let error = pieces.pop().unwrap().err().expect("the last result is the error");
        assert!(error.to_string().contains(cause), "{fault:?}: {error}");
        let mut picture = Picture::default();
        pieces.into_iter().for_each(|piece| picture.add(piece.unwrap()));
        assert!(want.columns.starts_with(&picture.columns), "{fault:?}");
        assert_eq!(pipeline.in_force().backend, Backend::Cuda);
    }
}

#[test]
fn a_panic_in_one_block_ends_its_job_and_spares_the_next() {
    let recording = stereo_noise(20_000);
    let (pipeline, _) = rogue::pipeline(&settings(Backend::Cuda, 2, 500), Fault::PanicAtBlock(5));
    assert!(start(&pipeline, peak_job(recording.clone())).any(|piece| piece.is_err()));
    assert!(Picture::of(&pipeline, peak_job(recording.clone())) == undisturbed(Backend::Cpu, &recording));
}
