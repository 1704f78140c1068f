//! `texscope notes`: list the notes of a recording, and exchange them with other programs.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::flags::Input;
use super::{Outcome, terminal};
use crate::engine::notes::{self, Change, Note, Notebook};
use crate::signal::units::format_hz;
use crate::source::{self, Purpose};

#[derive(clap::Args)]
pub struct Arguments {
    /// Add the labels in a file of Audacity's, or the annotations in SigMF metadata
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Write the notes as Audacity labels (.txt) or SigMF annotations (.sigmf-meta)
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    output: terminal::Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Serialize)]
struct Report {
    notes: Vec<Entry>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    start_s: f64,
    end_s: f64,
    low_hz: Option<f64>,
    high_hz: Option<f64>,
    label: String,
    comment: String,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let recording = source::open(&arguments.input.input, &arguments.input.options, Purpose::Command)?;
    let info = recording.info();
    let notebook =
        Notebook::of(info).with_context(|| format!("{} is no file, so it has no notes", info.name))?;
    terminal::on_interrupt(Duration::ZERO)?;
    let notes = match &arguments.import {
        Some(path) => {
            notebook.apply(&notes::import(path, info)?.into_iter().map(Change::Put).collect::<Vec<_>>())?
        }
        None => notebook.read(),
    };
    if let Some(path) = &arguments.export {
        notes::export(path, &notes.all, info)?;
    }
    let entry = |note: Note| Entry {
        start_s: note.samples.start as f64 / info.rate_hz,
        end_s: note.samples.end as f64 / info.rate_hz,
        low_hz: note.band.map(|band| band.low_hz),
        high_hz: note.band.map(|band| band.high_hz),
        label: note.label,
        comment: note.comment,
    };
    let report =
        Report { notes: notes.all.into_iter().map(entry).collect(), warnings: Vec::from_iter(notes.warning) };
    terminal::warn(&report.warnings);
    arguments.output.print(&report, text)?;
    Ok(Outcome::Done)
}

fn text(report: &Report) -> String {
    if report.notes.is_empty() {
        return "No notes.".into();
    }
    let mut rows = vec![["Start", "End", "From", "To", "Label", "Comment"].map(String::from)];
    rows.extend(report.notes.iter().map(|note| {
        let [start, end] = [note.start_s, note.end_s].map(|seconds| format!("{seconds:.6} s"));
        let [low, high] =
            [note.low_hz, note.high_hz].map(|hz| hz.map(|hz| format_hz(hz, 1.0)).unwrap_or_default());
        let [label, comment] = [&note.label, &note.comment].map(|text| text.replace(['\n', '\t'], " "));
        [start, end, low, high, label, comment]
    }));
    terminal::table(&rows)
}
