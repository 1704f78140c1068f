//! Masks as CSV: rows of frequency in Hz and limit in dBFS.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::dsp::mask::{Corner, Mask};
use crate::output::write_whole;
use crate::signal::limits::MAX_CENTER_HZ;
use crate::signal::units::FLOOR_DB;
use crate::source::table::{self, Point, Table};

pub fn read(path: &Path) -> Result<Mask> {
    table::read(path, of_table)
}

/// Frequencies may rise or fall, but not both: a row out of order is more likely a slip than a wish.
pub fn of_table(table: &Table) -> Result<Mask> {
    let mut points = table.curve()?;
    for &Point { line, hz, db } in &points {
        ensure!(hz.abs() <= MAX_CENTER_HZ, "line {line}: {hz} Hz is beyond ±{MAX_CENTER_HZ:e} Hz");
        ensure!(
            db.abs() <= -FLOOR_DB,
            "line {line}: a limit of {db} dBFS is beyond ±{} dB; the frequency comes first, then the limit",
            -FLOOR_DB
        );
    }
    let falls = points.first().zip(points.last()).is_some_and(|(first, last)| first.hz > last.hz);
    let is_out_of_order =
        |before: &Point, point: &Point| point.hz != before.hz && (point.hz < before.hz) != falls;
    if let Some((before, point)) = points.iter().tuple_windows().find(|(a, b)| is_out_of_order(a, b)) {
        bail!("line {}: {} Hz is out of order after {} Hz", point.line, point.hz, before.hz);
    }
    if falls {
        points.reverse();
    }
    let corners = points.iter().map(|point| Corner { hz: point.hz, limit_db: point.db }).collect();
    Mask::new(corners).context("a mask needs rows at two frequencies or more, or it covers nothing")
}

/// Never replaces one of `inputs`.
pub fn write(path: &Path, inputs: &[PathBuf], mask: &Mask) -> Result<()> {
    let rows = mask.corners().iter().map(|corner| format!("{},{}\n", corner.hz, corner.limit_db)).join("");
    write_whole(path, inputs, format!("frequency_hz,limit_dbfs\n{rows}").as_bytes())
}
