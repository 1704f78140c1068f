//! Each measurement as pieces of work that take stored bytes in order, one piece for a thread.

use std::ops::Range;

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::Measured;
use crate::dsp::bands::{self, BandMeter};
use crate::dsp::loudness::{LoudnessMeter, Memory, TruePeakMeter};
use crate::dsp::meter::Meter;
use crate::dsp::samples::{self, Value};
use crate::dsp::tone::{self, Tone, ToneMeter};
use crate::engine::span;
use crate::pipeline::cores;
use crate::signal::Layout;
use crate::signal::settings::{Band, Measure, Measurement, Weighting};
use crate::signal::units::format_hz;
use crate::source::file::speaker_mask;
use crate::source::{Info, Recording};

/// Each thread reads all channels' bytes and has its own plans, so more would gain little.
const MOST_THREADS: usize = 8;
/// The longest span whose loudness is gated exactly.
const EXACT_GATING_S: f64 = 48.0 * 3600.0;

pub trait Fold: Send {
    /// Whole samples of all channels.
    fn add(&mut self, bytes: &[u8]);

    /// Loudness and meters can take more samples afterwards; the others are spent.
    fn report(&mut self, into: &Mutex<Measured>);
}

/// The work for one measurement. If it doesn't apply to this signal there is none, and `measured` says why.
pub fn of(
    measurement: Measurement,
    recording: &dyn Recording,
    span: &Range<u64>,
    settings: &Measure,
    measured: &mut Measured,
) -> Result<Vec<Box<dyn Fold>>> {
    let info = recording.info();
    let Info { layout, rate_hz, .. } = *info;
    Ok(match measurement {
        Measurement::Tone => {
            let center_hz = info.zero_hz();
            let Band { low_hz, high_hz } = band_inside(info, settings.band)?;
            let start_s =
                recording.origin_s() + span.start.max(recording.extent().samples.start) as f64 / rate_hz;
            let meter = || ToneMeter::new(layout, rate_hz, low_hz - center_hz..high_hz - center_hz);
            shared_out(layout, meter, |group| Tones { group, tools: Default::default(), center_hz, start_s })
        }
        Measurement::Bands if layout.format.iq => {
            for channel in &mut measured.channels {
                channel.bands = Some(Err("octaves are defined for real signals, and this one is IQ"));
            }
            Vec::new()
        }
        Measurement::Bands => shared_out(layout, BandMeter::default, |group| Octaves {
            group,
            tools: bands::Tools::new(rate_hz, layout.channels),
            weighting: settings.weighting,
        }),
        Measurement::Meters => shared_out(layout, || Meter::new(layout.format), |group| group),
        Measurement::Loudness => {
            let samples =
                span::expected_samples(recording, span).unwrap_or(if info.endless { u64::MAX } else { 0 });
            let memory =
                if samples as f64 > EXACT_GATING_S * rate_hz { Memory::Histogram } else { Memory::Blocks };
            let loudness = LoudnessMeter::new(layout, rate_hz, speaker_mask(&info.channel_names), memory);
            match loudness.and_then(|loudness| Ok((loudness, TruePeakMeter::new(layout, rate_hz)?))) {
                Ok((loudness, peak)) => {
                    vec![Box::new(Whole::new(layout, loudness)), Box::new(Whole::new(layout, peak))]
                }
                Err(why) => {
                    measured.loudness = Some(Err(why));
                    Vec::new()
                }
            }
        }
        Measurement::Events => Vec::new(),
    })
}

/// The part of `--band` that the input holds.
fn band_inside(info: &Info, band: Option<Band>) -> Result<Band> {
    let held = info.band();
    let asked = band.unwrap_or(held);
    let inside = Band { low_hz: asked.low_hz.max(held.low_hz), high_hz: asked.high_hz.min(held.high_hz) };
    let [low, high] = [held.low_hz, held.high_hz].map(|hz| format_hz(hz, info.rate_hz / 1e4));
    ensure!(
        inside.low_hz < inside.high_hz,
        "--band {asked} lies outside {}, which holds {low} to {high}",
        info.name
    );
    Ok(inside)
}

/// Some channels, each with a meter of its own.
struct Group<M, T> {
    layout: Layout,
    meters: Vec<(usize, M)>,
    values: Vec<T>,
}

impl<M, T: Value> Group<M, T> {
    fn feed(&mut self, bytes: &[u8], mut add: impl FnMut(&mut M, &[T])) {
        self.values.resize(bytes.len() / self.layout.stride() * self.layout.format.parts(), T::default());
        for (channel, meter) in &mut self.meters {
            samples::decode_channel(self.layout, *channel, bytes, &mut self.values);
            add(meter, &self.values);
        }
    }
}

/// Shares the channels out among as many folds as there are cores for.
fn shared_out<M, T, F: Fold + 'static>(
    layout: Layout,
    meter: impl Fn() -> M,
    fold: impl Fn(Group<M, T>) -> F,
) -> Vec<Box<dyn Fold>> {
    let threads = cores().min(MOST_THREADS).min(layout.channels);
    let group = |first: usize| {
        let meters = (first..layout.channels).step_by(threads).map(|channel| (channel, meter())).collect();
        Box::new(fold(Group { layout, meters, values: Vec::new() })) as _
    };
    (0..threads).map(group).collect()
}

struct Tones {
    group: Group<ToneMeter, f64>,
    tools: tone::Tools,
    center_hz: f64,
    start_s: f64,
}

impl Fold for Tones {
    fn add(&mut self, bytes: &[u8]) {
        self.group.feed(bytes, |meter, values| meter.add(values, &mut self.tools));
    }

    fn report(&mut self, into: &Mutex<Measured>) {
        for (channel, meter) in self.group.meters.drain(..) {
            let tone = meter.finish(&mut self.tools).map(|tone| Tone {
                frequency_hz: self.center_hz + tone.frequency_hz,
                seconds: self.start_s + tone.seconds.start..self.start_s + tone.seconds.end,
                ..tone
            });
            into.lock().channels[channel].tone = Some(tone);
        }
    }
}

struct Octaves {
    group: Group<BandMeter, f32>,
    tools: bands::Tools,
    weighting: Weighting,
}

impl Fold for Octaves {
    fn add(&mut self, bytes: &[u8]) {
        self.group.feed(bytes, |meter, values| meter.add(values, &mut self.tools));
    }

    fn report(&mut self, into: &Mutex<Measured>) {
        for (channel, meter) in self.group.meters.drain(..) {
            let bands = meter.finish(self.weighting, &mut self.tools);
            into.lock().channels[channel].bands = Some(Ok(bands));
        }
    }
}

impl Fold for Group<Meter, f64> {
    fn add(&mut self, bytes: &[u8]) {
        self.feed(bytes, Meter::add);
    }

    fn report(&mut self, into: &Mutex<Measured>) {
        for (channel, meter) in &self.meters {
            into.lock().channels[*channel].meter = Some(meter.clone());
        }
    }
}

/// One meter for all channels.
struct Whole<M> {
    layout: Layout,
    meter: M,
    values: Vec<f32>,
}

impl<M> Whole<M> {
    fn new(layout: Layout, meter: M) -> Self {
        Self { layout, meter, values: Vec::new() }
    }

    fn feed(&mut self, bytes: &[u8], add: fn(&mut M, &[f32])) {
        self.values.resize(bytes.len() / self.layout.format.encoding.bytes(), 0.0);
        samples::decode(self.layout.format, bytes, &mut self.values);
        add(&mut self.meter, &self.values);
    }
}

impl Fold for Whole<LoudnessMeter> {
    fn add(&mut self, bytes: &[u8]) {
        self.feed(bytes, LoudnessMeter::add);
    }

    fn report(&mut self, into: &Mutex<Measured>) {
        into.lock().loudness = Some(Ok(self.meter.read()));
    }
}

impl Fold for Whole<TruePeakMeter> {
    fn add(&mut self, bytes: &[u8]) {
        self.feed(bytes, TruePeakMeter::add);
    }

    fn report(&mut self, into: &Mutex<Measured>) {
        into.lock().true_peak_dbtp = Some(self.meter.dbtp());
    }
}
