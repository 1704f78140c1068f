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
        let (line, number) = (line.trim(), index + 1);
        if let Some(edges) = line.strip_prefix('\\') {
            let band = band(edges, info).with_context(|| format!("line {number} has no two frequencies"))?;
            notes.last_mut().with_context(|| format!("line {number} gives a band before any label"))?.band =
                band;
        } else if !line.is_empty() {
            let wrong = || {
                format!(
                    "line {number} doesn't begin with a start and an end in seconds, as Audacity's labels do"
                )
            };
            notes.push(label(line, info.rate_hz).with_context(wrong)?);
        }
    }
    Ok(notes.into_iter().map(Note::named_by_content).collect())
}

/// The number that `text` begins with, and what follows it. Audacity writes the decimal mark of the user's language.
fn number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    Some((parse_number(&word.trim_matches('"').replace(',', ".")).ok()?, rest))
}

fn label(line: &str, rate_hz: f64) -> Option<Note> {
    let (start_s, rest) = number(line)?;
    // A label of one moment may leave out the end, which a tab then tells from a mistake.
    let (end_s, text) =
        number(rest).or((rest.is_empty() || line.contains('\t')).then_some((start_s, rest)))?;
    let sample =
        |seconds: f64| Seconds::try_from(seconds.max(0.0)).ok().map(|seconds| seconds.samples(rate_hz));
    let samples = sample(start_s.min(end_s))?..sample(start_s.max(end_s))?;
    Some(Note { label: text.trim().into(), ..Note::new(samples) })
}

/// An edge of -1 is one that wasn't set.
fn band(edges: &str, info: &Info) -> Option<Option<Band>> {
    let (low_hz, rest) = number(edges)?;
    let [low, high] = [low_hz, number(rest)?.0].map(|hz| Some(hz).filter(|hz| *hz != -1.0));
    let band =
        Band { low_hz: low.unwrap_or(info.band().low_hz), high_hz: high.unwrap_or(info.band().high_hz) };
    Some(low.or(high).map(|_| band).filter(|band| band.low_hz <= band.high_hz))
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
