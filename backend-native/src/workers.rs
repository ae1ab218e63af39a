//! Spreading loops over threads. Nothing that runs here may depend on how they are split.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::vec::Drain;

use crate::shared::{self, Shared, Shift};

/// Enough blocks that threads end together, and few enough that taking one costs little.
const BLOCKS_PER_THREAD: usize = 16;

/// Runs loops, with a crew if there is one. No thread gets fewer than `grain` items.
#[derive(Clone, Copy)]
pub struct Workers<'a>(pub Option<&'a Shift<'a>>);

impl Workers<'_> {
    /// Just the calling thread.
    pub const ALONE: Self = Self(None);

    pub fn threads(self) -> usize {
        self.0.map_or(1, Shift::threads)
    }

    /// Gives `job` ranges that cover each index below `count` once.
    #[inline]
    pub fn split(self, count: usize, grain: usize, job: impl Fn(Range<usize>) + Sync) {
        let Some(shift) = self.0.filter(|_| count >= 2 * grain) else { return job(0..count) };
        let blocks = (count / grain).min(BLOCKS_PER_THREAD * shift.threads());
        shift
            .run(blocks as u16, &|block| job(count * block / blocks..count * (block + 1) / blocks));
    }

    #[inline]
    pub fn for_each(self, count: usize, grain: usize, job: impl Fn(usize) + Sync) {
        self.split(count, grain, |range| range.for_each(&job));
    }

    /// `job` also gets the item's index.
    #[inline]
    pub fn for_each_mut<T: Send + Sync>(
        self,
        items: &mut [T],
        grain: usize,
        job: impl Fn(usize, &mut T) + Sync,
    ) {
        let (count, items) = (items.len(), Shared::new(items));
        self.for_each(count, grain, |index| items.update(index, |item| job(index, item)));
    }

    /// Replaces `items` with what `make` gives for each index below `count`.
    #[inline]
    pub fn fill<T: Send + Sync>(
        self,
        items: &mut Vec<T>,
        count: usize,
        grain: usize,
        make: impl Fn(usize) -> T + Sync,
    ) {
        shared::fill(self, items, count, grain, |index, place| place.write(make(index)));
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
    pub fn drain_sorted<K: Ord>(&mut self, key: impl FnMut(&T) -> K) -> Drain<'_, T> {
        let findings = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        findings.sort_unstable_by_key(key);
        findings.drain(..)
    }
}
