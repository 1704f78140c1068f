//! The places that differ. Cells and bins that fail side by side are joined into one.

use std::ops::Range;

use super::Division;
use crate::signal::units::power_to_db;

/// When this many places differ, more would tell nobody anything.
const MOST_FINDINGS: usize = 200;
/// Places that are fewer rows apart than this are one.
const JOINED_ROWS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The mean level differs.
    Level,
    /// The peak level differs for a moment.
    Event,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    pub columns: Range<usize>,
    pub bins: Range<usize>,
    /// The part that the two levels were read from.
    pub worst_columns: Range<usize>,
    pub worst_bins: Range<usize>,
    pub golden_db: f64,
    pub actual_db: f64,
    /// What that part gained or lost. Of the parts of a place, the one with the most gives its levels.
    energy: f64,
}

impl Finding {
    /// A place with one part, and the power of its bins in the golden take and in the actual one.
    pub(super) fn new(kind: Kind, columns: Range<usize>, bins: Range<usize>, powers: [f32; 2]) -> Self {
        let [golden_db, actual_db] = powers.map(|power| power_to_db(power.into()));
        let energy = f64::from(powers[1] - powers[0]).abs() * (columns.len() * bins.len()) as f64;
        let (worst_columns, worst_bins) = (columns.clone(), bins.clone());
        Self { kind, columns, bins, worst_columns, worst_bins, golden_db, actual_db, energy }
    }

    pub fn change_db(&self) -> f64 {
        self.actual_db - self.golden_db
    }

    fn joined(self, other: Self) -> Self {
        let hull = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let (columns, bins) = (hull(&self.columns, &other.columns), hull(&self.bins, &other.bins));
        Self { columns, bins, ..if self.energy >= other.energy { self } else { other } }
    }
}

pub(super) struct Findings {
    places: Vec<Finding>,
    joined_bins: usize,
}

impl Findings {
    pub fn new(division: &Division) -> Self {
        Self { places: Vec::new(), joined_bins: JOINED_ROWS * division.bins / division.rows }
    }

    pub fn add(&mut self, mut new: Finding) {
        while let Some(index) = self.places.iter().rposition(|old| self.belong_together(old, &new)) {
            new = self.places.swap_remove(index).joined(new);
        }
        if self.places.len() < MOST_FINDINGS {
            self.places.push(new);
        }
    }

    fn belong_together(&self, a: &Finding, b: &Finding) -> bool {
        let near =
            |a: &Range<usize>, b: &Range<usize>, gap: usize| a.start <= b.end + gap && b.start <= a.end + gap;
        a.kind == b.kind
            && (a.change_db() > 0.0) == (b.change_db() > 0.0)
            && near(&a.columns, &b.columns, 0)
            && near(&a.bins, &b.bins, self.joined_bins)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.places.iter()
    }

    pub fn into_sorted(mut self) -> Vec<Finding> {
        self.places.sort_by(|a, b| b.change_db().abs().total_cmp(&a.change_db().abs()));
        self.places
    }
}
