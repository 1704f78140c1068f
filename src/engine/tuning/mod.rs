//! The tuning lab: a load for the real ring, what its timings say, and the search for the best setting.

mod background;
mod figures;
mod load;
mod looped;
mod monitor;
pub mod remembered;
mod sweep;
mod timeline;
mod timing_cost;
pub mod trace;
mod verdict;

pub use background::{AutoTune, LoadChoice, RunningLoad};
pub use figures::{Figures, Reading};
pub use load::{Load, LoadWork};
pub use monitor::{HISTORY_S, Monitor, Point};
pub use sweep::{Setting, Sweep, Trial, count_streams};
pub use timeline::{Bar, Lane, Phase, Timeline};
pub use timing_cost::TimingCost;
pub use verdict::{Limit, Shares, Verdict};
