//! The spectrum's traces in their unit, a reference to compare them with, and markers on them.

mod files;
mod markers;
mod panel;

use std::sync::Arc;

use egui::Color32;
use files::Files;

use super::following::Following;
use super::shows_spectrum;
use crate::engine::instrument::markers::{ChannelPower, Mark, Marked};
use crate::engine::instrument::trace_file::Drawn;
use crate::engine::instrument::traces::{self, Holds};
use crate::engine::instrument::units::{self, Basis, Converter};
use crate::signal::Reading;
use crate::signal::settings::{self, Band, Trace};
use crate::signal::units::format_si;
use crate::ui::theme::Colors;
use crate::ui::{Curve, Traces, Workspace};

type Powers = Arc<[f32]>;

#[derive(Default)]
pub struct SpectrumTools {
    holds: Following<Holds>,
    shown: Option<Shown>,
    /// The traces changed after the readouts were drawn.
    is_fresh: bool,
    files: Files,
    /// What was asked for before there was a trace to do it on.
    pending: Option<markers::Action>,
    /// Where the marker would go from the menu of a right click: its channel and frequency.
    offered: Option<(usize, f64)>,
}

/// The traces as they are drawn, and what has been read from them. Made anew only when something changes.
struct Shown {
    converter: Converter,
    settings: settings::Traces,
    sources: Vec<(Trace, usize, Powers)>,
    /// The same in the unit, and then as they are drawn.
    converted: Vec<(Trace, usize, Powers)>,
    drawn: Vec<(Trace, usize, Powers)>,
    references: Vec<(usize, Powers)>,
    is_difference: bool,
    /// The last answers, each with its channel, band and any count.
    peaks: Option<((usize, Band, usize), Vec<Mark>)>,
    powers: Vec<((usize, Band), Reading<ChannelPower>)>,
}

impl Shown {
    fn new(
        mut converter: Converter,
        settings: settings::Traces,
        sources: Vec<(Trace, usize, Powers)>,
        cx: &Workspace,
    ) -> Self {
        let converted: Vec<_> =
            sources.iter().map(|(trace, channel, own)| (*trace, *channel, converter.convert(own))).collect();
        let references: Vec<_> =
            cx.channels().filter_map(|channel| Some((channel, converter.reference(channel)?))).collect();
        let is_difference = settings.difference && !references.is_empty();
        let draw = |(trace, channel, powers): &(Trace, usize, Powers)| {
            let reference = references.iter().find(|(own, _)| own == channel);
            let powers =
                if is_difference { units::difference(powers, &reference?.1) } else { powers.clone() };
            Some((*trace, *channel, powers))
        };
        let drawn =
            converted.iter().filter(|(trace, ..)| settings.shown.contains(trace)).filter_map(draw).collect();
        Self {
            converter,
            settings,
            sources,
            converted,
            drawn,
            references,
            is_difference,
            peaks: None,
            powers: Vec::new(),
        }
    }

    fn unit(&self) -> String {
        if self.is_difference { "dB".into() } else { self.converter.basis.units.spectrum_unit() }
    }

    /// What turns the level of a drawn power into the unit.
    fn offset_db(&self) -> f64 {
        if self.is_difference { 0.0 } else { self.converter.offset_db() }
    }

    /// How far the curves are moved on the plot, whose range is in dBFS: a density lies where its spectrum does,
    /// and no difference in the middle.
    fn shift_db(&self, cx: &Workspace) -> f64 {
        let (range, Basis { iq, units, .. }) = (cx.settings.display.db_range, &self.converter.basis);
        match () {
            _ if self.is_difference => (range.low_db + range.high_db) / 2.0,
            _ if units.density => {
                10.0 * (self.converter.bandwidth_hz() * if *iq { 1.0 } else { 2.0 }).log10()
            }
            _ => 0.0,
        }
    }

    /// A channel's active trace.
    fn marked(&self, channel: usize) -> Option<Marked<'_>> {
        let active = self.settings.active()?;
        let (.., powers) = self.drawn.iter().find(|own| (own.0, own.1) == (active, channel))?;
        Some(Marked { converter: &self.converter, powers, is_difference: self.is_difference })
    }

    /// For a file, or without the difference for a reference.
    fn export(&self, is_as_drawn: bool) -> Drawn {
        let (all, unit, offset_db) = match is_as_drawn {
            true => (&self.drawn, self.unit(), self.offset_db()),
            false => {
                (&self.converted, self.converter.basis.units.spectrum_unit(), self.converter.offset_db())
            }
        };
        let mut traces: Vec<_> =
            all.iter().filter(|(trace, ..)| self.settings.shown.contains(trace)).cloned().collect();
        traces.sort_by_key(|(trace, channel, _)| (Some(*trace) != self.settings.active(), *trace, *channel));
        Drawn { bins: self.converter.basis.bins, unit, offset_db, traces }
    }
}

fn is_held(trace: &Trace) -> bool {
    !matches!(trace, Trace::Peak | Trace::Mean)
}

fn color(trace: Trace, colors: &Colors) -> Color32 {
    colors.series[match trace {
        Trace::Mean => 0,
        Trace::Peak => 1,
        Trace::Average => 2,
        Trace::Exponential => 3,
        Trace::PeakHold => 4,
        Trace::MinHold => 5,
    }]
}

impl SpectrumTools {
    pub fn update(&mut self, cx: &mut Workspace) {
        self.is_fresh = false;
        self.shown.take_if(|_| !shows_spectrum(cx) || cx.info().is_none());
        self.files.update(cx);
        self.marker_keys(cx);
        let wanted = &cx.settings.measure.traces;
        if wanted.shown.iter().any(is_held) && (shows_spectrum(cx) || cx.nav.is_live()) {
            let time_constant = wanted.shown.contains(&Trace::Exponential).then_some(wanted.time_constant);
            let settings = traces::Settings { analysis: cx.settings.analysis, time_constant };
            self.holds.follow(cx, cx.channels(), &settings);
        } else {
            self.holds.stop();
        }
    }

    pub fn is_working(&self) -> bool {
        self.is_fresh || self.holds.is_working() || self.files.is_working()
    }

    /// Puts the wanted traces in the place of the plain ones.
    pub fn traces(&mut self, traces: &mut Traces, cx: &mut Workspace) {
        self.refresh(cx);
        let Some(shown) = &self.shown else { return };
        let (colors, gain_db) = (Colors::named(cx.settings.display.theme), shown.shift_db(cx));
        let curve = |label: String, channel: usize, color, filled, powers: &Powers| Curve {
            label,
            channel,
            color,
            filled,
            bins: shown.converter.basis.bins,
            powers: powers.clone(),
            gain_db,
        };
        let references = shown.references.iter().filter(|_| !shown.is_difference);
        let references = references.map(|(channel, powers)| {
            curve("Reference".into(), *channel, colors.strong.gamma_multiply(0.7), false, powers)
        });
        let drawn = shown.drawn.iter().map(|(trace, channel, powers)| {
            curve(
                trace.to_string(),
                *channel,
                color(*trace, colors),
                *trace == Trace::Mean && !shown.is_difference,
                powers,
            )
        });
        traces.curves = references.chain(drawn).collect();
        (traces.unit, traces.offset_db) = (shown.unit(), shown.offset_db() - gain_db);
        let bandwidth = format!("RBW\n{}", format_si(shown.converter.bandwidth_hz(), "Hz"));
        let difference = if shown.is_difference { "Less the reference" } else { "" };
        let words = [traces.caption.as_str(), difference, &bandwidth];
        traces.caption = itertools::join(words.iter().filter(|words| !words.is_empty()), " · ");
    }

    fn refresh(&mut self, cx: &Workspace) {
        let Some(info) = cx.info() else { return };
        let (measure, bins) = (&cx.settings.measure, info.bin_axis(cx.settings.analysis.fft.get()));
        let mut sources = Vec::new();
        if let Some(spectrum) = cx.spectrum().filter(|spectrum| spectrum.subject.bins() == bins) {
            for (own, channel) in spectrum.channels.iter().zip(spectrum.subject.channels.clone()) {
                sources.extend([
                    (Trace::Peak, channel, own.peak.clone()),
                    (Trace::Mean, channel, own.mean.clone()),
                ]);
            }
        }
        let held =
            self.holds.shown().filter(|held| held.bins == bins).into_iter().flat_map(|held| &held.traces);
        sources.extend(held.filter(|(trace, ..)| measure.traces.shown.contains(trace)).cloned());
        let (units, reference) = (measure.units.clone(), measure.traces.reference.clone());
        let basis =
            Basis { bins, iq: info.layout.format.iq, window: cx.settings.analysis.window, units, reference };
        let old = self.shown.take().filter(|old| old.converter.basis == basis);
        let addresses = |all: &[(Trace, usize, Powers)]| Vec::from_iter(all.iter().map(|own| own.2.as_ptr()));
        self.shown = Some(match old {
            Some(old) if old.settings == measure.traces && addresses(&old.sources) == addresses(&sources) => {
                old
            }
            old => {
                self.is_fresh = true;
                // The panel and the readouts come before the plots in a frame.
                if !cx.nav.following && cx.playhead.is_none() {
                    cx.session.wake()();
                }
                Shown::new(
                    old.map_or_else(|| Converter::new(basis), |old| old.converter),
                    measure.traces.clone(),
                    sources,
                    cx,
                )
            }
        });
    }

    fn shown_mut(&mut self, cx: &Workspace) -> Reading<&mut Shown> {
        let why = if shows_spectrum(cx) {
            "there is no spectrum yet"
        } else {
            "it is read from the spectrum, which isn't in sight"
        };
        self.shown.as_mut().filter(|shown| !shown.sources.is_empty()).ok_or(why)
    }

    /// The highest peaks in sight on the marker's trace, as their frequency, level and any note.
    pub fn peaks(&mut self, cx: &Workspace, most: usize) -> Reading<Vec<markers::Words>> {
        let (shown, asked) = (self.shown_mut(cx)?, (markers::channel(cx), cx.frequency_axis().band(), most));
        if shown.peaks.as_ref().is_none_or(|(own, _)| *own != asked) {
            shown.peaks =
                Some((asked, shown.marked(asked.0).ok_or("no trace is shown")?.peaks(asked.1, most)));
        }
        let words =
            Vec::from_iter(shown.peaks.iter().flat_map(|(_, peaks)| peaks).map(|peak| shown.words(*peak)));
        Some(words).filter(|words| !words.is_empty()).ok_or("no peak stands out by 6 dB")
    }

    /// From the active trace if that is an average, or else from the mean: a peak would read too high.
    pub fn channel_power(&mut self, cx: &Workspace, channel: usize) -> Reading<ChannelPower> {
        let (shown, asked) = (self.shown_mut(cx)?, (channel, channel_band(cx)));
        if let Some((_, known)) = shown.powers.iter().find(|(own, _)| *own == asked) {
            return known.clone();
        }
        let trace = shown.settings.active().filter(|own| matches!(own, Trace::Average | Trace::Exponential));
        let found =
            shown.converted.iter().find(|own| (own.0, own.1) == (trace.unwrap_or(Trace::Mean), channel));
        let powers = &found.ok_or("its spectrum isn't in sight")?.2;
        let power =
            Marked { converter: &shown.converter, powers, is_difference: false }.channel_power(asked.1);
        shown.powers.retain(|((own, _), _)| *own != channel);
        shown.powers.push((asked, power.clone()));
        power
    }
}

/// The band whose power is measured.
pub fn channel_band(cx: &Workspace) -> Band {
    let selected = cx.selection.as_ref().and_then(|selection| selection.band);
    selected.or(cx.settings.measure.markers.band).unwrap_or_else(|| cx.frequency_axis().band())
}

pub use markers::channel as marker_channel;
