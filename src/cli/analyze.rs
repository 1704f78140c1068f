//! `texscope analyze`: levels, measurements, the spectrum and the spectrogram, in one pass.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::flags::{Input, SettingsFlags};
use super::{Outcome, terminal};
use crate::dsp::transform::Transform;
use crate::engine::analysis::{self, Request, Spectrogram};
use crate::engine::measure::{self, Measured};
use crate::engine::pass::{Pass, Stretch};
use crate::engine::play::{PlayFlags, Stimulus};
use crate::engine::report::Report;
use crate::engine::span;
use crate::output::{Staged, spectrum_csv};
use crate::signal::settings::FramesPerColumn;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the spectrogram: float32 dBFS of shape (columns, channels, bins)
    #[arg(long, value_name = "FILE.npy")]
    spectrogram: Option<PathBuf>,
    /// Frames in each column of --spectrogram
    #[arg(long, value_name = "N", default_value = "1")]
    frames_per_column: FramesPerColumn,
    /// Write the mean, peak and density of each bin
    #[arg(long, value_name = "FILE.csv")]
    spectrum: Option<PathBuf>,
    #[command(flatten)]
    output: terminal::Format,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingsFlags,
    #[command(flatten)]
    play: PlayFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    let stimulus = arguments.play.start()?;
    let (recording, span) = arguments.input.open(&settings.view)?;
    terminal::on_interrupt(Duration::ZERO)?;
    let inputs = arguments.settings.inputs(recording.info());
    let stage =
        |path: &Option<PathBuf>| path.as_deref().map(|path| Staged::create(path, &inputs)).transpose();
    let (spectrogram, mut spectrum) = (stage(&arguments.spectrogram)?, stage(&arguments.spectrum)?);
    if let Some((spectrogram, spectrum)) = spectrogram.as_ref().zip(spectrum.as_ref()) {
        ensure!(!spectrogram.has_place_of(spectrum), "--spectrogram and --spectrum name the same file");
    }

    let columns = spectrogram.as_ref().map(|_| analysis::transforms_of_columns(arguments.frames_per_column));
    let transforms = columns.unwrap_or(f64::from(spectrum.is_some()))
        + measure::transforms(arguments.settings.measurements(), recording.info());
    let mut pass = Pass::begin(Stretch { recording, span }, &settings, transforms)?;
    let Stretch { recording, span } = pass.signal.clone();
    let transform = Arc::new(Transform::of(&settings.analysis));
    let (frames_per_column, reduce) = (arguments.frames_per_column, settings.analysis.reduce);
    let request = Request {
        transform: transform.clone(),
        spectrum: spectrum.is_some(),
        spectrogram: spectrogram.map(|file| Spectrogram { file, frames_per_column, reduce }),
    };
    let bar = terminal::progress(span::expected_samples(&*recording, &span));
    let measuring = measure::start(
        &pass.pipeline,
        recording.clone(),
        span.clone(),
        arguments.settings.measurements(),
        &settings.measure,
    )?;
    let running = analysis::start(&pass.pipeline, recording.clone(), span, request)?;
    pass.release();
    let analysed = running.finish(|samples| {
        bar.set_position(samples);
        Ok(())
    })?;
    let measured = measuring.finish()?;
    drop(bar);

    let report = Report::new(&pass, &settings.analysis, &analysed, &measured)?;
    if let Some(file) = &mut spectrum {
        spectrum_csv::write(file, recording.info(), &transform, &analysed.spectrum)?;
    }
    analysed.spectrogram.into_iter().chain(spectrum).try_for_each(Staged::commit)?;
    terminal::warn(&report.warnings);
    arguments.output.print(&report, |report| text(report, &measured))?;
    pass.require_whole()?;
    stimulus.map_or(Ok(()), Stimulus::finish)?;
    Ok(Outcome::Done)
}

fn text(report: &Report, measured: &Measured) -> String {
    let ran = &report.analysis;
    let mut facts = report.input.rows();
    let pipeline = format!("{} streams, {} blocks of {}", ran.streams, ran.blocks, ran.block_size);
    facts.push(["Ran on".into(), format!("{}: {pipeline}", ran.devices.join(", "))]);
    let mut levels = vec![["Channel", "Peak", "RMS"].map(String::from)];
    levels.extend(report.channels.iter().enumerate().map(|(index, channel)| {
        let name = report.input.channel_names.get(index).map_or(String::new(), |name| format!(" ({name})"));
        let [peak, rms] = [channel.peak_dbfs, channel.rms_dbfs].map(|db| format!("{db:.2} dBFS"));
        [format!("{index}{name}"), peak, rms]
    }));
    let mut sections = vec![terminal::table(&facts), terminal::table(&levels)];
    for table in measured.tables() {
        let notes = table.notes.iter().map(|note| format!("{note}\n"));
        sections.push(std::iter::once(terminal::table(&table.rows)).chain(notes).collect());
    }
    sections.join("\n")
}
