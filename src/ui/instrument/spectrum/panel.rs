//! The side panel's sections for traces, markers and units.

use egui::{Button, Ui};
use strum::IntoEnumIterator;

use super::markers::{self, Action};
use super::{SpectrumTools, is_held};
use crate::signal::settings::{ChannelNumber, Frequency, LevelUnit, Signed, Trace};
use crate::signal::units::{format_si, parse_hz};
use crate::ui::Workspace;
use crate::ui::instrument::controls::{parse_period, parse_signed, time_text, toggles};
use crate::ui::instrument::following::is_moving;
use crate::ui::instrument::reveal_spectrum;
use crate::ui::widgets::{self, choice, fact, section, switch, typed_with};

const TRACES: [(Trace, &str, &str); 6] = [
    (
        Trace::Peak,
        "Peak",
        "The highest level of the span, or of the newest moment of a live or playing signal",
    ),
    (Trace::Mean, "Mean", "The mean power of the span, or of the newest moment"),
    (Trace::Average, "Average", "The mean power of every frame since the start, each with the same weight"),
    (Trace::Exponential, "Exponential", "A mean of every frame that forgets with its time constant"),
    (Trace::PeakHold, "Peak hold", "The highest level of every frame since the start"),
    (Trace::MinHold, "Min hold", "The lowest level of every frame since the start: what is always there"),
];

fn button(ui: &mut Ui, is_enabled: bool, label: &str, tip: &str) -> bool {
    ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

impl SpectrumTools {
    pub fn panel(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        section(ui, "Markers", true, |ui| self.markers_section(ui, cx));
        section(ui, "Traces", true, |ui| {
            self.traces_section(ui, cx);
            self.reference_rows(ui, cx);
        });
        section(ui, "Units", true, |ui| self.units_section(ui, cx));
    }

    fn traces_section(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let traces = &mut cx.settings.measure.traces;
        if let Some(trace) = toggles(ui, &TRACES, |trace| traces.shown.contains(&trace))
            && !traces.shown.remove(&trace)
        {
            traces.shown.insert(trace);
            reveal_spectrum(cx);
        }
        let traces = &mut cx.settings.measure.traces;
        if traces.shown.contains(&Trace::Exponential) {
            let tip = "In this time the exponential average forgets to 37%. Longer is smoother, and slower";
            let shown = time_text(traces.time_constant.get());
            traces.time_constant =
                typed_with(ui, "Time constant", tip, &shown, parse_period).unwrap_or(traces.time_constant);
        }
        if let Some(mut active) = traces.active() {
            let tip = "The trace that markers read, and that is frozen";
            if choice(ui, "Active", tip, &mut active, traces.shown.clone(), Trace::to_string) {
                traces.active = active;
            }
        }
        if !traces.shown.iter().any(is_held) {
            return;
        }
        self.holds.error().inspect(|why| widgets::problem(ui, why));
        let frames = self.holds.shown().map(|held| held.frames);
        widgets::row(ui, "Frames", "How many frames the averages and holds are of", |ui| {
            let count = ui.label(frames.map_or("…".into(), |frames| frames.to_string()));
            if is_moving(cx) && button(ui, true, "Restart", "Forget the averages and holds so far") {
                self.holds.stop();
            }
            count
        });
        if frames == Some(0) {
            widgets::hint(ui, "There is no whole frame to hold: try a smaller FFT.");
        }
    }

    fn reference_rows(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let shown = self.shown.as_ref().filter(|shown| !shown.drawn.is_empty());
        ui.horizontal_wrapped(|ui| {
            if button(
                ui,
                shown.is_some(),
                "Freeze trace",
                "Keep the active trace as the reference, also for other inputs",
            ) {
                cx.settings.measure.traces.reference = shown.and_then(|shown| shown.export(false).freeze());
            }
            if button(ui, shown.is_some(), "Save CSV…", "Write the traces in sight, with a row for each bin")
            {
                shown.inspect(|shown| self.files.save(cx, shown.export(true)));
            }
            if button(
                ui,
                true,
                "Load CSV…",
                "Take the reference from saved traces, or from rows of frequency and level",
            ) {
                self.files.load_reference(cx);
            }
        });
        let (traces, unit) = (&mut cx.settings.measure.traces, cx.settings.measure.units.spectrum_unit());
        let Some(reference) = traces.reference.clone() else { return };
        fact(ui, "Reference", "The trace that was frozen or loaded", &reference.name);
        ui.horizontal(|ui| {
            ui.checkbox(&mut traces.difference, "Difference")
                .on_hover_text("Draw each trace less the reference");
            if button(ui, true, "Remove reference", "Forget it. A saved file stays as it is") {
                (traces.reference, traces.difference) = (None, false);
            }
        });
        if reference.unit != unit {
            widgets::problem(
                ui,
                &format!("It is in {}, and isn't drawn on a spectrum in {unit}.", reference.unit),
            );
        }
    }

    fn markers_section(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let is_placed = cx.settings.measure.markers.hz.is_some();
        ui.horizontal_wrapped(|ui| {
            if button(ui, true, "Find peak", "Put the marker on the highest peak in sight (P)") {
                self.ask(Action::Peak, cx);
            }
            if button(ui, is_placed, "Next peak", "Move it to the next lower peak (Shift+P)") {
                self.ask(Action::NextPeak, cx);
            }
            if button(ui, is_placed, "Remove", "Take the markers away") {
                markers::clear(&mut cx.settings.measure.markers);
            }
        });
        let mut channel = markers::channel(cx);
        if cx.channels().len() > 1
            && choice(
                ui,
                "On channel",
                "The channel of the markers and of the table of peaks",
                &mut channel,
                cx.channels(),
                |own| cx.channel_name(*own),
            )
        {
            cx.settings.measure.markers.channel = Some(ChannelNumber::clamped(channel));
        }
        let [mark, from] = self.shown.as_ref().map(|shown| shown.marks(cx)).unwrap_or_default();
        let words = self.shown.as_ref().zip(mark).map(|(shown, mark)| shown.words(mark));
        let tip =
            "Type a frequency to put the marker there. Once it is placed, a click on the spectrum moves it";
        let typed = words.as_ref().map_or("", |words| &words.frequency);
        if let Some(hz) = typed_with(ui, "Frequency", tip, typed, |text| Frequency::try_from(parse_hz(text)?))
        {
            cx.settings.measure.markers.hz = Some(hz);
            reveal_spectrum(cx);
        }
        let (Some(shown), Some(mark), Some(words)) = (&self.shown, mark, words) else {
            return if is_placed {
                widgets::hint(ui, "–  the marker is on no trace that is shown")
            };
        };
        fact(ui, "Level", "Of the active trace, interpolated between its bins", words.level);
        words.note.map(|note| fact(ui, "Note", "In equal temperament, with A4 at 440 Hz", note));
        from.map(|from| fact(ui, "From delta", "The marker less the hollow one", shown.delta(mark, from)));
        let markers = &mut cx.settings.measure.markers;
        ui.horizontal(|ui| {
            let mut is_on = markers.delta_from_hz.is_some();
            if ui
                .checkbox(&mut is_on, "Delta")
                .on_hover_text("Leave a hollow marker here, and measure from it (D)")
                .changed()
            {
                markers.delta_from_hz = markers.hz.filter(|_| is_on);
            }
            ui.checkbox(&mut markers.harmonics, "Harmonics")
                .on_hover_text("Mark the multiples of its frequency");
        });
        for (order, harmonic) in shown.harmonics(cx, mark) {
            let text = format!("{}   {:+.1} dBc", shown.words(harmonic).frequency, harmonic.db - mark.db);
            fact(
                ui,
                &format!("Harmonic {order}"),
                "Its level less the marker's; the noise, if it is no higher",
                text,
            );
        }
    }

    fn units_section(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let mark =
            self.shown.as_ref().filter(|shown| !shown.is_difference).and_then(|shown| shown.marks(cx)[0]);
        let units = &mut cx.settings.measure.units;
        let tip =
            "A level is right for tones. A density is right for noise, whatever the FFT size and window";
        switch(ui, "Spectrum as", tip, &mut units.density, [false, true], |own| {
            if *own { "Density" } else { "Level" }.into()
        });
        let bandwidth = self.shown.as_ref().map(|shown| format_si(shown.converter.bandwidth_hz(), "Hz"));
        fact(
            ui,
            "RBW",
            "The resolution bandwidth: how much noise one bin lets through",
            bandwidth.unwrap_or("–".into()),
        );
        choice(
            ui,
            "Unit",
            "Any but dBFS needs a calibration",
            &mut units.unit,
            LevelUnit::iter(),
            LevelUnit::to_string,
        );
        let unit = units.unit.to_string();
        if units.unit != LevelUnit::Dbfs {
            let (tip, shown) =
                ("The level of a full-scale sine", format!("{:.2} {unit}", units.full_scale.get()));
            units.full_scale = typed_with(ui, "Full scale", tip, &shown, |text| parse_signed(text, &unit))
                .unwrap_or(units.full_scale);
            if let Some(mark) = mark.filter(|_| !units.density) {
                let tip = "Type the true level of the tone under the marker, such as a calibrator's 94, to set the full scale";
                let shown = format!("{:.2} {unit}", mark.db + units.full_scale.get());
                if let Some(level) =
                    typed_with(ui, "Marker is", tip, &shown, |text| parse_signed::<300>(text, &unit))
                {
                    units.full_scale = Signed::clamped(level.get() - mark.db);
                }
            }
        }
        let tip = "A microphone's response, as rows of frequency and dB. It is taken from the spectrum, the bands and a tone's level";
        if let Some(microphone) = &units.microphone {
            fact(ui, "Microphone", tip, &microphone.name);
            units
                .microphone
                .take_if(|_| button(ui, true, "Remove correction", "Take the microphone as flat"));
        } else if button(ui, true, "Load microphone correction…", tip) {
            self.files.load_microphone(cx);
        }
    }
}
