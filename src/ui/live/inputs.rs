//! What all live inputs have: the menu of sound inputs, the history's size, and the notice of a fault.

use egui::{RichText, Ui};

use super::device_list::DeviceList;
use crate::engine::session::Input;
use crate::signal::clock::format_time;
use crate::signal::units::format_bytes;
use crate::source::spool::HISTORY_BYTES;
use crate::source::{LinkState, audio, generator};
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Workspace, widgets};

#[derive(Default)]
pub struct LiveInputs {
    devices: DeviceList,
}

impl Part for LiveInputs {
    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::OpenMenu => self.menu(ui, cx),
            Place::Banner => fault(ui, cx),
            Place::StatusLine => history(ui, cx),
            _ => {}
        }
    }
}

impl LiveInputs {
    fn menu(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let menu =
            ui.menu_button("Sound input", |ui| self.devices.menu(ui, cx, |devices| &devices.audio_inputs));
        menu.response.on_hover_text("A microphone, a line input, or the monitor of what the system plays");
        if let Some(name) = menu.inner.flatten() {
            cx.open(Input::named(format!("{}{name}", audio::PREFIX)));
            ui.close();
        }
    }
}

fn fault(ui: &mut Ui, cx: &Workspace) {
    let Some(source) = cx.session.source().filter(|_| cx.session.opening().is_none()) else { return };
    let Some(link) = source.link() else { return };
    let (colors, name) = (Colors::of(ui), &source.info().name);
    match link.state() {
        LinkState::Up => {}
        LinkState::Reconnecting => {
            drop(widgets::banner(ui, colors.warning, |ui| ui.label(format!("Reconnecting to {name}…"))))
        }
        LinkState::Down(why) => widgets::banner(ui, colors.error, |ui| {
            ui.label(RichText::new(format!("No signal from {name}:")).strong());
            ui.label(format!("{why}. What arrived is kept."));
            if ui
                .button("Reconnect")
                .on_hover_text("Try again; the time in between is marked as a gap")
                .clicked()
            {
                link.reconnect();
            }
        }),
    }
}

/// The generator needs no history, since it can make any sample again.
fn history(ui: &mut Ui, cx: &Workspace) {
    let Some(source) = cx.session.source().filter(|source| source.info().live) else { return };
    let (info, kept) = (source.info(), source.extent().samples);
    if super::open_input_after(cx, generator::PREFIX).is_none() {
        let most = HISTORY_BYTES / info.layout.stride() as u64;
        let [kept, most] = [kept.end - kept.start, most]
            .map(|samples| format_time((samples as f64 / info.rate_hz).floor(), 1.0));
        let tip =
            format!("How far back you can scroll, play and save: the newest {}", format_bytes(HISTORY_BYTES));
        ui.weak(format!("History {kept} of {most}")).on_hover_text(tip);
    }
}
