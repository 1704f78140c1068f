use std::f64::consts::{PI, TAU};
use std::time::{Duration, Instant};

use strum::IntoEnumIterator;
use texscope::signal::settings::InputOptions;
use texscope::source::generator::{Generator, Shape, Spec};
use texscope::source::{Purpose, Recording};

use crate::common::reference::assert_near;
use crate::common::signals::RATE;
use crate::{amplitude, db, values};

fn open(spec: &str) -> Generator {
    Generator::open(spec, &InputOptions::default(), Purpose::Command).unwrap()
}

fn generate(spec: &str, first: u64, samples: usize) -> Vec<f64> {
    values(&open(&format!("{spec},format=f64")), first, samples)
}

fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / b.len() as f64
}

#[test]
fn a_tone_is_exact_at_the_start_and_after_millennia() {
    for first in [0, 12_345, (1 << 59) + 77] {
        let (real, iq) = (generate("sine:997@0", first, 1000), generate("sine:-997@0,iq", first, 1000));
        for n in 0..1000 {
            let turns = (u128::from(first + n as u64) * 997 % 48000) as f64 / RATE;
            assert_near(real[n], (TAU * turns).sin(), 1e-12);
            assert_near(iq[2 * n], (TAU * turns).cos(), 1e-12);
            assert_near(iq[2 * n + 1], -(TAU * turns).sin(), 1e-12);
        }
    }
}

#[test]
fn every_shape_has_the_same_bits_however_it_is_read() {
    let mut rng = fastrand::Rng::with_seed(3);
    for shape in Shape::iter() {
        for options in ["channels=3", "format=cs24,rate=2.4M", "rate=100,format=s16_be"] {
            let generator = open(&format!("{shape}+white@-90,{options}"));
            let whole = values(&generator, 23_000, 3000);
            let width = whole.len() / 3000;
            let (first, len) = (rng.usize(..2000), rng.usize(1..1000));
            assert_eq!(values(&generator, 23_000 + first as u64, len), whole[first * width..][..len * width]);
            assert!(generator.warnings().is_empty(), "{shape}");
        }
    }
}

#[test]
fn tones_and_sidebands_have_their_levels() {
    let x = generate("tones:1k:5.5k@-12+sine:9e+3@-100dBFS+am:15k:300@-6", 0, 48000);
    for (hz, level) in [(1e3, -12.0), (5.5e3, -12.0), (9e3, -100.0), (15e3, -6.0), (15.3e3, -6.0 + db(0.25))]
    {
        assert_near(db(amplitude(&x, hz / RATE)), level, 1e-6);
    }
    // The first zero of the Bessel function J0 takes the carrier away.
    assert!(amplitude(&generate("fm:6k:1k:2404.8256@0", 0, 4800), 6e3 / RATE) < 1e-6);
}

#[test]
fn a_square_wave_has_odd_harmonics_and_no_aliases() {
    let x = generate("square:1103@0", 1 << 40, 48000);
    for harmonic in 1..60 {
        let (hz, odd) = (1103.0 * f64::from(harmonic), f64::from(harmonic % 2));
        if !(20.6e3..24e3).contains(&hz) {
            let want = if hz < 24e3 { odd * 4.0 / PI / f64::from(harmonic) } else { 0.0 };
            assert_near(amplitude(&x, hz / RATE), want, 1e-6);
        }
    }
}

#[test]
fn sweeps_follow_their_laws_and_start_again_with_no_click() {
    let linear = generate("sweep:100:10.1k:2@0", 96000 * 5, 96000);
    let log = generate("logsweep:100:10k:2@0", 96000 * 5, 96000);
    for n in (1000..95000).step_by(97) {
        let t = n as f64 / RATE;
        assert_near(linear[n], (TAU * (100.0 * t + 2500.0 * t * t)).sin(), 1e-9);
        assert_near(log[n], (TAU * 100.0 * (10f64.powf(t) - 1.0) / 10f64.ln()).sin(), 1e-9);
    }
    assert!([linear[0], linear[95999], log[0], log[95999]].iter().all(|end| end.abs() < 1e-5));
}

#[test]
fn impulses_and_bursts_come_when_they_are_due() {
    let x = generate("impulses:0.1:25ms@0", 0, 12000);
    let impulses: Vec<_> = x.iter().enumerate().filter(|(_, x)| **x != 0.0).collect();
    assert_eq!(impulses, [(1200, &1.0), (6000, &1.0), (10800, &1.0)]);
    let x = generate("bursts:6k:10ms:0.1:25ms@0,iq", 0, 12000);
    for (n, pair) in x.chunks(2).enumerate() {
        let (magnitude, age) = (pair[0].hypot(pair[1]), (n + 3600) % 4800);
        assert_eq!(magnitude > 0.0, age < 480, "{n}");
        assert_eq!(magnitude > 0.99999, (120..360).contains(&age), "{n}");
    }
}

#[test]
fn white_noise_is_gaussian_at_its_level_and_differs_by_channel_and_seed() {
    let x = generate("white@0,channels=2", 1 << 50, 1 << 19);
    assert_near(mean_product(&x, &x), 1.0, 0.005);
    assert_near(x.iter().map(|x| x.powi(4)).sum::<f64>() / x.len() as f64, 3.0, 0.03);
    for lag in [1, 2, 4, 256, 512] {
        assert_near(mean_product(&x, &x[lag..]), 0.0, 0.005);
    }
    assert_near(mean_product(&x, &generate("white@0,channels=2,seed=1", 1 << 50, 1 << 19)), 0.0, 0.005);
    let iq = generate("white@0,iq", 0, 1 << 19);
    assert_near(2.0 * mean_product(&iq, &iq), 1.0, 0.005);
}

#[test]
fn pink_noise_has_the_same_power_in_every_octave() {
    let mut x = generate("pink@0", 0, 1 << 21);
    assert_near(mean_product(&x, &x), 1.0, 0.05);
    let fft = realfft::RealFftPlanner::new().plan_fft_forward(x.len());
    let mut bins = fft.make_output_vec();
    fft.process(&mut x, &mut bins).unwrap();
    let octave = |bit: usize| bins[1 << bit..2 << bit].iter().map(|bin| bin.norm_sqr()).sum::<f64>().sqrt();
    for bit in 10..19 {
        assert_near(db(octave(bit) / octave(19)), 0.0, 0.3);
    }
}

#[test]
fn pink_noise_never_has_an_echo() {
    const PIECE: usize = 1 << 15;
    let mut planner = realfft::RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(PIECE), planner.plan_fft_inverse(PIECE));
    let (mut bins, mut correlation) = (forward.make_output_vec(), inverse.make_output_vec());
    for piece in generate("pink@0", 0, 100 * PIECE).chunks(PIECE) {
        forward.process(&mut piece.to_vec(), &mut bins).unwrap();
        // Weighted by frequency it is white, and so correlates with itself only at a lag of 0.
        bins.iter_mut().zip(0..).for_each(|(bin, index)| *bin = (bin.norm_sqr() * f64::from(index)).into());
        inverse.process(&mut bins, &mut correlation).unwrap();
        let strongest = correlation[1..PIECE / 2].iter().fold(0.0, |most, value| value.abs().max(most));
        assert!(strongest < 0.06 * correlation[0], "{}", strongest / correlation[0]);
    }
}

#[test]
fn flags_override_the_spec_and_a_spec_survives_being_written() {
    let text = "sine:440@-6+pink,rate=96000,format=s24,channels=2,iq,center=100000000,seed=7";
    assert_eq!(text.parse::<Spec>().unwrap().to_string(), text);
    let options = InputOptions { rate_hz: Some(8000.0), ..Default::default() };
    let generator = Generator::open(text, &options, Purpose::Command).unwrap();
    let info = generator.info();
    assert_eq!((info.rate_hz, info.center_hz, info.layout.channels), (8000.0, Some(100e6), 2));
    assert_eq!(info.layout.format.to_string(), "cs24");
    assert!(open("sine@0+white,format=s16").warnings()[0].contains("clips"));
}

#[test]
fn a_bad_spec_names_the_part_that_is_wrong() {
    for (spec, wanted) in [
        ("sine+saw:1k", "in \"saw:1k\", there is no such signal"),
        ("", "no such signal"),
        ("sine:fast", "the frequency \"fast\" is not"),
        ("sine:1k:2k", "the form is sine:FREQUENCY@LEVEL"),
        ("white+sine@loud", "the level \"loud\""),
        ("sine:30k", "30 kHz is outside this rate's 0 Hz to 24 kHz"),
        ("logsweep:0:1k", "can't touch or cross 0 Hz"),
        ("bursts:1k:2:1", "the length is more than the period"),
        ("impulses:0", "shorter than a sample"),
        ("sine,rate=0", "in \"rate=0\""),
        ("sine,colour=red", "in \"colour=red\", there is no such option"),
    ] {
        let error = Generator::open(spec, &InputOptions::default(), Purpose::Command).err().unwrap();
        let error = format!("{error:#}");
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn no_numbers_make_it_panic_or_give_what_is_not_finite() {
    let numbers = ["0", "-0", "1e-300", "1e-9", "0.0001", "1", "-1", "500", "24k", "-24k", "1e18", "1e300"];
    let (mut rng, shapes) = (fastrand::Rng::with_seed(4), Shape::iter().collect::<Vec<_>>());
    for _ in 0..4000 {
        let shape = rng.choice(&shapes).unwrap();
        let values: String =
            shape.parameters().iter().map(|_| format!(":{}", rng.choice(numbers).unwrap())).collect();
        let options = rng.choice(["", ",iq", ",rate=1e12", ",rate=0.001,iq"]).unwrap();
        let spec = format!("{shape}{values},format=f64{options}");
        if let Ok(generator) = Generator::open(&spec, &InputOptions::default(), Purpose::Command) {
            let mut bytes = vec![0u8; 9600];
            generator.read_at(rng.u64(..1 << 60) >> rng.u32(..60), &mut bytes).unwrap();
            assert!(bytes.as_chunks().0.iter().all(|value| f64::from_le_bytes(*value).abs() < 2.0), "{spec}");
        }
    }
}

#[test]
fn only_the_window_gets_it_at_the_pace_of_the_clock() {
    assert!(!open("demo").extent().is_growing());
    let started = Instant::now();
    let paced = Generator::open("demo", &InputOptions::default(), Purpose::Window).unwrap();
    paced.wait(4801, Duration::from_secs(20));
    assert!(
        (4800..=(started.elapsed().as_secs_f64() * RATE) as u64 + 48).contains(&paced.extent().samples.end)
    );
}
