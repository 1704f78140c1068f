//! The list of the window's parts. Within a place, they appear in this order.

use super::Part;

pub fn all() -> Vec<Box<dyn Part>> {
    vec![
        // The input and the settings that every view shares.
        Box::new(super::opener::Opener::default()),
        Box::new(super::files::Saving::default()),
        Box::new(super::setup::Setup),
        // Measurements, and the views that only they fill.
        Box::new(super::instrument::Instrument::default()),
        Box::new(super::instrument::PersistenceView::default()),
        Box::new(super::instrument::ScopeView::default()),
        Box::new(super::zoom::Zooming::default()),
        // The limit line, which is drawn over all traces.
        Box::new(super::mask::MaskPart::default()),
        // Events come first, so that their list stays in place when a click on it makes a selection.
        Box::new(super::events::Events::default()),
        Box::new(super::selection::Selecting::default()),
        Box::new(super::remembered::Remembering::default()),
        Box::new(super::exports::Exports::default()),
        // Live inputs, the generator and playback.
        Box::new(super::live::Transport::default()),
        Box::new(super::live::GeneratorPanel::default()),
        Box::new(super::live::LiveInputs::default()),
        Box::new(super::live::Radio::default()),
        Box::new(super::live::LoopBack::default()),
        Box::new(super::tuning::Lab::default()),
        // Its items end both menus.
        Box::new(super::sharing::Sharing::default()),
        // Below the controls of a live input, and below the selection and the events.
        Box::new(super::files::About::default()),
        Box::new(super::files::NotesPart::default()),
    ]
}
