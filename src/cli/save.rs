//! `texscope save`: cut a file, or record a live input.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;

use super::flags::{Input, SettingsFlags};
use super::{Outcome, terminal};
use crate::engine::notes::Notebook;
use crate::engine::pass::Stretch;
use crate::engine::save::{self, Request, Saved};
use crate::engine::{span, zoom};
use crate::output::{Container, Destination};
use crate::pipeline::{Edges, Pipeline};
use crate::signal::units::format_hz;

/// How long a recording may take to reach the disk after Ctrl-C. Cut short, it still opens.
const GRACE: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to write: NAME.wav, or NAME.sigmf-meta with NAME.sigmf-data beside it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists, once the new one is whole
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    report: terminal::Format,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingsFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    Container::of(&arguments.output)?;
    let (recording, span) = arguments.input.open(&settings.view)?;
    // A live input is recorded until Ctrl-C, but the generator would fill the disk first.
    if !recording.info().live {
        span::require_end(&*recording, &span)?;
    }
    let interrupted = terminal::on_interrupt(GRACE)?;
    let inputs = recording.info().paths.clone();
    let destination = Destination { path: arguments.output.clone(), replace: arguments.force, inputs };
    let notes = Notebook::of(recording.info()).map(|notebook| notebook.read().all).unwrap_or_default();

    let input = Stretch { recording, span };
    let signal = match settings.analysis.zoom {
        Some(band) => {
            // Saving computes and writes in turn, and waits for the slowest core each time.
            let workload = input.workload(&settings.analysis, 0.0).times(1.8);
            let pipeline = Pipeline::new(&settings.pipeline, workload)?;
            zoom::apply(&pipeline, input.clone(), band, Edges::Silence)?
        }
        None => input.clone(),
    };
    let bar = terminal::progress(span::expected_samples(&*signal.recording, &signal.span));
    let saving = save::start(Request { input, signal, destination, notes: Arc::new(notes.into()) })?;
    let saved = saving.finish(|samples| {
        bar.set_position(samples);
        !interrupted.load(Ordering::Relaxed)
    })?;
    drop(bar);
    terminal::warn(&saved.warnings);
    arguments.report.print(&saved, text)?;
    Ok(Outcome::Done)
}

fn text(saved: &Saved) -> String {
    let Saved { path, format, samples, duration_s, .. } = saved;
    let rate = format_hz(saved.sample_rate, 1e-3);
    format!("Saved {duration_s:.3} s ({samples} samples of {format} at {rate}) to {}", path.display())
}
