//! Conversion between stored bytes and numbers.
//!
//! - A value is rounded once, to the nearest that its new type has.
//! - The loops are chosen by format before they start, and compiled for the vectors that the processor has.

use std::ops::{Div, Mul};

use super::simd::vectorised;
use crate::signal::limits::MAX_MAGNITUDE;
use crate::signal::{Encoding, Layout, SampleFormat};

/// The size of a scratch buffer that stays in the first-level cache beside what it is filled from.
const TILE_BYTES: usize = 4096;

/// A type that samples are converted to.
pub trait Value: Copy + Default + Mul<Output = Self> + Div<Output = Self> + Send + Sync + 'static {
    fn from_f64(value: f64) -> Self;
    fn from_i32(value: i32) -> Self;
}

impl Value for f32 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn from_i32(value: i32) -> Self {
        value as f32
    }
}

impl Value for f64 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn from_i32(value: i32) -> Self {
        value.into()
    }
}

/// Converts every value in `bytes`, in the order stored, and returns how many were taken as 0 for not being finite.
pub fn decode<T: Value>(format: SampleFormat, bytes: &[u8], out: &mut [T]) -> u32 {
    vectorised(
        #[inline(always)]
        || decode_values(format, bytes, out),
    )
}

#[inline(always)]
fn decode_values<T: Value>(format: SampleFormat, bytes: &[u8], out: &mut [T]) -> u32 {
    // An integer goes to the top of an i32, where every width has one scale and unsigned differs in one bit.
    let flip = if format.encoding.is_unsigned() { i32::MIN } else { 0 };
    let integer = |top: [u8; 4]| {
        Some(T::from_i32(i32::from_le_bytes(top) ^ flip) * T::from_f64(1.0 / (1u64 << 31) as f64))
    };
    let values = Decoding { bytes, big_endian: format.big_endian, out };
    match format.encoding {
        Encoding::U8 if format.iq => {
            values.by(|[a]| Some(T::from_i32(2 * i32::from(a) - 255) / T::from_i32(255)))
        }
        Encoding::U8 | Encoding::S8 => values.by(|[a]| integer((u32::from(a) << 24).to_le_bytes())),
        Encoding::U16 | Encoding::S16 => {
            values.by(|pair| integer((u32::from(u16::from_le_bytes(pair)) << 16).to_le_bytes()))
        }
        Encoding::S24 => {
            let done = shuffle_triples(format.big_endian, bytes, values.out, integer);
            Decoding { bytes: &bytes[3 * done..], out: &mut values.out[done..], ..values }
                .by(|[a, b, c]| integer([0, a, b, c]))
        }
        Encoding::U32 | Encoding::S32 => values.by(integer),
        Encoding::S64 => {
            values.by(|all| Some(T::from_f64(i64::from_le_bytes(all) as f64 / (1u64 << 63) as f64)))
        }
        Encoding::F32 => values.by(|all| {
            let value = f32::from_le_bytes(all);
            (value.abs() <= MAX_MAGNITUDE as f32).then_some(T::from_f64(value.into()))
        }),
        Encoding::F64 => values.by(|all| {
            let value = f64::from_le_bytes(all);
            (value.abs() <= MAX_MAGNITUDE).then_some(T::from_f64(value))
        }),
    }
}

/// Converts all but the last few values of three bytes, and returns how many. The compiler finds no vector code for them.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn shuffle_triples<T: Value>(
    big_endian: bool,
    bytes: &[u8],
    out: &mut [T],
    read: impl Fn([u8; 4]) -> Option<T>,
) -> usize {
    const FROM_LITTLE: [i8; 16] = [-1, 0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11];
    const FROM_BIG: [i8; 16] = [-1, 2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9];
    let Some(simd) = pulp::x86::V3::try_new() else { return 0 };
    let (order, mut done) = (bytemuck::cast(if big_endian { FROM_BIG } else { FROM_LITTLE }), 0);
    for out in out.as_chunks_mut::<16>().0 {
        let Some(stored) = bytes.get(3 * done..3 * done + 52) else { break };
        let mut tops = [[[0; 4]; 4]; 4];
        for (four, tops) in tops.iter_mut().enumerate() {
            let triples = bytemuck::pod_read_unaligned(&stored[12 * four..][..16]);
            *tops = bytemuck::cast(simd.ssse3._mm_shuffle_epi8(triples, order));
        }
        for (out, &top) in out.iter_mut().zip(tops.as_flattened()) {
            *out = read(top).unwrap_or_default();
        }
        done += 16;
    }
    done
}

#[cfg(not(target_arch = "x86_64"))]
fn shuffle_triples<T: Value>(_: bool, _: &[u8], _: &mut [T], _: impl Fn([u8; 4]) -> Option<T>) -> usize {
    0
}

struct Decoding<'a, T> {
    bytes: &'a [u8],
    big_endian: bool,
    out: &'a mut [T],
}

impl<T: Value> Decoding<'_, T> {
    /// `read` takes a value's bytes, the lowest first. Returns how many values it refused.
    #[inline(always)]
    fn by<const SIZE: usize>(self, read: impl Fn([u8; SIZE]) -> Option<T>) -> u32 {
        let mut refused = 0u32;
        let mut put = |out: &mut T, value: Option<T>| {
            refused = refused.wrapping_add(value.is_none().into());
            *out = value.unwrap_or_default();
        };
        let pairs = self.out.iter_mut().zip(self.bytes.as_chunks::<SIZE>().0);
        if self.big_endian && SIZE > 1 {
            for (out, stored) in pairs {
                put(out, read(reversed(*stored)));
            }
        } else {
            for (out, stored) in pairs {
                put(out, read(*stored));
            }
        }
        refused
    }
}

#[inline(always)]
fn reversed<const SIZE: usize>(bytes: [u8; SIZE]) -> [u8; SIZE] {
    std::array::from_fn(|index| bytes[SIZE - 1 - index])
}

/// Converts one channel of `bytes`, like [`decode`]. IQ comes as I, Q, I, Q.
pub fn decode_channel<T: Value>(layout: Layout, channel: usize, bytes: &[u8], out: &mut [T]) -> u32 {
    let format = layout.format;
    if layout.channels == 1 {
        return decode(format, bytes, out);
    }
    let (mut tile, tile_samples) = ([0; TILE_BYTES], TILE_BYTES / format.bytes());
    let tiles =
        bytes.chunks(tile_samples * layout.stride()).zip(out.chunks_mut(tile_samples * format.parts()));
    let decode_tile = |(bytes, out): (&[u8], &mut [T])| {
        let tile = &mut tile[..bytes.len() / layout.stride() * format.bytes()];
        pick_channel(layout, channel, bytes, tile);
        decode(format, tile, out)
    };
    tiles.map(decode_tile).sum()
}

/// Copies the samples of one channel, as they are stored, as far as `bytes` and `out` go.
pub fn pick_channel(layout: Layout, channel: usize, bytes: &[u8], out: &mut [u8]) {
    let pick = match layout.format.bytes() {
        1 => pick_samples::<1>,
        2 => pick_samples::<2>,
        3 => pick_samples::<3>,
        4 => pick_samples::<4>,
        6 => pick_samples::<6>,
        8 => pick_samples::<8>,
        _ => pick_samples::<16>,
    };
    pick(layout.channels, channel, bytes, out);
}

fn pick_samples<const SIZE: usize>(channels: usize, channel: usize, bytes: &[u8], out: &mut [u8]) {
    let (samples, out) = (bytes.as_chunks::<SIZE>().0, out.as_chunks_mut::<SIZE>().0);
    if const { matches!(SIZE, 1 | 2 | 4) } && channels == 2 {
        // Stereo is so common that it gets vector code, for which the place in a pair must be a constant.
        let pairs = out.iter_mut().zip(samples.as_chunks::<2>().0);
        return vectorised(
            #[inline(always)]
            || {
                if channel == 0 {
                    for (out, [left, _]) in pairs {
                        *out = *left;
                    }
                } else {
                    for (out, [_, right]) in pairs {
                        *out = *right;
                    }
                }
            },
        );
    }
    for (out, all) in out.iter_mut().zip(samples.chunks_exact(channels)) {
        *out = all[channel];
    }
}

/// Stores values, rounded to the nearest code and clipped to the format's range.
pub fn encode(format: SampleFormat, values: impl IntoIterator<Item = f64>, out: &mut [u8]) {
    let (mut values, mut tile) = (values.into_iter(), [0.0; TILE_BYTES / size_of::<f64>()]);
    let size = format.encoding.bytes();
    for out in out.chunks_mut(tile.len() * size) {
        let mut filled = 0;
        for (place, value) in tile[..out.len() / size].iter_mut().zip(&mut values) {
            (*place, filled) = (value, filled + 1);
        }
        encode_slice(format, &tile[..filled], out);
    }
}

/// Like [`encode`], and quicker, for values that are in memory already.
pub fn encode_slice(format: SampleFormat, values: &[f64], out: &mut [u8]) {
    vectorised(
        #[inline(always)]
        || encode_values(format, values, out),
    );
    if format.big_endian {
        out.chunks_exact_mut(format.encoding.bytes()).take(values.len()).for_each(<[u8]>::reverse);
    }
}

#[inline(always)]
fn encode_values(format: SampleFormat, values: &[f64], out: &mut [u8]) {
    /// Adding this leaves a whole number in the low bits of the sum, in two's complement. A cast doesn't vectorise.
    const TO_LOW_BITS: f64 = (3u64 << 51) as f64;
    let (zero, full_scale) = (format.zero(), format.scale().recip());
    let lowest = zero - full_scale;
    let highest = lowest + 2.0 * full_scale.ceil() - 1.0;
    let code =
        |value: f64| ((value * full_scale + zero).clamp(lowest, highest).round() + TO_LOW_BITS).to_bits();
    match format.encoding {
        Encoding::U8 | Encoding::S8 => store(values, out, |value| [code(value) as u8]),
        Encoding::U16 | Encoding::S16 => store(values, out, |value| (code(value) as u16).to_le_bytes()),
        Encoding::S24 => store(values, out, |value| {
            let [a, b, c, ..] = code(value).to_le_bytes();
            [a, b, c]
        }),
        Encoding::U32 | Encoding::S32 => store(values, out, |value| (code(value) as u32).to_le_bytes()),
        Encoding::S64 => store(values, out, |value| ((value * full_scale).round() as i64).to_le_bytes()),
        Encoding::F32 => store(values, out, |value| (value as f32).to_le_bytes()),
        Encoding::F64 => store(values, out, f64::to_le_bytes),
    }
}

#[inline(always)]
fn store<const SIZE: usize>(values: &[f64], out: &mut [u8], bytes_of: impl Fn(f64) -> [u8; SIZE]) {
    for (out, &value) in out.as_chunks_mut().0.iter_mut().zip(values) {
        *out = bytes_of(value);
    }
}

/// Fills `out` with silence, which for an unsigned format isn't zeros.
pub fn fill_silence(format: SampleFormat, out: &mut [u8]) {
    if format.encoding.is_unsigned() { encode(format, std::iter::repeat(0.0), out) } else { out.fill(0) }
}
