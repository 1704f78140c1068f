//! Masks as CSV: rows of frequency in Hz and limit in dBFS.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;

use crate::output::write_whole;
use crate::signal::settings::{Corner, Mask};
use crate::source::table::{self, Point, Table};

pub fn read(path: &Path) -> Result<Mask> {
    table::read(path, of_table)
}

/// Frequencies may rise or fall, but not both: a row out of order is more likely a slip than a wish.
pub fn of_table(table: &Table) -> Result<Mask> {
    let points = table.curve()?;
    let corner = |point: &Point| {
        Corner::try_from([point.hz, point.db]).map_err(|why| anyhow!("line {}: {why}", point.line))
    };
    let mut corners: Vec<Corner> = points.iter().map(corner).try_collect()?;
    let falls = points.first().zip(points.last()).is_some_and(|(first, last)| first.hz > last.hz);
    let is_out_of_order =
        |before: &Point, point: &Point| point.hz != before.hz && (point.hz < before.hz) != falls;
    if let Some((before, point)) = points.iter().tuple_windows().find(|(a, b)| is_out_of_order(a, b)) {
        bail!("line {}: {} Hz is out of order after {} Hz", point.line, point.hz, before.hz);
    }
    if falls {
        corners.reverse();
    }
    Mask::try_from(corners).map_err(|why| anyhow!(why))
}

/// Never replaces one of `inputs`.
pub fn write(path: &Path, inputs: &[PathBuf], mask: &Mask) -> Result<()> {
    let rows = mask.corners().iter().map(|corner| format!("{},{}\n", corner.hz, corner.limit_db)).join("");
    write_whole(path, inputs, format!("frequency_hz,limit_dbfs\n{rows}").as_bytes())
}
