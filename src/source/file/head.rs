//! Reading headers. No size that a header states is trusted: nothing is read, or allocated, past the file's end.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::signal::limits::MAX_METADATA_BYTES;
use crate::signal::units::format_bytes;

/// Enough that a walk over thousands of small chunks makes few system calls.
const BUFFER_BYTES: u64 = 64 << 10;

/// An open file whose header is being read.
pub(super) struct Head {
    pub file: File,
    pub len: u64,
    buffer: Vec<u8>,
    buffered_from: u64,
    metadata_bytes: u64,
}

impl Head {
    pub fn open(path: &Path) -> Result<Self> {
        // Asked first, because opening a pipe would wait for its writer.
        let metadata = std::fs::metadata(path)?;
        ensure!(!metadata.is_dir(), "it is a folder");
        ensure!(metadata.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        Ok(Self { file, len: metadata.len(), buffer: Vec::new(), buffered_from: 0, metadata_bytes: 0 })
    }

    /// `most` bytes from `offset` on, or fewer where the file ends.
    pub fn peek(&mut self, offset: u64, most: usize) -> Result<&[u8]> {
        let start = offset.min(self.len);
        let end = self.len.min(start + most as u64);
        if start < self.buffered_from || end > self.buffered_from + self.buffer.len() as u64 {
            self.buffer.resize((self.len.min(start + BUFFER_BYTES).max(end) - start) as usize, 0);
            self.file.read_exact_at(&mut self.buffer, start)?;
            self.buffered_from = start;
        }
        Ok(&self.buffer[(start - self.buffered_from) as usize..(end - self.buffered_from) as usize])
    }

    /// As much of `range` as the file has. All that is read this way counts towards one limit.
    pub fn metadata(&mut self, range: &Range<u64>) -> Result<&[u8]> {
        let bytes = range.end.min(self.len).saturating_sub(range.start);
        self.metadata_bytes += bytes;
        check_metadata_size(self.metadata_bytes)?;
        self.peek(range.start, bytes as usize)
    }
}

pub(super) fn check_metadata_size(bytes: u64) -> Result<()> {
    let limit = MAX_METADATA_BYTES;
    ensure!(bytes <= limit, "its metadata is over the limit of {}", format_bytes(limit));
    Ok(())
}

/// The numbers in a piece of a header. One that lies past its end reads as 0.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn big(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: true }
    }

    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    pub fn number(self, range: Range<usize>) -> u64 {
        let bytes = self.bytes.get(range).unwrap_or_default().iter();
        let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
    }

    pub fn id(self, offset: usize) -> [u8; 4] {
        self.bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default()
    }
}
