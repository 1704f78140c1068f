//! The curves of the spectrum plots, before they are drawn.

use std::sync::Arc;

use egui::Color32;

use crate::dsp::transform::BinAxis;

pub struct Traces {
    /// Drawn in this order. At first they are "Peak" and "Mean" of [`super::Workspace::spectrum`] for each channel.
    pub curves: Vec<Curve>,
    /// What the level axis and the readout call a level.
    pub unit: String,
    /// Added to the levels on the axis and in the readout. It moves no curve.
    pub offset_db: f64,
    /// What the curves are of, written beside the plots.
    pub caption: String,
}

#[derive(Clone)]
pub struct Curve {
    pub label: String,
    pub channel: usize,
    pub color: Color32,
    /// The area under it is tinted.
    pub filled: bool,
    pub bins: BinAxis,
    /// Linear power for each bin. A pixel shows the strongest of its bins.
    pub powers: Arc<[f32]>,
    /// Added to its levels, which moves it.
    pub gain_db: f64,
}
