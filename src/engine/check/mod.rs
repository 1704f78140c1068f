//! Pass or fail: against a golden picture, a mask, or limits on figures.

pub mod golden;
pub mod limits;
pub mod picture;
pub mod rule;
mod takes;
pub mod watch;
