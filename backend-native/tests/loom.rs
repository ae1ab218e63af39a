//! Runs the worker pool's scheduler under loom, which tries the interleavings of its threads and the
//! reorderings that its atomics allow. The scheduler's source is compiled here against loom's types,
//! so the test needs no flags.

#![allow(unsafe_code)]

#[path = "../src/parallel/scheduler.rs"]
mod scheduler;

mod sync {
    pub use loom::hint::spin_loop;
    pub use loom::sync::{Mutex, atomic};
    pub use loom::thread::yield_now;
}

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::thread;
use scheduler::{ParallelScope, Scheduler};

/// A counter with no synchronisation of its own. Loom fails the test if two accesses race.
#[derive(Default)]
struct Counter(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and reports any access that is not ordered.
unsafe impl Sync for Counter {}

impl Counter {
    /// Returns the new count.
    fn increment(&self) -> u32 {
        // SAFETY: as above.
        self.0.with_mut(|count| unsafe {
            *count += 1;
            *count
        })
    }
}

/// Explores the schedules of `caller` with up to so many `preemptions`.
fn model(threads: usize, preemptions: usize, caller: fn(&Arc<Scheduler>)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || caller(&Arc::new(Scheduler::new(threads))));
}

fn open(scheduler: &Scheduler) -> ParallelScope<'_> {
    // SAFETY: each test drops a scope before it opens the next.
    unsafe { scheduler.open() }
}

fn spawn_worker(scheduler: &Arc<Scheduler>, scope: &ParallelScope<'_>) -> thread::JoinHandle<()> {
    let (scheduler, epoch) = (Arc::clone(scheduler), scope.epoch);
    thread::spawn(move || scheduler.serve(1, epoch))
}

/// Checks that each block runs once, sees the caller's earlier writes, and is seen by the caller.
fn run_loop(scope: &ParallelScope<'_>, blocks: u16) {
    let counters = Vec::from_iter((0..blocks).map(|_| Counter::default()));
    counters.iter().for_each(|counter| _ = counter.increment());
    scope.run(blocks, &|block| _ = counters[block].increment());
    assert!(counters.iter().all(|counter| counter.increment() == 3));
}

#[test]
fn loops_in_one_scope_run_each_block_once_and_the_worker_leaves() {
    model(2, 3, |scheduler| {
        let scope = open(scheduler);
        let worker = spawn_worker(scheduler, &scope);
        run_loop(&scope, 3);
        run_loop(&scope, 2);
        drop(scope);
        worker.join().unwrap();
    });
}

#[test]
fn a_late_worker_of_the_last_scope_does_no_harm() {
    model(2, 3, |scheduler| {
        let worker = spawn_worker(scheduler, &open(scheduler));
        run_loop(&open(scheduler), 2);
        worker.join().unwrap();
    });
}

/// These workers do not spin: loom would explore two spinning threads for ever.
#[test]
fn two_workers_steal_from_each_other() {
    model(3, 2, |scheduler| {
        let workers = [1, 2].map(|thread| {
            let scheduler = Arc::clone(scheduler);
            thread::spawn(move || scheduler.work(thread))
        });
        run_loop(&open(scheduler), 3);
        workers.into_iter().for_each(|worker| _ = worker.join().unwrap());
    });
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller() {
    model(2, 2, |scheduler| {
        let scope = open(scheduler);
        let worker = spawn_worker(scheduler, &scope);
        let fail = |block| _ = (block == 1).then(|| resume_unwind(Box::new(7)));
        let panic = catch_unwind(AssertUnwindSafe(|| scope.run(2, &fail))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&7));
        drop(scope);
        worker.join().unwrap();
    });
}
