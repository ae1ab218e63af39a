//! Work stealing for parallel loops.
//!
//! The calling thread cuts a loop into blocks, and gives every thread a range of them. A thread that
//! is done steals from the far end of another's range, so the caller finishes alone if no worker
//! turns up.

use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use super::sync::{Mutex, spin_loop, yield_now};

/// After this many idle spins a thread yields its core, which may be oversubscribed.
const SPINS_BEFORE_YIELD: u32 = 2000;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
pub struct Scheduler {
    /// Counts the starts and ends of scopes.
    epoch: CachePadded<AtomicUsize>,
    /// For each thread, the blocks that nobody has taken: the first and the end, 16 bits each.
    ranges: Box<[CachePadded<AtomicU32>]>,
    /// Points to a [`Job`] for as long as any block is unfinished.
    job: CachePadded<AtomicPtr<()>>,
    unfinished: CachePadded<AtomicUsize>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
#[repr(align(128))]
struct CachePadded<T>(T);

/// The time for which workers serve a scheduler. Only the thread that opened it can run loops.
pub struct ParallelScope<'a> {
    pub epoch: usize,
    /// The time that its loops have taken, if that is measured.
    pub loop_time: Cell<Option<Duration>>,
    scheduler: &'a Scheduler,
    _not_send: PhantomData<*const ()>,
}

impl Scheduler {
    pub fn new(threads: usize) -> Self {
        Self { ranges: (0..threads).map(|_| CachePadded::default()).collect(), ..Self::default() }
    }

    pub fn threads(&self) -> usize {
        self.ranges.len()
    }

    /// # Safety
    ///
    /// No other scope of this scheduler may be in use while the returned one lives.
    pub unsafe fn open(&self) -> ParallelScope<'_> {
        let epoch = self.epoch.0.fetch_add(1, Relaxed) + 1;
        ParallelScope { epoch, loop_time: Cell::new(None), scheduler: self, _not_send: PhantomData }
    }

    /// A worker's loop: runs blocks until the scope of this `epoch` is dropped.
    pub fn serve(&self, thread: usize, epoch: usize) {
        spin_until(|| self.epoch.0.load(Relaxed) != epoch, || self.work(thread));
    }

    /// Runs blocks until none is left to take, and returns whether there were any.
    pub fn work(&self, thread: usize) -> bool {
        let mut finished = 0;
        for owner in (thread..self.ranges.len()).chain(0..thread) {
            while let Some(block) = self.take(owner, owner == thread) {
                // SAFETY: the block that was just taken is unfinished, so `run` has not returned,
                // and its job lives. Taking it has also made the pointer to that job visible.
                let job = unsafe { *self.job.0.load(Relaxed).cast::<Job<'_>>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(block))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                }
                finished += 1;
            }
        }
        if finished > 0 {
            self.unfinished.0.fetch_sub(finished, Release);
        }
        finished > 0
    }

    fn take(&self, owner: usize, from_front: bool) -> Option<usize> {
        let rest = |old: u32| {
            (old >> 16 < old & 0xffff).then(|| if from_front { old + (1 << 16) } else { old - 1 })
        };
        let old = self.ranges[owner].0.fetch_update(Acquire, Relaxed, rest).ok()?;
        Some(if from_front { old >> 16 } else { (old & 0xffff) - 1 } as usize)
    }
}

impl ParallelScope<'_> {
    pub fn threads(&self) -> usize {
        self.scheduler.threads()
    }

    /// Runs `job` once for each of so many `blocks`, and returns when all are done.
    pub fn run(&self, blocks: u16, job: Job<'_>) {
        let (scheduler, blocks, threads) = (self.scheduler, usize::from(blocks), self.threads());
        let timing = self.loop_time.get().map(|before| (before, Instant::now()));
        assert_eq!(scheduler.unfinished.0.swap(blocks, Relaxed), 0, "loops cannot nest");
        scheduler.job.0.store((&raw const job).cast_mut().cast(), Relaxed);
        for (thread, range) in scheduler.ranges.iter().enumerate() {
            let [first, end] = [thread, thread + 1].map(|thread| blocks * thread / threads);
            range.0.store((first << 16 | end) as u32, Release);
        }
        scheduler.work(0);
        spin_until(|| scheduler.unfinished.0.load(Acquire) == 0, || false);
        self.loop_time.set(timing.map(|(before, start)| before + start.elapsed()));
        let panic = scheduler.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

impl Drop for ParallelScope<'_> {
    fn drop(&mut self) {
        self.scheduler.epoch.0.fetch_add(1, Relaxed);
    }
}

/// Calls `work` until `is_over`. `work` returns whether it found anything to do.
fn spin_until(is_over: impl Fn() -> bool, work: impl Fn() -> bool) {
    let mut idle_spins = 0_u32;
    while !is_over() {
        idle_spins = if work() { 0 } else { idle_spins.saturating_add(1) };
        if idle_spins > SPINS_BEFORE_YIELD { yield_now() } else { spin_loop() }
    }
}
