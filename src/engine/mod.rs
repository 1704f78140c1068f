//! Starts and cancels jobs, and folds their results into what commands print and the window draws.

pub mod analysis;
pub mod band_level;
pub mod bench;
pub mod check;
pub mod command_line;
pub mod events;
pub mod export;
pub mod input_report;
pub mod instrument;
pub mod mask_file;
pub mod measure;
pub mod notes;
pub mod pass;
pub mod play;
pub mod preview;
pub mod report;
pub mod save;
pub mod session;
pub mod settings_file;
pub mod sigmf;
pub mod span;
pub mod task;
pub mod tuning;
pub mod view;
pub mod zoom;
