//! Holding an input against the levels of a golden picture.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use super::golden::{self, Facts, Golden};
use super::takes;
use crate::dsp::compare::{self, Division, Finding, Kind, Rounding, Take, Tolerance};
use crate::dsp::transform::{BinAxis, Transform};
use crate::engine::pass::{Pass, Stretch};
use crate::engine::span;
use crate::pipeline::Pipeline;
use crate::signal::settings::Analysis;
use crate::signal::units::format_hz;

/// A place of no more columns, or rows, is told by its middle alone.
const SMALL_PLACE: usize = 3;

/// How an input's levels are taken, and where they lie in time and frequency.
pub struct Plan {
    pub division: Division,
    facts: Facts,
    signal: Stretch,
    transform: Arc<Transform>,
    rounding: Rounding,
}

/// A place where the input differs from the golden picture.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub channel: usize,
    pub kind: Kind,
    /// The middle of the part that differs most, where the levels were read.
    pub time_s: f64,
    pub frequency_hz: f64,
    pub change_db: f64,
    pub golden_dbfs: f64,
    pub actual_dbfs: f64,
    pub start_s: f64,
    pub end_s: f64,
    pub low_hz: f64,
    pub high_hz: f64,
    #[serde(skip)]
    wording: Wording,
}

#[derive(Clone, Copy, Debug)]
struct Wording {
    resolution_hz: f64,
    is_brief: bool,
    is_narrow: bool,
}

impl Plan {
    /// The columns depend on the length, so this waits for the end of a pipe.
    pub fn new(pass: &Pass, analysis: &Analysis) -> Result<Self> {
        let signal = Stretch { span: final_span(&pass.signal)?, ..pass.signal.clone() };
        let (input, input_span) = (pass.input.recording.info(), final_span(&pass.input)?);
        let (layout, transform) = (signal.recording.info().layout, Arc::new(Transform::of(analysis)));
        let division = Division::new(layout, &transform, signal.span.end - signal.span.start);
        let division = division.with_context(|| {
            format!(
                "{} is too short to hold one whole frame of --fft {}: use a smaller one",
                input.name, analysis.fft
            )
        })?;
        let facts = Facts::new(input, input_span.end - input_span.start, *analysis);
        Ok(Self { division, facts, rounding: Rounding::of(layout.format, &transform), signal, transform })
    }

    /// Each channel's levels.
    pub fn measure(&self, pipeline: &Pipeline) -> Result<Vec<Take>> {
        let Stretch { recording, span } = self.signal.clone();
        takes::measure(pipeline, recording, span, self.transform.clone(), &self.division)
    }

    /// What a golden picture keeps of `takes`.
    pub fn chunk(&self, takes: &[Take]) -> Result<Vec<u8>> {
        golden::chunk(&self.facts, takes)
    }

    /// The levels in a golden picture's chunk. An error says why they can't be compared with this input's.
    pub fn takes_in(&self, chunk: &[u8]) -> Result<Vec<Take>> {
        Golden::parse(chunk)?.takes(&self.facts, &self.division)
    }

    /// The largest change comes first.
    pub fn compare(&self, golden: &[Take], actual: &[Take], tolerance: Tolerance) -> Vec<Difference> {
        let mut differences = Vec::new();
        for (channel, takes) in golden.iter().zip(actual).enumerate() {
            let findings =
                compare::compare(&self.division, takes.into(), golden.len(), self.rounding, tolerance);
            differences.extend(findings.iter().map(|finding| self.located(channel, finding)));
        }
        differences.sort_by(|a, b| b.change_db.abs().total_cmp(&a.change_db.abs()));
        differences
    }

    pub fn bin_axis(&self) -> BinAxis {
        self.signal.recording.info().bin_axis(self.transform.fft)
    }

    /// The time in the input that some columns cover.
    pub fn seconds(&self, columns: &Range<usize>) -> [f64; 2] {
        let (span, whole) = (&self.signal.span, takes::whole_columns(&self.division, self.signal.span.start));
        [columns.start, columns.end].map(|column| {
            let sample = match column {
                0 => span.start,
                _ if column == self.division.columns => span.end,
                // A column's edge lies halfway between the centres of two frames.
                _ => whole.start(column as u64 - 1) - self.transform.hop as u64 / 2,
            };
            self.signal.recording.origin_s() + sample as f64 / self.signal.recording.info().rate_hz
        })
    }

    fn located(&self, channel: usize, finding: &Finding) -> Difference {
        let hertz =
            |bins: &Range<usize>| [bins.start, bins.end - 1].map(|bin| self.bin_axis().hz(bin as f64));
        let middle = |[low, high]: [f64; 2]| low.midpoint(high);
        let ([start_s, end_s], [low_hz, high_hz]) = (self.seconds(&finding.columns), hertz(&finding.bins));
        Difference {
            channel,
            kind: finding.kind,
            time_s: middle(self.seconds(&finding.worst_columns)),
            frequency_hz: middle(hertz(&finding.worst_bins)),
            change_db: finding.change_db(),
            golden_dbfs: finding.golden_db,
            actual_dbfs: finding.actual_db,
            start_s,
            end_s,
            low_hz,
            high_hz,
            wording: Wording {
                resolution_hz: self.bin_axis().step_hz,
                is_brief: finding.kind == Kind::Event && finding.columns.len() <= SMALL_PLACE,
                is_narrow: self.division.rows_of(&finding.bins).len() <= SMALL_PLACE,
            },
        }
    }
}

/// The span as it is once its recording has reached its end, or its own.
fn final_span(stretch: &Stretch) -> Result<Range<u64>> {
    let Stretch { recording, span } = stretch;
    while !recording.info().endless
        && recording.extent().is_growing()
        && recording.extent().samples.end < span.end
    {
        recording.wait(span.end, std::time::Duration::from_secs(1));
    }
    span::known_part(&**recording, span)
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { change_db, time_s, start_s, end_s, golden_dbfs, actual_dbfs, .. } = *self;
        let Wording { resolution_hz, is_brief, is_narrow } = self.wording;
        let [at, low, high] =
            [self.frequency_hz, self.low_hz, self.high_hz].map(|hz| format_hz(hz, resolution_hz));
        let when = if is_brief {
            format!("at {time_s:.2} s")
        } else {
            format!("from {start_s:.2} s to {end_s:.2} s")
        };
        let band = if is_narrow { String::new() } else { format!(", within {low} to {high}") };
        write!(f, "{change_db:+.1} dB {when}, at {at} ({golden_dbfs:.1} became {actual_dbfs:.1} dBFS){band}")
    }
}
