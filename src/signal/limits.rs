//! The largest inputs that are accepted. Past one of these, the answer is an error at once.

pub const MAX_CHANNELS: u32 = 1024;
pub const MIN_RATE_HZ: f64 = 1e-3;
pub const MAX_RATE_HZ: f64 = 1e12;
/// The largest centre frequency, of either sign.
pub const MAX_CENTER_HZ: f64 = 1e15;
/// No recording is longer, so sums of sample indices can't overflow.
pub const MAX_SAMPLES: u64 = 1 << 60;
/// The largest header chunk, SigMF metadata or notes file.
pub const MAX_METADATA_BYTES: u64 = 64 << 20;
/// The largest mask, trace, correction or settings file.
pub const MAX_TABLE_BYTES: u64 = 64 << 20;
/// The largest golden picture.
pub const MAX_GOLDEN_BYTES: u64 = 1 << 30;
/// The longest side of a picture.
pub const MAX_PICTURE_PIXELS: u32 = 8192;
/// Stored values of a larger magnitude count as 0, like NaN and infinity.
pub const MAX_MAGNITUDE: f64 = 1e12;
