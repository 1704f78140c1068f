//! The window's parts for live inputs, the generator and playback.

mod device_list;
mod generator;
mod inputs;
mod loop_back;
mod radio;
mod transport;

pub use generator::GeneratorPanel;
pub use inputs::LiveInputs;
pub use loop_back::LoopBack;
pub use radio::Radio;
pub use transport::Transport;

use super::{Tab, Workspace};

/// Brings an input's own controls into sight.
fn show_source_tab(cx: &mut Workspace) {
    (cx.layout.side_is_open, cx.layout.tab) = (true, Tab::Source);
}

/// What follows `prefix` in the name of the open input, if it starts so.
fn open_input_after(cx: &Workspace, prefix: &str) -> Option<String> {
    Some(cx.session.input()?.name.to_str()?.strip_prefix(prefix)?.to_owned())
}
