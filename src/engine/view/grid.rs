//! The columns of one plan that are in or near sight, and the job that fills in those that are missing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::cache::Entry;
use super::fold::Order;
use super::{Column, Plan, Rows, Spectrum};
use crate::engine::task::{Cancel, Task, Wake};
use crate::pipeline::{Pipeline, Priority};

/// How often the spectrum of a long job is shown anew.
const SPECTRUM_INTERVAL: Duration = Duration::from_millis(200);

/// What runs the jobs of grids, and whom they tell.
#[derive(Clone)]
pub(super) struct Runner {
    pub pipeline: Pipeline,
    /// Called when a job has ended.
    pub wake: Wake,
    /// Whether someone watches columns arrive, and is to be woken for them too.
    pub watched: bool,
    /// Where overviews are kept.
    pub cache: Option<PathBuf>,
}

/// What a job has finished, until the grid takes it.
#[derive(Default)]
struct Delivered {
    columns: Vec<Column>,
    spectrum: Option<Arc<Spectrum>>,
}

struct Running {
    order: Order,
    /// The column that will be delivered next.
    next: u64,
    delivered: Arc<Mutex<Delivered>>,
    task: Task<()>,
}

pub struct Grid {
    plan: Plan,
    columns: BTreeMap<u64, Column>,
    wanted: Range<u64>,
    /// How many of those are computed.
    present: usize,
    running: Option<Running>,
    spectrum: Option<Arc<Spectrum>>,
    error: Option<String>,
}

impl Grid {
    pub(super) fn new(plan: Plan) -> Self {
        Self {
            plan,
            columns: BTreeMap::new(),
            wanted: 0..0,
            present: 0,
            running: None,
            spectrum: None,
            error: None,
        }
    }

    /// The finished columns, without the job.
    pub(super) fn copy(&self) -> Self {
        let spectrum = self.spectrum.clone().filter(|_| !self.is_working());
        Self { columns: self.columns.clone(), spectrum, ..Self::new(self.plan.clone()) }
    }

    /// The levels of the finished columns, and no more.
    pub(super) fn envelope(&self) -> Self {
        let levels = |(index, column): (&u64, &Column)| {
            (*index, Column { spectra: None, levels: column.levels.clone() })
        };
        Self { columns: self.columns.iter().map(levels).collect(), ..Self::new(self.plan.clone()) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Those of these columns that are computed, in order.
    pub fn columns(&self, range: Range<u64>) -> impl Iterator<Item = (u64, &Column)> {
        self.columns.range(range).map(|(index, column)| (*index, column))
    }

    /// The part of the wanted columns that is computed, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let wanted = self.wanted.end - self.wanted.start;
        if wanted == 0 { 1.0 } else { self.present as f32 / wanted as f32 }
    }

    pub fn is_working(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a job is filling in the columns of just this span.
    pub(super) fn is_working_on(&self, span: &Range<u64>) -> bool {
        self.is_working() && self.plan.columns.touching(span) == self.wanted
    }

    /// Why the missing columns won't come.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    pub(super) fn retry(&mut self) {
        self.error = None;
    }

    /// Whether the spectrum of `span` comes with the columns, and needs no job of its own.
    pub(super) fn yields_spectrum(&self, span: &Range<u64>) -> bool {
        let summing = self.running.as_ref().filter(|running| running.order.with_spectrum);
        summing.map(|running| running.order.span()).or(self.spectrum.as_ref().map(|done| done.span.clone()))
            == Some(span.clone())
    }

    pub(super) fn spectrum(&self) -> Option<&Arc<Spectrum>> {
        self.spectrum.as_ref()
    }

    /// Takes in new columns, and sees to it that a job works on the first one of `span` that is missing.
    /// With [`Priority::Live`] the job goes on past the span, as the recording grows.
    pub(super) fn want(&mut self, span: &Range<u64>, priority: Priority, runner: &Runner) {
        self.collect();
        let extent = self.plan.subject.recording.extent();
        let end = if extent.is_growing() { span.end } else { span.end.min(extent.samples.end) };
        self.wanted = self.plan.columns.touching(&(span.start.max(extent.samples.start)..end));
        let width = self.wanted.end - self.wanted.start;
        let near = self.wanted.start.saturating_sub(width / 2)..self.wanted.end + width / 2;
        self.columns.extract_if(..near.start, |_, _| true).for_each(drop);
        self.columns.extract_if(near.end.., |_, _| true).for_each(drop);

        let (mut present, mut unbroken_to) = (0, self.wanted.start);
        for (column, _) in self.columns(self.wanted.clone()) {
            (present, unbroken_to) = (present + 1, unbroken_to + u64::from(column == unbroken_to));
        }
        self.present = present;
        let missing = Some(unbroken_to).filter(|column| self.wanted.contains(column));
        let is_of_use = |running: &Running| match missing {
            Some(first) => running.next == first,
            None => running.next == running.order.columns.end || priority == Priority::Live,
        };
        if self.running.as_ref().is_some_and(is_of_use) || self.error.is_some() {
            return;
        }
        if self.running.take().is_some_and(|stopped| stopped.order.with_spectrum) {
            self.spectrum = None;
        }
        self.running = missing.map(|first| Running::start(self.order(first, priority), runner));
    }

    fn order(&self, first: u64, mut priority: Priority) -> Order {
        let (plan, wanted) = (self.plan.clone(), &self.wanted);
        let with_spectrum = priority != Priority::Live && plan.rows != Rows::None;
        let mut end = wanted.end;
        if priority == Priority::Live {
            // The past is read in long blocks, and only the present in short ones.
            let recording = &plan.subject.recording;
            let a_second_ago = recording.extent().samples.end.saturating_sub(recording.info().rate_hz as u64);
            end += wanted.end - wanted.start;
            if first < plan.columns.containing(a_second_ago) {
                (end, priority) =
                    (plan.columns.containing(recording.extent().samples.end), Priority::Foreground);
            }
        }
        let columns = first..self.columns(first..end).next().map_or(end, |(present, _)| present);
        Order { with_spectrum: with_spectrum && columns == *wanted, plan, columns, priority }
    }

    fn collect(&mut self) {
        let Some(running) = &mut self.running else { return };
        let ended = running.task.poll();
        let Delivered { columns, spectrum } = std::mem::take(&mut *running.delivered.lock());
        for column in columns {
            self.columns.insert(running.next, column);
            running.next += 1;
        }
        self.spectrum = spectrum.or(self.spectrum.take());
        if let Some(result) = ended {
            self.error = result.err().map(|error| format!("{error:#}"));
            self.running = None;
        }
    }
}

impl Running {
    fn start(order: Order, runner: &Runner) -> Self {
        let delivered = Arc::<Mutex<Delivered>>::default();
        let (own_order, own_runner, outbox) = (order.clone(), runner.clone(), delivered.clone());
        let task =
            Task::spawn("view", &runner.wake, move |cancel| fill(&own_order, &own_runner, &outbox, cancel));
        Self { next: order.columns.start, order, delivered, task }
    }
}

/// Delivers an order's columns from the cache, or else computes them.
fn fill(order: &Order, runner: &Runner, outbox: &Mutex<Delivered>, cancel: &Cancel) -> Result<()> {
    let entry = runner.cache.as_deref().and_then(|folder| Entry::of(order, folder));
    if let Some((columns, spectrum)) = entry.as_ref().and_then(|entry| entry.load(order)) {
        *outbox.lock() = Delivered { columns, spectrum: Some(Arc::new(spectrum)) };
        return Ok(());
    }
    let (subject, span) = (&order.plan.subject, order.span());
    let (mut kept, mut shown_at) = (Vec::new(), Instant::now());
    let mut is_first = true;
    let sums = order.run(&runner.pipeline, cancel, |columns, sums| {
        if runner.watched && order.with_spectrum && shown_at.elapsed() > SPECTRUM_INTERVAL {
            outbox.lock().spectrum = Some(Arc::new(sums.spectrum(subject, &span)));
            shown_at = Instant::now();
        }
        if entry.is_some() {
            kept.extend_from_slice(&columns);
        }
        // Whoever watches a job that ends by itself looks in now and then.
        let has_news =
            !columns.is_empty() && (order.priority == Priority::Live || std::mem::take(&mut is_first));
        outbox.lock().columns.extend(columns);
        if runner.watched && has_news {
            (runner.wake)();
        }
    })?;
    if order.with_spectrum {
        let spectrum = Arc::new(sums.spectrum(subject, &span));
        outbox.lock().spectrum = Some(spectrum.clone());
        if let Some(entry) = entry {
            (runner.wake)();
            // A cache that can't be written costs only time.
            let _ = entry.store(order, &kept, &spectrum);
        }
    }
    Ok(())
}
