//! Recordings that stay on the card.

use std::sync::atomic::{AtomicUsize, Ordering};

use strum::IntoEnumIterator;
use texscope::signal::settings::Fetch;
use texscope::source::{Extent, Info};

use super::*;

struct Counted {
    recording: Arc<dyn Recording>,
    reads: AtomicUsize,
}

impl Recording for Counted {
    fn info(&self) -> &Info {
        self.recording.info()
    }

    fn extent(&self) -> Extent {
        self.recording.extent()
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> anyhow::Result<()> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        self.recording.read_at(first, into)
    }
}

impl Counted {
    fn noise(format: &str, samples: usize) -> Arc<Self> {
        Arc::new(Self { recording: rising_noise(format, 1, samples), reads: AtomicUsize::new(0) })
    }

    /// Runs a job that asks to be kept, checks it, and tells whether it had to read any sample.
    fn is_read(self: &Arc<Self>, pipeline: &Pipeline, span: std::ops::Range<u64>, fft: usize) -> bool {
        let plain = Job { span, ..job(&self.recording, fft, 7) };
        let kept = Job { recording: self.clone(), keep_on_card: true, ..plain.clone() };
        assert!(peaks(pipeline, &kept) == peaks(pipeline, &plain));
        self.reads.swap(0, Ordering::Relaxed) > 0
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn what_was_read_once_is_not_read_again_for_other_settings() {
    let card = card();
    for (fetch, format) in Fetch::iter().zip(["s16", "s24", "cu8"]) {
        let noise = Counted::noise(format, 300_001);
        let pipeline = pipeline(&card, &PipelineSettings { fetch, ..settings(3, 20_000) });
        assert!(noise.is_read(&pipeline, 0..100_000, 256));
        assert!(!noise.is_read(&pipeline, 5000..90_000, 1024));
        assert!(noise.is_read(&pipeline, 0..ENDLESS, 256), "only the start was kept");
        pipeline.configure(&PipelineSettings { fetch, ..settings(2, 33_333) }).unwrap();
        assert!(!noise.is_read(&pipeline, 0..ENDLESS, 4096));
    }
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn a_recording_gives_way_to_a_newer_one_and_one_too_large_is_not_kept() {
    let pipeline =
        pipeline(&card_within(Capacity { memory_bytes: 3 << 20, ..Capacity::ALL }), &settings(1, 20_000));
    let [first, second, huge] = [500_000, 500_001, 900_000].map(|samples| Counted::noise("f32", samples));
    let is_read = |noise: &Arc<Counted>| noise.is_read(&pipeline, 0..50_000, 256);
    let reads = [&first, &first, &huge, &huge, &first, &second, &second, &first].map(is_read);
    assert_eq!(reads, [true, false, true, true, false, true, false, true]);
}
