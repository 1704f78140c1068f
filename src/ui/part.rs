//! The seam by which panels, views and overlays join the window.

use egui::Ui;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

use super::{Plot, Traces, Workspace};
use crate::engine::session::Input;
use crate::signal::settings::Plots;

/// One feature of the window. No method may block: long work goes through [`Workspace::spawn`].
///
/// A picture has parts too. It calls all but [`Part::ui`], and [`Workspace::still`] is set.
pub trait Part {
    /// Runs once a frame before anything is drawn, whatever is in sight: for tasks, keys and dialogs.
    fn update(&mut self, _cx: &mut Workspace) {}

    /// Adds controls to a place, while that is in sight.
    fn ui(&mut self, _place: Place, _ui: &mut Ui, _cx: &mut Workspace) {}

    /// Draws along an edge of the plots' `room`, and takes what it has used off it.
    fn reserve(&mut self, _room: &mut egui::Rect, _ui: &mut Ui, _cx: &mut Workspace) {}

    /// Fills the middle of the window, if `plots` is this part's view.
    fn view(&mut self, _plots: Plots, _ui: &mut Ui, _cx: &mut Workspace) {}

    /// Draws over one channel's waveform, spectrogram or spectrum, and sees the pointer before navigation does.
    fn overlay(&mut self, _plot: &mut Plot, _ui: &mut Ui, _cx: &mut Workspace) {}

    /// Changes what the spectrum plots are about to draw.
    fn traces(&mut self, _traces: &mut Traces, _cx: &mut Workspace) {}

    /// Returns whether this part deals with the failure. If none does, it becomes a notice.
    fn open_failed(&mut self, _input: &Input, _error: &anyhow::Error, _cx: &mut Workspace) -> bool {
        false
    }

    /// Whether results are still to come that a picture must wait for.
    fn is_working(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The menu of inputs.
    OpenMenu,
    /// The menu of what can be saved, exported or copied.
    SaveMenu,
    /// The menu of a right click on a plot.
    PlotMenu,
    /// After the input's name, from left to right.
    TopBar,
    /// Above the plots and as wide as they are, for a state that needs attention: see [`super::widgets::banner`].
    Banner,
    /// From left to right.
    StatusLine,
    /// A page of the side panel, made of [`super::widgets::section`]s.
    Side(Tab),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, Serialize, Deserialize)]
pub enum Tab {
    #[default]
    Setup,
    Source,
    Measure,
    Marks,
}

impl Tab {
    pub fn contents(self) -> &'static str {
        match self {
            Self::Setup => "Analysis, display and pipeline",
            Self::Source => "What the input is, and its own controls",
            Self::Measure => "Traces, markers, measurements and the mask",
            Self::Marks => "The selection, events and notes",
        }
    }
}
