//! Our own WAV chunk, for what the header of a saved file can't state: a rate or centre that is no 32-bit integer.

use super::facts::Facts;
use super::head::Fields;
use crate::source::Info;

pub const ID: &[u8; 4] = b"txsc";
const VERSION: u32 = 1;
pub(super) const CHUNK: &str = "texscope's own chunk";

/// The rate that a WAV header states in place of `rate_hz`.
pub fn header_rate_hz(rate_hz: f64) -> u32 {
    (rate_hz.round() as u32).max(1)
}

/// The version, whether the samples are IQ, the rate, and the centre or NaN.
pub fn body(info: &Info) -> Vec<u8> {
    let flags = [VERSION, info.layout.format.iq.into()].map(u32::to_le_bytes);
    let frequencies = [info.rate_hz, info.center_hz.unwrap_or(f64::NAN)].map(f64::to_le_bytes);
    [flags.as_flattened(), frequencies.as_flattened()].concat()
}

pub(super) fn read(body: &[u8], facts: &mut Facts) {
    let fields = Fields::little(body);
    let [rate_hz, center_hz] = [8..16, 16..24].map(|range| f64::from_bits(fields.number(range)));
    // An editor may have resampled the file and kept the chunk.
    let fits_header = facts.rate_hz.is_some_and(|(hz, _)| hz == f64::from(header_rate_hz(rate_hz)));
    if fields.number(0..4) == u64::from(VERSION) && fits_header {
        facts.rate_hz = facts.rate_hz.filter(|(hz, _)| *hz == rate_hz).or(Some((rate_hz, CHUNK)));
        facts.center_hz = center_hz.is_finite().then_some((center_hz, CHUNK));
        facts.paired = Some((fields.number(4..8) == 1 && facts.has_pairs(), CHUNK));
    }
}
