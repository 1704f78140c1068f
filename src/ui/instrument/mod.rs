//! The instrument: traces, units and markers on the spectrum, readouts under the plots, persistence and the scope.
//!
//! - Nothing is computed until it is asked for, and all that is asked for is in the settings.
//! - Each measures what the spectrum shows: the selection, the live or playing signal, or else the span in sight.

mod controls;
mod following;
mod persistence;
mod readouts;
mod scope;
mod shading;
mod spectrum;
mod xy;

use egui::{Rect, Ui};
pub use persistence::PersistenceView;
use readouts::Readouts;
pub use scope::ScopeView;
use spectrum::SpectrumTools;

use super::{Part, Place, Plot, Tab, Traces, Workspace, widgets};
use crate::signal::settings::{ChannelNumber, Plots};

/// One part, because the table of peaks and the channel power read the traces.
#[derive(Default)]
pub struct Instrument {
    spectrum: SpectrumTools,
    readouts: Readouts,
}

impl Part for Instrument {
    fn update(&mut self, cx: &mut Workspace) {
        self.spectrum.update(cx);
        self.readouts.update(cx);
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::Side(Tab::Measure) => {
                widgets::section(ui, "Readouts", true, |ui| readouts::panel(ui, cx));
                self.spectrum.panel(ui, cx);
            }
            Place::PlotMenu => self.spectrum.menu(ui, cx),
            _ => {}
        }
    }

    fn reserve(&mut self, room: &mut Rect, ui: &mut Ui, cx: &mut Workspace) {
        self.readouts.show(room, ui, cx, &mut self.spectrum);
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        self.spectrum.overlay(plot, ui, cx);
    }

    fn traces(&mut self, traces: &mut Traces, cx: &mut Workspace) {
        self.spectrum.traces(traces, cx);
    }

    fn is_working(&self) -> bool {
        self.spectrum.is_working() || self.readouts.is_working()
    }
}

fn shows_spectrum(cx: &Workspace) -> bool {
    matches!(cx.settings.view.plots, Plots::All | Plots::Spectrum)
}

/// For whatever has just been asked of the spectrum.
fn reveal_spectrum(cx: &mut Workspace) {
    if !shows_spectrum(cx) {
        cx.settings.view.plots = Plots::Spectrum;
    }
}

/// The channel that a setting names, if the input has it. Otherwise the first in sight.
fn channel_or_first(cx: &Workspace, named: Option<ChannelNumber>) -> usize {
    let all = cx.info().map_or(0, |info| info.layout.channels);
    named.map(|channel| channel.get()).filter(|&channel| channel < all).unwrap_or(cx.channels().start)
}

fn is_iq(cx: &Workspace) -> bool {
    cx.info().is_some_and(|info| info.layout.format.iq)
}
