//! `texscope tune`: try stream counts and block sizes, and name the best.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::flags::{INPUT_HELP, Input, SettingsFlags};
use super::{Outcome, terminal};
use crate::engine::task::Cancel;
use crate::engine::tuning::{
    Figures, Limit, Load, LoadWork, Setting, Sweep, TimingCost, Trial, Verdict, remembered, trace,
};
use crate::engine::{settings_file, span};
use crate::output;
use crate::pipeline::{Pipeline, Workload};
use crate::signal::settings::{Backend, Fetch, InputOptions, Seconds, Settings};
use crate::signal::units::format_si;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = format!("{INPUT_HELP} [default: generated 16-bit samples, already in the ring]"))]
    input: Option<OsString>,
    /// What is done with each block [default: zoom if --zoom is given, else fft]
    #[arg(long, value_enum)]
    work: Option<LoadWork>,
    /// Name the fastest setting whose median latency is at most this
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    latency_budget: Option<Seconds>,
    /// Save the best setting's timeline as a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// Don't keep the best setting for the window
    #[arg(long)]
    no_remember: bool,
    /// Instead of the grid, measure how much throughput the Tuning view's timing costs at one setting
    #[arg(long, conflicts_with_all = ["latency_budget", "trace"])]
    timing_cost: bool,
    #[command(flatten)]
    format: terminal::Format,
    #[command(flatten)]
    options: InputOptions,
    #[command(flatten)]
    settings: SettingsFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    input: &'a str,
    work: LoadWork,
    backend: Backend,
    devices: &'a [String],
    fetch: Option<Fetch>,
    trials: Vec<TrialReport>,
    best: Option<TrialReport>,
    automatic: Option<TrialReport>,
    /// Of the best.
    verdict: Option<&'a Verdict>,
    /// The file in which the best was kept.
    remembered: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct TrialReport {
    #[serde(flatten)]
    setting: Setting,
    #[serde(flatten)]
    figures: Figures,
    limit: Limit,
}

impl From<&Trial> for TrialReport {
    fn from(Trial { setting, reading }: &Trial) -> Self {
        Self { setting: *setting, figures: reading.figures, limit: reading.verdict.limit }
    }
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    terminal::on_interrupt(Duration::ZERO)?;
    let load = load(arguments, &settings)?;
    let pipeline = Pipeline::new(&settings.pipeline, Workload::Open)?;
    if arguments.timing_cost {
        arguments.format.print(&TimingCost::measure(&pipeline, &load)?, timing_cost_text)?;
    } else {
        tune(arguments, &settings, &pipeline, load)?;
    }
    Ok(Outcome::Done)
}

fn timing_cost_text(TimingCost { setting, samples_per_second, cost_quartiles }: &TimingCost) -> String {
    let (speed, [low, median, high]) =
        (format_si(*samples_per_second, "S/s"), cost_quartiles.map(|cost| 100.0 * cost));
    format!("{setting}: {speed}. Timing costs {median:.1}% of that (quartiles {low:.1}% and {high:.1}%).")
}

fn tune(arguments: &Arguments, settings: &Settings, pipeline: &Pipeline, load: Load) -> Result<()> {
    let inputs = arguments.settings.inputs(load.info());
    if let Some(path) = &arguments.trace {
        // A path that can't be written should fail before the trials, not after them.
        output::Staged::create(path, &inputs)?;
    }
    let budget_s = arguments.latency_budget.map(Seconds::get);
    let mut sweep = Sweep::plan(pipeline, &settings.pipeline, load)?;
    let bar = terminal::progress(Some(sweep.cells() as u64));
    sweep.run(pipeline, budget_s, &Cancel::default(), |sweep| bar.set_position(sweep.cells_done() as u64))?;
    drop(bar);

    let mut report = Report::of(&sweep, budget_s);
    if let Some((path, best)) = arguments.trace.as_ref().zip(sweep.best(budget_s)) {
        trace::write(&best.reading.timeline, path, &inputs)?;
    }
    if !arguments.no_remember
        && let Some((folder, (device, tuned))) =
            settings_file::folder().zip(remembered::entry(&sweep, budget_s))
    {
        let path = folder.join(remembered::FILE_NAME);
        match remembered::write(&path, device, Some(tuned)) {
            Ok(_) => report.remembered = Some(path.display().to_string()),
            Err(error) => report.warnings.push(format!("the best setting was not remembered: {error:#}")),
        }
    }
    terminal::warn(&report.warnings);
    arguments.format.print(&report, |report| report.text(&sweep))
}

fn load(arguments: &Arguments, settings: &Settings) -> Result<Load> {
    let work = arguments.work.unwrap_or(settings.analysis.zoom.map_or(LoadWork::Fft, |_| LoadWork::Zoom));
    let Some(input) = arguments.input.clone() else {
        return Load::generated(&arguments.options, work, &settings.analysis);
    };
    let (recording, span) = Input { input, options: arguments.options.clone() }.open(&settings.view)?;
    if recording.extent().is_growing() {
        span::require_end(&*recording, &span)?;
    }
    Load::of(recording, span, work, &settings.analysis)
}

impl<'a> Report<'a> {
    fn of(sweep: &'a Sweep, budget_s: Option<f64>) -> Self {
        let best = sweep.best(budget_s);
        let mut warnings = sweep.load.warnings();
        warnings.extend(sweep.refused.iter().map(|(_, why)| why.clone()));
        if best.is_none() {
            warnings.push("no setting is within --latency-budget".into());
        }
        Self {
            input: &sweep.load.info().name,
            work: sweep.load.work,
            backend: sweep.in_force.backend,
            devices: &sweep.in_force.devices,
            fetch: sweep.in_force.fetch,
            trials: sweep.trials.iter().map(Into::into).collect(),
            best: best.map(Into::into),
            automatic: sweep.trial(sweep.automatic).map(Into::into),
            verdict: best.map(|best| &best.reading.verdict),
            remembered: None,
            warnings,
        }
    }

    fn text(&self, sweep: &Sweep) -> String {
        let mut text = format!("{} of {} on {}\n", self.work, self.input, self.devices.join(" and "));
        if let Some(why) = &sweep.in_force.fallback {
            text += &format!("{why}\n");
        }
        let best = self.best.as_ref().map(|best| best.setting);
        text += &format!("\n{}\n", grid(sweep, best));
        let named = [("best", &self.best), ("automatic", &self.automatic)];
        let rows = named.into_iter().filter_map(|(name, trial)| {
            let TrialReport { setting: Setting { streams, block_size }, figures, .. } = trial.as_ref()?;
            Some([
                name.into(),
                format!("--streams {streams} --block-size {block_size}"),
                speed_and_latency(figures),
            ])
        });
        text += &terminal::table(&rows.collect_vec());
        if let Some(Verdict { headline, finding, advice, .. }) = self.verdict {
            text += &format!("\n{headline} {finding}\n{advice}\n");
        }
        if let Some(path) = &self.remembered {
            text += &format!("The window will use the best setting, which is kept in {path}\n");
        }
        text
    }
}

/// A row for each block size and a column for each stream count.
fn grid(sweep: &Sweep, best: Option<Setting>) -> String {
    let heads = sweep.streams.iter().map(|streams| format!("{:>20}", format!("--streams {streams}")));
    let mut rows = vec![["block size".into()].into_iter().chain(heads).collect_vec()];
    for &block_size in &sweep.block_sizes {
        let cells = sweep.streams.iter().map(|&streams| Setting { streams, block_size }).map(|setting| {
            let mark = if best == Some(setting) { " *" } else { "  " };
            sweep
                .trial(setting)
                .map_or("too large".into(), |trial| speed_and_latency(&trial.reading.figures) + mark)
        });
        rows.push([format!("{block_size:>10}")].into_iter().chain(cells).collect());
    }
    terminal::table(&rows)
}

fn speed_and_latency(figures: &Figures) -> String {
    format!("{:>10} {:>9}", format_si(figures.samples_per_second, "S/s"), format_si(figures.latency_s, "s"))
}
