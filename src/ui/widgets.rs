//! The controls that panels are made of. Each has a label and a tooltip, so all panels look and read alike.

use std::fmt::Display;
use std::str::FromStr;

use egui::collapsing_header::CollapsingHeader;
use egui::{Align, Button, Color32, ComboBox, Frame, Label, Layout, Response, RichText, TextEdit, Ui, vec2};

use super::theme::Colors;

const LABEL_WIDTH: f32 = 84.0;
/// What a slider leaves for its number.
const VALUE_WIDTH: f32 = 66.0;

/// A titled group in the side panel that folds away. Returns what `add` did, if it is open.
pub fn section<R>(ui: &mut Ui, title: &str, open: bool, add: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let header = CollapsingHeader::new(RichText::new(title).strong().size(13.5)).default_open(open);
    let shown = header.show_unindented(ui, |ui| {
        let result = add(ui);
        ui.add_space(3.0);
        result
    });
    ui.separator();
    shown.body_returned
}

/// A label with a control beside it. Sliders, lists and text fields fill the rest of the line.
pub fn row(ui: &mut Ui, label: &str, tip: &str, add: impl FnOnce(&mut Ui) -> Response) -> Response {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let name = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(RichText::new(label).weak()).truncate()).on_hover_text(tip)
        });
        let width = ui.available_width();
        let spacing = ui.spacing_mut();
        (spacing.combo_width, spacing.text_edit_width) = (width, width);
        spacing.slider_width = (width - VALUE_WIDTH).max(40.0);
        ui.label_inputs_by(name.inner.id, add).on_hover_text(tip).on_disabled_hover_text(tip)
    });
    line.inner
}

/// A figure that can't be edited.
pub fn fact(ui: &mut Ui, label: &str, tip: &str, value: impl Into<String>) -> Response {
    row(ui, label, tip, |ui| ui.add(Label::new(value.into()).wrap()))
}

/// A list to choose from. Returns whether the value changed.
pub fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> bool {
    let before = value.clone();
    row(ui, label, tip, |ui| {
        let list = ComboBox::from_id_salt(label).selected_text(name(value)).truncate().show_ui(ui, |ui| {
            for option in options {
                let text = name(&option);
                ui.selectable_value(value, option, text);
            }
        });
        list.response
    });
    *value != before
}

/// Two to four choices side by side. Returns whether the value changed.
pub fn switch<T: PartialEq + Clone>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> bool {
    let (before, options) = (value.clone(), Vec::from_iter(options));
    row(ui, label, tip, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let width = ((ui.available_width() + 2.0) / options.len() as f32 - 2.0).floor();
        let button = |option: T| {
            let button = Button::new(name(&option)).selected(option == before);
            let response = ui.add_sized([width, ui.spacing().interact_size.y], button);
            if response.clicked() {
                *value = option;
            }
            response
        };
        options.into_iter().map(button).reduce(|all, one| all | one).unwrap_or_else(|| ui.response())
    });
    *value != before
}

/// A value that is typed as its flag would be, with the same checks. Returns whether it changed.
pub fn typed<T: FromStr<Err = String> + Display>(ui: &mut Ui, label: &str, tip: &str, value: &mut T) -> bool {
    typed_with(ui, label, tip, &value.to_string(), str::parse).map(|new| *value = new).is_some()
}

/// A text field that shows `shown`. What is typed counts on Enter or on leaving the field, if `parse` takes it.
/// If not, the reason stands under the field.
pub fn typed_with<T>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    shown: &str,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Option<T> {
    let mut outcome = (None, None);
    row(ui, label, tip, |ui| {
        let (response, value, refusal) = field(ui, label, shown, parse);
        outcome = (value, refusal);
        response
    });
    if let Some(why) = outcome.1 {
        problem(ui, &why);
    }
    outcome.0
}

/// What is being typed into a field, and why it was refused.
#[derive(Clone)]
struct Draft {
    text: String,
    refusal: Option<String>,
}

/// The bare field of [`typed_with`]: its response, the value if one was just taken, and the standing refusal.
pub fn field<T>(
    ui: &mut Ui,
    name: &str,
    shown: &str,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> (Response, Option<T>, Option<String>) {
    let id = ui.make_persistent_id(("field", name));
    let mut draft = ui.data_mut(|data| data.get_temp::<Option<Draft>>(id)).flatten();
    let mut text = draft.as_ref().map_or(shown, |draft| &draft.text).to_owned();
    let color = draft.as_ref().and_then(|draft| draft.refusal.as_ref()).map(|_| Colors::of(ui).error);
    let response = ui.add(TextEdit::singleline(&mut text).id(id).text_color_opt(color));
    if response.changed() {
        draft = Some(Draft { text, refusal: None });
    }
    let mut value = None;
    if response.lost_focus()
        && let Some(Draft { text, .. }) =
            draft.take().filter(|_| !ui.input(|input| input.key_pressed(egui::Key::Escape)))
    {
        match parse(&text) {
            Ok(parsed) => value = Some(parsed),
            Err(why) => draft = Some(Draft { text, refusal: Some(why) }),
        }
    }
    let refusal = draft.as_ref().and_then(|draft| draft.refusal.clone());
    ui.data_mut(|data| data.insert_temp(id, draft));
    (response, value, refusal)
}

/// A submenu of rows, which stays open while they are edited.
pub fn form_menu<R>(
    ui: &mut Ui,
    title: &str,
    add: impl FnOnce(&mut Ui) -> R,
) -> egui::InnerResponse<Option<R>> {
    ui.menu_button(title, |ui| {
        ui.set_width(250.0);
        add(ui)
    })
}

/// An error, where it happened.
pub fn problem(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().color(Colors::of(ui).error)).wrap());
}

/// A line of explanation.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

/// A tinted strip for [`super::Place::Banner`], laid out from left to right.
pub fn banner<R>(ui: &mut Ui, tint: Color32, add: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new().fill(tint.gamma_multiply(0.16)).corner_radius(4).inner_margin(vec2(10.0, 4.0));
    let strip = frame.outer_margin(vec2(8.0, 2.0)).show(ui, |ui| {
        ui.take_available_width();
        ui.horizontal_wrapped(add).inner
    });
    strip.inner
}

/// A value's own name, with a capital.
pub fn title(value: &impl Display) -> String {
    let mut name = value.to_string();
    name.get_mut(..1).map(str::make_ascii_uppercase);
    name
}
