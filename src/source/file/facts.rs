//! What is said of an input by its header, its name and the user, and which of them is believed.
//!
//! The user overrides the header, which overrides the name. Nothing is assumed but a single channel, and the
//! details of an input tell where each value came from.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::names;
use crate::signal::limits::MAX_CHANNELS;
use crate::signal::settings::{InputOptions, check_center_hz, check_rate_hz};
use crate::signal::{Layout, SampleFormat};
use crate::source::{Info, Retuning};

pub(super) const HEADER: &str = "the header";
/// Metadata is for reading at a glance, so a file can't fill the screen with it.
const MOST_DETAILS: usize = 100;
const MOST_DETAIL_LETTERS: usize = 500;
/// By the bits of a WAV channel mask, which CAF and the decoders share.
const SPEAKERS: [&str; 18] = [
    "Left",
    "Right",
    "Centre",
    "LFE",
    "Back left",
    "Back right",
    "Left of centre",
    "Right of centre",
    "Back centre",
    "Side left",
    "Side right",
    "Top centre",
    "Top front left",
    "Top front centre",
    "Top front right",
    "Top back left",
    "Top back centre",
    "Top back right",
];

/// The WAV channel mask that gives these names, if one does.
pub fn speaker_mask(names: &[String]) -> Option<u32> {
    names.iter().try_fold(0, |mask, name| {
        let bit = 1 << SPEAKERS.iter().position(|speaker| speaker == name)?;
        (bit > mask).then_some(mask | bit)
    })
}

/// The names of the details that tell where a value came from.
pub mod origin {
    use super::Info;
    use super::names::{EXTENSION, NAME};

    pub const FORMAT: &str = "Format from";
    pub const RATE: &str = "Rate from";
    pub const CENTER: &str = "Centre from";
    pub const IQ: &str = "IQ from";
    pub const ALL: [&str; 4] = [FORMAT, RATE, CENTER, IQ];

    /// Where the value came from, if the recording is a file.
    pub fn of<'a>(info: &'a Info, name: &str) -> Option<&'a str> {
        info.details.iter().find(|(own, _)| own == name).map(|(_, origin)| origin.as_str())
    }

    /// Whether an origin is only a habit of naming files.
    pub fn is_guess(origin: &str) -> bool {
        [NAME, EXTENSION].contains(&origin)
    }
}

/// The error for samples that can't be read until the user says more.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", self.remedy())]
pub struct Unknown {
    /// What could be found out. At least one of `format` and `rate_hz` is missing.
    pub known: InputOptions,
    /// Unlike a pipe, a file can be opened again.
    pub is_file: bool,
}

impl Unknown {
    fn remedy(&self) -> &'static str {
        match (self.known.format, self.known.rate_hz) {
            (Some(_), _) => "nothing tells its sample rate; give it, as in --rate 2.4M",
            (None, Some(_)) => "its format is unknown; if it holds raw samples, give one, as in --format cu8",
            (None, None) => {
                "its format is unknown; if it holds raw samples, give their format and rate, as in \
                 --format cu8 --rate 2.4M"
            }
        }
    }
}

/// A value, and who says so.
pub(super) type Stated<T> = Option<(T, &'static str)>;

#[derive(Default)]
pub(super) struct Facts {
    pub format: Stated<SampleFormat>,
    /// Set only by a header that can't be wrong about it.
    pub fixed_channels: bool,
    pub channels: Option<u64>,
    pub rate_hz: Stated<f64>,
    pub center_hz: Stated<f64>,
    /// Whether pairs of real channels are I and Q.
    pub paired: Stated<bool>,
    pub retunings: Vec<Retuning>,
    /// The files that hold the recording, if there is more than the one that is opened.
    pub paths: Vec<PathBuf>,
    pub channel_names: Vec<String>,
    pub details: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

impl Facts {
    /// What the header of an audio container says.
    pub fn of_audio(container: &str, format: SampleFormat, channels: u64, rate_hz: f64) -> Self {
        Self {
            format: Some((format, HEADER)),
            fixed_channels: true,
            channels: Some(channels),
            rate_hz: Some((rate_hz, HEADER)),
            ..Self::of_container(container)
        }
    }

    pub fn of_raw() -> Self {
        Self::of_container("none (raw samples)")
    }

    pub fn of_container(container: &str) -> Self {
        Self { details: vec![("Container".into(), container.into())], ..Self::default() }
    }

    pub fn has_pairs(&self) -> bool {
        self.channels.is_some_and(|channels| channels.is_multiple_of(2))
    }

    pub fn detail(&mut self, name: &str, value: &str) {
        let value = one_line(value);
        if !value.is_empty() && self.details.len() < MOST_DETAILS {
            self.details.push((one_line(name), value));
        }
    }

    pub fn warn(&mut self, warning: Option<impl Into<String>>) {
        self.warnings.extend(warning.map(Into::into).filter(|warning| !self.warnings.contains(warning)));
    }

    /// Names the channels by a mask with a bit for each speaker. A single channel needs no name.
    pub fn name_speakers(&mut self, mask: u64) {
        let named = SPEAKERS.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1);
        self.channel_names =
            named.map(|(_, name)| (*name).into()).filter(|_| mask.count_ones() > 1).collect();
    }

    /// Weighs these facts against the name in `path` and the user's `options`. Also returns the warnings.
    pub fn resolve(mut self, path: &Path, options: &InputOptions) -> Result<(Info, Vec<String>)> {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        if self.fixed_channels {
            names::read_audio(&name, &mut self)
        } else {
            names::read_raw(&name, &mut self)
        }
        self.obey(options);
        let (Some((format, format_from)), Some((rate_hz, rate_from))) = (self.format, self.rate_hz) else {
            let known = InputOptions {
                format: self.format.map(|(format, _)| format),
                rate_hz: self.rate_hz.map(|(hz, _)| hz),
                center_hz: self.center_hz.map(|(hz, _)| hz),
                ..options.clone()
            };
            return Err(Unknown { known, is_file: path.is_file() || !self.paths.is_empty() }.into());
        };
        let rate_hz =
            check_rate_hz(rate_hz).map_err(|why| anyhow!("{why}; give the true one with --rate"))?;
        let layout = self.layout(format, options)?;
        let mut origins = vec![(origin::FORMAT, format_from), (origin::RATE, rate_from)];
        origins.extend(self.paired.filter(|_| layout.format != format).map(|(_, from)| (origin::IQ, from)));

        let mut info = Info::new(name, layout, rate_hz);
        if let Some((center_hz, from)) = self.center_hz {
            if layout.format.iq {
                info.center_hz = Some(check_center_hz(center_hz).map_err(|why| anyhow!(why))?);
                origins.push((origin::CENTER, from));
            } else if options.center_hz.is_some() {
                self.warn(Some("--center moves only the axis of IQ samples; add --iq if these are such"));
            } else {
                self.detail("Tuned to", &crate::signal::units::format_hz(center_hz, 1.0));
            }
        }
        if layout.format == format && self.channel_names.len() == layout.channels {
            info.channel_names = self.channel_names.iter().map(|name| one_line(name)).collect();
        }
        if info.center_hz.is_some() && options.center_hz.is_none() && !self.retunings.is_empty() {
            self.warn(Some(
                "its captures are tuned to different frequencies, and the axis shows only the first one read",
            ));
            info.retunings = self.retunings;
        }
        info.paths = if self.paths.is_empty() { vec![path.to_owned()] } else { self.paths };
        info.details = self.details;
        let after_container = info.details.len().min(1);
        let origins = origins.into_iter().map(|(name, from)| (name.into(), from.into()));
        info.details.splice(after_container..after_container, origins);
        let warnings = self.warnings.iter().map(|warning| format!("{}: {warning}", info.name)).collect();
        Ok((info, warnings))
    }

    fn obey(&mut self, options: &InputOptions) {
        self.format = options.format.map(|format| (format, "--format")).or(self.format);
        self.rate_hz = options.rate_hz.map(|hz| (hz, "--rate")).or(self.rate_hz);
        // Some names state their rate the way that others state their centre.
        let is_the_rate = |(hz, from): &(f64, &str)| *from == names::NAME && Some(*hz) == options.rate_hz;
        let stated_center = self.center_hz.filter(|center| !is_the_rate(center));
        self.center_hz = options.center_hz.map(|hz| (hz, "--center")).or(stated_center);
        if options.iq || options.no_iq {
            self.paired = Some((options.iq, "--iq"));
        }
    }

    fn layout(&self, format: SampleFormat, options: &InputOptions) -> Result<Layout> {
        let asked = options.channels.map(|channels| channels.get() as u64);
        let stated = if self.fixed_channels { self.channels } else { asked.or(self.channels) };
        let iq = self.paired.map_or(format.iq, |(paired, _)| paired);
        let stored = stated.unwrap_or(if iq && !format.iq { 2 } else { 1 });
        let values = stored.saturating_mul(format.parts() as u64);
        ensure!(stored > 0, "its header says that it has no channels");
        ensure!(!iq || values.is_multiple_of(2), "--iq reads pairs of channels, and it has {stored}");
        let channels = if iq { values / 2 } else { values };
        ensure!(
            channels <= MAX_CHANNELS.into(),
            "it has {channels} channels, over the limit of {MAX_CHANNELS}"
        );
        ensure!(
            asked.is_none_or(|asked| asked == stored || asked == channels),
            "its header says that it has {stored} channels; --channels is for raw samples"
        );
        Ok(Layout { format: SampleFormat { iq, ..format }, channels: channels as usize })
    }
}

fn one_line(text: &str) -> String {
    let letters = text.trim_matches(['\0', ' ', '\t', '\r', '\n']).chars().take(MOST_DETAIL_LETTERS);
    letters.map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
