//! Where in a file its samples are, when headers stand between them.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use anyhow::{Result, ensure};

/// Pieces of one size at one pitch count as one, so only an irregular file comes near this.
const MOST_STRETCHES: usize = 1 << 20;
/// Pieces that are closer than this are fetched together, which saves a system call for each.
const GATHER_BYTES: u64 = 256 << 10;

/// Pieces of a file that are read as if they were joined.
#[derive(Clone, Default)]
pub(super) struct Stretches(Vec<Stretch>);

/// Pieces of one size at regular distances.
#[derive(Clone)]
struct Stretch {
    joined_offset: u64,
    file_offset: u64,
    piece_bytes: u64,
    pitch_bytes: u64,
    pieces: u64,
}

impl Stretch {
    fn joined_end(&self) -> u64 {
        self.joined_offset + self.pieces * self.piece_bytes
    }

    /// Reads some bytes from `joined_offset` on, and returns how many.
    fn read(&self, file: &File, joined_offset: u64, into: &mut [u8]) -> io::Result<usize> {
        let inside = joined_offset - self.joined_offset;
        let (piece, skipped) = (inside / self.piece_bytes, inside % self.piece_bytes);
        let start = self.file_offset + piece * self.pitch_bytes;
        let whole = (into.len() as u64 / self.piece_bytes).min(self.pieces - piece);
        let gathered = whole.min(GATHER_BYTES / self.pitch_bytes) as usize;
        if skipped > 0 || gathered < 2 {
            let bytes = (self.piece_bytes - skipped).min(into.len() as u64) as usize;
            return file.read_exact_at(&mut into[..bytes], start + skipped).map(|()| bytes);
        }
        let (size, pitch) = (self.piece_bytes as usize, self.pitch_bytes as usize);
        let mut all = vec![0; (gathered - 1) * pitch + size];
        file.read_exact_at(&mut all, start)?;
        for (from, to) in all.chunks(pitch).zip(into.chunks_exact_mut(size)) {
            to.copy_from_slice(&from[..size]);
        }
        Ok(gathered * size)
    }
}

impl Stretches {
    pub fn of(piece: Range<u64>) -> Self {
        let mut stretches = Self::default();
        stretches.begin(piece);
        stretches
    }

    /// Appends a piece that lies after all others.
    pub fn push(&mut self, piece: Range<u64>) -> Result<()> {
        let bytes = piece.end.saturating_sub(piece.start);
        if let Some(last) = self.0.last_mut().filter(|last| last.piece_bytes == bytes) {
            if last.pieces == 1 {
                last.pitch_bytes = piece.start - last.file_offset;
            }
            if piece.start == last.file_offset + last.pieces * last.pitch_bytes {
                last.pieces += 1;
                return Ok(());
            }
        }
        ensure!(
            self.0.len() < MOST_STRETCHES,
            "its samples lie in more pieces than the limit of {MOST_STRETCHES}"
        );
        self.begin(piece);
        Ok(())
    }

    fn begin(&mut self, piece: Range<u64>) {
        if !piece.is_empty() {
            let (joined_offset, bytes) = (self.bytes(), piece.end - piece.start);
            let file_offset = piece.start;
            self.0.push(Stretch {
                joined_offset,
                file_offset,
                piece_bytes: bytes,
                pitch_bytes: bytes,
                pieces: 1,
            });
        }
    }

    pub fn bytes(&self) -> u64 {
        self.0.last().map_or(0, Stretch::joined_end)
    }

    /// Where the first piece lies in the file.
    pub fn file_range(&self) -> Range<u64> {
        self.0.first().map_or(0..0, |first| first.file_offset..first.file_offset + first.piece_bytes)
    }

    pub fn read(&self, file: &File, mut joined_offset: u64, mut into: &mut [u8]) -> io::Result<()> {
        while !into.is_empty() {
            let index = self.0.partition_point(|stretch| stretch.joined_end() <= joined_offset);
            let stretch = self.0.get(index).ok_or(io::ErrorKind::InvalidInput)?;
            let bytes = stretch.read(file, joined_offset, into)?;
            joined_offset += bytes as u64;
            into = &mut into[bytes..];
        }
        Ok(())
    }
}
