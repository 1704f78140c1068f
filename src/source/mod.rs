//! Recordings: files, the spool, pipes, sound cards, rtl_tcp and the generator.

pub mod file;
pub mod generator;
mod memory;
mod open;
mod reader;
mod recording;
pub mod spool;
pub mod table;
mod text;

pub use memory::InMemory;
pub use open::{Purpose, open};
pub use reader::Reader;
pub use recording::{ENDLESS, Extent, Gap, Growth, Hold, Info, Recording, Retuning};
pub use text::read_text;
