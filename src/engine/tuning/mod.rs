//! The tuning lab: a load for the real ring, what its timings say, and the search for the best setting.

mod figures;
mod load;
mod looped;
mod monitor;
pub mod remembered;
mod sweep;
mod timeline;
pub mod trace;
mod verdict;

pub use figures::{Figures, Reading};
pub use load::{Load, LoadWork};
pub use monitor::{HISTORY_S, Monitor, Point};
pub use sweep::{Setting, Sweep, Trial};
pub use timeline::{Bar, Lane, Phase, Timeline};
pub use verdict::{Limit, Shares, Verdict};
