//! The game's executor, behind a guard against what its threads may do.

use std::sync::Arc;
use std::thread;

use physics_core::Executor;
use physics_core::limits::MAX_THREADS;

use super::StandardFloats;

pub(crate) struct GuardedExecutor(pub Arc<dyn Executor>);

impl Executor for GuardedExecutor {
    fn helpers(&self) -> usize {
        if cfg!(target_family = "wasm") { 0 } else { self.0.helpers().min(MAX_THREADS - 1) }
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        let stepping_thread = thread::current().id();
        self.0.spawn(Box::new(move || {
            // A helper stays until the step ends, so on the stepping thread it would never return.
            if thread::current().id() != stepping_thread {
                let _floats = StandardFloats::enter();
                job();
            }
        }));
    }
}
