//! Files that the program writes. None is ever left half-written, and none replaces an input.

mod staged;

pub use staged::{Staged, refuse_input, remove_unfinished, write_whole};
