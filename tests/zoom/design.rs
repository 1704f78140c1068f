//! The response of the filters, worked out from their taps.

use std::f64::consts::TAU;

use texscope::dsp::zoom::{ZoomFilter, design};

/// The gain in decibels for a tone this many cycles a sample from the centre.
fn gain_db(filters: &[ZoomFilter], mut cycles: f64) -> f64 {
    let mut gain = 1.0;
    for stage in filters.iter().flat_map(|filter| &filter.stages) {
        let offsets = -(stage.taps.len() as i32 / 2)..;
        let terms = stage
            .taps
            .iter()
            .zip(offsets)
            .map(|(&tap, n)| f64::from(tap) * (TAU * cycles * f64::from(n)).cos());
        gain *= terms.sum::<f64>();
        cycles = (cycles * stage.decimation as f64).fract();
    }
    20.0 * gain.abs().log10()
}

#[test]
fn any_span_is_flat_inside_and_has_no_alias_anywhere_in_the_output() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..200 {
        let rate_hz = [48e3, 44.1e3, 2.4e6, 1_234_567.8][case % 4];
        let span_hz = rate_hz / 10f64.powf(rng.f64().powi(2) * 9.0);
        let filters = design(rate_hz, true, 0.0, span_hz);
        let out_hz = rate_hz / filters.iter().map(|filter| filter.decimation() as f64).product::<f64>();
        let what = format!("{span_hz} of {rate_hz} Hz");
        assert!((1.0..=4.0).contains(&(out_hz / span_hz)), "{what} comes at {out_hz} Hz");
        assert!(filters.iter().all(|filter| filter.reach() <= 1 << 17), "{what}");
        for step in 0..=20 {
            let gain_db = gain_db(&filters, span_hz / 2.0 * f64::from(step) / 20.0 / rate_hz);
            assert!(gain_db.abs() < 0.001, "{what}: {gain_db} dB inside");
        }
        // The weak spots are just past the output's edge, and around each rate on the way down.
        let mut centres_hz = vec![rate_hz];
        for stage in filters.iter().flat_map(|filter| &filter.stages) {
            centres_hz.push(centres_hz[centres_hz.len() - 1] / stage.decimation as f64);
        }
        let around = |centre_hz| (-50..=50).map(move |step| centre_hz + out_hz * f64::from(step) / 100.0);
        for hz in
            centres_hz.into_iter().flat_map(around).filter(|&hz| out_hz < rate_hz && hz <= rate_hz / 2.0)
        {
            let gain_db = gain_db(&filters, hz / rate_hz);
            assert!(gain_db < -100.0, "{what}: {gain_db} dB at {hz} Hz");
        }
    }
}

#[test]
fn the_rate_is_a_whole_number_where_it_can_be() {
    for (rate_hz, span_hz, want_hz) in [(48e3, 100.0, 125.0), (44.1e3, 1000.0, 1260.0), (2.4e6, 12.5e3, 16e3)]
    {
        assert_eq!(rate_hz / design(rate_hz, true, 0.0, span_hz)[0].decimation() as f64, want_hz);
    }
}
