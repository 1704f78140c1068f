//! The controls that several of the instrument's panels have.

use egui::{Frame, Margin, Ui};

use crate::signal::clock::parse_time;
use crate::signal::settings::{Band, Period, Signed};
use crate::signal::units::{format_si_tick, parse_number};
use crate::ui::selection::band_text;
use crate::ui::widgets;

/// A view's own controls, in a line above it.
pub struct Line<'a> {
    pub ui: &'a mut Ui,
    refusals: Vec<String>,
}

pub fn line(ui: &mut Ui, add: impl FnOnce(&mut Line<'_>)) {
    Frame::new().inner_margin(Margin { left: 8, right: 8, top: 0, bottom: 5 }).show(ui, |ui| {
        let filled = ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let mut line = Line { ui, refusals: Vec::new() };
            add(&mut line);
            line.refusals
        });
        filled.inner.iter().for_each(|why| widgets::problem(ui, why));
    });
}

impl Line<'_> {
    /// A short text field after its label. Returns what was just typed, if `parse` takes it.
    pub fn field<T>(
        &mut self,
        label: &str,
        tip: &str,
        shown: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        const WIDTH: f32 = 62.0;
        if self.ui.available_size_before_wrap().x < 1.9 * WIDTH {
            self.ui.end_row();
        }
        let name = self.ui.weak(label).on_hover_text(tip);
        self.ui.spacing_mut().text_edit_width = WIDTH;
        let (response, value, refusal) = widgets::field(self.ui, label, shown, parse);
        response.labelled_by(name.id).on_hover_text(tip);
        self.refusals.extend(refusal.map(|why| format!("{label}: {why}")));
        self.gap();
        value
    }

    pub fn button(&mut self, label: &str, tip: &str) -> bool {
        self.ui.button(label).on_hover_text(tip).clicked()
    }

    pub fn gap(&mut self) {
        self.ui.add_space(6.0);
    }
}

/// A time with up to three digits, as `10.7 ms`.
pub fn time_text(seconds: f64) -> String {
    if seconds > 0.0 {
        format_si_tick(seconds, 10f64.powf(seconds.log10().floor() - 2.0), "s")
    } else {
        "0 s".into()
    }
}

pub fn parse_period(text: &str) -> Result<Period, String> {
    parse_time(text)?.try_into()
}

/// A number as people type it: perhaps with a decimal comma, a true minus sign, or its unit.
pub fn parse_signed<const LIMIT: u64>(text: &str, unit: &str) -> Result<Signed<LIMIT>, String> {
    let plain = text.trim().to_lowercase().replace(',', ".").replace('−', "-");
    let bare = [unit.to_lowercase().as_str(), "db"].iter().find_map(|unit| plain.strip_suffix(unit));
    parse_number(bare.unwrap_or(&plain))?.try_into()
}

/// A row for a band, or the word that stands for none.
pub fn band(ui: &mut Ui, label: &str, tip: &str, none: &str, band: &mut Option<Band>) {
    let parse = |text: &str| match text.trim() {
        text if text.is_empty() || text.eq_ignore_ascii_case(none) => Ok(None),
        text => text.parse().map(Some),
    };
    *band = widgets::typed_with(ui, label, tip, &band.map_or(none.into(), band_text), parse).unwrap_or(*band);
}

/// Buttons that stay pressed, in equal columns. Returns the one that was clicked.
pub fn toggles<T: Copy>(ui: &mut Ui, all: &[(T, &str, &str)], is_on: impl Fn(T) -> bool) -> Option<T> {
    const COLUMNS: usize = 3;
    const GAP: f32 = 3.0;
    let size = [((ui.available_width() + GAP) / COLUMNS as f32 - GAP).floor(), ui.spacing().interact_size.y];
    let mut clicked = None;
    for row in all.chunks(COLUMNS) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (GAP, 2.0);
            for &(own, label, tip) in row {
                let button = egui::Button::new(label).selected(is_on(own));
                clicked = ui.add_sized(size, button).on_hover_text(tip).clicked().then_some(own).or(clicked);
            }
        });
    }
    clicked
}
