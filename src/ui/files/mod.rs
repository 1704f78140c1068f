//! The window's parts for files: what an input is and how to read it, notes, and saving.

mod about;
mod notes;
mod preview;
mod reading;
mod saving;

use egui::{Align, Button, Context, Frame, Id, Key, Layout, Modal, ScrollArea, Ui};

pub use about::About;
pub use notes::NotesPart;
pub use saving::Saving;

const FORM_WIDTH: f32 = 460.0;

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Accept,
    Cancel,
}

/// A form in front of the window. `fill` returns the name of the button that accepts it, and whether that can be done.
fn form(ctx: &Context, title: &str, fill: impl FnOnce(&mut Ui) -> (&'static str, bool)) -> Option<Answer> {
    let was_choosing = ctx.any_popup_open();
    let was_typing = ctx.text_edit_focused() || ctx.memory(|memory| memory.focused().is_none());
    let frame = Frame::popup(&ctx.global_style()).inner_margin(14);
    let modal = Modal::new(Id::unique(("form", title))).frame(frame).show(ctx, |ui| {
        ui.set_width(FORM_WIDTH);
        ui.heading(title);
        ui.add_space(4.0);
        let page = ScrollArea::vertical().min_scrolled_height(ctx.content_rect().height() - 130.0);
        let (verb, is_ready) = page.max_height(ctx.content_rect().height() - 130.0).show(ui, fill).inner;
        ui.add_space(6.0);
        let size = egui::vec2(76.0, ui.spacing().interact_size.y);
        let buttons = |ui: &mut Ui| {
            let accept = ui.add_enabled(is_ready, Button::new(verb).min_size(size).selected(true));
            let is_entered = was_typing && ui.input(|input| input.key_pressed(Key::Enter));
            let is_accepted = accept.on_hover_text("Enter").clicked() || is_ready && is_entered;
            let cancel = ui.add(Button::new("Cancel").min_size(size)).on_hover_text("Escape");
            is_accepted.then_some(Answer::Accept).or(cancel.clicked().then_some(Answer::Cancel))
        };
        ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner).inner
    });
    // A click beside the form must not throw away what was typed.
    let is_escaped = !was_choosing && ctx.input(|input| input.key_pressed(Key::Escape));
    modal.inner.or(is_escaped.then_some(Answer::Cancel))
}
