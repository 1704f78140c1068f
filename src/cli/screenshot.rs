//! `texscope screenshot`: the window's picture, with no display.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::flags::{Input, SettingsFlags};
use super::{Outcome, terminal};
use crate::engine::pass::{Pass, Stretch};
use crate::engine::span;
use crate::output::Staged;
use crate::pipeline::Edges;
use crate::signal::settings::{Bounded, Plots};
use crate::ui::PlotArea;
use crate::ui::picture::{Request, Size};

const PROGRESS_STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    #[command(flatten)]
    format: terminal::Format,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingsFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value_t)]
    pub size: Size,
    /// The size of text and lines in percent, for a picture as a dense screen shows it
    #[arg(long, value_name = "PERCENT", default_value = "100")]
    text_size: Bounded<50, 800>,
}

impl PictureFlags {
    pub fn pixels_per_point(&self) -> f32 {
        self.text_size.get() as f32 / 100.0
    }
}

#[derive(Serialize)]
struct Report {
    file: String,
    width: u32,
    height: u32,
    plots: Vec<PlotArea>,
    warnings: Vec<String>,
    dropped_samples: u64,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let settings = arguments.settings.resolve()?;
    let (recording, span) = arguments.input.open(&settings.view)?;
    terminal::on_interrupt(Duration::ZERO)?;
    let inputs = arguments.settings.inputs(recording.info());
    let mut file = Staged::create(&arguments.output, &inputs)?;
    let transforms = match settings.view.plots {
        Plots::Waveform => 0.0,
        // Counting every bin of every frame costs as much as five more.
        Plots::Persistence => 6.0,
        _ => 1.0,
    };
    let pass = Pass::begin_with(Stretch { recording, span }, &settings, transforms, Edges::Neighbours)?;

    let (size, warning) = (arguments.picture.size, settings.analysis.warning());
    let Stretch { recording, span } = pass.signal.clone();
    let pixels_per_point = arguments.picture.pixels_per_point();
    let request =
        Request { pipeline: pass.pipeline.clone(), recording, span, settings, size, pixels_per_point };
    let bar = terminal::progress(Some(PROGRESS_STEPS));
    let picture = request.render(|done| {
        bar.set_position((done * PROGRESS_STEPS as f32) as u64);
        Ok(())
    })?;
    drop(bar);
    let (input, covered) = (&*pass.input.recording, pass.covered()?);
    file.write_all(&picture.to_png(&[])?)?;
    file.commit()?;

    let report = Report {
        file: arguments.output.display().to_string(),
        width: size.width,
        height: size.height,
        plots: picture.plots,
        warnings: input.warnings().into_iter().chain(warning).chain(picture.warning).collect(),
        dropped_samples: span::dropped_samples(input, &covered),
    };
    terminal::warn(&report.warnings);
    arguments.format.print(&report, |report| format!("Wrote {} ({size})", report.file))?;
    pass.require_whole()?;
    Ok(Outcome::Done)
}
