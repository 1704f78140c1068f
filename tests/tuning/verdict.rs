use std::sync::Arc;
use std::time::Duration;

use texscope::engine::tuning::{Limit, Load, LoadWork, Reading, Verdict};
use texscope::pipeline::{Pipeline, Workload};
use texscope::signal::settings::{Analysis, Backend, BlockSize, Hop, PipelineSettings};
use texscope::source::{Extent, Info, Recording};

use crate::common::signals;
use crate::model_card::{self, Costs};

fn verdict(pipeline: &Pipeline, load: &Load) -> Verdict {
    Reading::of(pipeline, &model_card::timings(pipeline, load, 20)).unwrap().verdict
}

fn on_card(costs: Costs, streams: usize) -> Verdict {
    verdict(&model_card::pipeline(costs, streams), &model_card::load())
}

fn cpu(block_size: usize) -> Pipeline {
    let block_size = Some(BlockSize::clamped(block_size));
    let settings = PipelineSettings { backend: Backend::Cpu, block_size, ..model_card::settings(1) };
    Pipeline::new(&settings, Workload::Open).unwrap()
}

struct SlowDisk(Arc<dyn Recording>);

impl Recording for SlowDisk {
    fn info(&self) -> &Info {
        self.0.info()
    }

    fn extent(&self) -> Extent {
        self.0.extent()
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> anyhow::Result<()> {
        std::thread::sleep(Duration::from_millis(15));
        self.0.read_at(first, into)
    }
}

fn slow_file() -> Load {
    let (recording, _) = signals::recording("s16", 1, &signals::noise(1, 100_000, 0.1));
    Load::of(Arc::new(SlowDisk(recording)), 0..100_000, LoadWork::Fft, &Analysis::default()).unwrap()
}

#[test]
fn a_slow_link_is_named_although_kernels_run_beside_it() {
    let verdict = on_card(Costs { upload_ms: 20, kernel_ms: 5, ..Costs::default() }, 4);
    assert_eq!(verdict.limit, Limit::Link, "{verdict:?}");
    assert!(verdict.shares.link > 0.7 && verdict.shares.kernel < 0.7, "{verdict:?}");
}

#[test]
fn a_slow_kernel_is_named() {
    let verdict = on_card(Costs { upload_ms: 5, kernel_ms: 20, ..Costs::default() }, 4);
    assert_eq!(verdict.limit, Limit::Kernel, "{verdict:?}");
}

#[test]
fn one_stream_that_takes_turns_is_told_to_add_streams() {
    let verdict = on_card(Costs { upload_ms: 25, kernel_ms: 12, ..Costs::default() }, 1);
    assert_eq!(verdict.limit, Limit::Link, "{verdict:?}");
    assert!(verdict.advice.contains("more streams"), "{verdict:?}");
}

#[test]
fn slow_launches_call_for_larger_blocks() {
    let verdict = on_card(Costs { launch_ms: 20, ..Costs::default() }, 1);
    assert_eq!(verdict.limit, Limit::Overhead, "{verdict:?}");
    assert!(verdict.advice.contains("larger blocks"), "{verdict:?}");
}

#[test]
fn a_slow_disk_is_named_on_both_back_ends() {
    for pipeline in [model_card::pipeline(Costs::default(), 2), cpu(4096)] {
        let verdict = verdict(&pipeline, &slow_file());
        assert_eq!(verdict.limit, Limit::Source, "{verdict:?}");
    }
}

#[test]
fn a_ring_that_mostly_stands_empty_waits_for_its_source() {
    let pipeline = model_card::pipeline(Costs { kernel_ms: 1, ..Costs::default() }, 1);
    let watch = pipeline.watch(true);
    model_card::timings(&pipeline, &model_card::load(), 2);
    std::thread::sleep(Duration::from_secs(1));
    let reading = Reading::of(&pipeline, &watch.take()).unwrap();
    assert_eq!(reading.verdict.limit, Limit::Source, "{reading:?}");
    assert!(reading.figures.occupancy < 0.2);
}

#[test]
fn dense_frames_on_the_cpu_are_limited_by_the_kernel() {
    let analysis = Analysis { hop: Some(Hop::clamped(4)), ..Analysis::default() };
    let load = Load::generated(&Default::default(), LoadWork::Fft, &analysis).unwrap();
    let verdict = verdict(&cpu(32768), &load);
    assert_eq!(verdict.limit, Limit::Kernel, "{verdict:?}");
}

#[test]
fn a_stretch_without_blocks_has_no_reading() {
    let pipeline = cpu(4096);
    assert!(Reading::of(&pipeline, &pipeline.watch(true).take()).is_none());
}
