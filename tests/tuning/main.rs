//! The tuning lab: loads, verdicts, traces, auto-tune and the `tune` command.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/window.rs"]
#[allow(dead_code, reason = "each test program uses its own part")]
mod driver;

mod command;
mod model_card;
mod monitor;
mod panel;
mod sweep;
mod timeline;
mod verdict;
mod view;
