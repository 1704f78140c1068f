//! Which work `auto` starts a card for.

use texscope::engine::analysis::transforms_of_columns;
use texscope::engine::events;
use texscope::engine::pass::{Pass, Stretch};
use texscope::pipeline::cores;
use texscope::signal::settings::{Analysis, FramesPerColumn, Hop, Settings, Zoom};
use texscope::source::{InMemory, Info};

use super::*;

/// With no card, the reason for the CPU shows that one was wanted.
fn wants_a_card_for(values_per_core: f64, channels: usize, settings: &Settings, transforms: f64) -> bool {
    let info = common::signals::recording("s16", channels, &vec![0.0; channels]).0.info().clone();
    let samples = values_per_core as u64 * cores() as u64 / channels as u64;
    let input =
        Stretch { recording: Arc::new(InMemory::noise(info, 64).repeated(samples)), span: 0..samples };
    let in_force = Pass::begin(input, settings, transforms).unwrap().pipeline.in_force();
    in_force.backend == Backend::Cuda || in_force.fallback.is_some()
}

fn wants_a_card(samples_per_core: f64, fft: usize, transforms: f64) -> bool {
    let mut settings = Settings::default();
    settings.analysis.fft = FftSize::at_least(fft);
    wants_a_card_for(samples_per_core, 1, &settings, transforms)
}

/// The lengths are those that 16 cores and an H200 were timed on, either side of where the card becomes the faster.
#[test]
fn the_choice_changes_where_a_card_begins_to_pay() {
    let tenth = Some(Zoom { center_hz: 9e3, span_hz: 4800.0 });
    for (channels, fft, hop, zoom, lengths) in [
        (1, 2048, 512, None, [2e9, 4e9]),
        (1, 2048, 128, None, [5e8, 1e9]),
        (1, 1 << 20, 1 << 18, None, [5e8, 1e9]),
        (6, 2048, 512, None, [1.33e9, 2.67e9]),
        (1, 2048, 512, tenth, [1e9, 2e9]),
    ] {
        let mut settings = Settings::default();
        let (fft, hop) = (FftSize::at_least(fft), Some(Hop::clamped(hop)));
        settings.analysis = Analysis { fft, hop, zoom, ..settings.analysis };
        let choices = lengths.map(|values| wants_a_card_for(values / 16.0, channels, &settings, 1.0));
        assert_eq!(choices, [false, true], "{channels} channels, {:?}", settings.analysis);
    }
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
