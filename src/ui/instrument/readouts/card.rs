//! One readout: a title, and a table that shrinks its type to fit, with any bars beside it or in its place.

use egui::{Align, Align2, Button, FontId, Label, Layout, Rect, RichText, Ui, UiBuilder, pos2, vec2};
use itertools::Itertools;

use super::bars::{Chart, Level};
use crate::signal::Reading;
use crate::ui::Workspace;
use crate::ui::instrument::shading::announce;
use crate::ui::theme::Colors;

const TITLE_HEIGHT: f32 = 24.0;
const HEADING_HEIGHT: f32 = 15.0;
const ROW_HEIGHT: f32 = 18.0;
const CHART_HEIGHT: f32 = 118.0;
const PADDING: f32 = 9.0;
const LARGEST_TYPE: f32 = 14.0;
/// The width of a letter, as a part of the type's size.
const LETTER_WIDTH: f32 = 0.52;
/// The part of a card's width that its level bars take.
const BARS_SHARE: f32 = 0.36;
const DASH: &str = "–";

#[derive(Clone, Copy, PartialEq)]
pub enum Click {
    Close,
    Restart,
    KeepBand,
}

#[derive(Default)]
pub struct Card {
    /// What it is of.
    pub context: String,
    /// Each with its definition.
    pub headings: Vec<(String, &'static str)>,
    pub rows: Vec<Row>,
    /// The rows that there is room for, whether or not they are there.
    pub lines: usize,
    /// Drawn in place of the table, which is then only copied.
    pub chart: Option<Chart>,
    pub is_chart: bool,
    /// Stands in place of the table.
    pub message: Option<String>,
    /// The figures are of an earlier span or earlier settings.
    pub is_stale: bool,
    pub offers: Option<Click>,
}

pub struct Row {
    pub name: String,
    pub cells: Reading<Vec<Reading<String>>>,
    pub level: Option<Level>,
}

impl Card {
    pub fn height(&self) -> f32 {
        TITLE_HEIGHT
            + 4.0
            + if self.is_chart { CHART_HEIGHT } else { HEADING_HEIGHT + self.lines as f32 * ROW_HEIGHT }
    }

    pub fn show(&self, ui: &mut Ui, title: &str, cx: &Workspace) -> Option<Click> {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), self.height()));
        ui.painter().rect_filled(rect, 4.0, Colors::of(ui).panel);
        let (head, body) = rect.shrink2(vec2(PADDING, 0.0)).split_top_bottom_at_y(rect.top() + TITLE_HEIGHT);
        let line =
            UiBuilder::new().id_salt(title).max_rect(head).layout(Layout::right_to_left(Align::Center));
        let mut ui = ui.new_child(line);
        let click = if cx.still { None } else { self.buttons(&mut ui, title) };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.strong(title);
            ui.add(Label::new(RichText::new(self.notes()).size(11.5).weak()).truncate());
        });
        if self.is_stale {
            ui.multiply_opacity(0.4);
        }
        match (&self.message, &self.chart) {
            (Some(text), _) => _ = write(&ui, body, Align2::LEFT_CENTER, text, 12.5, Colors::of(&ui).weak),
            (_, Some(chart)) => chart.show(&ui, body),
            _ => self.table(&ui, body),
        }
        click
    }

    fn buttons(&self, ui: &mut Ui, title: &str) -> Option<Click> {
        let mut button = |text: &str, name: &str, tip: &str| {
            let response = ui.add(Button::new(RichText::new(text).size(11.5)).small()).on_hover_text(tip);
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("{name} {title}"))
            });
            response.clicked()
        };
        let is_closed = button("×", "Close", "Stop measuring this");
        let is_copied = button("Copy", "Copy", "Copy the figures, as a table for a report or a spreadsheet");
        let taken = self.offers.filter(|offer| match offer {
            Click::KeepBand => button(
                "Keep band",
                "Keep the band of",
                "Go on measuring the selected band, without the selection",
            ),
            _ => button("Restart", "Restart", "Forget what has been measured so far"),
        });
        if is_copied {
            ui.ctx().copy_text(self.text(title));
        }
        is_closed.then_some(Click::Close).or(taken)
    }

    /// The context, and the reason for each dash.
    fn notes(&self) -> String {
        let reasons =
            self.rows.iter().flat_map(|row| &row.cells).flatten().filter_map(|cell| cell.as_ref().err());
        let reasons = reasons.unique().map(|why| format!("{DASH} {why}"));
        std::iter::once(self.context.clone()).chain(reasons).filter(|words| !words.is_empty()).join("    ")
    }

    /// With tabs between the cells.
    fn text(&self, title: &str) -> String {
        // A channel's name comes from its file, and must not pass for a formula or for more cells.
        let plain = |name: &str| {
            name.replace(char::is_control, " ").trim_start_matches(['=', '+', '-', '@', '"', ' ']).to_owned()
        };
        let row = |row: &Row| match &row.cells {
            Ok(cells) => format!(
                "{}\t{}",
                plain(&row.name),
                cells.iter().map(|cell| cell.as_deref().unwrap_or(DASH)).format("\t")
            ),
            Err(why) => format!("{}\t{DASH} {why}", plain(&row.name)),
        };
        let heading =
            format!("{title}\t{}", self.headings.iter().map(|(heading, _)| plain(heading)).format("\t"));
        std::iter::once(heading).chain(self.rows.iter().map(row)).chain([plain(&self.notes())]).join("\n")
    }

    fn table(&self, ui: &Ui, body: Rect) {
        let colors = Colors::of(ui);
        let letters = |text: &str| text.chars().count();
        let name_width =
            self.rows.iter().map(|row| letters(&row.name).min(14)).max().unwrap_or(0) as f32 * 6.6;
        let bars_width =
            if self.rows.iter().any(|row| row.level.is_some()) { BARS_SHARE * body.width() } else { 0.0 };
        // In steps of four letters, so that a digit more or less seldom moves a column.
        let column = |(index, (heading, _)): (usize, &(String, &str))| {
            let cells = self.rows.iter().flat_map(|row| &row.cells).flat_map(|cells| &cells[index]);
            (cells.map(|text| letters(text)).fold(letters(heading) * 5 / 6, usize::max) + 1)
                .next_multiple_of(4) as f32
        };
        let widths = self.headings.iter().enumerate().map(column).collect_vec();
        let left = body.left() + name_width + bars_width;
        let letter = ((body.right() - left) / widths.iter().sum::<f32>()).min(11.0);
        let size = (letter / LETTER_WIDTH).clamp(7.0, LARGEST_TYPE).floor();
        let edges = widths
            .iter()
            .scan(left, |x, width| Some(std::mem::replace(x, *x + width * letter)..=*x))
            .collect_vec();
        for ((heading, tip), across) in self.headings.iter().zip(&edges) {
            let place = Rect::from_x_y_ranges(across.clone(), body.top()..=body.top() + HEADING_HEIGHT);
            write(ui, place, Align2::RIGHT_CENTER, heading, size.min(11.0), colors.weak).on_hover_text(*tip);
        }
        for (row, index) in self.rows.iter().zip(0u16..) {
            let top = body.top() + HEADING_HEIGHT + f32::from(index) * ROW_HEIGHT;
            let line = Rect::from_min_max(pos2(body.left(), top), pos2(body.right(), top + ROW_HEIGHT));
            write(
                ui,
                line.with_max_x(body.left() + name_width),
                Align2::LEFT_CENTER,
                &row.name,
                12.0,
                colors.weak,
            );
            let bar = line.with_min_x(left - bars_width + 4.0).with_max_x(left - 4.0);
            row.level.inspect(|level| level.show(ui, bar, index == 0));
            let cells = row.cells.as_ref().inspect_err(|why| {
                write(
                    ui,
                    line.with_min_x(left + 12.0),
                    Align2::LEFT_CENTER,
                    &format!("{DASH}  {why}"),
                    12.5,
                    colors.weak,
                );
            });
            for (cell, across) in cells.into_iter().flatten().zip(&edges) {
                let place = Rect::from_x_y_ranges(across.clone(), line.y_range());
                match cell {
                    Ok(text) => write(ui, place, Align2::RIGHT_CENTER, text, size, colors.strong),
                    Err(why) => {
                        write(ui, place, Align2::RIGHT_CENTER, DASH, size, colors.weak).on_hover_text(*why)
                    }
                };
            }
        }
    }
}

fn write(
    ui: &Ui,
    place: Rect,
    anchor: Align2,
    text: &str,
    size: f32,
    color: egui::Color32,
) -> egui::Response {
    let painter = ui.painter().with_clip_rect(place.expand2(vec2(4.0, 1.0)));
    announce(
        ui,
        painter.text(anchor.pos_in_rect(&place), anchor, text, FontId::proportional(size), color),
        text,
    )
}
