//! `texscope devices`: sound inputs, sound outputs and GPUs.

use anyhow::Result;
use serde::Serialize;

use super::Outcome;
use super::terminal::{Format, table};
use crate::backend::cuda::{self, Gpu};
use crate::signal::units::format_bytes;
use crate::source::audio::{self, Device, Devices};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    gpus: Vec<Gpu>,
    /// Why no GPU can be used.
    gpu_error: Option<String>,
    #[serde(flatten)]
    audio: Devices,
    /// Why the sound devices can't be listed.
    audio_error: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let (gpus, audio) = (cuda::gpus(), audio::devices());
    let report = Report {
        gpu_error: gpus.as_ref().err().map(ToString::to_string),
        gpus: gpus.unwrap_or_default(),
        audio_error: audio.as_ref().err().map(|error| format!("{error:#}")),
        audio: audio.unwrap_or_default(),
    };
    arguments.format.print(&report, text)?;
    Ok(Outcome::Done)
}

fn text(report: &Report) -> String {
    let sound = |prefix: &str, devices: &[Device]| {
        devices
            .iter()
            .map(|device| vec![format!("{prefix}{}", device.name), device.description.clone()])
            .collect()
    };
    let gpu = |gpu: &Gpu| vec![gpu.ordinal.to_string(), gpu.name.clone(), format_bytes(gpu.memory_bytes)];
    let sections = [
        section("Sound inputs", sound(audio::PREFIX, &report.audio.audio_inputs), &report.audio_error),
        section("Sound outputs", sound("", &report.audio.audio_outputs), &report.audio_error),
        section("GPUs", report.gpus.iter().map(gpu).collect(), &report.gpu_error),
    ];
    sections.join("\n")
}

fn section(title: &str, mut rows: Vec<Vec<String>>, error: &Option<String>) -> String {
    if rows.is_empty() {
        rows.push(vec![error.as_ref().map_or("none".into(), |why| format!("none: {why}"))]);
    }
    table(&rows).lines().fold(format!("{title}\n"), |text, line| text + "  " + line + "\n")
}
