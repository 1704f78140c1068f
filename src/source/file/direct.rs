//! A recording that is read straight from its file, at any place and by any number of threads.
//!
//! The file is never mapped, so one that shrinks gives an error. One that is deleted stays readable.

use std::fs::File;
use std::io::{self, ErrorKind};

use anyhow::{Result, anyhow};

use super::contents::Coding;
use super::g711::{A_LAW, MU_LAW};
use super::stretches::Stretches;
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
            Storage::ALaw => A_LAW.expand(into),
            Storage::MuLaw => MU_LAW.expand(into),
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
