//! `texscope info`: what an input holds.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::flags::Input;
use super::{Outcome, terminal};
use crate::engine::input_report::InputReport;
use crate::engine::span;
use crate::source::file::origin;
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
        // The rows say which of their values are guesses.
        let is_told = |(name, from): &&(String, String)| name != origin::IQ && origin::is_guess(from);
        rows.extend(
            report
                .details
                .iter()
                .filter(|detail| !is_told(detail))
                .map(|(name, value)| [name.clone(), value.clone()]),
        );
        terminal::table(&rows)
    })?;
    Ok(Outcome::Done)
}

/// The length by the header. A compressed file is decoded if that doesn't tell, or if it is so short that the
/// exact length and a warning of any damage cost no time.
fn count_samples(recording: &Arc<dyn Recording>) -> Result<Option<u64>> {
    const PATIENCE: Duration = Duration::from_secs(1);
    const SHORT_VALUES: u64 = 1 << 24;
    let info = recording.info();
    let is_long =
        info.expected_samples.is_some_and(|samples| samples > SHORT_VALUES / info.layout.channels as u64);
    if info.endless || info.live || is_long {
        return Ok(info.expected_samples);
    }
    let _unread = recording.hold(ENDLESS);
    while recording.extent().is_growing() {
        recording.wait(ENDLESS, PATIENCE);
    }
    Ok(Some(span::known_part(&**recording, &(0..ENDLESS))?.end))
}
