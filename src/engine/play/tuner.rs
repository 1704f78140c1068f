//! From a recording's samples to sound at the output's rate: ears, band and speed.
//!
//! Sound is carried as complex numbers, the left ear real and the right imaginary, so one transform serves both.

use std::sync::Arc;

use rustfft::num_complex::Complex32;

use super::Listening;
use super::station::Station;
use crate::dsp::channel_filter::*;
use crate::dsp::samples;
use crate::signal::settings::Band;
use crate::source::Recording;

/// The most that passes, and the widest slope, as shares of the slower of two rates. Together they reach half.
pub const FLAT_SHARE: f64 = 0.45;
pub const MAX_SLOPE_SHARE: f64 = 0.05;
/// The slope at the edge of a chosen band, as a share of its width.
pub const BAND_SLOPE_SHARE: f64 = 0.02;
/// A steeper slope rings for long enough to be heard.
const MIN_SLOPE_HZ: f64 = 60.0;
/// The most bytes read at once, however many channels there are.
const READ_BYTES: usize = 1 << 20;

pub struct Tuner {
    ears: Ears,
    station: Option<Station>,
    /// `None` if the band is too high to be heard at this speed.
    sound: Option<ChannelFilter>,
    /// The recording's samples for each sample of sound.
    pub step: f64,
    points: Vec<Complex32>,
}

impl Tuner {
    pub fn new(recording: Arc<dyn Recording>, listening: &Listening, output_hz: f64) -> Self {
        let info = recording.info();
        let station = info.layout.format.iq.then(|| Station::new(info, listening, output_hz));
        let rate_hz = info.rate_hz * station.as_ref().map_or(1.0, Station::ratio);
        let limit_hz = rate_hz.min(output_hz / listening.speed);
        let wanted = station.as_ref().map(Station::sound_band).or(listening.band);
        let slope_hz = wanted.map_or(f64::MAX, |band| BAND_SLOPE_SHARE * (band.high_hz - band.low_hz));
        let Band { low_hz, high_hz } = wanted.unwrap_or(info.band());
        let band = Passband {
            flat: low_hz.max(0.0) / rate_hz..high_hz.min(FLAT_SHARE * limit_hz) / rate_hz,
            mirrored: true,
            transition: slope_hz.max(MIN_SLOPE_HZ).min(MAX_SLOPE_SHARE * limit_hz) / rate_hz,
            shift: 0.0,
            oversampling: INTERPOLATION_OVERSAMPLING,
        };
        let sound = (!band.flat.is_empty()).then(|| ChannelFilter::new(&band));
        let step = listening.speed * info.rate_hz / output_hz;
        Self { ears: Ears::new(recording, listening.channel), station, sound, step, points: Vec::new() }
    }

    pub fn is_audible(&self) -> bool {
        self.sound.is_some()
    }

    /// How many of the recording's samples past a position must have arrived before it is played.
    pub fn reach(&self) -> f64 {
        let Some(sound) = &self.sound else { return 0.0 };
        let reach = (sound.reach() as f64) + INTERPOLATION_POINTS as f64 / sound.ratio();
        self.station.as_ref().map_or(reach, |station| reach / station.ratio() + station.reach() as f64)
    }

    /// Why the recording could not be read, the first time that it couldn't.
    pub fn take_error(&mut self) -> Option<anyhow::Error> {
        self.ears.error.take()
    }

    /// Fills `out` with the sound from a position in the recording on.
    pub fn render(&mut self, position: f64, out: &mut [Complex32]) {
        let Self { ears, station, sound: Some(sound), points, .. } = self else {
            return out.fill(Complex32::ZERO);
        };
        let ratio = sound.ratio() * station.as_ref().map_or(1.0, Station::ratio);
        let (start, step) = (position * ratio, self.step * ratio);
        points.resize((out.len() as f64 * step) as usize + INTERPOLATION_POINTS + 1, Complex32::ZERO);
        sound.read(start as i64 - 2, points, |first, into| match station {
            Some(station) => station.demodulate(first, into, |first, into| ears.read(first, into)),
            None => ears.read(first, into),
        });
        for (index, out) in out.iter_mut().enumerate() {
            let at = start.fract() + index as f64 * step;
            *out = interpolate(&points[at as usize..], at.fract() as f32);
        }
        if let Some(station) = station {
            station.condition(out);
        }
    }
}

/// The two values of each sample that are listened to: left and right, or I and Q.
struct Ears {
    recording: Arc<dyn Recording>,
    places: [usize; 2],
    bytes: Vec<u8>,
    values: Vec<f32>,
    error: Option<anyhow::Error>,
}

impl Ears {
    fn new(recording: Arc<dyn Recording>, channel: Option<usize>) -> Self {
        let layout = recording.info().layout;
        let [first, second] =
            channel.map_or([0, 1], |channel| [channel; 2]).map(|channel| channel.min(layout.channels - 1));
        let places = if layout.format.iq { [2 * first, 2 * first + 1] } else { [first, second] };
        Self { recording, places, bytes: Vec::new(), values: Vec::new(), error: None }
    }

    /// What the recording doesn't have is silence.
    fn read(&mut self, first: i64, into: &mut [Complex32]) {
        let (layout, extent) = (self.recording.info().layout, self.recording.extent().samples);
        let [start, end] =
            [extent.start, extent.end].map(|sample| (sample as i64 - first).clamp(0, into.len() as i64));
        let (width, mut next) = (layout.channels * layout.format.parts(), (first + start) as u64);
        into.fill(Complex32::ZERO);
        for piece in into[start as usize..end as usize].chunks_mut(READ_BYTES / layout.stride()) {
            self.bytes.resize(piece.len() * layout.stride(), 0);
            self.values.resize(piece.len() * width, 0.0);
            if let Err(error) = self.recording.read_at(next, &mut self.bytes) {
                // A history may forget its oldest samples at any moment.
                self.error = (next >= self.recording.extent().samples.start).then_some(error);
                return;
            }
            samples::decode(layout.format, &self.bytes, &mut self.values);
            for (out, values) in piece.iter_mut().zip(self.values.chunks_exact(width)) {
                *out = Complex32::new(values[self.places[0]], values[self.places[1]]);
            }
            next += piece.len() as u64;
        }
    }
}
