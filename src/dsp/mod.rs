//! Pure functions and folds: windows, conversion, filters and measurements.

pub mod band_power;
pub mod bands;
pub mod channel_filter;
pub mod compare;
pub mod decibels;
pub mod events;
pub mod loudness;
pub mod mask;
pub mod meter;
pub mod peaks;
pub mod periodogram;
pub mod pixels;
pub mod response;
pub mod samples;
pub mod scope;
pub mod simd;
pub mod sums;
pub mod tone;
pub mod totals;
pub mod transform;
pub mod window;
pub mod zoom;
