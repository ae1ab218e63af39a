//! Spreading loops over threads. Nothing that runs here may depend on how they are split.

use std::sync::{Arc, Mutex, PoisonError};

use physics_core::Error;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of the world's own, so that a game's busy global pool cannot stall a step.
pub fn pool(threads: usize) -> Result<Option<Arc<ThreadPool>>, Error> {
    if threads == 1 || cfg!(target_family = "wasm") {
        return Ok(None);
    }
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|index| format!("physics-{index}"));
    builder
        .build()
        .map(|pool| Some(Arc::new(pool)))
        .map_err(|error| Error::engine(crate::NAME, error))
}

/// Runs loops, on the current pool if it has more than one thread.
#[derive(Clone, Copy)]
pub struct Workers {
    pub threads: usize,
}

impl Workers {
    /// Just the calling thread.
    pub const ALONE: Self = Self { threads: 1 };

    /// No thread gets fewer than `grain` items.
    #[inline]
    pub fn for_each<T: Sync>(self, items: &[T], grain: usize, job: impl Fn(&T) + Send + Sync) {
        if self.splits(items.len(), grain) {
            items.par_iter().with_min_len(grain).for_each(job);
        } else {
            items.iter().for_each(job);
        }
    }

    #[inline]
    pub fn for_each_mut<T: Send>(
        self,
        items: &mut [T],
        grain: usize,
        job: impl Fn(&mut T) + Send + Sync,
    ) {
        if self.splits(items.len(), grain) {
            items.par_iter_mut().with_min_len(grain).for_each(job);
        } else {
            items.iter_mut().for_each(job);
        }
    }

    /// Replaces `items` with what `make` gives for each index below `count`.
    #[inline]
    pub fn fill<T: Send>(
        self,
        items: &mut Vec<T>,
        count: usize,
        grain: usize,
        make: impl Fn(usize) -> T + Send + Sync,
    ) {
        if self.splits(count, grain) {
            (0..count).into_par_iter().with_min_len(grain).map(make).collect_into_vec(items);
        } else {
            items.clear();
            items.extend((0..count).map(make));
        }
    }

    fn splits(self, count: usize, grain: usize) -> bool {
        self.threads > 1 && count >= 2 * grain
    }
}

/// Collects the few findings of a loop from any thread.
pub struct Findings<T>(Mutex<Vec<T>>);

impl<T> Default for Findings<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// Between steps there are none.
impl<T> Clone for Findings<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Findings<T> {
    pub fn push(&self, finding: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(finding);
    }

    pub fn pop(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    /// Takes them all, in an order that does not depend on who found them.
    pub fn drain_sorted<K: Ord>(&mut self, key: impl FnMut(&T) -> K) -> impl Iterator<Item = T> {
        let findings = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        findings.sort_unstable_by_key(key);
        findings.drain(..)
    }
}
