//! XY: a constellation for IQ, and for two channels a goniometer with their correlation.

use egui::{Align2, Rect, Stroke, Ui, pos2, vec2};

use super::following::Following;
use super::shading::{self, Textures, announce, say};
use super::{channel_or_first, is_iq};
use crate::engine::instrument::scope;
use crate::engine::instrument::xy::{Figure, Settings, Xy};
use crate::signal::settings::Plots;
use crate::signal::{Axis, Reading};
use crate::ui::axes::{self, BOTTOM_HEIGHT, Ruler, Unit};
use crate::ui::plots::layout;
use crate::ui::theme::{Colors, plot_font};
use crate::ui::{Plot, Workspace};

/// The room under a goniometer for its correlation.
const METER_HEIGHT: f32 = 58.0;

#[derive(Default)]
pub struct XyView {
    dots: Following<Xy>,
    textures: Textures<Figure>,
}

impl XyView {
    pub fn is_working(&self) -> bool {
        self.dots.is_working()
    }

    pub fn show(&mut self, ui: &Ui, cx: &mut Workspace) {
        let Some(info) = cx.info() else { return };
        let (iq, colors, map) = (is_iq(cx), Colors::of(ui), cx.settings.display.colormap);
        let room = layout::inner(ui.max_rect(), info);
        let side =
            room.width().min(room.height() - if iq { BOTTOM_HEIGHT } else { METER_HEIGHT }).max(1.0).floor();
        let square =
            Rect::from_min_size(pos2(room.center().x - side / 2.0, room.top()).round(), vec2(side, side));
        let last = info.layout.channels.saturating_sub(if iq { 1 } else { 2 });
        let channel = channel_or_first(cx, cx.settings.measure.scope.channel).min(last);
        let top = scope::top(&cx.settings.measure.scope);
        self.dots.follow(cx, channel..channel + 1, &Settings { channel, top });

        let axis = Axis::linear(-top, top);
        let plot = Plot::new(ui, cx, Plots::Scope, channel, square, axis, axis);
        let (ruler, guide) =
            (Ruler::vertical(&axis, Unit::Plain, side / 2.0), Stroke::new(1.0, shading::GUIDE));
        shading::darken(&plot, map);
        ruler.left_of(ui, square);
        if iq {
            axes::lines(&plot, &ruler, &ruler, guide);
            ruler.below(ui, square);
        } else {
            for [x, y] in [[top, top], [-top, top], [0.0, top], [top, 0.0]] {
                plot.painter.line_segment([plot.pos(x, y), plot.pos(-x, -y)], guide);
            }
        }
        if let Some(figure) = self.dots.shown() {
            self.textures.update(ui.ctx(), figure, map, std::slice::from_ref(&figure.shades));
            self.textures.draw(0, &plot, [-figure.top, figure.top], [-figure.top, figure.top]);
            if !iq {
                correlation(
                    ui,
                    Rect::from_min_size(square.left_bottom() + vec2(0.0, 26.0), vec2(side, 8.0)),
                    figure.correlation,
                );
            }
        }
        axes::frame(ui, square);
        let names = match iq {
            true => [(Align2::RIGHT_CENTER, "I".into()), (Align2::CENTER_TOP, "Q".into())],
            false => [
                (Align2::LEFT_TOP, cx.channel_name(channel)),
                (Align2::RIGHT_TOP, cx.channel_name(channel + 1)),
            ],
        };
        match self.dots.error() {
            Some(why) => say(ui, &plot, Align2::CENTER_CENTER, &format!("–  {why}"), colors.text),
            None => names.iter().for_each(|(anchor, name)| say(ui, &plot, *anchor, name, colors.weak)),
        }
        super::scope::magnify(ui, &plot, cx);
    }
}

/// A bar from the middle: to the right for channels that agree, to the left for those that cancel.
fn correlation(ui: &Ui, bar: Rect, reading: Reading<f64>) {
    let (colors, painter) = (Colors::of(ui), ui.painter());
    painter.rect_filled(bar, 0.0, colors.plot);
    if let Ok(value) = reading {
        let end = pos2(bar.center().x + value as f32 * bar.width() / 2.0, bar.bottom());
        painter.rect_filled(
            Rect::from_two_pos(bar.center_top(), end),
            0.0,
            if value < 0.0 { colors.error } else { colors.good },
        );
    }
    axes::frame(ui, bar);
    Ruler::of([(0.0, "-1"), (0.5, "0"), (1.0, "+1")].map(|(at, label)| (at, label.into()))).below(ui, bar);
    let text = reading
        .map_or_else(|why| format!("Correlation  –  {why}"), |value| format!("Correlation {value:+.2}"));
    let place = painter.text(
        bar.center_top() - vec2(0.0, 4.0),
        Align2::CENTER_BOTTOM,
        &text,
        plot_font(),
        colors.text,
    );
    announce(ui, place, &text)
        .on_hover_text("+1: the same signal in both. 0: unrelated. -1: they cancel in mono");
}
