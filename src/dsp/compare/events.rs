//! Compares each cell's peak, which no length of time dilutes.
//!
//! Fresh noise moves an amplitude by about as much whatever steady signal lies under it. So a row's usual
//! difference between the takes measures its noise, and a cell fails when its own is far beyond that.

use itertools::izip;

use super::statistics::{around, maximum, quantile};
use super::{Division, Finding, Findings, Kind, Pair};

/// How many times a row's median difference noise stays within. Its peaks have a long tail.
const MEDIAN_DIFFERENCES: f32 = 20.0;
/// With this many columns the median is so uncertain that the allowance is doubled.
const FEW_COLUMNS: f32 = 32.0;
/// In fewer columns a lasting change can't be told from chance.
const LASTING_COLUMNS: usize = 16;
/// Noise stays within this many times the highest amplitude that the quieter take has nearby.
const NEARBY_AMPLITUDES: f32 = 3.0;
const NEARBY_ROWS: usize = 4;
/// The reach in time of a burst that both takes have.
const BURST_COLUMNS: usize = 1;
/// A burst is what rises above the level that a row stays under for this share of the time.
const QUIET_SHARE: f32 = 0.125;
/// The reach in time over which even narrow noise shows its strength.
const NOISE_COLUMNS: usize = 16;

pub(super) fn test(pair: &Pair<'_>, findings: &mut Findings) {
    let division = pair.division;
    let amplitudes = |powers: &[f32]| powers.iter().map(|power| power.sqrt()).collect::<Vec<_>>();
    let (golden, actual) = (amplitudes(&pair.golden.peak), amplitudes(&pair.actual.peak));
    let differences: Vec<f32> = izip!(&golden, &actual).map(|(golden, actual)| actual - golden).collect();
    let allowed = pair.tolerance.noise.then(|| allowance(division, [&golden, &actual], &differences));
    let strongest = pair.strongest_by_column();
    for (cell, &difference) in differences.iter().enumerate() {
        let (column, row) = (cell / division.rows, cell % division.rows);
        let powers = [pair.golden.peak[cell], pair.actual.peak[cell]];
        if allowed.as_ref().is_none_or(|allowed| difference.abs() > allowed[cell])
            && pair.differs(powers[0], powers[1], strongest[column])
        {
            findings.add(Finding::new(
                Kind::Event,
                column..column + 1,
                division.bins_of(&(row..row + 1)),
                powers,
            ));
        }
    }
}

/// How far noise may move the amplitude of each cell.
fn allowance(division: &Division, takes: [&[f32]; 2], differences: &[f32]) -> Vec<f32> {
    let rows = division.rows;
    let across_rows = takes.map(|take| highest_across_rows(take, rows));
    let in_both = |reach: usize| {
        let [golden, actual] = across_rows.each_ref().map(|take| highest_across_columns(take, rows, reach));
        izip!(golden, actual).map(|(golden, actual)| golden.min(actual)).collect::<Vec<_>>()
    };
    let (burst, noise) = (in_both(BURST_COLUMNS), in_both(NOISE_COLUMNS));
    let (usual_level, usual_difference) =
        (row_quantiles(&in_both(0), rows, QUIET_SHARE), scatter(division, differences));
    let medians = MEDIAN_DIFFERENCES * (1.0 + FEW_COLUMNS / division.whole_columns().len() as f32);
    let dc_rows = division.rows_of(&division.dc_bins);
    let allowed = |cell: usize| {
        let (column, row) = (cell / rows, cell % rows);
        let steady = medians * maximum(&usual_difference[around(row, 1, rows)]);
        let by_row = steady + NEARBY_AMPLITUDES * (burst[cell] - usual_level[row]).max(0.0);
        let by_level = if dc_rows.contains(&row) { f32::MAX } else { NEARBY_AMPLITUDES * noise[cell] };
        let is_at_an_end = !division.whole_columns().contains(&column);
        by_row.min(by_level) + if is_at_an_end { splatter(division, takes, column, row) } else { 0.0 }
    };
    (0..differences.len()).map(allowed).collect()
}

/// Each row's median distance from its usual difference. A change that lasts is no noise, and stays out of this.
fn scatter(division: &Division, differences: &[f32]) -> Vec<f32> {
    let mut lasting = row_quantiles(differences, division.rows, 0.5);
    if division.whole_columns().len() < LASTING_COLUMNS {
        lasting.fill(0.0);
    }
    let distances = izip!(differences, lasting.iter().cycle()).map(|(own, lasting)| (own - lasting).abs());
    row_quantiles(&distances.collect::<Vec<_>>(), division.rows, 0.5)
}

/// The most that the signal of both takes can leak into a row where an end cuts it off. That depends on its phase.
fn splatter(division: &Division, takes: [&[f32]; 2], end_column: usize, row: usize) -> f32 {
    let (rows, bins_per_row) = (division.rows, (division.bins / division.rows) as f32);
    let inner_column = end_column.clamp(1, division.columns - 2);
    let leak_from = |source: usize| {
        let [golden, actual] =
            takes.map(|take| take[end_column * rows + source].max(take[inner_column * rows + source]));
        let rows_between = source.abs_diff(row).min(rows - source.abs_diff(row)).saturating_sub(1);
        golden.min(actual) * division.leak / (1.0 + rows_between as f32 * bins_per_row)
    };
    (0..rows).map(leak_from).sum()
}

fn highest_across_rows(grid: &[f32], rows: usize) -> Vec<f32> {
    let columns = grid.chunks(rows);
    columns
        .flat_map(|column| (0..rows).map(move |row| maximum(&column[around(row, NEARBY_ROWS, rows)])))
        .collect()
}

fn highest_across_columns(grid: &[f32], rows: usize, reach: usize) -> Vec<f32> {
    let mut highest = vec![0f32; grid.len()];
    for (column, highest) in highest.chunks_mut(rows).enumerate() {
        for other in around(column, reach, grid.len() / rows) {
            izip!(&mut *highest, &grid[other * rows..])
                .for_each(|(highest, value)| *highest = highest.max(*value));
        }
    }
    highest
}

fn row_quantiles(grid: &[f32], rows: usize, share: f32) -> Vec<f32> {
    let row_values = |row: usize| grid[row..].iter().step_by(rows).copied().collect::<Vec<_>>();
    (0..rows).map(|row| quantile(&mut row_values(row), share)).collect()
}
