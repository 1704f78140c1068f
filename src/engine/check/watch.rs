//! A mask's peak hold as the window follows it: the very figures of `check --mask`, while they grow.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use crate::backend::Reductions;
use crate::dsp::totals::Totals;
use crate::dsp::transform::Transform;
use crate::engine::analysis::Spectrum;
use crate::engine::task::{Task, Wake};
use crate::pipeline::{Edges, Job, Pipeline, Priority};
use crate::source::Recording;

/// How often the peaks so far are passed on.
const INTERVAL: Duration = Duration::from_millis(100);

/// Dropping it ends its job.
pub struct PeakWatch {
    task: Option<Task<()>>,
    news: Arc<Mutex<Option<Vec<Totals>>>>,
}

impl PeakWatch {
    pub fn start(
        pipeline: Pipeline,
        recording: Arc<dyn Recording>,
        span: Range<u64>,
        transform: Arc<Transform>,
        wake: &Wake,
    ) -> Self {
        let priority = if recording.info().live { Priority::Live } else { Priority::Background };
        let job = Job::spectra(recording, span, Edges::Silence, transform, Reductions::PEAK)
            .with_priority(priority);
        let news = Arc::new(Mutex::new(None));
        let (shared, tell) = (news.clone(), wake.clone());
        let task = Task::spawn("mask", wake, move |cancel| {
            let mut results = pipeline.start(job, Spectrum::of)?;
            let (mut spectrum, mut told) = (Spectrum::default(), Instant::now());
            while let Some(more) = cancel.next(&mut results)? {
                spectrum.merge(more);
                if spectrum.is_of_whole_frames() && told.elapsed() >= INTERVAL {
                    (*shared.lock(), told) = (Some(spectrum.clone().into_channels()), Instant::now());
                    tell();
                }
            }
            *shared.lock() = Some(spectrum.into_channels());
            Ok(())
        });
        Self { task: Some(task), news }
    }

    /// Each channel's peaks so far, if they are new.
    pub fn poll(&mut self) -> Result<Option<Vec<Totals>>> {
        Task::take(&mut self.task).transpose()?;
        Ok(self.news.lock().take())
    }

    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }
}
