//! The pipeline as its users see it, and the state that its threads share.
//!
//! - Jobs share the streams block by block, the most urgent first.
//! - New settings rebuild the streams between two blocks of each job, so no sample is lost or doubled.
//! - Settings that can't be met are refused before anything changes, and the old ones go on.
//! - Under `auto`, when a card fails, its blocks and all later ones run on the CPU.

use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use parking_lot::{Mutex, MutexGuard};

use super::crew::{self, Crew};
use super::results::{Claim, Plan, Progress};
use super::setup::Setup;
use super::timing::Log;
use super::{BlockTiming, Counters, Done, InForce, Job, Results, Watch, Workload};
use crate::backend::{Device, Reductions, Work};
use crate::signal::settings::{Backend, PipelineSettings};

/// A handle to a pipeline. Its threads end when the last handle, and the last job, is dropped.
#[derive(Clone)]
pub struct Pipeline(Arc<Owner>);

struct Owner {
    shared: Arc<Shared>,
    /// Held while settings change, which takes several turns of the state's own lock.
    changing: Mutex<()>,
}

pub(super) struct Shared(Mutex<State>);

pub(super) struct State {
    setup: Setup,
    crews: Vec<Crew>,
    jobs: Vec<Progress>,
    /// Numbers jobs, crews and turns.
    serial: u64,
    counters: Counters,
    threads_per_block: Option<usize>,
    block_size: Option<usize>,
    logs: Vec<Weak<Log>>,
}

impl Pipeline {
    /// Starting a card takes up to half a second.
    pub fn new(settings: &PipelineSettings, workload: Workload) -> Result<Self> {
        Self::with_setup(Setup::new(settings, workload)?)
    }

    /// A pipeline on the given devices, all of one back end.
    pub fn with_devices(devices: Vec<Arc<dyn Device>>, settings: &PipelineSettings) -> Result<Self> {
        Self::with_setup(Setup::on(devices, settings))
    }

    /// Another pipeline on the same devices, with the settings now in force, for jobs that this one's workers wait on.
    pub fn sibling(&self) -> Result<Self> {
        let setup = self.shared().lock().setup.clone();
        Self::with_setup(setup)
    }

    fn with_setup(setup: Setup) -> Result<Self> {
        let state = State {
            setup: setup.clone(),
            crews: Vec::new(),
            jobs: Vec::new(),
            serial: 0,
            counters: Counters::default(),
            threads_per_block: None,
            block_size: None,
            logs: Vec::new(),
        };
        let pipeline =
            Self(Arc::new(Owner { shared: Arc::new(Shared(Mutex::new(state))), changing: Mutex::new(()) }));
        let crews = setup.crews()?;
        pipeline.shared().lock().install(pipeline.shared(), setup, crews)?;
        Ok(pipeline)
    }

    pub(super) fn shared(&self) -> &Arc<Shared> {
        &self.0.shared
    }

    /// Changes the settings under running jobs. Waits for the blocks in flight, and perhaps for a card to start.
    pub fn configure(&self, settings: &PipelineSettings) -> Result<()> {
        let _changing = self.0.changing.lock();
        let old = self.shared().lock().setup.clone();
        let setup = old.changed_to(settings)?;
        let crews = setup.crews()?;
        {
            let mut state = self.shared().lock();
            for progress in &state.jobs {
                setup.limits(&progress.plan.job)?;
            }
            state.retire_crews();
        }
        // The old buffers go before the new ones come.
        self.shared().disband_retired_crews();
        self.shared().lock().install(self.shared(), setup, crews)
    }

    /// Starts a job. `gather` runs on worker threads, on each block as it is computed and in any order. It should
    /// do the part of the fold that needs no other block.
    pub fn start<T: Send + 'static>(
        &self,
        mut job: Job,
        gather: impl Fn(&Done<'_>) -> T + Send + Sync + 'static,
    ) -> Result<Results<T>> {
        let mut wanted = Reductions::default();
        let single_frames = job.has_single_frames();
        if let Work::Spectra { reductions, .. } = &mut job.work {
            wanted =
                std::mem::replace(reductions, if single_frames { Reductions::PEAK } else { *reductions });
        }
        let hold = job.recording.hold(job.oldest_needed(job.span.start));
        let mut state = self.shared().lock();
        let limits = match state.setup.limits(&job) {
            Ok(limits) => limits,
            Err(error)
                if state.setup.may_fall_back() && state.setup.on_cpu(String::new()).limits(&job).is_ok() =>
            {
                state.fall_back(self.shared(), &error)?;
                state.setup.limits(&job)?
            }
            Err(error) => return Err(error),
        };
        let gather = Box::new(move |done: &Done<'_>| Box::new(gather(done)) as _);
        let plan =
            Arc::new(Plan { id: state.next_serial(), job, wanted, gather, has_news: Default::default() });
        let progress = Progress::new(plan.clone(), limits, hold);
        let is_for_the_reader = progress.has_small_blocks();
        state.jobs.push(progress);
        state.note_block_size();
        if !is_for_the_reader {
            state.wake_workers();
        }
        Ok(Results::new(self.clone(), plan, limits.block_size))
    }

    pub fn in_force(&self) -> InForce {
        let state = self.shared().lock();
        state.setup.in_force(state.block_size, state.threads_per_block)
    }

    pub fn counters(&self) -> Counters {
        let state = self.shared().lock();
        let slots_in_use = state.working_crews().map(Crew::slots_in_use).sum();
        Counters {
            slots_in_use,
            slots: state.working_crews().map(|crew| crew.slot_count).sum(),
            ..state.counters
        }
    }

    /// Times every block from now on. With `phases`, also the upload, kernel and download of some.
    pub fn watch(&self, phases: bool) -> Watch {
        let watch = Watch::new(phases);
        self.shared().lock().logs.push(Arc::downgrade(&watch.0));
        watch
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.shared.lock().retire_crews();
        self.shared.disband_retired_crews();
    }
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    fn disband_retired_crews(&self) {
        let mut state = self.lock();
        let retired = state.crews.iter_mut().filter(|crew| crew.retired);
        let threads: Vec<_> = retired.flat_map(|crew| crew.threads.drain(..)).collect();
        drop(state);
        for thread in threads {
            // Workers catch their own panics.
            let _ = thread.join();
        }
        let gone: Vec<Crew> =
            self.lock().crews.extract_if(.., |crew| crew.retired && crew.threads.is_empty()).collect();
        drop(gone);
    }
}

impl State {
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn working_crews(&self) -> impl Iterator<Item = &Crew> {
        self.crews.iter().filter(|crew| !crew.retired)
    }

    fn retire_crews(&mut self) {
        for crew in &mut self.crews {
            crew.retired = true;
            crew.has_work.notify_all();
        }
    }

    fn install(&mut self, shared: &Arc<Shared>, setup: Setup, crews: Vec<Crew>) -> Result<()> {
        self.retire_crews();
        for progress in &mut self.jobs {
            // A job that began while the settings changed may not fit them, and then keeps its old blocks.
            progress.set_limits(setup.limits(&progress.plan.job).unwrap_or(progress.limits));
            progress.plan.has_news.notify_one();
        }
        (self.setup, self.threads_per_block, self.block_size) = (setup, None, None);
        self.note_block_size();
        for mut crew in crews {
            let (id, threads) = (self.next_serial(), crew.slot_count);
            crew.id = id;
            self.crews.push(crew);
            for index in 0..threads {
                let shared = shared.clone();
                let thread = std::thread::Builder::new().name(format!("ring {index}"));
                let thread =
                    thread.spawn(move || crew::work(&shared, id)).context("cannot start a worker thread")?;
                self.crew(id).threads.push(thread);
            }
        }
        Ok(())
    }

    fn fall_back(&mut self, shared: &Arc<Shared>, error: &anyhow::Error) -> Result<()> {
        let setup = self.setup.on_cpu(format!("{error:#}"));
        let crews = setup.crews()?;
        self.install(shared, setup, crews)
    }

    fn note_block_size(&mut self) {
        let most_urgent = self.jobs.iter().min_by_key(|progress| progress.plan.job.priority);
        self.block_size = most_urgent.map(|progress| progress.limits.block_size).or(self.block_size);
    }

    pub fn crew(&mut self, id: u64) -> &mut Crew {
        self.crews.iter_mut().find(|crew| crew.id == id).expect("a crew outlives its threads")
    }

    pub fn job(&mut self, id: u64) -> Option<&mut Progress> {
        self.jobs.iter_mut().find(|progress| progress.plan.id == id)
    }

    pub fn remove_job(&mut self, id: u64) {
        self.jobs.retain(|progress| progress.plan.id != id);
    }

    pub fn wake_workers(&self) {
        if self.jobs.iter().any(Progress::may_have_a_block) {
            self.wake_crews();
        }
    }

    /// Wakes one thread of each crew with a slot to fill. If that one finds a block, it wakes the next.
    pub fn wake_crews(&self) {
        for crew in self.crews.iter().filter(|crew| crew.can_fill()) {
            crew.has_work.notify_one();
        }
    }

    pub fn crew_with_room(&self) -> Option<u64> {
        self.crews.iter().find(|crew| crew.can_fill()).map(|crew| crew.id)
    }

    pub fn claim(&mut self) -> Option<Claim> {
        let lead = 2 * self.working_crews().map(|crew| crew.slot_count).sum::<usize>() + 2;
        let turn = self.next_serial();
        self.jobs.sort_by_key(|progress| (progress.plan.job.priority, progress.last_turn));
        self.jobs.iter_mut().find_map(|progress| progress.claim(lead).inspect(|_| progress.last_turn = turn))
    }

    pub fn finish(&mut self, claim: &Claim, result: Result<Box<dyn std::any::Any + Send>>) {
        if let Some(progress) = self.job(claim.plan.id) {
            progress.finish(claim, result);
        }
    }

    /// Ends the block's job with the error, unless the fault is a card's and the CPU may take over.
    pub fn fail(&mut self, shared: &Arc<Shared>, crew_id: u64, claim: Claim, error: anyhow::Error) {
        let crew = self.crew(crew_id);
        let (retired, on_card) = (crew.retired, crew.device.backend() == Backend::Cuda);
        let may_go_on =
            on_card && crew::is_device_fault(&error) && self.setup.settings.backend == Backend::Auto;
        if !may_go_on || (!retired && self.fall_back(shared, &error).is_err()) {
            return self.finish(&claim, Err(error));
        }
        if let Some(progress) = self.job(claim.plan.id) {
            progress.again.push(claim);
        }
        self.wake_workers();
    }

    pub fn wants_phases(&self) -> bool {
        self.logs.iter().filter_map(Weak::upgrade).any(|log| log.wants_phases())
    }

    pub fn count(&mut self, timing: BlockTiming, threads_per_block: Option<usize>) {
        self.counters.blocks += 1;
        self.counters.samples += timing.samples;
        self.counters.latency += timing.latency();
        self.threads_per_block = threads_per_block.or(self.threads_per_block);
        self.logs.retain(|log| log.upgrade().inspect(|log| log.push(&timing)).is_some());
    }
}
