//! Levels, spectrograms and spectra against the plain DFT.

use super::common::program::Folder;
use super::common::reference::{Complex, assert_near, assert_powers_match, frame_power, hann};
use super::common::signals::{RATE, mix, noise, sine, write_wav};

const FFT: usize = 64;
const BINS: usize = FFT / 2 + 1;

/// A folder with a stereo `in.wav`, and each channel's exact samples.
fn stereo(samples: usize) -> (Folder, [Vec<Complex>; 2]) {
    let folder = Folder::new();
    let exact = write_wav(&folder.path("in.wav"), "s16", 2, &noise(1, 2 * samples, 0.2));
    (folder, [0, 1].map(|channel| exact.chunks(2).map(|both| (both[channel], 0.0)).collect()))
}

fn frames(x: &[Complex], hop: usize) -> Vec<Vec<f64>> {
    (0..=x.len() / hop).map(|frame| frame_power(x, false, &hann(FFT), frame * hop)).collect()
}

fn reduced(frames: &[Vec<f64>], reduce: &str) -> Vec<f64> {
    let bin = |bin: usize| frames.iter().map(move |frame| frame[bin]);
    let mean = |index| bin(index).sum::<f64>() / frames.len() as f64;
    (0..BINS)
        .map(|index| if reduce == "peak" { bin(index).fold(0.0, f64::max) } else { mean(index) })
        .collect()
}

fn power(db: f64) -> f32 {
    10f64.powf(db / 10.0) as f32
}

/// The header's text, and the levels.
fn npy(folder: &Folder) -> (String, Vec<f32>) {
    let bytes = std::fs::read(folder.path("out.npy")).unwrap();
    assert!(bytes.starts_with(b"\x93NUMPY\x01\x00"));
    let (header, data) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert!(header.len().is_multiple_of(64) && header.ends_with(b"\n"));
    (String::from_utf8_lossy(&header[10..]).trim_end().into(), bytemuck::pod_collect_to_vec(data))
}

fn csv(folder: &Folder) -> Vec<Vec<f64>> {
    let text = std::fs::read_to_string(folder.path("out.csv")).unwrap();
    let rows = text.strip_prefix("channel,frequency_hz,mean_dbfs,peak_dbfs,density_dbfs_hz\n").unwrap();
    rows.lines().map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn columns_hold_every_frame_however_they_lie_across_blocks() {
    let (folder, x) = stereo(3000);
    let cases = [
        (1, "peak", 100),
        (3, "mean", 64),
        (7, "peak", 333),
        (50, "mean", 100),
        (50, "peak", 9999),
        (999, "mean", 70),
    ];
    for (per_column, reduce, block) in cases {
        let flags =
            format!("--frames-per-column {per_column} --reduce {reduce} --block-size {block} --streams 3");
        folder.run(&format!("analyze in.wav --fft {FFT} --hop 15 --spectrogram out.npy {flags}"), 0);
        let ((header, levels), columns) = (npy(&folder), 201usize.div_ceil(per_column));
        assert_eq!(
            header,
            format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({columns}, 2, {BINS})}}")
        );
        for (channel, x) in x.iter().enumerate() {
            for (column, frames) in frames(x, 15).chunks(per_column).enumerate() {
                let got: Vec<_> = levels[(2 * column + channel) * BINS..][..BINS]
                    .iter()
                    .map(|&db| power(db.into()))
                    .collect();
                assert_powers_match(&got, &reduced(frames, reduce), &flags);
            }
        }
    }
}

#[test]
fn a_span_is_the_whole_input() {
    let (folder, x) = stereo(3000);
    let report = folder
        .report(&format!("analyze in.wav --start 0.01 --duration 0.02 --fft {FFT} --spectrogram out.npy"));
    let span = &x[1][480..1440];
    let got: Vec<_> =
        npy(&folder).1.chunks(BINS).skip(1).step_by(2).flatten().map(|&db| power(db.into())).collect();
    assert_powers_match(&got, &frames(span, FFT / 4).concat(), "the span");
    let squares = || span.iter().map(|(x, _)| x * x);
    assert_eq!(report["input"]["samples"], 960);
    assert_near(
        report["channels"][1]["peak_dbfs"].as_f64().unwrap(),
        10.0 * squares().fold(0.0, f64::max).log10(),
        1e-4,
    );
    assert_near(
        report["channels"][1]["rms_dbfs"].as_f64().unwrap(),
        10.0 * (squares().sum::<f64>() / 960.0).log10(),
        1e-4,
    );
}

#[test]
fn the_spectrum_covers_the_whole_frames_or_all_if_none_is() {
    for (samples, covered) in [(1000, 2..61), (40, 0..3)] {
        let (folder, x) = stereo(samples);
        folder.run(
            &format!("analyze in.wav --fft {FFT} --block-size 100 --spectrum out.csv --spectrogram out.npy"),
            0,
        );
        let rows = csv(&folder);
        assert_eq!((rows.len(), &rows[BINS + 1][..2]), (2 * BINS, &[1.0, RATE / FFT as f64][..]));
        for (column, reduce) in [(2, "mean"), (3, "peak")] {
            let got: Vec<_> = rows[BINS..].iter().map(|row| power(row[column])).collect();
            assert_powers_match(&got, &reduced(&frames(&x[1], FFT / 4)[covered.clone()], reduce), reduce);
        }
    }
}

#[test]
fn under_any_window_a_sine_reads_its_level_and_the_density_adds_up_to_the_power() {
    let folder = Folder::new();
    write_wav(&folder.path("in.wav"), "f32", 1, &mix(&sine(6000.0, 1.0, 20_000), &noise(1, 20_000, 1e-4)));
    for window in
        ["hann", "hamming", "blackman", "blackman-harris", "nuttall", "flattop", "rect", "kaiser:8.6"]
    {
        folder.run(&format!("analyze in.wav --fft 256 --window {window} --spectrum out.csv"), 0);
        let rows = csv(&folder);
        assert_near(rows[32][2], 0.0, 0.001);
        assert_near(rows.iter().map(|row| f64::from(power(row[4])) * RATE / 256.0).sum(), 0.5, 0.001);
    }
}

#[test]
fn silence_reads_the_floor_and_values_that_are_no_numbers_are_counted() {
    let (folder, mut values) = (Folder::new(), vec![0.0; 5000]);
    (values[7], values[4000], values[4999]) = (f64::NAN, f64::INFINITY, 1e13);
    write_wav(&folder.path("in.wav"), "f32", 1, &values);
    let report = folder.report("analyze in.wav --spectrogram out.npy");
    assert_eq!(
        (&report["channels"][0]["peak_dbfs"], &report["channels"][0]["nonfinite"]),
        (&(-300.0).into(), &3.into())
    );
    assert!(report["warnings"][0].as_str().unwrap().contains("NaN"));
    assert!(npy(&folder).1.iter().all(|&db| db == -300.0));
}

#[test]
fn the_settings_in_force_are_reported_and_a_long_hop_warns() {
    let (folder, _) = stereo(10_000);
    let report = folder
        .report("analyze in.wav --backend cpu --streams 5 --block-size 1000 --hop 2000 --spectrum out.csv");
    let ran = &report["analysis"];
    assert!(
        ran["backend"] == "cpu" && ran["streams"] == 5 && ran["block_size"] == 1000 && ran["blocks"] == 10,
        "{ran}"
    );
    assert!(report["warnings"][0].as_str().unwrap().contains("--hop 2000"));
}
