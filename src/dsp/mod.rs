//! Pure functions and folds: windows, conversion, filters and measurements.

pub mod samples;
pub mod totals;
pub mod transform;
pub mod window;
pub mod zoom;
