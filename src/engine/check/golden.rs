//! The chunk in which a golden picture keeps its levels. `docs/checks.md` describes the format.
//!
//! Nothing in a chunk decides how much is allocated: its levels are read only once its facts have been found equal
//! to the input's.

use std::io::{Read, Write};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};

use crate::dsp::compare::{Division, STEP_DB, Take};
use crate::signal::settings::{Analysis, Hop};
use crate::signal::units::{db_to_power, power_to_db};
use crate::source::Info;

/// Ancillary, private, and safe for an optimiser to copy.
pub const CHUNK_NAME: [u8; 4] = *b"txLv";
const VERSION: u32 = 1;
const DAMAGED: &str = "its levels are damaged";

/// What must be equal for two takes to be comparable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    rate_hz: f64,
    iq: bool,
    channels: usize,
    samples: u64,
    analysis: Analysis,
}

impl Facts {
    pub fn new(input: &Info, samples: u64, analysis: Analysis) -> Self {
        let analysis = Analysis { hop: Some(Hop::clamped(analysis.hop_samples())), ..analysis };
        let (iq, channels) = (input.layout.format.iq, input.layout.channels);
        Self { rate_hz: input.rate_hz, iq, channels, samples, analysis }
    }

    /// Each fact's name, and its value in words that differ whenever the value does.
    fn in_words(&self) -> [(&'static str, String); 9] {
        let Analysis { fft, window, reduce, zoom, .. } = self.analysis;
        [
            ("sample rate", format!("{} Hz", self.rate_hz)),
            ("kind of signal", if self.iq { "IQ" } else { "real" }.into()),
            ("number of channels", self.channels.to_string()),
            ("analysis", format!("--fft {fft}")),
            ("analysis", format!("--hop {}", self.analysis.hop_samples())),
            ("analysis", format!("--window {window}")),
            ("analysis", format!("--reduce {reduce}")),
            ("analysis", zoom.map_or("no --zoom".into(), |zoom| format!("--zoom {zoom}"))),
            ("length", format!("{} samples ({:.3} s)", self.samples, self.samples as f64 / self.rate_hz)),
        ]
    }

    fn require_equal(&self, golden: &Self) -> Result<()> {
        let mut pairs = golden.in_words().into_iter().zip(self.in_words());
        match pairs.find(|(golden, actual)| golden != actual) {
            Some(((name, golden), (_, actual))) => {
                bail!("it was made with another {name}: {golden}, not {actual}")
            }
            None => Ok(()),
        }
    }
}

/// A chunk whose version and facts have been read.
pub struct Golden {
    facts: Facts,
    packed_levels: Vec<u8>,
}

impl Golden {
    pub fn parse(chunk: &[u8]) -> Result<Self> {
        let (version, rest) = chunk.split_first_chunk().context(DAMAGED)?;
        let version = u32::from_be_bytes(*version);
        ensure!(version == VERSION, "it has format version {version}, and this texscope reads {VERSION}");
        let line_end = rest.iter().position(|&byte| byte == b'\n').context(DAMAGED)?;
        let facts = serde_json::from_slice(&rest[..line_end]).context(DAMAGED)?;
        Ok(Self { facts, packed_levels: rest[line_end + 1..].to_vec() })
    }

    /// Each channel's take, if it is comparable with an input of these facts, which `division` divides.
    pub fn takes(&self, facts: &Facts, division: &Division) -> Result<Vec<Take>> {
        facts.require_equal(&self.facts)?;
        let mut takes = vec![Take::silent(division); facts.channels];
        let mut levels = ZlibDecoder::new(&self.packed_levels[..]);
        for plane in takes.iter_mut().flat_map(Take::planes_mut) {
            let mut bytes = vec![0; 2 * plane.len()];
            levels.read_exact(&mut bytes).context(DAMAGED)?;
            let (high, low) = bytes.split_at(plane.len());
            for (power, (&high, &low)) in plane.iter_mut().zip(high.iter().zip(low)) {
                *power = db_to_power(f64::from(i16::from_be_bytes([high, low])) * STEP_DB) as f32;
            }
        }
        // Only at its end does the stream check its sum.
        ensure!(levels.read(&mut [0]).context(DAMAGED)? == 0, DAMAGED);
        Ok(takes)
    }
}

pub fn chunk(facts: &Facts, takes: &[Take]) -> Result<Vec<u8>> {
    let mut chunk = VERSION.to_be_bytes().to_vec();
    writeln!(chunk, "{}", serde_json::to_string(facts)?)?;
    let mut levels = ZlibEncoder::new(chunk, Compression::fast());
    for plane in takes.iter().flat_map(Take::planes) {
        let steps =
            plane.iter().map(|&power| ((power_to_db(power.into()) / STEP_DB).round() as i16).to_be_bytes());
        // The high bytes vary little, and pack well when they are together.
        let (high, low): (Vec<u8>, Vec<u8>) = steps.map(|[high, low]| (high, low)).unzip();
        levels.write_all(&high)?;
        levels.write_all(&low)?;
    }
    Ok(levels.finish()?)
}
