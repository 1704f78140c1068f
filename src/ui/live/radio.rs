//! An rtl_tcp radio: connecting to one, and its centre, rate and gain.

use egui::{Slider, Ui};

use crate::engine::session::Input;
use crate::signal::settings::{InputOptions, parse_center_hz};
use crate::signal::units::format_hz;
use crate::source::rtl_tcp::{DEFAULT_CENTER_HZ, DEFAULT_RATE_HZ, PREFIX};
use crate::ui::{Part, Place, Tab, Workspace, widgets};

/// Those that an RTL-SDR makes exactly, or nearly.
const RATES_HZ: [f64; 8] = [250e3, 1.024e6, 1.44e6, 1.8e6, 2.048e6, 2.4e6, 2.88e6, 3.2e6];
/// The range of the usual tuner, the R820T, and a gain to start from.
const GAINS_DB: std::ops::RangeInclusive<f64> = 0.0..=50.0;
const FIRST_GAIN_DB: f64 = 28.0;

pub struct Radio {
    address: String,
    center_hz: f64,
    rate_hz: f64,
    gain_db: Option<f64>,
    /// The recording whose settings these are.
    read_from: Option<u64>,
}

impl Default for Radio {
    fn default() -> Self {
        let address = "localhost:1234".into();
        Self {
            address,
            center_hz: DEFAULT_CENTER_HZ,
            rate_hz: DEFAULT_RATE_HZ,
            gain_db: None,
            read_from: None,
        }
    }
}

impl Part for Radio {
    fn update(&mut self, cx: &mut Workspace) {
        let (Some(address), Some(source)) = (super::open_input_after(cx, PREFIX), cx.session.source()) else {
            return;
        };
        let info = source.info();
        if self.read_from != Some(info.id) {
            let gain_db = cx.session.input().and_then(|input| input.options.gain_db);
            let center_hz = info.center_hz.unwrap_or(DEFAULT_CENTER_HZ);
            *self = Self { address, center_hz, rate_hz: info.rate_hz, gain_db, read_from: Some(info.id) };
        }
    }

    fn open_failed(&mut self, _: &Input, _: &anyhow::Error, _: &mut Workspace) -> bool {
        self.read_from = None;
        false
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::OpenMenu => self.menu(ui, cx),
            Place::Side(Tab::Source) if super::open_input_after(cx, PREFIX).is_some() => {
                widgets::section(ui, "Radio", true, |ui| self.controls(ui, cx));
            }
            _ => {}
        }
    }
}

impl Radio {
    fn menu(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let menu = widgets::form_menu(ui, "Radio (rtl_tcp)", |ui| {
            let tip = "The host and port on which rtl_tcp listens";
            let field = widgets::row(ui, "Server", tip, |ui| ui.text_edit_singleline(&mut self.address));
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            self.center(ui);
            ui.button("Connect").on_hover_text("Tune the radio and show what it receives").clicked()
                || is_entered
        });
        menu.response.on_hover_text("An RTL-SDR, on this computer or another");
        if menu.inner == Some(true) {
            self.connect(cx);
            super::show_source_tab(cx);
            ui.close();
        }
    }

    fn center(&mut self, ui: &mut Ui) -> bool {
        let tip = "The centre frequency, such as 433.92M. A new one starts a new history";
        let typed = widgets::typed_with(ui, "Tune to", tip, &format_hz(self.center_hz, 1.0), parse_center_hz);
        typed.is_some_and(|hz| std::mem::replace(&mut self.center_hz, hz) != hz)
    }

    fn controls(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let tip = "A higher rate shows a wider band, and above 2.4 MHz most sticks lose samples. A new one starts a new history";
        if self.center(ui)
            | widgets::choice(ui, "Rate", tip, &mut self.rate_hz, RATES_HZ, |hz| format_hz(*hz, 1.0))
        {
            self.connect(cx);
        }
        let (before, mut is_manual) = (self.gain_db, self.gain_db.is_some());
        let tip = "Automatic gain follows the signal, and so levels can't be compared over time";
        widgets::switch(ui, "Gain", tip, &mut is_manual, [false, true], |manual| {
            if *manual { "Manual" } else { "Auto" }.into()
        });
        self.gain_db = is_manual.then_some(before.unwrap_or(FIRST_GAIN_DB));
        if let Some(gain_db) = &mut self.gain_db {
            let slider = Slider::new(gain_db, GAINS_DB)
                .suffix(" dB")
                .fixed_decimals(1)
                .clamping(egui::SliderClamping::Edits);
            widgets::row(
                ui,
                "Tuner gain",
                "More lifts weak signals, until strong ones overload the tuner",
                |ui| ui.add(slider),
            );
        }
        if let Some(link) =
            cx.session.source().and_then(|source| source.link()).filter(|_| self.gain_db != before)
        {
            link.set_gain(self.gain_db);
        }
    }

    fn connect(&self, cx: &mut Workspace) {
        // A server takes one client at a time.
        let radio = cx.session.source().filter(|_| super::open_input_after(cx, PREFIX).is_some());
        if let Some(link) = radio.and_then(|source| source.link()) {
            link.disconnect();
        }
        let Self { center_hz, rate_hz, gain_db, .. } = *self;
        let options = InputOptions {
            center_hz: Some(center_hz),
            rate_hz: Some(rate_hz),
            gain_db,
            ..InputOptions::default()
        };
        cx.open(Input {
            name: format!("{PREFIX}{}", self.address.trim().trim_start_matches(PREFIX)).into(),
            options,
        });
    }
}
