//! One of `analyze`'s files, of a recording that is open in the window.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::analysis::{self, Request, Spectrogram};
use crate::dsp::transform::Transform;
use crate::output::{Staged, spectrum_csv};
use crate::pipeline::Pipeline;
use crate::signal::settings::{Analysis, FramesPerColumn};
use crate::source::Recording;

#[derive(Clone, Copy)]
pub enum Content {
    Spectrum,
    Spectrogram(FramesPerColumn),
}

pub struct Export {
    pub recording: Arc<dyn Recording>,
    pub span: Range<u64>,
    pub analysis: Analysis,
    pub content: Content,
}

impl Export {
    /// Columns, channels and bins.
    pub fn shape(&self) -> [u64; 3] {
        let frames = 1 + (self.span.end - self.span.start) / self.analysis.hop_samples() as u64;
        let columns = match self.content {
            Content::Spectrum => 1,
            Content::Spectrogram(per_column) => frames.div_ceil(per_column.get() as u64),
        };
        let layout = self.recording.info().layout;
        [columns, layout.channels as u64, layout.bins(self.analysis.fft.get()) as u64]
    }

    /// `progress` is told how many samples are done. Its error ends the work, and leaves no file.
    pub fn write(
        self,
        pipeline: &Pipeline,
        path: &Path,
        progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let (info, transform) = (self.recording.info(), Arc::new(Transform::of(&self.analysis)));
        let file = Staged::create(path, &info.paths)?;
        let (mut table, spectrogram) = match self.content {
            Content::Spectrum => (Some(file), None),
            Content::Spectrogram(frames_per_column) => {
                (None, Some(Spectrogram { file, frames_per_column, reduce: self.analysis.reduce }))
            }
        };
        let request = Request { transform: transform.clone(), spectrum: table.is_some(), spectrogram };
        let analysed =
            analysis::start(pipeline, self.recording.clone(), self.span, request)?.finish(progress)?;
        if let Some(file) = &mut table {
            spectrum_csv::write(file, info, &transform, &analysed.spectrum)?;
        }
        analysed.spectrogram.into_iter().chain(table).try_for_each(Staged::commit)
    }
}
