//! The ways in which streams, textures and pinned memory usually go wrong without any error.

use itertools::iproduct;
use strum::IntoEnumIterator;
use texscope::backend::{Block, Error, Feed, Shape, Slot, StreamOptions, Task, Work};
use texscope::signal::settings::Fetch;
use texscope::source::{Extent, Info};

use super::*;

/// If they shared or rebound one, a stream would read the block, or the format, of another.
#[test]
#[ignore = "needs an NVIDIA card"]
fn streams_that_run_different_jobs_at_once_keep_their_own_textures() {
    let pipeline = pipeline(&card(), &settings(16, 3000));
    std::thread::scope(|scope| {
        for (format, fft) in iproduct!(["s16", "cs16", "f32", "u8"], [256, 2048]) {
            let pipeline = &pipeline;
            scope.spawn(move || {
                assert_matches_the_cpu(pipeline, &job(&rising_noise(format, 1, 300_000), fft, 4), format)
            });
        }
    });
}

/// With the recording's index, only the first block would be inside its texture, and the rest would read 0.
#[test]
#[ignore = "needs an NVIDIA card"]
fn indices_count_from_the_streams_own_buffer_even_far_into_a_recording() {
    let (bytes, _) = common::signals::store("s16", &common::signals::noise(1, 50_001, 0.2));
    let info = rising_noise("s16", 1, 1).info().clone();
    let recording: Arc<dyn Recording> =
        Arc::new(texscope::source::InMemory::new(info, bytes).repeated(1 << 50));
    let (card, far) = (card(), (1 << 40) + 12_345);
    let near_job = job(&recording, 1024, 3);
    let columns = Columns::every(far, 3 * 257);
    let job = Job { span: far..far + 200_000, ..near_job.with_columns(columns) };
    for fetch in Fetch::iter() {
        assert_matches_the_cpu(
            &pipeline(&card, &PipelineSettings { fetch, ..settings(4, 5000) }),
            &job,
            "far",
        );
    }
}

/// Spoils each slot and dawdles before it fills it.
struct Slow(Arc<dyn Recording>);

impl Recording for Slow {
    fn info(&self) -> &Info {
        self.0.info()
    }

    fn extent(&self) -> Extent {
        self.0.extent()
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> anyhow::Result<()> {
        into.fill(0x7F);
        std::thread::sleep(std::time::Duration::from_micros(first % 997));
        self.0.read_at(first, into)
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_slot_is_read_only_after_it_is_filled_and_before_it_is_filled_again() {
    let (card, recording): (_, Arc<dyn Recording>) =
        (card(), Arc::new(Slow(rising_noise("s16", 1, 400_000))));
    for fetch in Fetch::iter() {
        let pipeline = pipeline(&card, &PipelineSettings { fetch, ..settings(6, 4000) });
        assert_matches_the_cpu(&pipeline, &job(&recording, 512, 2), &fetch.to_string());
    }
}

/// Under compute-sanitizer this also shows a read past the end.
#[test]
#[ignore = "needs an NVIDIA card"]
fn blocks_of_awkward_sizes_stay_inside_their_buffers() {
    let card = card();
    for (fetch, format, block_size) in iproduct!(Fetch::iter(), ["s16", "s24", "cu8"], [64, 1951, 1952, 1953])
    {
        let pipeline = pipeline(&card, &PipelineSettings { fetch, ..settings(1, block_size) });
        assert_matches_the_cpu(&pipeline, &job(&rising_noise(format, 1, 7001), 64, 1), format);
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_block_larger_than_its_slot_is_never_copied() {
    let (card, layout) = (card(), rising_noise("s16", 1, 1).info().layout);
    let block = Block { samples: 1 << 20, valid: 0..1 << 20, ..Block::default() };
    let largest = Shape { layout, work: &Work::Copy, samples: block.samples, frames: 0, runs: 0, cells: 0 };
    let task = Task { block: &block, largest, feed: &Feed::Slot(None), timed: false, repeats: 1 };
    let mut stream = card.stream(StreamOptions::default()).unwrap();
    let slot = |device: &dyn Device, bytes| Slot {
        input: device.memory(bytes).unwrap(),
        output: device.memory(0).unwrap(),
    };
    let mut run =
        |mut slot| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stream.run(&task, &mut slot)));
    assert!(run(slot(&*card, 1000)).is_err());
    assert!(matches!(run(slot(&*cpu::open(), 2 << 20)), Ok(Err(Error::Failed(_)))), "that slot isn't pinned");
    assert!(matches!(run(slot(&*card, 2 << 20)), Ok(Ok(_))));
}

/// Read as floats, small integers would be nearly 0 and negative ones NaN. A normalised read would clip -32768.
#[test]
#[ignore = "needs an NVIDIA card"]
fn integer_texels_are_read_as_integers() {
    let pipeline = pipeline(&card(), &settings(1, 1024));
    for (format, step) in [("s8", 2f64.powi(-7)), ("s16", 2f64.powi(-15)), ("s32", 2f64.powi(-31))] {
        for level in [-1.0, -step, step] {
            let recording = common::signals::recording(format, 1, &[level; 4096]).0;
            let power = f64::from(peaks(&pipeline, &job(&recording, 256, 1))[30][0]);
            common::reference::assert_near(power / (level * level), 1.0, 2e-6);
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_block_past_the_texture_limit_is_refused_and_an_automatic_one_shrinks() {
    let card = card_within(Capacity { texture_bytes: 1 << 16, ..Capacity::ALL });
    let job = job(&rising_noise("s16", 1, 200_000), 1024, 5);
    let refusal =
        format!("{:#}", try_spectra(&pipeline(&card, &settings(2, 1 << 15)), job.clone()).unwrap_err());
    assert!(refusal.contains("--block-size 32768") && refusal.contains("texture"), "{refusal}");
    let automatic = pipeline(&card, &PipelineSettings { block_size: None, ..settings(2, 0) });
    assert_matches_the_cpu(&automatic, &job, "shrunk");
    assert_eq!(automatic.in_force().block_size, Some(1 << 14));
}
