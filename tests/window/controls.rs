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
fn the_levels_can_be_fitted_from_under_the_noise_to_over_the_tone() {
    let mut window = tone();
    window.click("Fit the levels");
    // Noise of -80 dBFS reads -105.3 dBFS in a bin of this transform, and the tone -20.
    assert_eq!(window.plot(Plots::Spectrum).y, [-120.0, -15.0]);
}

#[test]
fn channels_are_drawn_apart_under_the_numbers_that_commands_give_them() {
    let frames = sine(3000.0, 0.5, 48_000).into_iter().flat_map(|value| [0.0, 0.0, value]);
    let mut window = Window::showing(recording("s16", 3, &Vec::from_iter(frames)).0);
    window.type_into("Channels in sight", "1");
    window.type_into("First channel", "2");
    assert_eq!(
        (window.plot(Plots::Spectrogram).channel, window.cx().channel_name(2)),
        (2, "Channel 2".into())
    );
    assert_eq!(window.cx().spectrum().unwrap().channels[0].levels.max[0], 0.5);
}

#[test]
fn a_dropped_file_opens() {
    #[derive(Debug)]
    struct Dropped(std::path::PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("a recording is read by its path".into())
        }
    }
    let (folder, mut window) = (crate::common::program::Folder::new(), tone());
    crate::common::signals::write_wav(&folder.path("a.wav"), "s16", 1, &sine(440.0, 0.5, 24_000));
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.path("a.wav"))));
    window.settle();
    assert_eq!(window.plot(Plots::Waveform).x, [0.0, 0.5]);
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
