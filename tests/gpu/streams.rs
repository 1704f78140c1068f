//! Fetch paths, launch sizes, several contexts, and the timing of phases.

use itertools::iproduct;
use strum::IntoEnumIterator;
use texscope::pipeline::Workload;
use texscope::signal::settings::{Fetch, ThreadsPerBlock};

use super::*;

#[test]
#[ignore = "needs an NVIDIA card"]
fn no_fetch_path_or_launch_size_changes_a_bit() {
    let card = card();
    for (format, channels, fft) in [("s16", 1, 128), ("cf32", 2, 1024), ("s24", 1, 8192), ("s16", 1, 1 << 16)]
    {
        let job = job(&rising_noise(format, channels, 200_000), fft, 6);
        let want = peaks(&pipeline(&card, &settings(1, 1 << 20)), &job);
        for (fetch, threads) in iproduct!(Fetch::iter(), [32, 100, 1024]) {
            let threads_per_block = Some(ThreadsPerBlock::clamped(threads));
            let pipeline =
                pipeline(&card, &PipelineSettings { fetch, threads_per_block, ..settings(3, 70_001) });
            assert!(peaks(&pipeline, &job) == want, "{format}, {fft}, {fetch}, {threads}");
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_kernel_takes_the_nearest_launch_size_that_it_can_and_reports_it() {
    let (card, recording) =
        (card_within(Capacity { shared_bytes: 48 << 10, ..Capacity::ALL }), rising_noise("s16", 1, 20_000));
    for (fft, asked, taken) in [(2048, 32, 32), (2048, 100, 96), (2048, 1024, 160), (8192, 32, 128)] {
        let threads_per_block = Some(ThreadsPerBlock::clamped(asked));
        let pipeline = pipeline(&card, &PipelineSettings { threads_per_block, ..settings(1, 1 << 16) });
        peaks(&pipeline, &job(&recording, fft, 1));
        assert_eq!(pipeline.in_force().threads_per_block, Some(taken), "{fft}, {asked}");
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn two_contexts_share_one_job() {
    let job = job(&rising_noise("s16", 2, 1_000_000), 512, 9);
    let both =
        Pipeline::new(&PipelineSettings { gpus: vec![0, 0], ..settings(2, 9000) }, Workload::Open).unwrap();
    let want = peaks(&pipeline(&card(), &settings(1, 1 << 20)), &job);
    let watch = both.watch(true);
    assert!(peaks(&both, &job) == want);
    let blocks = watch.take().detailed;
    assert!([0, 1].iter().all(|&device| blocks.iter().any(|block| block.device == device)));
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn phases_follow_one_another_inside_their_block() {
    /// The two clocks are matched by waiting for an event, which a busy machine may delay.
    const SLACK: std::time::Duration = std::time::Duration::from_millis(50);
    let (card, job) = (card(), job(&rising_noise("s16", 1, 3 << 20), 2048, 4));
    for fetch in Fetch::iter() {
        let pipeline = pipeline(&card, &PipelineSettings { fetch, ..settings(2, (1 << 20) + 1) });
        let watch = pipeline.watch(true);
        peaks(&pipeline, &job);
        let blocks = watch.take().detailed;
        assert!(blocks.len() >= 3);
        for block in blocks {
            let phases = block.phases.unwrap();
            assert_eq!(phases.upload.is_empty(), fetch == Fetch::ZeroCopy);
            assert!(!phases.kernel.is_empty() && !phases.download.is_empty());
            assert!(phases.upload.end <= phases.kernel.start && phases.kernel.end <= phases.download.start);
            assert!(
                block.run.start <= phases.upload.start + SLACK
                    && phases.download.end <= block.run.end + SLACK
            );
        }
    }
}

#[test]
fn a_card_that_is_not_there_is_refused_with_the_reason() {
    let why = cuda::open(999).err().unwrap().to_string();
    assert!(why.starts_with("CUDA is not available: "), "{why}");
    assert_eq!(why.contains("card 999"), cuda::gpus().is_ok(), "{why}");
}

#[test]
#[ignore = "needs an NVIDIA driver"]
fn a_driver_with_no_card_says_so() {
    let folder = common::program::Folder::new();
    let mut command = folder.command("bench --backend cuda");
    let output = command.env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no NVIDIA card was found"));
}
