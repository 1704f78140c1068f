//! The form that asks how to read a file: where its format or rate can't be known, or to change them.

use std::path::Path;

use anyhow::{Result, anyhow};
use egui::{TextEdit, Ui};

use super::preview::Pane;
use super::{Answer, form};
use crate::engine::session::Input;
use crate::signal::Encoding::*;
use crate::signal::SampleFormat;
use crate::signal::settings::{InputOptions, parse_center_hz, parse_rate_hz};
use crate::signal::units::format_hz;
use crate::ui::{Workspace, widgets};

const RATE: &str = "Sample rate";
/// Stands in for a rate that is still to be typed, so that the preview needn't wait for it.
const ANY_RATE_HZ: f64 = 1.0;

pub struct Reading {
    /// Its options are those that were last typed correctly.
    input: Input,
    /// What the file tells by itself, if that is too little to open it.
    known: Option<InputOptions>,
    rate: String,
    center: String,
    channels: String,
    pane: Pane,
    is_new: bool,
}

impl Reading {
    pub fn new(input: Input, known: Option<InputOptions>) -> Self {
        let InputOptions { rate_hz, center_hz, channels, .. } = input.options;
        let [rate, center] = [rate_hz, center_hz].map(|hz| hz.map(exactly).unwrap_or_default());
        let channels = channels.map(|count| count.to_string()).unwrap_or_default();
        Self { input, known, rate, center, channels, pane: Pane::default(), is_new: true }
    }

    pub fn is_working(&self) -> bool {
        self.pane.is_working()
    }

    /// Returns whether the form stays.
    pub fn show(&mut self, cx: &mut Workspace) -> bool {
        let answer = form(&cx.ctx.clone(), "How to read this file", |ui| {
            let name = Path::new(&self.input.name).file_name().unwrap_or_default().display();
            ui.label(match self.known.as_ref().map(|known| (known.format, known.rate_hz)) {
                Some((None, None)) => format!("Nothing tells the format or the sample rate of {name}."),
                Some((None, _)) => format!("Nothing tells the format of {name}."),
                Some(_) => format!("Nothing tells the sample rate of {name}."),
                None => format!("What is left empty is as {name} tells it."),
            });
            ui.add_space(4.0);
            let is_well_typed = self.fields(ui);
            ui.add_space(4.0);
            let [has_format, has_rate] = self.has_format_and_rate();
            let mut previewed = self.input.clone();
            previewed.options.rate_hz = previewed.options.rate_hz.or((!has_rate).then_some(ANY_RATE_HZ));
            self.pane.follow(has_format.then_some(previewed), cx);
            self.pane.show(ui, has_rate);
            ("Open", is_well_typed && has_format && has_rate && self.pane.error().is_none())
        });
        if answer == Some(Answer::Accept) {
            cx.open(self.input.clone());
        }
        answer.is_none()
    }

    fn has_format_and_rate(&self) -> [bool; 2] {
        let (given, Some(known)) = (&self.input.options, &self.known) else { return [true; 2] };
        [given.format.or(known.format).is_some(), given.rate_hz.or(known.rate_hz).is_some()]
    }

    /// Returns whether all that is typed could be read.
    fn fields(&mut self, ui: &mut Ui) -> bool {
        let (info, [has_format, has_rate]) = (self.pane.info().cloned(), self.has_format_and_rate());
        let options = &mut self.input.options;
        let own_format = match self.known.as_ref().map(|known| known.format) {
            Some(None) => "Choose…".into(),
            Some(Some(format)) => describe(format),
            None => "As the file tells".into(),
        };
        let formats = [None].into_iter().chain(formats().map(Some));
        let name = |format: &Option<SampleFormat>| format.map_or(own_format.clone(), describe);
        let tip = "How the samples are stored. With one chosen, a header is read as samples too";
        widgets::choice(ui, "Format", tip, &mut options.format, formats, name);

        let (own_rate, own_center) = match &info {
            Some(info) => (Some(info.rate_hz).filter(|_| has_rate), info.center_hz),
            None => self.known.as_ref().map_or((None, None), |known| (known.rate_hz, known.center_hz)),
        };
        let wants_keys = has_format && !has_rate && !ui.is_sizing_pass() && std::mem::take(&mut self.is_new);
        let mut is_well_typed = true;
        let mut field =
            |label, tip, text: &mut String, own: String, take: &mut dyn FnMut(Option<&str>) -> Result<()>| {
                let response =
                    widgets::row(ui, label, tip, |ui| ui.add(TextEdit::singleline(text).hint_text(own)));
                // A hint would otherwise pass for the field's name.
                ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(label));
                if wants_keys && label == RATE {
                    response.request_focus();
                }
                if let Err(why) = take(Some(text.trim()).filter(|text| !text.is_empty())) {
                    widgets::problem(ui, &widgets::title(&why));
                    is_well_typed = false;
                }
            };
        let own = own_rate.map_or("such as 48k or 2.4M".into(), exactly);
        field(RATE, "Samples in a second; an I/Q pair is one", &mut self.rate, own, &mut |text| {
            parse_into(&mut options.rate_hz, text, parse_rate_hz)
        });
        let (tip, own) =
            ("The radio frequency that IQ was tuned to", own_center.map_or("none".into(), exactly));
        field("Centre", tip, &mut self.center, own, &mut |text| {
            parse_into(&mut options.center_hz, text, parse_center_hz)
        });
        let own = info.as_ref().map_or(1, |info| info.layout.channels).to_string();
        field(
            "Channels",
            "How many channels of raw samples take turns",
            &mut self.channels,
            own,
            &mut |text| parse_into(&mut options.channels, text, str::parse),
        );

        let mut pairs = (options.iq || options.no_iq).then_some(options.iq);
        let name = |pairs: &Option<bool>| {
            pairs.map_or("As stored", |iq| if iq { "I and Q" } else { "Two channels" }).into()
        };
        let tip = "Whether two values side by side are one sample of a radio signal";
        widgets::switch(ui, "Pairs", tip, &mut pairs, [None, Some(true), Some(false)], name);
        (options.iq, options.no_iq) = (pairs == Some(true), pairs == Some(false));
        is_well_typed
    }
}

fn parse_into<T>(
    slot: &mut Option<T>,
    text: Option<&str>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<()> {
    *slot = text.map(parse).transpose().map_err(|why| anyhow!(why))?;
    Ok(())
}

fn exactly(hz: f64) -> String {
    Some(format_hz(hz, 1e-3)).filter(|text| parse_center_hz(text) == Ok(hz)).unwrap_or(hz.to_string())
}

/// The usual ones first.
fn formats() -> impl Iterator<Item = SampleFormat> {
    let complex = [U8, S8, S16, F32, S32, F64].map(SampleFormat::complex);
    let real = [S16, S24, S32, F32, F64, U8, S8].map(SampleFormat::real);
    let swapped = [complex[2], complex[3], real[0], real[1], real[3]]
        .map(|format| SampleFormat { big_endian: true, ..format });
    complex.into_iter().chain(real).chain(swapped)
}

fn describe(format: SampleFormat) -> String {
    let kind = match format.encoding {
        float if float.is_float() => "float",
        unsigned if unsigned.is_unsigned() => "unsigned",
        _ => "signed",
    };
    let remark = match (format.iq, format.encoding) {
        _ if format.big_endian => ", big-endian",
        (true, U8) => " (RTL-SDR)",
        (true, S8) => " (HackRF)",
        (true, S16) => " (Airspy, SDRplay, USRP)",
        (true, F32) => " (GNU Radio, gqrx)",
        _ => "",
    };
    format!(
        "{format}: {}, {}-bit {kind}{remark}",
        if format.iq { "IQ" } else { "real" },
        8 * format.encoding.bytes()
    )
}
