//! A signal analyser that looks at every sample.
//!
//! Each module uses only those declared before it. `docs/architecture.md` follows a block through them.

pub mod signal;

pub mod dsp;

pub mod source;

pub mod backend;

pub mod pipeline;

pub mod output;

pub mod engine;

pub mod ui;

pub mod cli;
