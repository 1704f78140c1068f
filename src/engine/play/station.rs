//! A receiver: one band of an IQ signal, demodulated to sound of an even loudness.

use std::f64::consts::TAU;

use rustfft::num_complex::Complex32;

use super::tuner::{BAND_SLOPE_SHARE, FLAT_SHARE, MAX_SLOPE_SHARE};
use super::{Demodulation, Listening};
use crate::dsp::channel_filter::{ChannelFilter, Passband};
use crate::signal::settings::Band;
use crate::source::Info;

/// A demodulator's output is wider than its input.
const OVERSAMPLING: f64 = 4.0;
/// About that of a radio's sideband filter.
const MIN_SLOPE_HZ: f64 = 200.0;
/// A wider FM station is a broadcast, whose sound ends at 15 kHz and has had its treble raised.
const NARROW_FM_HZ: f64 = 100e3;
const BROADCAST_TOP_HZ: f64 = 15e3;
const DE_EMPHASIS_S: f64 = 50e-6;
/// A carrier leaves an offset, which is taken away below this.
const OFFSET_CORNER_HZ: f64 = 20.0;
/// The peak of the sound, at full deviation for FM.
const LOUDNESS: f32 = 0.5;
/// Weaker signals than this, -100 dBFS, are no longer raised to it.
const WEAKEST: f32 = 1e-5;
/// How soon the gain comes back after something loud.
const RECOVERY_S: f64 = 1.0;

pub struct Station {
    filter: ChannelFilter,
    demodulation: Demodulation,
    top_hz: f64,
    /// From FM's change of phase in a sample to sound.
    per_radian: f32,
    baseband: Vec<Complex32>,
    offset: Follower,
    de_emphasis: Follower,
    peak: Follower,
}

impl Station {
    pub fn new(info: &Info, listening: &Listening, output_hz: f64) -> Self {
        let (demodulation, center_hz) = (listening.demodulation, info.center_hz.unwrap_or(0.0));
        let usual_hz = match demodulation {
            Demodulation::Am => [-5e3, 5e3],
            Demodulation::Fm => [-100e3, 100e3],
            Demodulation::Usb => [0.0, 3e3],
            Demodulation::Lsb => [-3e3, 0.0],
        };
        let edges_hz =
            listening.band.map_or(usual_hz, |band| [band.low_hz - center_hz, band.high_hz - center_hz]);
        let [low, high] = edges_hz.map(|hz| (hz / info.rate_hz).clamp(-FLAT_SHARE, FLAT_SHARE));
        let transition =
            (BAND_SLOPE_SHARE * (high - low)).max(MIN_SLOPE_HZ / info.rate_hz).min(MAX_SLOPE_SHARE);
        let width_hz = (high - low).max(transition) * info.rate_hz;
        let is_broadcast = demodulation == Demodulation::Fm && width_hz > NARROW_FM_HZ;
        let (shift, top_hz) = match demodulation {
            Demodulation::Usb => (low, width_hz),
            Demodulation::Lsb => (high, width_hz),
            _ => ((low + high) / 2.0, if is_broadcast { BROADCAST_TOP_HZ } else { width_hz / 2.0 }),
        };
        let filter = ChannelFilter::new(&Passband {
            flat: low..high,
            mirrored: false,
            transition,
            shift,
            oversampling: OVERSAMPLING,
        });
        Self {
            per_radian: LOUDNESS * (filter.ratio() * info.rate_hz / TAU / (width_hz / 2.0)) as f32,
            filter,
            demodulation,
            top_hz,
            baseband: Vec::new(),
            offset: Follower::new(output_hz / (TAU * OFFSET_CORNER_HZ)),
            de_emphasis: Follower::new(if is_broadcast {
                DE_EMPHASIS_S * output_hz / listening.speed
            } else {
                0.0
            }),
            peak: Follower::new(RECOVERY_S * output_hz),
        }
    }

    /// Demodulated samples for each of the recording's.
    pub fn ratio(&self) -> f64 {
        self.filter.ratio()
    }

    pub fn reach(&self) -> usize {
        self.filter.reach()
    }

    /// What is kept of the demodulated signal.
    pub fn sound_band(&self) -> Band {
        Band { low_hz: 0.0, high_hz: self.top_hz }
    }

    /// Fills the real parts of `out`, from demodulated sample `first` on. `read` gives the recording's samples.
    pub fn demodulate(&mut self, first: i64, out: &mut [Complex32], read: impl FnMut(i64, &mut [Complex32])) {
        self.baseband.resize(out.len() + 1, Complex32::ZERO);
        self.filter.read(first - 1, &mut self.baseband, read);
        for (out, [before, now]) in out.iter_mut().zip(self.baseband.array_windows()) {
            *out = Complex32::from(match self.demodulation {
                Demodulation::Am => now.norm_sqr().sqrt(),
                Demodulation::Fm => (now * before.conj()).arg() * self.per_radian,
                Demodulation::Usb | Demodulation::Lsb => now.re,
            });
        }
    }

    /// The last steps, on consecutive samples of sound, which then go to both ears.
    pub fn condition(&mut self, sound: &mut [Complex32]) {
        let loudest = sound.iter().fold(WEAKEST, |loudest, sample| loudest.max(sample.re.abs()));
        self.peak.value.get_or_insert(loudest);
        for sample in sound {
            // AM's peak is mostly its carrier, so pauses in speech stay quiet.
            let magnitude = sample.re.abs().max(WEAKEST);
            let peak = self.peak.follow(magnitude).max(magnitude);
            self.peak.value = Some(peak);
            let gain = if self.demodulation == Demodulation::Fm { 1.0 } else { LOUDNESS / peak };
            let value = self.de_emphasis.follow(gain * (sample.re - self.offset.follow(sample.re)));
            *sample = Complex32::new(value, value);
        }
    }
}

/// A low-pass filter of one pole, which starts at its first input.
struct Follower {
    share: f32,
    value: Option<f32>,
}

impl Follower {
    fn new(time_constant_samples: f64) -> Self {
        Self { share: -(-time_constant_samples.recip()).exp_m1() as f32, value: None }
    }

    fn follow(&mut self, input: f32) -> f32 {
        let value = self.value.get_or_insert(input);
        *value += self.share * (input - *value);
        *value
    }
}
