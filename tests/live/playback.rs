//! Playback and `--play`, through a real sound server.

use std::time::{Duration, Instant};

use rustix::process::Signal;
use texscope::engine::play::{Listening, Playback};

use crate::common::program::Folder;
use crate::common::reference::assert_near;
use crate::common::signals::{RATE, recording, sine};
use crate::sound_server::{Server, TRIES_FOR_UNBROKEN_SOUND, isolated};
use crate::{amplitude, until, worst_click};

fn play(values: &[f64], from: u64, listening: Listening) -> Playback {
    Playback::start(recording("f32", 1, values).0, from, listening, "default").unwrap()
}

#[test]
fn the_right_tone_sounds_at_the_right_time_with_no_click() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let server = Server::start();
        let ear = server.listen();
        // A low tone for ten seconds, in which a high one swells for a moment at 5.5 s.
        let swell = |n: usize| (-((n as f64 - 264_000.0) / 1000.0).powi(2)).exp();
        let tones = sine(441.0, 0.3, 480_000).into_iter().zip(sine(2000.0, 0.4, 480_000));
        let values: Vec<f64> = tones.enumerate().map(|(n, (low, high))| low + high * swell(n)).collect();
        let playback = play(&values, 0, Listening::default());
        until("it plays", || playback.status().position > 12_000);
        playback.seek(240_000);
        until("the playhead is at the swell", || playback.status().position >= 264_000);
        let shown = Instant::now();
        playback.listen(Listening { repeat: Some(300_000..305_000), ..Listening::default() });
        until("it loops", || (300_000..305_000).contains(&playback.status().position));
        std::thread::sleep(Duration::from_millis(400));
        assert_eq!(playback.status().notice, None);
        drop(playback);

        let heard = ear.until_quiet();
        let high = heard.chunks_exact(240).map(|piece| amplitude(piece, 2000.0 / RATE));
        let (piece, level) = high.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert_near(level, 0.4, 0.02);
        let sounded = ear.time_of(240 * piece);
        assert!(sounded.max(shown) - sounded.min(shown) < Duration::from_millis(50), "{sounded:?} {shown:?}");
        assert_near(amplitude(&heard[240 * piece - 12_000..][..4800], 441.0 / RATE), 0.3, 1e-3);
        assert!(worst_click(&heard, &[441.0, 2000.0]) < 1e-3);
    });
}

#[test]
fn with_no_sound_card_the_playhead_still_runs_to_the_end() {
    isolated(1, || {
        let started = Instant::now();
        let playback = play(&[0.0; 96000], 48000, Listening { speed: 2.0, ..Listening::default() });
        until("it ends", || playback.status().has_ended);
        assert!(started.elapsed() >= Duration::from_millis(499));
        assert_eq!(playback.status().position, 96000);
        assert!(playback.status().notice.unwrap().starts_with("no sound"));
    });
}

#[test]
fn when_the_server_freezes_the_playhead_goes_on_and_says_why() {
    isolated(1, || {
        let server = Server::start();
        let playback = play(&[0.0; 96000], 0, Listening::default());
        until("it plays", || playback.status().position > 0);
        server.signal(Signal::STOP);
        until("it ends", || playback.status().has_ended);
        assert!(playback.status().notice.unwrap().contains("stopped taking samples"));
    });
}

#[test]
fn a_loop_back_measures_the_generator_which_starts_quietly() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let (server, folder) = (Server::start(), Folder::new());
        let ear = server.listen();
        folder.report("analyze audio:t.monitor --duration 0.2");
        assert!(ear.heard().iter().all(|value| *value == 0.0), "nothing plays unasked");
        let report = folder.report("analyze audio:t.monitor --play gen:sine:1k@-6 --duration 0.5");
        assert_near(report["channels"][1]["rms_dbfs"].as_f64().unwrap(), -9.0103, 0.001);
        let heard = ear.until_quiet();
        let start = heard.iter().position(|value| *value != 0.0).unwrap();
        assert!(heard[start..][..4800].iter().all(|value| value.abs() < 0.13));
        assert!(worst_click(&heard, &[1000.0]) < 1e-3);
        assert!(
            folder.refusal("analyze audio:t.monitor --play gen:sine@3 --duration 1").contains("would clip")
        );
        assert!(
            folder
                .refusal("analyze audio:t.monitor --play gen:sine --play-to x --duration 1")
                .contains("\"x\"")
        );
    });
}
