//! `gen:demo`: something for every plot to show, from a loud sweep down to clicks that other analysers miss.

use super::spec::{DEFAULT_LEVEL_DBFS, DEFAULT_RATE_HZ, Shape, Signal, Unit};

/// At the default rate and level. The picture repeats every ten seconds.
const SCENE: [(Shape, &[f64], f64); 13] = [
    (Shape::LogSweep, &[200.0, 22e3, 10.0], -15.0),
    (Shape::Sweep, &[21e3, 3e3, 5.0], -52.0),
    (Shape::Sine, &[1000.0], -20.0),
    (Shape::Sine, &[2000.0], -56.0),
    (Shape::Sine, &[3000.0], -44.0),
    (Shape::Sine, &[5000.0], -68.0),
    (Shape::Fm, &[14e3, 0.4, 2200.0], -36.0),
    (Shape::Bursts, &[8000.0, 0.25, 2.5, 0.6], -22.0),
    (Shape::Bursts, &[9000.0, 0.08, 2.5, 1.0], -26.0),
    (Shape::Bursts, &[10e3, 0.02, 2.5, 1.25], -26.0),
    (Shape::Bursts, &[19e3, 0.002, 5.0, 2.3], -15.0),
    (Shape::Impulses, &[10.0, 4.4], -11.0),
    (Shape::Pink, &[], -66.0),
];

/// The scene with its frequencies scaled to the rate. As IQ, every other signal lies below the centre.
pub fn signals(level_dbfs: f64, rate_hz: f64, iq: bool) -> Vec<Signal> {
    let scaled = |(index, (shape, values, level)): (usize, (Shape, &[f64], f64))| {
        let mut signal = Signal::new(shape, values, level + level_dbfs - DEFAULT_LEVEL_DBFS);
        let side = if iq && index % 2 == 1 { -1.0 } else { 1.0 };
        for (parameter, value) in signal.parameters().zip(&mut signal.values) {
            match parameter.unit {
                Unit::Hz if parameter.name == "modulation" => *value *= (rate_hz / DEFAULT_RATE_HZ).min(1.0),
                Unit::Hz => *value *= side * rate_hz / DEFAULT_RATE_HZ,
                Unit::Seconds => *value *= (DEFAULT_RATE_HZ / rate_hz).max(1.0),
            }
        }
        signal
    };
    SCENE.into_iter().enumerate().map(scaled).collect()
}
