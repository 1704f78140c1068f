//! A sound input as a recording. It can't wait, so whatever it loses is counted and becomes a gap.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rtrb::{Consumer, RingBuffer};

use super::{Arrival, Callback, Config, Direction, LossMeter, PREFIX, Request, Stream, card};
use crate::dsp::samples;
use crate::signal::settings::InputOptions;
use crate::signal::{Layout, SampleFormat};
use crate::source::link::{self, Feed, TICK};
use crate::source::spool::{Closed, Writer};
use crate::source::{Info, Purpose, Recording};

/// A short period moves the picture smoothly. A long one lets a card with no sound server survive a busier machine.
const WINDOW_PERIOD: Duration = Duration::from_millis(60);
const COMMAND_PERIOD: Duration = Duration::from_millis(400);
/// How much the callback's queue holds: the pieces that the [`LossMeter`] holds back, and a slow write to disk.
const QUEUE: Duration = Duration::from_secs(4);
/// A sound server's shortest piece lasts half a millisecond.
const QUEUED_PIECES: usize = 8192;
/// How often the queue is emptied: once for each picture on a screen.
const GATHER: Duration = Duration::from_millis(15);

/// Starts to capture from the device of this name.
pub fn open(name: &str, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    let iq = options.iq || options.format.is_some_and(|format| format.iq);
    let input = format!("{PREFIX}{name}");
    let request = Request {
        name: name.into(),
        rate_hz: options.rate_hz,
        channels: options.channels.map(|channels| channels.get()),
        period: if purpose == Purpose::Window { WINDOW_PERIOD } else { COMMAND_PERIOD },
    };
    let connection = Connection::open(&request)?;
    let Config { description, rate_hz, channels, encoding, .. } = connection.stream.config.clone();
    ensure!(!iq || channels % 2 == 0, "--iq needs pairs of channels, and it has {channels}");
    let format = SampleFormat { iq, ..options.format.unwrap_or(SampleFormat::real(encoding)) };
    let mut info = Info::new(input, Layout { format, channels: channels / format.parts() }, rate_hz);
    info.center_hz = options.center_hz.filter(|_| iq);
    info.details.push(("Device".into(), description));
    let request = Request { rate_hz: Some(rate_hz), channels: Some(channels), ..request };
    link::record(info, purpose, Capture { request, connection: Some(connection) })
}

struct Capture {
    request: Request,
    connection: Option<Connection>,
}

struct Connection {
    stream: Stream,
    bytes: Consumer<u8>,
    arrivals: Consumer<Arrival>,
    meter: LossMeter,
}

impl Connection {
    fn open(request: &Request) -> Result<Self> {
        let (stream, (bytes, arrivals)) = card::open(Direction::Input, request, |config| {
            let (mut to_bytes, bytes) = RingBuffer::new(config.bytes_for(QUEUE));
            let (mut to_arrivals, arrivals) = RingBuffer::new(QUEUED_PIECES);
            let (started, stride, mut lost) = (Instant::now(), config.layout().stride(), 0);
            let take = move |piece: &[u8]| {
                let samples = (piece.len() / stride) as u64;
                if to_arrivals.is_full() || to_bytes.push_entire_slice(piece).is_err() {
                    lost += samples;
                } else {
                    let at_s = started.elapsed().as_secs_f64();
                    let _ = to_arrivals.push(Arrival { at_s, lost: std::mem::take(&mut lost), samples });
                }
            };
            (Callback::Input(Box::new(take)), (bytes, arrivals))
        })?;
        Ok(Self { meter: LossMeter::new(stream.config.rate_hz), stream, bytes, arrivals })
    }

    /// Writes the pieces whose place in time is known.
    fn write(&mut self, writer: &mut Writer, has_ended: bool) -> Result<(), Closed> {
        while let Ok(arrival) = self.arrivals.pop() {
            self.meter.push(arrival);
        }
        let config = &self.stream.config;
        while let Some(Arrival { lost, samples, .. }) = self.meter.release(has_ended) {
            let mut piece = vec![0; samples as usize * config.layout().stride()];
            self.bytes.pop_entire_slice(&mut piece).map_err(|_| Closed)?;
            config.shift_padded(&mut piece, i32::wrapping_shl);
            writer.gap(lost)?;
            writer.write_or_drop(&converted(piece, config.layout().format, writer.info().layout.format))?;
        }
        Ok(())
    }
}

fn converted(bytes: Vec<u8>, from: SampleFormat, to: SampleFormat) -> Vec<u8> {
    if (from.encoding, from.big_endian) == (to.encoding, to.big_endian) {
        return bytes;
    }
    let mut values = vec![0.0; bytes.len() / from.encoding.bytes()];
    samples::decode(from, &bytes, &mut values);
    let mut bytes = vec![0; values.len() * to.encoding.bytes()];
    samples::encode(to, values, &mut bytes);
    bytes
}

impl Feed for Capture {
    fn pump(&mut self, writer: &mut Writer) -> Result<bool> {
        let (connection, started) = (self.connection.as_mut().ok_or(Closed)?, Instant::now());
        while started.elapsed() < TICK {
            std::thread::sleep(GATHER.min(TICK.saturating_sub(started.elapsed())));
            connection.stream.check()?;
            if !connection.arrivals.is_empty() {
                connection.write(writer, false)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn disconnect(&mut self, writer: &mut Writer) -> Result<(), Closed> {
        self.connection.take().map_or(Ok(()), |mut connection| connection.write(writer, true))
    }

    fn reconnect(&mut self) -> Result<()> {
        self.connection = Some(Connection::open(&self.request)?);
        Ok(())
    }
}
