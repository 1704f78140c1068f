//! The window: plots and panels that draw results and edit settings. No signal is processed here.
//!
//! [`App`] is the frame. Every panel, view and overlay in it is a [`Part`], listed in `parts.rs`, and all of them
//! share one [`Workspace`].

mod app;
pub mod axes;
mod bars;
pub mod colormap;
#[cfg(feature = "window")]
pub mod desktop;
pub mod dialog;
mod events;
mod exports;
mod files;
mod instrument;
mod keys;
mod live;
mod mask;
mod navigator;
mod notices;
mod opener;
mod part;
mod parts;
pub mod picture;
mod plot;
pub mod plots;
pub mod remembered;
mod selection;
mod setup;
pub mod sharing;
pub mod theme;
mod traces;
mod tuning;
pub mod widgets;
mod workspace;
mod zoom;

pub use app::App;
pub use navigator::Navigator;
pub use opener::DEMO;
pub use part::{Part, Place, Tab};
pub use plot::{Plot, PlotArea};
pub use traces::{Curve, Traces};
pub use workspace::{Selection, Workspace};
