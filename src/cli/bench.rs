//! `texscope bench`: how fast the overview job runs from each kind of feed.

use std::time::Duration;

use anyhow::Result;

use super::flags::SettingsFlags;
use super::{Outcome, terminal};
use crate::engine::bench::{self, Feed, Figures, Report};
use crate::signal::settings::{Channels, FramesPerColumn};
use crate::signal::units::format_si;
use crate::signal::{Layout, SampleFormat};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure
    #[arg(long, value_enum, value_delimiter = ',', default_value = "resident,pinned,file,round-trip")]
    feeds: Vec<Feed>,
    /// The format of the generated samples
    #[arg(long, default_value = "s16")]
    format: SampleFormat,
    /// Their interleaved channels
    #[arg(long, value_name = "N", default_value = "1")]
    channels: Channels,
    /// Frames that are reduced to one column
    #[arg(long, value_name = "N", default_value = "256")]
    frames_per_column: FramesPerColumn,
    #[command(flatten)]
    output: terminal::Format,
    #[command(flatten)]
    settings: SettingsFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    terminal::on_interrupt(Duration::ZERO)?;
    let layout = Layout { format: arguments.format, channels: arguments.channels.get() };
    let bar = terminal::progress(Some(arguments.feeds.len() as u64));
    let report =
        bench::run(&settings, layout, arguments.frames_per_column.get(), &arguments.feeds, || bar.inc(1))?;
    drop(bar);
    terminal::warn(&report.warnings);
    arguments.output.print(&report, text)?;
    Ok(Outcome::Done)
}

fn text(report: &Report) -> String {
    let Report { fft, hop, format, channels, frames_per_column, streams, figures, .. } = report;
    let Figures { worst_error_db, .. } = figures;
    let rows = [
        ("resident", figures.resident_gsps, 1e9, "S/s"),
        ("from the ring's slots", figures.pinned_gsps, 1e9, "S/s"),
        ("the link", figures.link_gbps, 1e9, "B/s"),
        ("from a cached file", figures.file_gsps, 1e9, "S/s"),
        ("round trip", figures.round_trip_us, 1e-6, "s"),
        ("persistence", figures.persistence_spectra_per_s, 1.0, "spectra/s"),
        ("zoom", figures.zoom_gsps, 1e9, "S/s"),
        ("redraw of 4 GB", figures.redraw_ms, 1e-3, "s"),
    ];
    let measured = rows
        .into_iter()
        .filter_map(|(name, figure, scale, unit)| Some([name.into(), format_si(figure? * scale, unit)]));
    let rows: Vec<_> = measured.chain([["worst error".into(), format!("{worst_error_db:.6} dB")]]).collect();
    format!(
        "{}, {streams} stream(s)\n{channels} channel(s) of {format}, FFT {fft}, hop {hop}, {frames_per_column} frame(s) to a column\n\n{}",
        report.devices.join(" and "),
        terminal::table(&rows)
    )
}
