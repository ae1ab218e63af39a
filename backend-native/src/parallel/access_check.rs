//! Checks in debug builds that no other thread uses an element that one thread writes.
//!
//! Each table logs its recent writes: the element, the block of a parallel loop that wrote it, and
//! whether it is still borrowed. An access panics if its element is borrowed, or was written by
//! another block of the same loop. The two blocks need not overlap in time.
//!
//! The log is a small direct-mapped cache, so it allocates nothing and needs no atomic exchange. It
//! can miss a conflict but never invents one. In release builds it is empty.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const ENABLED: bool = cfg!(debug_assertions);
const LOG_SIZE: usize = 256;

// The fields of an entry, from the lowest bit: borrowed, block, loop, and `index / LOG_SIZE`.
const BORROWED: u64 = 1;
const BLOCK_SHIFT: u32 = 1;
const LOOP_SHIFT: u32 = 13;
const INDEX_SHIFT: u32 = 40;

thread_local! {
    /// The loop and the block that this thread is running, as in an entry. Zero outside any.
    static CURRENT_BLOCK: Cell<u64> = const { Cell::new(0) };
}

/// Tells one parallel loop from the others of a step.
pub struct LoopId(u64);

impl LoopId {
    #[inline]
    pub fn new() -> Self {
        static LOOPS: AtomicU64 = AtomicU64::new(0);
        let count = if ENABLED { LOOPS.fetch_add(1, Relaxed) } else { 0 };
        Self(1 + count % ((1 << (INDEX_SHIFT - LOOP_SHIFT)) - 1))
    }

    #[inline(always)]
    pub fn run_block(&self, block: usize, job: impl FnOnce()) {
        ENABLED.then(|| CURRENT_BLOCK.set(self.0 << LOOP_SHIFT | (block as u64) << BLOCK_SHIFT));
        job();
        ENABLED.then(|| CURRENT_BLOCK.set(0));
    }
}

/// The recent writes to one table. The field is left out of release builds, because even an empty
/// array of atomics would keep the optimiser from treating a table as read-only.
pub struct AccessLog(#[cfg(debug_assertions)] [AtomicU64; LOG_SIZE]);

impl AccessLog {
    #[inline]
    pub fn new() -> Self {
        Self(
            #[cfg(debug_assertions)]
            [const { AtomicU64::new(0) }; LOG_SIZE],
        )
    }

    /// Panics if the element is borrowed, or another block of this loop wrote it. Returns its entry
    /// in the log, and the value that a write stores there.
    #[inline(always)]
    pub fn check(&self, index: usize) -> Option<(&AtomicU64, u64)> {
        #[cfg(debug_assertions)]
        let entries: &[AtomicU64] = &self.0;
        #[cfg(not(debug_assertions))]
        let entries: &[AtomicU64] = &[];
        let entry = entries.get(index % LOG_SIZE)?;
        let own = ((index / LOG_SIZE) as u64) << INDEX_SHIFT | CURRENT_BLOCK.get();
        let last = entry.load(Relaxed);
        let is_same_loop = (last ^ own) >> LOOP_SHIFT == 0;
        assert!(last == own || !is_same_loop, "an element of a shared table is not exclusive");
        Some((entry, own))
    }

    /// Checks and logs a write, and only then lets `borrow` make the reference.
    #[inline(always)]
    pub fn lend<'a, T>(
        &'a self,
        index: usize,
        borrow: impl FnOnce() -> &'a mut T,
    ) -> ElementMut<'a, T> {
        let entry = self.check(index).inspect(|(entry, own)| entry.store(own | BORROWED, Relaxed));
        ElementMut { element: borrow(), loan: Loan(entry) }
    }
}

/// A mutable reference, which the log counts as borrowed until it is dropped.
pub struct ElementMut<'a, T> {
    element: &'a mut T,
    loan: Loan<'a>,
}

struct Loan<'a>(Option<(&'a AtomicU64, u64)>);

impl Drop for Loan<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.filter(|_| ENABLED).inspect(|(entry, own)| entry.store(*own, Relaxed));
    }
}

impl<'a, T> ElementMut<'a, T> {
    #[inline(always)]
    pub fn map<U>(self, part: impl FnOnce(&mut T) -> &mut U) -> ElementMut<'a, U> {
        ElementMut { element: part(self.element), loan: self.loan }
    }
}

impl<T> Deref for ElementMut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.element
    }
}

impl<T> DerefMut for ElementMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.element
    }
}
