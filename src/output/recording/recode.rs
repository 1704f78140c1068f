//! Changing samples to a format that a container has, without changing any value.

use anyhow::{Result, bail};

use super::Container;
use crate::signal::Encoding::*;
use crate::signal::SampleFormat;

pub(super) struct Recoder {
    from: SampleFormat,
    to: SampleFormat,
    bytes: Vec<u8>,
}

impl Recoder {
    pub fn new(from: SampleFormat, container: Container) -> Result<Self> {
        let encoding = match (container, from.encoding) {
            // WAV's 8 bits are unsigned, and as IQ those have no code for zero.
            (Container::Wave, S8) if from.iq => S16,
            (Container::Wave, S8) => U8,
            (Container::Wave, U16) => S16,
            (Container::Wave, U32) | (Container::Sigmf, S24) => S32,
            (Container::Sigmf, S64) => bail!("SigMF has no 64-bit integers; save it as .wav"),
            (_, same) => same,
        };
        let big_endian = from.big_endian && container == Container::Sigmf && encoding == from.encoding;
        Ok(Self { from, to: SampleFormat { encoding, big_endian, ..from }, bytes: Vec::new() })
    }

    pub fn format(&self) -> SampleFormat {
        self.to
    }

    pub fn recode<'a>(&'a mut self, samples: &'a [u8]) -> &'a [u8] {
        let (from, to) = (self.from.encoding, self.to.encoding);
        if self.from == self.to {
            return samples;
        }
        self.bytes.clear();
        self.bytes.resize(samples.len() / from.bytes() * to.bytes(), 0);
        let sign = if from.is_unsigned() == to.is_unsigned() { 0 } else { 0x80 };
        let recode = match (from.bytes(), to.bytes()) {
            (1, 1) => recode::<1, 1>,
            (1, _) => recode::<1, 2>,
            (2, _) => recode::<2, 2>,
            (3, 3) => recode::<3, 3>,
            (3, _) => recode::<3, 4>,
            (4, _) => recode::<4, 4>,
            _ => recode::<8, 8>,
        };
        recode(samples, self.from.big_endian, sign, &mut self.bytes);
        &self.bytes
    }
}

/// Puts each value in the high bytes of a little-endian one, with the bits of `sign` inverted in the highest.
fn recode<const FROM: usize, const TO: usize>(values: &[u8], big_endian: bool, sign: u8, out: &mut [u8]) {
    for (value, out) in values.as_chunks::<FROM>().0.iter().zip(out.as_chunks_mut::<TO>().0) {
        let mut value = *value;
        if big_endian {
            value.reverse();
        }
        value[FROM - 1] ^= sign;
        out[TO - FROM..].copy_from_slice(&value);
    }
}
