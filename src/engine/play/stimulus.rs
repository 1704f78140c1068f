//! `--play`: the generator through a sound card's output, for a loop-back test.
//!
//! - It is generated at the device's rate, so what is played is exact: nothing is resampled or filtered.
//! - It fades in to a safe level, and from there rises slowly enough for a hand to stop it.
//! - A signal that would clip is refused.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::dsp::samples;
use crate::signal::settings::{Channels, InputOptions};
use crate::signal::units::{db_to_power, power_to_db};
use crate::signal::{Encoding, SampleFormat};
use crate::source::audio::{DEFAULT_DEVICE, Output, Request};
use crate::source::generator::{self, DEFAULT_LEVEL_DBFS, Generator, Spec};
use crate::source::{Purpose, Recording};

/// Nothing answers to this sound, so its period is long, and a busy machine doesn't break it.
const PERIOD: Duration = Duration::from_millis(150);
const TICK: Duration = Duration::from_millis(20);
const FADE_S: f64 = 0.05;
const RISE_DB_PER_S: f64 = 20.0;
/// For the way back from the output to the input.
const ROUND_TRIP_S: f64 = 0.2;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Loop-back")]
pub struct PlayFlags {
    /// Play this through a sound card while the input is measured; it starts quietly and rises to its level
    #[arg(long, value_name = "gen:SPEC")]
    pub play: Option<String>,
    /// The output for --play, as `texscope devices` names it
    #[arg(long, value_name = "NAME", default_value = DEFAULT_DEVICE, requires = "play")]
    pub play_to: String,
}

impl PlayFlags {
    /// Starts what `--play` asks for, if anything, and waits until it is steady. Open the input after this.
    pub fn start(&self) -> Result<Option<Stimulus>> {
        self.play.as_deref().map(|input| Stimulus::start(input, &self.play_to)?.steady()).transpose()
    }
}

/// The generator, playing. Dropping it fades it out.
pub struct Stimulus {
    pub spec: Spec,
    pub device: String,
    flags: Arc<Flags>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Default)]
struct Flags {
    is_steady: AtomicBool,
    is_stopping: AtomicBool,
}

impl Stimulus {
    /// Plays `gen:SPEC`. Waits for the device to open.
    pub fn start(input: &str, device: &str) -> Result<Self> {
        let text = input.strip_prefix(generator::PREFIX);
        let text =
            text.with_context(|| format!("--play takes a signal such as gen:sine:1k, not {input:?}"))?;
        let spec: Spec = text.parse().map_err(|why| anyhow!("cannot play {input:?}: {why}"))?;
        let options = &spec.options;
        let parts = if options.iq || options.format.is_some_and(|format| format.iq) { 2 } else { 1 };
        let channels =
            options.channels.map(Channels::get).or((parts == 2).then_some(1)).map(|count| count * parts);
        let request = Request { name: device.into(), rate_hz: options.rate_hz, channels, period: PERIOD };
        let output = Output::open(&request).with_context(|| format!("cannot play through {device:?}"))?;
        let for_device = InputOptions {
            format: Some(options.format.unwrap_or(SampleFormat::real(Encoding::F64))),
            rate_hz: Some(output.rate_hz()),
            channels: Some(Channels::clamped(output.channels() / parts)),
            ..InputOptions::default()
        };
        let generator = Generator::open(text, &for_device, Purpose::Command)?;
        let peak_dbfs = power_to_db(generator.peak().powi(2));
        ensure!(
            peak_dbfs < 1e-6,
            "cannot play {input:?}: it would clip, as it peaks at up to {peak_dbfs:+.1} dBFS"
        );
        let flags = Arc::new(Flags::default());
        let told = flags.clone();
        let thread = std::thread::Builder::new().name("stimulus".into());
        let thread = thread
            .spawn(move || play(&generator, (peak_dbfs - DEFAULT_LEVEL_DBFS).max(0.0), output, &told))?;
        Ok(Self { spec, device: device.into(), flags, thread: Some(thread) })
    }

    fn steady(mut self) -> Result<Self> {
        while !self.flags.is_steady.load(Ordering::Relaxed) {
            self.check()?;
            std::thread::sleep(TICK);
        }
        Ok(self)
    }

    /// An error, once, if the output has failed.
    pub fn check(&mut self) -> Result<()> {
        self.thread.take_if(|thread| thread.is_finished()).map_or(Ok(()), join)
    }

    /// Fades out and waits for that. An error if the output failed at any time, since that spoils a measurement.
    pub fn finish(mut self) -> Result<()> {
        self.flags.is_stopping.store(true, Ordering::Relaxed);
        self.thread.take().map_or(Ok(()), join)
    }
}

fn join(thread: JoinHandle<Result<()>>) -> Result<()> {
    thread
        .join()
        .unwrap_or_else(|_| Err(anyhow!("it stopped unexpectedly")))
        .context("cannot play the generator")
}

impl Drop for Stimulus {
    fn drop(&mut self) {
        self.flags.is_stopping.store(true, Ordering::Relaxed);
    }
}

/// Starts `rise_db` below the generator's level.
fn play(generator: &Generator, rise_db: f64, mut output: Output, flags: &Flags) -> Result<()> {
    let (layout, rate_hz) = (generator.info().layout, output.rate_hz());
    let fade = |samples: u64| (samples as f64 / rate_hz / FADE_S).min(1.0);
    let rise = |sample: u64| db_to_power((sample as f64 / rate_hz * RISE_DB_PER_S - rise_db).min(0.0)).sqrt();
    let steady_from = (((rise_db / RISE_DB_PER_S).max(FADE_S) + ROUND_TRIP_S) * rate_hz) as u64;
    let (mut written, mut end) = (0, u64::MAX);
    while output.heard() < end {
        if flags.is_stopping.load(Ordering::Relaxed) {
            end = end.min(written + (FADE_S * rate_hz) as u64);
        }
        let samples = (output.room()? as u64).min(end - written) as usize;
        let (mut bytes, mut values) =
            (vec![0; samples * layout.stride()], vec![0.0; samples * output.channels()]);
        generator.read_at(written, &mut bytes)?;
        samples::decode(layout.format, &bytes, &mut values);
        for (sample, values) in (written..).zip(values.chunks_exact_mut(output.channels())) {
            let gain = fade(sample) * rise(sample) * fade(end - sample);
            values.iter_mut().for_each(|value| *value *= gain);
        }
        output.write(&values)?;
        written += samples as u64;
        flags.is_steady.store(output.heard() >= steady_from, Ordering::Relaxed);
        std::thread::sleep(TICK);
    }
    Ok(())
}
