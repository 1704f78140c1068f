//! Recordings: files, the spool, pipes, sound cards, rtl_tcp and the generator.

pub mod audio;
pub mod file;
pub mod generator;
mod link;
mod memory;
mod open;
mod pipe;
mod reader;
mod recording;
pub mod rtl_tcp;
pub mod spool;
pub mod table;
mod text;

pub use link::{Link, LinkState};
pub use memory::InMemory;
pub use open::{Purpose, open};
pub use reader::{Reader, read_channel};
pub use recording::{ENDLESS, Extent, Gap, Growth, Hold, Info, Recording, Retuning};
pub use text::read_text;
