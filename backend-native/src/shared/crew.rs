//! Threads that stay at hand for the length of a step.
//!
//! A step has hundreds of short loops, and waking a thread takes longer than most of them. So the
//! helpers spin from the step's start to its end. The calling thread leads: it cuts each loop into
//! blocks, and deals every thread a run of them. A thread that is done takes from the far end of
//! another's run, so the leader finishes alone if no helper turns up.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use physics_core::Error;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// After this many idle turns a thread lets others have its core, which may be oversubscribed.
const PATIENCE: u32 = 2000;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

pub struct Crew {
    /// The world's own, so that a game's busy global pool cannot stall a step.
    pool: Arc<ThreadPool>,
    board: Arc<Board>,
}

/// What the threads share.
struct Board {
    /// Counts the starts and ends of steps.
    shift: Padded<AtomicUsize>,
    /// For each thread, the blocks that nobody has taken: the first and the end, 16 bits each.
    runs: Box<[Padded<AtomicU32>]>,
    /// Points to a [`Job`] for as long as any block is unfinished.
    job: Padded<AtomicPtr<()>>,
    unfinished: Padded<AtomicUsize>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// In cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

/// A crew at work. Only the thread that made it can use it, so loops cannot nest.
pub struct Shift<'a> {
    board: &'a Board,
    _unshared: std::marker::PhantomData<*const ()>,
}

impl Crew {
    /// `None` if there is nobody to help.
    pub fn new(threads: usize) -> Result<Option<Self>, Error> {
        if threads == 1 || cfg!(target_family = "wasm") {
            return Ok(None);
        }
        let builder = ThreadPoolBuilder::new().num_threads(threads - 1);
        let pool = builder.thread_name(|index| format!("physics-{index}")).build();
        Ok(Some(Self::of(Arc::new(pool.map_err(|error| Error::engine(crate::NAME, error))?))))
    }

    fn of(pool: Arc<ThreadPool>) -> Self {
        let runs = (0..=pool.current_num_threads()).map(|_| Padded::default()).collect();
        let (shift, job, unfinished, panic) = Default::default();
        Self { pool, board: Arc::new(Board { shift, runs, job, unfinished, panic }) }
    }

    /// Calls the helpers, who stay until the shift is dropped.
    pub fn muster(&mut self) -> Shift<'_> {
        let shift = self.board.shift.0.fetch_add(1, Relaxed) + 1;
        for thread in 1..self.board.runs.len() {
            let board = Arc::clone(&self.board);
            self.pool.spawn(move || {
                spin_until(|| board.shift.0.load(Relaxed) != shift, || board.work(thread));
            });
        }
        Shift { board: &self.board, _unshared: std::marker::PhantomData }
    }
}

/// A copy of a world may step at the same time, so it shares the threads but not the board.
impl Clone for Crew {
    fn clone(&self) -> Self {
        Self::of(Arc::clone(&self.pool))
    }
}

impl Shift<'_> {
    pub fn threads(&self) -> usize {
        self.board.runs.len()
    }

    /// Does `job` for each of so many `blocks`, and returns when all are done.
    pub fn run(&self, blocks: u16, job: Job<'_>) {
        let (board, blocks, threads) = (self.board, usize::from(blocks), self.threads());
        assert_eq!(board.unfinished.0.swap(blocks, Relaxed), 0, "loops cannot nest");
        board.job.0.store((&raw const job).cast_mut().cast(), Relaxed);
        for (thread, run) in board.runs.iter().enumerate() {
            let [first, end] = [thread, thread + 1].map(|thread| blocks * thread / threads);
            run.0.store((first << 16 | end) as u32, Release);
        }
        board.work(0);
        spin_until(|| board.unfinished.0.load(Acquire) == 0, || false);
        let panic = board.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.board.shift.0.fetch_add(1, Relaxed);
    }
}

impl Board {
    /// Does blocks until none is left to take, and returns whether there were any.
    fn work(&self, thread: usize) -> bool {
        let mut finished = 0;
        for owner in (thread..self.runs.len()).chain(0..thread) {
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
        let rest = |run: u32| {
            (run >> 16 < run & 0xffff).then(|| if from_front { run + (1 << 16) } else { run - 1 })
        };
        let run = self.runs[owner].0.fetch_update(Acquire, Relaxed, rest).ok()?;
        Some(if from_front { run >> 16 } else { (run & 0xffff) - 1 } as usize)
    }
}

/// Meanwhile does `work`, which returns whether there was any.
fn spin_until(is_over: impl Fn() -> bool, work: impl Fn() -> bool) {
    let mut idle_turns = 0_u32;
    while !is_over() {
        idle_turns = if work() { 0 } else { idle_turns.saturating_add(1) };
        if idle_turns > PATIENCE { std::thread::yield_now() } else { std::hint::spin_loop() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_is_done_once_and_a_panic_reaches_the_leader() {
        let mut crew = Crew::new(5).unwrap().unwrap();
        for _ in 0..20 {
            let shift = crew.muster();
            for blocks in 0..100 {
                let counts = Vec::from_iter((0..blocks).map(|_| AtomicU32::new(0)));
                shift.run(blocks, &|block| _ = counts[block].fetch_add(1, Relaxed));
                assert!(counts.iter().all(|count| count.load(Relaxed) == 1));
            }
            let fail = |block| {
                if block == 7 {
                    resume_unwind(Box::new(7))
                }
            };
            let panic = catch_unwind(AssertUnwindSafe(|| shift.run(8, &fail))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&7));
        }
    }
}
