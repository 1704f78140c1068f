//! `texscope check`: pass or fail, by a golden picture, a mask and limits on figures, in one run over the input.

mod against;
mod outcome;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;

use self::against::Against;
use self::outcome::Checked;
use super::flags::{Input, SettingsFlags};
use super::{Outcome, terminal};
use crate::engine::analysis::{self, Analysed, Request};
use crate::engine::check::limits::Limits;
use crate::engine::check::rule::Rule;
use crate::engine::pass::{Pass, Stretch};
use crate::engine::play::{PlayFlags, Stimulus};
use crate::engine::report::Report;
use crate::engine::{measure, span};
use crate::signal::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    against: against::Flags,
    /// A limit on a figure of `analyze`, such as 'tone.sinad_db>=95'; may be repeated
    #[arg(long, value_name = "RULE")]
    expect: Vec<Rule>,
    #[command(flatten)]
    output: terminal::Format,
    #[command(flatten)]
    play: PlayFlags,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingsFlags,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    let transforms = f64::from(arguments.against.against.is_some()) + f64::from(settings.mask.is_some());
    ensure!(
        transforms > 0.0 || !arguments.expect.is_empty(),
        "say what to check, with --against, --mask or --expect"
    );
    let stimulus = arguments.play.start()?;
    let (recording, span) = arguments.input.open(&settings.view)?;
    terminal::on_interrupt(Duration::ZERO)?;
    let against = arguments.against.prepare(&arguments.settings.inputs(recording.info()))?;

    let measurements = arguments.expect.iter().filter_map(|rule| rule.needs).collect_vec();
    let transforms = transforms + measure::transforms(&measurements, recording.info());
    let mut pass = Pass::begin(Stretch { recording, span }, &settings, transforms)?;
    let Stretch { recording, span } = pass.signal.clone();
    let limits = settings.mask.clone().map(|mask| Limits::new(mask, recording.info(), &settings.analysis));
    let limits = limits
        .transpose()
        .with_context(|| format!("cannot use the mask in {:?}", arguments.settings.mask_file()))?;
    let transform = Limits::transform_for(&settings.analysis);
    let request = Request { transform, spectrum: limits.is_some(), spectrogram: None };
    let measuring =
        measure::start(&pass.pipeline, recording.clone(), span.clone(), &measurements, &settings.measure)?;
    let analysing = analysis::start(&pass.pipeline, recording, span, request)?;
    if against.is_none() {
        pass.release();
    }
    let (analysed, against) = side_by_side(&pass, &settings, analysing, against)?;

    let mut report = Report::new(&pass, &settings.analysis, &analysed, &measuring.finish()?)?;
    pass.require_whole()?;
    stimulus.map_or(Ok(()), Stimulus::finish)?;
    report.warnings.extend(limits.as_ref().and_then(Limits::warning));
    if against.as_ref().is_some_and(|against| against.updated)
        && analysed.levels.iter().all(|it| it.peak_power == 0.0)
    {
        report.warnings.push("the input is silent, so only silence will pass this golden picture".into());
    }
    let margins = limits.map_or(Vec::new(), |limits| limits.margins(&analysed.spectrum));
    let figures = serde_json::to_value(&report)?;
    let verdicts = arguments.expect.iter().map(|rule| rule.judge(&figures)).collect();
    let checked = Checked::new(report, against, margins, verdicts);
    terminal::warn(&checked.report.warnings);
    arguments.output.print(&checked, Checked::text)?;
    Ok(if checked.passed { Outcome::Done } else { Outcome::CheckFailed })
}

/// Finishes the analysis while the picture is compared, so that both read each part of a file while it is cached.
fn side_by_side(
    pass: &Pass,
    settings: &Settings,
    analysing: analysis::Running,
    against: Option<Against<'_>>,
) -> Result<(Analysed, Option<against::Outcome>)> {
    let bar = terminal::progress(span::expected_samples(&*pass.signal.recording, &pass.signal.span));
    let is_given_up = AtomicBool::new(false);
    let progress = |samples: u64| {
        bar.set_position(samples);
        ensure!(!is_given_up.load(Ordering::Relaxed), "the check was given up");
        Ok(())
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().name("analysis".into());
        let analysed = thread.spawn_scoped(scope, || analysing.finish(progress))?;
        let against = against.map(|against| against.run(pass, settings)).transpose();
        let against = against.inspect_err(|_| is_given_up.store(true, Ordering::Relaxed))?;
        Ok((analysed.join().map_err(|_| anyhow!("an internal error stopped the analysis"))??, against))
    })
}
