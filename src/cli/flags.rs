//! The flags that several commands share. Each means the same everywhere, and overrides `--settings`.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use strum::IntoEnumIterator;

use crate::engine::{mask_file, settings_file, span};
use crate::signal::settings::*;
use crate::source::{self, Info, Purpose, Recording};

/// The help text of every command's INPUT.
pub const INPUT_HELP: &str =
    "A file, - for standard input, gen:SPEC, audio:NAME, audio:default or rtltcp://HOST:PORT";

#[derive(clap::Args)]
pub struct Input {
    #[arg(help = INPUT_HELP)]
    pub input: OsString,
    #[command(flatten)]
    pub options: InputOptions,
}

impl Input {
    /// Opens the input for one pass, and finds the samples that `--start` and `--duration` mean.
    pub fn open(&self, view: &View) -> Result<(Arc<dyn Recording>, Range<u64>)> {
        let recording = source::open(&self.input, &self.options, Purpose::Command)?;
        let span = span::of(&*recording, view)?;
        Ok((source::file::tuned_as_at(recording, span.start), span))
    }
}

#[derive(clap::Args)]
pub struct SettingsFlags {
    /// A TOML file of settings that the window saved, or a PNG that holds them; flags override it
    #[arg(long, value_name = "FILE.toml")]
    settings: Option<PathBuf>,
    /// A limit line for the spectrum's peaks: rows of frequency in Hz and limit in dBFS
    #[arg(long, value_name = "FILE.csv")]
    mask: Option<PathBuf>,
    /// Change one key of such a file, such as display.theme=light
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    span: SpanFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
    #[command(flatten)]
    display: DisplayFlags,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    pipeline: PipelineSettings,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Span")]
struct SpanFlags {
    /// Where to start, in seconds
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    start: Option<Seconds>,
    /// How much to take, in seconds [default: all]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    duration: Option<Seconds>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Analysis")]
struct AnalysisFlags {
    /// Samples in a frame: a power of two, 16 to 1048576 [default: 2048]
    #[arg(long, value_name = "N")]
    fft: Option<FftSize>,
    /// Samples from one frame to the next [default: a quarter of --fft]
    #[arg(long, value_name = "N")]
    hop: Option<Hop>,
    /// hann, hamming, blackman, blackman-harris, nuttall, flattop, rect or kaiser:BETA [default: hann]
    #[arg(long, value_name = "NAME")]
    window: Option<Window>,
    /// How the frames of a column become one spectrum [default: peak]
    #[arg(long, value_enum)]
    reduce: Option<Reduce>,
    /// Mix this band down, filter and decimate it first; --fft and --hop then count decimated samples
    #[arg(long, value_name = "CENTER_HZ:SPAN_HZ", allow_hyphen_values = true)]
    zoom: Option<Zoom>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
struct DisplayFlags {
    /// Which plots to show [default: all]
    #[arg(long, value_enum)]
    view: Option<Plots>,
    /// The frequency axis [default: linear]
    #[arg(long, value_enum)]
    scale: Option<Scale>,
    /// The frequencies to show [default: all]
    #[arg(long, value_name = "LOW_HZ:HIGH_HZ", allow_hyphen_values = true)]
    frequencies: Option<Band>,
    /// The colours of the levels [default: inferno]
    #[arg(long, value_enum)]
    colormap: Option<Colormap>,
    /// The levels to show, in dBFS [default: -120:0]
    #[arg(long, value_name = "LOW:HIGH", allow_hyphen_values = true)]
    db_range: Option<DbRange>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Measurements")]
struct MeasureFlags {
    /// What to measure, as a list such as tone,loudness
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',')]
    measure: Vec<Measurement>,
    /// The band in which `tone` counts noise and harmonics [default: all]
    #[arg(long, value_name = "LOW_HZ:HIGH_HZ", allow_hyphen_values = true)]
    band: Option<Band>,
    /// The weighting of `bands` [default: z]
    #[arg(long, value_enum, ignore_case = true)]
    weighting: Option<Weighting>,
}

impl SettingsFlags {
    /// Every file that a command on this input reads, and so must not replace.
    pub fn inputs(&self, input: &Info) -> Vec<PathBuf> {
        [&input.paths[..], self.settings.as_slice(), self.mask.as_slice()].concat()
    }

    pub fn measurements(&self) -> &[Measurement] {
        &self.measure.measure
    }

    /// The file that the mask, if there is one, comes from.
    pub fn mask_file(&self) -> &Path {
        self.mask.as_deref().or(self.settings.as_deref()).unwrap_or(Path::new(""))
    }

    /// The defaults, then the `--settings` file, then the flags.
    pub fn resolve(&self) -> Result<Settings> {
        self.over(Settings::default())
    }

    /// Likewise, with `fallback` in place of the defaults when there is no file.
    pub fn over(&self, fallback: Settings) -> Result<Settings> {
        let mut settings = self.settings.as_deref().map_or(Ok(fallback), settings_file::read)?;
        for assignment in &self.set {
            settings = settings_file::with_assignment(&settings, assignment)
                .with_context(|| format!("--set {assignment}"))?;
        }
        let Settings { mask, analysis, display, view, measure, pipeline } = &mut settings;
        set(&mut view.start, self.span.start.map(Some));
        set(&mut view.duration, self.span.duration.map(Some));
        set(&mut analysis.fft, self.analysis.fft);
        set(&mut analysis.hop, self.analysis.hop.map(Some));
        set(&mut analysis.window, self.analysis.window);
        set(&mut analysis.reduce, self.analysis.reduce);
        set(&mut analysis.zoom, self.analysis.zoom.map(Some));
        set(&mut view.plots, self.display.view);
        set(&mut view.frequencies, self.display.frequencies.map(Some));
        set(&mut display.scale, self.display.scale);
        set(&mut display.colormap, self.display.colormap);
        set(&mut display.db_range, self.display.db_range);
        let is_asked =
            |own: &Readout| own.measurement().is_some_and(|own| self.measurements().contains(&own));
        measure.readouts.extend(Readout::iter().filter(is_asked));
        set(&mut measure.band, self.measure.band.map(Some));
        set(&mut measure.weighting, self.measure.weighting);
        set(mask, self.mask.as_deref().map(mask_file::read).transpose()?.map(Some));
        pipeline.clone_from(&self.pipeline);
        analysis.check().map_err(|why| anyhow!(why))?;
        Ok(settings)
    }
}

fn set<T>(setting: &mut T, flag: Option<T>) {
    if let Some(value) = flag {
        *setting = value;
    }
}
