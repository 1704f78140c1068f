//! Numbers as people type them and spreadsheets save them, in any country.

use crate::signal::units::parse_hz;

/// What people put between thousands, apart from a point or a comma.
const GROUPING: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
const MINUS_SIGNS: [char; 2] = ['\u{2212}', '\u{2013}'];
const LEVEL_UNITS: [&str; 2] = ["dbfs", "db"];

/// The character that starts a number's fraction. The other one may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// What a cell may mean under either mark.
#[derive(Clone, Copy, Debug)]
pub struct Readings {
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
}

impl Readings {
    /// A unit may follow the number: `kHz` and its like scale it.
    pub fn of(cell: &str) -> Self {
        let text = cell.trim().to_lowercase().replace(MINUS_SIGNS, "-");
        let text = LEVEL_UNITS.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text).trim_end();
        Self { with_point: read(text, '.', ','), with_comma: read(text, ',', '.') }
    }

    pub fn is_number(self) -> bool {
        self.with_point.or(self.with_comma).is_some()
    }

    /// The mark, if only one makes a number of the cell.
    pub fn mark(self) -> Option<Mark> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

fn read(text: &str, mark: char, grouping: char) -> Option<f64> {
    let is_grouping = |letter: char| letter == grouping || GROUPING.contains(&letter);
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let digits_end = unsigned.find(|letter: char| !letter.is_ascii_digit() && !is_grouping(letter));
    let (whole, rest) = unsigned.split_at(digits_end.unwrap_or(unsigned.len()));
    let groups: Vec<&str> = whole.trim_end().split(is_grouping).collect();
    let is_well_grouped = match groups[..] {
        [first, ref others @ ..] if !others.is_empty() => {
            (1..=3).contains(&first.len()) && !first.starts_with('0') && others.iter().all(|it| it.len() == 3)
        }
        _ => true,
    };
    if !is_well_grouped || rest.contains(grouping) {
        return None;
    }
    parse_hz(&format!("{sign}{}{}", groups.concat(), rest.replace(mark, "."))).ok()
}
