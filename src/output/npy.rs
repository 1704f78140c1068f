//! NumPy's `.npy` format, for an array of float32 whose first dimension is known only at the end.

use std::io::{self, Seek, Write};

use super::Staged;

const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
/// A multiple of 64, as the format asks, with room for any shape.
const HEADER_BYTES: usize = 128;

/// An array of shape (rows, planes, width), written row by row.
pub struct NpyWriter {
    file: Staged,
    row_shape: [usize; 2],
    values: u64,
}

impl NpyWriter {
    pub fn new(mut file: Staged, row_shape: [usize; 2]) -> io::Result<Self> {
        file.write_all(&[0; HEADER_BYTES])?;
        Ok(Self { file, row_shape, values: 0 })
    }

    /// Appends whole rows.
    pub fn append(&mut self, values: &[f32]) -> io::Result<()> {
        self.values += values.len() as u64;
        self.file.write_all(bytemuck::cast_slice(values))
    }

    /// Writes the header, and returns the file, ready to be committed.
    pub fn finish(mut self) -> io::Result<Staged> {
        let [planes, width] = self.row_shape;
        let rows = self.values / (planes * width) as u64;
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let fields =
            format!("{{'descr': '{order}f4', 'fortran_order': False, 'shape': ({rows}, {planes}, {width})}}");
        let length = HEADER_BYTES - MAGIC_AND_VERSION.len() - size_of::<u16>();
        self.file.rewind()?;
        self.file.write_all(MAGIC_AND_VERSION)?;
        self.file.write_all(&(length as u16).to_le_bytes())?;
        writeln!(self.file, "{fields:padded$}", padded = length - 1)?;
        self.file.flush()?;
        Ok(self.file)
    }
}
