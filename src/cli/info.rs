//! `texscope info`: what an input holds.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::flags::Input;
use super::{Outcome, terminal};
use crate::engine::input_report::InputReport;
use crate::engine::span;
use crate::source::{self, ENDLESS, Purpose, Recording};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: terminal::Format,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let recording = source::open(&arguments.input.input, &arguments.input.options, Purpose::Command)?;
    let samples = count_samples(&recording)?;
    let report = InputReport::of(&*recording, samples);
    terminal::warn(&report.warnings);
    arguments.output.print(&report, |report| {
        let mut rows = report.rows();
        rows.extend(report.details.iter().map(|(name, value)| [name.clone(), value.clone()]));
        terminal::table(&rows)
    })?;
    Ok(Outcome::Done)
}

/// The length by the header. Only a file whose header doesn't tell is read through.
fn count_samples(recording: &Arc<dyn Recording>) -> Result<Option<u64>> {
    const PATIENCE: Duration = Duration::from_millis(5);
    let info = recording.info();
    if info.endless || info.live || info.expected_samples.is_some() {
        return Ok(info.expected_samples);
    }
    let hold = recording.hold(0);
    while recording.extent().is_growing() {
        hold.advance(recording.extent().samples.end);
        recording.wait(ENDLESS, PATIENCE);
    }
    Ok(Some(span::known_part(&**recording, &(0..ENDLESS))?.end))
}
