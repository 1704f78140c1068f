//! At every zoom, each pixel is the peak or mean of all frames and bins under it, and the waveform is an envelope.

use std::ops::Range;

use egui::{ColorImage, Key};
use texscope::signal::settings::{Colormap, Plots, Reduce};
use texscope::ui::PlotArea;

use crate::common::reference::{Complex, frame_power, hann};
use crate::common::signals::{RATE, mix, noise, recording, sine};
use crate::driver::Window;

const SAMPLES: u64 = 200_000;
const FFT: usize = 64;
const HOP: u64 = FFT as u64 / 4;

fn gray(image: &ColorImage, plot: &PlotArea, across: u32, up: u32) -> f64 {
    let [left, top, _, height] = plot.rect;
    image[((left + across) as usize, (top + height - 1 - up) as usize)].r().into()
}

/// The samples under a pixel: those that begin in it, or else the one that covers its middle.
fn samples_under(span: &Range<u64>, across: u32, width: u32) -> Range<u64> {
    let (len, across, width) = (span.end - span.start, u64::from(across), u64::from(width));
    if len >= width {
        span.start + (across * len).div_ceil(width)..span.start + ((across + 1) * len).div_ceil(width)
    } else {
        let sample = span.start + (2 * across + 1) * len / (2 * width);
        sample..sample + 1
    }
}

fn noisy_window() -> (Window, Vec<Complex>) {
    let (recording, mut exact) = recording("s16", 1, &noise(5, SAMPLES as usize, 0.01));
    let mut window = Window::showing(recording);
    let settings = &mut window.cx().settings;
    (settings.analysis.fft, settings.display.colormap) = (FFT.to_string().parse().unwrap(), Colormap::Gray);
    (window, exact.remove(0))
}

#[test]
fn every_pixel_is_the_peak_or_mean_of_the_frames_under_it_at_every_zoom() {
    let (mut window, exact) = noisy_window();
    let frames: Vec<_> = (0..=SAMPLES / HOP)
        .map(|frame| frame_power(&exact, false, &hann(FFT), (frame * HOP) as usize))
        .collect();
    for span in [0..SAMPLES, 70_001..130_000, 150_000..170_003, 199_000..SAMPLES, 12_345..12_456] {
        for reduce in [Reduce::Peak, Reduce::Mean] {
            window.cx().nav.show(span.clone());
            window.cx().settings.analysis.reduce = reduce;
            window.settle();
            let (image, plot) = (window.pixels(), window.plot(Plots::Spectrogram));
            let [_, _, width, height] = plot.rect;
            for across in 0..width {
                let samples = samples_under(&span, across, width);
                let end = if samples.end == SAMPLES { SAMPLES + 1 } else { samples.end };
                let mut under = samples.start.div_ceil(HOP)..end.div_ceil(HOP);
                if span.end - span.start < HOP * u64::from(width) {
                    let nearest = (samples.start + samples.end - 1 + HOP) / (2 * HOP);
                    under = nearest..nearest + 1;
                }
                for bin in [1, 7, 16, 31] {
                    let powers = under.clone().map(|frame| frames[frame as usize][bin]);
                    let power = match reduce {
                        Reduce::Peak => powers.fold(0.0, f64::max),
                        Reduce::Mean => powers.sum::<f64>() / under.clone().count() as f64,
                    };
                    let want = 255.0 * (1.0 + 10.0 * power.log10() / 120.0).max(0.0);
                    let got = gray(&image, &plot, across, bin as u32 * height / 32);
                    assert!(
                        (got - want).abs() <= 0.6,
                        "{span:?} {reduce} pixel {across} bin {bin}: {got}, not {want}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_waveform_holds_the_extremes_of_each_pixel_also_after_panning() {
    let (mut window, exact) = noisy_window();
    for key in [Key::F, Key::Plus, Key::ArrowRight, Key::Plus, Key::Plus, Key::ArrowLeft, Key::End, Key::Home]
    {
        window.press(key);
        let span = window.cx().nav.span();
        let grid = window.cx().views().grid().unwrap();
        let (columns, mut next) = (grid.plan().columns, span.start);
        for (index, column) in grid.columns(columns.touching(&span)) {
            let samples = columns.samples(&(index..index + 1));
            assert_eq!(std::mem::replace(&mut next, samples.end), samples.start);
            let values =
                || exact[samples.start as usize..samples.end as usize].iter().map(|value| value.0 as f32);
            let want = (values().fold(1.0, f32::min), values().fold(-1.0, f32::max));
            assert_eq!((column.levels[0].min[0], column.levels[0].max[0]), want);
        }
        assert!(next >= span.end);
    }
}

#[test]
fn a_tone_and_a_click_keep_their_levels_however_many_bins_and_frames_share_a_pixel() {
    let mut values = sine(RATE / 8.0, 0.1, 3_000_000);
    let burst = mix(&values[1_234_567..][..96], &sine(15e3, 0.5, 96));
    values[1_234_567..][..96].copy_from_slice(&burst);
    let mut window = Window::showing(recording("f32", 1, &values).0);
    window.cx().settings.display.colormap = Colormap::Gray;
    for fft in [1024, 65536] {
        window.cx().settings.analysis.fft = fft.to_string().parse().unwrap();
        window.settle();
        let (image, plot) = (window.pixels(), window.plot(Plots::Spectrogram));
        let [_, _, width, height] = plot.rect;
        let loudest_db = |across: Range<u32>, up: Range<u32>| {
            let pixels = itertools::iproduct!(across, up).map(|(across, up)| gray(&image, &plot, across, up));
            pixels.fold(0.0, f64::max) / 255.0 * 120.0 - 120.0
        };
        assert!((loudest_db(100..101, 0..height) + 20.0).abs() < 0.3, "{fft}");
        // The burst's 96 samples pass under the top of the window, whose sum is half its length.
        let want_db = 20.0 * (0.5 * 96.0 / (f64::from(fft) / 2.0)).log10();
        let got_db = loudest_db(width / 3..width / 2, height / 2..height);
        assert!((want_db - 1.6..want_db + 0.3).contains(&got_db), "{fft}: {got_db}, not {want_db}");
    }
}
