//! A load and auto-tune as the window runs them: on threads of their own, which end when they are dropped.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Error, Result};
use parking_lot::Mutex;

use super::load::GENERATED_NAME;
use super::{Load, LoadWork, Sweep};
use crate::engine::task::{Task, Wake};
use crate::pipeline::{Pipeline, Workload};
use crate::signal::settings::{Analysis, PipelineSettings};
use crate::source::{ENDLESS, Recording};

/// A load as a user chooses it. Making the load itself may have to wait for samples.
#[derive(Clone)]
pub struct LoadChoice {
    /// Generated samples, if unset.
    pub input: Option<Arc<dyn Recording>>,
    pub work: LoadWork,
    pub analysis: Analysis,
}

impl PartialEq for LoadChoice {
    fn eq(&self, other: &Self) -> bool {
        let key = |choice: &Self| {
            (choice.input.as_ref().map(|input| input.info().id), choice.work, choice.analysis)
        };
        key(self) == key(other)
    }
}

impl fmt::Display for LoadChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (work, input) =
            (self.work, self.input.as_ref().map_or(GENERATED_NAME, |input| &input.info().name));
        match work {
            LoadWork::Fft => {
                write!(f, "{work} {}:{} of {input}", self.analysis.fft, self.analysis.hop_samples())
            }
            _ => write!(f, "{work} of {input}"),
        }
    }
}

impl LoadChoice {
    fn load(self) -> Result<Load> {
        let Some(input) = self.input else {
            // A zoom that is set names a band of the window's input.
            return Load::generated(
                &Default::default(),
                self.work,
                &Analysis { zoom: None, ..self.analysis },
            );
        };
        let so_far = input.extent().samples;
        let end = if input.info().live { so_far.end.max(so_far.start + 1) } else { ENDLESS };
        Load::of(input, so_far.start..end, self.work, &self.analysis)
    }
}

pub struct RunningLoad {
    pub choice: LoadChoice,
    /// 0 until the first block is done.
    block_size: Arc<AtomicUsize>,
    task: Task<()>,
}

impl RunningLoad {
    pub fn start(choice: LoadChoice, pipeline: &Pipeline, wake: &Wake) -> Self {
        let block_size = Arc::new(AtomicUsize::new(0));
        let (chosen, pipeline, in_force) = (choice.clone(), pipeline.clone(), block_size.clone());
        let task = Task::spawn("load", wake, move |cancel| {
            let mut results = chosen.load()?.start(&pipeline)?;
            while cancel.next(&mut results)?.is_some() {
                in_force.store(results.block_size(), Ordering::Relaxed);
            }
            Ok(())
        });
        Self { choice, block_size, task }
    }

    /// It may differ from that of a live source, whose blocks are kept short.
    pub fn block_size(&self) -> Option<usize> {
        Some(self.block_size.load(Ordering::Relaxed)).filter(|&size| size > 0)
    }

    /// Why it has stopped, once, if it has.
    pub fn failure(&self) -> Option<Error> {
        self.task.poll()?.err()
    }
}

/// A sweep on a pipeline of its own, so that the window's settings and jobs stay as they are.
#[derive(Default)]
pub struct AutoTune {
    so_far: Arc<Mutex<Option<Arc<Sweep>>>>,
    task: Option<Task<()>>,
}

impl AutoTune {
    pub fn start(
        choice: LoadChoice,
        settings: &PipelineSettings,
        latency_budget_s: Option<f64>,
        wake: &Wake,
    ) -> Self {
        let so_far = Arc::new(Mutex::new(None));
        let (settings, shown, show) = (settings.clone(), so_far.clone(), wake.clone());
        let task = Task::spawn("auto-tune", wake, move |cancel| {
            let publish = |sweep: &Sweep| {
                *shown.lock() = Some(Arc::new(sweep.clone()));
                show();
            };
            let pipeline = Pipeline::new(&settings, Workload::Open)?;
            let mut sweep = Sweep::plan(&pipeline, &settings, choice.load()?)?;
            publish(&sweep);
            sweep.run(&pipeline, latency_budget_s, cancel, publish)
        });
        Self { so_far, task: Some(task) }
    }

    pub fn sweep(&self) -> Option<Arc<Sweep>> {
        self.so_far.lock().clone()
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    /// The trials so far stay.
    pub fn cancel(&mut self) {
        self.task = None;
    }

    /// How it ended, once, unless it was cancelled.
    pub fn outcome(&mut self) -> Option<Result<()>> {
        Task::take(&mut self.task)
    }
}
