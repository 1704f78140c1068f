//! `check`: golden pictures, masks and expectations.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code)]
mod driver;

mod golden;
mod limits;
mod tables;
mod takes;
mod window;
