//! From the settings that were asked for to the devices, streams and block sizes in force.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::blocks::Limits;
use super::crew::Crew;
use super::{Job, Workload, automatic};
use crate::backend::{self, Device, StreamOptions, Work, cpu, cuda};
use crate::signal::settings::{Backend, BlockSize, Fetch, PipelineSettings, Tuned};
use crate::signal::units::format_bytes;

/// The settings that a pipeline really runs with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InForce {
    /// `Cpu` or `Cuda`.
    pub backend: Backend,
    pub devices: Vec<String>,
    /// For each device.
    pub streams: usize,
    /// That of the most urgent job, or the last one; unknown before the first.
    pub block_size: Option<usize>,
    /// Unknown before a kernel has run.
    pub threads_per_block: Option<usize>,
    /// None on the CPU.
    pub fetch: Option<Fetch>,
    /// Why `auto` is on the CPU, if it wanted a card.
    pub fallback: Option<String>,
}

#[derive(Clone)]
pub(super) struct Setup {
    pub settings: PipelineSettings,
    devices: Vec<Arc<dyn Device>>,
    fallback: Option<String>,
}

impl Setup {
    pub fn new(settings: &PipelineSettings, workload: Workload) -> Result<Self> {
        let on_cpu = Self::on(vec![cpu::open()], settings);
        let asks_for_a_card = !settings.gpus.is_empty()
            || settings.threads_per_block.is_some()
            || settings.fetch != Fetch::default();
        match settings.backend {
            Backend::Cuda => {
                Ok(Self::on(open_cards(settings).map_err(|why| anyhow!("--backend cuda: {why}"))?, settings))
            }
            Backend::Auto if asks_for_a_card || workload.is_worth_a_card() => Ok(open_cards(settings)
                .map_or_else(|why| on_cpu.on_cpu(why.to_string()), |cards| Self::on(cards, settings))),
            Backend::Auto | Backend::Cpu => Ok(on_cpu),
        }
    }

    pub fn on(devices: Vec<Arc<dyn Device>>, settings: &PipelineSettings) -> Self {
        Self { settings: settings.clone(), devices, fallback: None }
    }

    /// The same settings on the CPU, for the given reason.
    pub fn on_cpu(&self, why: String) -> Self {
        Self { fallback: Some(why), ..Self::on(vec![cpu::open()], &self.settings) }
    }

    /// Keeps the devices, with their contexts and what they have cached, unless the settings name others.
    pub fn changed_to(&self, settings: &PipelineSettings) -> Result<Self> {
        if (settings.backend, &settings.gpus) == (self.settings.backend, &self.settings.gpus) {
            Ok(Self { settings: settings.clone(), ..self.clone() })
        } else {
            Self::new(settings, Workload::Open)
        }
    }

    fn backend(&self) -> Backend {
        self.devices.first().map_or(Backend::Cpu, |device| device.backend())
    }

    pub fn may_fall_back(&self) -> bool {
        self.settings.backend == Backend::Auto && self.backend() == Backend::Cuda
    }

    fn tuned(&self) -> Option<Tuned> {
        self.settings.tuned.get(&self.devices.first()?.name()).copied()
    }

    fn streams(&self) -> usize {
        self.settings
            .streams
            .map_or(automatic::streams(self.backend(), self.tuned()), |streams| streams.get())
    }

    pub fn crews(&self) -> Result<Vec<Crew>> {
        let threads_per_block = self.settings.threads_per_block.map(|threads| threads.get());
        let options = StreamOptions { fetch: self.settings.fetch, threads_per_block };
        let devices = self.devices.iter().enumerate();
        devices.map(|(place, device)| Crew::new(device.clone(), place, self.streams(), options)).collect()
    }

    /// The size of a job's blocks. An automatic size shrinks until it fits; one that was asked for is refused.
    pub fn limits(&self, job: &Job) -> Result<Limits> {
        let asked = self.settings.block_size.map(|size| automatic::live_limit(size.get(), job));
        let mut block_size =
            asked.unwrap_or_else(|| automatic::block_size(self.backend(), self.tuned(), job));
        loop {
            let limits = Limits::of(job, block_size);
            match self.admit(job, &limits) {
                Ok(()) => return Ok(limits),
                Err(_) if asked.is_none() && block_size / 2 >= *BlockSize::RANGE.start() => block_size /= 2,
                Err(why) => {
                    let work = match &job.work {
                        Work::Spectra { transform, .. } | Work::Persistence { transform, .. } => {
                            format!(" and --fft {}", transform.fft)
                        }
                        Work::Zoom(_) => " and this --zoom".into(),
                        Work::Copy => String::new(),
                    };
                    let (streams, channels) = (self.streams(), job.recording.info().layout.channels);
                    return Err(anyhow!(why).context(format!(
                        "--streams {streams} with --block-size {block_size}{work} is too much for {channels} channel(s)"
                    )));
                }
            }
        }
    }

    fn admit(&self, job: &Job, limits: &Limits) -> Result<(), backend::Error> {
        let shape = limits.shape(job);
        let slots = automatic::slots(self.backend(), self.streams()) * self.devices.len();
        // Besides a slot's own output, up to two results for each slot await the reader.
        let bytes = (slots * (shape.input_bytes() + 3 * shape.output_bytes())) as u64;
        if bytes > automatic::host_budget_bytes() {
            let (needed, budget) = (format_bytes(bytes), format_bytes(automatic::host_budget_bytes()));
            return Err(backend::Error::TooLarge(format!(
                "the ring needs {needed} of memory, and may take {budget}"
            )));
        }
        self.devices.iter().try_for_each(|device| device.admit(&shape, self.streams()))
    }

    pub fn in_force(&self, block_size: Option<usize>, threads_per_block: Option<usize>) -> InForce {
        let on_card = self.backend() == Backend::Cuda;
        InForce {
            backend: self.backend(),
            devices: self.devices.iter().map(|device| device.name()).collect(),
            streams: self.streams(),
            block_size,
            threads_per_block: threads_per_block.filter(|_| on_card),
            fetch: on_card.then_some(self.settings.fetch),
            fallback: self.fallback.clone(),
        }
    }
}

fn open_cards(settings: &PipelineSettings) -> Result<Vec<Arc<dyn Device>>, backend::Error> {
    if settings.gpus.is_empty() {
        cuda::gpus()?.iter().take(1).map(|gpu| cuda::open(gpu.ordinal)).collect()
    } else {
        settings.gpus.iter().map(|&ordinal| cuda::open(ordinal)).collect()
    }
}
