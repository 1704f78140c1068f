//! All calls into cpal.

use std::any::Any;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, HostId, SampleFormat, SupportedBufferSize, SupportedStreamConfig};
use crossbeam_channel::{RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::{Callback, Config, DEFAULT_DEVICE, Device, Devices, Direction, Request, Stream, server};
use crate::signal::Encoding;

/// An idle sound server may sleep for two seconds before it starts a stream.
const PATIENCE: Duration = Duration::from_secs(4);
/// A sound server moves a stream whose device has gone to another one, and says nothing. So its list is watched.
const ROLL_CALL: Duration = Duration::from_millis(500);
/// Widest first, each with how it is stored and the bits of that which it leaves unused.
const FORMATS: [(SampleFormat, Encoding, u32); 4] = [
    (SampleFormat::I32, Encoding::S32, 0),
    (SampleFormat::F32, Encoding::F32, 0),
    (SampleFormat::I24, Encoding::S32, 8),
    (SampleFormat::I16, Encoding::S16, 0),
];
const UNPLUGGED: &str = "the device is gone";
const SERVER_GONE: &str = "the sound server has gone away";

pub fn devices() -> Result<Devices> {
    ask(|answer| {
        let listed = host().and_then(|host| {
            let list = |direction| anyhow::Ok(all(&host, direction)?.iter().map(describe).collect());
            Ok(Devices { audio_inputs: list(Direction::Input)?, audio_outputs: list(Direction::Output)? })
        });
        let _ = answer.send(listed);
    })
}

/// Starts a device with the callback that `prepare` makes, and returns whatever else that made.
pub(super) fn open<T: Send + 'static>(
    direction: Direction,
    request: &Request,
    prepare: impl FnOnce(&Config) -> (Callback, T) + Send + 'static,
) -> Result<(Stream, T)> {
    let request = request.clone();
    ask(move |answer| {
        let (_alive, dropped) = crossbeam_channel::bounded(0);
        let fault = Arc::new(OnceLock::new());
        let run = || {
            let host = host()?;
            let device = find(&host, direction, &request.name)?;
            let (chosen, config) = choose(&device, direction, &request)?;
            let (callback, made) = prepare(&config);
            let id = device.id()?;
            let is_served = id.host() == HostId::PulseAudio;
            let _running: Box<dyn Any> = match callback {
                Callback::Input(take) if is_served => {
                    Box::new(server::record(id.id(), &config, request.period, take)?)
                }
                callback => Box::new(start(&device, &chosen, request.period, callback, fault.clone())?),
            };
            let _ = answer.send(Ok((Stream { config, fault: fault.clone(), _alive }, made)));
            while dropped.recv_timeout(ROLL_CALL) == Err(RecvTimeoutError::Timeout) {
                match is_served.then(|| host.devices().map(|mut all| all.any(|other| other == device))) {
                    Some(Ok(false)) => drop(fault.set(UNPLUGGED)),
                    Some(Err(_)) => drop(fault.set(SERVER_GONE)),
                    _ => {}
                }
            }
            Ok(())
        };
        if let Err(error) = run() {
            let _ = answer.try_send(Err(error));
        }
    })
}

/// Runs `work` on a thread of its own, and waits a while for its answer.
fn ask<T: Send + 'static>(work: impl FnOnce(Sender<Result<T>>) + Send + 'static) -> Result<T> {
    let (answer, answered) = crossbeam_channel::bounded(1);
    std::thread::Builder::new().name("sound card".into()).spawn(move || {
        // Otherwise ALSA prints all that it tries on standard error.
        let _quiet = alsa::Output::local_error_handler();
        work(answer);
    })?;
    answered.recv_timeout(PATIENCE).map_err(|_| anyhow!("the sound system does not answer"))?
}

/// The sound server if there is one, else ALSA. A connection to a server is kept for as long as it works, since
/// one that is dropped leaves a thread behind.
fn host() -> Result<Arc<cpal::Host>> {
    static KEPT: Mutex<Option<Arc<cpal::Host>>> = Mutex::new(None);
    let kept = KEPT.lock().clone();
    let host = match kept.filter(|host| host.id() == HostId::PulseAudio && host.devices().is_ok()) {
        Some(host) => host,
        None if cpal::available_hosts().contains(&HostId::PulseAudio) => {
            let connect = || cpal::host_from_id(HostId::PulseAudio);
            Arc::new(match connect() {
                Err(error) if error.kind() == ErrorKind::HostUnavailable => return Err(error.into()),
                Err(_) if make_cookie().is_ok() => connect().or_else(|_| cpal::host_from_id(HostId::Alsa))?,
                other => other.or_else(|_| cpal::host_from_id(HostId::Alsa))?,
            })
        }
        None => Arc::new(cpal::host_from_id(HostId::Alsa)?),
    };
    Ok(KEPT.lock().insert(host).clone())
}

/// PulseAudio turns away a client with no cookie, even where any would do. Its own library makes a missing one, and
/// cpal doesn't.
fn make_cookie() -> Result<()> {
    const COOKIE_BYTES: u64 = 256;
    let folder = dirs::home_dir().context("there is no home folder")?.join(".config/pulse");
    std::fs::create_dir_all(&folder)?;
    let mut cookie = File::options().write(true).create_new(true).mode(0o600).open(folder.join("cookie"))?;
    std::io::copy(&mut File::open("/dev/urandom")?.take(COOKIE_BYTES), &mut cookie)?;
    Ok(())
}

fn all(host: &cpal::Host, direction: Direction) -> Result<Vec<cpal::Device>> {
    let devices = if direction == Direction::Input { host.input_devices() } else { host.output_devices() };
    // ALSA also lists its converters, and a null device that has no clock.
    let is_real = |device: &cpal::Device| {
        device.id().is_ok_and(|id| id.host() != HostId::Alsa || id.id().contains("CARD="))
    };
    Ok(devices?.filter(is_real).collect())
}

fn describe(device: &cpal::Device) -> Device {
    let name = device.id().map(|id| id.id().to_owned()).unwrap_or_default();
    let description = device.description().map_or(name.clone(), |description| description.name().to_owned());
    Device { name, description }
}

/// By name or description. ALSA's names also work beside a sound server, for those who want nothing in between.
fn find(host: &cpal::Host, direction: Direction, name: &str) -> Result<cpal::Device> {
    let listed = all(host, direction)?;
    if name == DEFAULT_DEVICE {
        let default = if direction == Direction::Input {
            host.default_input_device()
        } else {
            host.default_output_device()
        };
        return default
            .filter(|_| !listed.is_empty())
            .with_context(|| format!("there is no sound {direction}"));
    }
    let is_it = |device: &cpal::Device| {
        let device = describe(device);
        device.name == name || device.description.eq_ignore_ascii_case(name)
    };
    let of_alsa = || all(&cpal::host_from_id(HostId::Alsa).ok()?, direction).ok()?.into_iter().find(is_it);
    let found = listed.into_iter().find(is_it).or_else(of_alsa);
    found.with_context(|| format!("there is no such sound {direction}; `texscope devices` lists them"))
}

fn choose(
    device: &cpal::Device,
    direction: Direction,
    request: &Request,
) -> Result<(SupportedStreamConfig, Config)> {
    let (own, offered): (_, Vec<_>) = match direction {
        Direction::Input => (device.default_input_config()?, device.supported_input_configs()?.collect()),
        Direction::Output => (device.default_output_config()?, device.supported_output_configs()?.collect()),
    };
    let rate_hz = request.rate_hz.map_or(own.sample_rate(), |rate_hz| rate_hz.round() as u32);
    let channels = request.channels.unwrap_or(own.channels().into());
    // Integers can't hold all that a device of floats has.
    let own_floats =
        FORMATS.iter().filter(|(format, ..)| format.is_float() && *format == own.sample_format());
    let found = own_floats.chain(&FORMATS).find_map(|&(format, encoding, padding_bits)| {
        let fitting = offered
            .iter()
            .filter(|range| range.sample_format() == format && usize::from(range.channels()) == channels);
        let chosen = fitting.into_iter().find_map(|range| range.try_with_sample_rate(rate_hz))?;
        let description = describe(device).description;
        Some((chosen, Config { description, rate_hz: rate_hz.into(), channels, encoding, padding_bits }))
    });
    found.with_context(|| {
        let (own_rate_hz, own_channels) = (own.sample_rate(), own.channels());
        format!("it can't do --rate {rate_hz} with --channels {channels}; its own are {own_rate_hz} and {own_channels}")
    })
}

fn start(
    device: &cpal::Device,
    chosen: &SupportedStreamConfig,
    period: Duration,
    callback: Callback,
    fault: Arc<OnceLock<&'static str>>,
) -> Result<cpal::Stream> {
    let mut config = chosen.config();
    let period_samples = (period.as_secs_f64() * f64::from(config.sample_rate)).ceil() as u32;
    config.buffer_size = BufferSize::Fixed(match *chosen.buffer_size() {
        SupportedBufferSize::Range { min, max } => period_samples.min(max).max(min),
        SupportedBufferSize::Unknown => period_samples,
    });
    // This may be called a million times a second. Faults of other kinds show as lost samples, or as silence.
    let on_error = move |error: cpal::Error| match error.kind() {
        ErrorKind::DeviceNotAvailable => drop(fault.set(UNPLUGGED)),
        ErrorKind::StreamInvalidated => drop(fault.set(SERVER_GONE)),
        _ => {}
    };
    let format = chosen.sample_format();
    let stream = match callback {
        Callback::Input(mut take) => {
            device.build_input_stream_raw(config, format, move |data, _| take(data.bytes()), on_error, None)
        }
        Callback::Output(mut fill) => {
            let on_data = move |data: &mut cpal::Data, about: &cpal::OutputCallbackInfo| {
                let times = about.timestamp();
                fill(data.bytes_mut(), times.playback.saturating_duration_since(times.callback));
            };
            device.build_output_stream_raw(config, format, on_data, on_error, None)
        }
    }?;
    stream.play()?;
    Ok(stream)
}
