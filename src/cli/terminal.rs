//! What every command does at the terminal: results on standard output, all else on standard error.

use std::io::{ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// Reads the command line. A mistake in it becomes an error of one line.
pub fn parse<T: clap::Parser>() -> Result<T> {
    T::try_parse().map_err(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        let text = error.render().to_string();
        let lines =
            text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let line = lines.map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        anyhow!("{}", line.trim_start_matches("error: "))
    })
}

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// Prints a command's result. A reader that has gone away is no error.
    pub fn print<T: Serialize>(&self, report: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(report)? } else { plain(&text(report)) };
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).context("cannot write to standard output")
            }
            _ => Ok(()),
        }
    }
}

/// Text from files must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}

pub fn say(kind: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", plain(message));
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        say("warning", warning);
    }
}

/// Lines up rows of cells under one another.
pub fn table<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.as_ref().get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> =
        (0..rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Row| {
        let cells: Vec<String> =
            row.as_ref().iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// A bar over `total` steps, or a spinner if that is unknown. It shows only on a terminal, and clears itself.
pub fn progress(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {percent:>3}%  {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} samples in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// From now on Ctrl-C, `kill` or a closed terminal ends the process without leaving staged files behind.
///
/// The returned flag is set first, and the command has `grace` to finish by itself.
pub fn on_interrupt(grace: Duration) -> Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        if let Some(signal) = signals.forever().next() {
            flag.store(true, Ordering::Relaxed);
            std::thread::sleep(grace);
            crate::output::remove_unfinished();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(interrupted)
}
