//! What each card says, in the calibrated unit.

use std::ops::Range;

use itertools::Itertools;

use super::bars::{Chart, Level};
use super::card::{Card, Click, Row};
use crate::dsp::bands::Bands;
use crate::engine::instrument::readings::{Read, Readings};
use crate::engine::instrument::units::{calibrated_bands, correction_db};
use crate::engine::measure::Figure;
use crate::signal::clock::format_time;
use crate::signal::settings::{Band, Readout};
use crate::signal::units::{format_hz, format_si};
use crate::signal::{Axis, Reading};
use crate::ui::instrument::following::{Following, is_moving};
use crate::ui::instrument::is_iq;
use crate::ui::instrument::spectrum::{SpectrumTools, channel_band, marker_channel};
use crate::ui::{Workspace, widgets};

/// A card has a row for this many channels, from the first that is shown.
const MOST_CHANNELS: usize = 8;
/// The width of a column of the table of peaks.
const PEAK_WIDTH: f32 = 118.0;

fn channels(cx: &Workspace) -> Range<usize> {
    let all = cx.info().map_or(0, |info| info.layout.channels);
    let count = all.min(MOST_CHANNELS);
    let first = cx.settings.view.first_channel.map_or(0, |first| first.get()).min(all - count);
    first..first + count
}

fn row(cx: &Workspace, channel: usize, cells: Reading<Vec<Reading<String>>>) -> Row {
    let is_alone = cx.info().is_some_and(|info| info.layout.channels == 1);
    Row { name: if is_alone { String::new() } else { cx.channel_name(channel) }, cells, level: None }
}

fn band_words(band: Band) -> String {
    let step_hz = (band.high_hz - band.low_hz) / 1000.0;
    format!("{} to {}", format_hz(band.low_hz, step_hz), format_hz(band.high_hz, step_hz))
}

fn definition(key: &str) -> &'static str {
    match key {
        "frequency_hz" => "Of the strongest steady tone in the band",
        "level_dbfs" => "The tone alone. A full-scale sine is 0 dBFS",
        "thd_db" => "Harmonics 2 to 10 together, against the tone",
        "snr_db" => "The tone against all in the band but its harmonics and DC",
        "sinad_db" => "The tone against noise and harmonics together",
        "sfdr_db" => "The tone against the strongest other line, harmonic or not",
        "noise_dbfs_hz" => "The noise in the band, per hertz",
        "enob_bits" => "The bits of an ideal converter with this noise and distortion",
        "integrated_lufs" => "The gated loudness of all that was measured",
        "range_lu" => "From the 10th to the 95th percentile of the short-term loudness",
        "true_peak_dbtp" => "The highest value between the samples, of any channel",
        "momentary_lufs" => "Of the last 0.4 s",
        "short_term_lufs" => "Of the last 3 s",
        "max_momentary_lufs" => "The loudest 0.4 s",
        "max_short_term_lufs" => "The loudest 3 s",
        "peak_dbfs" => "The largest sample since the start",
        "rms_dbfs" => "The mean power: of the span, or of the last 0.3 s. A full-scale sine has -3.01 dBFS",
        "crest_db" => "The peak against the RMS",
        "dc_dbfs" => "The power of the mean value",
        "clipped_samples" => "Samples at either end of the format's range, or beyond, since the start",
        _ => "",
    }
}

/// A figure's text. A tone's level is corrected for the microphone at `tone_hz`.
fn cell(cx: &Workspace, figure: &Figure, tone_hz: f64) -> Reading<String> {
    let units = &cx.settings.measure.units;
    let offset_db = match figure.key {
        "level_dbfs" => units.tone_offset_db() + correction_db(units, tone_hz),
        "noise_dbfs_hz" | "rms_dbfs" | "dc_dbfs" => units.power_offset_db(is_iq(cx)),
        _ => return figure.value.map(|_| figure.text()),
    };
    let unit = figure.unit.replace("dBFS", &units.unit.to_string());
    figure.value.map(|db| format!("{:.*} {unit}", figure.decimals, db + offset_db))
}

impl Card {
    fn take(
        &mut self,
        cx: &Workspace,
        figures: Reading<Vec<Figure>>,
        tone_hz: f64,
    ) -> Reading<Vec<Reading<String>>> {
        let figures = figures?.into_iter().filter(|figure| !definition(figure.key).is_empty()).collect_vec();
        self.headings = figures.iter().map(|figure| (figure.label.into(), definition(figure.key))).collect();
        Ok(figures.iter().map(|figure| cell(cx, figure, tone_hz)).collect())
    }
}

/// The card of a measurement that reads the samples.
pub fn measured(cx: &Workspace, readout: Readout, readings: Option<&Following<Readings>>) -> Card {
    let accumulates = matches!(readout, Readout::Loudness | Readout::Meters);
    let context = match () {
        _ if is_moving(cx) && accumulates => "",
        _ if is_moving(cx) => "of the last second",
        _ if cx.selection.is_some() => "of the selected time",
        _ if cx.nav.is_fitted() && !cx.still => "of the whole recording",
        _ => "of the time in sight",
    };
    let mut card = Card {
        context: context.into(),
        lines: if readout == Readout::Loudness { 1 } else { channels(cx).len() },
        is_chart: readout == Readout::Bands && !is_iq(cx),
        is_stale: readings.is_some_and(Following::is_stale),
        offers: (accumulates && is_moving(cx)).then_some(Click::Restart),
        ..Card::default()
    };
    match (readout, readings.and_then(Following::shown)) {
        (_, None) => {
            let error = readings.and_then(Following::error);
            (card.message, card.is_stale) =
                (Some(error.map_or("Measuring…".into(), |why| format!("–  {why}"))), false);
        }
        (Readout::Tone, Some(read)) => tone(&mut card, cx, read),
        (Readout::Bands, Some(read)) => bands(&mut card, cx, read),
        (Readout::Loudness, Some(read)) => loudness(&mut card, cx, read),
        (_, Some(read)) => meters(&mut card, cx, read),
    }
    card
}

fn tone(card: &mut Card, cx: &Workspace, read: &Read) {
    let mut stretches = Vec::new();
    for (channel, own) in channels(cx).zip(&read.measured.channels[channels(cx)]) {
        let tone = own.tone.iter().flatten().next();
        let cells = card.take(
            cx,
            own.tone_figures().unwrap_or(Ok(Vec::new())),
            tone.map_or(0.0, |tone| tone.frequency_hz),
        );
        card.rows.push(row(cx, channel, cells));
        stretches.extend(tone.map(|tone| {
            [tone.seconds.start, tone.seconds.end].map(|time_s| format_time(time_s, 0.1)).join(" to ")
        }));
    }
    card.context.extend(cx.settings.measure.band.map(|band| format!(", from {}", band_words(band))));
    if !is_moving(cx) && !stretches.is_empty() {
        card.context += &format!("; steady from {}", stretches.iter().dedup().format(", "));
    }
}

fn loudness(card: &mut Card, cx: &Workspace, read: &Read) {
    // The end of a span is no special moment.
    let applies =
        |figure: &Figure| is_moving(cx) || !["momentary_lufs", "short_term_lufs"].contains(&figure.key);
    let figures = read.measured.loudness_figures().unwrap_or(Ok(Vec::new()));
    let cells = card.take(cx, figures.map(|all| all.into_iter().filter(applies).collect()), 0.0);
    card.rows.push(Row { name: String::new(), cells, level: None });
}

fn meters(card: &mut Card, cx: &Workspace, read: &Read) {
    for channel in channels(cx) {
        let [all, recent] = [&read.measured, read.recent.as_ref().unwrap_or(&read.measured)]
            .map(|own| &own.channels[channel]);
        let (Some(Ok(held)), Some(Ok(now))) = (all.meter_figures(), recent.meter_figures()) else { continue };
        let pick = |(held, now): (Figure, Figure)| {
            if ["peak_dbfs", "clipped_samples"].contains(&held.key) { held } else { now }
        };
        let cells = card.take(cx, Ok(held.into_iter().zip(now).map(pick).collect()), 0.0);
        let level = all.meter.as_ref().zip(recent.meter.as_ref()).map(|(all, now)| Level {
            rms: now.rms_dbfs(),
            peak: now.peak_dbfs(),
            hold: all.peak_dbfs(),
            has_clipped: all.clipped() > 0,
        });
        card.rows.push(Row { level, ..row(cx, channel, cells) });
    }
}

fn bands(card: &mut Card, cx: &Workspace, read: &Read) {
    let (measure, range) = (&cx.settings.measure, cx.settings.display.db_range);
    let own = read.measured.channels[channels(cx)].iter().filter_map(|channel| channel.bands.clone());
    let all: Vec<Bands> = match own.map_ok(|bands| calibrated_bands(bands, &measure.units)).collect() {
        Ok(all) => all,
        Err(why) => return card.message = Some(format!("–  {why}")),
    };
    let levels =
        all.iter().map(|bands| if measure.octaves { &bands.octaves } else { &bands.thirds }).collect_vec();
    let Some(first) = levels.first() else { return };
    let name = |index: usize| format_hz(first[index].nominal_hz(), first[index].center_hz / 1e3);
    let bands = (0..first.len())
        .map(|index| (name(index), levels.iter().map(|own| own[index].rms_dbfs).collect_vec()))
        .collect_vec();
    let totals = channels(cx)
        .zip(&all)
        .map(|(channel, bands)| (cx.channel_name(channel), bands.total_dbfs))
        .collect_vec();
    let (unit, offset_db) = (measure.units.unit.to_string(), measure.units.power_offset_db(false));
    let total = ("Total".to_owned(), totals.iter().map(|(_, db)| Ok(*db)).collect_vec());
    let row = |(name, levels): &(String, Vec<Reading<f64>>)| {
        let cells = levels.iter().map(|level| level.map(|db| format!("{db:.2} {unit}")));
        Row { name: name.clone(), cells: Ok(cells.collect()), level: None }
    };
    card.rows = bands.iter().chain([&total]).map(row).collect();
    card.headings = totals.iter().map(|(name, _)| (name.clone(), "")).collect();
    card.context += &format!(", with {} weighting", widgets::title(&all[0].weighting));
    card.chart = Some(Chart {
        bands,
        totals,
        levels: Axis::linear(range.low_db + offset_db, range.high_db + offset_db),
        unit,
    });
}

pub fn peaks(cx: &Workspace, spectrum: &mut SpectrumTools, width: f32) -> Card {
    let names = &["Frequency", "Level", "Note"][..if is_iq(cx) { 2 } else { 3 }];
    let mut card = Card { lines: names.len(), ..Card::default() };
    match spectrum.peaks(cx, ((width / PEAK_WIDTH) as usize).clamp(3, 12)) {
        Ok(peaks) => {
            let trace = cx.settings.measure.traces.active().map(|trace| trace.to_string().to_lowercase());
            card.context = format!("of the {} trace in sight", trace.unwrap_or_default());
            let channel = row(cx, marker_channel(cx), Ok(Vec::new())).name;
            card.context.extend((!channel.is_empty()).then(|| format!(", on {channel}")));
            card.headings =
                (1..=peaks.len()).map(|rank| (rank.to_string(), "The highest comes first")).collect();
            let columns = peaks.into_iter().map(|peak| {
                [Ok(peak.frequency), Ok(peak.level), peak.note.ok_or("notes reach from 16 Hz to 22 kHz")]
            });
            let columns = columns.collect_vec();
            let cells = |index: usize| Ok(columns.iter().map(|column| column[index].clone()).collect());
            card.rows = names
                .iter()
                .enumerate()
                .map(|(index, name)| Row { name: (*name).into(), cells: cells(index), level: None })
                .collect();
        }
        Err(why) => card.message = Some(format!("–  {why}")),
    }
    card
}

pub fn channel_power(cx: &Workspace, spectrum: &mut SpectrumTools) -> Card {
    const HEADINGS: [(&str, &str); 5] = [
        ("Power", "The mean power in the band. A full-scale sine has -3.01 dBFS"),
        ("Density", "That power per hertz"),
        ("Occupied bandwidth", "The width that holds 99% of the band's power"),
        ("From", "Half a percent of the power lies below this"),
        ("To", "Half a percent of the power lies above this"),
    ];
    let units = &cx.settings.measure.units;
    let mut band = channel_band(cx);
    let mut cells = |channel: usize| {
        let power = spectrum.channel_power(cx, channel)?;
        let (db, width) =
            (power.db + units.power_offset_db(is_iq(cx)), |band: Band| band.high_hz - band.low_hz);
        band = Band {
            low_hz: band.low_hz.max(power.band.low_hz),
            high_hz: band.high_hz.min(power.band.high_hz),
        };
        let [from, to] = [power.occupied.low_hz, power.occupied.high_hz]
            .map(|hz| format_hz(hz, width(power.occupied) / 100.0));
        let density = format!("{:.2} {}/Hz", db - 10.0 * width(power.band).log10(), units.unit);
        Ok([format!("{db:.2} {}", units.unit), density, format_si(width(power.occupied), "Hz"), from, to]
            .map(Ok)
            .into())
    };
    Card {
        rows: channels(cx).map(|channel| row(cx, channel, cells(channel))).collect(),
        context: format!("from {}", band_words(band)),
        headings: HEADINGS.map(|(heading, tip)| (heading.into(), tip)).into(),
        lines: channels(cx).len(),
        offers: cx.selection.as_ref().and_then(|selection| selection.band).map(|_| Click::KeepBand),
        ..Card::default()
    }
}
