//! Lending a world the threads of a game's own job system.

use std::fmt;

/// A game's job system, on which a world steps in place of threads of its own.
///
/// The thread that calls `step` always works too. It asks for helpers once in a step, and each
/// keeps its thread busy until the step ends. Results do not depend on how many of them turn up.
#[doc(alias("JobSystem", "TaskPool", "ThreadPool"))]
pub trait Executor: Send + Sync {
    /// How many threads may help the one that steps. It may change from step to step.
    fn helpers(&self) -> usize;

    /// Has another thread run `job` soon, and returns without waiting for it.
    ///
    /// A job may also be run late, be run on the calling thread, or be dropped. The step then
    /// does without that helper.
    fn spawn(&self, job: Box<dyn FnOnce() + Send>);
}

impl fmt::Debug for dyn Executor + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Executor").field("helpers", &self.helpers()).finish()
    }
}
