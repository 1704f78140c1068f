//! A radio behind an rtl_tcp server. Every byte after the server's greeting is a sample, and none is dropped here.
//!
//! The server never tells its settings, and keeps those of its last client, so all of them are always sent.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::link::{self, Feed, TICK};
use super::spool::{Closed, Writer};
use super::{Info, Purpose, Recording};
use crate::signal::settings::InputOptions;
use crate::signal::{Encoding, Layout, SampleFormat};

/// What starts the name of such an input.
pub const PREFIX: &str = "rtltcp://";
pub const DEFAULT_CENTER_HZ: f64 = 100e6;
pub const DEFAULT_RATE_HZ: f64 = 2.048e6;
const DEFAULT_PORT: u16 = 1234;
/// The rates that an RTL2832U can make. Servers for other radios have others.
const RTL_RATES_HZ: [RangeInclusive<u32>; 2] = [225_001..=300_000, 900_001..=3_200_000];
/// A server needs a second or two to get ready after its last client.
const PATIENCE: Duration = Duration::from_secs(4);
const FORMAT: SampleFormat = SampleFormat::complex(Encoding::U8);
const TUNERS: [&str; 7] = ["unknown", "E4000", "FC0012", "FC0013", "FC2580", "R820T", "R828D"];
const READ_BYTES: usize = 256 << 10;

const SET_CENTER: u8 = 1;
const SET_RATE: u8 = 2;
const SET_MANUAL_GAIN: u8 = 3;
const SET_GAIN_TENTHS_DB: u8 = 4;

/// Connects to `HOST` or `HOST:PORT`, and tunes the radio.
pub fn open(address: &str, options: &InputOptions, purpose: Purpose) -> Result<Arc<dyn Recording>> {
    let name = format!("{PREFIX}{address}");
    let mut radio = Radio::new(address, options)?;
    let tuner = radio.connect()?;
    let mut info = Info::new(name, Layout { format: FORMAT, channels: 1 }, radio.rate_hz.into());
    info.center_hz = Some(radio.center_hz.into());
    info.details.push(("Tuner".into(), tuner.into()));
    link::record(info, purpose, radio)
}

struct Radio {
    host: String,
    port: u16,
    rate_hz: u32,
    center_hz: u32,
    gain_db: Option<f64>,
    server: Option<TcpStream>,
    /// To be given once there is a recording.
    warning: Option<String>,
    bytes: Vec<u8>,
}

impl Radio {
    fn new(address: &str, options: &InputOptions) -> Result<Self> {
        ensure!(
            options.format.is_none_or(|format| format == FORMAT),
            "it sends {FORMAT}, so leave out --format"
        );
        ensure!(
            options.channels.is_none_or(|count| count.get() == 1),
            "it has one channel, so leave out --channels"
        );
        let whole_hz = |hz: f64, flag: &str| {
            u32::try_from(hz.round() as i64).map_err(|_| anyhow!("{flag} must be from 0 Hz to 4.29 GHz"))
        };
        let rate_hz = whole_hz(options.rate_hz.unwrap_or(DEFAULT_RATE_HZ), "--rate")?.max(1);
        let warning = (!RTL_RATES_HZ.iter().any(|rates| rates.contains(&rate_hz))).then(|| {
            format!(
                "an RTL-SDR ignores a rate of {rate_hz} Hz: it makes 225.001k to 300k, and 900.001k to 3.2M"
            )
        });
        let address = address.trim_end_matches('/');
        let (host, port) = match address.rsplit_once(':').filter(|_| !address.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| anyhow!("{port:?} is not a port number"))?),
            None => (address, DEFAULT_PORT),
        };
        ensure!(!host.is_empty(), "name the server, as in {PREFIX}HOST:PORT");
        Ok(Self {
            host: host.trim_matches(['[', ']']).into(),
            port,
            rate_hz,
            center_hz: whole_hz(options.center_hz.unwrap_or(DEFAULT_CENTER_HZ), "--center")?,
            gain_db: options.gain_db,
            server: None,
            warning,
            bytes: vec![0; READ_BYTES],
        })
    }

    /// Returns the tuner's name.
    fn connect(&mut self) -> Result<&'static str> {
        let mut attempt = Err(ErrorKind::NotFound.into());
        for address in (self.host.as_str(), self.port).to_socket_addrs()? {
            attempt = attempt.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
        }
        let mut server = attempt?;
        server.set_read_timeout(Some(PATIENCE))?;
        server.set_write_timeout(Some(TICK))?;
        server.set_nodelay(true)?;
        let mut greeting = [0; 12];
        let greeted = server.read_exact(&mut greeting);
        ensure!(greeted.is_ok(), "the server sent no greeting; it may be busy with another client");
        ensure!(greeting.starts_with(b"RTL0"), "what answers there is not an rtl_tcp server");
        let tuning = [command(SET_RATE, self.rate_hz), command(SET_CENTER, self.center_hz)];
        server.write_all(&[self.gain_commands(), tuning.concat()].concat())?;
        server.set_read_timeout(Some(TICK))?;
        self.server = Some(server);
        Ok(TUNERS.get(usize::from(greeting[7])).unwrap_or(&TUNERS[0]))
    }

    fn gain_commands(&self) -> Vec<u8> {
        let gain =
            self.gain_db.map(|gain_db| command(SET_GAIN_TENTHS_DB, (gain_db * 10.0).round() as i32 as u32));
        [command(SET_MANUAL_GAIN, gain.is_some().into())].into_iter().chain(gain).flatten().collect()
    }
}

fn command(code: u8, value: u32) -> [u8; 5] {
    let [first, second, third, fourth] = value.to_be_bytes();
    [code, first, second, third, fourth]
}

impl Feed for Radio {
    fn pump(&mut self, writer: &mut Writer) -> Result<bool> {
        if let Some(warning) = self.warning.take() {
            writer.warn(warning);
        }
        match self.server.as_mut().ok_or(Closed)?.read(&mut self.bytes) {
            Ok(0) => bail!("the server closed the connection"),
            Ok(len) => Ok(writer.write(&self.bytes[..len]).map(|()| true)?),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(false),
            Err(error) => Err(error).context("the connection was lost"),
        }
    }

    fn disconnect(&mut self, _: &mut Writer) -> Result<(), Closed> {
        self.server = None;
        Ok(())
    }

    fn reconnect(&mut self) -> Result<()> {
        self.connect().map(drop)
    }

    fn set_gain(&mut self, gain_db: Option<f64>) {
        self.gain_db = gain_db;
        if let Some(mut server) = self.server.as_ref() {
            // If the connection has broken, the next read says so.
            let _ = server.write_all(&self.gain_commands());
        }
    }
}
