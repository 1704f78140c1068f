//! Averages and holds over every frame, and traces in files.

use std::sync::Arc;

use texscope::engine::instrument::Fold;
use texscope::engine::instrument::trace_file::{Drawn, load, load_microphone};
use texscope::engine::instrument::traces::{Held, Holds, Settings};
use texscope::signal::settings::{Analysis, Period, Reference, Trace, Units};

use super::common::program::Folder;
use super::common::reference::{assert_near, assert_powers_match, frame_power, hann};
use super::common::signals::{noise, recording, sine, write_wav};
use super::{SECOND, decibels, folded, recorded};

fn settings(fft: &str, time_constant_s: f64) -> Settings {
    let analysis = Analysis { fft: fft.parse().unwrap(), ..Analysis::default() };
    Settings { analysis, time_constant: Some(Period::clamped(time_constant_s)) }
}

fn trace(held: &Held, trace: Trace, channel: usize) -> Arc<[f32]> {
    held.traces.iter().find(|own| (own.0, own.1) == (trace, channel)).unwrap().2.clone()
}

#[test]
fn holds_and_averages_are_of_every_whole_frame_however_the_samples_come() {
    let (recording, exact) = recording("s16", 2, &noise(1, 2 * 6000, 0.1));
    let frames: Vec<_> =
        (32..=6000 - 32).step_by(16).map(|centre| frame_power(&exact[1], false, &hann(64), centre)).collect();
    let reduced = |first: f64, step: fn(f64, f64) -> f64| {
        Vec::from_iter((0..33).map(|bin| frames.iter().map(|own| own[bin]).fold(first, step)))
    };
    let mean = Vec::from_iter(reduced(0.0, |a, b| a + b).iter().map(|sum| sum / frames.len() as f64));
    let weights = Vec::from_iter((0..frames.len()).map(|frame| (16.0 * frame as f64 / 960.0).exp()));
    for live_step in [None, Some(7), Some(1001)] {
        let held = folded::<Holds>(&recording, settings("64", 0.02), live_step).shown();
        assert_eq!(held.frames, frames.len() as u64);
        assert_powers_match(&trace(&held, Trace::PeakHold, 1), &reduced(0.0, f64::max), "peak");
        assert_powers_match(&trace(&held, Trace::Average, 1), &mean, "mean");
        for (bin, least) in reduced(1.0, f64::min).into_iter().enumerate() {
            assert_near(f64::from(trace(&held, Trace::MinHold, 1)[bin]).sqrt(), least.sqrt(), 1e-7);
            let faded = frames.iter().zip(&weights).map(|(own, weight)| own[bin] * weight).sum::<f64>()
                / weights.iter().sum::<f64>();
            assert_near(decibels(trace(&held, Trace::Exponential, 1)[bin].into()), decibels(faded), 0.07);
        }
    }
}

#[test]
fn the_exponential_average_falls_by_4_34_db_in_each_time_constant() {
    let values = [sine(6000.0, 1.0, 20 * SECOND), vec![0.0; SECOND]].concat();
    let held = folded::<Holds>(&recorded("f32", 1, &values), settings("64", 0.25), None).shown();
    assert_near(decibels(trace(&held, Trace::Exponential, 0)[8].into()), -4.0 * 4.343, 0.07);
}

fn points(reference: &Reference, channel: usize) -> Vec<[f64; 2]> {
    reference.points(channel).unwrap().get().to_vec()
}

#[test]
fn a_saved_trace_loads_as_it_would_be_frozen() {
    let held =
        folded::<Holds>(&recorded("f32", 2, &noise(2, SECOND, 0.1)), settings("256", 1.0), None).shown();
    for unit in ["dBFS", "dBV/Hz", "dB SPL"] {
        let drawn =
            Drawn { bins: held.bins, unit: unit.into(), offset_db: 12.5, traces: held.traces.clone() };
        let folder = Folder::new();
        drawn.save(&folder.path("t.csv"), &[]).unwrap();
        let (loaded, frozen) =
            (load(&folder.path("t.csv"), &Units::default()).unwrap(), drawn.freeze().unwrap());
        assert_eq!((loaded.unit.as_str(), &loaded.channels), (unit, &frozen.channels));
        assert_near(
            points(&loaded, 1)[10][1],
            decibels(trace(&held, Trace::Average, 1)[10].into()) + 12.5,
            1e-4,
        );
    }
}

#[test]
fn the_spectrum_of_analyze_and_a_plain_table_load_too() {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "f32", 1, &sine(6000.0, 0.1, SECOND));
    folder.run("analyze in.wav --spectrum s.csv", 0);
    for (density, unit, db) in [(false, "dBFS", -20.0), (true, "dBFS/Hz", -23.01 - decibels(35.156))] {
        let loaded = load(&folder.path("s.csv"), &Units { density, ..Units::default() }).unwrap();
        assert_eq!((loaded.unit.as_str(), points(&loaded, 0)[256][0]), (unit, 6000.0));
        assert_near(points(&loaded, 0)[256][1], db, 0.01);
    }
    std::fs::write(folder.path("plain.csv"), "\u{feff}Freq (kHz);Level\r\n2;-30,5\r\n0,1;-40\r\n").unwrap();
    assert_eq!(
        points(&load(&folder.path("plain.csv"), &Units::default()).unwrap(), 5),
        [[100.0, -40.0], [2000.0, -30.5]]
    );
}

#[test]
fn a_microphones_file_is_read_as_its_maker_writes_it() {
    let folder = Folder::new();
    let read = |text: &str| {
        std::fs::write(folder.path("mic.txt"), text).unwrap();
        load_microphone(&folder.path("mic.txt"))
            .map(|own| own.response.get().to_vec())
            .map_err(|why| format!("{why:#}"))
    };
    for text in [
        "\"Sens Factor =-1.359dB, SERNO: 7001234\"\r\n10.054\t-4.3\r\n1000\t0\r\n20016.8\t1.25\r\n",
        "*1000Hz\t-37.5\n\n10.054\t-4.3\n1000\t0\n20016.8\t1.25\n",
        "* Freq(Hz) SPL(dB) Phase(degrees)\n10.054 -4.3 12.0\n1000 0 0\n20016.8 1.25 -3\n",
    ] {
        assert_eq!(read(text), Ok(vec![[10.054, -4.3], [1000.0, 0.0], [20016.8, 1.25]]), "{text}");
    }
    assert!(read("20,84.2\n1000,94\n").unwrap_err().contains("line 1"));
    assert!(read("nothing here").unwrap_err().contains("mic.txt"));
}
