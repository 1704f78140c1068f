//! The zoom FFT: into a band that is selected, in sight or typed, and back out.

use egui::{Align2, Button, Key, Modifiers, RichText, Ui, vec2};

use super::selection::band_text;
use super::theme::Colors;
use super::{Part, Place, Plot, Tab, Workspace, widgets};
use crate::engine::zoom;
use crate::signal::settings::{Analysis, Band, FftSize, Plots, Zoom};
use crate::signal::units::{format_hz, format_si};

const KEYS: &str = "Shift+Z";
const TIP: &str = "Analyse only this band, with all the bins of the FFT, to part close frequencies (Shift+Z)";
/// A frame lasts no more than this part of the time in sight, unless it would have fewer samples than these.
const LONGEST_FRAME: f64 = 0.25;
const LEAST_FFT: usize = 64;

#[derive(Default)]
pub struct Zooming {
    /// What was set before the zoom, to go back to.
    before: Option<(Analysis, Option<Band>)>,
}

impl Part for Zooming {
    fn update(&mut self, cx: &mut Workspace) {
        if cx.settings.analysis.zoom.is_none() {
            self.before = None;
        }
        if cx.key(Modifiers::SHIFT, Key::Z, "Zoom FFT of the selected band, or leave it") {
            match offered(cx) {
                Some(zoom) => self.enter(zoom, cx),
                None if cx.settings.analysis.zoom.is_some() => self.leave(cx),
                None => cx.inform("Select a band first: drag over the spectrogram with Shift held"),
            }
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        match place {
            Place::Banner => self.banner(ui, cx),
            Place::Side(Tab::Setup) => _ = widgets::section(ui, "Zoom FFT", false, |ui| self.section(ui, cx)),
            Place::PlotMenu => self.offer(ui, Button::new("Zoom FFT of this band").shortcut_text(KEYS), cx),
            _ => {}
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        let Some(selection) = cx.selection.as_ref().filter(|selection| selection.band.is_some()) else {
            return;
        };
        let area = plot.region(&selection.span, selection.band);
        let is_drawing = ui.ctx().dragged_id().is_some();
        if (plot.kind, plot.channel) != (Plots::Spectrogram, selection.channel)
            || cx.still
            || is_drawing
            || !area.intersects(plot.rect)
        {
            return;
        }
        let size = vec2(78.0, ui.spacing().interact_size.y);
        // A note's name starts over the left corner, and may reach past the right one.
        let corner = if area.width() < size.x && area.left() - size.x > plot.rect.left() {
            Align2::RIGHT_BOTTOM.anchor_size(area.left_top() - vec2(3.0, 3.0), size).min
        } else {
            Align2::LEFT_BOTTOM.anchor_size(area.right_top() + vec2(3.0, -3.0), size).min
        };
        let rect = egui::Rect::from_min_size(corner.min(plot.rect.max - size).max(plot.rect.min), size);
        let mut over = ui.new_child(egui::UiBuilder::new().id_salt("zoom offer").max_rect(rect));
        self.offer(&mut over, Button::new("Zoom FFT"), cx);
    }
}

/// The selected band, or else the one in sight if that isn't all.
fn offered(cx: &Workspace) -> Option<Zoom> {
    let selected = cx.selection.as_ref().and_then(|selection| selection.band);
    let band = selected.or(cx.settings.view.frequencies.map(|_| cx.frequency_axis().band()))?;
    Some(zoom::around(cx.session.source()?.info(), band))
}

impl Zooming {
    fn enter(&mut self, zoom: Zoom, cx: &mut Workspace) {
        let Some(rate_hz) = cx.info().map(|info| info.rate_hz) else { return };
        let (analysis, span) = (&mut cx.settings.analysis, cx.nav.span());
        let (before, _) = *self.before.get_or_insert((*analysis, cx.settings.view.frequencies));
        let frame_s = LONGEST_FRAME * (span.end - span.start) as f64 / rate_hz;
        let fft = FftSize::at_least(((frame_s * zoom.span_hz) as usize).max(LEAST_FFT).min(before.fft.get()));
        let hop = analysis.hop.filter(|_| fft == analysis.fft);
        *analysis = Analysis { zoom: Some(zoom), fft, hop, ..*analysis };
        (cx.selection, cx.settings.view.selection, cx.settings.view.frequencies) = (None, None, None);
    }

    fn leave(&mut self, cx: &mut Workspace) {
        let (Analysis { fft, hop, .. }, frequencies) =
            self.before.take().unwrap_or((cx.settings.analysis, None));
        cx.settings.analysis = Analysis { zoom: None, fft, hop, ..cx.settings.analysis };
        cx.settings.view.frequencies = frequencies;
    }

    fn offer(&mut self, ui: &mut Ui, button: Button<'_>, cx: &mut Workspace) {
        let zoom = offered(cx);
        let button = ui.add_enabled(zoom.is_some(), button).on_hover_text(TIP);
        let is_clicked =
            button.on_disabled_hover_text("Select a band first, or bring one into sight").clicked();
        if let Some(zoom) = zoom.filter(|_| is_clicked) {
            self.enter(zoom, cx);
        }
    }

    fn banner(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some((zoom, info)) = cx.session.zoom().zip(cx.info()) else { return };
        let bin = format_si(info.rate_hz / cx.settings.analysis.fft.get() as f64, "Hz");
        widgets::banner(ui, Colors::of(ui).accent, |ui| {
            if ui
                .add(Button::new("Leave the zoom").selected(true))
                .on_hover_text("Analyse all frequencies again (Shift+Z)")
                .clicked()
            {
                self.leave(cx);
            }
            ui.label(RichText::new("Zoom FFT").strong());
            ui.label(format!("{}, with a bin every {bin}", band_text(zoom.band()).replace(':', "to")));
        });
    }

    fn section(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        let Some(source) = cx.session.source().cloned() else { return };
        let text = |zoom: Zoom| {
            [zoom.center_hz, zoom.span_hz].map(|hz| format_hz(hz, zoom.span_hz / 1e3)).join(" : ")
        };
        let parse = |text: &str| match text.trim() {
            "" | "off" => Ok(None),
            text => {
                let zoom = text.parse()?;
                zoom::filters(source.info(), zoom).map(|_| Some(zoom)).map_err(|why| why.to_string())
            }
        };
        let (tip, shown) =
            ("CENTER:SPAN, such as 1k:50, or off", cx.settings.analysis.zoom.map_or("off".into(), text));
        match widgets::typed_with(ui, "Centre : span", tip, &shown, parse) {
            Some(Some(zoom)) => self.enter(zoom, cx),
            Some(None) => self.leave(cx),
            None => {}
        }
        self.offer(ui, Button::new("Use the selected band"), cx);
    }
}
