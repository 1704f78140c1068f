//! Every sample lands in one block, and blocks arrive in order, however they are cut and whenever they end.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::common::{reference, signals};
use super::rogue::{self, Fault};
use super::*;

#[test]
fn columns_across_block_boundaries_match_the_plain_dft() {
    let (recording, exact) = signals::recording("s16", 1, &signals::noise(2, 2000, 0.2));
    let picture = Picture::of(&pipeline(Backend::Cpu, 3, 333), peak_job(recording));
    assert_eq!((picture.samples, picture.frames), (2000, 2000 / HOP as u64 + 1));
    let frames: Vec<_> = (0..=2000 / HOP)
        .map(|frame| reference::frame_power(&exact[0], false, &reference::hann(FFT), frame * HOP))
        .collect();
    assert_eq!(picture.columns.len(), frames.chunks(COLUMN_FRAMES).len());
    for (column, frames) in picture.columns.iter().zip(frames.chunks(COLUMN_FRAMES)) {
        let peak = |bin: usize| frames.iter().map(|frame| frame[bin]).fold(0.0, f64::max);
        reference::assert_powers_match(column, &(0..=FFT / 2).map(peak).collect::<Vec<_>>(), "a column");
    }
}

#[test]
fn any_length_and_any_split_give_the_same_bits() {
    let mut rng = fastrand::Rng::with_seed(3);
    let random: Vec<usize> = (0..20).map(|_| rng.usize(1..9000)).collect();
    for samples in [1, 49, 50, 51, 127, 128, 350, 700, 1024].into_iter().chain(random) {
        let recording = stereo_noise(samples);
        let want = undisturbed(Backend::Cpu, &recording);
        assert_eq!((want.samples, want.frames), (samples as u64, (samples / HOP + 1) as u64));
        let (streams, block_size) = (rng.usize(1..6), rng.usize(64..1500));
        let got = Picture::of(&pipeline(Backend::Cpu, streams, block_size), peak_job(recording));
        assert!(got == want, "{samples} samples, {streams} streams, blocks of {block_size}");
    }
}

#[test]
fn results_come_in_order_from_streams_that_read_late_and_end_out_of_order() {
    let recording = stereo_noise(100_000);
    let (pipeline, log) = rogue::pipeline(&settings(Backend::Cuda, 4, 500), Fault::None);
    assert!(Picture::of(&pipeline, peak_job(recording.clone())) == undisturbed(Backend::Cpu, &recording));
    assert!(log.overtaken.load(SeqCst) > 0);
    assert!(log.buffers.load(SeqCst) <= 2 * pipeline.counters().slots, "a slot's buffers are made once");
}

#[test]
fn a_reader_that_stalls_holds_up_no_other_job_and_few_blocks_run_ahead_of_it() {
    let (pipeline, recording) = (pipeline(Backend::Cpu, 2, 100), stereo_noise(50_000));
    let stalled = start(&pipeline, peak_job(recording.clone()));
    let want = Picture::of(&pipeline, peak_job(recording));
    assert!((500..520).contains(&pipeline.counters().blocks));
    let mut picture = Picture::default();
    stalled.for_each(|piece| picture.add(piece.unwrap()));
    assert!(picture == want);
}

#[test]
fn dropping_a_job_cancels_it_and_frees_its_slots() {
    let (pipeline, log) = rogue::pipeline(&settings(Backend::Cuda, 4, 64), Fault::None);
    assert_eq!(start(&pipeline, peak_job(stereo_noise(100_000))).take(3).count(), 3);
    while pipeline.counters().slots_in_use > 0 {
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(log.started.load(SeqCst) < 100);
}
