//! A limit line for the spectrum.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Band;
use crate::signal::limits::MAX_CENTER_HZ;
use crate::signal::units::{FLOOR_DB, parse_hz, parse_pair};

/// A corner of a limit line. In a settings file it is `[hz, limit_db]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 2]", into = "[f64; 2]")]
pub struct Corner {
    pub hz: f64,
    pub limit_db: f64,
}

impl TryFrom<[f64; 2]> for Corner {
    type Error = String;

    fn try_from([hz, limit_db]: [f64; 2]) -> Result<Self, String> {
        if hz.abs() <= MAX_CENTER_HZ && limit_db.abs() <= -FLOOR_DB {
            return Ok(Self { hz, limit_db });
        }
        Err(format!(
            "{hz} Hz and {limit_db} dBFS are no corner: the frequency comes first, within ±{MAX_CENTER_HZ:e} Hz, and \
             then a limit within ±{} dB",
            -FLOOR_DB
        ))
    }
}

impl From<Corner> for [f64; 2] {
    fn from(corner: Corner) -> Self {
        [corner.hz, corner.limit_db]
    }
}

impl fmt::Display for Corner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.hz, self.limit_db)
    }
}

impl FromStr for Corner {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_pair(text, "HZ:DBFS, such as 1k:-60", parse_hz)?.try_into()
    }
}

/// Two or more corners by rising frequency, joined by straight lines. Two at one frequency make a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Corner>")]
pub struct Mask(Arc<[Corner]>);

impl TryFrom<Vec<Corner>> for Mask {
    type Error = String;

    fn try_from(corners: Vec<Corner>) -> Result<Self, String> {
        if !corners.is_sorted_by_key(|corner| corner.hz) {
            Err("a mask's frequencies must rise".into())
        } else if corners.first().map(|first| first.hz) == corners.last().map(|last| last.hz) {
            Err("a mask needs corners at two frequencies or more, or it covers nothing".into())
        } else {
            Ok(Self(corners.into()))
        }
    }
}

impl Mask {
    pub fn corners(&self) -> &[Corner] {
        &self.0
    }

    pub fn band(&self) -> Band {
        Band { low_hz: self.0[0].hz, high_hz: self.0[self.0.len() - 1].hz }
    }

    /// The limit at a frequency, if the mask covers it; on a step, the lower one.
    pub fn limit_db(&self, hz: f64) -> Option<f64> {
        let next = self.0.partition_point(|corner| corner.hz < hz);
        let on_corners = self.0[next..].iter().take_while(|corner| corner.hz == hz);
        on_corners.map(|corner| corner.limit_db).reduce(f64::min).or_else(|| {
            let (before, after) = (self.0[next.checked_sub(1)?], self.0.get(next)?);
            Some(
                before.limit_db
                    + (after.limit_db - before.limit_db) * (hz - before.hz) / (after.hz - before.hz),
            )
        })
    }
}
