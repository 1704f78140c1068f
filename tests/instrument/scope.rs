//! The trigger, the sweep and XY.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_3, PI, TAU};

use texscope::dsp::scope::Trigger;
use texscope::engine::instrument::Fold;
use texscope::engine::instrument::scope::{BEFORE, COLUMNS, Settings, State, Sweep, Sweeper};
use texscope::engine::instrument::xy::{self, Figure, Xy};
use texscope::signal::settings::{Edge, Period, Scope, Signed};

use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, sine};
use super::{SECOND, folded, interleaved, recorded, sampled};

fn swept(values: &[f64], scope: Scope, live_step: Option<u64>) -> Sweep {
    folded::<Sweeper>(&recorded("f32", 1, values), Settings { scope, channel: 0 }, live_step).shown()
}

#[track_caller]
fn trigger_s(sweep: &Sweep) -> f64 {
    let State::Triggered(time_s) = sweep.state else { panic!("{:?}", sweep.state) };
    time_s
}

#[test]
fn a_sine_stands_still_to_a_hundredth_of_a_sample() {
    for hz in [97.3, 997.0, 7001.7, 12_000.3, 15_013.0] {
        for (edge, phase) in [(Edge::Rising, -FRAC_PI_3), (Edge::Falling, FRAC_PI_3)] {
            let width = Some(Period::clamped(64.0 / RATE));
            let scope = Scope { level: Signed::clamped(0.25), edge, width, ..Scope::default() };
            for len in [9000, 9001, 9377] {
                let sweep = swept(&sine(hz, 0.5, len), scope.clone(), Some(1600));
                let cycles = hz * trigger_s(&sweep) - phase / TAU;
                assert_near((cycles - cycles.round()) / hz * RATE, 0.0, 0.01);
                for (column, [low, high]) in sweep.channels[0][0].iter().enumerate() {
                    let want = 0.5
                        * (phase + TAU * hz * sweep.width_s * (column as f64 / COLUMNS as f64 - BEFORE))
                            .cos();
                    assert!(
                        f64::from(*low) - 0.002 < want && want < f64::from(*high) + 0.002,
                        "{hz} Hz, column {column}"
                    );
                }
            }
        }
    }
}

#[test]
fn hold_off_keeps_the_trigger_on_the_first_pulse_of_each_group() {
    let values = sampled(SECOND, |time_s| {
        f64::from([100, 102, 104].contains(&((time_s * 1000.0 + 1e-6) as u32 % 200)))
    });
    for (hold_off_s, want_s) in [(0.0, 0.904), (0.01, 0.9)] {
        let scope = Scope {
            level: Signed::clamped(0.5),
            hold_off: hold_off_s.try_into().unwrap(),
            ..Scope::default()
        };
        assert_near(trigger_s(&swept(&values, scope, Some(1600))) * RATE, want_s * RATE - 0.5, 0.01);
    }
}

#[test]
fn a_single_shot_and_a_span_keep_the_first_trigger_and_show_a_click_of_one_sample() {
    let mut values = vec![0.0; 20 * SECOND];
    (values[600_000], values[700_000]) = (0.8, 0.9);
    let scope = Scope {
        level: Signed::clamped(0.4),
        width: Some(Period::clamped(1.0)),
        single: true,
        ..Scope::default()
    };
    for live_step in [None, Some(1600)] {
        let sweep = swept(&values, scope.clone(), live_step);
        assert_near(trigger_s(&sweep) * RATE, 599_999.4, 0.02);
        assert_eq!(sweep.channels[0][0].iter().map(|ends| ends[1]).fold(0.0, f32::max), 0.8);
    }
    assert_eq!(swept(&values[..SECOND], scope.clone(), Some(1600)).state, State::Waiting);
    assert_eq!(swept(&values[..SECOND], scope, None).state, State::FreeRunning);
}

#[test]
fn noise_on_a_slow_edge_triggers_once() {
    let mut trigger = Trigger::new(0.0, Edge::Rising, 0.02, 0);
    let values = mix(&sine(10.0, 0.5, SECOND), &noise(1, SECOND, 0.002));
    assert_eq!(
        values.iter().zip(0..).filter(|(value, sample)| trigger.fires(*sample, **value as f32)).count(),
        10
    );
}

fn xy(format: &str, channels: usize, values: &[f64]) -> Figure {
    folded::<Xy>(&recorded(format, channels, values), xy::Settings { channel: 0, top: 1.0 }, None).shown()
}

#[test]
fn the_correlation_of_two_sines_is_the_cosine_of_their_phase() {
    for phase in [0.0, FRAC_PI_3, FRAC_PI_2, PI] {
        let right = sampled(SECOND, |time_s| 0.5 * (TAU * 997.0 * time_s + phase).cos());
        let figure = xy("f32", 2, &interleaved(&[&sine(997.0, 0.5, SECOND), &right]));
        assert_near(figure.correlation.unwrap(), phase.cos(), 1e-6);
        let [upright, level] = [[0.5, 0.7], [0.7, 0.5]].map(|place| figure.shades.share_at(place) > 0.0);
        assert_eq!([upright, level], [phase == 0.0, phase == PI]);
    }
    let figure = xy("f32", 2, &interleaved(&[&sine(997.0, 0.8, SECOND), &[0.0; SECOND]]));
    assert_eq!(figure.correlation, Err("a channel is silent"));
    assert!(figure.shades.share_at([0.4, 0.6]) > 0.0, "the left channel leans to the left");
}

#[test]
fn a_constellation_has_i_across_and_q_up() {
    let shades = xy("cf32", 1, &[0.5, 0.5, 0.5, 0.5, -0.5, 0.5, 0.5, -0.5].repeat(100)).shades;
    assert_eq!(shades.shades.iter().filter(|shade| **shade > 0).count(), 3);
    for (place, share) in [([0.75, 0.75], 1.0), ([0.25, 0.75], 0.5), ([0.75, 0.25], 0.5)] {
        assert_near(shades.share_at(place), share, 0.02);
    }
}
