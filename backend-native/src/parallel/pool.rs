//! The worker pool.
//!
//! A step has hundreds of short loops, and waking a thread takes longer than most of them. So the
//! workers are called once, and spin from the step's start to its end.

use std::sync::Arc;

use physics_core::Executor;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::scheduler::{ParallelScope, Scheduler};

pub struct WorkerPool {
    /// The world's own threads, so that a game's busy global pool cannot stall a step.
    own: Option<Arc<ThreadPool>>,
    /// Made for the number of threads in the last scope.
    scheduler: Option<Arc<Scheduler>>,
}

impl WorkerPool {
    /// `threads` counts the calling thread.
    pub fn new(threads: usize) -> Result<Self, ThreadPoolBuildError> {
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(threads - 1);
            builder.thread_name(|index| format!("physics-{index}")).build().map(Arc::new)
        };
        let own = (threads > 1 && !cfg!(target_family = "wasm")).then(start).transpose()?;
        Ok(Self { own, scheduler: None })
    }

    /// Calls the workers of `executor`, or else its own, who stay until the scope is dropped.
    /// Returns `None` if there are none.
    pub fn scope(&mut self, executor: Option<&dyn Executor>) -> Option<ParallelScope<'_>> {
        let own = self.own.as_deref();
        let workers = executor.map(Executor::helpers).or(own.map(ThreadPool::current_num_threads));
        let threads = 1 + workers.filter(|&workers| workers > 0)?;
        self.scheduler.take_if(|scheduler| scheduler.threads() != threads);
        let scheduler = &*self.scheduler.get_or_insert_with(|| Arc::new(Scheduler::new(threads)));
        // SAFETY: the scope borrows the pool exclusively, and no other pool has this scheduler.
        let scope = unsafe { scheduler.open() };
        for thread in 1..threads {
            let (scheduler, epoch) = (Arc::clone(scheduler), scope.epoch);
            let serve = move || scheduler.serve(thread, epoch);
            match executor {
                Some(executor) => executor.spawn(Box::new(serve)),
                None => own?.spawn(serve),
            }
        }
        Some(scope)
    }
}

/// A copy of a world may step at the same time, so it shares the threads but not the scheduler.
impl Clone for WorkerPool {
    fn clone(&self) -> Self {
        Self { own: self.own.clone(), scheduler: None }
    }
}
