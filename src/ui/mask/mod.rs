//! The mask: a limit line over the spectrum that can be edited, and where the signal breaks it.
//!
//! The figures are those of `check --mask`: the peak of every frame under a flat-top window, over the whole
//! recording or, of a live one, since the last reset.

mod edit;
mod overlay;
mod panel;

use std::sync::Arc;

use egui::Ui;

use super::dialog::{self, Dialog};
use super::{Curve, Part, Place, Plot, Tab, Traces, Workspace};
use crate::dsp::mask::Reading;
use crate::dsp::totals::Totals;
use crate::engine::check::limits::{Limits, Margin};
use crate::engine::check::watch::PeakWatch;
use crate::engine::mask_file;
use crate::engine::task::Task;
use crate::signal::settings::{Analysis, Mask, Plots};
use crate::source::{ENDLESS, Recording};

#[derive(Default)]
pub struct MaskPart {
    held: Option<Held>,
    judged: Option<Judged>,
    is_editing: bool,
    open_dialog: Option<Dialog>,
    save_dialog: Option<Dialog>,
    reading: Option<Task<Mask>>,
    writing: Option<Task<()>>,
}

/// The peak hold of one recording under one analysis.
struct Held {
    subject: (u64, Analysis),
    watch: PeakWatch,
    peaks: Vec<Totals>,
    curves: Vec<Arc<[f32]>>,
}

/// How the peaks hold against one mask.
struct Judged {
    mask: Mask,
    /// Why the mask can't be used, if it can't.
    limits: Result<Limits, String>,
    margins: Vec<Margin>,
    /// For each channel, by rising frequency.
    violations: Vec<Vec<Reading>>,
}

impl Part for MaskPart {
    fn update(&mut self, cx: &mut Workspace) {
        self.follow_files(cx);
        match cx.settings.mask.clone().zip(cx.recording()) {
            Some((mask, recording)) => self.follow_signal(mask, recording, cx),
            None => (self.held, self.judged) = (None, None),
        }
    }

    fn ui(&mut self, place: Place, ui: &mut Ui, cx: &mut Workspace) {
        if place == Place::Side(Tab::Measure) {
            super::widgets::section(ui, "Mask", cx.settings.mask.is_some(), |ui| self.panel(ui, cx));
        }
    }

    fn overlay(&mut self, plot: &mut Plot, ui: &mut Ui, cx: &mut Workspace) {
        let Some(judged) = self.judged.as_ref().filter(|_| plot.kind == Plots::Spectrum) else { return };
        overlay::draw(plot, ui, judged);
        if self.is_editing {
            overlay::edit(plot, ui, &judged.mask, cx);
        }
    }

    fn traces(&mut self, traces: &mut Traces, cx: &mut Workspace) {
        let Some((held, Judged { limits: Ok(limits), .. })) = self.held.as_ref().zip(self.judged.as_ref())
        else {
            return;
        };
        let in_sight = held.curves.iter().enumerate().filter(|(channel, _)| cx.channels().contains(channel));
        traces.curves.extend(in_sight.map(|(channel, powers)| Curve {
            label: "Mask hold".into(),
            channel,
            color: cx.ctx.global_style().visuals.text_color(),
            filled: false,
            bins: limits.axis,
            powers: powers.clone(),
            gain_db: 0.0,
        }));
    }

    fn is_working(&self) -> bool {
        self.reading.is_some()
            || self.writing.is_some()
            || self.held.as_ref().is_some_and(|held| held.watch.is_working())
    }
}

impl MaskPart {
    fn follow_files(&mut self, cx: &mut Workspace) {
        if let Some(path) = dialog::chosen(&mut self.open_dialog) {
            self.reading = Some(cx.spawn("mask", move |_| mask_file::read(&path)));
        }
        if let Some((path, mask)) = dialog::chosen(&mut self.save_dialog).zip(cx.settings.mask.clone()) {
            let inputs = cx.session.source().map_or(Vec::new(), |source| source.info().paths.clone());
            self.writing = Some(cx.spawn("mask", move |_| mask_file::write(&path, &inputs, &mask)));
        }
        match Task::take(&mut self.reading) {
            Some(Ok(mask)) => cx.settings.mask = Some(mask),
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
        match Task::take(&mut self.writing) {
            Some(Ok(())) => cx.inform("Saved the mask"),
            Some(Err(error)) => cx.fail(&error),
            None => {}
        }
    }

    fn follow_signal(&mut self, mask: Mask, recording: Arc<dyn Recording>, cx: &mut Workspace) {
        let (info, analysis) = (recording.info(), cx.settings.analysis);
        if self.held.as_ref().is_none_or(|held| held.subject != (info.id, analysis)) {
            let (whole, transform) = (cx.nav.whole(), Limits::transform_for(&analysis));
            let span = match () {
                _ if cx.still => whole,
                _ if cx.nav.is_live() => whole.end..ENDLESS,
                _ => 0..ENDLESS,
            };
            let watch = PeakWatch::start(
                cx.session.pipeline().clone(),
                recording.clone(),
                span,
                transform,
                cx.session.wake(),
            );
            self.held =
                Some(Held { subject: (info.id, analysis), watch, peaks: Vec::new(), curves: Vec::new() });
            self.judged = None;
        }
        let Some(held) = &mut self.held else { return };
        let news = held.watch.poll().inspect_err(|error| cx.fail(error)).ok().flatten();
        if news.is_none() && self.judged.as_ref().is_some_and(|judged| judged.mask == mask) {
            return;
        }
        if let Some(peaks) = news {
            held.curves = peaks.iter().map(|totals| totals.peak.as_slice().into()).collect();
            held.peaks = peaks;
        }
        let limits =
            Limits::new(mask.clone(), info, &analysis).map_err(|why| format!("The mask is idle: {why}"));
        let judge = |limits: &Limits| {
            (limits.margins(&held.peaks), held.peaks.iter().map(|it| limits.violations(it)).collect())
        };
        let (margins, violations) = limits.as_ref().map(judge).unwrap_or_default();
        self.judged = Some(Judged { mask, limits, margins, violations });
    }
}
