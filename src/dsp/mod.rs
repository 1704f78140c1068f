//! Pure functions and folds: windows, conversion, filters and measurements.

pub mod compare;
pub mod mask;
pub mod samples;
pub mod totals;
pub mod transform;
pub mod window;
pub mod zoom;
