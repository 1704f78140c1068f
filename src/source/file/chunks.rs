//! The chunks of WAV, Wave64, AIFF and CAF files, and where their samples really end.

use std::ops::Range;

use anyhow::Result;

use super::head::{Fields, Head};

/// How a container frames its chunks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Framing {
    id_bytes: usize,
    size_bytes: usize,
    pub big_endian: bool,
    size_counts_itself: bool,
    alignment: u64,
}

pub(super) const RIFF: Framing =
    Framing { id_bytes: 4, size_bytes: 4, big_endian: false, size_counts_itself: false, alignment: 2 };
/// AIFF and RIFX.
pub(super) const IFF: Framing = Framing { big_endian: true, ..RIFF };
pub(super) const WAVE64: Framing =
    Framing { id_bytes: 16, size_bytes: 8, size_counts_itself: true, alignment: 8, ..RIFF };
pub(super) const CAF: Framing = Framing { size_bytes: 8, alignment: 1, ..IFF };

pub(super) const CUT_OFF: &str = "it is cut off before its end";
pub(super) const STRAY: &str = "bytes that its header doesn't count follow the samples, and are left out";
const UNFINISHED: &str = "its header was never finished, so the samples are read to the end of the file";
const WRAPPED: &str = "the size in its header wrapped past 4 GiB, so the file's length counts instead";

/// Tags that taggers append to any file.
pub(super) const TAGS: [&[u8]; 3] = [b"ID3", b"TAG", b"APETAGEX"];
/// Chunks that are known by their id alone, even where the file is cut off inside them.
const TRAILERS: [&[u8; 4]; 8] = [b"LIST", b"data", b"kiwi", b"guan", b"id3 ", b"ID3 ", b"iXML", b"bext"];
/// Fewer stray bytes than this after the samples are padding to a disk block, not more samples.
const MOST_PADDING_BYTES: u64 = 4096;
/// Sizes that writers put in a header while the length is still unknown start here (SoX's is the lowest).
pub(super) const LOWEST_PLACEHOLDER: u64 = 0x7EFF_0000;

#[derive(Clone)]
pub(super) struct Chunk {
    pub id: [u8; 4],
    /// As the header states it, so it may end past the file.
    pub body: Range<u64>,
}

impl Chunk {
    pub fn size(&self) -> u64 {
        self.body.end - self.body.start
    }

    pub fn resized(self, size: u64) -> Self {
        Self { body: self.body.start..self.body.start.saturating_add(size), ..self }
    }
}

impl Framing {
    pub const fn head_bytes(self) -> usize {
        self.id_bytes + self.size_bytes
    }

    pub fn fields(self, bytes: &[u8]) -> Fields<'_> {
        Fields { bytes, big_endian: self.big_endian }
    }

    pub fn padded(self, end: u64) -> u64 {
        end.checked_next_multiple_of(self.alignment).unwrap_or(end)
    }

    /// The chunk whose id and size are `bytes`, found at `offset`.
    pub fn parse(self, bytes: &[u8], offset: u64) -> Option<Chunk> {
        let fields = self.fields(bytes.get(..self.head_bytes())?);
        let own = if self.size_counts_itself { self.head_bytes() as u64 } else { 0 };
        let size = fields.number(self.id_bytes..self.head_bytes()).saturating_sub(own);
        let start = offset + self.head_bytes() as u64;
        Some(Chunk { id: fields.id(0), body: start..start }.resized(size))
    }

    pub fn chunk_at(self, head: &mut Head, offset: u64) -> Result<Option<Chunk>> {
        let chunk = self.parse(head.peek(offset, self.head_bytes())?, offset);
        let named = |chunk: &Chunk| chunk.id.iter().all(|byte| (b' '..=b'~').contains(byte));
        // The ids of Wave64 are GUIDs, and only the usual ones begin with letters.
        Ok(chunk.filter(|chunk| named(chunk) || self == WAVE64 && chunk.size() > 0))
    }

    /// The chunk that follows one which ends at `end`. Some writers leave out the padding.
    pub fn next(self, head: &mut Head, end: u64) -> Result<Option<Chunk>> {
        let padded = self.chunk_at(head, self.padded(end))?;
        if padded.as_ref().is_some_and(|chunk| chunk.body.end <= head.len) {
            return Ok(padded);
        }
        let unpadded = self.chunk_at(head, end)?;
        Ok(unpadded.filter(|chunk| chunk.body.end <= head.len || TRAILERS.contains(&&chunk.id)).or(padded))
    }

    /// Whether a header that is right could end its samples at `end`.
    fn could_end_at(self, head: &mut Head, end: u64) -> Result<bool> {
        let len = head.len;
        let sound = |chunk: Chunk| chunk.body.end <= len || TRAILERS.contains(&&chunk.id);
        if self.padded(end) >= len || self.next(head, end)?.is_some_and(sound) {
            return Ok(true);
        }
        let after = head.peek(self.padded(end), 8)?;
        Ok(TAGS.iter().any(|tag| after.starts_with(tag)))
    }

    /// Where samples really end, and what is wrong if that isn't where it is `stated`.
    ///
    /// `stated_len` is the length of the file by its header.
    pub fn end_of_samples(
        self,
        head: &mut Head,
        stated: &Range<u64>,
        stated_len: u64,
    ) -> Result<(u64, Option<&'static str>)> {
        let (len, end, size) = (head.len, stated.end, stated.end - stated.start);
        if end > len {
            let placeholder = size >= LOWEST_PLACEHOLDER && len < LOWEST_PLACEHOLDER;
            return Ok((len, Some(if placeholder || end == u64::MAX { UNFINISHED } else { CUT_OFF })));
        }
        if self.could_end_at(head, end)? {
            return Ok((end, None));
        }
        let unwrapped = end + ((len - end) >> 32 << 32);
        if unwrapped > end && self.could_end_at(head, unwrapped)? {
            return Ok((unwrapped, Some(WRAPPED)));
        }
        if size == 0 || len - end >= MOST_PADDING_BYTES && stated_len != len {
            return Ok((len, Some(UNFINISHED)));
        }
        let is_padding = head.peek(end, MOST_PADDING_BYTES as usize)?.iter().all(|byte| *byte == 0);
        Ok((end, (!is_padding).then_some(STRAY)))
    }
}
