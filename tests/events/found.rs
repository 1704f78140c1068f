//! What stands out is found, once, and where it is.

use std::f64::consts::TAU;
use std::sync::Arc;

use texscope::engine::events::Event;
use texscope::signal::Layout;
use texscope::signal::settings::{BlockSize, PipelineSettings, Streams};
use texscope::source::{InMemory, Info};

use crate::common::reference::assert_near;
use crate::common::signals;
use crate::{add_click, add_tone, background, events_of, events_with, samples, three_clicks};

/// Each event has the start, end and a frequency that are wanted.
#[track_caller]
fn assert_events(events: &[Event], wanted: &[[f64; 3]], tolerance_s: f64) {
    assert_eq!(events.len(), wanted.len(), "{events:?} for {wanted:?}");
    for (event, &[start_s, end_s, hz]) in events.iter().zip(wanted) {
        let is_on_time = (event.start_s - start_s).abs().max((event.end_s - end_s).abs()) <= tolerance_s;
        assert!(
            is_on_time && (event.band.low_hz..=event.band.high_hz).contains(&hz),
            "{event:?} for {start_s} s"
        );
    }
}

#[test]
fn clicks_are_timed_to_a_millisecond_and_have_their_own_level() {
    let (mut values, mut rng) = (background(100.0), fastrand::Rng::with_seed(2));
    let starts =
        (0..40).map(|index| 0.02 + 2.5 * f64::from(index) + 2.0 * rng.f64() * f64::from(index.min(1)));
    let mut wanted: Vec<_> = starts.map(|start_s| [start_s, start_s + 0.002, 0.0]).collect();
    wanted.push([99.98, 99.982, 0.0]);
    for [start_s, _, hz] in &mut wanted {
        *hz = 4000.0 + 16000.0 * rng.f64();
        add_click(&mut values, *start_s, *hz);
    }
    let events = events_of("s16", &values);
    assert_events(&events, &wanted, 0.001);
    for event in events {
        assert_near(event.peak_dbfs, -6.02, 0.3);
        assert!(event.band.high_hz - event.band.low_hz < 3000.0, "{event:?}");
    }
}

#[test]
fn one_wrong_sample_is_found_under_a_loud_tone() {
    let mut values = background(5.0);
    values[samples(3.0)] += 0.05;
    let events = events_of("s24", &values);
    assert_events(&events, &[[3.0, 3.0, 12000.0]], 0.001);
    assert_near(events[0].peak_dbfs, -26.0, 1.0);
}

#[test]
fn a_dropout_shows_by_its_edges() {
    let mut values = background(20.0);
    values[samples(4.0)..samples(4.002)].fill(0.0);
    values[samples(9.0)..samples(9.5)].fill(0.0);
    let events = events_of("s16", &values);
    assert_events(&events, &[[4.0, 4.002, 2000.0], [9.0, 9.0, 2000.0], [9.5, 9.5, 2000.0]], 0.004);
}

#[test]
fn a_narrow_burst_under_the_noise_is_found() {
    let mut values = signals::noise(3, samples(30.0), 0.01);
    let wanted = [[5.0, 5.5, 3000.0], [12.0, 15.0, 7777.0], [20.0, 21.0, 15000.0]];
    for ([start_s, end_s, hz], amplitude) in wanted.into_iter().zip([0.003, 0.003, 0.007]) {
        add_tone(&mut values, start_s, end_s - start_s, hz, amplitude);
    }
    let events = events_of("s16", &values);
    assert_events(&events, &wanted, 0.1);
    assert!(events.iter().all(|event| event.band.high_hz - event.band.low_hz < 400.0), "{events:?}");
}

#[test]
fn a_burst_is_one_event_at_any_length_and_level() {
    for (seconds, amplitude) in itertools::iproduct!([0.05, 1.0, 7.0, 20.0], [0.012, 0.03, 0.8]) {
        let mut values = signals::noise(4, samples(3.0 * seconds + 4.0), 0.01);
        add_tone(&mut values, seconds + 1.0, seconds, 5000.0, amplitude);
        let events = events_of("s16", &values);
        assert_events(&events, &[[seconds + 1.0, 2.0 * seconds + 1.0, 5000.0]], 0.05);
        if amplitude > 0.5 {
            assert_near(events[0].peak_dbfs, -1.94, 1.0);
        }
    }
}

#[test]
fn a_burst_of_noise_is_one_event() {
    for rms in [0.025, 0.04, 0.3] {
        let mut values = signals::noise(5, samples(12.0), 0.01);
        values.splice(samples(4.0)..samples(6.0), signals::noise(6, samples(2.0), rms));
        assert_events(&events_of("s16", &values), &[[4.0, 6.0, 12000.0]], 0.03);
    }
}

#[test]
fn a_burst_in_digital_silence_is_one_event_with_all_its_harmonics() {
    for format in ["u8", "s16", "f32"] {
        let mut values = vec![0.0; samples(2.0)];
        [800.0, 2400.0, 9000.0].into_iter().for_each(|hz| add_tone(&mut values, 0.4, 1.1, hz, 0.2));
        assert_events(&events_of(format, &values), &[[0.4, 1.5, 2400.0]], 0.003);
    }
}

#[test]
fn radio_bursts_lie_on_the_displayed_axis_and_a_keyed_packet_is_one() {
    let (rate_hz, center_hz) = (2.4e6, 433.92e6);
    let mut values = signals::noise(7, 2 * 2_400_000, 0.03);
    let wanted = [[0.1, 0.1002, -800e3], [0.3, 0.55, 250e3], [0.4, 0.45, -300e3], [0.8, 0.861, 1e6]];
    for (index, [start_s, end_s, hz]) in wanted.into_iter().enumerate() {
        let is_on = |n: &usize| index < 3 || (n / 2400).is_multiple_of(4);
        for n in ((start_s * rate_hz) as usize..(end_s * rate_hz) as usize).filter(is_on) {
            let (sin, cos) = (TAU * hz * n as f64 / rate_hz).sin_cos();
            values[2 * n] += 0.2 * cos;
            values[2 * n + 1] += 0.2 * sin;
        }
    }
    let info = Info::new("radio", Layout { format: "cu8".parse().unwrap(), channels: 1 }, rate_hz);
    let info = Info { center_hz: Some(center_hz), ..info };
    let recording = Arc::new(InMemory::new(info, signals::store("cu8", &values).0));
    let events = events_with(PipelineSettings::default(), recording);
    assert_events(&events, &wanted.map(|[start_s, end_s, hz]| [start_s, end_s, center_hz + hz]), 0.0002);
    events.iter().for_each(|event| assert_near(event.peak_dbfs, -14.0, 1.5));
}

#[test]
fn channels_are_searched_apart_whatever_the_pipeline_does() {
    let mut other = background(10.0);
    add_click(&mut other, 3.0, 15000.0);
    let values: Vec<_> = itertools::interleave(three_clicks(), other).collect();
    let recording = signals::recording("s16", 2, &values).0;
    let events = events_with(PipelineSettings::default(), recording.clone());
    assert_eq!(events.iter().map(|event| event.channel).collect::<Vec<_>>(), [0, 1, 0, 0]);
    let (streams, block_size) = (Some(Streams::clamped(5)), Some(BlockSize::clamped(777)));
    assert_eq!(
        events_with(PipelineSettings { streams, block_size, ..Default::default() }, recording),
        events
    );
}

#[test]
fn a_long_search_finds_the_same_however_its_blocks_come() {
    // A sweep that outlasts what the search keeps in memory, among clicks and tones that only long frames show.
    let mut values = background(240.0);
    let sweep = (0..samples(130.0))
        .map(|n| n as f64 / signals::RATE)
        .map(|s| 0.01 * (TAU * (3000.0 + 70.0 * s) * s).sin());
    values[samples(50.0)..].iter_mut().zip(sweep).for_each(|(value, more)| *value += more);
    for start_s in (5..235).step_by(7).map(f64::from) {
        add_click(&mut values, start_s, 9000.0);
        add_tone(&mut values, start_s + 2.0, 1.0, 2000.0, 1e-4);
    }
    let recording = signals::recording("f32", 1, &values).0;
    let [small, usual, whole] = [20_000, 1 << 19, 1 << 24].map(|samples| {
        let block_size = Some(BlockSize::clamped(samples));
        events_with(PipelineSettings { block_size, ..Default::default() }, recording.clone())
    });
    assert!(usual.len() > 40, "{}", usual.len());
    assert_eq!(small, usual);
    assert_eq!(whole, usual);
}

#[test]
fn clicks_and_bursts_during_a_sweep_are_events_of_their_own() {
    let mut values = signals::noise(8, samples(14.0), 3e-4);
    for (n, value) in values[samples(2.0)..samples(12.0)].iter_mut().enumerate() {
        let seconds = n as f64 / signals::RATE;
        *value += 0.1 * (TAU * (500.0 + 1000.0 * seconds) * seconds).sin();
    }
    values[samples(4.0)] += 0.3;
    add_tone(&mut values, 6.0, 0.3, 17000.0, 0.02);
    add_click(&mut values, 10.0, 3000.0);
    let wanted = [[2.0, 12.0, 10000.0], [4.0, 4.0, 10000.0], [6.0, 6.3, 17000.0], [10.0, 10.002, 3000.0]];
    assert_events(&events_of("s16", &values), &wanted, 0.003);
}
