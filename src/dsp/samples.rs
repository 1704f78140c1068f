//! Conversion between stored bytes and numbers.

use crate::signal::limits::MAX_MAGNITUDE;
use crate::signal::{Encoding, Layout, SampleFormat};

/// A type that samples are converted to.
pub trait Value: Copy + Default + Send + Sync + 'static {
    fn from_f64(value: f64) -> Self;
}

impl Value for f32 {
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Value for f64 {
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// Converts every value in `bytes`, in the order stored, and returns how many were taken as 0 for not being finite.
pub fn decode<T: Value>(format: SampleFormat, bytes: &[u8], out: &mut [T]) -> u32 {
    decode_values(format, bytes.chunks_exact(format.encoding.bytes()), out)
}

/// Converts one channel of `bytes`, likewise. IQ comes as I, Q, I, Q.
pub fn decode_channel<T: Value>(layout: Layout, channel: usize, bytes: &[u8], out: &mut [T]) -> u32 {
    let size = layout.format.bytes();
    let samples = bytes.chunks_exact(layout.stride()).map(|all| &all[channel * size..][..size]);
    decode_values(
        layout.format,
        samples.flat_map(|one| one.chunks_exact(layout.format.encoding.bytes())),
        out,
    )
}

fn decode_values<'a, T: Value>(
    format: SampleFormat,
    values: impl Iterator<Item = &'a [u8]>,
    out: &mut [T],
) -> u32 {
    let (zero, scale, mut nonfinite) = (format.zero(), format.scale(), 0);
    for (stored, out) in values.zip(out) {
        let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits =
            if format.big_endian { stored.iter().fold(0, push) } else { stored.iter().rev().fold(0, push) };
        let unused = 64 - 8 * stored.len();
        let value = match format.encoding {
            Encoding::F32 => f32::from_bits(bits as u32).into(),
            Encoding::F64 => f64::from_bits(bits),
            unsigned if unsigned.is_unsigned() => (bits as f64 - zero) * scale,
            _ => ((bits << unused) as i64 >> unused) as f64 * scale,
        };
        let finite = value.abs() <= MAX_MAGNITUDE;
        nonfinite += u32::from(!finite);
        *out = T::from_f64(if finite { value } else { 0.0 });
    }
    nonfinite
}

/// Stores values, rounded to the nearest code and clipped to the format's range.
pub fn encode(format: SampleFormat, values: impl IntoIterator<Item = f64>, out: &mut [u8]) {
    let (size, zero, full_scale) = (format.encoding.bytes(), format.zero(), format.scale().recip());
    let half = 1i128 << (8 * size - 1);
    let (lowest, highest) = if format.encoding.is_unsigned() { (0, 2 * half - 1) } else { (-half, half - 1) };
    let (lowest, highest) = (lowest as i64, highest as i64);
    for (value, out) in values.into_iter().zip(out.chunks_exact_mut(size)) {
        let bits = match format.encoding {
            Encoding::F32 => (value as f32).to_bits().into(),
            Encoding::F64 => value.to_bits(),
            _ => ((value * full_scale + zero).round() as i64).clamp(lowest, highest) as u64,
        };
        out.copy_from_slice(&bits.to_le_bytes()[..size]);
        if format.big_endian {
            out.reverse();
        }
    }
}

/// Fills `out` with silence, which for an unsigned format isn't zeros.
pub fn fill_silence(format: SampleFormat, out: &mut [u8]) {
    if format.encoding.is_unsigned() { encode(format, std::iter::repeat(0.0), out) } else { out.fill(0) }
}
