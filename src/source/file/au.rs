//! Sun's AU files, in either byte order.

use anyhow::{Result, bail, ensure};

use super::chunks::{CUT_OFF, STRAY};
use super::contents::{Coding, Contents, pcm_format};
use super::direct::Storage;
use super::facts::Facts;
use super::head::{Fields, Head};
use super::stretches::Stretches;

const HEADER_BYTES: usize = 24;
/// The stated size of samples that last to the end of the file.
const UNKNOWN_SIZE: u64 = 0xFFFF_FFFF;

pub(super) fn read(head: &mut Head) -> Result<Contents> {
    let len = head.len;
    let bytes = head.peek(0, HEADER_BYTES)?;
    ensure!(bytes.len() == HEADER_BYTES, "it is cut off inside its header");
    let fields = Fields { bytes, big_endian: bytes.starts_with(b".snd") };
    let [_magic, start, size, encoding, rate_hz, channels] =
        std::array::from_fn(|index| fields.number(4 * index..4 * index + 4));
    ensure!(start >= HEADER_BYTES as u64, "it is damaged: its samples begin inside its header");

    let plain = |bytes, float| {
        pcm_format(bytes, float, fields.big_endian).map(|format| (format, Coding::Direct(Storage::Plain)))
    };
    let (format, coding) = match encoding {
        1 => Storage::MuLaw.expanded(),
        2..=5 => plain(encoding - 1, false)?,
        6 => plain(4, true)?,
        7 => plain(8, true)?,
        27 => Storage::ALaw.expanded(),
        _ => bail!("its AU encoding, number {encoding}, can't be read; convert it to PCM"),
    };
    let mut facts = Facts::of_audio("AU", format, channels, rate_hz as f64);
    let stated_end = if size == UNKNOWN_SIZE || size == 0 { len } else { start + size };
    // Nothing but samples can follow the header, so a size that wrapped past 4 GiB is plain to see.
    let end = if stated_end <= len { stated_end + ((len - stated_end) >> 32 << 32) } else { len };
    facts.warn((stated_end > len).then_some(CUT_OFF));
    facts.warn((end + 1 < len).then_some(STRAY));
    Ok(Contents { facts, samples: Stretches::of(start..end), coding })
}
