//! What limits the pipeline, and what to try. It is derived from timings alone.
//!
//! On a card the link and the kernels work at the same time, so each has its own share of the clock, and the
//! busiest is the limit. On the CPU a worker does one thing after another, so the shares add up to 1.

use serde::Serialize;

use super::{Phase, Timeline};
use crate::pipeline::{InForce, Timings, cores};
use crate::signal::settings::{Backend, Fetch};
use crate::signal::units::format_si;

/// What a copy or a launch takes on a card however little it does. It counts as overhead.
const CALL_S: f64 = 4e-6;
/// A ring that stands empty this long for each block waits for samples: no hand-over between threads is so slow.
const WAITING_S: f64 = 1e-3;
/// From this share of the time on, more streams have nothing to win.
const SATURATED: f64 = 0.9;
/// Less overhead than this isn't worth a remark.
const NOTABLE_OVERHEAD: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Source,
    Link,
    Kernel,
    Overhead,
}

/// Shares of the time, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Shares {
    /// Waiting for samples, or reading them.
    pub source: f64,
    /// Copying in the busier direction.
    pub link: f64,
    pub kernel: f64,
    /// Launching, waiting for events and handing blocks on.
    pub overhead: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    pub limit: Limit,
    pub shares: Shares,
    /// A sentence that names the limit.
    pub headline: String,
    /// The evidence.
    pub finding: String,
    pub advice: String,
}

impl Verdict {
    /// `timings` must hold a block, and `timeline` its detailed ones.
    pub(super) fn of(timings: &Timings, timeline: &Timeline, in_force: &InForce) -> Self {
        let (elapsed_s, blocks) = (timings.elapsed().as_secs_f64(), timings.blocks as f64);
        let empty_s = elapsed_s - timings.held.as_secs_f64();
        if empty_s > elapsed_s / 2.0 && empty_s / blocks > WAITING_S {
            Self::waiting(empty_s / elapsed_s)
        } else if in_force.backend == Backend::Cuda {
            Self::on_card(card_shares(timings, timeline, in_force), timings, in_force)
        } else {
            Self::on_cpu(cpu_shares(timings, in_force), timings, in_force)
        }
    }

    fn new(shares: Shares, finding: String, advice: impl Into<String>) -> Self {
        let limit = shares.largest();
        let headline = match limit {
            Limit::Source => "The source is the limit.",
            Limit::Link => "The link is the limit.",
            Limit::Kernel => "The kernel is the limit.",
            Limit::Overhead => "Launch overhead is the limit.",
        };
        Self { limit, shares, headline: headline.into(), finding, advice: advice.into() }
    }

    fn waiting(source: f64) -> Self {
        Self::new(
            Shares { source, ..Shares::default() },
            format!("The ring stands empty {} of the time, waiting for samples.", percent(source)),
            "Run a load to see what the pipeline can do. For a live source, smaller blocks bring results sooner.",
        )
    }

    fn on_card(shares: Shares, timings: &Timings, in_force: &InForce) -> Self {
        let rate = format_si(timings.input_bytes as f64 / timings.elapsed().as_secs_f64(), "B/s");
        let (link, kernel) = (percent(shares.link), percent(shares.kernel));
        let finding = match shares.largest() {
            Limit::Source => format!("The streams wait for filled slots, and only {rate} reach the card."),
            Limit::Link => {
                format!("It is busy {link} of the time and carries {rate}; kernels run {kernel} of it.")
            }
            Limit::Kernel => format!("Kernels run {kernel} of the time, and the link is busy {link} of it."),
            Limit::Overhead => overhead_finding(shares, timings),
        };
        let advice = match shares.largest() {
            Limit::Source => {
                "Try larger blocks or a faster disk. Generated samples show what the card can do."
            }
            Limit::Overhead if in_force.streams == 1 => {
                "Try larger blocks, and more streams to hide the rest."
            }
            Limit::Overhead => "Try larger blocks.",
            _ if shares.link.max(shares.kernel) < SATURATED && in_force.streams < 3 => {
                "Try more streams, so that one block is copied while another is computed."
            }
            _ if shares.link.max(shares.kernel) < SATURATED => {
                "Try larger blocks or more streams to close the gaps."
            }
            Limit::Link => {
                "Only narrower samples or another GPU go faster. Smaller blocks would cut the latency."
            }
            Limit::Kernel if in_force.fetch == Some(Fetch::ZeroCopy) => {
                "With zero-copy the kernel's time includes the link's. Try the texture path."
            }
            Limit::Kernel => "Try another fetch path or launch size, a longer hop, or another GPU.",
        };
        Self::new(shares, finding, advice)
    }

    fn on_cpu(shares: Shares, timings: &Timings, in_force: &InForce) -> Self {
        let (source, kernel) = (percent(shares.source), percent(shares.kernel));
        let finding = match shares.largest() {
            Limit::Overhead => overhead_finding(shares, timings),
            _ => format!("The workers compute for {kernel} of their time, and read samples for {source}."),
        };
        let advice = match shares.largest() {
            Limit::Overhead => "Try larger blocks.".into(),
            _ if in_force.streams < cores() => format!("Try more streams: there are {} cores.", cores()),
            _ if shares.overhead > NOTABLE_OVERHEAD => {
                format!("Try larger blocks: {} goes into handing them on.", percent(shares.overhead))
            }
            _ if in_force.streams > cores() => {
                format!("Try {} streams: more than cores only add latency.", cores())
            }
            Limit::Source => "Try blocks that fit a core's cache, or a faster disk.".into(),
            _ => "Every core is at work. Only a longer hop or a GPU goes faster.".into(),
        };
        Self::new(shares, finding, advice)
    }
}

impl Shares {
    pub fn all(&self) -> [(Limit, f64); 4] {
        let Self { source, link, kernel, overhead } = *self;
        [(Limit::Source, source), (Limit::Link, link), (Limit::Kernel, kernel), (Limit::Overhead, overhead)]
    }

    fn largest(&self) -> Limit {
        self.all().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Limit::Source, |(limit, _)| limit)
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn overhead_finding(shares: Shares, timings: &Timings) -> String {
    let each = format_si(timings.elapsed().as_secs_f64() / timings.blocks as f64, "s");
    format!(
        "A block is done every {each}, and {} of that goes into starting and ending it.",
        percent(shares.overhead)
    )
}

fn cpu_shares(timings: &Timings, in_force: &InForce) -> Shares {
    // Workers beyond the cores count their wait for one as work, so their time can exceed the cores' own.
    let worker_time = (timings.elapsed() * in_force.streams.min(cores()) as u32).max(timings.held);
    let (source, kernel) =
        (timings.fill.div_duration_f64(worker_time), timings.run.div_duration_f64(worker_time));
    Shares { source, link: 0.0, kernel, overhead: (1.0 - source - kernel).max(0.0) }
}

fn card_shares(timings: &Timings, timeline: &Timeline, in_force: &InForce) -> Shares {
    // Timing slows small blocks, so the timeline gives the cost of a block, and the totals how many there were.
    let devices = in_force.devices.len();
    let cycle_s = timings.elapsed().as_secs_f64() * devices as f64 / timings.blocks as f64;
    let cycle_s = cycle_s.max(timeline.duration_s * devices as f64 / timeline.blocks.max(1) as f64);
    let share = |phases: &[Phase]| {
        let covered_s: f64 = (0..devices).map(|device| timeline.covered_s(device, phases)).sum();
        (covered_s / timeline.blocks.max(1) as f64 / cycle_s).min(1.0)
    };
    let (uploads, kernels, downloads) =
        (share(&[Phase::Upload]), share(&[Phase::Kernel]), share(&[Phase::Download]));
    let calls = CALL_S / cycle_s;
    // With several streams, one's call is hidden behind another's copy or kernel.
    let net = |share: f64| (share - calls * calls.max((in_force.streams as f64).recip())).max(0.0);
    let (link, kernel) = (net(uploads.max(downloads)), net(kernels));
    let useful = net(uploads) + net(kernels) + net(downloads);
    let lost = 1.0 - useful.min(share(&[Phase::Upload, Phase::Kernel, Phase::Download]));

    // Streams that stand idle while most slots are being filled are starved, however busy the link is.
    let streams_idle =
        1.0 - timings.run.div_duration_f64(timings.elapsed() * (devices * in_force.streams) as u32);
    let filling = timings.fill.div_duration_f64(timings.held);
    if filling > 0.5 && streams_idle > 1.0 - SATURATED {
        Shares { source: filling, link, kernel, overhead: lost * (1.0 - streams_idle) }
    } else {
        Shares { source: filling.min(lost), link, kernel, overhead: lost }
    }
}
