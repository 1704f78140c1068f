use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use texscope::signal::settings::InputOptions;
use texscope::source::{ENDLESS, Growth, LinkState, Purpose, Recording, audio};

use crate::common::program::Folder;
use crate::common::reference::assert_near;
use crate::common::signals::RATE;
use crate::sound_server::{Server, TONE_HZ, TRIES_FOR_UNBROKEN_SOUND, isolated};
use crate::{amplitude, until, values, worst_click};

fn grow_by(recording: &dyn Recording, samples: u64) {
    let end = recording.extent().samples.end + samples;
    until("samples arrive", || recording.extent().samples.end >= end);
}

fn open(name: &str, purpose: Purpose) -> Arc<dyn Recording> {
    let recording = audio::open(name, &InputOptions::default(), purpose).unwrap();
    grow_by(&*recording, 4800);
    recording
}

/// Waits for the link to go down, and returns the cause.
fn fault_of(recording: &dyn Recording) -> String {
    until("the fault is noticed", || matches!(recording.link().unwrap().state(), LinkState::Down(_)));
    format!("{:?}", recording.link().unwrap().state())
}

#[test]
fn a_tone_arrives_at_its_level_with_no_click() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let server = Server::start();
        let _tone = server.play_tone();
        let recording = open("t.monitor", Purpose::Window);
        grow_by(&*recording, 96000);
        let info = recording.info();
        assert_eq!(
            (info.rate_hz, info.layout.channels, info.layout.format.to_string()),
            (RATE, 2, "f32".into())
        );
        let left: Vec<f64> = values(&*recording, 0, 96000).into_iter().step_by(2).collect();
        assert_near(amplitude(&left, TONE_HZ / RATE), 0.5, 1e-6);
        assert!(worst_click(&left, &[TONE_HZ]) < 1e-6);
        assert_eq!(recording.gaps(0..ENDLESS), []);
    });
}

#[test]
fn a_server_that_is_held_up_for_many_periods_loses_nothing() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let server = Server::start();
        let _tone = server.play_tone();
        let recording = open("t.monitor", Purpose::Window);
        server.signal(Signal::STOP);
        std::thread::sleep(Duration::from_millis(300));
        server.signal(Signal::CONT);
        grow_by(&*recording, 72000);
        assert_eq!(recording.gaps(0..ENDLESS), []);
        let left: Vec<f64> = values(&*recording, 0, 72000).into_iter().step_by(2).collect();
        assert!(worst_click(&left, &[TONE_HZ]) < 1e-6);
    });
}

#[test]
fn rate_channels_and_format_set_the_device() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let server = Server::start();
        let _tone = server.play_tone();
        let report =
            Folder::new().report("analyze audio:default --rate 16k --channels 1 --format s24 --duration 1");
        let input = &report["input"];
        assert_eq!((input["samples"].as_u64(), input["channels"].as_u64()), (Some(16000), Some(1)));
        assert_eq!((input["format"].as_str(), report["dropped_samples"].as_u64()), (Some("s24"), Some(0)));
        assert_near(report["channels"][0]["rms_dbfs"].as_f64().unwrap(), -9.03, 0.05);
        assert!(Folder::new().refusal("analyze audio:default").contains("--duration"));
        assert!(Folder::new().refusal("analyze audio:nothing --duration 1").contains("no such sound input"));
    });
}

#[test]
fn devices_are_listed_without_noise_and_without_being_opened() {
    isolated(1, || {
        let folder = Folder::new();
        let output = folder.run("devices", 0);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let report = folder.report("devices");
        assert_eq!(report["gpus"].as_array().unwrap().is_empty(), report["gpu_error"].is_string());
        let server = Server::start();
        let report = folder.report("devices");
        assert_eq!(report["audio_inputs"][0]["name"], "t.monitor");
        assert_eq!(report["audio_outputs"][0]["name"], "t");
        assert_eq!(audio::devices().unwrap().audio_inputs.len(), 1);
        assert_eq!(server.control("list short source-outputs"), "");
    });
}

#[test]
fn a_server_that_dies_is_noticed_and_reconnecting_leaves_a_gap_of_the_true_length() {
    isolated(1, || {
        let server = Server::start();
        let recording = open("t.monitor", Purpose::Window);
        let (link, started) = (recording.link().unwrap(), Instant::now());
        let at_start = recording.extent().samples.end;
        drop(server);
        assert!(fault_of(&*recording).contains("sound server has gone"));
        let kept = recording.extent().samples;
        link.reconnect();
        fault_of(&*recording);
        std::thread::sleep(Duration::from_secs(1));
        let _server = Server::start();
        link.reconnect();
        until("it is up again", || link.state() == LinkState::Up);
        assert_eq!(recording.gaps(kept.end..ENDLESS)[0].start, kept.end);
        grow_by(&*recording, 4800);
        assert_near(
            (recording.extent().samples.end - at_start) as f64 / RATE,
            started.elapsed().as_secs_f64(),
            0.8,
        );
        values(&*recording, 0, kept.end as usize);
    });
}

#[test]
fn a_frozen_server_hangs_nothing() {
    isolated(1, || {
        let server = Server::start();
        let (watched, commanded) = (open("t.monitor", Purpose::Window), open("t.monitor", Purpose::Command));
        server.signal(Signal::STOP);
        assert!(fault_of(&*watched).contains("stopped sending"));
        until("the command's input fails", || matches!(commanded.extent().growth, Growth::Failed(_)));
        drop((watched, commanded));
        assert!(Folder::new().report("devices")["audio_error"].is_string());
    });
}

#[test]
fn an_unplugged_device_is_not_quietly_swapped_for_another() {
    isolated(1, || {
        let server = Server::start();
        let module = server.control("load-module module-null-sink sink_name=usb norewinds=1");
        let recording = open("usb.monitor", Purpose::Window);
        server.control(&format!("unload-module {module}"));
        assert!(fault_of(&*recording).contains("device is gone"));
        until("no other input is left open", || server.control("list short source-outputs").is_empty());
    });
}

#[test]
fn samples_that_the_server_loses_in_silence_are_counted() {
    isolated(TRIES_FOR_UNBROKEN_SOUND, || {
        let server = Server::start();
        let recording = open("t.monitor", Purpose::Window);
        server.control("suspend-sink t 1");
        let suspended = Instant::now();
        std::thread::sleep(Duration::from_millis(500));
        server.control("suspend-sink t 0");
        let lost_s = suspended.elapsed().as_secs_f64();
        grow_by(&*recording, 72000);
        let counted: u64 = recording.gaps(0..ENDLESS).iter().map(|gap| gap.end - gap.start).sum();
        assert_near(counted as f64 / RATE, lost_s, 0.15);
    });
}

#[test]
fn a_command_finishes_its_outputs_when_the_server_dies() {
    isolated(1, || {
        let (server, folder) = (Server::start(), Folder::new());
        std::thread::scope(|scope| {
            let message =
                scope.spawn(|| folder.refusal("analyze audio:t.monitor --duration 600 --spectrum s.csv"));
            until("it captures", || !server.control("list short source-outputs").is_empty());
            std::thread::sleep(Duration::from_secs(1));
            drop(server);
            assert!(message.join().unwrap().contains("audio:t.monitor: the sound server has gone"));
        });
        assert_eq!(std::fs::read_to_string(folder.path("s.csv")).unwrap().lines().count(), 1 + 2 * 1025);
    });
}
