//! The zoom: its filters, the recording that it gives, and the commands that use it.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod design;
mod recording;
