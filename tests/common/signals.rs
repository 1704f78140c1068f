//! Seeded test signals, and the recordings and files that hold them.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use texscope::signal::{Layout, SampleFormat};
use texscope::source::{InMemory, Info, Recording};

use super::reference::Complex;

pub const RATE: f64 = 48000.0;

/// Gaussian noise.
pub fn noise(seed: u64, len: usize, rms: f64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rms * (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos()).collect()
}

/// A cosine at [`RATE`].
pub fn sine(hz: f64, amplitude: f64, len: usize) -> Vec<f64> {
    (0..len).map(|n| amplitude * (TAU * hz / RATE * n as f64).cos()).collect()
}

pub fn mix(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// The bytes of `values` in a format, and the values that those bytes stand for.
pub fn store(format: &str, values: &[f64]) -> (Vec<u8>, Vec<f64>) {
    let name = format.trim_start_matches('c').trim_end_matches("_be");
    let bits: u32 = name[1..].parse().unwrap();
    let scale = if format == "cu8" { 127.5 } else { 2f64.powi(bits as i32 - 1) };
    let (mut bytes, mut exact) = (Vec::new(), Vec::new());
    for &value in values {
        let (stored, meaning) = match name {
            "f32" => (u64::from((value as f32).to_bits()), f64::from(value as f32)),
            "f64" => (value.to_bits(), value),
            _ if name.starts_with('u') => {
                let code = (value * scale + scale).round().clamp(0.0, 2f64.powi(bits as i32) - 1.0);
                (code as u64, (code - scale) / scale)
            }
            _ => {
                let code = (value * scale).round().clamp(-scale, scale - 1.0);
                (code as i64 as u64, code / scale)
            }
        };
        let start = bytes.len();
        bytes.extend(&stored.to_le_bytes()[..bits as usize / 8]);
        if format.ends_with("_be") {
            bytes[start..].reverse();
        }
        exact.push(meaning);
    }
    (bytes, exact)
}

/// Interleaved `values` as a recording at [`RATE`], and each channel's exact samples.
pub fn recording(format: &str, channels: usize, values: &[f64]) -> (Arc<dyn Recording>, Vec<Vec<Complex>>) {
    let (bytes, exact) = store(format, values);
    let format: SampleFormat = format.parse().unwrap();
    let pairs: Vec<Complex> =
        exact.chunks_exact(format.parts()).map(|v| (v[0], *v.get(1).unwrap_or(&0.0))).collect();
    let apart =
        (0..channels).map(|channel| pairs.chunks_exact(channels).map(|all| all[channel]).collect()).collect();
    (Arc::new(InMemory::new(Info::new("test", Layout { format, channels }, RATE), bytes)), apart)
}

/// A plain 44-byte WAV header.
pub fn wav_header(format: &str, channels: u16, rate: u32, data_bytes: u32) -> Vec<u8> {
    let bits: u16 = format[1..].parse().unwrap();
    let (tag, stride) = (if format.starts_with('f') { 3u16 } else { 1 }, channels * (bits / 8));
    let fields: [&[u8]; 12] = [
        b"RIFF",
        &data_bytes.wrapping_add(36).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &tag.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &rate.wrapping_mul(stride.into()).to_le_bytes(),
        &stride.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    fields.concat()
}

/// Writes interleaved `values` at [`RATE`], and returns the values that the file holds.
pub fn write_wav(path: &Path, format: &str, channels: u16, values: &[f64]) -> Vec<f64> {
    let (bytes, exact) = store(format, values);
    std::fs::write(path, [wav_header(format, channels, RATE as u32, bytes.len() as u32), bytes].concat())
        .unwrap();
    exact
}
