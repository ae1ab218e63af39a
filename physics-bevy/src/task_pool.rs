//! Stepping on Bevy's threads.

use bevy_tasks::ComputeTaskPool;
use physics_api::Executor;

/// Lends a world the threads of Bevy's `ComputeTaskPool`. The plugin does so by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskPoolExecutor;

impl Executor for TaskPoolExecutor {
    fn helpers(&self) -> usize {
        // Without Bevy's feature `multi_threaded`, a pool is just the calling thread.
        let pool = ComputeTaskPool::try_get().filter(|_| bevy_tasks::cfg::multi_threaded!());
        pool.map_or(0, |pool| pool.thread_num())
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        if let Some(pool) = ComputeTaskPool::try_get() {
            pool.spawn(async move { job() }).detach();
        }
    }
}
