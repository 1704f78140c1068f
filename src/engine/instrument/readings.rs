//! One measurement for the window: of a whole span, or of the newest samples.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;

use super::{Fold, Signal};
use crate::engine::measure::{self, Measured, Ongoing};
use crate::engine::task::Cancel;
use crate::signal::settings::{Band, Measure, Measurement, Weighting};

const POLL: Duration = Duration::from_millis(2);
/// A reading of a moving signal covers no more samples than this, so that it keeps up with a radio.
const MOST_RECENT_SAMPLES: u64 = 1 << 20;

#[derive(Clone, PartialEq)]
pub struct Settings {
    measurement: Measurement,
    band: Option<Band>,
    weighting: Weighting,
}

impl Settings {
    /// Only what this measurement depends on, so that nothing else restarts it.
    pub fn of(measurement: Measurement, settings: &Measure) -> Self {
        let band = settings.band.filter(|_| measurement == Measurement::Tone);
        let weighting = if measurement == Measurement::Bands { settings.weighting } else { Weighting::Z };
        Self { measurement, band, weighting }
    }

    /// How much of a moving signal one reading covers.
    fn recent_s(&self) -> Option<f64> {
        match self.measurement {
            Measurement::Tone | Measurement::Bands => Some(1.0),
            Measurement::Meters => Some(0.3),
            _ => None,
        }
    }
}

pub struct Readings {
    signal: Signal,
    settings: Settings,
    ongoing: Option<Ongoing>,
    read: Read,
}

#[derive(Clone, Default)]
pub struct Read {
    /// Of the span. Of a moving signal, loudness and meters cover all since the start, and the others a second.
    pub measured: Measured,
    /// The meters of the last 0.3 s of a moving signal.
    pub recent: Option<Measured>,
}

impl Readings {
    fn measure(&self, span: Range<u64>, cancel: &Cancel) -> Result<Measured> {
        let Settings { measurement, band, weighting } = self.settings;
        let (Signal { pipeline, recording, .. }, settings) =
            (&self.signal, Measure { band, weighting, ..Default::default() });
        let running = measure::start(pipeline, recording.clone(), span, &[measurement], &settings)?;
        while !running.is_finished() {
            cancel.check()?;
            std::thread::sleep(POLL);
        }
        running.finish()
    }
}

impl Fold for Readings {
    type Settings = Settings;
    type Shown = Read;

    fn period_s(settings: &Settings) -> f64 {
        match settings.measurement {
            Measurement::Meters => 0.05,
            Measurement::Loudness => 0.1,
            _ => 0.25,
        }
    }

    fn new(signal: Signal, settings: Settings) -> Result<Self> {
        let ongoing = if signal.is_moving() {
            Ongoing::new(signal.recording.clone(), settings.measurement)?
        } else {
            None
        };
        Ok(Self { signal, settings, ongoing, read: Read::default() })
    }

    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64> {
        let recent = self.settings.recent_s().map(|seconds| {
            span.end.saturating_sub(((seconds * self.signal.rate_hz()) as u64).min(MOST_RECENT_SAMPLES))
                ..span.end
        });
        let of_span = if self.signal.is_moving() { recent } else { Some(span.clone()) };
        let of_span = of_span.map(|span| self.measure(span, cancel)).transpose()?;
        self.read = match &mut self.ongoing {
            Some(ongoing) => Read { measured: ongoing.add(span.clone(), cancel)?, recent: of_span },
            None => Read { measured: of_span.unwrap_or_default(), recent: None },
        };
        Ok(span.end)
    }

    fn shown(&self) -> Read {
        self.read.clone()
    }
}
