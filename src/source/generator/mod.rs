//! The generator: test signals as a recording with no end.
//!
//! - Any sample can be read at any time, and has the same bits whichever read asks for it.
//! - A tone's phase is exact at every sample, and waves are computed 250 dB clean before they are stored.
//! - Noise depends on the seed alone, and differs between channels.

mod chunk;
mod demo;
mod noise;
mod spec;
mod square;
mod voice;

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use self::chunk::{CHUNK, Chunk};
pub use self::spec::*;
use self::voice::Voice;
use super::{ENDLESS, Extent, Growth, Info, Purpose, Recording};
use crate::dsp::samples;
use crate::dsp::simd::vectorised;
use crate::signal::Layout;
use crate::signal::settings::InputOptions;

/// What starts the name of a generated input.
pub const PREFIX: &str = "gen:";

pub struct Generator {
    info: Info,
    voices: Vec<Voice>,
    seed: u64,
    /// When its sample 0 was due, if it keeps to the clock.
    started: Option<Instant>,
}

impl Generator {
    /// Reads the text after `gen:`. Each of `options` that is set overrides the spec's own.
    pub fn open(text: &str, options: &InputOptions, purpose: Purpose) -> Result<Self> {
        let name = format!("{PREFIX}{text}");
        let generator = text.parse().and_then(|spec| Self::new(&name, &spec, options, purpose));
        generator.map_err(|why| anyhow!(why).context(format!("cannot generate {name:?}")))
    }

    fn new(name: &str, spec: &Spec, options: &InputOptions, purpose: Purpose) -> Result<Self, String> {
        let own = &spec.options;
        let mut format = options.format.or(own.format).unwrap_or(DEFAULT_FORMAT);
        format.iq |= options.iq || own.iq;
        let channels = options.channels.or(own.channels).map_or(1, |channels| channels.get());
        let rate_hz = options.rate_hz.or(own.rate_hz).unwrap_or(DEFAULT_RATE_HZ);
        let mut voices = Vec::new();
        for signal in &spec.signals {
            let parts = match signal.shape {
                Shape::Demo => demo::signals(signal.level_dbfs, rate_hz, format.iq),
                _ => vec![signal.clone()],
            };
            for part in &parts {
                voices.extend(
                    Voice::of(part, rate_hz, format.iq).map_err(|why| format!("in \"{signal}\", {why}"))?,
                );
            }
        }
        let paced = purpose == Purpose::Window;
        let center_hz = options.center_hz.or(own.center_hz).filter(|_| format.iq);
        let info = Info {
            center_hz,
            live: paced,
            endless: true,
            ..Info::new(name, Layout { format, channels }, rate_hz)
        };
        Ok(Self { info, voices, seed: spec.seed, started: paced.then(Instant::now) })
    }

    /// The largest magnitude to expect, if all signals peak together.
    pub fn peak(&self) -> f64 {
        self.voices.iter().map(Voice::peak).sum()
    }

    /// Computes the chunk that starts at `first`, with channels interleaved.
    #[inline(always)]
    fn compute(&self, first: u64, values: &mut [f64]) {
        let Layout { format, channels } = self.info.layout;
        let mut common = Chunk::silent(first, format.iq);
        for voice in self.voices.iter().filter(|voice| !voice.is_noise()) {
            voice.add_to(&mut common, self.seed);
        }
        for channel in 0..channels {
            let mut chunk = common.clone();
            for (index, voice) in self.voices.iter().filter(|voice| voice.is_noise()).enumerate() {
                voice.add_to(&mut chunk, noise::hash(noise::hash(self.seed, index as u64), channel as u64));
            }
            let samples = values.chunks_exact_mut(channels * format.parts());
            match (format.iq, channels) {
                (false, 1) => values.copy_from_slice(&chunk.i),
                (false, _) => samples.zip(&chunk.i).for_each(|(sample, i)| sample[channel] = *i),
                (true, _) => samples
                    .zip(chunk.i.iter().zip(&chunk.q))
                    .for_each(|(sample, (i, q))| sample[2 * channel..][..2].copy_from_slice(&[*i, *q])),
            }
        }
    }
}

impl Recording for Generator {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.started.map_or(Extent::complete(ENDLESS), |started| {
            let due = (started.elapsed().as_secs_f64() * self.info.rate_hz) as u64;
            Extent { samples: 0..due.min(ENDLESS), growth: Growth::Growing }
        })
    }

    fn read_at(&self, mut first: u64, mut into: &mut [u8]) -> Result<()> {
        let layout = self.info.layout;
        let values_per_sample = layout.channels * layout.format.parts();
        let mut values = vec![0.0; CHUNK * values_per_sample];
        while into.len() >= layout.stride() {
            let skipped = (first % CHUNK as u64) as usize;
            let samples = (CHUNK - skipped).min(into.len() / layout.stride());
            let (now, later) = into.split_at_mut(samples * layout.stride());
            vectorised(
                #[inline(always)]
                || self.compute(first - skipped as u64, &mut values),
            );
            samples::encode_slice(
                layout.format,
                &values[skipped * values_per_sample..][..samples * values_per_sample],
                now,
            );
            (first, into) = (first + samples as u64, later);
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        let format = self.info.layout.format;
        let may_clip = !format.encoding.is_float() && self.peak() > 1.0 + 1e-9;
        may_clip
            .then(|| format!("the signals may add up to more than full scale, where {format} clips"))
            .into_iter()
            .collect()
    }

    fn wait(&self, end: u64, timeout: Duration) {
        if let Some(started) = self.started {
            let left_s = end as f64 / self.info.rate_hz - started.elapsed().as_secs_f64();
            std::thread::sleep(Duration::from_secs_f64(left_s.clamp(0.0, timeout.as_secs_f64())));
        }
    }
}
