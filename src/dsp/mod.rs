//! Pure functions and folds: windows, conversion, filters and measurements.

pub mod channel_filter;
pub mod compare;
pub mod decibels;
pub mod mask;
pub mod pixels;
pub mod samples;
pub mod totals;
pub mod transform;
pub mod window;
pub mod zoom;
