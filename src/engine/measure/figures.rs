//! The name, key and unit of every figure, once, and from them the JSON, the text and the keys of `--expect`.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{Channel, Measured};
use crate::dsp::bands::{BandLevel, Bands};
use crate::dsp::loudness::Loudness;
use crate::dsp::meter::Meter;
use crate::dsp::tone::Tone;
use crate::signal::Reading;
use crate::signal::settings::Measurement;
use crate::signal::units::format_hz;

/// A figure's key, label, unit and decimals, and how it is read.
type Row<T> = (&'static str, &'static str, &'static str, usize, fn(&T) -> Reading<f64>);

const TONE: &[Row<Tone>] = &[
    ("frequency_hz", "Frequency", "Hz", 3, |tone| Ok(tone.frequency_hz)),
    ("level_dbfs", "Level", "dBFS", 2, |tone| Ok(tone.level_dbfs)),
    ("thd_db", "THD", "dB", 1, |tone| tone.thd_db),
    ("snr_db", "SNR", "dB", 1, |tone| Ok(tone.snr_db)),
    ("sinad_db", "SINAD", "dB", 1, |tone| Ok(tone.sinad_db)),
    ("sfdr_db", "SFDR", "dB", 1, |tone| Ok(tone.sfdr_db)),
    ("noise_dbfs_hz", "Noise density", "dBFS/Hz", 1, |tone| Ok(tone.noise_dbfs_hz)),
    ("enob_bits", "Effective bits", "bits", 2, |tone| Ok(tone.enob_bits)),
    ("start_s", "Steady from", "s", 3, |tone| Ok(tone.seconds.start)),
    ("end_s", "Steady until", "s", 3, |tone| Ok(tone.seconds.end)),
];

/// Read from the loudness and the true peak.
const LOUDNESS: &[Row<(Loudness, f64)>] = &[
    ("integrated_lufs", "Integrated", "LUFS", 1, |(loudness, _)| loudness.integrated_lufs),
    ("range_lu", "Range", "LU", 1, |(loudness, _)| loudness.range_lu),
    ("true_peak_dbtp", "True peak", "dBTP", 1, |(_, dbtp)| Ok(*dbtp)),
    ("momentary_lufs", "Momentary", "LUFS", 1, |(loudness, _)| loudness.momentary_lufs),
    ("short_term_lufs", "Short-term", "LUFS", 1, |(loudness, _)| loudness.short_term_lufs),
    ("max_momentary_lufs", "Highest momentary", "LUFS", 1, |(loudness, _)| loudness.max_momentary_lufs),
    ("max_short_term_lufs", "Highest short-term", "LUFS", 1, |(loudness, _)| loudness.max_short_term_lufs),
];

const METERS: &[Row<Meter>] = &[
    ("peak_dbfs", "Peak", "dBFS", 2, |meter| Ok(meter.peak_dbfs())),
    ("rms_dbfs", "RMS", "dBFS", 2, |meter| Ok(meter.rms_dbfs())),
    ("crest_db", "Crest factor", "dB", 2, Meter::crest_db),
    ("dc_dbfs", "DC", "dBFS", 1, |meter| Ok(meter.dc_dbfs())),
    ("clipped_samples", "Clipped", "samples", 0, |meter| Ok(meter.clipped() as f64)),
];

const WEIGHTED_KEY: &str = "weighted_rms_dbfs";
const DASH: &str = "–";

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub key: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub decimals: usize,
    pub value: Reading<f64>,
}

impl Figure {
    fn all<T>(rows: &[Row<T>], measured: &T) -> Vec<Self> {
        let figure = |&(key, label, unit, decimals, read): &Row<T>| Self {
            key,
            label,
            unit,
            decimals,
            value: read(measured),
        };
        rows.iter().map(figure).collect()
    }

    /// The number with its unit, or a dash.
    pub fn text(&self) -> String {
        match self.value {
            Ok(hz) if self.unit == "Hz" && hz.abs() >= 1e6 => {
                format_hz(hz, 10f64.powi(-(self.decimals as i32)))
            }
            Ok(value) => format!("{value:.*} {}", self.decimals, self.unit),
            Err(_) => DASH.into(),
        }
    }

    fn json(&self) -> Value {
        self.value
            .map_or(Value::Null, |value| if self.decimals == 0 { json!(value as i64) } else { json!(value) })
    }
}

/// A figure that `--expect` can test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// Its path in the JSON, as `tone.sinad_db`.
    pub name: String,
    pub needs: Measurement,
    /// It is in each channel's object, and not at the top.
    pub per_channel: bool,
}

pub fn keys() -> Vec<Key> {
    fn of<T>(rows: &[Row<T>], needs: Measurement, per_channel: bool) -> impl Iterator<Item = Key> {
        rows.iter().map(move |(key, ..)| Key { name: format!("{needs}.{key}"), needs, per_channel })
    }
    of(TONE, Measurement::Tone, true)
        .chain([Key { name: WEIGHTED_KEY.into(), needs: Measurement::Bands, per_channel: true }])
        .chain(of(LOUDNESS, Measurement::Loudness, false))
        .chain(of(METERS, Measurement::Meters, true))
        .collect()
}

/// Rows of text, of which the first is the heading, and the reason for each dash among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Channel {
    pub fn tone_figures(&self) -> Option<Reading<Vec<Figure>>> {
        Some(self.tone.as_ref()?.as_ref().map(|tone| Figure::all(TONE, tone)).map_err(|why| *why))
    }

    pub fn meter_figures(&self) -> Option<Reading<Vec<Figure>>> {
        Some(Ok(Figure::all(METERS, self.meter.as_ref()?)))
    }

    /// What this channel adds to its object in a report.
    pub fn json(&self) -> Map<String, Value> {
        let mut object = Object::default();
        object.add_figures(Measurement::Tone, self.tone_figures());
        if let Some(Ok(tone)) = &self.tone {
            object.values["tone"]["harmonics_db"] = json!(tone.harmonics_db);
        }
        if let Some(bands) = self.bands.clone() {
            let list = |levels: &[BandLevel]| {
                let entry =
                    |band: &BandLevel| json!({ "center_hz": band.center_hz, "rms_dbfs": band.rms_dbfs.ok() });
                levels.iter().map(entry).collect()
            };
            let bands = bands.as_ref().map_err(|why| *why);
            object.add("bands", bands.map(|bands| list(&bands.thirds)));
            object.add("octaves", bands.map(|bands| list(&bands.octaves)));
            object.add(WEIGHTED_KEY, bands.map(|bands| json!(bands.total_dbfs)));
            let unresolved =
                bands.ok().and_then(|bands| bands.thirds.iter().find_map(|band| band.rms_dbfs.err()));
            object.reasons.extend(unresolved.map(|why| ("bands.rms_dbfs".into(), why.into())));
        }
        object.add_figures(Measurement::Meters, self.meter_figures());
        object.finish()
    }
}

impl Measured {
    pub fn loudness_figures(&self) -> Option<Reading<Vec<Figure>>> {
        let loudness = self.loudness.clone()?;
        let dbtp = self.true_peak_dbtp.ok_or("it wasn't asked for");
        Some(loudness.and_then(|loudness| Ok(Figure::all(LOUDNESS, &(loudness, dbtp?)))))
    }

    /// What the measurements of all channels together add to the top of a report.
    pub fn json(&self) -> Map<String, Value> {
        let mut object = Object::default();
        object.add_figures(Measurement::Loudness, self.loudness_figures());
        object.values.extend(self.events.as_ref().map(|found| ("events".into(), json!(found.events))));
        object.finish()
    }

    pub fn tables(&self) -> Vec<Table> {
        let for_each_channel = |title: &str, figures: &dyn Fn(&Channel) -> Option<Reading<Vec<Figure>>>| {
            let columns = self.channels.iter().enumerate();
            let columns =
                columns.map(|(index, channel)| Some((format!("Channel {index}"), cells(figures(channel)?))));
            Some(table(title, &columns.collect::<Option<Vec<_>>>()?))
        };
        let loudness =
            self.loudness_figures().map(|figures| table("Loudness", &[(String::new(), cells(figures))]));
        [
            for_each_channel("Tone", &Channel::tone_figures),
            self.band_table("Third octaves", |bands| &bands.thirds),
            self.band_table("Octaves", |bands| &bands.octaves),
            loudness,
            for_each_channel("Meters", &Channel::meter_figures),
            self.events.as_ref().map(|found| Table { rows: found.rows(), notes: Vec::new() }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn band_table(&self, title: &str, levels: fn(&Bands) -> &[BandLevel]) -> Option<Table> {
        let rows = |bands: Bands| {
            let cell = |dbfs: f64| format!("{dbfs:7.2} dBFS");
            let row = |band: &BandLevel| {
                (format_hz(band.nominal_hz(), band.center_hz / 1e3), band.rms_dbfs.map(cell))
            };
            let total = format!("Total, {} weighting", bands.weighting.to_string().to_uppercase());
            levels(&bands).iter().map(row).chain([(total, Ok(cell(bands.total_dbfs)))]).collect()
        };
        let columns = self.channels.iter().enumerate();
        let columns = columns
            .map(|(index, channel)| Some((format!("Channel {index}"), channel.bands.clone()?.map(rows))));
        Some(table(title, &columns.collect::<Option<Vec<_>>>()?))
    }
}

/// One column of a table: each row's label and text.
type Cells = Reading<Vec<(String, Reading<String>)>>;

fn cells(figures: Reading<Vec<Figure>>) -> Cells {
    Ok(figures?.iter().map(|figure| (figure.label.into(), figure.value.map(|_| figure.text()))).collect())
}

fn table(title: &str, columns: &[(String, Cells)]) -> Table {
    let heading = [title.to_owned()].into_iter().chain(columns.iter().map(|(name, _)| name.clone()));
    let (mut rows, mut reasons) = (vec![heading.collect()], Vec::new());
    let blank = [(String::new(), Ok(String::new()))];
    let labels = columns.iter().find_map(|(_, cells)| cells.as_deref().ok()).unwrap_or(&blank);
    for (row, (label, _)) in labels.iter().enumerate() {
        let texts = columns.iter().map(|(_, cells)| {
            let text = cells.as_ref().map_err(|why| *why).and_then(|cells| cells[row].1.clone());
            text.unwrap_or_else(|why| {
                reasons.push(why);
                reasons = reasons.iter().copied().unique().collect();
                let note = reasons.iter().position(|known| *known == why).unwrap_or(0) + 1;
                format!("{DASH} ({note})")
            })
        });
        rows.push([label.clone()].into_iter().chain(texts).collect());
    }
    Table { rows, notes: (1..).zip(reasons).map(|(note, why)| format!("({note}) {why}")).collect() }
}

/// A JSON object in which every null has its reason, under `unmeasured`.
#[derive(Default)]
struct Object {
    values: Map<String, Value>,
    reasons: Map<String, Value>,
}

impl Object {
    fn add(&mut self, key: &str, value: Reading<Value>) {
        self.reasons.extend(value.as_ref().err().map(|why| (key.into(), json!(why))));
        self.values.insert(key.into(), value.unwrap_or_default());
    }

    fn add_figures(&mut self, measurement: Measurement, figures: Option<Reading<Vec<Figure>>>) {
        let Some(figures) = figures else { return };
        for figure in figures.iter().flatten() {
            self.reasons
                .extend(figure.value.err().map(|why| (format!("{measurement}.{}", figure.key), json!(why))));
        }
        let object =
            |figures: Vec<Figure>| figures.iter().map(|figure| (figure.key, figure.json())).collect();
        self.add(&measurement.to_string(), figures.map(object));
    }

    fn finish(mut self) -> Map<String, Value> {
        if !self.reasons.is_empty() {
            self.values.insert("unmeasured".into(), self.reasons.into());
        }
        self.values
    }
}
