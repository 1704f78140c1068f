//! The command line: a module for each command.
//!
//! Exit status: 0 done, 1 a check failed, 2 an error.

mod analyze;
mod bench;
mod check;
mod devices;
mod flags;
mod info;
mod manual;
mod notes;
mod save;
mod screenshot;
mod terminal;
mod tune;
mod window;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// A signal analyser for audio and radio IQ that looks at every sample.
///
/// With no command it opens the window, and with no input either it shows a demo signal.
#[derive(Parser)]
#[command(name = "texscope", version, args_conflicts_with_subcommands = true, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// List sound inputs, sound outputs and GPUs
    Devices(devices::Arguments),
    /// Tell what an input holds
    Info(info::Arguments),
    /// Measure an input, and write its spectrum or spectrogram
    Analyze(Box<analyze::Arguments>),
    /// Cut a span or a band out of a file, or record a live input, as WAV or SigMF
    Save(Box<save::Arguments>),
    /// Draw the window's plots into a PNG file, with no display
    Screenshot(Box<screenshot::Arguments>),
    /// Pass or fail an input by a golden picture, a mask or limits on its figures
    Check(Box<check::Arguments>),
    /// List the notes of a recording, or exchange them as Audacity labels or SigMF annotations
    Notes(notes::Arguments),
    /// Try stream counts and block sizes, and name the best
    Tune(Box<tune::Arguments>),
    /// Measure the pipeline's speed, and check its answers
    Bench(Box<bench::Arguments>),
    /// Write man pages and shell completions
    #[command(hide = true)]
    WriteManual(manual::Arguments),
}

/// How a command that met no error ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Done,
    CheckFailed,
}

pub fn main() -> ExitCode {
    match terminal::parse().and_then(run) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => ExitCode::from(1),
        Err(error) => {
            terminal::say("error", &format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<Outcome> {
    // Caught, a file that passes the user's size limit is a failed write, and doesn't end the process.
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
    match arguments.command {
        None => window::run(&arguments.window),
        Some(Command::Devices(arguments)) => devices::run(&arguments),
        Some(Command::Info(arguments)) => info::run(&arguments),
        Some(Command::Analyze(arguments)) => analyze::run(&arguments),
        Some(Command::Save(arguments)) => save::run(&arguments),
        Some(Command::Screenshot(arguments)) => screenshot::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Notes(arguments)) => notes::run(&arguments),
        Some(Command::Tune(arguments)) => tune::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::WriteManual(arguments)) => manual::run(&arguments),
    }
}
