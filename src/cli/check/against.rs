//! `check --against`: reading and writing the golden picture, and drawing the difference from it.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::cli::screenshot::PictureFlags;
use crate::dsp::compare::{Take, Tolerance};
use crate::engine::check::golden::CHUNK_NAME;
use crate::engine::check::picture::{Difference, Plan};
use crate::engine::pass::Pass;
use crate::engine::span;
use crate::output::{Staged, png};
use crate::signal::limits::MAX_GOLDEN_BYTES;
use crate::signal::settings::Settings;
use crate::signal::units::{format_bytes, parse_number};
use crate::ui::picture::{self, Comparison};

#[derive(clap::Args)]
pub struct Flags {
    /// Compare the levels with those that this golden picture holds
    #[arg(long, value_name = "GOLDEN.png")]
    pub against: Option<PathBuf>,
    /// Write the golden picture from this input, instead of comparing
    #[arg(long, requires = "against")]
    update: bool,
    /// Draw the golden levels, the input's and their difference, with the places that fail ringed
    #[arg(long, value_name = "DIFF.png", requires = "against")]
    diff: Option<PathBuf>,
    /// A smaller change than this never fails, nor does what fresh noise could cause
    #[arg(long, value_name = "DB", requires = "against", value_parser = parse_tolerance_db)]
    #[arg(default_value_t = Tolerance::default().db, allow_hyphen_values = true)]
    tolerance: f64,
    /// Allow nothing for noise: for a signal that is the same on every run
    #[arg(long, requires = "against")]
    exact: bool,
    #[command(flatten)]
    picture: PictureFlags,
}

fn parse_tolerance_db(text: &str) -> Result<f64, String> {
    Some(parse_number(text)?)
        .filter(|db| (0.0..=300.0).contains(db))
        .ok_or("it must be from 0 to 300 dB".into())
}

/// A comparison whose files are in order, so that a slip in one is told before any work is done.
pub struct Against<'a> {
    flags: &'a Flags,
    path: &'a Path,
    golden: Golden,
    diff: Option<Staged>,
}

enum Golden {
    Stored { chunk: Vec<u8> },
    ToWrite(Staged),
}

#[derive(Serialize)]
pub struct Outcome {
    pub golden: String,
    pub updated: bool,
    pub differences: Vec<Difference>,
}

impl Flags {
    pub fn prepare(&self, inputs: &[PathBuf]) -> Result<Option<Against<'_>>> {
        let Some(path) = self.against.as_deref() else { return Ok(None) };
        let golden = if self.update {
            let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
            ensure!(
                is_png,
                "--update would write a picture to {path:?}: give --against a name that ends in .png"
            );
            Golden::ToWrite(Staged::create(path, inputs)?)
        } else {
            Golden::Stored { chunk: read_chunk(path).with_context(|| unusable(path))? }
        };
        let inputs = [inputs, &[path.to_owned()]].concat();
        let diff = self.diff.as_deref().map(|diff| Staged::create(diff, &inputs)).transpose()?;
        if let (Golden::ToWrite(golden), Some(diff)) = (&golden, &diff) {
            ensure!(!golden.has_place_of(diff), "--against and --diff name the same file");
        }
        Ok(Some(Against { flags: self, path, golden, diff }))
    }
}

fn unusable(path: &Path) -> String {
    format!("cannot check against {path:?}")
}

fn read_chunk(path: &Path) -> Result<Vec<u8>> {
    let file = match std::fs::File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("it doesn't exist; --update makes it"),
        opened => opened?,
    };
    ensure!(
        file.metadata()?.len() <= MAX_GOLDEN_BYTES,
        "it is over the limit of {}",
        format_bytes(MAX_GOLDEN_BYTES)
    );
    let mut bytes = Vec::new();
    file.take(MAX_GOLDEN_BYTES).read_to_end(&mut bytes)?;
    let chunk = png::chunk(&bytes, CHUNK_NAME)?;
    Ok(chunk
        .context("it holds no levels, so it is not a golden picture of texscope's; --update makes one")?
        .into())
}

impl Against<'_> {
    pub fn run(self, pass: &Pass, settings: &Settings) -> Result<Outcome> {
        let plan = Plan::new(pass, &settings.analysis)?;
        let (golden, actual) = match self.golden {
            Golden::Stored { chunk } => (
                Some(plan.takes_in(&chunk).with_context(|| unusable(self.path))?),
                plan.measure(&pass.pipeline)?,
            ),
            Golden::ToWrite(file) => {
                let takes = plan.measure(&pass.pipeline)?;
                write_golden(file, pass, settings, &self.flags.picture, &plan, &takes)?;
                (None, takes)
            }
        };
        // What a failed input leaves is no take to judge.
        pass.require_whole()?;
        let tolerance = Tolerance { db: self.flags.tolerance, noise: !self.flags.exact };
        let differences =
            golden.as_ref().map_or(Vec::new(), |golden| plan.compare(golden, &actual, tolerance));
        if let Some(mut file) = self.diff {
            let takes = [golden.as_ref().unwrap_or(&actual), &actual].map(Vec::as_slice);
            file.write_all(
                &Comparison { plan: &plan, takes, differences: &differences }.to_png(&settings.display)?,
            )?;
            file.commit()?;
        }
        Ok(Outcome { golden: self.path.display().to_string(), updated: golden.is_none(), differences })
    }
}

fn write_golden(
    mut file: Staged,
    pass: &Pass,
    settings: &Settings,
    flags: &PictureFlags,
    plan: &Plan,
    takes: &[Take],
) -> Result<()> {
    pass.require_whole()?;
    let dropped = span::dropped_samples(&*pass.input.recording, &pass.covered()?);
    ensure!(dropped == 0, "{dropped} samples were lost, so this take can't be the golden one");
    let request = picture::Request {
        pipeline: pass.pipeline.clone(),
        recording: pass.signal.recording.clone(),
        span: pass.signal.span.clone(),
        settings: settings.clone(),
        size: flags.size,
        pixels_per_point: flags.pixels_per_point(),
    };
    file.write_all(&request.render(|_| Ok(()))?.to_png(&[(CHUNK_NAME, &plan.chunk(takes)?)])?)?;
    file.commit_durably()
}
