//! Tables of numbers as people save them: masks, traces and correction files.
//!
//! - Titles, a header, comments and empty rows may be there or not. Cells are parted by commas, semicolons,
//!   tabs or spaces, and numbers have decimal points or commas.
//! - No row of data is skipped and no number is guessed: what can't be read is an error that names its line.

mod number;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::number::{Mark, Readings};
use super::read_text;

/// In the order in which they are preferred, when two read a file equally well.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
const COMMENT_STARTS: [&str; 3] = ["#", "*", "//"];
/// The rows from which the delimiter, the decimal mark and the header are learnt.
const SAMPLE_ROWS: usize = 2000;
const FREQUENCY_WORDS: [&str; 2] = ["freq", "hz"];
const LEVEL_WORDS: [&str; 4] = ["limit", "db", "level", "mag"];
const FREQUENCY_UNITS: [(&str, f64); 3] = [("khz", 1e3), ("mhz", 1e6), ("ghz", 1e9)];

/// Reads a file and gives its table to `interpret`. Any error names the file.
pub fn read<T>(path: &Path, interpret: impl FnOnce(&Table) -> Result<T>) -> Result<T> {
    let table = Table::parse(&read_text(path)?);
    table.and_then(|table| interpret(&table)).with_context(|| format!("cannot read {path:?}"))
}

pub struct Table {
    text: String,
    delimiter: u8,
    /// Unknown if no cell gives it away.
    mark: Option<Mark>,
    /// In lower case; empty if the file has none.
    header: Vec<String>,
    /// Rows up to this line are titles and the header.
    header_line: u64,
    /// A sheet may leave columns empty before its table.
    first_column: usize,
}

/// A level at a frequency, and the line that gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub line: u64,
    pub hz: f64,
    pub db: f64,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| Readings::of(cell).is_number()).count()
    }
}

impl Table {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let sample = |delimiter: u8| rows(&text, delimiter).take(SAMPLE_ROWS);
        let data_rows = |delimiter: &u8| sample(*delimiter).filter(|row| row.numbers() >= 2).count();
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(data_rows).unwrap_or(b',');
        let sample: Vec<Row> = sample(delimiter).collect();
        let first_data = sample.iter().position(|row| row.numbers() >= 2);
        let first_data = first_data.context("it has no row of two numbers, such as 1000,-60")?;
        let header = sample[..first_data].iter().rfind(|row| row.numbers() == 0);
        let marks = sample[first_data..].iter().flat_map(|row| &row.cells);
        let mark = marks.filter_map(|cell| Readings::of(cell).mark()).next();
        // Files with semicolons come from countries that write 1.000 for a thousand, and from others.
        let mark = mark.or((delimiter == b',').then_some(Mark::Point));
        let mut names = header.map(|row| column_names(row, &sample[first_data])).unwrap_or_default();
        if delimiter == b' ' && names.len() != sample[first_data].cells.len() {
            names.clear();
        }
        let (header, header_line) = (names, header.map_or(0, |row| row.line));
        let first_column = sample[first_data].cells.iter().take_while(|cell| cell.is_empty()).count();
        Ok(Self { text, delimiter, mark, header, header_line, first_column })
    }

    /// The first column whose name contains one of `words`, which are in lower case and in order of preference.
    pub fn column(&self, words: &[&str]) -> Option<usize> {
        words.iter().find_map(|word| self.header.iter().position(|name| name.contains(word)))
    }

    /// Each row's line, and its numbers in `columns`.
    pub fn numbers<const N: usize>(&self, columns: [usize; N]) -> Result<Vec<(u64, [f64; N])>> {
        let named_columns = self.header.len().max(columns.iter().max().map_or(0, |last| last + 1));
        let read_row = |row: Row| {
            let mut numbers = [0.0; N];
            for (number, column) in numbers.iter_mut().zip(columns) {
                let cell = row.cells.get(column).filter(|cell| !cell.is_empty());
                let value = cell.context("a number is missing").and_then(|cell| self.number(cell));
                *number = value.with_context(|| format!("line {}", row.line))?;
            }
            ensure!(
                self.delimiter != b',' || !row.cells.iter().skip(named_columns).any(|cell| is_digits(cell)),
                "line {}: its commas may part cells or belong to numbers; use decimal points, or name every \
                 column in a header",
                row.line
            );
            Ok((row.line, numbers))
        };
        rows(&self.text, self.delimiter).filter(|row| row.line > self.header_line).map(read_row).collect()
    }

    /// Levels by frequency, from the columns that the header names so, or else from the first two.
    pub fn curve(&self) -> Result<Vec<Point>> {
        let frequency = self.column(&FREQUENCY_WORDS).unwrap_or(self.first_column);
        let level = self.column(&LEVEL_WORDS).filter(|&level| level != frequency).unwrap_or(frequency + 1);
        let name = self.header.get(frequency).map_or("", String::as_str);
        let unit_hz = FREQUENCY_UNITS.iter().find(|(unit, _)| name.contains(unit)).map_or(1.0, |unit| unit.1);
        let rows = self.numbers([frequency, level])?;
        Ok(rows.into_iter().map(|(line, [hz, db])| Point { line, hz: hz * unit_hz, db }).collect())
    }

    fn number(&self, cell: &str) -> Result<f64> {
        let Readings { with_point, with_comma } = Readings::of(cell);
        match (with_point, with_comma, self.mark) {
            (Some(number), Some(_), Some(Mark::Point)) | (Some(_), Some(number), Some(Mark::Comma)) => {
                Ok(number)
            }
            (Some(number), Some(other), None) if number != other => {
                if cell.contains('.') && self.delimiter != b';' {
                    return Ok(number);
                }
                bail!("{cell:?} may mean {number} or {other}; write it without a mark between thousands")
            }
            _ => with_point.or(with_comma).ok_or_else(|| anyhow!("{:?} is not a number", shortened(cell))),
        }
    }
}

/// The names that the last row of text gives the columns of `data`, or none if it is a title.
fn column_names(text: &Row, data: &Row) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for cell in text.cells.iter().map(|cell| cell.to_lowercase()) {
        // Where spaces part the cells, they also part a name from its unit.
        match names.last_mut().filter(|_| text.cells.len() > data.cells.len() && cell.starts_with(['(', '[']))
        {
            Some(name) => name.push_str(&cell),
            None => names.push(cell),
        }
    }
    let states_a_frequency = |name: &String| name.contains("hz") && name.contains(char::is_numeric);
    let is_title =
        names.iter().filter(|name| !name.is_empty()).count() < 2 || names.iter().any(states_a_frequency);
    if is_title { Vec::new() } else { names }
}

fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn shortened(cell: &str) -> String {
    cell.chars().take(40).collect()
}

/// The rows that hold anything and are no comments.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory, in rows of any length, can't fail to be read.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.filter_map(move |record| {
        // A record's position is that of the empty lines before it.
        let position = record.position()?;
        let empty_lines =
            text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().filter(|cell| delimiter != b' ' || !cell.is_empty());
        Some(Row { line: position.line() + empty_lines as u64, cells: cells.map(str::to_owned).collect() })
    });
    rows.filter(|row| {
        let first = row.cells.iter().find(|cell| !cell.is_empty());
        first.is_some_and(|cell| !COMMENT_STARTS.iter().any(|start| cell.starts_with(start)))
    })
}
