//! The Analysis and Display sections of the side panel.

use egui::{DragValue, Ui};
use strum::IntoEnumIterator;

use super::widgets::{self, choice, row, switch, title};
use super::{Part, Place, Tab, Workspace};
use crate::signal::settings::*;
use crate::signal::units::{FLOOR_DB, format_si};

/// The frames that cover each sample. With fewer than two, a short event could fall between frames.
const OVERLAPS: [usize; 5] = [2, 4, 8, 16, 32];
/// A Kaiser window with sidelobes near -90 dB.
const KAISER_BETA: f64 = 12.0;
const FIT_WIDTH: f32 = 32.0;

pub struct Setup;

impl Part for Setup {
    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place == Place::Side(Tab::Setup) {
            widgets::section(ui, "Analysis", true, |ui| analysis(ui, cx));
            // The Tuning view has no use for it, and needs the room for the pipeline's controls.
            if cx.settings.view.plots != crate::signal::settings::Plots::Tuning {
                widgets::section(ui, "Display", true, |ui| display(ui, cx));
            }
        }
    }
}

fn analysis(ui: &mut Ui, cx: &mut Workspace) {
    let rate_hz = cx.info().map(|info| info.rate_hz);
    let analysis = &mut cx.settings.analysis;
    let (old_fft, mut hop) = (analysis.fft.get(), analysis.hop_samples());
    let tip = "Samples in a frame. More part close frequencies; fewer part close events";
    let size_name = |fft: &FftSize| match rate_hz {
        Some(rate_hz) => format!(
            "{fft}  ({}, {})",
            format_si(rate_hz / fft.get() as f64, "Hz"),
            format_si(fft.get() as f64 / rate_hz, "s")
        ),
        None => fft.to_string(),
    };
    let mut changed = choice(ui, "FFT size", tip, &mut analysis.fft, FftSize::all(), size_name);
    let fft = analysis.fft.get();
    hop = (hop * fft / old_fft).max(1);

    let kaiser = if matches!(analysis.window, Window::Kaiser(_)) {
        analysis.window
    } else {
        Window::Kaiser(KAISER_BETA)
    };
    let tip = "The taper of a frame. Hann suits most; Blackman-Harris shows weak tones beside strong ones; \
               flat-top reads a level truest; rect has the narrowest peak and leaks most";
    choice(ui, "Window", tip, &mut analysis.window, Window::FIXED.into_iter().chain([kaiser]), window_name);
    if let Window::Kaiser(beta) = &mut analysis.window {
        let tip = "A higher value lowers the sidelobes and widens the peak";
        row(ui, "Kaiser β", tip, |ui| {
            ui.add(egui::Slider::new(beta, 0.0..=Window::MAX_KAISER_BETA).max_decimals(1))
        });
    }

    let tip = "How much frames overlap. More places events more finely, and takes more work";
    let hops = OVERLAPS.into_iter().filter(|frames| *frames <= fft).map(|frames| fft / frames);
    let overlap_name = |hop: &usize| {
        format!("{}%  (hop {hop})", (1000.0 - 1000.0 * *hop as f64 / fft as f64).round() / 10.0)
    };
    changed |= choice(ui, "Overlap", tip, &mut hop, hops, overlap_name);
    if changed {
        analysis.hop = (hop != fft / 4).then(|| Hop::clamped(hop));
    }
    let tip =
        "How the frames under a pixel are shown. Peak misses no click; mean brings out weak steady signals";
    switch(ui, "Pixels show", tip, &mut analysis.reduce, Reduce::iter(), title);
}

fn window_name(window: &Window) -> String {
    match window {
        Window::BlackmanHarris => "Blackman-Harris".into(),
        Window::Flattop => "Flat-top".into(),
        Window::Rect => "Rectangular".into(),
        Window::Kaiser(_) => "Kaiser".into(),
        other => title(other),
    }
}

fn display(ui: &mut Ui, cx: &mut Workspace) {
    let is_iq = cx.info().is_some_and(|info| info.layout.format.iq);
    let display = &mut cx.settings.display;
    if !is_iq {
        let tip = "Linear spaces harmonics evenly; log spaces octaves evenly; mel follows the ear";
        switch(ui, "Frequency", tip, &mut display.scale, Scale::iter(), title);
    }
    if levels(ui, &mut display.db_range) {
        super::plots::gestures::fit_levels(cx);
    }
    let display = &mut cx.settings.display;
    choice(
        ui,
        "Colour map",
        "The colours of the levels. Gray is linear in dB",
        &mut display.colormap,
        Colormap::iter(),
        title,
    );
    let mut gain_db = display.waveform_gain_db.get();
    let gain = DragValue::new(&mut gain_db).range(WaveformGain::RANGE).speed(0.3).prefix("+").suffix(" dB");
    row(ui, "Waveform", "How much the waveform is magnified. Loud parts then leave the plot", |ui| {
        ui.add_sized([ui.available_width(), ui.spacing().interact_size.y], gain)
    });
    display.waveform_gain_db = WaveformGain::clamped(gain_db);
    switch(
        ui,
        "Theme",
        "Dark suits a screen, and light a printed report",
        &mut display.theme,
        Theme::iter(),
        title,
    );

    let (sizes, tip) =
        ([75, 100, 125, 150, 200, 300].map(Bounded::clamped), "For a dense screen (Ctrl and + or -)");
    choice(ui, "Text size", tip, &mut cx.layout.text_percent, sizes, |percent| format!("{percent}%"));

    let shown = super::selection::band_text(cx.frequency_axis().band());
    let tip = "The frequencies in sight, as LOW:HIGH, such as 300:3.4k";
    if let Some(band) = widgets::typed_with(ui, "Band", tip, &shown, str::parse) {
        cx.settings.view.frequencies = Some(band);
    }
    channels(ui, cx);
}

/// Returns whether they are to be fitted to the signal.
fn levels(ui: &mut Ui, range: &mut DbRange) -> bool {
    let (DbRange { mut low_db, mut high_db }, mut fits) = (*range, false);
    let tip = "The levels at the ends of the colour bar and the spectrum. A narrow range shows more contrast; \
               Fit sets it from the signal (A)";
    row(ui, "Levels", tip, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let height = ui.spacing().interact_size.y;
        let size = [((ui.available_width() - FIT_WIDTH) / 2.0 - 2.0).floor(), height];
        let mut end = |name, db, within| {
            let value =
                DragValue::new(db).range(within).clamp_existing_to_range(false).speed(0.5).max_decimals(1);
            let value = value.custom_formatter(|db, _| ((10.0 * db).round() / 10.0).to_string());
            ui.add_sized(size, value.suffix(" dB").update_while_editing(false)).accessible_name(name)
        };
        let ends = end("Lowest level", &mut low_db, FLOOR_DB..=range.high_db - 1.0)
            | end("Highest level", &mut high_db, range.low_db + 1.0..=-FLOOR_DB);
        let fit =
            ui.add_sized([FIT_WIDTH, height], egui::Button::new("Fit")).accessible_name("Fit the levels");
        fits = fit.clicked();
        ends | fit
    });
    *range = DbRange::new(low_db, high_db).unwrap_or(*range);
    fits
}

fn channels(ui: &mut Ui, cx: &mut Workspace) {
    let (shown, Some(all @ 2..)) = (cx.channels(), cx.info().map(|info| info.layout.channels)) else {
        return;
    };
    let (mut first, mut count) = (shown.start, shown.len().max(1));
    row(
        ui,
        "Channels",
        "How many channels are in sight, and from which one on. They are numbered from 0, as in CSV and JSON",
        |ui| {
            let counted = ui
                .add(DragValue::new(&mut count).range(1..=all).speed(0.05))
                .accessible_name("Channels in sight");
            ui.weak(format!("of {all}, from"));
            let moved = ui
                .add(DragValue::new(&mut first).range(0..=all - count).speed(0.05))
                .accessible_name("First channel");
            if counted.changed() {
                cx.settings.view.channels = (count < all).then(|| Channels::clamped(count));
            }
            if moved.changed() {
                cx.settings.view.first_channel = (first > 0).then(|| ChannelNumber::clamped(first));
            }
            counted | moved
        },
    );
}
