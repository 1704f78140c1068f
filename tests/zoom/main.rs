//! The zoom: its filters, the recording that it gives, and the commands that use it.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

mod command;
mod design;
mod recording;
mod window;
