//! The small spectrogram in the form, which shows at a glance whether a format is the right one.

use egui::{Align2, Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::engine::preview::Preview;
use crate::engine::session::Input;
use crate::engine::task::Task;
use crate::signal::Axis;
use crate::signal::clock::format_time;
use crate::signal::settings::Colormap;
use crate::signal::units::power_to_db;
use crate::source::Info;
use crate::ui::axes::{self, Ruler, Unit};
use crate::ui::theme::{Colors, plot_font};
use crate::ui::{Workspace, colormap, widgets};

const HEIGHT: f32 = 130.0;
/// Lines the picture up with the fields above it, and leaves room for a radio frequency.
const GUTTER: f32 = 90.0;
/// The colours span this much under the strongest bin, so that plain noise looks plain.
const RANGE_DB: f64 = 70.0;

#[derive(Default)]
pub struct Pane {
    /// What was last asked for.
    input: Option<Input>,
    task: Option<Task<Preview>>,
    shown: Option<Result<(Preview, TextureHandle), String>>,
}

impl Pane {
    pub fn follow(&mut self, input: Option<Input>, cx: &Workspace) {
        if self.input != input {
            self.shown.take_if(|shown| input.is_none() || shown.is_err());
            self.task =
                input.clone().map(|input| cx.spawn("preview", move |cancel| Preview::of(&input, cancel)));
            self.input = input;
        }
        if let Some(outcome) = Task::take(&mut self.task) {
            let with_picture = |preview: Preview| {
                let picture = picture(&preview, cx.settings.display.colormap);
                (preview, cx.ctx.load_texture("preview", picture, TextureOptions::LINEAR))
            };
            self.shown = Some(outcome.map(with_picture).map_err(|error| error.root_cause().to_string()));
            cx.ctx.request_repaint();
        }
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    pub fn info(&self) -> Option<&Info> {
        Some(&self.shown.as_ref()?.as_ref().ok()?.0.info)
    }

    pub fn error(&self) -> Option<&String> {
        self.shown.as_ref()?.as_ref().err()
    }

    /// Without a rate, the axes are left bare.
    pub fn show(&self, ui: &mut Ui, has_rate: bool) {
        let (room, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT + axes::BOTTOM_HEIGHT), Sense::hover());
        let (rect, colors) = (
            Rect::from_min_size(room.min + vec2(GUTTER, 0.0), vec2(room.width() - GUTTER, HEIGHT)),
            Colors::of(ui),
        );
        ui.painter().rect_filled(rect, 0.0, colors.plot);
        match &self.shown {
            Some(Ok((preview, texture))) => {
                ui.painter().image(
                    texture.id(),
                    rect,
                    Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                    Color32::WHITE,
                );
                if has_rate {
                    let (band, seconds) =
                        (preview.info.band(), preview.samples as f64 / preview.info.rate_hz);
                    let frequencies = Axis::linear(band.low_hz, band.high_hz.max(band.low_hz.next_up()));
                    Ruler::vertical(&frequencies, Unit::Hertz, HEIGHT).left_of(ui, rect);
                    Ruler::horizontal(&Axis::linear(0.0, seconds), Unit::Seconds, rect.width())
                        .below(ui, rect);
                }
                caption(ui, preview, has_rate);
            }
            Some(Err(why)) => widgets::problem(ui, &widgets::title(why)),
            None => {
                let text =
                    if self.input.is_some() { "Reading…" } else { "Choose a format to see a preview" };
                ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, plot_font(), colors.weak);
                widgets::hint(ui, "");
            }
        }
        axes::frame(ui, rect);
    }
}

fn caption(ui: &mut Ui, preview: &Preview, has_rate: bool) {
    if preview.nonfinite > 0 {
        return widgets::problem(
            ui,
            "Some values are no numbers, so this is probably not the file's format.",
        );
    }
    let length = preview.whole_samples.map(|samples| match has_rate {
        true => format!("The file lasts {}. ", format_time(samples as f64 / preview.info.rate_hz, 0.01)),
        false => format!("The file has {samples} samples. "),
    });
    widgets::hint(
        ui,
        &format!("{}A wrong format looks like even noise, or mirrored.", length.unwrap_or_default()),
    );
}

fn picture(preview: &Preview, map: Colormap) -> ColorImage {
    let (columns, bins) = (&preview.columns, preview.columns[0].len());
    let top_db = power_to_db(columns.iter().flatten().copied().fold(0.0, f64::max));
    let color = |power| colormap::color(map, (1.0 + (power_to_db(power) - top_db) / RANGE_DB).max(0.0));
    let pixels = (0..bins).rev().flat_map(|bin| columns.iter().map(move |column| color(column[bin])));
    ColorImage::new([columns.len(), bins], pixels.collect())
}
