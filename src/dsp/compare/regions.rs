//! Compares the power in bands of several widths over stretches of several lengths.
//!
//! If only the noise is fresh, either take is as likely to be the louder in any column, whatever the signal.
//! So Student's test on the columns' differences in level holds for a sweep or for music as it does for noise.

use std::ops::Range;

use itertools::Itertools;

use super::statistics::standard_errors;
use super::{Finding, Findings, Kind, Pair};

/// The widths of the bands, in rows. The last is all of them.
const BAND_ROWS: [usize; 4] = [1, 4, 16, 128];
/// Stretches are halved for as long as they keep this many columns.
const FEWEST_COLUMNS: usize = 16;

pub(super) fn test(pair: &Pair<'_>, findings: &mut Findings) {
    let (division, strongest) = (pair.division, pair.strongest_by_column());
    let bands = BAND_ROWS.iter().flat_map(|&width| {
        (0..division.rows).step_by(width).map(move |first| first..(first + width).min(division.rows))
    });
    let (bands, stretches) = (bands.collect_vec(), stretches(division.whole_columns()));
    let tests = bands.len() * stretches.len() * pair.channels;
    // The rows of each stretch that a narrower band has reported, and which so would fail every wider one too.
    let mut reported = vec![vec![false; division.rows]; stretches.len()];
    for rows in bands {
        let band = Band::new(pair, &rows, &strongest);
        for (columns, reported) in stretches.iter().zip(&mut reported) {
            let Some(powers) = band.difference(pair, columns, tests) else { continue };
            let known = reported[rows.clone()].iter().filter(|&&known| known).count();
            if known == 0 || 2 * known > rows.len() {
                let finding = Finding::new(Kind::Level, columns.clone(), division.bins_of(&rows), powers);
                findings.add(if rows.len() > 1 { finding.pooled() } else { finding });
                reported[rows.clone()].fill(true);
            }
        }
    }
}

/// All the columns, their halves, their quarters and so on.
fn stretches(all: Range<usize>) -> Vec<Range<usize>> {
    let counts = (0..).map(|halvings| 1 << halvings);
    let counts = counts.take_while(|&count| count == 1 || all.len() / count >= FEWEST_COLUMNS);
    let edge = |index: usize, count: usize| all.start + index * all.len() / count;
    counts.flat_map(|count| (0..count).map(move |index| edge(index, count)..edge(index + 1, count))).collect()
}

/// One band's figures in each column.
struct Band<'a> {
    golden: Vec<f32>,
    actual: Vec<f32>,
    log_ratios: Vec<f64>,
    strongest: &'a [f32],
    bins: f32,
}

impl<'a> Band<'a> {
    fn new(pair: &Pair<'_>, rows: &Range<usize>, strongest: &'a [f32]) -> Self {
        let bins = pair.division.bins_of(rows).len() as f32;
        let [golden, actual] = [pair.golden, &pair.actual].map(|take| {
            let columns = take.mean.chunks(pair.division.rows);
            columns.map(|column| column[rows.clone()].iter().sum::<f32>() / bins).collect_vec()
        });
        let log_ratio = |column: usize| {
            let floor = pair.floor_under(strongest[column]).powi(2) / bins;
            (f64::from(actual[column] + floor) / f64::from(golden[column] + floor)).ln()
        };
        let log_ratios = (0..golden.len()).map(log_ratio).collect();
        Self { golden, actual, log_ratios, strongest, bins }
    }

    /// The mean power of a bin in the two takes, if they differ over `columns`.
    fn difference(&self, pair: &Pair<'_>, columns: &Range<usize>, tests: usize) -> Option<[f32; 2]> {
        let count = columns.len() as f64;
        let mean = |values: &[f32]| values[columns.clone()].iter().sum::<f32>() / count as f32;
        let (golden, actual) = (mean(&self.golden), mean(&self.actual));
        if !pair.differs(golden * self.bins, actual * self.bins, mean(self.strongest) * self.bins) {
            return None;
        }
        let log_ratios = &self.log_ratios[columns.clone()];
        let shift = log_ratios.iter().sum::<f64>() / count;
        let variance = log_ratios.iter().map(|ratio| (ratio - shift).powi(2)).sum::<f64>() / (count - 1.0);
        let is_beyond_noise =
            shift.abs() > standard_errors(tests, columns.len() - 1) * (variance / count).sqrt();
        (is_beyond_noise || !pair.tolerance.noise).then_some([golden, actual])
    }
}
