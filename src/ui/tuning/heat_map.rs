//! Auto-tune's grid: a row for each block size, a column for each stream count, and the speed as a colour.

use egui::{Align2, Button, Color32, Rect, RichText, Stroke, StrokeKind, Ui, pos2, vec2};

use crate::engine::tuning::{Setting, Sweep, Trial};
use crate::signal::settings::Colormap;
use crate::signal::units::format_si;
use crate::ui::colormap;
use crate::ui::theme::{Colors, plot_font};

const HEAD_HEIGHT: f32 = 16.0;
const SIZES_WIDTH: f32 = 56.0;

/// Returns the cell that was clicked. `in_force` is outlined.
pub fn show(
    ui: &mut Ui,
    area: Rect,
    sweep: &Sweep,
    budget_s: Option<f64>,
    in_force: [usize; 2],
) -> Option<Setting> {
    let colors = Colors::of(ui);
    let cells = Rect::from_min_max(area.min + vec2(SIZES_WIDTH, HEAD_HEIGHT), area.max);
    let size = cells.size() / vec2(sweep.streams.len() as f32, sweep.block_sizes.len() as f32);
    let write =
        |ui: &Ui, place, align, text: String| ui.painter().text(place, align, text, plot_font(), colors.weak);
    write(ui, cells.min - vec2(6.0, 2.0), Align2::RIGHT_BOTTOM, "streams".into());
    let mut clicked = None;
    for (row, &block_size) in sweep.block_sizes.iter().enumerate() {
        for (column, &streams) in sweep.streams.iter().enumerate() {
            let rect =
                Rect::from_min_size(cells.min + vec2(column as f32, row as f32) * size, size).shrink(1.0);
            if row == 0 {
                write(
                    ui,
                    pos2(rect.center().x, cells.top() - 2.0),
                    Align2::CENTER_BOTTOM,
                    streams.to_string(),
                );
            }
            if column == 0 {
                write(
                    ui,
                    pos2(cells.left() - 6.0, rect.center().y),
                    Align2::RIGHT_CENTER,
                    block_size.to_string(),
                );
            }
            let setting = Setting { streams, block_size };
            if cell(ui, rect, sweep, setting, budget_s) {
                clicked = Some(setting);
            }
            if in_force == [streams.get(), block_size.get()] {
                ui.painter().rect_stroke(rect, 3.0, Stroke::new(2.0, colors.strong), StrokeKind::Middle);
            }
        }
    }
    clicked
}

/// Returns whether it was clicked.
fn cell(ui: &mut Ui, rect: Rect, sweep: &Sweep, setting: Setting, budget_s: Option<f64>) -> bool {
    let colors = Colors::of(ui);
    let Some(trial) = sweep.trial(setting) else {
        ui.painter().rect_filled(rect, 3.0, colors.plot);
        if let Some((_, why)) = sweep.refused.iter().find(|(refused, _)| *refused == setting) {
            ui.place(rect, egui::Label::new(RichText::new("×").weak())).on_hover_text(why);
        }
        return false;
    };
    let (figures, is_within) = (&trial.reading.figures, trial.is_within(budget_s));
    let share = figures.samples_per_second / sweep.best(None).map_or(1.0, Trial::samples_per_second);
    let (fill, ink) = match is_within {
        true => (
            colormap::color(Colormap::Viridis, share),
            if share > 0.6 { Color32::BLACK } else { Color32::WHITE },
        ),
        false => (colors.control, colors.weak),
    };
    let mut text = RichText::new(format_si(figures.samples_per_second, "")).font(plot_font()).color(ink);
    if sweep.best(budget_s).is_some_and(|best| best.setting == setting) {
        text = text.underline();
    }
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    let button = Button::new(text).small().truncate().fill(fill).corner_radius(3).min_size(rect.size());
    let (speed, latency) = (format_si(figures.samples_per_second, "S/s"), format_si(figures.latency_s, "s"));
    let over = if is_within { "" } else { ", over the budget" };
    let name = format!("{setting}: {speed}, latency {latency}{over}");
    let advice = format!("{} Click to run with this setting.", trial.reading.verdict.headline);
    super::named(ui.place(rect, button), &name).on_hover_text(advice).clicked()
}

/// The result in a line.
pub fn summary(sweep: &Sweep, budget_s: Option<f64>) -> String {
    let Some(best) = sweep.best(budget_s) else { return "No setting is within the budget.".into() };
    let automatic = sweep.trial(sweep.automatic).map_or(String::new(), |automatic| {
        format!(
            " The default reaches {:.0}% of it.",
            100.0 * automatic.samples_per_second() / best.samples_per_second()
        )
    });
    format!("Best: {}, at {}.{automatic}", best.setting, format_si(best.samples_per_second(), "S/s"))
}
