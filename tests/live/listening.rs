//! What playback renders, with no device.

use std::sync::Arc;

use texscope::engine::play::{Demodulation, Listening, Performer, Rendered};
use texscope::signal::settings::{Band, InputOptions};
use texscope::source::generator::Generator;
use texscope::source::spool::{self, Keep};
use texscope::source::{Purpose, Recording};

use crate::common::reference::assert_near;
use crate::common::signals::{RATE, recording, sine, store};
use crate::{amplitude, db, worst_click};

fn generated(spec: &str) -> Arc<dyn Recording> {
    Arc::new(Generator::open(spec, &InputOptions::default(), Purpose::Command).unwrap())
}

/// Both ears, for so many samples or until there is no more.
fn hear(performer: &mut Performer, samples: usize) -> [Vec<f64>; 2] {
    let (mut sound, mut piece) = (Vec::new(), Vec::new());
    while sound.len() < samples
        && let Rendered::Sound { .. } =
            performer.render((samples - sound.len()).min(777), Some(&mut piece)).unwrap()
    {
        sound.extend_from_slice(&piece);
    }
    [sound.iter().map(|ears| ears.re.into()).collect(), sound.iter().map(|ears| ears.im.into()).collect()]
}

/// Half a second of the left ear, once it has settled.
fn steady(spec: &str, listening: Listening) -> Vec<f64> {
    hear(&mut Performer::new(generated(spec), 1 << 33, listening, RATE), 36000)[0].split_off(12000)
}

#[test]
fn a_recording_comes_out_as_it_is_each_channel_in_its_ear_and_ends() {
    let (left, right) = (sine(440.0, 0.5, 30000), sine(19000.0, 0.25, 30000));
    let both: Vec<f64> = itertools::interleave(left.clone(), right.clone()).collect();
    let stereo = recording("f32", 2, &both).0;
    let heard = hear(&mut Performer::new(stereo.clone(), 0, Listening::default(), RATE), usize::MAX);
    assert_eq!(heard[0].len(), 30000);
    let only_right = Listening { channel: Some(1), volume_db: -20.0, ..Listening::default() };
    let [quiet, _] = hear(&mut Performer::new(stereo, 0, only_right, RATE), usize::MAX);
    for n in 500..29500 {
        assert_near(heard[0][n], left[n], 2e-5);
        assert_near(heard[1][n], right[n], 2e-5);
        assert_near(quiet[n], 0.1 * right[n], 2e-5);
    }
    assert!(worst_click(&[&[0.0; 9], &heard[0][..], &[0.0; 9]].concat(), &[440.0]) < 1e-3);
}

#[test]
fn speed_moves_the_pitch_and_what_is_too_high_does_not_fold_back() {
    for (spec, speed, hz) in [
        ("sine:1k@-6,rate=44.1k", 1.0, 1000.0),
        ("sine:45k@-6,rate=384k", 1.0 / 16.0, 2812.5),
        ("tones:100:2.5k@-6", 16.0, 1600.0),
        ("tones:1k:40k@-6,rate=192k", 1.3, 1300.0),
    ] {
        let heard = steady(spec, Listening { speed, ..Listening::default() });
        assert_near(db(amplitude(&heard, hz / RATE)), -6.0, 0.01);
        assert!(worst_click(&heard, &[hz]) < 1e-4, "{spec}");
    }
}

#[test]
fn only_the_chosen_band_is_heard() {
    let band = Some(Band { low_hz: 1000.0, high_hz: 3000.0 });
    let heard = steady("tones:900:1k:3k:3.1k", Listening { band, ..Listening::default() });
    let levels = [900.0, 1000.0, 3000.0, 3100.0].map(|hz| db(amplitude(&heard, hz / RATE)) + 20.0);
    assert!(
        levels[0] < -90.0 && levels[1].abs() < 0.01 && levels[2].abs() < 0.01 && levels[3] < -90.0,
        "{levels:?}"
    );
    let bats = Listening { band: Some(Band { low_hz: 40e3, high_hz: 60e3 }), ..Listening::default() };
    assert!(!Performer::new(generated("white,rate=192k"), 0, bats, RATE).is_audible());
}

#[test]
fn a_station_is_heard_through_its_demodulator_beside_a_stronger_one() {
    for (station, demodulation, [low_hz, high_hz], hz) in [
        ("am:200k:700", Demodulation::Am, [195e3, 206e3], 700.0),
        ("fm:-200k:900:3k", Demodulation::Fm, [-207e3, -192e3], 900.0),
        ("fm:-200k:1k:75k", Demodulation::Fm, [-300e3, -100e3], 1000.0),
        ("sine:201.2k", Demodulation::Usb, [200e3, 203e3], 1200.0),
        ("sine:198.5k", Demodulation::Lsb, [197e3, 200e3], 1500.0),
    ] {
        let band = Some(Band { low_hz: 100e6 + low_hz, high_hz: 100e6 + high_hz });
        let spec = format!("{station}@-50+am:170k:2k@-10,iq,rate=1.024M,center=100M");
        let heard = steady(&spec, Listening { band, demodulation, ..Listening::default() });
        let rms = (heard.iter().map(|x| x * x).sum::<f64>() / heard.len() as f64).sqrt();
        let tone =
            (-8..=8).map(|off| amplitude(&heard, (hz + 0.25 * f64::from(off)) / RATE)).fold(0.0, f64::max);
        assert!((0.1..0.55).contains(&tone), "{station}: {tone}");
        assert_near(db(tone / 2f64.sqrt() / rms), 0.0, 0.05);
    }
}

#[test]
fn a_loop_repeats_exactly_and_stays_inside_its_selection() {
    let values = [sine(3000.0, 0.9, 5000), sine(441.0, 0.5, 4000), sine(3000.0, 0.9, 5000)].concat();
    let listening = Listening { repeat: Some(5200..8777), ..Listening::default() };
    let [heard, _] = hear(&mut Performer::new(recording("f32", 1, &values).0, 0, listening, RATE), 30000);
    assert!(heard[3577..] == heard[..30000 - 3577]);
    assert!(worst_click(&heard, &[441.0]) < 1e-3);
}

#[test]
fn no_run_of_seeks_loops_and_settings_clicks() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut listening = Listening::default();
    let mut performer =
        Performer::new(recording("f32", 1, &sine(441.0, 0.5, 200_000)).0, 0, listening.clone(), RATE);
    let mut heard = vec![0.0; 9];
    for _ in 0..300 {
        match rng.u8(..4) {
            0 => performer.seek(rng.u64(..100_000)),
            1 => listening.volume_db = -40.0 * rng.f64(),
            2 => {
                listening.repeat =
                    rng.bool().then(|| rng.u64(..100_000)).map(|start| start..start + rng.u64(1..3000))
            }
            _ => listening.band = rng.bool().then_some(Band { low_hz: 300.0, high_hz: 900.0 }),
        }
        performer.listen(listening.clone());
        heard.extend(&hear(&mut performer, rng.usize(1..1000))[0]);
    }
    performer.stop();
    heard.extend(hear(&mut performer, usize::MAX)[0].iter().chain(&[0.0; 9]));
    assert!(worst_click(&heard, &[441.0]) < 3e-3, "{}", worst_click(&heard, &[441.0]));
}

#[test]
fn a_recording_that_runs_dry_fades_out_and_goes_on_where_it_was() {
    let (bytes, _) = store("f32", &sine(441.0, 0.5, 96000));
    let (mut writer, spool) = spool::new(recording("f32", 1, &[]).0.info().clone(), Keep::Everything);
    let (mut performer, mut heard) = (Performer::new(spool, 0, Listening::default(), RATE), Vec::new());
    for piece in bytes.chunks(50_000) {
        writer.write(piece).unwrap();
        heard.extend(&hear(&mut performer, usize::MAX)[0]);
        assert_eq!(performer.render(1, None).unwrap(), Rendered::Starved);
    }
    writer.finish(Ok(()));
    heard.extend(&hear(&mut performer, usize::MAX)[0]);
    assert_eq!(heard.len(), 96000);
    assert!(worst_click(&heard, &[441.0]) < 1e-3);
}
