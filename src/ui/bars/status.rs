//! The status line: back end, throughput, latency, drops and progress.

use std::time::{Duration, Instant};

use egui::{Align, Label, Layout, ProgressBar, RichText, Ui};

use crate::engine::span::dropped_samples;
use crate::pipeline::Counters;
use crate::signal::settings::Backend;
use crate::signal::units::format_si;
use crate::ui::theme::Colors;
use crate::ui::{Part, Place, Workspace};

/// Rates are averages over this long, or over a job that is shorter.
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Status {
    since: Option<(Instant, Counters)>,
    /// Samples a second and seconds of latency, when there last was work.
    rates: Option<(f64, f64)>,
}

impl Status {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Workspace, parts: &mut [Box<dyn Part>]) {
        self.measure(cx);
        ui.horizontal(|ui| {
            ui.style_mut().override_font_id = Some(egui::FontId::proportional(12.0));
            ui.spacing_mut().item_spacing.x = 16.0;
            back_end(ui, cx);
            let [throughput, latency] =
                self.rates.map_or(["–".into(), "–".into()], |(rate, latency_s)| {
                    [format_si(rate, "S/s"), format_si(latency_s, "s")]
                });
            figure(
                ui,
                "Throughput",
                &throughput,
                62.0,
                "Samples of all channels analysed in a second, when there last was work",
            );
            figure(ui, "Latency", &latency, 48.0, "The mean time from a block's last sample to its result");
            input_state(ui, cx);
            parts.iter_mut().for_each(|part| part.ui(Place::StatusLine, ui, cx));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| progress(ui, cx));
        });
    }

    fn measure(&mut self, cx: &Workspace) {
        let (now, counters) = (Instant::now(), cx.session.pipeline().counters());
        let is_busy = cx.views().is_working() || counters.slots_in_use > 0 || cx.nav.is_live();
        if let Some((then, before)) = self.since {
            if is_busy && now - then < INTERVAL {
                return;
            }
            let blocks = counters.blocks - before.blocks;
            if blocks > 0 {
                let samples = (counters.samples - before.samples) as f64;
                let latency = counters.latency - before.latency;
                self.rates =
                    Some((samples / (now - then).as_secs_f64(), latency.as_secs_f64() / blocks as f64));
            }
        }
        self.since = Some((now, counters));
    }
}

/// A name and a value that keeps its width, so that the line doesn't jitter.
fn figure(ui: &mut Ui, name: &str, value: &str, width: f32, tip: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 5.0;
        ui.weak(name).on_hover_text(tip);
        let taken = ui.label(value).on_hover_text(tip).rect.width();
        ui.add_space((width - taken).max(0.0));
    });
}

fn back_end(ui: &mut Ui, cx: &Workspace) {
    let in_force = cx.session.pipeline().in_force();
    let name = if in_force.backend == Backend::Cuda {
        format!("CUDA on {}", in_force.devices.join(", "))
    } else if in_force.fallback.is_some() {
        "CPU (no usable GPU)".into()
    } else {
        "CPU".into()
    };
    let plural = if in_force.streams == 1 { "" } else { "s" };
    let response = ui.label(format!("{name} · {} stream{plural}", in_force.streams));
    response.on_hover_text(
        in_force.fallback.map_or("Where the work runs".into(), |why| format!("On the CPU because: {why}")),
    );
}

fn input_state(ui: &mut Ui, cx: &mut Workspace) {
    let Some(source) = cx.session.source() else { return };
    let (colors, extent) = (Colors::of(ui), source.extent());
    let tip = "Samples that the input lost. They are marked in red on the plots";
    match dropped_samples(&**source, &(0..extent.samples.end)) {
        0 => figure(ui, "Dropped", "0", 0.0, tip),
        dropped => drop(
            ui.colored_label(
                colors.error,
                format!("Dropped {dropped} ({})", format_si(dropped as f64 / source.info().rate_hz, "s")),
            )
            .on_hover_text(tip),
        ),
    }
    let mut warnings = source.warnings();
    warnings.extend(cx.settings.analysis.warning());
    if !warnings.is_empty() {
        let text =
            if warnings.len() == 1 { "1 warning".into() } else { format!("{} warnings", warnings.len()) };
        let button = egui::Button::new(RichText::new(text).color(colors.warning)).frame(false);
        if ui.add(button).on_hover_text(warnings.join("\n")).clicked() {
            warnings.into_iter().for_each(|warning| cx.inform(warning));
        }
    }
}

/// From right to left.
fn progress(ui: &mut Ui, cx: &Workspace) {
    let views = cx.views();
    let mut grids = [views.grid(), views.overview()].into_iter().flatten();
    if let Some(grid) =
        grids.find(|grid| grid.is_working() && grid.progress() < 1.0).filter(|_| !cx.nav.is_live())
    {
        ui.add(
            ProgressBar::new(grid.progress())
                .desired_width(120.0)
                .desired_height(6.0)
                .fill(Colors::of(ui).accent),
        );
        ui.add(
            Label::new(RichText::new(format!("Reading {:.0}%", 100.0 * grid.progress())).weak()).truncate(),
        );
    }
}
