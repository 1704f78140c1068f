//! Choosing an input: the file dialog, a dropped file, a typed name, a recent one, or the same one again.

use egui::{Align2, Button, Id, Key, LayerId, Modifiers, Order, Ui};

use super::dialog::{self, Dialog};
use super::theme::Colors;
use super::{Part, Place, Workspace, widgets};
use crate::engine::session::Input;
use crate::source::Growth;

pub const DEMO: &str = "gen:demo";

#[derive(Default)]
pub struct Opener {
    dialog: Option<Dialog>,
}

impl Part for Opener {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::COMMAND, Key::O, "Open a file") {
            self.ask(cx);
        }
        if cx.key(Modifiers::NONE, Key::F5, "Open the file again") {
            reopen(cx);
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
        match place {
            Place::OpenMenu => self.menu(ui, cx),
            Place::Banner => fault(ui, cx),
            _ => {}
        }
    }
}

/// Only a file can be read twice.
fn file(cx: &Workspace) -> Option<Input> {
    cx.session.input().filter(|_| cx.session.source().is_some_and(|source| !source.info().live)).cloned()
}

fn reopen(cx: &mut Workspace) {
    if let Some(input) = file(cx) {
        cx.open(input);
    }
}

/// Why the plots are incomplete, if they are.
fn fault(ui: &mut Ui, cx: &mut Workspace) {
    let ended = cx.session.source().and_then(|source| match source.extent().growth {
        Growth::Failed(why) => Some(format!("{} ended early: {why}", source.info().name)),
        _ => None,
    });
    let Some(why) = cx.views().error().map(str::to_owned).or(ended) else { return };
    widgets::banner(ui, Colors::of(ui).error, |ui| {
        ui.label(why);
        if file(cx).is_some()
            && ui.button("Open it again").on_hover_text("Read the file as it is now (F5)").clicked()
        {
            reopen(cx);
        }
    });
}

impl Opener {
    fn ask(&mut self, cx: &Workspace) {
        self.dialog.get_or_insert_with(|| dialog::pick(cx, "Open a recording", &[]));
    }

    fn menu(&mut self, ui: &mut Ui, cx: &mut Workspace) {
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
