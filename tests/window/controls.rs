//! The controls, found by their labels and clicked.

use texscope::signal::settings::{Colormap, Plots, Reduce, Scale, Window as Taper};

use crate::common::signals::{mix, noise, recording, sine};
use crate::driver::Window;

fn tone() -> Window {
    Window::showing(recording("s16", 1, &mix(&sine(3000.0, 0.1, 96_000), &noise(1, 96_000, 1e-4))).0)
}

#[test]
fn the_analysis_controls_change_what_is_computed() {
    let mut window = tone();
    window.choose("Overlap", "50%");
    window.choose("FFT size", "4096");
    window.choose("Window", "Flat-top");
    let computed = window.cx().views().grid().unwrap().plan().subject.analysis;
    assert_eq!((computed.fft.get(), computed.hop_samples(), computed.window), (4096, 2048, Taper::Flattop));
    assert_eq!(window.cx().spectrum().unwrap().channels[0].mean.len(), 2049);
}

#[test]
fn the_display_controls_change_the_axes() {
    let mut window = tone();
    window.click("Log");
    window.click("Mean");
    window.choose("Colour map", "Viridis");
    window.type_into("Lowest level", "-90");
    let settings = window.cx().settings.clone();
    assert_eq!((settings.display.scale, settings.display.colormap), (Scale::Log, Colormap::Viridis));
    assert_eq!(settings.analysis.reduce, Reduce::Mean);
    assert_eq!(window.plot(Plots::Spectrogram).y, [20.0, 24000.0]);
    assert_eq!(window.plot(Plots::Spectrum).y, [-90.0, 0.0]);
}

#[test]
fn a_typed_value_has_the_checks_of_its_flag() {
    let mut window = tone();
    window.type_into("Band", "5k:1k");
    assert!(window.shows("the lower edge must come first"));
    assert_eq!(window.plot(Plots::Spectrogram).y, [0.0, 24000.0]);
    window.type_into("Band", "1k:5 kHz");
    assert!(!window.shows("the lower edge"));
    assert_eq!(window.plot(Plots::Spectrogram).y, [1000.0, 5000.0]);
}

#[test]
fn the_pointer_reads_out_time_frequency_and_level() {
    let mut window = tone();
    window.type_into("Band", "2.9k:3.1k");
    let tone = window.place(Plots::Spectrogram, 1.0, 3000.0);
    window.hover(tone);
    assert!(window.shows("1.000 s") && window.shows("3 kHz") && window.shows("-20.0 dBFS"));
}

#[test]
fn an_input_that_cannot_be_opened_is_named_and_the_old_one_stays() {
    let mut window = tone();
    window.click("Open");
    window.type_into("Path or name", "no such file.wav");
    assert!(window.shows("no such file.wav"));
    assert_eq!(window.plot(Plots::Waveform).x, [0.0, 2.0]);
}
