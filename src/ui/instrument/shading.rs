//! What persistence and XY share: counts in the colours of the colour map, and words in place of them.

use std::sync::Arc;

use egui::{
    Align2, Color32, ColorImage, Context, Id, Pos2, Rect, Sense, TextureHandle, TextureOptions, Ui, pos2,
};

use crate::engine::instrument::shades::Shades;
use crate::signal::settings::Colormap;
use crate::ui::{Plot, colormap};

/// Lines that show on the dark end of every colour map, and hide nothing.
pub const GUIDE: Color32 = Color32::from_rgba_premultiplied(30, 30, 30, 30);

/// The textures of one result, made once.
pub struct Textures<T> {
    of: Option<(Arc<T>, Colormap)>,
    handles: Vec<TextureHandle>,
}

impl<T> Default for Textures<T> {
    fn default() -> Self {
        Self { of: None, handles: Vec::new() }
    }
}

impl<T> Textures<T> {
    pub fn update(&mut self, ctx: &Context, result: &Arc<T>, map: Colormap, all: &[Shades]) {
        if self.of.as_ref().is_some_and(|(own, own_map)| Arc::ptr_eq(own, result) && *own_map == map) {
            return;
        }
        let mut colors: [Color32; 256] =
            std::array::from_fn(|shade| colormap::color(map, shade as f64 / 255.0));
        colors[0] = Color32::TRANSPARENT;
        let texture = |shades: &Shades| {
            let pixels = shades.shades.iter().map(|&shade| colors[usize::from(shade)]).collect();
            ctx.load_texture(
                "shades",
                ColorImage::new([shades.width, shades.height], pixels),
                TextureOptions::NEAREST,
            )
        };
        *self = Self { of: Some((result.clone(), map)), handles: all.iter().map(texture).collect() };
    }

    /// Draws one of them between the values at its two ends.
    pub fn draw(&self, index: usize, plot: &Plot, [left, right]: [f64; 2], [bottom, top]: [f64; 2]) {
        let place = Rect::from_min_max(plot.pos(left, top), plot.pos(right, bottom));
        if let Some(texture) = self.handles.get(index) {
            plot.painter.image(
                texture.id(),
                place,
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
    }
}

/// Like a spectrogram, these plots are dark in both themes: the colour maps are made for that.
pub fn darken(plot: &Plot, map: Colormap) {
    plot.painter.rect_filled(plot.rect, 0.0, colormap::color(map, 0.0));
}

/// Writes on a plot, inside the corner or edge that `anchor` names, so that a screen reader finds it too.
pub fn say(ui: &Ui, plot: &Plot, anchor: Align2, text: &str, color: Color32) {
    announce(ui, plot.tag(ui, anchor.pos_in_rect(&plot.rect.shrink(3.0)), anchor, text, color), text);
}

/// Gives painted text a label.
pub fn announce(ui: &Ui, rect: Rect, text: &str) -> egui::Response {
    let node =
        ui.interact(rect, Id::unique(("words", rect.left() as i32, rect.top() as i32, text)), Sense::hover());
    node.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, text));
    node
}
