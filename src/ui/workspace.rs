//! The state that all parts of the window share.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use egui::{Context, Key, Modifiers};

use super::bars::{Arrangement, History};
use super::dialog::Asker;
use super::keys::Keys;
use super::notices::Notices;
use super::{Navigator, PlotArea};
use crate::engine::notes::Keeper;
use crate::engine::play::Stimulus;
use crate::engine::session::{Input, Session};
use crate::engine::task::{Cancel, Task};
use crate::engine::view::{Spectrum, Views};
use crate::signal::Axis;
use crate::signal::settings::{Band, ChannelNumber, Scale, Seconds, Selected, Settings, Zoom};
use crate::source::{Info, Recording};

/// A logarithmic axis starts at this part of its top, 20 Hz at a rate of 48 kHz, or lower if the bins do.
const LOG_BOTTOM: f64 = 1.0 / 1200.0;
/// The narrowest frequency axis, as a part of the frequencies on it, so that pixels differ in f64.
const NARROWEST_BAND: f64 = 1e-11;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// In samples of [`Session::recording`]; never empty.
    pub span: Range<u64>,
    /// All frequencies if unset.
    pub band: Option<Band>,
    /// The channel on which it was drawn.
    pub channel: usize,
}

pub struct Workspace {
    pub ctx: Context,
    pub session: Session,
    /// Edit them freely: the engine follows. The view's start, duration and selection are only written here, from
    /// `nav` and `selection`; [`Workspace::apply`] sets those too.
    pub settings: Settings,
    pub nav: Navigator,
    pub selection: Option<Selection>,
    pub notes: Keeper,
    /// The sample that is being played. While it is set, the spectrum is that of the moment.
    pub playhead: Option<u64>,
    /// What `--play` has started, until its panel takes it over.
    pub stimulus: Option<Stimulus>,
    /// A picture is being drawn, and not a window: there are no controls, and nothing may depend on the clock.
    pub still: bool,
    /// Why the last pipeline settings were refused.
    pub pipeline_error: Option<String>,
    /// Where the user's own choices are kept. A picture has no such place.
    pub config_folder: Option<std::path::PathBuf>,
    /// Shows file dialogs. Only a desktop has any.
    pub ask_for_file: Asker,
    pub layout: Arrangement,
    /// The files that were opened last, the latest first.
    pub recent: Vec<Input>,
    /// The room that the plots have, in points.
    pub(super) plots_size: egui::Vec2,
    pub(super) history: History,
    pub(super) views: Views,
    pub(super) channels: Range<usize>,
    pub(super) areas: Vec<PlotArea>,
    pub(super) keys: Keys,
    pub(super) notices: Notices,
}

impl Workspace {
    pub(super) fn new(ctx: Context, session: Session, views: Views, settings: Settings, still: bool) -> Self {
        Self {
            notes: Keeper::new(session.wake().clone()),
            ctx,
            session,
            settings,
            nav: Navigator::default(),
            selection: None,
            playhead: None,
            stimulus: None,
            still,
            pipeline_error: None,
            config_folder: None,
            ask_for_file: Arc::new(|_| Ok(None)),
            layout: Arrangement::default(),
            recent: Vec::new(),
            plots_size: egui::Vec2::ZERO,
            history: History::default(),
            views,
            channels: 0..0,
            areas: Vec::new(),
            keys: Keys::default(),
            notices: Notices::default(),
        }
    }

    /// What the plots show.
    pub fn recording(&self) -> Option<Arc<dyn Recording>> {
        self.session.recording().cloned()
    }

    pub fn info(&self) -> Option<&Info> {
        self.session.recording().map(|recording| recording.info())
    }

    /// The input's samples for each one that the plots show.
    pub fn decimation(&self) -> u64 {
        let both = self.session.source().zip(self.info());
        both.map_or(1, |(source, shown)| (source.info().rate_hz / shown.rate_hz).round().max(1.0) as u64)
    }

    /// Samples that the plots show, as the input's own.
    pub fn source_span(&self, shown: &Range<u64>) -> Range<u64> {
        shown.start.saturating_mul(self.decimation())..shown.end.saturating_mul(self.decimation())
    }

    /// Opens another input, and shows all of it. Until that has succeeded, the old one stays.
    pub fn open(&mut self, input: Input) {
        self.session.open(input);
    }

    /// Runs `work` off the UI thread, and repaints when it has ended.
    pub fn spawn<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        Task::spawn(name, self.session.wake(), work)
    }

    /// Whether a key was pressed. Call it every frame from [`super::Part::update`]: that also lists it in the help.
    pub fn key(&mut self, modifiers: Modifiers, key: Key, help: &'static str) -> bool {
        self.keys.pressed(&self.ctx, modifiers, key, help)
    }

    /// Says for a few seconds that something was done.
    pub fn inform(&mut self, text: impl Into<String>) {
        self.notices.inform(text.into(), self.ctx.time());
        self.ctx.request_repaint();
    }

    /// Shows an error until it is dismissed. It ends a picture.
    pub fn fail(&mut self, error: &anyhow::Error) {
        self.notices.fail(format!("{error:#}"));
        self.ctx.request_repaint();
    }

    /// The channels in sight.
    pub fn channels(&self) -> Range<usize> {
        self.channels.clone()
    }

    /// A channel's name for people. Its number is the one that files and commands give it.
    pub fn channel_name(&self, channel: usize) -> String {
        let given = self.info().and_then(|info| info.channel_names.get(channel));
        given.map_or(format!("Channel {channel}"), |name| format!("{channel}: {name}"))
    }

    /// The spectrum of the selection, of the moment that is live or playing, or else of the span in sight.
    pub fn spectrum(&self) -> Option<&Arc<Spectrum>> {
        self.views.spectrum()
    }

    /// The jobs behind the plots, and their results.
    pub fn views(&self) -> &Views {
        &self.views
    }

    /// Records a data area for the `plots` that a picture reports. [`super::Plot::new`] does so by itself.
    pub fn report_plot(&mut self, area: PlotArea) {
        self.areas.push(area);
    }

    /// The data areas that have been drawn in this frame, or in the last one if none is under way.
    pub fn plots(&self) -> &[PlotArea] {
        &self.areas
    }

    /// All frequencies of the recording, or of the zoom's band. IQ is always on a linear axis.
    pub fn whole_frequency_axis(&self) -> Axis {
        let Some(info) = self.info() else { return Axis::linear(0.0, 1.0) };
        let Band { low_hz, high_hz } = self.session.zoom().map_or(info.band(), Zoom::band);
        let scale = if info.layout.format.iq { Scale::Linear } else { self.settings.display.scale };
        let step_hz = info.bin_axis(self.settings.analysis.fft.get()).step_hz;
        let low = if scale == Scale::Log { step_hz.min(high_hz * LOG_BOTTOM) } else { low_hz };
        Axis { scale, low, high: high_hz.max(low.next_up()) }
    }

    /// The frequencies in sight.
    pub fn frequency_axis(&self) -> Axis {
        let whole = self.whole_frequency_axis();
        let part = |band: Band| Axis {
            low: band.low_hz.max(whole.low),
            high: band.high_hz.min(whole.high),
            ..whole
        };
        self.settings.view.frequencies.map(part).filter(is_drawable).unwrap_or(whole)
    }

    /// Shows the stretch between two fractions of the frequency axis in sight.
    pub fn show_frequencies(&mut self, from: f64, to: f64) {
        let whole = self.whole_frequency_axis();
        let axis = self.frequency_axis().part(from, to, &whole);
        if is_drawable(&axis) {
            self.settings.view.frequencies = (axis != whole).then(|| axis.band());
        }
    }

    /// Takes over all settings but the pipeline's, with their span and selection.
    pub fn apply(&mut self, settings: Settings) {
        if let Err(why) = settings.analysis.check() {
            return self.fail(&anyhow::anyhow!(why));
        }
        self.settings = Settings { pipeline: self.settings.pipeline.clone(), ..settings };
        self.read_view();
    }

    /// Sets the span and the selection from the settings.
    pub(super) fn read_view(&mut self) {
        let Some(recording) = self.recording() else { return };
        let (view, rate_hz) = (&self.settings.view, recording.info().rate_hz);
        self.nav.start_over(&*recording, view);
        self.history = History::default();
        let selection = view.selection.map(|selected| Selection {
            span: selected.start.samples(rate_hz)..selected.end.samples(rate_hz),
            band: selected.band,
            channel: selected.channel.get().min(recording.info().layout.channels - 1),
        });
        self.selection = selection.filter(|selection| !selection.span.is_empty());
    }

    /// Writes the span and the selection into the settings.
    pub(super) fn write_view(&mut self) {
        let Some(rate_hz) = self.info().map(|info| info.rate_hz) else { return };
        let (view, span) = (&mut self.settings.view, self.nav.span());
        let is_part = !self.nav.is_fitted();
        view.start = (is_part && !self.nav.following).then(|| Seconds::of(span.start, rate_hz));
        view.duration = is_part.then(|| Seconds::of(span.end - span.start, rate_hz));
        view.selection = self.selection.as_ref().map(|selection| Selected {
            start: Seconds::of(selection.span.start, rate_hz),
            end: Seconds::of(selection.span.end, rate_hz),
            band: selection.band,
            channel: ChannelNumber::clamped(selection.channel),
        });
    }
}

fn is_drawable(axis: &Axis) -> bool {
    axis.high - axis.low > (NARROWEST_BAND * axis.high.abs().max(axis.low.abs())).max(1e-9)
}
