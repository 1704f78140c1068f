//! A timeline in Chrome's trace event format, which Perfetto opens.
//!
//! A device is a process and a lane a thread. Slices of one thread must not overlap, and fills do, so they get
//! threads of their own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Bar, Phase, Timeline};
use crate::output;

const VERSION: u32 = 1;

/// Refuses a `path` that is one of `inputs`.
pub fn write(timeline: &Timeline, path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let trace = json!({
        "displayTimeUnit": "ns",
        "otherData": { "program": "texscope", "format_version": VERSION },
        "traceEvents": events(timeline),
    });
    output::write_whole(path, inputs, &serde_json::to_vec(&trace)?)
}

fn events(timeline: &Timeline) -> Vec<Value> {
    let bars = timeline.lanes.iter().flat_map(|lane| &lane.bars);
    let origin_s = bars.map(|bar| bar.time_s.start).fold(0.0, f64::min);
    // Whole nanoseconds, or rounding could make a slice end after the next one starts.
    let ns = |time_s: f64| ((time_s - origin_s) * 1e9).round();
    let (mut events, mut tid) = (Vec::new(), timeline.devices.len());
    for (device, name) in timeline.devices.iter().enumerate() {
        let pid = device + 1;
        events.push(json!({ "ph": "M", "name": "process_name", "pid": pid, "args": { "name": name } }));
        for (name, bars) in threads(timeline, device) {
            tid += 1;
            events.push(
                json!({ "ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": { "name": name } }),
            );
            events.extend(bars.into_iter().map(|bar| {
                let (start_ns, end_ns) = (ns(bar.time_s.start), ns(bar.time_s.end));
                json!({
                    "ph": "X", "name": bar.phase.to_string(), "pid": pid, "tid": tid,
                    "ts": start_ns / 1e3, "dur": (end_ns - start_ns) / 1e3,
                    "args": { "block": bar.block, "bytes": bar.bytes },
                })
            }));
        }
    }
    events
}

/// The device's streams, and then as few readers as could have done its fills.
fn threads(timeline: &Timeline, device: usize) -> Vec<(String, Vec<&Bar>)> {
    let mut readers: Vec<Vec<&Bar>> = Vec::new();
    for fill in timeline.bars(device, &[Phase::Fill]) {
        let is_free =
            |bars: &&mut Vec<&Bar>| bars.last().is_some_and(|last| last.time_s.end <= fill.time_s.start);
        match readers.iter_mut().find(is_free) {
            Some(bars) => bars.push(fill),
            None => readers.push(vec![fill]),
        }
    }
    let lanes = timeline.lanes.iter().filter(|lane| lane.device == device);
    lanes
        .map(|lane| (lane.name.clone(), lane.bars.iter().filter(|bar| bar.phase != Phase::Fill).collect()))
        .chain(readers.into_iter().enumerate().map(|(index, bars)| (format!("reader {index}"), bars)))
        .collect()
}
