//! Compares each bin's mean over the whole take, by Student's test on batches of time.

use super::statistics::{around, maximum, median, standard_errors};
use super::{Finding, Findings, Kind, Pair};

/// At 0 Hz a mean may wander by this many standard deviations of a single batch.
const DRIFT_DEVIATIONS: f64 = 4.0;
/// With fewer batches, their scatter says so little that the bins nearby are asked as well.
const FEW_BATCHES: usize = 12;
/// A change of fewer standard errors lies in a few batches: it is an event, if it is anything.
const STEADY_ERRORS: f64 = 3.0;
const NEARBY_BINS: usize = 16;
/// Noise in one bin stays within this many times the median amplitude of the bins nearby.
const NOISE_CREST: f32 = 8.0;

pub(super) fn test(pair: &Pair<'_>, findings: &mut Findings) {
    let (division, strongest) = (pair.division, maximum(&pair.golden.peak));
    let errors = standard_errors(division.bins * pair.channels, 2 * (division.batches() - 1));
    for bin in 0..division.bins {
        let [golden, actual] = [pair.golden, &pair.actual].map(|take| take.spectrum[bin]);
        if pair.differs(golden, actual, strongest) && !(pair.tolerance.noise && is_noise(pair, bin, errors)) {
            findings.add(Finding::new(Kind::Level, 0..division.columns, bin..bin + 1, [golden, actual]));
        }
    }
}

fn is_noise(pair: &Pair<'_>, bin: usize, errors: f64) -> bool {
    let (golden, actual, batches) = (pair.golden, &pair.actual, pair.division.batches());
    let error = f64::from(golden.spectrum_error[bin]).hypot(actual.spectrum_error[bin].into());
    let change = f64::from(actual.spectrum[bin] - golden.spectrum[bin]).abs();
    let is_within_scatter = batches == 1 || change <= errors * error;
    if pair.division.dc_bins.contains(&bin) {
        return is_within_scatter || change <= DRIFT_DEVIATIONS * error * (batches as f64).sqrt();
    }
    let is_steady = change > STEADY_ERRORS * error;
    is_within_scatter && (batches >= FEW_BATCHES || !is_steady || is_within_nearby_noise(pair, bin))
}

fn is_within_nearby_noise(pair: &Pair<'_>, bin: usize) -> bool {
    let (golden, actual) = (&pair.golden.spectrum, &pair.actual.spectrum);
    // Beside the edge of a filter, the noise is that of the louder side.
    let nearby = around(bin, NEARBY_BINS, golden.len());
    let sides = [nearby.start..bin + 1, bin..nearby.end].map(|side| median(&mut golden[side].to_vec()));
    (actual[bin].sqrt() - golden[bin].sqrt()).abs() <= NOISE_CREST * maximum(&sides).sqrt()
}
