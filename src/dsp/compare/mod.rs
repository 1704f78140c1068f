//! Whether two takes of a signal differ by more than their noise explains.
//!
//! Three tests look for three kinds of change, and each learns the noise from the two takes themselves:
//!
//! - `spectrum`: a steady tone that came, went or changed its level;
//! - `events`: a click, a burst or a dropout;
//! - `regions`: a small change over a wide band or a long time.
//!
//! None assumes that noise is white or steady.

mod events;
mod findings;
mod regions;
mod spectrum;
mod statistics;
mod take;

pub use findings::{Finding, Kind};
pub use take::{Division, Take};

use self::findings::Findings;
use crate::dsp::transform::Transform;
use crate::signal::SampleFormat;
use crate::signal::units::{FLOOR_POWER, db_to_power};

/// Each back end may be off by a millionth of the strongest amplitude in a frame.
const ARITHMETIC_ERROR: f32 = 2e-6;
/// Golden levels are stored in steps of this size.
pub const STEP_DB: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// A smaller change always passes.
    pub db: f64,
    /// Also pass whatever fresh noise could cause.
    pub noise: bool,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { db: 0.5, noise: true }
    }
}

/// What rounding to an integer format adds to a signal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rounding {
    /// The largest error of a sample.
    amplitude: f32,
    /// The power in each bin, where the errors are spread evenly.
    noise_power: f32,
}

impl Rounding {
    pub fn of(format: SampleFormat, transform: &Transform) -> Self {
        let step = if format.encoding.is_float() { 0.0 } else { format.scale() };
        let noise_power = step * step / 12.0 * transform.noise_bandwidth_bins * 2.0 / transform.fft as f64;
        Self { amplitude: step as f32 / 2.0, noise_power: noise_power as f32 }
    }

    /// A periodic signal with no noise gathers its rounding errors in spurs, which change with its phase.
    fn gathers_in_spurs(self, take: &Take) -> bool {
        statistics::median(&mut take.spectrum.clone()) < self.noise_power / 2.0
    }
}

/// Two takes under comparison. Once a place is reported, it is made equal, so that no later test repeats it.
struct Pair<'a> {
    division: &'a Division,
    golden: &'a Take,
    actual: Take,
    tolerance: Tolerance,
    /// The least that amplitudes may differ anywhere.
    floor: f32,
    /// How many channels share the chance of a false failure.
    channels: usize,
}

/// The places where one of `channels` channels differs, the largest change first.
pub fn compare(
    division: &Division,
    [golden, actual]: [&Take; 2],
    channels: usize,
    rounding: Rounding,
    tolerance: Tolerance,
) -> Vec<Finding> {
    let has_spurs = tolerance.noise && rounding.gathers_in_spurs(golden) && rounding.gathers_in_spurs(actual);
    let floor = if has_spurs { rounding.amplitude } else { FLOOR_POWER.sqrt() as f32 };
    let mut pair = Pair { division, golden, actual: actual.clone(), tolerance, floor, channels };
    let mut findings = Findings::new(division);
    for test in [spectrum::test, events::test, regions::test] {
        test(&pair, &mut findings);
        findings.iter().for_each(|finding| pair.make_equal(finding));
    }
    findings.into_sorted()
}

impl Pair<'_> {
    /// Whether two powers differ by more than the tolerance, in a frame whose strongest bin has `strongest`.
    fn differs(&self, golden: f32, actual: f32, strongest: f32) -> bool {
        let (low, high) = (golden.min(actual), golden.max(actual));
        let ratio = db_to_power((self.tolerance.db + STEP_DB) / 2.0) as f32;
        high.sqrt() > ratio * low.sqrt() + self.floor_under(strongest)
    }

    fn floor_under(&self, strongest: f32) -> f32 {
        self.floor + ARITHMETIC_ERROR * strongest.sqrt()
    }

    /// The power of the strongest bin in each column of the golden take.
    fn strongest_by_column(&self) -> Vec<f32> {
        self.golden.peak.chunks(self.division.rows).map(statistics::maximum).collect()
    }

    fn make_equal(&mut self, finding: &Finding) {
        let rows = self.division.rows_of(&finding.bins);
        for first in finding.columns.clone().map(|column| column * self.division.rows) {
            let cells = first + rows.start..first + rows.end;
            self.actual.peak[cells.clone()].copy_from_slice(&self.golden.peak[cells.clone()]);
            self.actual.mean[cells.clone()].copy_from_slice(&self.golden.mean[cells]);
        }
    }
}
