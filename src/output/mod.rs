//! Files that the program writes. None is ever left half-written, and none replaces an input.

mod npy;
pub mod png;
mod recording;
pub mod spectrum_csv;
mod staged;

pub use npy::NpyWriter;
pub use recording::{Container, Destination, Exists, RecordingWriter};
pub use staged::{Staged, refuse_input, remove_unfinished, write_whole};
