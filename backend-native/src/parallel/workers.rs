//! Parallel for-loops with a safe interface: an iteration gets only its own item to change.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::time::Duration;

use physics_core::Stopwatch;

use super::access_check::LoopId;
use super::scheduler::ParallelScope;

/// Enough blocks that threads end together, and few enough that taking one costs little.
const BLOCKS_PER_THREAD: usize = 16;

/// Runs loops, on the worker pool if there is a scope. No thread gets fewer than `grain` items.
#[derive(Clone, Copy)]
pub struct Workers<'a>(pub Option<&'a ParallelScope<'a>>);

impl Workers<'_> {
    /// Just the calling thread.
    pub const SERIAL: Self = Self(None);

    pub fn threads(self) -> usize {
        self.0.map_or(1, ParallelScope::threads)
    }

    /// Ends a stage of the `stopwatch`, with the time that its loops took.
    pub fn lap(self, stopwatch: &mut Stopwatch, name: &'static str) {
        let restarted = stopwatch.is_on().then_some(Duration::ZERO);
        let parallel = self.0.and_then(|scope| scope.loop_time.replace(restarted));
        stopwatch.lap_with_parallel(name, parallel.unwrap_or_default());
    }

    /// Gives `job` ranges that cover each index below `count` once.
    #[inline]
    pub fn split(self, count: usize, grain: usize, job: impl Fn(Range<usize>) + Sync) {
        let Some(scope) = self.0.filter(|_| count >= 2 * grain) else { return job(0..count) };
        let (blocks, id) =
            ((count / grain).min(BLOCKS_PER_THREAD * scope.threads()), LoopId::new());
        scope.run(blocks as u16, &|block| {
            id.run_block(block, || job(count * block / blocks..count * (block + 1) / blocks));
        });
    }

    /// Gives `job` parts that cover `items` once, each with the index of its first item.
    #[inline]
    pub fn split_mut<T: Send>(
        self,
        items: &mut [T],
        grain: usize,
        job: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let (count, first) = (items.len(), AtomicPtr::new(items.as_mut_ptr()));
        self.split(count, grain, |range| {
            // SAFETY: the ranges lie in `items`, which is borrowed throughout, and never overlap.
            job(range.start, unsafe {
                std::slice::from_raw_parts_mut(first.load(Relaxed).add(range.start), range.len())
            });
        });
    }

    #[inline]
    pub fn for_each(self, count: usize, grain: usize, job: impl Fn(usize) + Sync) {
        self.split(count, grain, |range| range.for_each(&job));
    }

    /// `job` also gets the item's index.
    #[inline]
    pub fn for_each_mut<T: Send>(
        self,
        items: &mut [T],
        grain: usize,
        job: impl Fn(usize, &mut T) + Sync,
    ) {
        self.split_mut(items, grain, |first, part| {
            part.iter_mut().enumerate().for_each(|(at, item)| job(first + at, item));
        });
    }

    /// Replaces `items` with what `make` gives for each index below `count`.
    #[inline]
    pub fn fill<T: Send>(
        self,
        items: &mut Vec<T>,
        count: usize,
        grain: usize,
        make: impl Fn(usize) -> T + Sync,
    ) {
        self.fill_in_place(items, count, grain, |index, place| place.write(make(index)));
    }

    /// Like [`fill`](Self::fill), but `make` writes each item in place, and returns it as proof.
    #[inline]
    pub fn fill_in_place<T: Send>(
        self,
        items: &mut Vec<T>,
        count: usize,
        grain: usize,
        make: impl Fn(usize, &mut MaybeUninit<T>) -> &mut T + Sync,
    ) {
        items.clear();
        if items.capacity() < count {
            // Growing would copy the old contents for nothing.
            *items = Vec::with_capacity(count + count / 2);
        }
        self.for_each_mut(&mut items.spare_capacity_mut()[..count], grain, |index, place| {
            assert!(std::ptr::eq(place.as_ptr(), make(index, place)));
        });
        // SAFETY: the loop has written every item, or else it has panicked.
        unsafe { items.set_len(count) };
    }
}
