//! What the plots draw: columns of spectra and levels, and the spectrum of a span.
//!
//! - Every sample lies in a column, every frame in a column, and every bin in a row.
//! - Columns are computed once and kept while the view only moves along them, so panning and live scrolling cost
//!   only what comes into sight.
//! - Only the overview and the current view are kept.

mod cache;
mod fold;
mod grid;
mod plan;
mod spectrum;
mod views;

pub use grid::Grid;
pub use plan::{Column, Plan, Rows, Spectra, Subject};
pub use spectrum::Spectrum;
pub use views::{Views, Wanted};
