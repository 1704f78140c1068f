//! Traces as CSV, and a microphone's response as its maker ships it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::dsp::transform::BinAxis;
use crate::output::Staged;
use crate::signal::settings::{
    ChannelNumber, LevelUnit, Microphone, Points, Reference, ReferenceChannel, Trace, Units,
};
use crate::signal::units::power_to_db;
use crate::source::table::{self, Table};

/// No microphone strays this far. A file that does holds levels, and not a response.
const MOST_RESPONSE_DB: f64 = 60.0;

/// The traces in sight, with the active one first.
#[derive(Clone)]
pub struct Drawn {
    pub bins: BinAxis,
    pub unit: String,
    /// Added to the powers' levels.
    pub offset_db: f64,
    /// Each with its channel.
    pub traces: Vec<(Trace, usize, Arc<[f32]>)>,
}

impl Drawn {
    /// To a ten-thousandth, as text has it.
    fn level_db(&self, power: f32) -> f64 {
        ((power_to_db(power.into()) + self.offset_db) * 1e4).round() / 1e4
    }

    /// The first trace, to be kept.
    pub fn freeze(&self) -> Option<Reference> {
        let first = self.traces.first()?.0;
        let channel = |(_, channel, powers): &(Trace, usize, Arc<[f32]>)| {
            let points =
                powers.iter().zip(0..).map(|(&power, bin)| [self.bins.hz(bin.into()), self.level_db(power)]);
            Some(ReferenceChannel {
                channel: ChannelNumber::clamped(*channel),
                points: points.collect_vec().try_into().ok()?,
            })
        };
        let channels =
            self.traces.iter().filter(|(trace, ..)| *trace == first).map(channel).collect::<Option<_>>()?;
        Some(Reference {
            name: format!("Frozen {}", first.to_string().to_lowercase()),
            unit: self.unit.clone(),
            channels,
        })
    }

    /// Writes a row for each channel and bin, and a column for each trace.
    pub fn save(&self, path: &Path, inputs: &[PathBuf]) -> Result<()> {
        let mut file = Staged::create(path, inputs)?;
        let names =
            self.traces.iter().map(|(trace, ..)| column_name(&format!("{trace} {}", self.unit))).unique();
        writeln!(file, "channel,frequency_hz,{}", names.format(","))?;
        for channel in self.traces.iter().map(|(_, channel, _)| *channel).unique() {
            let own = self.traces.iter().filter(|(_, own, _)| *own == channel).collect_vec();
            for bin in 0..self.bins.bins {
                let levels = own.iter().map(|(.., powers)| self.level_db(powers[bin]));
                writeln!(file, "{channel},{},{:.4}", self.bins.hz(bin as f64), levels.format(","))?;
            }
        }
        file.commit()
    }
}

fn column_name(words: &str) -> String {
    words.to_lowercase().replace([' ', '/'], "_")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Reads saved traces, the CSV of `analyze --spectrum`, or any table of frequencies and levels. Of several columns
/// it takes the first in the present unit. Levels that name no unit are taken to be in that one.
pub fn load(path: &Path, units: &Units) -> Result<Reference> {
    table::read(path, |table| {
        let every = LevelUnit::iter().cartesian_product([false, true]);
        let candidates = [(units.unit, units.density)].into_iter().chain(every);
        let named =
            candidates.map(|(unit, density)| Units { unit, density, ..Units::default() }).find_map(|own| {
                let name = format!("_{}", column_name(&own.spectrum_unit()));
                let column = table
                    .column(&[&name])
                    .filter(|&column| table.column(&[&format!("{name}_hz")]) != Some(column))?;
                Some((own.spectrum_unit(), column))
            });
        let mut channels: BTreeMap<usize, Vec<[f64; 2]>> = BTreeMap::new();
        match (table.column(&["channel"]), table.column(&["frequency_hz"]), &named) {
            (Some(channel), Some(hz), Some((_, level))) => {
                for (line, [channel, hz, db]) in table.numbers([channel, hz, *level])? {
                    let is_channel = channel.fract() == 0.0
                        && (0.0..=*ChannelNumber::RANGE.end() as f64).contains(&channel);
                    ensure!(is_channel, "line {line}: {channel} is no channel's number");
                    channels.entry(channel as usize).or_default().push([hz, db]);
                }
            }
            _ => _ = channels.insert(0, pairs(table)?),
        }
        let channel = |(channel, points): (usize, Vec<[f64; 2]>)| {
            Ok(ReferenceChannel { channel: ChannelNumber::clamped(channel), points: checked(points)? })
        };
        let unit = named.map_or_else(|| units.spectrum_unit(), |(unit, _)| unit);
        Ok(Reference {
            name: file_name(path),
            unit,
            channels: channels.into_iter().map(channel).collect::<Result<_>>()?,
        })
    })
}

/// Reads rows of frequency, response in dB and perhaps phase, under whatever the maker writes above them.
pub fn load_microphone(path: &Path) -> Result<Microphone> {
    table::read(path, |table| {
        let points = table.curve()?;
        if let Some(point) = points.iter().find(|point| point.db.abs() > MOST_RESPONSE_DB || point.hz < 0.0) {
            let table::Point { line, hz, db } = point;
            anyhow::bail!(
                "line {line}: {db} dB at {hz} Hz is no microphone's deviation from a flat response"
            );
        }
        Ok(Microphone { name: file_name(path), response: checked(pairs(table)?)? })
    })
}

fn pairs(table: &Table) -> Result<Vec<[f64; 2]>> {
    Ok(table.curve()?.iter().map(|point| [point.hz, point.db]).collect())
}

fn checked(points: Vec<[f64; 2]>) -> Result<Points> {
    points.try_into().map_err(|why: String| anyhow!(why))
}
