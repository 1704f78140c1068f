//! Audacity's labels: a line of start, end and text, and for a band a second line that begins with a backslash.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::Note;
use crate::signal::settings::{Band, Seconds};
use crate::signal::units::parse_number;
use crate::source::Info;

pub fn parse(text: &str, info: &Info) -> Result<Vec<Note>> {
    let mut notes: Vec<Note> = Vec::new();
    // Old Macs end a line with a carriage return alone.
    for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
        let (mut cells, number) = (Cells::of(line), index + 1);
        match cells.next() {
            None => {}
            Some("\\") => {
                let band =
                    band(cells, info).with_context(|| format!("line {number} has no two frequencies"))?;
                notes
                    .last_mut()
                    .with_context(|| format!("line {number} gives a band before any label"))?
                    .band = band;
            }
            Some(start) => notes.push(label(start, cells, info.rate_hz).with_context(|| {
                format!("line {number} must begin with a start and an end in seconds, parted by tabs")
            })?),
        }
    }
    Ok(notes.into_iter().map(Note::named_by_content).collect())
}

/// The cells of a line that aren't empty. Tabs part them, or spaces if it has none.
struct Cells<'a> {
    rest: &'a str,
    has_tabs: bool,
    /// As a spreadsheet may save them.
    are_quoted: bool,
}

impl<'a> Cells<'a> {
    fn of(line: &'a str) -> Self {
        let rest = line.trim();
        Self { rest, has_tabs: rest.contains('\t'), are_quoted: rest.starts_with('"') }
    }

    fn unquoted(&self, cell: &'a str) -> &'a str {
        cell.strip_prefix('"')
            .and_then(|cell| cell.strip_suffix('"'))
            .filter(|_| self.are_quoted)
            .unwrap_or(cell)
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_break = |letter: char| if self.has_tabs { letter == '\t' } else { letter.is_whitespace() };
        let (cell, rest) = self.rest.split_once(is_break).unwrap_or((self.rest, ""));
        self.rest = rest.trim_start();
        (!cell.is_empty()).then(|| self.unquoted(cell.trim_end()))
    }
}

/// Audacity writes the decimal mark of the user's language.
fn number(cell: &str) -> Result<f64> {
    let shown: String = cell.chars().take(40).collect();
    parse_number(&cell.replace(',', ".")).ok().with_context(|| format!("{shown:?} is not a plain number"))
}

fn label(start: &str, mut cells: Cells<'_>, rate_hz: f64) -> Result<Note> {
    let (start_s, after_start) = (number(start)?, cells.rest);
    let (end_s, text) = match cells.next().map(number) {
        Some(Ok(end_s)) => (end_s, cells.rest),
        // A label of one moment may leave out the end, if it is plain that its text is no mistyped number.
        Some(Err(why))
            if !cells.has_tabs || !cells.rest.is_empty() || after_start.starts_with(char::is_numeric) =>
        {
            return Err(why);
        }
        _ => (start_s, after_start),
    };
    let sample = |seconds: f64| Seconds::try_from(seconds.max(0.0)).unwrap_or_default().samples(rate_hz);
    Ok(Note {
        label: cells.unquoted(text).into(),
        ..Note::new(sample(start_s.min(end_s))..sample(start_s.max(end_s)))
    })
}

/// An edge of -1 is one that wasn't set.
fn band(mut cells: Cells<'_>, info: &Info) -> Result<Option<Band>> {
    let mut edge = || number(cells.next().unwrap_or_default()).map(|hz| (hz != -1.0).then_some(hz));
    let (low, high) = (edge()?, edge()?);
    let band =
        Band { low_hz: low.unwrap_or(info.band().low_hz), high_hz: high.unwrap_or(info.band().high_hz) };
    Ok(low.or(high).map(|_| band).filter(|band| band.low_hz <= band.high_hz))
}

/// Times have enough digits to give the same samples again.
pub fn format(notes: &[Note], info: &Info) -> String {
    let (mut text, decimals) = (String::new(), (info.rate_hz.log10().ceil() as usize + 1).max(6));
    for note in notes {
        let [start_s, end_s] =
            [note.samples.start, note.samples.end].map(|sample| sample as f64 / info.rate_hz);
        let title = note.title().replace(char::is_control, " ");
        let _ = writeln!(text, "{start_s:.decimals$}\t{end_s:.decimals$}\t{title}");
        if let Some(Band { low_hz, high_hz }) = note.band {
            let _ = writeln!(text, "\\\t{low_hz:.6}\t{high_hz:.6}");
        }
    }
    text
}
