//! Times whole commands from outside, on a cached file of noise, and prints a table.
//!
//! A value is a real sample, an I or a Q. Each figure is the best of several processes.

mod cases;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use tempfile::TempDir;

use self::cases::Case;

/// A command on so few values does little but start.
const FEW_VALUES: f64 = 48e3;
/// Whole samples of every case.
const PIECE_BYTES: usize = 9 << 20;
/// The back ends are compared on the lengths that take the CPU so long, which is where a card begins to pay.
const CLOSE_CALL_S: std::ops::Range<f64> = 0.25..1.25;

#[derive(Parser)]
struct Arguments {
    texscope: PathBuf,
    /// The size of the file, in the temporary folder; a card needs 16e9
    #[arg(long, default_value = "8e8")]
    bytes: f64,
    #[arg(long, default_value = "3")]
    runs: usize,
    /// Time only the cases with these names
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    #[command(subcommand)]
    table: Table,
}

#[derive(clap::Subcommand)]
enum Table {
    /// The cost of each transformed value beyond the start-up, against the first case
    Cost { backend: String },
    /// `auto` beside both back ends, start-up included, on a second and on doubling lengths
    Auto,
}

struct Timer {
    arguments: Arguments,
    folder: TempDir,
}

impl Timer {
    /// Integers of any width share one file.
    fn input(&self, case: &Case) -> Result<PathBuf> {
        let is_float = case.format.contains('f');
        let path = self.folder.path().join(if is_float { "floats.raw" } else { "integers.raw" });
        if !path.exists() {
            let word = || if is_float { (2.0 * fastrand::f32() - 1.0).to_bits() } else { fastrand::u32(..) };
            let piece: Vec<u32> = std::iter::repeat_with(word).take(PIECE_BYTES / 4).collect();
            let (mut file, pieces) =
                (File::create(&path)?, (self.arguments.bytes as usize).div_ceil(PIECE_BYTES));
            (0..pieces).try_for_each(|_| file.write_all(bytemuck::cast_slice(&piece)))?;
            file.sync_all()?;
        }
        Ok(path)
    }

    fn once(&self, case: &Case, backend: &str, values: f64) -> Result<f64> {
        let (outputs, duration_s) = (TempDir::new()?, values / case.values_per_sample() / case.rate_hz);
        let Case { words, format, channels, rate_hz, .. } = case;
        let flags = format!(
            "{words} --format {format} --channels {channels} --rate {rate_hz} --duration {duration_s} --backend {backend}"
        );
        let mut command = Command::new(fs::canonicalize(&self.arguments.texscope)?);
        command
            .args(flags.split_whitespace())
            .arg(self.input(case)?)
            .current_dir(&outputs)
            .stdout(Stdio::null());
        let start = Instant::now();
        let done = command.output()?;
        ensure!(done.status.success(), "{flags}: {}", String::from_utf8_lossy(&done.stderr));
        Ok(start.elapsed().as_secs_f64())
    }

    /// The trials take turns, so that a busy moment of the machine falls on all of them.
    fn best<const N: usize>(&self, trials: [(&Case, &str, f64); N]) -> Result<[f64; N]> {
        let mut best = [f64::INFINITY; N];
        for _ in 0..self.arguments.runs {
            for (best, (case, backend, values)) in best.iter_mut().zip(trials) {
                *best = best.min(self.once(case, backend, values)?);
            }
        }
        Ok(best)
    }

    fn costs(&self, cases: &[Case], backend: &str) -> Result<()> {
        println!("| case | million values a second | GB/s | cost | start-up, ms |\n|---|---|---|---|---|");
        let values = |case: &Case| case.share * self.arguments.bytes / case.value_bytes();
        for case in cases {
            let first = &cases[0];
            let trials =
                [(first, FEW_VALUES), (first, values(first)), (case, FEW_VALUES), (case, values(case))];
            let [first_start_up, first_whole, start_up, whole] =
                self.best(trials.map(|(case, values)| (case, backend, values)))?;
            let (first_speed, speed) =
                (values(first) / (first_whole - first_start_up), values(case) / (whole - start_up));
            let (cost, gbps) =
                (first_speed * first.overlap / (speed * case.overlap), speed * case.value_bytes() / 1e9);
            println!(
                "| {} | {:.0} | {gbps:.1} | {cost:.2} | {:.0} |",
                case.name,
                speed / 1e6,
                start_up * 1e3
            );
        }
        Ok(())
    }

    fn automatic(&self, cases: &[Case]) -> Result<()> {
        println!(
            "| case | million values | cpu, s | cuda, s | auto, s | against the better |\n|---|---|---|---|---|---|"
        );
        for case in cases {
            let row = |values: f64| -> Result<f64> {
                let [cpu, cuda, auto] =
                    self.best(["cpu", "cuda", "auto"].map(|backend| (case, backend, values)))?;
                let (millions, ratio) = (values / 1e6, auto / cpu.min(cuda));
                println!("| {} | {millions:.2} | {cpu:.3} | {cuda:.3} | {auto:.3} | {ratio:.2} |", case.name);
                Ok(cpu)
            };
            row(case.rate_hz * case.values_per_sample())?;
            let most = self.arguments.bytes / case.value_bytes();
            let mut is_close = false;
            for values in (0..10).rev().map(|halvings| most / f64::from(1 << halvings)) {
                is_close = is_close || values == most || self.once(case, "cpu", values)? > CLOSE_CALL_S.start;
                if is_close && row(values)? > CLOSE_CALL_S.end {
                    break;
                }
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let timer = Timer { arguments: Arguments::parse(), folder: TempDir::new()? };
    let (mut cases, only) = (cases::all(), &timer.arguments.only);
    cases.retain(|case| only.is_empty() || only.contains(&case.name));
    match &timer.arguments.table {
        Table::Cost { backend } => timer.costs(&cases, backend),
        Table::Auto => timer.automatic(&cases),
    }
}
