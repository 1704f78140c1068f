//! What the input is, where each value came from, and what is wrong with it.

use egui::{Label, RichText, Ui};
use itertools::Itertools;

use super::reading::Reading;
use crate::engine::session::Input;
use crate::signal::clock::format_time;
use crate::signal::units::format_hz;
use crate::source::file::{Unknown, origin};
use crate::source::{Growth, Info, Recording, generator};
use crate::ui::theme::Colors;
use crate::ui::widgets::{self, fact};
use crate::ui::{Part, Place, Tab, Workspace};

/// More names than this would only bury what follows them.
const MOST_CHANNELS_NAMED: usize = 64;

#[derive(Default)]
pub struct About {
    form: Option<Reading>,
    /// The recording whose guessed values have been pointed out.
    announced: Option<u64>,
}

impl Part for About {
    fn update(&mut self, cx: &mut Workspace) {
        self.form.take_if(|form| !form.show(cx));
        let Some(source) = cx.session.source().filter(|_| !cx.still).cloned() else { return };
        let info = source.info();
        if self.announced.replace(info.id) != Some(info.id) {
            let guessed = values(info).into_iter().filter(|value| value.origin.is_some_and(origin::is_guess));
            let guessed =
                guessed.map(|value| format!("{} {}", value.name.to_lowercase(), value.text)).join(", ");
            if !guessed.is_empty() {
                cx.inform(format!("By the file's name: {guessed}. The Source tab can change that."));
            }
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        let Some(source) = cx.session.source().filter(|_| place == Place::Side(Tab::Source)).cloned() else {
            return;
        };
        let info = source.info();
        // The generator's own panel says it all.
        if info.name.starts_with(generator::PREFIX) {
            return;
        }
        widgets::section(ui, "Input", true, |ui| {
            facts(ui, &*source);
            let tip = "Read the file with another format, sample rate, centre or number of channels";
            if !info.live && !info.paths.is_empty() && ui.button("Change…").on_hover_text(tip).clicked() {
                self.form = cx.session.input().map(|input| Reading::new(input.clone(), None));
            }
        });
        if !info.channel_names.is_empty() {
            widgets::section(ui, "Channel names", true, |ui| {
                for (name, number) in info.channel_names.iter().take(MOST_CHANNELS_NAMED).zip(0..) {
                    fact(ui, &format!("Channel {number}"), "As the file names it", name);
                }
            });
        }
        let details =
            info.details.iter().filter(|(name, _)| !origin::ALL.contains(&name.as_str())).collect_vec();
        if !details.is_empty() {
            widgets::section(ui, "Metadata", true, |ui| {
                for (name, value) in details {
                    widgets::row(ui, name, name, |ui| ui.add(Label::new(value).wrap().selectable(true)));
                }
            });
        }
    }

    fn open_failed(&mut self, input: &Input, error: &anyhow::Error, cx: &mut Workspace) -> bool {
        // A pipe can't be read a second time, so it gets the message that names the flags.
        let unknown = error.downcast_ref::<Unknown>().filter(|unknown| unknown.is_file && !cx.still);
        self.form = unknown.map(|unknown| Reading::new(input.clone(), Some(unknown.known.clone())));
        self.form.is_some()
    }

    fn is_working(&self) -> bool {
        self.form.as_ref().is_some_and(Reading::is_working)
    }
}

struct Value<'a> {
    name: &'static str,
    tip: &'static str,
    text: String,
    origin: Option<&'a str>,
}

fn values(info: &Info) -> Vec<Value<'_>> {
    let value = |name, tip, text, key| Value { name, tip, text, origin: origin::of(info, key) };
    let format = info.layout.format;
    let mut values = vec![value("Format", "How a sample is stored", format.to_string(), origin::FORMAT)];
    if origin::of(info, origin::IQ).is_some() {
        let text = if format.iq { "I and Q" } else { "two real channels" };
        values.push(value("Pairs", "What two values side by side are", text.into(), origin::IQ));
    }
    values.push(value("Sample rate", "Samples in a second", format_hz(info.rate_hz, 1e-3), origin::RATE));
    let center =
        |hz| value("Centre", "The radio frequency in the middle", format_hz(hz, 1e-3), origin::CENTER);
    values.extend(info.center_hz.map(center));
    values
}

fn facts(ui: &mut Ui, source: &dyn Recording) {
    let (info, extent, colors) = (source.info(), source.extent(), Colors::of(ui));
    let path = info.paths.first().map_or(info.name.clone(), |path| path.display().to_string());
    fact(ui, "Name", &path, &info.name);
    for Value { name, tip, text, origin } in values(info) {
        widgets::row(ui, name, tip, |ui| {
            let line = ui.horizontal_wrapped(|ui| {
                let value = ui.label(text);
                if let Some(origin) = origin {
                    let color = if origin::is_guess(origin) { colors.warning } else { colors.weak };
                    let words =
                        if origin.starts_with("--") { "set by you".into() } else { format!("from {origin}") };
                    ui.label(RichText::new(words).small().color(color));
                }
                value
            });
            line.inner
        });
    }
    fact(ui, "Channels", "An I/Q pair is one channel", info.layout.channels.to_string());
    let samples = if extent.is_growing() { info.expected_samples } else { Some(extent.samples.end) };
    if let Some(samples) = samples.filter(|_| !info.endless) {
        let time = format_time(samples as f64 / info.rate_hz, 1e-3);
        fact(ui, "Length", "Of each channel", format!("{time}, {samples} samples"));
    }
    let failure = if let Growth::Failed(why) = extent.growth { Some(why) } else { None };
    for warning in failure.into_iter().chain(source.warnings()) {
        let cause = warning.strip_prefix(&format!("{}: ", info.name)).unwrap_or(&warning);
        ui.add(
            Label::new(RichText::new(format!("⚠ {}", widgets::title(&cause))).color(colors.warning)).wrap(),
        );
    }
}
