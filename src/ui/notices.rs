//! Messages that float over the corner of the plots. An error stays until it is dismissed.

use std::sync::Arc;

use egui::{Align2, Area, Context, Frame, Id, Order, Rect, Stroke, vec2};
use parking_lot::Mutex;

use super::theme::Colors;

const SHOWN_S: f64 = 5.0;
const MOST_NOTICES: usize = 4;

struct Notice {
    text: String,
    /// When it goes by itself; never for an error.
    until_s: Option<f64>,
}

/// A handle that tasks can post to as well.
#[derive(Clone, Default)]
pub struct Notices(Arc<Mutex<Vec<Notice>>>);

impl Notices {
    pub fn inform(&self, text: String, now_s: f64) {
        self.push(Notice { text, until_s: Some(now_s + SHOWN_S) });
    }

    pub fn fail(&self, text: String) {
        self.push(Notice { text, until_s: None });
    }

    fn push(&self, notice: Notice) {
        let mut notices = self.0.lock();
        notices.retain(|old| old.text != notice.text);
        notices.push(notice);
        if notices.len() > MOST_NOTICES {
            notices.remove(0);
        }
    }

    pub fn first_error(&self) -> Option<String> {
        self.0.lock().iter().find(|notice| notice.until_s.is_none()).map(|notice| notice.text.clone())
    }

    pub fn show(&self, ctx: &Context, over: Rect) {
        let mut notices = self.0.lock();
        notices.retain(|notice| notice.until_s.is_none_or(|until_s| ctx.time() < until_s));
        if notices.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("notices")).order(Order::Foreground).pivot(Align2::RIGHT_BOTTOM);
        area.fixed_pos(over.right_bottom() - vec2(16.0, 16.0)).show(ctx, |ui| {
            ui.set_width((over.width() - 48.0).clamp(120.0, 420.0));
            let colors = Colors::of(ui);
            notices.retain(|notice| {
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
