//! A recording that is read straight from its file, at any place and by any number of threads.
//!
//! The file is never mapped, so one that shrinks gives an error. One that is deleted stays readable.

use std::fs::File;
use std::io::{self, ErrorKind};

use anyhow::{Result, anyhow};

use super::contents::Coding;
use super::stretches::Stretches;
use crate::dsp::simd::vectorised;
use crate::signal::{Encoding, SampleFormat};
use crate::source::{Extent, Info, Recording};

/// How a stored value becomes one of the recording's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    Plain,
    ALaw,
    MuLaw,
    /// 24 bits at the low end of 32, as ALSA's `S24_LE` has them.
    Low24,
}

impl Storage {
    /// A-law or µ-law, with the format that it expands to.
    pub fn expanded(self) -> (SampleFormat, Coding) {
        (SampleFormat::real(Encoding::S16), Coding::Direct(self))
    }

    pub fn is_companded(self) -> bool {
        matches!(self, Self::ALaw | Self::MuLaw)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::ALaw => "A-law",
            Self::MuLaw => "µ-law",
            Self::Low24 => "24 bits at the low end of 32",
        }
    }
}

/// Turns the G.711 codes in the second half of `bytes` into 16-bit values that fill all of it.
///
/// A code is a sign, a segment of 3 bits and a step of 4, with some bits inverted for the line.
fn expand(bytes: &mut [u8], inverted: u8, magnitude: impl Fn(i32, i32) -> i32) {
    const TILE: usize = 4096;
    let (count, mut tile) = (bytes.len() / 2, [0; TILE]);
    for start in (0..count).step_by(TILE) {
        let codes = &mut tile[..TILE.min(count - start)];
        codes.copy_from_slice(&bytes[count + start..][..codes.len()]);
        let values = bytes[2 * start..].as_chunks_mut().0;
        vectorised(
            #[inline(always)]
            || {
                for (value, stored) in values.iter_mut().zip(&*codes) {
                    let code = i32::from(stored ^ inverted);
                    let magnitude = magnitude(code >> 4 & 7, code & 15) as i16;
                    *value = if code & 0x80 == 0 { -magnitude } else { magnitude }.to_le_bytes();
                }
            },
        );
    }
}

pub(super) struct Direct {
    info: Info,
    warnings: Vec<String>,
    file: File,
    stretches: Stretches,
    storage: Storage,
    stored_stride: u64,
}

impl Direct {
    pub fn new(
        info: Info,
        mut warnings: Vec<String>,
        file: File,
        stretches: Stretches,
        storage: Storage,
    ) -> Self {
        let stored_stride = (info.layout.stride() / if storage.is_companded() { 2 } else { 1 }) as u64;
        if warnings.is_empty() && !stretches.bytes().is_multiple_of(stored_stride) {
            warnings.push(format!("{}: it ends in the middle of a sample, which is left out", info.name));
        }
        Self { info, warnings, file, stretches, storage, stored_stride }
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let stored_start = if self.storage.is_companded() { into.len() / 2 } else { 0 };
        self.stretches.read(&self.file, offset, &mut into[stored_start..])?;
        match self.storage {
            Storage::Plain => {}
            Storage::ALaw => {
                expand(
                    into,
                    0x55,
                    |segment, step| {
                        if segment == 0 { 16 * step + 8 } else { (8 * step + 132) << segment }
                    },
                )
            }
            Storage::MuLaw => expand(into, 0x7F, |segment, step| ((8 * step + 132) << segment) - 132),
            Storage::Low24 => {
                for value in into.as_chunks_mut().0 {
                    *value = (u32::from_le_bytes(*value) << 8).to_le_bytes();
                }
            }
        }
        Ok(())
    }
}

impl Recording for Direct {
    fn info(&self) -> &Info {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::complete(self.stretches.bytes() / self.stored_stride)
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> Result<()> {
        self.read(first * self.stored_stride, into).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => {
                anyhow!("cannot read {}: it shrank while it was open", self.info.name)
            }
            _ => anyhow!("cannot read {}: {error}", self.info.name),
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
