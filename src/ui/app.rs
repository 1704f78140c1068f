//! The frame of the window: one pass of update, bars, side panel and plots.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, Context, Frame, Margin, Panel, Rect, ScrollArea, Ui, UiBuilder, vec2};
use strum::IntoEnumIterator;

use super::bars::{self, Bars};
use super::plots::{Stack, layout, strip};
use super::theme::{self, Colors};
use super::{Part, Place, Tab, Workspace, parts};
use crate::engine::session::{Event, Session};
use crate::engine::task::Wake;
use crate::engine::view::Views;
use crate::pipeline::Pipeline;
use crate::signal::settings::{Analysis, Band, Bounded, PipelineSettings, Plots, Settings, View};

/// How far a followed view stays behind the input, so that its newest columns are there when they come into sight.
const FOLLOW_LAG_S: f64 = 0.04;
/// How often the window looks at an input that grows while nothing in sight depends on it.
const GROWTH_POLL_S: f32 = 0.25;
/// How often a long job's columns are shown. More frames would only take the processor from it.
const PROGRESS_POLL_S: f32 = 0.06;

pub struct App {
    pub cx: Workspace,
    pub(super) parts: Vec<Box<dyn Part>>,
    stack: Stack,
    bars: Bars,
    /// The recording that the view is set up for.
    shown: Option<u64>,
}

impl App {
    /// A window with nothing open. `in_force` is what `pipeline` was made with; it is changed to what `settings` ask.
    /// Overviews of long files are kept in `cache`.
    pub fn new(
        ctx: &Context,
        pipeline: Pipeline,
        in_force: PipelineSettings,
        settings: Settings,
        cache: Option<PathBuf>,
    ) -> Self {
        let repainted = ctx.clone();
        let wake: Wake = Arc::new(move || repainted.request_repaint());
        let views = Views::watched(pipeline.clone(), wake.clone(), cache);
        keep_freed_memory();
        theme::install(ctx);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        Self::with(Workspace::new(
            ctx.clone(),
            Session::new(pipeline, in_force, wake),
            views,
            settings,
            false,
        ))
    }

    pub(super) fn with(cx: Workspace) -> Self {
        theme::choose(&cx.ctx, cx.settings.display.theme);
        Self { cx, parts: parts::all(), stack: Stack::default(), bars: Bars::default(), shown: None }
    }

    /// Whether anything that is in sight has yet to be computed.
    pub fn is_working(&self) -> bool {
        self.cx.session.is_working()
            || self.cx.views.is_working()
            || self.parts.iter().any(|part| part.is_working())
    }

    /// Draws one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.update();
        let before = (self.cx.settings.clone(), self.cx.nav.clone(), self.cx.selection.clone());
        let bar = Frame::new().fill(Colors::of(ui).panel).inner_margin(Margin::symmetric(8, 5));
        Panel::top("top").frame(bar).show(ui, |ui| self.bars.top(ui, &mut self.cx, &mut self.parts));
        let line = bar.inner_margin(Margin::symmetric(8, 1));
        Panel::bottom("status")
            .frame(line)
            .show(ui, |ui| self.bars.status.show(ui, &mut self.cx, &mut self.parts));
        if self.cx.layout.side_is_open {
            self.side_panel(ui, bar);
        }
        let middle =
            CentralPanel::no_frame().frame(Frame::new().fill(Colors::of(ui).canvas)).show(ui, |ui| {
                let toolbar = Frame::new().inner_margin(Margin::symmetric(8, 5));
                toolbar.show(ui, |ui| bars::tools(ui, &mut self.cx, &mut self.stack.gestures.tool));
                self.parts.iter_mut().for_each(|part| part.ui(Place::Banner, ui, &mut self.cx));
                let mut rect = ui.available_rect_before_wrap();
                let shows_input = self.cx.settings.view.plots != Plots::Tuning;
                match self.cx.info().map(|info| layout::inner(rect, info)).filter(|_| shows_input) {
                    Some(inner) => {
                        let area = Rect::from_min_size(
                            egui::pos2(inner.left(), rect.top()),
                            vec2(inner.width().max(1.0), strip::HEIGHT),
                        );
                        strip::show(ui, area, &mut self.cx);
                        rect.min.y += strip::HEIGHT;
                    }
                    None if shows_input => bars::welcome(ui, &mut self.cx),
                    None => {}
                }
                self.plots(ui, rect);
            });
        self.cx.notices.show(&self.cx.ctx, middle.response.rect);
        self.cx.keys.show_help(&self.cx.ctx);
        if (&before.0, &before.1, &before.2) != (&self.cx.settings, &self.cx.nav, &self.cx.selection) {
            ui.ctx().request_repaint();
        }
    }

    /// All of a frame that needs no room on the screen.
    pub(super) fn update(&mut self) {
        let cx = &mut self.cx;
        let was_empty = self.shown.is_none();
        let band_before = live_band(cx);
        for event in cx.session.follow(&mut cx.settings) {
            match event {
                Event::Opened if was_empty => cx.ctx.request_repaint(),
                // As when the generator is edited: the same frequencies are still of interest.
                Event::Opened if band_before.is_some() && band_before == live_band(cx) => {
                    (cx.settings.view.start, cx.settings.view.selection, cx.playhead) = (None, None, None);
                }
                Event::Opened => {
                    cx.settings.view = View { plots: cx.settings.view.plots, ..View::default() };
                    cx.settings.analysis = Analysis { zoom: None, ..cx.settings.analysis };
                    cx.settings.display.waveform_gain_db = Bounded::clamped(0);
                    cx.playhead = None;
                }
                Event::OpenFailed(input, error) => {
                    if !self.parts.iter_mut().any(|part| part.open_failed(&input, &error, cx)) {
                        cx.fail(&error);
                    }
                }
                Event::ZoomRefused(error) => cx.fail(&error),
                Event::Configured => {
                    cx.pipeline_error = None;
                    cx.views.retry();
                }
                Event::Refused(error) => cx.pipeline_error = Some(format!("{error:#}")),
            }
        }
        if let Some(recording) = cx.recording() {
            let (info, analysis) = (recording.info(), cx.settings.analysis);
            if self.shown.replace(info.id) != Some(info.id) {
                cx.read_view();
            }
            let lag =
                (FOLLOW_LAG_S * info.rate_hz) as usize + analysis.fft.get() / 2 + analysis.hop_samples();
            cx.nav.track(&*recording, lag as u64);
            if recording.extent().is_growing() {
                cx.ctx.request_repaint_after_secs(GROWTH_POLL_S);
            }
        }
        if !cx.still {
            if cx.views.is_working() && !cx.nav.following {
                cx.ctx.request_repaint_after_secs(PROGRESS_POLL_S);
            }
            self.bars.keys(cx, &mut self.stack.gestures.tool);
        }
        self.parts.iter_mut().for_each(|part| part.update(cx));
        cx.write_view();
        theme::choose(&cx.ctx, cx.settings.display.theme);
    }

    fn side_panel(&mut self, ui: &mut Ui, frame: Frame) {
        let panel = Panel::right("side")
            .frame(frame)
            .default_size(self.cx.layout.side_width)
            .size_range(260.0..=480.0);
        let shown = panel.show(ui, |ui| {
            ui.columns(Tab::iter().len(), |columns| {
                for (ui, tab) in columns.iter_mut().zip(Tab::iter()) {
                    ui.vertical_centered_justified(|ui| {
                        ui.selectable_value(&mut self.cx.layout.tab, tab, tab.to_string())
                            .on_hover_text(tab.contents())
                    });
                }
            });
            ui.separator();
            let tab = self.cx.layout.tab;
            ScrollArea::vertical().id_salt(tab.to_string()).auto_shrink(false).show(ui, |ui| {
                // Content that is too wide is cut off, and never widens the panel.
                let room = ui.available_rect_before_wrap();
                let mut page = ui.new_child(UiBuilder::new().max_rect(room.with_max_x(room.right() - 4.0)));
                self.parts.iter_mut().for_each(|part| part.ui(Place::Side(tab), &mut page, &mut self.cx));
                ui.allocate_space(vec2(room.width(), page.min_rect().height()));
            });
        });
        self.cx.layout.side_width = shown.response.rect.width();
    }

    /// The view that the settings name, in `rect`.
    pub(super) fn plots(&mut self, ui: &mut Ui, mut rect: Rect) {
        self.cx.areas.clear();
        self.cx.plots_size = rect.size();
        self.parts.iter_mut().for_each(|part| part.reserve(&mut rect, ui, &mut self.cx));
        let rect = Rect::from_min_size(rect.min, rect.size().max(vec2(1.0, 1.0)));
        let mut ui = ui.new_child(UiBuilder::new().id_salt("plots").max_rect(rect));
        self.stack.show(&mut ui, rect, &mut self.cx, &mut self.parts);
        let plots = self.cx.settings.view.plots;
        self.parts.iter_mut().for_each(|part| part.view(plots, &mut ui, &mut self.cx));
    }
}

fn live_band(cx: &Workspace) -> Option<Band> {
    cx.session.source().map(|source| source.info()).filter(|info| info.live).map(|info| info.band())
}

/// Each frame builds megabytes of triangles and frees them. glibc would hand that memory back to the system, and the
/// next frame would take twice as long to fault it in again. Once a block has been freed, it keeps twice that size:
/// see `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    const BLOCK_BYTES: usize = 16 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES)));
}
