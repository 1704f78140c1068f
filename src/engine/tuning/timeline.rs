//! Consecutive blocks as bars on a lane for each stream.

use std::ops::Range;
use std::time::Instant;

use strum::{Display, EnumIter};

use crate::backend::Phases;
use crate::pipeline::{BlockTiming, InForce};
use crate::signal::settings::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    /// From the source into a slot. On a card this happens ahead, while the stream runs another block.
    Fill,
    Upload,
    Kernel,
    Download,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub phase: Phase,
    /// From the start of the timeline.
    pub time_s: Range<f64>,
    /// Counts the timeline's blocks in the order in which they finished.
    pub block: usize,
    /// The block's input; for a download, its output.
    pub bytes: usize,
}

impl Bar {
    pub fn duration_s(&self) -> f64 {
        self.time_s.end - self.time_s.start
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// The device's place among those in force.
    pub device: usize,
    pub name: String,
    /// None is empty.
    pub bars: Vec<Bar>,
}

/// Time 0 is when a stream took the first block, so the first fills lie before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    pub devices: Vec<String>,
    pub lanes: Vec<Lane>,
    pub blocks: usize,
    /// Until the last block left its stream.
    pub duration_s: f64,
}

impl Timeline {
    pub fn of(blocks: &[BlockTiming], in_force: &InForce) -> Self {
        let mut timeline =
            Self { devices: in_force.devices.clone(), lanes: lanes(in_force), ..Self::default() };
        let Some(origin) = blocks.iter().map(|block| block.run.start).min() else { return timeline };
        let seconds = |time: Instant| (time - origin).as_secs_f64() - (origin - time).as_secs_f64();
        // A block that ran before the settings changed may have no lane.
        for block in blocks.iter().filter(|block| block.stream < in_force.streams) {
            let lane = timeline.lanes.get_mut(block.device * in_force.streams + block.stream);
            let (Some(lane), Some(Phases { upload, kernel, download })) = (lane, &block.phases) else {
                continue;
            };
            let phases = [
                (Phase::Fill, &block.fill, block.input_bytes),
                (Phase::Upload, upload, block.input_bytes),
                (Phase::Kernel, kernel, block.input_bytes),
                (Phase::Download, download, block.output_bytes),
            ];
            for (phase, time, bytes) in phases.into_iter().filter(|(_, time, _)| !time.is_empty()) {
                let time_s = seconds(time.start)..seconds(time.end);
                lane.bars.push(Bar { phase, time_s, block: timeline.blocks, bytes });
            }
            timeline.blocks += 1;
            timeline.duration_s = timeline.duration_s.max(seconds(block.run.end));
        }
        timeline
    }

    /// The bars of some phases on all of a device's lanes, by their start.
    pub fn bars(&self, device: usize, phases: &[Phase]) -> Vec<&Bar> {
        let lanes = self.lanes.iter().filter(|lane| lane.device == device);
        let mut bars: Vec<_> =
            lanes.flat_map(|lane| &lane.bars).filter(|bar| phases.contains(&bar.phase)).collect();
        bars.sort_by(|a, b| a.time_s.start.total_cmp(&b.time_s.start));
        bars
    }

    /// For how long at least one of a device's lanes was in one of these phases.
    pub fn covered_s(&self, device: usize, phases: &[Phase]) -> f64 {
        let (mut covered_s, mut reached_s) = (0.0, f64::MIN);
        for Bar { time_s, .. } in self.bars(device, phases) {
            covered_s += (time_s.end - time_s.start.max(reached_s)).max(0.0);
            reached_s = reached_s.max(time_s.end);
        }
        covered_s
    }
}

fn lanes(in_force: &InForce) -> Vec<Lane> {
    let name = |device: usize, stream: usize| match (in_force.backend, in_force.devices.len()) {
        (Backend::Cuda, 1) => format!("stream {stream}"),
        (Backend::Cuda, _) => format!("GPU {device} stream {stream}"),
        _ => format!("worker {stream}"),
    };
    itertools::iproduct!(0..in_force.devices.len(), 0..in_force.streams)
        .map(|(device, stream)| Lane { device, name: name(device, stream), bars: Vec::new() })
        .collect()
}
