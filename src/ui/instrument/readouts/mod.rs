//! The readouts: a card of figures under the plots for each measurement that is asked for.
//!
//! A card's height depends on the input's channels alone, so no result moves the plots.

mod bars;
mod card;
mod contents;

use std::collections::BTreeMap;

use card::{Card, Click};
use egui::{Rect, ScrollArea, Ui, UiBuilder, vec2};
use strum::IntoEnumIterator;

use super::following::Following;
use super::spectrum::SpectrumTools;
use super::{controls, reveal_spectrum};
use crate::engine::instrument::readings::{Readings, Settings};
use crate::signal::settings::{Plots, Readout, Weighting};
use crate::ui::{Workspace, widgets};

/// The most of the plots' height that the cards take. Beyond it they scroll, but a picture can't.
const MOST_SHARE: f32 = 0.55;
const MOST_SHARE_OF_PICTURE: f32 = 0.8;
const GAP: f32 = 4.0;

/// In the order of [`Readout`].
const ALL: [(Readout, &str, &str); 6] = [
    (Readout::Tone, "Tone", "The frequency, level, distortion and noise of a steady tone"),
    (Readout::Bands, "Bands", "The level in each octave or third octave"),
    (Readout::Loudness, "Loudness", "Loudness, its range and the true peak, as in EBU R 128"),
    (Readout::Meters, "Meters", "Peak and RMS, and how many samples clip"),
    (Readout::Peaks, "Peaks", "A table of the spectrum's highest peaks"),
    (Readout::Channel, "Channel power", "The power in a band, and the width that holds 99% of it"),
];

#[derive(Default)]
pub struct Readouts {
    readings: BTreeMap<Readout, Following<Readings>>,
}

impl Readouts {
    pub fn update(&mut self, cx: &mut Workspace) {
        let wanted = cx.settings.measure.readouts.clone();
        self.readings.retain(|readout, _| wanted.contains(readout));
        let channels = 0..cx.info().map_or(0, |info| info.layout.channels);
        for (readout, measurement) in wanted.into_iter().filter_map(|own| Some((own, own.measurement()?))) {
            let settings = Settings::of(measurement, &cx.settings.measure);
            self.readings.entry(readout).or_default().follow(cx, channels.clone(), &settings);
        }
    }

    pub fn is_working(&self) -> bool {
        self.readings.values().any(Following::is_working)
    }

    pub fn show(&mut self, room: &mut Rect, ui: &mut Ui, cx: &mut Workspace, spectrum: &mut SpectrumTools) {
        let wanted = cx.settings.measure.readouts.clone();
        if wanted.is_empty() || cx.info().is_none() || cx.settings.view.plots == Plots::Tuning {
            return;
        }
        let card = |readout: &Readout| match readout {
            Readout::Peaks => contents::peaks(cx, spectrum, room.width()),
            Readout::Channel => contents::channel_power(cx, spectrum),
            _ => contents::measured(cx, *readout, self.readings.get(readout)),
        };
        let cards: Vec<Card> = wanted.iter().map(card).collect();
        let most = room.height() * if cx.still { MOST_SHARE_OF_PICTURE } else { MOST_SHARE };
        let height = cards.iter().map(|card| card.height() + GAP).sum::<f32>().min(most).round();
        let dock;
        (*room, dock) = room.split_top_bottom_at_y(room.bottom() - height - GAP);
        let mut ui =
            ui.new_child(UiBuilder::new().id_salt("readouts").max_rect(dock.shrink2(vec2(8.0, GAP / 2.0))));
        ui.spacing_mut().item_spacing.y = GAP;
        // A bar that is always there says that there are more cards.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        ScrollArea::vertical().min_scrolled_height(0.0).auto_shrink(false).show(&mut ui, |ui| {
            for (readout, card) in wanted.iter().zip(&cards) {
                match card.show(ui, ALL[*readout as usize].1, cx) {
                    Some(Click::Close) => _ = cx.settings.measure.readouts.remove(readout),
                    Some(Click::Restart) => _ = self.readings.remove(readout),
                    Some(Click::KeepBand) => {
                        cx.settings.measure.markers.band = cx.selection.take().and_then(|own| own.band)
                    }
                    None => {}
                }
            }
        });
    }
}

pub fn panel(ui: &mut Ui, cx: &mut Workspace) {
    let readouts = &mut cx.settings.measure.readouts;
    if let Some(readout) = controls::toggles(ui, &ALL, |readout| readouts.contains(&readout))
        && !readouts.remove(&readout)
    {
        readouts.insert(readout);
        if readout.measurement().is_none() {
            reveal_spectrum(cx);
        }
    }
    let measure = &mut cx.settings.measure;
    if measure.readouts.contains(&Readout::Tone) {
        let tip = "Where the tone is sought, and noise and harmonics count: LOW:HIGH, such as 20:20k, or all";
        controls::band(ui, "Tone band", tip, "all", &mut measure.band);
    }
    if measure.readouts.contains(&Readout::Bands) {
        let tip = "A follows the ear at low levels and C at high ones. Z is flat";
        widgets::switch(ui, "Weighting", tip, &mut measure.weighting, Weighting::iter(), widgets::title);
        let name = |octaves: &bool| if *octaves { "Octaves" } else { "Thirds" }.into();
        widgets::switch(
            ui,
            "Band width",
            "Third octaves, or whole ones",
            &mut measure.octaves,
            [false, true],
            name,
        );
    }
    if measure.readouts.contains(&Readout::Channel) {
        let tip = "Whose power is measured while no band is selected: LOW:HIGH, such as 99.9M:100.1M, or all in sight";
        controls::band(ui, "Power band", tip, "in sight", &mut measure.markers.band);
    }
}
