//! Fresh noise passes and a planted change fails, take after take. `TAKES=200` runs more takes of each.

use std::f64::consts::TAU;

use texscope::dsp::compare::{Kind, Tolerance};
use texscope::engine::check::picture::{Difference, Plan};
use texscope::engine::pass::{Pass, Stretch};
use texscope::signal::settings::Settings;

use super::common::reference::assert_near;
use super::common::signals::{RATE, mix, noise, recording, sine};

/// A signal of a given length, whose noise and phase follow from a seed.
type Signal = fn(u64, usize) -> Vec<f64>;

const LENGTHS_S: [f64; 6] = [1.0, 3.0, 0.3, 10.0, 2.0, 0.1];
const SIGNALS: [(&str, Signal); 8] = [
    ("a tone", |seed, len| tone(seed, 1000.0, len)),
    ("white noise", |seed, len| noise(seed, len, 0.01)),
    ("a tone in noise", |seed, len| mix(&tone(seed, 997.0, len), &hiss(seed, len))),
    ("a rumble", |seed, len| mix(&resonant(seed, len, 0.0, 0.99999, 1e-4), &hiss(!seed, len))),
    ("a narrow band of noise", |seed, len| mix(&resonant(seed, len, 3000.0, 0.995, 1e-3), &hiss(!seed, len))),
    ("bursts of noise", |seed, len| mix(&bursts(seed, len), &hiss(!seed, len))),
    ("a sweep in noise", |seed, len| mix(&sweep(len), &hiss(seed, len))),
    ("many tones in noise", |seed, len| mix(&comb(len), &hiss(seed, len))),
];

fn takes(quick: u64) -> u64 {
    std::env::var("TAKES").map_or(quick, |takes| takes.parse().unwrap())
}

fn hiss(seed: u64, len: usize) -> Vec<f64> {
    noise(seed, len, 3e-4)
}

fn tone(seed: u64, hz: f64, len: usize) -> Vec<f64> {
    let phase = TAU * fastrand::Rng::with_seed(seed).f64();
    (0..len).map(|n| 0.1 * (TAU * hz / RATE * n as f64 + phase).cos()).collect()
}

/// Noise through one complex pole.
fn resonant(seed: u64, len: usize, hz: f64, radius: f64, rms: f64) -> Vec<f64> {
    let ((sin, cos), mut state) = ((TAU * hz / RATE).sin_cos(), (0.0, 0.0));
    let step = |x: f64| {
        state = (x + radius * (state.0 * cos - state.1 * sin), radius * (state.0 * sin + state.1 * cos));
        state.0
    };
    noise(seed, len + 5000, rms).into_iter().map(step).skip(5000).collect()
}

/// 5 ms of noise every 0.7 s.
fn bursts(seed: u64, len: usize) -> Vec<f64> {
    noise(seed, len, 0.1)
        .iter()
        .enumerate()
        .map(|(n, x)| if (n + 31_000) % 33_600 < 240 { *x } else { 0.0 })
        .collect()
}

fn sweep(len: usize) -> Vec<f64> {
    (0..len).map(|n| 0.1 * (TAU * 0.2 * (n * n) as f64 / len as f64).sin()).collect()
}

fn comb(len: usize) -> Vec<f64> {
    let period: Vec<f64> = (0..160)
        .map(|n| (1..70).map(|k| 0.01 * (TAU * f64::from(k * n + k * k) / 160.0).cos()).sum())
        .collect();
    period.into_iter().cycle().take(len).collect()
}

fn with_click(mut signal: Vec<f64>, at: usize) -> Vec<f64> {
    signal[at..].iter_mut().zip(sine(9000.0, 0.3, 96)).for_each(|(x, click)| *x += click);
    signal
}

fn louder(signal: &[f64], db: f64) -> Vec<f64> {
    signal.iter().map(|x| x * 10f64.powf(db / 20.0)).collect()
}

/// The golden levels go through their stored form.
fn differences_with(golden: &[f64], actual: &[f64], tolerance: Tolerance) -> Vec<Difference> {
    let settings = Settings::default();
    let [(plan, golden), (_, actual)] = [golden, actual].map(|values| {
        let input = Stretch { recording: recording("s16", 1, values).0, span: 0..values.len() as u64 };
        let pass = Pass::begin(input, &settings, 1.0).unwrap();
        let plan = Plan::new(&pass, &settings.analysis).unwrap();
        let takes = plan.measure(&pass.pipeline).unwrap();
        (plan, takes)
    });
    plan.compare(&plan.takes_in(&plan.chunk(&golden).unwrap()).unwrap(), &actual, tolerance)
}

fn differences(golden: &[f64], actual: &[f64]) -> Vec<Difference> {
    differences_with(golden, actual, Tolerance::default())
}

/// Runs `case` on pairs of takes of the named signals, and fails with all that it complains of.
fn for_takes(
    names: &[&str],
    shortest_s: f64,
    case: impl Fn(&mut fastrand::Rng, Vec<f64>, Vec<f64>) -> Result<(), String>,
) {
    let lengths: Vec<f64> = LENGTHS_S.into_iter().filter(|&seconds| seconds >= shortest_s).collect();
    let mut complaints = Vec::new();
    for (index, (name, signal)) in
        SIGNALS.iter().enumerate().filter(|(_, (name, _))| names.is_empty() || names.contains(name))
    {
        for take in 0..takes(2) {
            let (mut rng, seconds) =
                (fastrand::Rng::with_seed(take), lengths[(take as usize + index) % lengths.len()]);
            let [golden, actual] =
                [rng.u64(..), rng.u64(..)].map(|seed| signal(seed, (seconds * RATE) as usize));
            complaints.extend(
                case(&mut rng, golden, actual)
                    .err()
                    .map(|why| format!("{name}, {seconds} s, take {take}: {why}")),
            );
        }
    }
    assert!(complaints.is_empty(), "{} of the takes:\n{}", complaints.len(), complaints.join("\n"));
}

fn expect(found: &[Difference], is_it: impl Fn(&Difference) -> bool) -> Result<(), String> {
    found.iter().any(is_it).then_some(()).ok_or_else(|| format!("found {:.1?}", found.first()))
}

#[test]
fn fresh_noise_and_another_phase_pass() {
    for_takes(&[], 0.0, |_, golden, actual| {
        differences(&golden, &actual).first().map_or(Ok(()), |it| Err(format!("{it:.1?}")))
    });
}

#[test]
fn a_click_is_found_at_its_time_and_frequency() {
    for_takes(
        &["a tone", "white noise", "a tone in noise", "a rumble", "many tones in noise"],
        0.3,
        |rng, golden, actual| {
            let at = rng.usize(..golden.len() - 96);
            expect(&differences(&golden, &with_click(actual, at)), |it| {
                let is_there =
                    (it.time_s - at as f64 / RATE).abs() < 0.06 && (it.frequency_hz - 9000.0).abs() < 500.0;
                it.kind == Kind::Event && it.change_db > 0.0 && is_there
            })
        },
    );
}

#[test]
fn a_spur_is_found_at_its_frequency() {
    for_takes(
        &["a tone", "a tone in noise", "a rumble", "bursts of noise", "a sweep in noise"],
        1.0,
        |rng, golden, actual| {
            let hz = 4000.0 + 15_000.0 * rng.f64();
            let found = differences(&golden, &mix(&actual, &sine(hz, 0.001, golden.len())));
            expect(&found, |it| it.change_db > 0.0 && (it.frequency_hz - hz).abs() < 400.0)
        },
    );
}

#[test]
fn a_change_of_level_is_found_and_measured() {
    for_takes(&[], 1.0, |rng, golden, actual| {
        let db = if rng.bool() { 1.2 } else { -1.2 };
        expect(&differences(&golden, &louder(&actual, db)), |it| (it.change_db - db).abs() < 0.7)
    });
}

#[test]
fn a_louder_tone_over_the_same_noise_is_found_in_any_length() {
    for seconds in LENGTHS_S {
        let (len, tone) = ((seconds * RATE) as usize, sine(1000.0, 0.1, (seconds * RATE) as usize));
        let found = differences(&mix(&tone, &hiss(1, len)), &mix(&louder(&tone, 1.2), &hiss(2, len)));
        assert_eq!(found.len(), 1, "{seconds} s: {found:?}");
        assert_near(found[0].frequency_hz, 1000.0, 25.0);
        assert_near(found[0].change_db, 1.2, 0.05);
    }
}

/// The spur dithers the tone, whose rounding errors then spread over the whole band.
#[test]
fn a_spur_is_not_hidden_by_the_change_that_it_makes_to_the_floor() {
    let mut rng = fastrand::Rng::with_seed(12);
    let [golden, actual] = [rng.u64(..), rng.u64(..)].map(|seed| tone(seed, 1000.0, 48_000));
    let found = differences(&golden, &mix(&actual, &sine(4744.7, 0.001, 48_000)));
    assert_near(found[0].frequency_hz, 4744.7, 25.0);
    assert_near(found[0].actual_dbfs, -60.0, 1.5);
}

#[test]
fn a_click_on_the_first_or_last_samples_is_found() {
    let take = |seed| mix(&tone(seed, 997.0, 96_300), &hiss(seed, 96_300));
    for at in [0, 96_300 - 96] {
        let found = differences(&take(1), &with_click(take(2), at));
        assert_near(found.first().expect("the click").time_s, at as f64 / RATE, 0.05);
    }
}

#[test]
fn a_dropout_and_a_click_that_is_gone_are_found() {
    let mut actual = noise(2, 240_000, 0.01);
    actual[100_000..110_000].fill(0.0);
    let found = differences(&noise(1, 240_000, 0.01), &actual);
    assert!(found.iter().any(|it| it.change_db < -20.0 && (it.time_s - 2.19).abs() < 0.15), "{found:?}");
    let found = differences(&with_click(hiss(1, 96_000), 48_000), &hiss(2, 96_000));
    assert!(found[0].change_db < -20.0 && (found[0].time_s - 1.0).abs() < 0.05, "{found:?}");
}

#[test]
fn the_tolerance_can_be_widened_and_the_allowance_for_noise_withdrawn() {
    let (golden, fresh) = (noise(1, 96_000, 0.01), noise(2, 96_000, 0.01));
    assert!(differences_with(&golden, &louder(&fresh, 1.2), Tolerance { db: 3.0, noise: true }).is_empty());
    let exact = Tolerance { db: 0.0, noise: false };
    assert!(differences_with(&golden, &golden, exact).is_empty());
    assert!(!differences_with(&golden, &fresh, exact).is_empty());
}
