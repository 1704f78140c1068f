//! The verdict in words, beside a bar for each thing that could be the limit.

use egui::{Align2, Label, Rect, RichText, Ui, UiBuilder, vec2};

use super::timeline::color;
use crate::engine::tuning::{Limit, Phase, Verdict};
use crate::ui::theme::{Colors, plot_font};

const BARS_WIDTH: f32 = 220.0;
const NAME_WIDTH: f32 = 66.0;
const VALUE_WIDTH: f32 = 36.0;

pub fn show(ui: &mut Ui, area: Rect, verdict: Option<&Verdict>) {
    ui.painter().rect_filled(area, 5.0, Colors::of(ui).panel);
    let inside = area.shrink2(vec2(12.0, 7.0));
    let (words, bars) = inside.split_left_right_at_x(inside.right() - BARS_WIDTH.min(inside.width() / 3.0));
    let (headline, more) = match verdict {
        Some(verdict) => (verdict.headline.as_str(), format!("{} {}", verdict.finding, verdict.advice)),
        None => {
            ("Nothing is running.", "Run a load, then change the streams or the block size and watch.".into())
        }
    };
    let mut text = ui.new_child(UiBuilder::new().max_rect(words));
    text.set_clip_rect(area.intersect(ui.clip_rect()));
    text.spacing_mut().item_spacing.y = 2.0;
    text.add(Label::new(RichText::new(headline).heading().strong()).truncate());
    text.add(Label::new(more).wrap());

    let step = bars.height() / 4.0;
    for (index, (limit, share)) in verdict.iter().flat_map(|verdict| verdict.shares.all()).enumerate() {
        let line = Rect::from_min_size(bars.min + vec2(0.0, index as f32 * step), vec2(bars.width(), step));
        bar(ui, line, limit, share, verdict.is_some_and(|verdict| verdict.limit == limit));
    }
}

fn bar(ui: &Ui, line: Rect, limit: Limit, share: f64, is_the_limit: bool) {
    let (colors, painter) = (Colors::of(ui), ui.painter());
    let (name, fill) = match limit {
        Limit::Source => ("source", color(ui, Phase::Fill)),
        Limit::Link => ("link", color(ui, Phase::Upload)),
        Limit::Kernel => ("kernel", color(ui, Phase::Kernel)),
        Limit::Overhead => ("overhead", colors.weak),
    };
    let rail = Rect::from_x_y_ranges(
        line.left() + NAME_WIDTH..=line.right() - VALUE_WIDTH,
        line.center().y - 3.5..=line.center().y + 3.5,
    );
    let ink = if is_the_limit { colors.strong } else { colors.weak };
    painter.text(rail.left_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, name, plot_font(), ink);
    painter.text(
        line.right_center(),
        Align2::RIGHT_CENTER,
        format!("{:.0}%", 100.0 * share),
        plot_font(),
        ink,
    );
    painter.rect_filled(rail, 2.0, colors.control);
    painter.rect_filled(rail.with_max_x(rail.left() + rail.width() * share as f32), 2.0, fill);
}
