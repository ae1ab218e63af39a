//! The threads on which Rapier steps.
//!
//! - **Rapier** works in the rayon pool that it is called in, or else in the game's global one.
//! - **The contract** gives each world its own number of threads.
//! - **The adapter** runs every step in a pool that belongs to the world. With the game's executor,
//!   that pool lasts for one step, and consists of the helpers that have turned up.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use physics_core::{Error, Executor};
use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::NAME;
use crate::tuning::{HELPER_WAIT, MIN_PARALLEL_CHUNKS};

#[derive(Clone, Default)]
pub struct Threads {
    /// A world with one thread has no pool until it needs one.
    pool: Option<Arc<ThreadPool>>,
}

impl Threads {
    pub fn new(count: usize) -> Result<Self, Error> {
        let threaded = count > 1 && !cfg!(target_family = "wasm");
        Ok(Self { pool: threaded.then(|| start_pool(count)).transpose()? })
    }

    pub fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        // A thread that already works for one of the game's pools cannot join another.
        let taken = rayon::current_thread_index().is_some();
        match &self.pool {
            Some(pool) => Ok(pool.install(work)),
            None if !taken => run_on_this_thread(Vec::new(), work),
            None if cfg!(target_family = "wasm") => Ok(work()),
            None => Ok(self.pool.insert(start_pool(1)?).install(work)),
        }
    }

    /// Like [`run`](Self::run), on the game's threads if it has an `executor`.
    pub fn run_on<T: Send + 'static>(
        &mut self,
        executor: Option<&dyn Executor>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        match executor {
            None => self.run(work),
            // The game steps in a rayon pool of its own, which Rapier can use as it is.
            Some(_) if rayon::current_thread_index().is_some() => Ok(work()),
            Some(executor) => run_on_this_thread(call_helpers(executor, HELPER_WAIT), work),
        }
    }

    /// The results of `job` for each chunk of `items`, in order.
    pub fn flat_map_chunks<T: Sync, U: Send>(
        &self,
        items: &[T],
        size: usize,
        job: impl Fn(&[T]) -> Vec<U> + Send + Sync,
    ) -> Vec<U> {
        match &self.pool {
            Some(pool) if items.len() >= MIN_PARALLEL_CHUNKS * size => {
                pool.install(|| items.par_chunks(size).flat_map_iter(job).collect())
            }
            _ => items.chunks(size).flat_map(job).collect(),
        }
    }
}

fn start_pool(count: usize) -> Result<Arc<ThreadPool>, Error> {
    let builder =
        ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("rapier-{index}"));
    builder.build().map(Arc::new).map_err(|error| Error::engine(NAME, error))
}

/// A thread of the game's that waits to be made a worker of a pool.
type Helper = Sender<ThreadBuilder>;

/// The helpers that turn up in time. Rapier broadcasts to its whole pool and waits for each worker,
/// so a pool must have none that might not come.
fn call_helpers(executor: &dyn Executor, wait: Duration) -> Vec<Helper> {
    let count = executor.helpers();
    if count == 0 {
        return Vec::new();
    }
    let (arrive, arrivals) = mpsc::channel();
    for arrive in std::iter::repeat_n(arrive, count) {
        executor.spawn(Box::new(move || {
            let (helper, assignment) = mpsc::channel::<ThreadBuilder>();
            let is_wanted = rayon::current_thread_index().is_none() && arrive.send(helper).is_ok();
            // Once every job has come or been dropped, the wait ends.
            drop(arrive);
            if is_wanted && let Ok(worker) = assignment.recv() {
                worker.run();
            }
        }));
    }
    let deadline = Instant::now() + wait;
    let next = || arrivals.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    std::iter::from_fn(next).take(count).collect()
}

/// Makes the calling thread and `helpers` the workers of a pool that ends with `work`. Handing a
/// small world's step to another thread would cost more than the step, and rayon's
/// `use_current_thread` never gives the thread back.
fn run_on_this_thread<T: Send + 'static>(
    mut helpers: Vec<Helper>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let mut worker = None;
    let builder = ThreadPoolBuilder::new().num_threads(1 + helpers.len()).spawn_handler(|thread| {
        match helpers.pop() {
            Some(helper) => helper.send(thread).expect("a helper waits for its assignment"),
            None => worker = Some(thread),
        }
        Ok(())
    });
    let pool = builder.build().map_err(|error| Error::engine(NAME, error))?;

    let outcome = Arc::new(Mutex::new(None));
    let delivery = Arc::clone(&outcome);
    pool.spawn(move || {
        // Rayon aborts the process if a spawned job panics.
        let outcome = catch_unwind(AssertUnwindSafe(work));
        *delivery.lock().unwrap_or_else(PoisonError::into_inner) = Some(outcome);
    });
    drop(pool);
    worker.expect("one worker is left for this thread").run();

    let outcome = outcome.lock().unwrap_or_else(PoisonError::into_inner).take();
    Ok(outcome.expect("a pool ends after its jobs").unwrap_or_else(|panic| resume_unwind(panic)))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::thread;

    use super::*;

    fn place() -> (thread::ThreadId, usize) {
        (thread::current().id(), rayon::current_num_threads())
    }

    #[test]
    fn one_thread_is_the_callers_and_is_given_back() {
        assert_eq!(Threads::new(1).unwrap().run(place), Ok((thread::current().id(), 1)));
        assert_eq!(rayon::current_thread_index(), None);
    }

    #[test]
    fn a_world_keeps_its_thread_count_inside_the_games_pool() {
        for count in [1, 2] {
            let mut threads = Threads::new(count).unwrap();
            let (_, seen) = start_pool(3).unwrap().install(|| threads.run(place)).unwrap();
            assert_eq!(seen, count);
        }
    }

    /// Of its four jobs it drops one, and gives one to a thread that rayon has taken.
    struct HalfUseful(AtomicUsize);

    impl Executor for HalfUseful {
        fn helpers(&self) -> usize {
            4
        }

        fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
            match self.0.fetch_add(1, Relaxed) {
                0 => drop(job),
                1 => rayon::spawn(job),
                _ => drop(thread::spawn(job)),
            }
        }
    }

    #[test]
    fn a_broadcast_reaches_just_the_helpers_that_turn_up() {
        let helpers = call_helpers(&HalfUseful(AtomicUsize::new(0)), Duration::from_secs(3600));
        assert_eq!(run_on_this_thread(helpers, || rayon::broadcast(|_| ()).len()), Ok(3));
    }

    #[test]
    fn a_panic_reaches_the_caller() {
        let run = || Threads::new(1).unwrap().run::<()>(|| resume_unwind(Box::new(7)));
        assert_eq!(catch_unwind(run).unwrap_err().downcast_ref(), Some(&7));
    }
}
