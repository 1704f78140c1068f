//! Work that runs beside the window.
//!
//! - Asking for a task's result never blocks.
//! - Dropping a task tells it to stop, and doesn't wait for that.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use crossbeam_channel::Receiver;

use crate::pipeline::{Next, Results};

/// How long a task that waits for samples may take to notice that it was cancelled.
const PATIENCE: Duration = Duration::from_millis(50);

/// Tells whoever shows results that there are new ones.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Set once nobody wants a task's result.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// An error once it is set.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_set(), "cancelled");
        Ok(())
    }

    /// Waits for a job's next result. An error once the task is cancelled.
    pub fn next<T: 'static>(&self, results: &mut Results<T>) -> Result<Option<T>> {
        loop {
            self.check()?;
            match results.next_within(PATIENCE)? {
                Next::Block(block) => return Ok(Some(block)),
                Next::Finished => return Ok(None),
                Next::Pending => {}
            }
        }
    }
}

pub struct Task<T> {
    result: Receiver<Result<T>>,
    cancel: Cancel,
}

impl<T: Send + 'static> Task<T> {
    /// Runs `work` on a thread of its own, and calls `wake` when it has ended. A panic becomes an error.
    pub fn spawn(name: &str, wake: &Wake, work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static) -> Self {
        let (sender, result) = crossbeam_channel::bounded(1);
        let task = Self { result, cancel: Cancel::default() };
        let (cancel, wake, refusal) = (task.cancel.clone(), wake.clone(), sender.clone());
        let started = std::thread::Builder::new().name(name.into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&cancel)));
            if sender
                .send(outcome.unwrap_or_else(|_| Err(anyhow!("an internal error stopped the work"))))
                .is_ok()
            {
                wake();
            }
        });
        if let Err(error) = started {
            let _ = refusal.send(Err(anyhow!(error).context("cannot start a thread")));
        }
        task
    }

    /// The result, once, when there is one.
    pub fn poll(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// Blocks until the result, for a window that is closing.
    pub fn wait(&self, timeout: Duration) -> Option<Result<T>> {
        self.result.recv_timeout(timeout).ok()
    }

    /// The result of the task in `slot` if it has ended, which leaves the slot empty.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<T>> {
        slot.as_ref()?.poll().inspect(|_| *slot = None)
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancel.0.store(true, Ordering::Relaxed);
    }
}
