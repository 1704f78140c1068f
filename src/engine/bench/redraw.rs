//! The window's overview of a long recording, computed again at another FFT size.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::exact::worst_error_db;
use super::{Bench, timing};
use crate::dsp::transform::Transform;
use crate::engine::view::{Subject, Views, Wanted};
use crate::signal::settings::{Analysis, FftSize, Reduce};
use crate::signal::{Axis, Columns};
use crate::source::{InMemory, Recording};

const RECORDING_BYTES: u64 = 4 << 30;
const PIXELS: [usize; 2] = [1600, 600];
/// The first picture reads the recording. The others have these sizes.
const FFT_SIZES: [usize; 4] = [2048, 1024, 4096, 512];

impl Bench<'_> {
    /// The median, in seconds.
    pub fn redraw(&mut self) -> Result<f64> {
        self.use_blocks(None)?;
        let (info, period) = (self.noise.info().clone(), self.noise.period().unwrap_or(1));
        let samples = RECORDING_BYTES / info.layout.stride() as u64;
        let recording: Arc<dyn Recording> =
            Arc::new(InMemory::noise(info, period as usize).repeated(samples));
        let seconds: Vec<f64> =
            FFT_SIZES.iter().map(|&size| self.draw(&recording, size)).collect::<Result<_>>()?;
        Ok(timing::median(seconds[1..].into()))
    }

    fn draw(&mut self, recording: &Arc<dyn Recording>, size: usize) -> Result<f64> {
        let (info, span, [width, height]) = (recording.info(), recording.extent().samples, PIXELS);
        let (axis, last) = (Axis::linear(info.band().low_hz, info.band().high_hz), info.layout.channels - 1);
        let wanted = Wanted {
            columns: Columns::through(0, span.end, width as u64),
            span: span.clone(),
            pixels: width,
            frequencies: Some((axis, height)),
            following: false,
            whole: Some((span, axis)),
        };
        let analysis = Analysis { fft: FftSize::at_least(size), ..Analysis::default() };
        let (start, (news, woken)) = (Instant::now(), crossbeam_channel::bounded(1));
        let mut views = Views::watched(self.pipeline.clone(), Arc::new(move || _ = news.try_send(())), None);
        views.set_subject(Some(Subject::new(recording.clone(), last..last + 1, &analysis)));
        views.want_columns(&wanted);
        while views.is_working() {
            woken.recv()?;
            views.want_columns(&wanted);
        }
        let seconds = start.elapsed().as_secs_f64();

        if let Some(why) = views.error() {
            bail!("{why}");
        }
        let (transform, middle) = (Transform::of(&analysis), width as u64 / 2);
        let column = views.grid().and_then(|grid| grid.columns(middle..middle + 1).next()?.1.spectra.clone());
        let [first, end] =
            [middle, middle + 1].map(|at| wanted.columns.start(at).div_ceil(transform.hop as u64));
        let want = self.exact.spectrum(&transform, first..end, Reduce::Peak);
        self.accept(worst_error_db(column.context("a column is missing")?.powers(0, Reduce::Peak), &want))?;
        Ok(seconds)
    }
}
