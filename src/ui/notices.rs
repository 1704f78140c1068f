//! Messages that float over the corner of the plots. An error stays until it is dismissed.

use egui::{Align2, Area, Context, Frame, Id, Order, Rect, Stroke, vec2};

use super::theme::Colors;

const SHOWN_S: f64 = 5.0;
const MOST_NOTICES: usize = 4;

struct Notice {
    text: String,
    /// When it goes by itself; never for an error.
    until_s: Option<f64>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn inform(&mut self, text: String, now_s: f64) {
        self.push(Notice { text, until_s: Some(now_s + SHOWN_S) });
    }

    pub fn fail(&mut self, text: String) {
        self.push(Notice { text, until_s: None });
    }

    fn push(&mut self, notice: Notice) {
        self.0.retain(|old| old.text != notice.text);
        self.0.push(notice);
        self.0.drain(..self.0.len().saturating_sub(MOST_NOTICES));
    }

    pub fn first_error(&self) -> Option<&str> {
        self.0.iter().find(|notice| notice.until_s.is_none()).map(|notice| notice.text.as_str())
    }

    pub fn show(&mut self, ctx: &Context, over: Rect) {
        self.0.retain(|notice| notice.until_s.is_none_or(|until_s| ctx.time() < until_s));
        if self.0.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("notices")).order(Order::Foreground).pivot(Align2::RIGHT_BOTTOM);
        area.fixed_pos(over.right_bottom() - vec2(16.0, 16.0)).show(ctx, |ui| {
            ui.set_width((over.width() - 48.0).clamp(120.0, 420.0));
            let colors = Colors::of(ui);
            self.0.retain(|notice| {
                let edge = if notice.until_s.is_some() { colors.accent } else { colors.error };
                let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.0, edge)).inner_margin(10);
                let dismissed = frame.show(ui, |ui| {
                    ui.take_available_width();
                    ui.add(egui::Label::new(&notice.text).wrap().selectable(true));
                    notice
                        .until_s
                        .inspect(|until_s| ctx.request_repaint_after_secs((until_s - ctx.time()) as f32));
                    notice.until_s.is_none() && ui.button("Dismiss").clicked()
                });
                !dismissed.inner
            });
        });
    }
}
