//! The figures of a pass, as `analyze` prints them and `check --expect` tests them.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::analysis::Analysed;
use super::input_report::InputReport;
use super::measure::Measured;
use super::pass::Pass;
use super::span;
use crate::signal::settings::{Analysis, Backend, Fetch, Window, Zoom};

#[derive(Serialize)]
pub struct Report {
    pub input: InputReport,
    pub warnings: Vec<String>,
    pub dropped_samples: u64,
    pub analysis: InForce,
    pub channels: Vec<Channel>,
    #[serde(flatten)]
    pub measured: Map<String, Value>,
}

/// The settings that the pass really ran with.
#[derive(Serialize)]
pub struct InForce {
    pub backend: Backend,
    pub devices: Vec<String>,
    pub streams: usize,
    pub block_size: usize,
    pub blocks: u64,
    pub threads_per_block: Option<usize>,
    pub fetch: Option<Fetch>,
    pub fft: usize,
    pub hop: usize,
    pub window: Window,
    pub zoom: Option<Zoom>,
    /// Of the samples that were transformed: after the zoom, if there is one.
    pub sample_rate: f64,
}

#[derive(Serialize)]
pub struct Channel {
    pub peak_dbfs: f64,
    pub rms_dbfs: f64,
    pub nonfinite: u32,
    #[serde(flatten)]
    pub measured: Map<String, Value>,
}

impl Report {
    pub fn new(pass: &Pass, analysis: &Analysis, analysed: &Analysed, measured: &Measured) -> Result<Self> {
        let (covered, recording, ran) = (pass.covered()?, &*pass.input.recording, pass.pipeline.in_force());
        let channels =
            analysed.levels.iter().zip(&measured.channels).zip(0..).map(|((levels, measured), index)| {
                Channel {
                    peak_dbfs: levels.peak_dbfs(),
                    rms_dbfs: levels.rms_dbfs(analysed.samples),
                    nonfinite: levels.nonfinite.saturating_add(pass.signal.recording.nonfinite(index)),
                    measured: measured.json(),
                }
            });
        let mut report = Self {
            input: InputReport::of(recording, covered.end - covered.start),
            warnings: recording.warnings(),
            dropped_samples: span::dropped_samples(recording, &covered),
            channels: channels.collect(),
            measured: measured.json(),
            analysis: InForce {
                backend: ran.backend,
                devices: ran.devices,
                streams: ran.streams,
                block_size: analysed.block_size,
                blocks: analysed.blocks,
                threads_per_block: ran.threads_per_block,
                fetch: ran.fetch,
                fft: analysis.fft.get(),
                hop: analysis.hop_samples(),
                window: analysis.window,
                zoom: analysis.zoom,
                sample_rate: pass.signal.recording.info().rate_hz,
            },
        };
        report.warn_of_losses();
        report.warnings.extend(analysis.warning());
        report.warnings.extend(measured.events.as_ref().and_then(|found| found.warning.clone()));
        Ok(report)
    }

    fn warn_of_losses(&mut self) {
        let nonfinite: u64 = self.channels.iter().map(|channel| u64::from(channel.nonfinite)).sum();
        if nonfinite > 0 {
            self.warnings
                .push(format!("{nonfinite} value(s) were NaN, infinite or above 1e12, and count as 0"));
        }
        // A recording that knows why it has gaps says so itself.
        if self.dropped_samples > 0 && self.input.warnings.is_empty() {
            self.warnings.push(format!("{} samples were lost, and count as silence", self.dropped_samples));
        }
    }
}
