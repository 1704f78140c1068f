//! Which work `auto` starts a card for.

use texscope::engine::analysis::transforms_of_columns;
use texscope::engine::events;
use texscope::engine::pass::{Pass, Stretch};
use texscope::pipeline::cores;
use texscope::signal::settings::{FramesPerColumn, Settings};
use texscope::source::{InMemory, Info};

use super::*;

/// With no card, the reason for the CPU shows that one was wanted.
fn wants_a_card(samples_per_core: f64, fft: usize, transforms: f64) -> bool {
    let info = common::signals::recording("s16", 1, &[0.0]).0.info().clone();
    let samples = samples_per_core as u64 * cores() as u64;
    let input =
        Stretch { recording: Arc::new(InMemory::noise(info, 64).repeated(samples)), span: 0..samples };
    let mut settings = Settings::default();
    settings.analysis.fft = FftSize::at_least(fft);
    let in_force = Pass::begin(input, &settings, transforms).unwrap().pipeline.in_force();
    in_force.backend == Backend::Cuda || in_force.fallback.is_some()
}

#[test]
fn only_work_that_outlasts_a_cards_start_waits_for_one() {
    assert!(!wants_a_card(1e8, 2048, 1.0));
    assert!(wants_a_card(1e9, 2048, 1.0));
    assert!(wants_a_card(1e8, 1 << 20, 1.0), "large frames cost more");
    assert!(wants_a_card(1e8, 2048, 4.0), "several jobs cost more");
    assert!(!wants_a_card(1e10, 2048, 0.0), "levels alone are as fast as they are read");
}

#[test]
fn columns_that_wait_for_the_file_system_count_for_less() {
    let [single, folded] = [1, 1 << 16].map(|frames| transforms_of_columns(FramesPerColumn::clamped(frames)));
    assert!(wants_a_card(2e8, 2048, folded));
    assert_eq!(wants_a_card(2e8, 2048, single), cores() == 1);
}

#[test]
fn events_gain_more_from_a_card_where_their_columns_are_few() {
    let layout = common::signals::recording("s16", 1, &[0.0]).0.info().layout;
    let [audio, radio] = [48e3, 20e6].map(|rate_hz| events::transforms(&Info::new("", layout, rate_hz)));
    assert!(audio < radio, "{audio} and {radio}");
}
