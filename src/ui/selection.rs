//! The selection: its readout, its typed edges, and what can be done with it.

use egui::{Align2, Button, Key, Modifiers, Ui, vec2};

use super::plots::gestures;
use super::theme::Colors;
use super::widgets::{self, fact, typed_with};
use super::{Part, Place, Plot, Selection, Tab, Workspace};
use crate::engine::band_level::{BandLevel, Question};
use crate::signal::clock::{format_time, parse_time};
use crate::signal::settings::{Band, Plots, Seconds};
use crate::signal::units::{format_hz, format_si};

#[derive(Default)]
pub struct Selecting {
    band_level: BandLevel,
}

impl Part for Selecting {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::COMMAND, Key::A, "Select all that is in sight") {
            select_view(cx);
        }
        if cx.key(Modifiers::NONE, Key::Z, "Zoom to the selection") {
            zoom_to_selection(cx);
        }
        if cx.key(Modifiers::NONE, Key::Escape, "Clear the selection") {
            cx.selection = None;
        }
        match cx.recording().zip(short_band(cx)) {
            Some((recording, question)) => self.band_level.follow(&recording, question, cx.session.wake()),
            None => self.band_level = BandLevel::default(),
        }
    }

    fn is_working(&self) -> bool {
        self.band_level.is_working()
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::Side(Tab::Marks) => {
                let rms_dbfs = self.rms_dbfs(cx);
                widgets::section(ui, "Selection", true, |ui| section(ui, cx, rms_dbfs));
            }
            Place::PlotMenu => {
                let has_selection = cx.selection.is_some();
                let mut item = |is_enabled, name, keys| {
                    ui.add_enabled(is_enabled, Button::new(name).shortcut_text(keys)).clicked()
                };
                if item(true, "Fit the whole recording", "F") {
                    gestures::fit(cx);
                }
                if item(true, "Select all in sight", "Ctrl+A") {
                    select_view(cx);
                }
                if item(has_selection, "Zoom to the selection", "Z") {
                    zoom_to_selection(cx);
                }
                if item(has_selection, "Clear the selection", "Escape") {
                    cx.selection = None;
                }
            }
            _ => {}
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        let kind =
            if cx.settings.view.plots == Plots::Waveform { Plots::Waveform } else { Plots::Spectrogram };
        let (Some(selection), Some(info)) = (&cx.selection, cx.info()) else { return };
        let area = plot.region(&selection.span, selection.band);
        if (plot.kind, plot.channel) != (kind, selection.channel) || !area.intersects(plot.rect) {
            return;
        }
        let mut fields = vec![duration(selection, info.rate_hz)];
        fields.extend(selection.band.map(width));
        fields.extend(self.rms_dbfs(cx).map(|db| format!("{db:.1} dBFS RMS")));
        plot.tag(
            ui,
            area.left_bottom() + vec2(0.0, 2.0),
            Align2::LEFT_TOP,
            fields.join("    "),
            Colors::of(ui).text,
        );
    }
}

impl Selecting {
    fn rms_dbfs(&self, cx: &Workspace) -> Option<f64> {
        if let Some(question) = short_band(cx) {
            return self.band_level.answer(cx.info()?, question);
        }
        let Selection { span, band, channel } = cx.selection.as_ref()?;
        cx.spectrum().filter(|spectrum| spectrum.span == *span)?.rms_dbfs(*channel, *band)
    }
}

/// The selection, if it has a band and is too short for its frames to tell its level.
fn short_band(cx: &Workspace) -> Option<Question> {
    let Selection { span, band, channel } = cx.selection.clone()?;
    Some(Question { channel, span, band: band?, fft: cx.settings.analysis.fft.get() })
        .filter(Question::is_short)
}

fn select_view(cx: &mut Workspace) {
    let (span, band) = (cx.nav.span(), cx.settings.view.frequencies.map(|_| cx.frequency_axis().band()));
    let selection =
        Selection { span: span.start..span.end.min(cx.nav.whole().end), band, channel: cx.channels().start };
    cx.selection = (cx.info().is_some() && !selection.span.is_empty()).then_some(selection);
}

fn zoom_to_selection(cx: &mut Workspace) {
    if let Some(Selection { span, band, .. }) = cx.selection.clone() {
        gestures::zoom_to(cx, Some(span), band);
    }
}

fn duration(selection: &Selection, rate_hz: f64) -> String {
    let seconds = (selection.span.end - selection.span.start) as f64 / rate_hz;
    if seconds < 60.0 { format_si(seconds, "s") } else { format_time(seconds, 0.1) }
}

fn width(band: Band) -> String {
    format_si(band.high_hz - band.low_hz, "Hz")
}

fn section(ui: &mut Ui, cx: &mut Workspace, rms_dbfs: Option<f64>) {
    let (Some(mut selection), Some(info)) = (cx.selection.clone(), cx.info()) else {
        widgets::hint(ui, "Drag over a plot with Shift held, or with the Select tool.");
        if ui.button("Select all in sight").on_hover_text("Then type its edges here (Ctrl+A)").clicked() {
            select_view(cx);
        }
        return;
    };
    let (rate_hz, all, end) = (info.rate_hz, info.band(), cx.nav.whole().end);
    let edge = |ui: &mut Ui, label, sample: u64, within: std::ops::Range<u64>| {
        let parse = |text: &str| {
            let typed = Seconds::try_from(parse_time(text)?)?.samples(rate_hz).min(end);
            within.contains(&typed).then_some(typed).ok_or("the start must come before the end".to_owned())
        };
        let tip = "A time such as 90.5, 1:30.5 or 250 ms";
        typed_with(ui, label, tip, &format_time(sample as f64 / rate_hz, rate_hz.recip()), parse)
            .unwrap_or(sample)
    };
    selection.span.start = edge(ui, "Start", selection.span.start, 0..selection.span.end);
    selection.span.end = edge(ui, "End", selection.span.end, selection.span.start + 1..u64::MAX);
    let parse = |text: &str| match text.trim() {
        "" | "all" => Ok(None),
        text => text.parse().and_then(|band: Band| {
            let inside = Band { low_hz: band.low_hz.max(all.low_hz), high_hz: band.high_hz.min(all.high_hz) };
            (inside.low_hz < inside.high_hz)
                .then_some(Some(inside))
                .ok_or("the input holds none of it".to_owned())
        }),
    };
    let shown = selection.band.map_or("all".into(), band_text);
    selection.band = typed_with(ui, "Frequencies", "LOW:HIGH, such as 300:3.4k, or all", &shown, parse)
        .unwrap_or(selection.band);

    let samples = selection.span.end - selection.span.start;
    fact(
        ui,
        "Duration",
        "From the start to the end",
        format!("{}, {samples} samples", duration(&selection, rate_hz)),
    );
    fact(ui, "Bandwidth", "From the lowest frequency to the highest", width(selection.band.unwrap_or(all)));
    let level = |db: Option<f64>| db.map_or("–".into(), |db| format!("{db:.2} dBFS"));
    let tip =
        format!("The mean power of {} within the selected frequencies", cx.channel_name(selection.channel));
    fact(ui, "RMS", &tip, level(rms_dbfs));
    let spectrum = cx.spectrum().filter(|spectrum| spectrum.span == selection.span);
    let peak_dbfs =
        spectrum.and_then(|spectrum| spectrum.channel(selection.channel)).map(|own| own.levels.peak_dbfs());
    fact(ui, "Peak", "The largest sample in the selected time, whatever its frequency", level(peak_dbfs));
    cx.selection = Some(selection);
    ui.horizontal(|ui| {
        if ui.button("Zoom to it").on_hover_text("Fill the plots with the selection (Z)").clicked() {
            zoom_to_selection(cx);
        }
        if ui
            .button("Clear")
            .on_hover_text("Show the spectrum of all that is in sight again (Escape)")
            .clicked()
        {
            cx.selection = None;
        }
    });
}

/// A band as people would type it.
pub fn band_text(band: Band) -> String {
    let step_hz = (band.high_hz - band.low_hz) / 1000.0;
    format!("{} : {}", format_hz(band.low_hz, step_hz), format_hz(band.high_hz, step_hz))
}
