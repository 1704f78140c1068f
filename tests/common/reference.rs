//! The documented numbers, by plain sums in float64.

use std::f64::consts::TAU;

pub type Complex = (f64, f64);

pub fn hann(len: usize) -> Vec<f64> {
    (0..len).map(|n| 0.5 - 0.5 * (TAU * n as f64 / len as f64).cos()).collect()
}

/// The power of some bins of the frame centred on `centre`, with zeros outside `x`.
pub fn bins_power(x: &[Complex], iq: bool, window: &[f64], centre: usize, bins: &[usize]) -> Vec<f64> {
    let len = window.len();
    let roots: Vec<_> = (0..len).map(|n| (-TAU * n as f64 / len as f64).sin_cos()).collect();
    let gain: f64 = window.iter().sum();
    let power = |&bin: &usize| {
        let k = if iq { (bin + len / 2) % len } else { bin };
        let (mut re, mut im) = (0.0, 0.0);
        for (n, w) in window.iter().enumerate() {
            if let Some(&(i, q)) = (centre + n).checked_sub(len / 2).and_then(|at| x.get(at)) {
                let (sin, cos) = roots[(k * n) & (len - 1)];
                re += w * (i * cos - q * sin);
                im += w * (i * sin + q * cos);
            }
        }
        (re * re + im * im) / (gain * gain) * if iq || k == 0 || k == len / 2 { 1.0 } else { 4.0 }
    };
    bins.iter().map(power).collect()
}

/// The power of every bin of that frame.
pub fn frame_power(x: &[Complex], iq: bool, window: &[f64], centre: usize) -> Vec<f64> {
    let bins = if iq { window.len() } else { window.len() / 2 + 1 };
    bins_power(x, iq, window, centre, &(0..bins).collect::<Vec<_>>())
}

/// Within 0.001 dB, plus a floor 120 dB under the strongest bin.
#[track_caller]
pub fn assert_powers_match(got: &[f32], want: &[f64], what: &str) {
    assert_eq!(got.len(), want.len(), "{what}");
    let floor = 1e-6 * want.iter().fold(0.0f64, |most, power| most.max(*power)).sqrt();
    for (bin, (&got, want)) in got.iter().zip(want).enumerate() {
        let error = (f64::from(got).sqrt() - want.sqrt()).abs();
        assert!(error <= 1.2e-4 * want.sqrt() + floor, "{what}: bin {bin} is {got:e}, not {want:e}");
    }
}

#[track_caller]
pub fn assert_near(got: f64, want: f64, slack: f64) {
    assert!((got - want).abs() <= slack, "{got} is not within {slack} of {want}");
}
