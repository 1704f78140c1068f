//! `analyze`, through the command line.

#[path = "../common/mod.rs"]
mod common;

mod faults;
mod numbers;
