//! The mask's section of the side panel.

use egui::{RichText, Ui};

use super::{MaskPart, edit};
use crate::signal::settings::{Corner, Mask, Plots};
use crate::ui::dialog::{self, Filter};
use crate::ui::theme::Colors;
use crate::ui::{Workspace, widgets};

const FILTERS: &[Filter] = &[("Mask", &["csv", "tsv", "txt"])];
/// A longer mask is edited on the plot, or in a spreadsheet.
const MOST_LISTED_CORNERS: usize = 32;
const CORNER_TIP: &str = "Frequency in Hz and limit in dBFS, as 1k:-60. Leave it empty to remove the corner.";

impl MaskPart {
    pub(super) fn panel(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        ui.horizontal_wrapped(|ui| self.buttons(ui, cx));
        let Some(mask) = cx.settings.mask.clone() else {
            return widgets::hint(ui, "A limit line that the spectrum's peaks must stay under.");
        };
        self.verdict(ui, cx);
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut self.is_editing, "Edit the mask")
                .on_hover_text("Move, add and remove its corners");
            if cx.nav.is_live()
                && ui.button("Reset the hold").on_hover_text("Forget the peaks so far").clicked()
            {
                self.held = None;
            }
        });
        if self.is_editing {
            widgets::hint(
                ui,
                "On the spectrum: drag a corner, click to add one, right-click one to remove it.",
            );
            corners(ui, &mask, cx);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, cx: &mut Workspace) {
        if ui.button("Open mask…").on_hover_text("Read rows of frequency in Hz and limit in dBFS").clicked()
        {
            self.open_dialog = Some(dialog::pick(cx, "Open a mask", FILTERS));
        }
        if cx.settings.mask.is_none() {
            if ui.button("New mask").on_hover_text("Start from a level line").clicked() {
                cx.settings.mask = edit::first(&cx.frequency_axis(), cx.settings.display.db_range).ok();
                self.is_editing = true;
                if cx.settings.view.plots != Plots::All {
                    cx.settings.view.plots = Plots::Spectrum;
                }
            }
            return;
        }
        if ui.button("Save mask…").on_hover_text("Write it as CSV, for check --mask").clicked() {
            self.save_dialog = Some(dialog::save(cx, "Save the mask", FILTERS, "-mask.csv"));
        }
        if ui.button("Remove mask").on_hover_text("Stop checking. A saved file stays as it is.").clicked() {
            cx.settings.mask = None;
        }
    }

    fn verdict(&self, ui: &mut Ui, cx: &Workspace) {
        let Some(judged) = &self.judged else { return };
        let worst = judged
            .margins
            .iter()
            .min_by(|a, b| a.passes().cmp(&b.passes()).then(a.margin_db.total_cmp(&b.margin_db)));
        match (&judged.limits, worst) {
            (Err(why), _) => widgets::problem(ui, why),
            (Ok(_), None) => widgets::hint(ui, "Measuring…"),
            (Ok(limits), Some(worst)) => {
                let colors = Colors::of(ui);
                let (verdict, color) =
                    if worst.passes() { ("Pass", colors.good) } else { ("Fail", colors.error) };
                let channel = if judged.margins.len() > 1 {
                    format!(" ({})", cx.channel_name(worst.channel))
                } else {
                    String::new()
                };
                ui.label(RichText::new(format!("{verdict}: {worst}{channel}")).color(color));
                limits.warning().inspect(|warning| widgets::hint(ui, &widgets::title(warning)));
            }
        }
    }
}

fn corners(ui: &mut Ui, mask: &Mask, cx: &mut Workspace) {
    let listed = if mask.corners().len() <= MOST_LISTED_CORNERS { mask.corners() } else { &[] };
    let mut edited = None;
    for (index, corner) in listed.iter().enumerate() {
        let change = |text: &str| match text.trim() {
            "" => edit::without(mask, index),
            text => edit::moved(mask, index, text.parse()?),
        };
        edited = edited.or(widgets::typed_with(
            ui,
            &format!("Corner {}", index + 1),
            CORNER_TIP,
            &corner.to_string(),
            change,
        ));
    }
    let add = |text: &str| {
        if text.trim().is_empty() { Ok(mask.clone()) } else { edit::with(mask, text.parse::<Corner>()?) }
    };
    if let Some(mask) = edited.or(widgets::typed_with(ui, "Add corner", CORNER_TIP, "", add)) {
        cx.settings.mask = Some(mask);
    }
}
