//! Play, pause, seek and loop, the playhead, and the menu of how to listen.
//!
//! It is always the input itself that is played. Under a zoom, the zoomed band of it is heard.

use std::sync::Arc;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Key, Modifiers, PopupCloseBehavior, RichText, Shape, Slider, Stroke, Ui, pos2, vec2};
use strum::IntoEnumIterator;

use super::device_list::DeviceList;
use crate::engine::play::{Demodulation, Listening, Playback, SPEEDS};
use crate::signal::clock::format_time;
use crate::signal::settings::Band;
use crate::source::Recording;
use crate::source::audio::DEFAULT_DEVICE;
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Plot, Workspace, widgets};

const FRAME_S: f32 = 1.0 / 60.0;
/// Quiet recordings need a gain. Past full scale the sound is clipped.
const VOLUMES_DB: std::ops::RangeInclusive<f64> = -60.0..=40.0;
/// So that the buttons don't move when their words change.
const BUTTON_SIZE: egui::Vec2 = vec2(68.0, 0.0);

pub struct Transport {
    /// Its band and its loop are taken from the selection, each frame.
    listening: Listening,
    loops: bool,
    only_band: bool,
    device: String,
    devices: DeviceList,
    playback: Option<Playback>,
    /// Where playing is or would start, in the input's samples.
    cursor: Option<u64>,
    /// Where the selection began a frame ago. A new one is played from its start.
    selected: Option<u64>,
    /// Why nothing is heard.
    notice: Option<String>,
    /// The input that all this is about.
    source: Option<u64>,
}

impl Default for Transport {
    fn default() -> Self {
        Self {
            listening: Listening::default(),
            loops: false,
            only_band: false,
            device: DEFAULT_DEVICE.into(),
            devices: DeviceList::default(),
            playback: None,
            cursor: None,
            selected: None,
            notice: None,
            source: None,
        }
    }
}

impl Part for Transport {
    fn update(&mut self, cx: &mut Workspace) {
        let Some(source) = cx.session.source().filter(|_| !cx.still).cloned() else { return };
        if self.source.replace(source.info().id) != Some(source.info().id) {
            (self.playback, self.cursor, self.loops) = (None, None, false);
            let Listening { volume_db, demodulation, .. } = self.listening;
            self.listening = Listening { volume_db, demodulation, ..Listening::default() };
        }
        self.keys(cx);
        self.read_selection(cx, &*source);
        let selected = cx.selection.as_ref().map(|selection| selection.span.start);
        if let Some(playback) = &self.playback {
            playback.listen(self.listening.clone());
            self.follow(cx);
            cx.ctx.request_repaint_after_secs(FRAME_S);
        } else if cx.nav.following || selected.is_some_and(|start| Some(start) != self.selected) {
            self.cursor = None;
        }
        self.selected = selected;
        cx.playhead = self.shown_cursor(cx).filter(|_| self.playback.is_some());
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match (place, &self.notice) {
            (Place::TopBar, _) if cx.session.source().is_some() => self.bar(ui, cx),
            (Place::StatusLine, Some(notice)) if self.playback.is_some() => {
                ui.add(
                    egui::Label::new(RichText::new(widgets::title(notice)).color(Colors::of(ui).warning))
                        .truncate(),
                );
            }
            _ => {}
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        if !plot.shows_time() || cx.still {
            return;
        }
        let is_plain_click = plot.response.clicked()
            && !plot.pointer_is_taken()
            && ui.input(|input| input.modifiers.is_none());
        if let Some(pos) = plot.response.interact_pointer_pos().filter(|_| is_plain_click) {
            let sample = plot.sample_at(pos.x).min(cx.nav.whole().end) * cx.decimation();
            self.seek(cx, sample);
        }
        if let Some(sample) = self.shown_cursor(cx) {
            let (x, top, color) = (plot.x_of_sample(sample), plot.rect.top(), Colors::of(ui).good);
            plot.painter.vline(x, plot.rect.y_range(), Stroke::new(1.5, color));
            let head = vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 7.0)];
            plot.painter.add(Shape::convex_polygon(head, color, Stroke::NONE));
        }
    }
}

impl Transport {
    fn shown_cursor(&self, cx: &Workspace) -> Option<u64> {
        self.cursor.map(|sample| sample / cx.decimation())
    }

    fn keys(&mut self, cx: &mut Workspace) {
        if cx.key(Modifiers::NONE, Key::Space, "Play or pause; freeze a live view or go on") {
            if cx.nav.is_live() && self.cursor.is_none() {
                self.freeze_or_follow(cx)
            } else {
                self.play_or_pause(cx)
            }
        }
        self.loops ^= cx.key(Modifiers::NONE, Key::L, "Loop the selection");
        for (key, factor) in [(Key::OpenBracket, 0.5), (Key::CloseBracket, 2.0)] {
            if cx.key(Modifiers::NONE, key, "Play at half or twice the speed") {
                self.listening.speed = (self.listening.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
            }
        }
    }

    fn read_selection(&mut self, cx: &Workspace, source: &dyn Recording) {
        let selected = cx.selection.as_ref();
        let is_iq = source.info().layout.format.iq;
        let zoomed = cx.settings.analysis.zoom.map(|zoom| Band {
            low_hz: zoom.center_hz - zoom.span_hz / 2.0,
            high_hz: zoom.center_hz + zoom.span_hz / 2.0,
        });
        self.listening.band =
            selected.and_then(|selection| selection.band).filter(|_| self.only_band || is_iq).or(zoomed);
        let span =
            selected.map(|selection| selection.span.clone()).or((!cx.nav.is_live()).then(|| cx.nav.whole()));
        self.listening.repeat =
            span.filter(|_| self.loops).map(|span| span.start * cx.decimation()..span.end * cx.decimation());
    }

    /// Moves the playhead, and turns the page when it leaves the view, unless the user has looked elsewhere.
    fn follow(&mut self, cx: &mut Workspace) {
        let Some(status) = self.playback.as_ref().map(Playback::status) else { return };
        let was_in_sight = self.shown_cursor(cx).is_some_and(|sample| cx.nav.span().contains(&sample));
        (self.cursor, self.notice) = (Some(status.position), status.notice);
        if status.has_ended {
            (self.playback, self.cursor) = (None, None);
            status.error.inspect(|why| cx.fail(&anyhow::anyhow!("cannot play on: {why}")));
        } else if was_in_sight && !cx.nav.following && cx.ctx.dragged_id().is_none() {
            cx.nav.reveal(status.position / cx.decimation());
        }
    }

    fn seek(&mut self, cx: &mut Workspace, sample: u64) {
        self.loops &= self.listening.repeat.as_ref().is_none_or(|repeat| repeat.contains(&sample));
        self.listening.repeat.take_if(|_| !self.loops);
        (self.cursor, cx.nav.following) = (Some(sample), false);
        if let Some(playback) = &self.playback {
            playback.listen(self.listening.clone());
            playback.seek(sample);
        }
        cx.ctx.request_repaint();
    }

    fn freeze_or_follow(&mut self, cx: &mut Workspace) {
        cx.nav.following ^= true;
        if let Some((playback, source)) =
            self.playback.as_ref().zip(cx.session.source()).filter(|_| cx.nav.following)
        {
            playback.seek(source.extent().samples.end);
        }
    }

    fn play_or_pause(&mut self, cx: &mut Workspace) {
        if self.playback.take().is_none() {
            let in_sight = self.shown_cursor(cx).filter(|sample| cx.nav.span().contains(sample));
            self.cursor = in_sight.and(self.cursor);
            self.play(cx);
        }
        cx.ctx.request_repaint();
    }

    /// From the cursor, else from what is live, selected or in sight.
    fn play(&mut self, cx: &mut Workspace) {
        let Some(source) = cx.session.source().map(Arc::clone) else { return };
        let selected = cx.selection.as_ref().map(|selection| selection.span.start);
        let start =
            if cx.nav.following { cx.nav.whole().end } else { selected.unwrap_or(cx.nav.span().start) };
        let from = *self.cursor.get_or_insert(start * cx.decimation());
        if !cx.nav.following {
            cx.nav.reveal(from / cx.decimation());
        }
        let started = Playback::start(source, from, self.listening.clone(), &self.device);
        (self.playback, self.notice) = (started.inspect_err(|error| cx.fail(error)).ok(), None);
    }

    fn bar(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            if cx.nav.is_live() {
                let text = if cx.nav.following { "Freeze" } else { "Go live" };
                let button = Button::new(text).min_size(BUTTON_SIZE).selected(!cx.nav.following);
                if ui
                    .add(button)
                    .on_hover_text("Hold the view to look back; capture goes on (Space)")
                    .clicked()
                {
                    self.freeze_or_follow(cx);
                }
            }
            let text = if self.playback.is_some() { "⏸ Pause" } else { "▶ Play" };
            let tip = "Listen from the playhead; a click on a plot moves it (Space)";
            if ui.add(Button::new(text).min_size(BUTTON_SIZE)).on_hover_text(tip).clicked() {
                self.play_or_pause(cx);
            }
            let button = Button::new("Loop").selected(self.loops);
            self.loops ^= ui.add(button).on_hover_text("Play the selection over and over (L)").clicked();
            let config = MenuConfig::new().close_behavior(PopupCloseBehavior::IgnoreClicks);
            let name = format!("Listen {}", format_speed(self.listening.speed));
            let (button, _) = MenuButton::new(name).config(config).ui(ui, |ui| self.menu(ui, cx));
            button.on_hover_text("Speed, volume, band, demodulation and output");
        });
        if let Some((cursor, source)) = self.cursor.zip(cx.session.source()) {
            let time = format_time(cursor as f64 / source.info().rate_hz, 0.01);
            ui.label(RichText::new(time).monospace().color(Colors::of(ui).good))
                .on_hover_text("The time at the playhead");
        }
        ui.separator();
    }

    fn menu(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some(layout) = cx.session.source().map(|source| source.info().layout) else { return };
        ui.set_width(290.0);
        let speed = Slider::new(&mut self.listening.speed, SPEEDS).logarithmic(true).max_decimals(4);
        let tip = "Pitch changes with it, so 1/16 makes bats audible ([ and ])";
        widgets::row(ui, "Speed", tip, |ui| ui.add(speed.custom_formatter(|speed, _| format_speed(speed))));
        let volume = Slider::new(&mut self.listening.volume_db, VOLUMES_DB).suffix(" dB").fixed_decimals(0);
        widgets::row(ui, "Volume", "0 dB plays the recording as it is; more may clip", |ui| ui.add(volume));
        if layout.format.iq {
            let tip = "How the selected band, or else the centre, becomes sound. USB and LSB are the single sidebands";
            widgets::switch(
                ui,
                "Mode",
                tip,
                &mut self.listening.demodulation,
                Demodulation::iter(),
                ToString::to_string,
            );
        } else {
            let tip = "Hear only the frequencies that are selected on the spectrogram";
            widgets::switch(ui, "Band", tip, &mut self.only_band, [false, true], |only| {
                if *only { "Selected" } else { "All" }.into()
            });
        }
        if layout.channels > 1 {
            let usual = if layout.format.iq { "The first" } else { "The first two, as stereo" };
            let name =
                |channel: &Option<usize>| channel.map_or(usual.into(), |channel| cx.channel_name(channel));
            let channels = [None].into_iter().chain((0..layout.channels).map(Some));
            widgets::choice(
                ui,
                "Channel",
                "One channel is heard in both ears",
                &mut self.listening.channel,
                channels,
                name,
            );
        }
        if self.devices.choose_output(ui, cx, &mut self.device) && self.playback.is_some() {
            self.play(cx);
        }
    }
}

fn format_speed(speed: f64) -> String {
    let rounded = |number: f64| (100.0 * number).round() / 100.0;
    if speed < 1.0 && rounded(speed.recip()).fract() == 0.0 {
        format!("1/{:.0}×", speed.recip())
    } else {
        format!("{}×", rounded(speed))
    }
}
