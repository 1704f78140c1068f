//! The tuning lab: loads, verdicts, traces, auto-tune and the `tune` command.

#[path = "../common/mod.rs"]
mod common;

mod command;
mod model_card;
mod monitor;
mod sweep;
mod timeline;
mod verdict;
