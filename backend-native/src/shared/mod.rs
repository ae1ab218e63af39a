//! Tables that several threads write at once, each in places of its own. This module has all
//! the unsafe code of the engine.
//!
//! The compiler cannot see that the places differ. They do, because every parallel loop that
//! writes through these types runs over one of:
//!
//! - a list that names each awake body or contact once, where a body stands for its colliders too,
//!   and a contact for its patches;
//! - batches, which are made of whole islands and so share no dynamic body, contact or joint;
//! - the bundles of one colour, which share no dynamic body. Debug builds check this when a
//!   schedule is made.
//!
//! Whatever else such a loop reads (fixed and kinematic bodies, the solver's ground slot), no
//! thread writes while it runs. New uses must keep to this.

mod crew;

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use physics_core::prefetch::prefetch_place;
use physics_core::{DenseIndex, Slots};

pub use self::crew::{Crew, Shift};
use crate::lanes::MAX_LANES;
use crate::workers::Workers;

/// A slice that threads share.
pub struct Shared<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it hands out references to elements on any thread, which `T` allows, and the rule above
// keeps an element that is being written from being seen by any other thread.
unsafe impl<T: Send + Sync> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self { first: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// The reference must not be held across an update of the same place.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len);
        // SAFETY: the index is in the borrowed slice, and by the rule above nobody writes there.
        unsafe { &*self.first.add(index) }
    }

    #[inline(always)]
    pub fn update<R>(&self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        assert!(index < self.len);
        // SAFETY: the index is in the borrowed slice, and by the rule above nobody else is there.
        change(unsafe { &mut *self.first.add(index) })
    }
}

impl<T> Shared<'_, T> {
    /// The elements at `indices`, which are checked once for all.
    #[inline(always)]
    pub fn pick<'p>(&'p self, indices: &'p Indices) -> Picked<'p, T> {
        assert!((indices.greatest as usize) < self.len);
        Picked { table: self, indices }
    }
}

/// A place in a table for each lane.
#[derive(Clone, Copy)]
pub struct Indices {
    each: [u32; MAX_LANES],
    greatest: u32,
}

impl Indices {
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

pub struct Picked<'a, T> {
    table: &'a Shared<'a, T>,
    indices: &'a Indices,
}

impl<'a, T: Copy> Picked<'a, T> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> &'a T {
        // SAFETY: `pick` has checked the greatest index, and by the rule above nobody writes there.
        unsafe { &*self.table.first.add(self.indices.each[lane] as usize) }
    }

    /// Writes nothing to the table's first place, which all threads read.
    #[inline(always)]
    pub fn set(&self, lane: usize, value: T, waste: &mut MaybeUninit<T>) {
        let index = self.indices.each[lane] as usize;
        // A branch would be mispredicted.
        let place = select_unpredictable(
            index == 0,
            waste.as_mut_ptr(),
            self.table.first.wrapping_add(index),
        );
        // SAFETY: it is `waste`, or else checked by `pick` and by the rule above nobody else's.
        unsafe { place.write(value) }
    }
}

/// Like [`Workers::fill`], but `make` writes each item in its place, and returns it as proof.
#[inline]
pub fn fill<T: Send + Sync>(
    workers: Workers,
    items: &mut Vec<T>,
    count: usize,
    grain: usize,
    make: impl Fn(usize, &mut MaybeUninit<T>) -> &mut T + Sync,
) {
    items.clear();
    if items.capacity() < count {
        // Growing would copy what is no longer there.
        *items = Vec::with_capacity(count + count / 2);
    }
    let places = &mut items.spare_capacity_mut()[..count];
    workers.for_each_mut(places, grain, |index, place| {
        assert!(std::ptr::eq(place.as_ptr(), make(index, place)));
    });
    // SAFETY: the loop has written every place, or else it has panicked.
    unsafe { items.set_len(count) };
}

/// [`Slots`] that threads share.
pub struct SharedSlots<'a, I, T>(Shared<'a, Option<T>>, PhantomData<I>);

impl<'a, I: DenseIndex, T> SharedSlots<'a, I, T> {
    pub fn new(slots: &'a mut Slots<I, T>) -> Self {
        Self(Shared::new(slots.places_mut()), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self, index: I) -> &T {
        self.0.get(index.slot()).as_ref().expect("the index is live")
    }

    #[inline(always)]
    pub fn prefetch(&self, index: I) {
        prefetch_place(self.0.first.wrapping_add(index.slot()));
    }

    #[inline(always)]
    pub fn update<R>(&self, index: I, change: impl FnOnce(&mut T) -> R) -> R {
        self.0.update(index.slot(), |place| change(place.as_mut().expect("the index is live")))
    }
}
