use itertools::Itertools;
use serde_json::Value;
use texscope::engine::tuning::{Phase, Reading, Timeline, trace};

use crate::common::program::Folder;
use crate::model_card::{self, Costs};

fn timeline(streams: usize) -> Timeline {
    let pipeline = model_card::pipeline(Costs { upload_ms: 5, kernel_ms: 5, ..Costs::default() }, streams);
    Reading::of(&pipeline, &model_card::timings(&pipeline, &model_card::load(), 16)).unwrap().timeline
}

/// For how long an upload and a kernel ran at once.
fn overlap_s(timeline: &Timeline) -> f64 {
    let covered_s = |phases: &[Phase]| timeline.covered_s(0, phases);
    covered_s(&[Phase::Upload]) + covered_s(&[Phase::Kernel]) - covered_s(&[Phase::Upload, Phase::Kernel])
}

#[test]
fn copies_overlap_kernels_only_with_several_streams() {
    let (one, four) = (timeline(1), timeline(4));
    assert_eq!((one.lanes.len(), four.lanes.len()), (1, 4));
    assert!(four.lanes.iter().all(|lane| !lane.bars.is_empty()));
    assert!(overlap_s(&one).abs() < 1e-9);
    assert!(overlap_s(&four) > 0.01, "{}", overlap_s(&four));
}

#[test]
fn a_trace_holds_every_bar_and_no_two_slices_of_a_thread_overlap() {
    let (timeline, folder) = (timeline(3), Folder::new());
    trace::write(&timeline, &folder.path("trace.json"), &[]).unwrap();
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let slices = events.iter().filter(|event| event["ph"] == "X").collect_vec();
    assert_eq!(slices.len(), timeline.lanes.iter().map(|lane| lane.bars.len()).sum::<usize>());
    let number = |slice: &Value, key: &str| slice[key].as_f64().unwrap();
    let kernels = slices.iter().filter(|slice| slice["name"] == "kernel").collect_vec();
    assert!(
        kernels.len() >= 16 && kernels.iter().all(|slice| number(slice, "dur") >= 5000.0),
        "microseconds"
    );
    for (tid, slices) in slices.into_iter().into_group_map_by(|slice| slice["tid"].as_u64().unwrap()) {
        assert!(events.iter().any(|event| event["name"] == "thread_name" && event["tid"] == tid));
        let slices = slices.into_iter().sorted_by(|a, b| number(a, "ts").total_cmp(&number(b, "ts")));
        for (first, next) in slices.tuple_windows() {
            assert!(number(first, "ts") >= 0.0);
            assert!(number(first, "ts") + number(first, "dur") <= number(next, "ts") + 1e-6);
        }
    }
}

#[test]
fn only_a_burst_of_blocks_pays_for_phases_while_all_are_counted() {
    let pipeline = model_card::pipeline(Costs::default(), 2);
    let timings = model_card::timings(&pipeline, &model_card::load(), 1000);
    assert!(timings.blocks >= 1000 && timings.latencies.len() as u64 == timings.blocks);
    assert_eq!(timings.samples, 4096 * timings.blocks);
    assert_eq!(timings.detailed.len(), 128);
    assert!(timings.latency_quantile(0.5) <= timings.latency_quantile(0.99));
    assert_eq!(Some(&timings.latency_quantile(1.0)), timings.latencies.iter().max());
}
