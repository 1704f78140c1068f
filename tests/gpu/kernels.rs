//! The committed PTX, and each way through the transform.

use std::process::Command;

use itertools::iproduct;
use texscope::backend::Work;
use texscope::dsp::transform::Histogram;

use super::*;

const DESKTOP: Capacity = Capacity { shared_bytes: 48 << 10, ..Capacity::ALL };

#[test]
fn the_committed_ptx_was_made_from_the_present_sources() {
    let mut command = Command::new("sh");
    command.args(["-c", "sha256sum kernels/*.cu* scripts/ptx | diff - kernels/ptx/sources.sha256"]);
    let output = command.env("LC_ALL", "C").output().unwrap();
    assert!(output.status.success(), "run scripts/ptx:\n{}", String::from_utf8_lossy(&output.stdout));
}

/// Such a card keeps no tiles, splits from 16384 real points on, and splits the largest frames twice.
#[test]
#[ignore = "needs an NVIDIA card"]
fn every_size_is_right_with_48_kb_of_shared_memory() {
    let pipeline = pipeline(&card_within(DESKTOP), &settings(2, 1 << 20));
    for (bits, format) in iproduct!(4..=20, ["s16", "cs16"]) {
        let job = job(&rising_noise(format, 1, (1 << bits) + 999), 1 << bits, 3);
        assert_matches_the_cpu(&pipeline, &job, &format!("{format}, 2^{bits}"));
    }
}

/// Only a large block has pieces of many frames, which share tiles and are folded.
#[test]
#[ignore = "needs an NVIDIA card"]
fn long_columns_of_large_blocks_are_right() {
    let (card, samples) = (card(), 6_000_000);
    let shapes = [
        ("s16", 1, 16),
        ("u8", 2, 256),
        ("s16", 1, 2048),
        ("cs16", 1, 4096),
        ("s24", 3, 8192),
        ("s16", 1, 1 << 17),
    ];
    for (format, channels, fft) in shapes {
        let recording = rising_noise(format, channels, samples / channels);
        let (large, small) = (pipeline(&card, &settings(2, 1 << 24)), pipeline(&card, &settings(3, 100_000)));
        for frames in [37, 5000] {
            let job = job(&recording, fft, frames);
            assert_matches_the_cpu(&large, &job, &format!("{format}, {fft}, {frames}"));
            assert!(peaks(&large, &job) == peaks(&small, &job), "{format}, {fft}, {frames}");
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn split_frames_go_through_a_small_card_in_batches() {
    let pipeline =
        pipeline(&card_within(Capacity { memory_bytes: 64 << 20, ..DESKTOP }), &settings(1, 1 << 19));
    assert_matches_the_cpu(&pipeline, &job(&rising_noise("s16", 2, 600_000), 1 << 15, 11), "batches");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn persistence_counts_as_the_cpu_does_at_any_size() {
    let card = card_within(Capacity { memory_bytes: 1 << 30, ..DESKTOP });
    for (format, fft) in iproduct!(["s16", "cf32"], [1024, 1 << 15, 1 << 20]) {
        let recording = rising_noise(format, 1, 2 * fft + 100_000);
        let (bins, job) = (recording.info().layout.bins(fft), job(&recording, fft, 1));
        let Work::Spectra { transform, .. } = job.work.clone() else { unreachable!() };
        let column_of_bin = (0..bins).map(|bin| (bin * 300 / bins) as u16).collect();
        let histogram =
            Arc::new(Histogram { low_db: -100.0, high_db: -30.0, rows: 70, columns: 300, column_of_bin });
        let job = Job { work: Work::Persistence { transform, histogram }, columns: None, ..job };
        let [got, want] = [card.clone(), cpu::open()].map(|device| {
            let blocks = pipeline(&device, &settings(2, 1 << 20))
                .start(job.clone(), |done| done.values::<u32>().to_vec());
            let add = |total: Vec<u32>, more: Vec<u32>| total.iter().zip(more).map(|(a, b)| a + b).collect();
            blocks.unwrap().map(Result::unwrap).reduce(add).unwrap()
        });
        let moved: u32 = got.iter().zip(&want).map(|(got, &want)| got.abs_diff(want)).sum();
        assert!(1000 * moved < want.iter().sum(), "{format}, {fft}: {moved} counts differ");
    }
}
