//! Holding the peak of every frame against a mask.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::dsp::totals::Totals;
use crate::dsp::transform::{BinAxis, Transform};
use crate::dsp::{decibels, mask};
use crate::signal::settings::{Analysis, Band, Mask, Window};
use crate::signal::units::{FLOOR_DB, format_hz};
use crate::source::Info;

/// A mask, and the spectra that it is held against.
pub struct Limits {
    pub mask: Mask,
    pub axis: BinAxis,
    /// Where the spectra can be trusted.
    pub band: Band,
}

/// Where one channel comes nearest to the limit, or passes it furthest.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Margin {
    pub channel: usize,
    pub worst_hz: f64,
    pub margin_db: f64,
    pub level_dbfs: f64,
    pub limit_dbfs: f64,
    /// Silence is under any limit, but shows only that nothing was connected.
    pub silent: bool,
    #[serde(skip)]
    resolution_hz: f64,
}

impl Margin {
    pub fn passes(&self) -> bool {
        self.margin_db >= 0.0 && !self.silent
    }
}

impl fmt::Display for Margin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (side, at) = (
            if self.margin_db < 0.0 { "over" } else { "under" },
            format_hz(self.worst_hz, self.resolution_hz),
        );
        if self.silent {
            f.write_str("silent")
        } else {
            write!(f, "{:.2} dB {side} the limit at {at}", self.margin_db.abs())
        }
    }
}

impl Limits {
    /// The frames that a mask is held against. With a flat top, a spur between two bins reads true.
    pub fn transform_for(analysis: &Analysis) -> Arc<Transform> {
        Arc::new(Transform::of(&Analysis { window: Window::Flattop, ..*analysis }))
    }

    /// An error if the mask covers none of the signal's frequencies.
    pub fn new(mask: Mask, signal: &Info, analysis: &Analysis) -> Result<Self> {
        let band = analysis.zoom.map_or(signal.band(), |zoom| zoom.band());
        if mask.band().low_hz >= band.high_hz || mask.band().high_hz <= band.low_hz {
            bail!(
                "it runs from {}, and so covers nothing of the input's {}",
                edges(mask.band()),
                edges(band)
            );
        }
        Ok(Self { mask, axis: signal.bin_axis(analysis.fft.get()), band })
    }

    /// Says so if a part of the mask can't be checked.
    pub fn warning(&self) -> Option<String> {
        let (own, band) = (self.mask.band(), self.band);
        (own.low_hz < band.low_hz || own.high_hz > band.high_hz)
            .then(|| format!("the mask runs from {}, but the input holds only {}", edges(own), edges(band)))
    }

    /// The margin of each channel's peaks, which must be those of [`Limits::transform_for`].
    pub fn margins(&self, spectra: &[Totals]) -> Vec<Margin> {
        let margin = |(channel, totals): (usize, &Totals)| {
            let levels_db = peak_levels_db(totals);
            let worst = mask::worst(mask::readings(&self.mask, self.axis, &levels_db, self.band))?;
            Some(Margin {
                channel,
                worst_hz: worst.hz,
                margin_db: worst.margin_db(),
                level_dbfs: worst.level_db,
                limit_dbfs: worst.limit_db,
                silent: levels_db.iter().all(|&level_db| f64::from(level_db) <= FLOOR_DB),
                resolution_hz: self.axis.step_hz,
            })
        };
        spectra.iter().enumerate().filter_map(margin).collect()
    }

    /// Where one channel's peaks are over the limit, by rising frequency.
    pub fn violations(&self, totals: &Totals) -> Vec<mask::Reading> {
        let levels_db = peak_levels_db(totals);
        mask::readings(&self.mask, self.axis, &levels_db, self.band)
            .filter(|it| it.margin_db() < 0.0)
            .collect()
    }
}

fn peak_levels_db(totals: &Totals) -> Vec<f32> {
    let mut levels_db = vec![0.0; totals.peak.len()];
    decibels::from_powers(&totals.peak, &mut levels_db);
    levels_db
}

fn edges(band: Band) -> String {
    let resolution_hz = (band.high_hz - band.low_hz) / 1e4;
    format!("{} to {}", format_hz(band.low_hz, resolution_hz), format_hz(band.high_hz, resolution_hz))
}
