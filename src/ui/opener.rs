//! Choosing an input: the file dialog, a dropped file, a typed name and the recent ones.

use egui::{Align2, Button, Id, Key, LayerId, Modifiers, Order, Ui};

use super::dialog::{self, Dialog};
use super::{Part, Place, Workspace, widgets};
use crate::engine::session::Input;

pub const DEMO: &str = "gen:demo";

#[derive(Default)]
pub struct Opener {
    dialog: Option<Dialog>,
}

impl Opener {
    fn ask(&mut self, cx: &Workspace) {
        self.dialog.get_or_insert_with(|| dialog::pick(cx, "Open a recording", &[]));
    }
}

impl Part for Opener {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::COMMAND, Key::O, "Open a file") {
            self.ask(cx);
        }
        let dropped =
            cx.ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(path) = dialog::chosen(&mut self.dialog).or(dropped) {
            cx.open(Input::named(path));
        }
        if cx.ctx.input(|input| !input.raw.hovered_files.is_empty()) {
            let (painter, screen) = (
                cx.ctx.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop"))),
                cx.ctx.content_rect(),
            );
            painter.rect_filled(screen, 0.0, egui::Color32::from_black_alpha(170));
            painter.text(
                screen.center(),
                Align2::CENTER_CENTER,
                "Drop to open",
                egui::FontId::proportional(22.0),
                egui::Color32::WHITE,
            );
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place != Place::OpenMenu {
            return;
        }
        if ui
            .add(Button::new("File…").shortcut_text("Ctrl+O"))
            .on_hover_text("Audio or radio IQ, in any format")
            .clicked()
        {
            self.ask(cx);
            ui.close();
        }
        let mut chosen = None;
        ui.add_enabled_ui(!cx.recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| {
                for input in &cx.recent {
                    let name = std::path::Path::new(&input.name).file_name().unwrap_or(&input.name);
                    if ui.button(name.to_string_lossy()).on_hover_text(input.name.to_string_lossy()).clicked()
                    {
                        chosen = Some(input.clone());
                    }
                }
            })
        });
        if ui
            .button("Demo signal")
            .on_hover_text("A sweep, tones, noise and bursts from the generator")
            .clicked()
        {
            chosen = Some(Input::named(DEMO));
        }
        let tip = "A path, gen:SPEC, audio:NAME or rtltcp://HOST:PORT. Enter opens it";
        ui.scope(|ui| {
            ui.set_max_width(250.0);
            let typed = widgets::typed_with(ui, "Path or name", tip, "", |text| Ok(text.trim().to_owned()));
            let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
            chosen = typed.filter(|name| is_entered && !name.is_empty()).map(Input::named).or(chosen.take());
        });
        if let Some(input) = chosen {
            cx.open(input);
            ui.close();
        }
    }
}
