use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use texscope::engine::tuning::Monitor;
use texscope::pipeline::Pipeline;

use crate::model_card::{self, Card, Costs};

/// Runs a load until the monitor has one more point.
fn add_point(monitor: &mut Monitor, pipeline: &Pipeline, streams: &str, dropped: u64) {
    let points = monitor.points().len();
    for block in model_card::load().start(pipeline).unwrap() {
        block.unwrap();
        monitor.poll(pipeline, vec!["model card".into(), streams.into()], dropped);
        if monitor.points().len() > points {
            return;
        }
    }
}

#[test]
fn a_change_is_marked_and_the_steady_figures_are_of_the_new_setting_alone() {
    let pipeline = model_card::pipeline(Costs { launch_ms: 30, ..Costs::default() }, 1);
    let mut monitor = Monitor::default();
    add_point(&mut monitor, &pipeline, "1 stream", 5);
    add_point(&mut monitor, &pipeline, "1 stream", 12);
    let (_, one) = monitor.steady().unwrap();
    pipeline.configure(&model_card::settings(8)).unwrap();
    add_point(&mut monitor, &pipeline, "8 streams", 12);

    let changes = monitor.points().iter().tuple_windows().map(|(before, point)| point.change_from(before));
    assert_eq!(changes.collect_vec(), [None, Some("8 streams".into())]);
    let drops = monitor.points().iter().map(|point| point.figures.dropped_per_second > 0.0);
    assert_eq!(drops.collect_vec(), [false, true, false]);
    let (setting, eight) = monitor.steady().unwrap();
    assert_eq!(setting, ["model card", "8 streams"]);
    assert!(eight.samples_per_second > 2.0 * one.samples_per_second, "{one:?} {eight:?}");
}

#[test]
fn nothing_is_timed_while_the_monitor_rests() {
    let (card, mut monitor) = (Card::default(), Monitor::default());
    let pipeline = card.pipeline(1);
    let timed_blocks = || {
        let before = card.timed_blocks.load(Relaxed);
        model_card::load().start(&pipeline).unwrap().take(20).for_each(Result::unwrap);
        // Rebuilding the streams waits for the blocks in flight.
        pipeline.configure(&model_card::settings(1)).unwrap();
        card.timed_blocks.load(Relaxed) - before
    };
    assert_eq!(timed_blocks(), 0);
    monitor.poll(&pipeline, Vec::new(), 0);
    assert!(timed_blocks() >= 20);
    monitor.rest();
    assert_eq!(timed_blocks(), 0);
}
