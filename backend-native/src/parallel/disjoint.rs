//! Tables that several threads write at once, each to elements of its own.
//!
//! The compiler cannot see that the elements differ. So writing is unsafe, and each writer says why
//! nobody else uses its element. Reading is safe, since that promise covers the readers. Debug builds
//! [check](super::access_check) it.

use std::marker::PhantomData;

use physics_core::prefetch::prefetch_place;
use physics_core::{CowVec, DenseIndex, Slots, WriteLog};

use super::access_check::{AccessLog, ElementMut};
use crate::simd::MAX_LANES;

pub struct DisjointSlice<'a, T> {
    first: *mut T,
    len: usize,
    log: AccessLog,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: any thread can get `&T`, which `T: Sync` allows. It can get `&mut T`, which `T: Send`
// allows, only through unsafe methods whose callers rule out every other access.
unsafe impl<T: Send + Sync> Sync for DisjointSlice<'_, T> {}

impl<'a, T> DisjointSlice<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        let (len, log) = (items.len(), AccessLog::new());
        Self { first: items.as_mut_ptr(), len, log, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len);
        self.log.check(index);
        // SAFETY: the index is in the borrowed slice, and every writer promises that nobody reads.
        unsafe { &*self.first.add(index) }
    }

    /// # Safety
    ///
    /// No other reference to the element may be in use while the result lives. In a parallel loop,
    /// no other iteration may read or write the element at all.
    #[inline(always)]
    pub unsafe fn get_mut(&self, index: usize) -> ElementMut<'_, T> {
        assert!(index < self.len);
        // SAFETY: the index is in the borrowed slice, and the caller has the element to itself.
        self.log.lend(index, || unsafe { &mut *self.first.add(index) })
    }

    /// The elements at `indices`, with one bounds check for all.
    #[inline(always)]
    pub fn lanes<'l>(&'l self, indices: &'l LaneIndices) -> LaneView<'l, T> {
        assert!((indices.greatest as usize) < self.len);
        LaneView { table: self, indices }
    }
}

/// An index into a table for each SIMD lane.
#[derive(Clone, Copy)]
pub struct LaneIndices {
    each: [u32; MAX_LANES],
    greatest: u32,
}

impl LaneIndices {
    #[inline(always)]
    pub fn new(each: [u32; MAX_LANES]) -> Self {
        Self { each, greatest: each.into_iter().fold(0, u32::max) }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> usize {
        self.each[lane] as usize
    }

    #[inline(always)]
    pub fn are_all_zero(&self) -> bool {
        self.greatest == 0
    }
}

/// The solver's innermost loops gather and scatter through this, so it skips the access log. Debug
/// builds instead check each colour for shared bodies, once for all substeps.
pub struct LaneView<'a, T> {
    table: &'a DisjointSlice<'a, T>,
    indices: &'a LaneIndices,
}

impl<'a, T: Copy> LaneView<'a, T> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> &'a T {
        // SAFETY: `lanes` has checked the greatest index, and every writer promises that nobody reads.
        unsafe { &*self.table.first.add(self.indices.each[lane] as usize) }
    }
}

impl<T: Copy> LaneView<'_, [T; 2]> {
    /// Gives both parts of the element of each of the first so many lanes their `value`. Element zero,
    /// which all threads read, stays as it is.
    ///
    /// Each part is written by itself. A whole element would be put together on the stack and loaded
    /// from there at once, which the processor cannot forward from two stores.
    ///
    /// # Safety
    ///
    /// As for [`DisjointSlice::get_mut`], for each other element.
    #[inline(always)]
    pub unsafe fn set(&self, width: usize, value: impl Fn(usize, usize) -> T) {
        let (first, indices) = (self.table.first, self.indices.each);
        for (lane, index) in indices.into_iter().enumerate().take(width) {
            if index != 0 {
                // SAFETY: `lanes` has checked the element, and the caller owns it.
                let element = unsafe { &mut *first.add(index as usize) };
                element[0] = value(lane, 0);
                element[1] = value(lane, 1);
            }
        }
    }
}

/// A [`DisjointSlice`] over a [`CowVec`], which notes what is written for the next snapshot.
pub struct DisjointVec<'a, T>(DisjointSlice<'a, T>, &'a WriteLog);

impl<'a, T> DisjointVec<'a, T> {
    pub fn new(vector: &'a mut CowVec<T>) -> Self {
        let (items, written) = vector.lend();
        Self(DisjointSlice::new(items), written)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        self.0.get(index)
    }

    /// # Safety
    ///
    /// As for [`DisjointSlice::get_mut`].
    #[inline(always)]
    pub unsafe fn get_mut(&self, index: usize) -> ElementMut<'_, T> {
        self.1.note(index);
        // SAFETY: the caller makes the same promise.
        unsafe { self.0.get_mut(index) }
    }
}

/// A [`DisjointVec`] over [`Slots`].
pub struct DisjointSlots<'a, I, T>(DisjointVec<'a, Option<T>>, PhantomData<I>);

impl<'a, I: DenseIndex, T> DisjointSlots<'a, I, T> {
    pub fn new(slots: &'a mut Slots<I, T>) -> Self {
        Self(DisjointVec::new(slots.places_mut()), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self, index: I) -> &T {
        self.0.get(index.slot()).as_ref().expect("the index is live")
    }

    #[inline(always)]
    pub fn prefetch(&self, index: I) {
        prefetch_place(self.0.0.first.wrapping_add(index.slot()));
    }

    /// # Safety
    ///
    /// As for [`DisjointSlice::get_mut`].
    #[inline(always)]
    pub unsafe fn get_mut(&self, index: I) -> ElementMut<'_, T> {
        // SAFETY: the caller makes the same promise.
        unsafe { self.0.get_mut(index.slot()) }.map(|it| it.as_mut().expect("the index is live"))
    }
}
