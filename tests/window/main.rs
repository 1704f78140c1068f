//! The window and its pictures.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

mod controls;
mod exactness;
mod faults;
mod gated;
mod monkey;
mod navigation;
mod overview;
mod pictures;
mod reach;
mod remembered;
mod sharing;
