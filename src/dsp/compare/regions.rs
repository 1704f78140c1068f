//! Compares the power in bands of several widths over stretches of several lengths.
//!
//! If only the noise is fresh, either take is as likely to be the louder in any column, whatever the signal.
//! So Student's test on the columns' differences in level holds for a sweep or for music as it does for noise.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::statistics::{median, standard_errors};
use super::{Finding, Findings, Kind, Pair};
use crate::signal::units::db_to_power;

/// The widths of the bands, in rows. The last is all of them.
const BAND_ROWS: [usize; 4] = [1, 4, 16, 128];
/// Stretches are halved for as long as they keep this many columns.
const FEWEST_COLUMNS: usize = 16;
/// A dropout spans this many rows at least, and is this deep, also in the band's median differences.
const DROPOUT_ROWS: usize = 16;
const DROPOUT_DB: f64 = 15.0;
const DROPOUT_MEDIANS: f32 = 20.0;

pub(super) fn test(pair: &Pair<'_>, findings: &mut Findings) {
    let (division, strongest) = (pair.division, pair.strongest_by_column());
    let bands = BAND_ROWS.iter().flat_map(|&width| {
        (0..division.rows).step_by(width).map(move |first| first..(first + width).min(division.rows))
    });
    let (bands, stretches) = (bands.collect_vec(), stretches(division.whole_columns()));
    let tests = 2 * bands.len() * stretches.len() * pair.channels;
    // The rows of each stretch that a narrower band has reported, and which so would fail every wider one too.
    let mut reported = vec![vec![false; division.rows]; stretches.len()];
    let cells = izip!(&pair.golden.mean, &pair.actual.mean).enumerate();
    let floor = |cell: usize| pair.floor_under(strongest[cell / division.rows]).powi(2);
    let cell_log_ratios =
        cells.map(|(cell, (&golden, &actual))| log_ratio(golden, actual, floor(cell))).collect_vec();
    for rows in bands {
        let band = Band::new(pair, &rows, &strongest, &cell_log_ratios);
        let is_wide = rows.len() >= DROPOUT_ROWS.min(division.rows);
        for column in if is_wide { band.dropouts(pair) } else { Vec::new() } {
            let powers = [band.golden[column], band.actual[column]];
            findings.add(Finding::new(Kind::Event, column..column + 1, division.bins_of(&rows), powers));
        }
        for (columns, reported) in stretches.iter().zip(&mut reported) {
            let Some(powers) = band.difference(pair, columns, tests) else { continue };
            let known = reported[rows.clone()].iter().filter(|&&known| known).count();
            if known == 0 || 2 * known > rows.len() {
                findings.add(Finding::new(Kind::Level, columns.clone(), division.bins_of(&rows), powers));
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
    /// Of the band's power, in which a strong signal isn't diluted by the noise around it.
    log_ratios: Vec<f32>,
    /// The mean of its rows' own, in which the noise of a strong row doesn't drown the others.
    row_log_ratios: Vec<f32>,
    strongest: &'a [f32],
    rows: Range<usize>,
    bins: f32,
}

impl<'a> Band<'a> {
    fn new(pair: &Pair<'_>, rows: &Range<usize>, strongest: &'a [f32], cell_log_ratios: &[f32]) -> Self {
        let bins = pair.division.bins_of(rows).len() as f32;
        let [golden, actual] = [pair.golden, &pair.actual].map(|take| {
            let columns = take.mean.chunks(pair.division.rows);
            columns.map(|column| column[rows.clone()].iter().sum::<f32>() / bins).collect_vec()
        });
        let floor = |strongest: f32| pair.floor_under(strongest).powi(2) / bins;
        let columns = izip!(&golden, &actual, strongest);
        let log_ratios = columns
            .map(|(&golden, &actual, &strongest)| log_ratio(golden, actual, floor(strongest)))
            .collect();
        let row_log_ratios =
            cell_log_ratios.chunks(pair.division.rows).map(|column| mean(&column[rows.clone()])).collect();
        Self { golden, actual, log_ratios, row_log_ratios, strongest, rows: rows.clone(), bins }
    }

    /// The columns in which one take falls far below all that the other has then, and just before and after.
    fn dropouts(&self, pair: &Pair<'_>) -> Vec<usize> {
        let whole = pair.division.whole_columns();
        let usual = median(&mut whole.clone().map(|column| self.log_ratios[column].abs()).collect_vec());
        let depth = (DROPOUT_MEDIANS * usual).exp().max(db_to_power(DROPOUT_DB) as f32);
        let falls = |take: &[f32], other: &[f32], column: usize| {
            let lowest = other[column - 1..=column + 1].iter().copied().fold(f32::MAX, f32::min);
            lowest > depth * take[column] && pair.differs(lowest, take[column], self.strongest[column])
        };
        let (golden, actual) = (&self.golden, &self.actual);
        whole.filter(|&column| falls(actual, golden, column) || falls(golden, actual, column)).collect()
    }

    /// The mean power of a bin in the two takes, if they differ over `columns`.
    fn difference(&self, pair: &Pair<'_>, columns: &Range<usize>, tests: usize) -> Option<[f32; 2]> {
        let [golden, actual, strongest] =
            [&self.golden, &self.actual, self.strongest].map(|all| mean(&all[columns.clone()]));
        let ratio_of_rows = mean(&self.row_log_ratios[columns.clone()]).exp();
        let is_a_change = |actual: f32, log_ratios: &[f32]| {
            pair.differs(golden * self.bins, actual * self.bins, strongest * self.bins)
                && (!pair.tolerance.noise || is_beyond_noise(&log_ratios[columns.clone()], tests))
        };
        if is_a_change(actual, &self.log_ratios) {
            return Some([golden, actual]);
        }
        is_a_change(golden * ratio_of_rows, &self.row_log_ratios).then(|| {
            let usual = self.usual_golden_power(pair, columns, strongest);
            [usual, usual * ratio_of_rows]
        })
    }

    /// The geometric mean over the cells, which is what their ratios apply to.
    fn usual_golden_power(&self, pair: &Pair<'_>, columns: &Range<usize>, strongest: f32) -> f32 {
        let floor = pair.floor_under(strongest).powi(2);
        let cells = columns.clone().cartesian_product(self.rows.clone());
        let logs =
            cells.map(|(column, row)| (pair.golden.mean[column * pair.division.rows + row] + floor).ln());
        mean(&logs.collect_vec()).exp() * self.rows.len() as f32 / self.bins
    }
}

fn is_beyond_noise(log_ratios: &[f32], tests: usize) -> bool {
    let (shift, freedom) = (mean(log_ratios), log_ratios.len() - 1);
    let variance = log_ratios.iter().map(|ratio| (ratio - shift).powi(2)).sum::<f32>() / freedom as f32;
    f64::from(shift.abs())
        > standard_errors(tests, freedom) * f64::from(variance / log_ratios.len() as f32).sqrt()
}

fn log_ratio(golden: f32, actual: f32, floor: f32) -> f32 {
    (actual + floor).ln() - (golden + floor).ln()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}
