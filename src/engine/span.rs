//! From `--start` and `--duration` to samples.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use crate::signal::settings::View;
use crate::source::{ENDLESS, Growth, Recording};

/// The samples that a view's start and duration mean. While the recording grows, the end may lie past its own.
pub fn of(recording: &dyn Recording, view: &View) -> Result<Range<u64>> {
    let rate_hz = recording.info().rate_hz;
    let start = view.start.map_or(0, |start| start.samples(rate_hz));
    let samples = view.duration.map_or(ENDLESS, |duration| duration.samples(rate_hz));
    ensure!(samples > 0, "--duration is shorter than one sample, so there is nothing to read");
    known_part(recording, &(start..(start + samples).min(ENDLESS)))
}

/// The span, cut short at the end of a recording that has ended. An error if that leaves nothing.
pub fn known_part(recording: &dyn Recording, span: &Range<u64>) -> Result<Range<u64>> {
    let (info, extent) = (recording.info(), recording.extent());
    let end = if extent.is_growing() { ENDLESS } else { extent.samples.end };
    match extent.growth {
        _ if span.start < end => Ok(span.start..span.end.min(end)),
        Growth::Failed(why) => bail!("{}: {why}", info.name),
        _ if end == 0 => bail!("{} holds no samples", info.name),
        _ => {
            bail!("--start is past the end of {}, which lasts {:.3} s", info.name, end as f64 / info.rate_hz)
        }
    }
}

/// Refuses a span that would never end.
pub fn require_end(recording: &dyn Recording, span: &Range<u64>) -> Result<()> {
    let info = recording.info();
    ensure!(
        !info.endless || span.end < ENDLESS,
        "{} never ends: say how much to take with --duration",
        info.name
    );
    Ok(())
}

/// How many samples the span will have, if that is known or stated.
pub fn expected_samples(recording: &dyn Recording, span: &Range<u64>) -> Option<u64> {
    let end = span.end.min(recording.info().expected_samples.unwrap_or(ENDLESS));
    (end < ENDLESS).then(|| end.saturating_sub(span.start))
}

/// Fails if the recording ended by a fault before the end of the span. Call it once the outputs are finished.
pub fn require_whole(recording: &dyn Recording, span: &Range<u64>) -> Result<()> {
    let extent = recording.extent();
    match extent.growth {
        Growth::Failed(why) if extent.samples.end < span.end => bail!("{}: {why}", recording.info().name),
        _ => Ok(()),
    }
}

/// How many samples of the span were lost.
pub fn dropped_samples(recording: &dyn Recording, span: &Range<u64>) -> u64 {
    let gaps = recording.gaps(span.clone());
    gaps.iter().map(|gap| gap.end.min(span.end).saturating_sub(gap.start.max(span.start))).sum()
}
