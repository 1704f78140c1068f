//! The scope's sweep: the samples around a trigger, placed by the crossing between two of them.
//!
//! A span shows its first trigger, and a moving signal its latest. The trigger sees every sample.

use std::ops::Range;

use anyhow::Result;

use super::{Fold, Signal};
use crate::dsp::samples;
use crate::dsp::scope::{self, REACH, Trigger};
use crate::engine::measure::read;
use crate::engine::task::Cancel;
use crate::signal::settings::Scope;

const DEFAULT_SAMPLES: f64 = 512.0;
/// The narrowest and widest sweep.
pub const SAMPLES: std::ops::RangeInclusive<f64> = 4.0..=1_048_576.0;
/// The part of the sweep that lies before the trigger.
pub const BEFORE: f64 = 0.25;
/// The trigger's hysteresis, as a part of the plot's half height.
const HYSTERESIS: f64 = 0.02;
/// A moving signal that hasn't triggered for this long is shown as it comes.
const FREE_RUN_S: f64 = 0.5;
/// The samples searched in one step, so that the first trigger of a long span is soon shown.
const STEP_SAMPLES: u64 = 1 << 18;
/// The steps across a sweep. They don't depend on the plot's size, so a single shot outlasts a change of that.
pub const COLUMNS: usize = 2048;

#[derive(Clone)]
pub struct Settings {
    pub scope: Scope,
    /// The trigger's channel.
    pub channel: usize,
}

impl PartialEq for Settings {
    /// A single shot can be magnified without losing it.
    fn eq(&self, other: &Self) -> bool {
        let gain_db = if self.scope.single { self.scope.gain_db } else { other.scope.gain_db };
        self.channel == other.channel && self.scope == Scope { gain_db, ..other.scope.clone() }
    }
}

/// The value at the top of the plot. There is room above full scale, so that a clipped signal is seen to be flat.
pub fn top(scope: &Scope) -> f64 {
    1.05 / 10f64.powf(scope.gain_db.get() / 20.0)
}

/// The samples across the plot.
pub fn width_samples(scope: &Scope, rate_hz: f64) -> f64 {
    scope.width.map_or(DEFAULT_SAMPLES, |width| width.get() * rate_hz).clamp(*SAMPLES.start(), *SAMPLES.end())
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    /// A single shot that has yet to fire, or a span that is still being searched.
    #[default]
    Waiting,
    /// At this time in the recording.
    Triggered(f64),
    /// There was no trigger, and the sweep is of the span's start or of the newest samples.
    FreeRunning,
}

#[derive(Clone, Default)]
pub struct Sweep {
    pub state: State,
    pub width_s: f64,
    /// For each channel in sight, I and then any Q: the lowest and highest value of each column, or NaN outside
    /// the recording.
    pub channels: Vec<Vec<Vec<[f32; 2]>>>,
}

pub struct Sweeper {
    signal: Signal,
    settings: Settings,
    trigger: Trigger,
    width: f64,
    /// Where the search began, or last found a trigger.
    last: Option<u64>,
    sweep: Sweep,
}

impl Sweeper {
    /// The first trigger of a span, or the last, on the I of an IQ signal.
    fn search(&mut self, span: Range<u64>, wants_first: bool, cancel: &Cancel) -> Result<Option<u64>> {
        let layout = self.signal.recording.info().layout;
        let mut sample = span.start.max(self.signal.recording.extent().samples.start);
        let (mut values, mut found) = (Vec::new(), None);
        read(&self.signal.recording, sample..span.end, cancel, |bytes| {
            values.resize(bytes.len() / layout.stride() * layout.format.parts(), 0.0);
            samples::decode_channel(layout, self.settings.channel, bytes, &mut values);
            for &value in values.iter().step_by(layout.format.parts()) {
                if self.trigger.fires(sample, value) && !(wants_first && found.is_some()) {
                    found = Some(sample);
                }
                sample += 1;
            }
        })?;
        Ok(found)
    }

    /// Each part of one channel from sample `first` on, with silence where the recording has none.
    fn parts(&self, channel: usize, first: i64, count: usize, cancel: &Cancel) -> Result<Vec<Vec<f32>>> {
        let (recording, layout) = (&self.signal.recording, self.signal.recording.info().layout);
        let (parts, end) = (layout.format.parts(), first + count as i64);
        let start = first.max(recording.extent().samples.start as i64).min(end);
        let mut values = vec![0.0; count * parts];
        let mut filled = (start - first) as usize * parts;
        read(recording, start.max(0) as u64..end.max(0) as u64, cancel, |bytes| {
            let len = bytes.len() / layout.stride() * parts;
            samples::decode_channel(layout, channel, bytes, &mut values[filled..][..len]);
            filled += len;
        })?;
        Ok((0..parts).map(|part| values.iter().skip(part).step_by(parts).copied().collect()).collect())
    }

    /// The sweep whose time 0 is `fraction` after `sample`.
    fn capture(&self, sample: u64, fraction: f64, state: State, cancel: &Cancel) -> Result<Sweep> {
        let lead = (BEFORE * self.width).ceil() as usize + REACH + 1;
        let (count, step) = (self.width as usize + 2 * REACH + 4, self.width / COLUMNS as f64);
        let extent = self.signal.recording.extent().samples;
        let place = |index: u64| (index as i64 - sample as i64 + lead as i64) as f64;
        let recorded = place(extent.start)..=place(extent.end) - 1.0;
        let line = |values: &Vec<f32>| {
            let point = |column: usize| {
                let position = lead as f64 + fraction - BEFORE * self.width + column as f64 * step;
                let value = scope::between(values, position);
                let held = position.ceil() as usize..((position + step).ceil() as usize).min(values.len());
                let held = values.get(held).unwrap_or_default();
                let ends =
                    held.iter().fold([value; 2], |[low, high], &value| [low.min(value), high.max(value)]);
                if recorded.contains(&position) { ends } else { [f32::NAN; 2] }
            };
            (0..=COLUMNS).map(point).collect()
        };
        let lines = |channel| {
            Ok(self.parts(channel, sample as i64 - lead as i64, count, cancel)?.iter().map(line).collect())
        };
        Ok(Sweep {
            state,
            width_s: self.width / self.signal.rate_hz(),
            channels: self.signal.channels.clone().map(lines).collect::<Result<_>>()?,
        })
    }

    fn triggered(&self, sample: u64, cancel: &Cancel) -> Result<Sweep> {
        let (Scope { level, edge, .. }, lead) = (&self.settings.scope, REACH + 1);
        let near = self.parts(self.settings.channel, sample as i64 - lead as i64, 2 * lead, cancel)?;
        let fraction = scope::crossing(&near[0], lead, level.get() as f32, *edge) - lead as f64;
        self.capture(
            sample,
            fraction,
            State::Triggered((sample as f64 + fraction) / self.signal.rate_hz()),
            cancel,
        )
    }
}

impl Fold for Sweeper {
    type Settings = Settings;
    type Shown = Sweep;

    fn new(signal: Signal, settings: Settings) -> Result<Self> {
        let (scope, rate_hz) = (&settings.scope, signal.rate_hz());
        let hysteresis = (HYSTERESIS * top(scope)) as f32;
        let trigger =
            Trigger::new(scope.level.get() as f32, scope.edge, hysteresis, scope.hold_off.samples(rate_hz));
        Ok(Self {
            width: width_samples(scope, rate_hz),
            signal,
            settings,
            trigger,
            last: None,
            sweep: Sweep::default(),
        })
    }

    fn advance(&mut self, span: Range<u64>, cancel: &Cancel) -> Result<u64> {
        let is_moving = self.signal.is_moving();
        let is_single = self.settings.scope.single || !is_moving;
        if is_single && self.sweep.state != State::Waiting {
            return Ok(span.end);
        }
        let since = *self.last.get_or_insert(span.start);
        // The search of a moving signal stays behind by as much as a sweep shows after its trigger.
        let lag = if is_moving { ((1.0 - BEFORE) * self.width) as u64 + 2 * REACH as u64 } else { 0 };
        let end = if is_single { span.end.min(span.start + STEP_SAMPLES) } else { span.end };
        let searched = span.start.saturating_sub(lag)..end.saturating_sub(lag);
        let patience_s = FREE_RUN_S + self.settings.scope.hold_off.get();
        let is_overdue = end.saturating_sub(since) as f64 > patience_s * self.signal.rate_hz() + lag as f64;
        if let Some(sample) = self.search(searched.clone(), is_single, cancel)? {
            (self.sweep, self.last) = (self.triggered(sample, cancel)?, Some(sample));
        } else if !is_moving && end == span.end {
            self.sweep =
                self.capture(since + (BEFORE * self.width) as u64, 0.0, State::FreeRunning, cancel)?;
        } else if !is_single && (is_overdue || self.sweep.state == State::Waiting) {
            self.sweep = self.capture(searched.end, 0.0, State::FreeRunning, cancel)?;
        }
        Ok(end)
    }

    fn shown(&self) -> Sweep {
        self.sweep.clone()
    }
}
