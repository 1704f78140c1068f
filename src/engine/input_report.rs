//! What an input holds, as `info` prints it and `analyze` repeats it.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::signal::SampleFormat;
use crate::signal::units::format_hz;
use crate::source::Recording;
use crate::source::file::origin;

/// Rates and centres are shown to this step, which is finer than any header states them.
const RESOLUTION_HZ: f64 = 1e-3;

#[derive(Clone, Debug, Serialize)]
pub struct InputReport {
    pub name: String,
    pub sample_rate: f64,
    pub channels: usize,
    /// Of each channel. Unknown for an input that has not ended.
    pub samples: Option<u64>,
    pub duration_s: Option<f64>,
    pub iq: bool,
    pub center_hz: Option<f64>,
    pub format: SampleFormat,
    pub channel_names: Vec<String>,
    #[serde(serialize_with = "as_object")]
    pub details: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

impl InputReport {
    /// Describes `samples` samples of the recording, with the warnings that it has so far.
    pub fn of(recording: &dyn Recording, samples: impl Into<Option<u64>>) -> Self {
        let (info, samples) = (recording.info(), samples.into());
        Self {
            name: info.name.clone(),
            sample_rate: info.rate_hz,
            channels: info.layout.channels,
            samples,
            duration_s: samples.map(|samples| samples as f64 / info.rate_hz),
            iq: info.layout.format.iq,
            center_hz: info.center_hz,
            format: info.layout.format,
            channel_names: info.channel_names.clone(),
            details: info.details.clone(),
            warnings: recording.warnings(),
        }
    }

    /// The main facts for people, as name and value.
    pub fn rows(&self) -> Vec<[String; 2]> {
        let names = if self.channel_names.is_empty() {
            "".into()
        } else {
            format!(" ({})", self.channel_names.join(", "))
        };
        let length = self.samples.zip(self.duration_s);
        let guessed = |text: String, key: &str| match self.details.iter().find(|(name, _)| name == key) {
            Some((_, from)) if origin::is_guess(from) => format!("{text}, by {from}"),
            _ => text,
        };
        let format = format!("{} ({})", self.format, if self.iq { "IQ" } else { "real" });
        let rows = [
            ("Input", Some(self.name.clone())),
            ("Format", Some(guessed(format, origin::FORMAT))),
            ("Sample rate", Some(guessed(format_hz(self.sample_rate, RESOLUTION_HZ), origin::RATE))),
            ("Centre", self.center_hz.map(|hz| guessed(format_hz(hz, RESOLUTION_HZ), origin::CENTER))),
            ("Channels", Some(format!("{}{names}", self.channels))),
            ("Length", length.map(|(samples, seconds)| format!("{seconds:.3} s ({samples} samples)"))),
        ];
        rows.into_iter().filter_map(|(name, value)| Some([name.into(), value?])).collect()
    }
}

fn as_object<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().unique_by(|(name, _)| name).map(|(name, value)| (name, value)))
}
