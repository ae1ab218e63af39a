//! Dense indices, and a slot table that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use educe::Educe;

use crate::CowVec;

/// A small index, which is reused once it is free.
pub trait DenseIndex: Copy {
    /// The index of a table's `slot`.
    fn from_slot(slot: usize) -> Self;
    /// The slot that this index names.
    fn slot(self) -> usize;
}

impl DenseIndex for usize {
    fn from_slot(slot: usize) -> Self {
        slot
    }

    fn slot(self) -> usize {
        self
    }
}

/// Declares a [`DenseIndex`] over a `u32`.
#[macro_export]
macro_rules! dense_index {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub u32);
        $crate::stored_as_number!($name);

        impl $crate::DenseIndex for $name {
            #[inline]
            fn from_slot(slot: usize) -> Self {
                Self(slot as u32)
            }

            #[inline]
            fn slot(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Implements serde's traits for a dense index, whatever features the crate that declares it has.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! stored_as_number {
    ($name:ident) => {
        const _: () = {
            use $crate::stored::serde::{Deserialize, Deserializer, Serialize, Serializer};

            impl Serialize for $name {
                fn serialize<S: Serializer>(
                    &self,
                    to: S,
                ) -> ::std::result::Result<S::Ok, S::Error> {
                    self.0.serialize(to)
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(
                    from: D,
                ) -> ::std::result::Result<Self, D::Error> {
                    u32::deserialize(from).map(Self)
                }
            }
        };
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! stored_as_number {
    ($name:ident) => {};
}

dense_index! {
    /// Names a body to a backend.
    pub BodyIndex
}
dense_index! {
    /// Names a collider to a backend.
    pub ColliderIndex
}
dense_index! {
    /// Names a joint to a backend.
    pub JointIndex
}

/// A table of `T` under indices of type `I`. Indexing or removing a vacant slot panics.
///
/// Either the caller picks every index, with [`insert`](Self::insert) and [`remove`](Self::remove),
/// or the table does, with [`add`](Self::add) and [`release`](Self::release).
///
/// Clones share the values that do not change, so a snapshot costs only what has been written. A
/// change through `&T`, as to an atomic, is not noticed: keep such values in a `Vec`.
#[doc(alias("arena", "slab"))]
#[derive(Debug, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Slots<I, T> {
    slots: CowVec<Option<T>>,
    released: Vec<u32>,
    index: PhantomData<I>,
}

impl<I, T> Default for Slots<I, T> {
    fn default() -> Self {
        Self { slots: CowVec::default(), released: Vec::new(), index: PhantomData }
    }
}

impl<I: DenseIndex, T> Slots<I, T> {
    /// Puts `value` at `index`.
    #[inline]
    pub fn insert(&mut self, index: I, value: T) {
        *self.place(index) = Some(value);
    }

    /// Builds a value at a vacant `index`, which saves copying a large one.
    #[inline(always)]
    pub fn insert_with(&mut self, index: I, value: impl FnOnce() -> T) -> &mut T {
        let place = self.place(index);
        assert!(place.is_none(), "the index is vacant");
        place.get_or_insert_with(value)
    }

    #[inline]
    fn place(&mut self, index: I) -> &mut Option<T> {
        if index.slot() >= self.slots.len() {
            self.slots.grow(index.slot() + 1, || None);
        }
        &mut self.slots[index.slot()]
    }

    /// Takes out the value at `index`.
    #[inline]
    pub fn remove(&mut self, index: I) -> T {
        self.slots[index.slot()].take().expect("the index is live")
    }

    /// Drops the value at `index` where it is, which saves copying a large one.
    #[inline]
    pub fn discard(&mut self, index: I) {
        self.slots[index.slot()] = None;
    }

    /// Puts `value` in a vacant slot, and returns its index.
    pub fn add(&mut self, value: T) -> I {
        let slot = self.released.pop().map_or(self.slots.len(), |slot| slot as usize);
        self.insert(I::from_slot(slot), value);
        I::from_slot(slot)
    }

    /// Takes out the value at `index`, and lets [`add`](Self::add) reuse the slot.
    pub fn release(&mut self, index: I) -> T {
        self.released.push(index.slot() as u32);
        self.remove(index)
    }

    /// The value at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: I) -> Option<&T> {
        self.slots.get(index.slot())?.as_ref()
    }

    /// The value at `index`, if there is one.
    #[inline]
    pub fn get_mut(&mut self, index: I) -> Option<&mut T> {
        self.slots.get_mut(index.slot())?.as_mut()
    }

    /// Prefetches the value at `index`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn prefetch(&self, index: I) {
        self.slots.prefetch(index.slot());
    }

    /// Prefetches the whole table, if that is faster than so many random `reads`.
    #[inline]
    #[doc(hidden)]
    pub fn preload(&self, reads: usize) {
        self.slots.preload(reads);
    }

    /// Every value, in the order of the indices.
    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(slot, entry)| Some((I::from_slot(slot), entry.as_ref()?)))
    }

    /// Every slot, vacant or not.
    #[doc(hidden)]
    pub fn places(&self) -> &CowVec<Option<T>> {
        &self.slots
    }

    /// Likewise, to write to.
    #[doc(hidden)]
    pub fn places_mut(&mut self) -> &mut CowVec<Option<T>> {
        &mut self.slots
    }

    /// Whether [`add`](Self::add) will take only vacant slots, each once.
    #[doc(hidden)]
    pub fn is_consistent(&self) -> bool {
        let mut vacant = Vec::from_iter(self.slots.iter().map(Option::is_none));
        self.released.iter().all(|&slot| vacant.get_mut(slot as usize).is_some_and(std::mem::take))
    }
}

impl<I: DenseIndex, T> Index<I> for Slots<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        self.get(index).expect("the index is live")
    }
}

impl<I: DenseIndex, T> IndexMut<I> for Slots<I, T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        self.get_mut(index).expect("the index is live")
    }
}
