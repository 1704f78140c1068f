//! Plain data: sample formats, units, limits and settings.

mod axis;
pub mod clock;
mod columns;
mod format;
mod levels;
pub mod limits;
mod reading;
pub mod settings;
pub mod units;

pub use axis::Axis;
pub use columns::Columns;
pub use format::{Encoding, Layout, SampleFormat};
pub use levels::Levels;
pub use reading::Reading;
