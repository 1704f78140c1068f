//! Jobs, their blocks, the ring of slots, and the scheduler that serves every back end.

mod automatic;
mod blocks;
mod crew;
mod done;
mod job;
mod results;
mod scheduler;
mod setup;
mod timing;

pub use automatic::{Workload, cores};
pub use done::Done;
pub use job::{Edges, Job, Priority};
pub use results::{Next, Results};
pub use scheduler::Pipeline;
pub use setup::InForce;
pub use timing::{BlockTiming, Counters, Timings, Watch};
