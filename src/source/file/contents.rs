//! What a header tells of a file, and the recording that follows from it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::compressed;
use super::direct::{Direct, Storage};
use super::facts::Facts;
use super::head::Head;
use super::stretches::Stretches;
use crate::signal::settings::InputOptions;
use crate::signal::{Encoding, SampleFormat};
use crate::source::{Purpose, Recording};

pub(super) struct Contents {
    pub facts: Facts,
    pub samples: Stretches,
    pub coding: Coding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    Direct(Storage),
    /// `samples` is the length without the padding of the last block, where that is stated.
    Adpcm {
        kind: Adpcm,
        block_bytes: u64,
        samples: Option<u64>,
    },
    /// MPEG frames, which describe themselves.
    Mpeg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Adpcm {
    Microsoft,
    Ima,
    Apple,
}

impl Adpcm {
    /// Of each channel.
    pub const APPLE_BLOCK_BYTES: u64 = 34;

    pub fn in_blocks_of(self, block_bytes: u64) -> (SampleFormat, Coding) {
        (SampleFormat::real(Encoding::S16), Coding::Adpcm { kind: self, block_bytes, samples: None })
    }
}

impl Contents {
    pub fn raw(head: &Head) -> Self {
        Self {
            facts: Facts::of_raw(),
            samples: Stretches::of(0..head.len),
            coding: Coding::Direct(Storage::Plain),
        }
    }

    pub fn open(
        self,
        head: Head,
        path: &Path,
        options: &InputOptions,
        purpose: Purpose,
    ) -> Result<Arc<dyn Recording>> {
        let Self { mut facts, samples, coding } = self;
        ensure!(samples.bytes() > 0, "it holds no samples");
        let packets = match coding {
            Coding::Direct(storage) => {
                facts.detail("Encoding", storage.name());
                let (info, warnings) = facts.resolve(path, options)?;
                let recording = Direct::new(info, warnings, head.file, samples, storage);
                ensure!(!recording.extent().samples.is_empty(), "it holds no samples");
                return Ok(Arc::new(recording));
            }
            Coding::Adpcm { kind, block_bytes, samples: length } => {
                compressed::adpcm(head.file, samples, &facts, kind, block_bytes, length)?
            }
            Coding::Mpeg => compressed::frames(head, samples.file_range(), &mut facts)?,
        };
        compressed::decode(packets, facts, path, options, purpose)
    }
}

/// The format of signed or float samples of a size.
pub(super) fn pcm_format(bytes: u64, float: bool, big_endian: bool) -> Result<SampleFormat> {
    let encoding = match (bytes, float) {
        (1, false) => Encoding::S8,
        (2, false) => Encoding::S16,
        (3, false) => Encoding::S24,
        (4, false) => Encoding::S32,
        (8, false) => Encoding::S64,
        (4, true) => Encoding::F32,
        (8, true) => Encoding::F64,
        _ => bail!("its header gives a sample {bytes} bytes, which no known encoding has"),
    };
    Ok(SampleFormat { big_endian: big_endian && bytes > 1, ..SampleFormat::real(encoding) })
}
