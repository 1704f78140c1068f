//! A test signal through the sound card's output, beside whatever is open. It plays only when asked.

use egui::Ui;

use super::device_list::DeviceList;
use super::generator::edit_signals;
use crate::engine::play::Stimulus;
use crate::engine::task::Task;
use crate::signal::settings::InputOptions;
use crate::source::audio::{self, DEFAULT_DEVICE};
use crate::source::generator::{DEFAULT_LEVEL_DBFS, DEFAULT_RATE_HZ, PREFIX, Shape, Signal, Spec};
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Tab, Workspace, widgets};

/// How often the window looks whether the output still works.
const POLL_S: f32 = 0.5;

pub struct LoopBack {
    spec: Spec,
    device: String,
    devices: DeviceList,
    starting: Option<Task<Stimulus>>,
    playing: Option<Stimulus>,
}

impl Default for LoopBack {
    fn default() -> Self {
        let signals = vec![Signal::new(Shape::Sine, &[], DEFAULT_LEVEL_DBFS)];
        let spec = Spec { signals, options: InputOptions::default(), seed: 0 };
        Self {
            spec,
            device: DEFAULT_DEVICE.into(),
            devices: DeviceList::default(),
            starting: None,
            playing: None,
        }
    }
}

impl Part for LoopBack {
    fn update(&mut self, cx: &mut Workspace) {
        let started = Task::take(&mut self.starting).or(cx.stimulus.take().map(Ok)).transpose();
        let outcome = started.and_then(|started| {
            if let Some(stimulus) = started {
                (self.spec, self.device) = (stimulus.spec.clone(), stimulus.device.clone());
                self.playing = Some(stimulus);
            }
            self.playing.as_mut().map_or(Ok(()), Stimulus::check)
        });
        if let Err(error) = outcome {
            self.playing = None;
            cx.fail(&error);
        }
        if self.playing.is_some() {
            cx.ctx.request_repaint_after_secs(POLL_S);
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::Banner if self.playing.is_some() => widgets::banner(ui, Colors::of(ui).accent, |ui| {
                ui.label(format!("Playing {PREFIX}{} through {}", self.spec, self.device));
                if ui.button("Stop").on_hover_text("Fade the test signal out").clicked() {
                    self.playing = None;
                }
            }),
            Place::Side(Tab::Source)
                if self.is_on() || super::open_input_after(cx, audio::PREFIX).is_some() =>
            {
                widgets::section(ui, "Test signal", true, |ui| self.panel(ui, cx));
            }
            _ => {}
        }
    }
}

impl LoopBack {
    fn is_on(&self) -> bool {
        self.playing.is_some() || self.starting.is_some()
    }

    fn panel(&mut self, ui: &mut Ui, cx: &Workspace) {
        let (before, mut is_on) = (self.spec.clone(), self.is_on());
        let tip =
            "Send this to the output, to measure what comes back. It starts quietly and rises to its level";
        let is_switched = ui.checkbox(&mut is_on, "Play the test signal").on_hover_text(tip).changed();
        let is_moved = self.devices.choose_output(ui, cx, &mut self.device);
        edit_signals(ui, &mut self.spec.signals, self.spec.options.rate_hz.unwrap_or(DEFAULT_RATE_HZ));
        if is_switched || is_moved || self.spec != before {
            let (input, device, old) =
                (format!("{PREFIX}{}", self.spec), self.device.clone(), self.playing.take());
            self.starting = is_on.then(|| {
                cx.spawn("stimulus", move |_| {
                    // A card may take only one stream, and two signals at once might clip.
                    old.map_or(Ok(()), Stimulus::finish)?;
                    Stimulus::start(&input, &device)
                })
            });
        }
    }
}
