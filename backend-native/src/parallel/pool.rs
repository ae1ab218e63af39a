//! The worker pool.
//!
//! A step has hundreds of short loops, and waking a thread takes longer than most of them. So the
//! workers are called once, and spin from the step's start to its end.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::scheduler::{ParallelScope, Scheduler};

pub struct WorkerPool {
    /// The world's own threads, so that a game's busy global pool cannot stall a step.
    threads: Arc<ThreadPool>,
    scheduler: Arc<Scheduler>,
}

impl WorkerPool {
    /// `threads` counts the calling thread. Returns `None` if that leaves no workers.
    pub fn new(threads: usize) -> Result<Option<Self>, ThreadPoolBuildError> {
        if threads == 1 || cfg!(target_family = "wasm") {
            return Ok(None);
        }
        let builder = ThreadPoolBuilder::new().num_threads(threads - 1);
        let threads = builder.thread_name(|index| format!("physics-{index}")).build()?;
        Ok(Some(Self::on(Arc::new(threads))))
    }

    fn on(threads: Arc<ThreadPool>) -> Self {
        Self { scheduler: Arc::new(Scheduler::new(threads.current_num_threads() + 1)), threads }
    }

    /// Calls the workers, who stay until the scope is dropped.
    pub fn scope(&mut self) -> ParallelScope<'_> {
        // SAFETY: the scope borrows the pool exclusively, and no other pool has this scheduler.
        let scope = unsafe { self.scheduler.open() };
        for thread in 1..scope.threads() {
            let (scheduler, epoch) = (Arc::clone(&self.scheduler), scope.epoch);
            self.threads.spawn(move || scheduler.serve(thread, epoch));
        }
        scope
    }
}

/// A copy of a world may step at the same time, so it shares the threads but not the scheduler.
impl Clone for WorkerPool {
    fn clone(&self) -> Self {
        Self::on(Arc::clone(&self.threads))
    }
}
