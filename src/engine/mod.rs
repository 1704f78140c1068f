//! Starts and cancels jobs, and folds their results into what commands print and the window draws.

pub mod input_report;
pub mod mask_file;
pub mod settings_file;
pub mod span;
