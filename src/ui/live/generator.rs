//! The generator's panel. It edits the spec of the open input, so whatever it makes can be typed as `gen:SPEC`.

use egui::{Button, Ui};
use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::engine::session::Input;
use crate::signal::settings::{Channels, InputOptions, parse_center_hz, parse_rate_hz};
use crate::signal::units::{format_hz, parse_hz};
use crate::signal::{Encoding, SampleFormat};
use crate::source::generator::*;
use crate::source::{Info, Purpose};
use crate::ui::{Part, Place, Tab, Workspace, widgets};

const FIRST_SPEC: &str = "sine+white@-80";
/// Frequencies are shown to this step, so that the text stands for what was typed.
const RESOLUTION_HZ: f64 = 1e-6;

#[derive(Default)]
pub struct GeneratorPanel {
    /// A spec that can't be generated, and why. It stays in the panel to be put right.
    refused: Option<(Spec, String)>,
    /// The recording that was open when it was refused.
    refused_beside: Option<u64>,
}

impl Part for GeneratorPanel {
    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::OpenMenu => {
                let tip = "Tones, sweeps, noise and bursts of your choice";
                let button = ui.button("Generator").on_hover_text(tip);
                if button.clicked() {
                    cx.open(Input::named(format!("{PREFIX}{FIRST_SPEC}")));
                    super::show_source_tab(cx);
                    ui.close();
                }
            }
            Place::Side(Tab::Source) => {
                let spec = super::open_input_after(cx, PREFIX).and_then(|text| text.parse().ok());
                if let Some((spec, source)) = spec.zip(cx.session.source().cloned()) {
                    widgets::section(ui, "Generator", true, |ui| self.panel(ui, cx, spec, source.info()));
                }
            }
            _ => {}
        }
    }
}

impl GeneratorPanel {
    fn panel(&mut self, ui: &mut Ui, cx: &mut Workspace, open: Spec, info: &Info) {
        self.refused.take_if(|_| self.refused_beside != Some(info.id));
        let before = self
            .refused
            .as_ref()
            .map_or(Spec { options: options_of(info), ..open }, |(spec, _)| spec.clone());
        let mut spec = before.clone();
        edit_signals(ui, &mut spec.signals, info.rate_hz);
        ui.separator();
        edit_sampling(ui, &mut spec.options);
        if let Some((_, why)) = &self.refused {
            widgets::problem(ui, why);
        }
        if spec != before {
            let text = spec.to_string();
            let tried = Generator::open(&text, &InputOptions::default(), Purpose::Command);
            (self.refused, self.refused_beside) =
                (tried.err().map(|error| (spec, error.root_cause().to_string())), Some(info.id));
            if self.refused.is_none() {
                cx.open(Input::named(format!("{PREFIX}{text}")));
            }
        }
    }
}

/// What is in force, by the spec or by flags, leaving out the defaults.
fn options_of(info: &Info) -> InputOptions {
    InputOptions {
        rate_hz: Some(info.rate_hz).filter(|rate_hz| *rate_hz != DEFAULT_RATE_HZ),
        format: Some(info.layout.format).filter(|format| *format != DEFAULT_FORMAT),
        channels: Some(Channels::clamped(info.layout.channels)).filter(|channels| channels.get() > 1),
        center_hz: info.center_hz,
        ..InputOptions::default()
    }
}

/// The signals that are summed, each with its own rows.
pub fn edit_signals(ui: &mut Ui, signals: &mut Vec<Signal>, rate_hz: f64) {
    let (count, mut index) = (signals.len(), 0);
    signals.retain_mut(|signal| {
        index += 1;
        let rows = ui.push_id(index, |ui| {
            edit_signal(ui, &format!("Signal {index}"), signal, rate_hz);
            let remove = |ui: &mut Ui| ui.button("Remove").accessible_name(format!("Remove signal {index}"));
            let is_removed =
                count > 1 && widgets::row(ui, "", "Take this signal out of the sum", remove).clicked();
            ui.add_space(6.0);
            !is_removed
        });
        rows.inner
    });
    if ui
        .add_enabled(count < MAX_PARTS, Button::new("Add a signal"))
        .on_hover_text("Signals are summed")
        .clicked()
    {
        signals.push(Signal::new(Shape::Sine, &[], DEFAULT_LEVEL_DBFS));
    }
}

fn edit_signal(ui: &mut Ui, label: &str, signal: &mut Signal, rate_hz: f64) {
    if widgets::choice(ui, label, "The kind of signal", &mut signal.shape, Shape::iter(), name_of) {
        signal.values.clear();
    }
    let mut values = signal.values_at(rate_hz);
    if signal.shape == Shape::Tones {
        let shown = values.iter().map(|hz| format_hz(*hz, RESOLUTION_HZ)).join(", ");
        let parse = |text: &str| text.split([',', ':']).map(parse_hz).collect();
        if let Some(typed) =
            widgets::typed_with(ui, "Frequencies", "Any number, such as 19k, 20k", &shown, parse)
        {
            signal.values = typed;
        }
    } else {
        for (index, parameter) in signal.shape.parameters().iter().enumerate() {
            let (shown, tip) = match parameter.unit {
                Unit::Hz => (
                    format_hz(values[index], RESOLUTION_HZ),
                    "A frequency such as 440 or 1.5k; for IQ, from the centre",
                ),
                Unit::Seconds => (format!("{} s", values[index]), "A time such as 2 or 20ms"),
            };
            let parse = |text: &str| parameter.unit.parse(text);
            if let Some(typed) = widgets::typed_with(ui, &widgets::title(&parameter.name), tip, &shown, parse)
            {
                values[index] = typed;
                signal.values.clone_from(&values);
            }
        }
    }
    if signal.shape != Shape::Silence {
        let (tip, shown) = ("The peak of a wave, or the RMS of noise", format!("{} dBFS", signal.level_dbfs));
        signal.level_dbfs =
            widgets::typed_with(ui, "Level", tip, &shown, parse_level).unwrap_or(signal.level_dbfs);
    }
}

fn name_of(shape: &Shape) -> String {
    match shape {
        Shape::Sweep => "Linear sweep".into(),
        Shape::LogSweep => "Log sweep".into(),
        Shape::Am | Shape::Fm => shape.to_string().to_uppercase(),
        Shape::White | Shape::Pink => format!("{} noise", widgets::title(shape)),
        _ => widgets::title(shape),
    }
}

fn edit_sampling(ui: &mut Ui, options: &mut InputOptions) {
    let shown = format_hz(options.rate_hz.unwrap_or(DEFAULT_RATE_HZ), RESOLUTION_HZ);
    let tip = "Samples a second. More gives a wider band, and more work";
    options.rate_hz = widgets::typed_with(ui, "Rate", tip, &shown, parse_rate_hz).or(options.rate_hz);
    let SampleFormat { mut encoding, mut iq, .. } = options.format.unwrap_or(DEFAULT_FORMAT);
    let tip = "IQ has negative frequencies too, as a radio's samples do";
    let has_changed = widgets::switch(ui, "Samples", tip, &mut iq, [false, true], |iq| {
        if *iq { "IQ" } else { "Real" }.into()
    });
    let tip = "Fewer bits cross the link sooner, and add the noise of rounding";
    if has_changed | widgets::choice(ui, "Format", tip, &mut encoding, Encoding::iter(), Encoding::to_string)
    {
        options.format = Some(SampleFormat { encoding, iq, big_endian: false });
    }
    if iq {
        let (tip, shown) =
            ("The radio frequency shown at 0 Hz", format_hz(options.center_hz.unwrap_or(0.0), RESOLUTION_HZ));
        options.center_hz =
            widgets::typed_with(ui, "Centre", tip, &shown, parse_center_hz).or(options.center_hz);
    }
    let mut channels = options.channels.unwrap_or(Channels::clamped(1));
    if widgets::typed(ui, "Channels", "All have the same waves, and each has noise of its own", &mut channels)
    {
        options.channels = Some(channels);
    }
}
