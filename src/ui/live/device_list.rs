//! The sound devices, listed afresh each time a menu of them opens. Listing opens none of them.

use egui::{ComboBox, Ui};

use crate::engine::task::Task;
use crate::source::audio::{self, DEFAULT_DEVICE, Device, Devices};
use crate::ui::{Workspace, widgets};

#[derive(Default)]
pub struct DeviceList {
    listing: Option<Task<Devices>>,
    listed: Option<anyhow::Result<Devices>>,
    shown_in_frame: Option<u64>,
}

impl DeviceList {
    /// A button for each device of one kind, or why there is none. Returns the name of one that is clicked.
    pub fn menu(&mut self, ui: &mut Ui, cx: &Workspace, kind: fn(&Devices) -> &[Device]) -> Option<String> {
        let frame = ui.ctx().cumulative_frame_nr();
        if self.shown_in_frame.replace(frame).is_none_or(|last| last + 1 < frame) {
            self.listing = Some(cx.spawn("devices", |_| audio::devices()));
        }
        self.listed = Task::take(&mut self.listing).or(self.listed.take());
        match self.listed.as_ref().map(|listed| listed.as_ref().map(kind)) {
            None => drop(ui.weak("Looking…")),
            Some(Err(error)) => widgets::problem(ui, &format!("{error:#}")),
            Some(Ok([])) => drop(ui.weak("No sound device was found")),
            Some(Ok(devices)) => {
                let default =
                    Device { name: DEFAULT_DEVICE.into(), description: "The system's default".into() };
                let clicked = [&default].into_iter().chain(devices).filter(|device| {
                    ui.selectable_label(false, &device.description).on_hover_text(&device.name).clicked()
                });
                return clicked.fold(None, |_, device| Some(device.name.clone()));
            }
        }
        None
    }

    /// A row to choose the output. Returns whether it changed.
    pub fn choose_output(&mut self, ui: &mut Ui, cx: &Workspace, name: &mut String) -> bool {
        let before = name.clone();
        widgets::row(ui, "Output", "The sound card that plays", |ui| {
            let list = ComboBox::from_id_salt("output").selected_text(&before).truncate().show_ui(ui, |ui| {
                if let Some(chosen) = self.menu(ui, cx, |devices| &devices.audio_outputs) {
                    *name = chosen;
                }
            });
            list.response
        });
        *name != before
    }
}
