//! Everything that a user can set, as one value that serves flags, settings files, pictures and the window.
//!
//! Each field's type checks its own range when it is parsed, so all of them refuse the same values.

mod analysis;
mod bounded;
mod display;
mod input;
mod instrument;
mod mask;
mod measure;
mod pipeline;

use serde::{Deserialize, Serialize};

pub use analysis::*;
pub use bounded::*;
pub use display::*;
pub use input::*;
pub use instrument::*;
pub use mask::*;
pub use measure::*;
pub use pipeline::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub mask: Option<Mask>,
    pub analysis: Analysis,
    pub display: Display,
    pub view: View,
    pub measure: Measure,
    /// Left out of files and pictures: it suits one machine, and changes no result.
    #[serde(skip)]
    pub pipeline: PipelineSettings,
}
