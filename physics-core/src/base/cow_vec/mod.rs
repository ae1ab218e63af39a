//! A vector whose copies share the items that do not change, so that a snapshot of a world costs
//! what moves in it, and not its level.
//!
//! The original is *flat*: an ordinary `Vec`, and a bit for each item that has been written. A clone
//! is [packed](packed), and becomes flat when it is first written. `clone_from` keeps the form of its
//! destination, so it serves both to take a snapshot and to restore one.

mod bits;
mod history;
mod packed;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::prefetch::{prefetch_place, preload};
pub use bits::WriteLog;
use history::History;
use packed::Packed;

/// A growable array, with copy-on-write clones.
pub struct CowVec<T> {
    /// Empty while it is packed, so that a flat vector pays for no check but that of its bounds.
    items: Vec<T>,
    written: WriteLog,
    /// Taking a copy updates it, through `&self`.
    history: Mutex<History<T>>,
    packed: Option<Packed<T>>,
}

impl<T> Default for CowVec<T> {
    fn default() -> Self {
        Self::from(Vec::new())
    }
}

impl<T> From<Vec<T>> for CowVec<T> {
    fn from(items: Vec<T>) -> Self {
        let mut written = WriteLog::default();
        written.note_all(items.len());
        Self { items, written, history: Mutex::default(), packed: None }
    }
}

impl<T> CowVec<T> {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.packed.as_ref().map_or(self.items.len(), |packed| packed.len)
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.items.get(index).or_else(|| self.get_packed(index))
    }

    /// The item at `index`, if there is one. It counts as written.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index >= self.items.len() {
            self.flatten();
        }
        let item = self.items.get_mut(index)?;
        self.written.note_mut(index);
        Some(item)
    }

    /// Appends an item.
    pub fn push(&mut self, item: T) {
        if self.packed.is_some() {
            self.flatten();
        }
        self.written.note_new(self.items.len());
        self.items.push(item);
    }

    /// Appends what `fill` makes, until there are at least `len` items.
    pub fn grow(&mut self, len: usize, mut fill: impl FnMut() -> T) {
        (self.len()..len).for_each(|_| self.push(fill()));
    }

    /// Every item.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        (0..self.len()).map(|index| &self[index])
    }

    /// Every item. They all count as written.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.flatten();
        self.written.note_all(self.items.len());
        self.items.iter_mut()
    }

    /// The items, for threads to share. The log must be told of each one that is written.
    pub fn lend(&mut self) -> (&mut [T], &WriteLog) {
        self.flatten();
        (&mut self.items, &self.written)
    }

    /// Visits at least the indices whose items have changed since the last call, also by a restore.
    pub fn take_changes(&self, visit: impl FnMut(usize)) {
        match &self.packed {
            Some(packed) => (0..packed.len).for_each(visit),
            None => self.updated_history().take_unseen(visit),
        }
    }

    /// Prefetches the item at `index`.
    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch_place(self.items.as_ptr().wrapping_add(index));
    }

    /// Prefetches all the items, if that is faster than so many random `reads`.
    #[inline]
    pub fn preload(&self, reads: usize) {
        preload(&self.items, reads);
    }

    #[cold]
    #[inline(never)]
    fn get_packed(&self, index: usize) -> Option<&T> {
        self.packed.as_ref()?.get(index)
    }

    #[cold]
    #[inline(never)]
    fn flatten(&mut self) {
        if let Some(packed) = self.packed.take() {
            (packed.unpack_into)(self, &packed);
        }
    }

    fn updated_history(&self) -> MutexGuard<'_, History<T>> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history.accept(&self.written, self.items.len());
        history
    }
}

impl<T: Clone> CowVec<T> {
    /// Makes a flat vector equal to `packed`.
    fn restore(&mut self, packed: &Packed<T>) {
        let history = self.history.get_mut().unwrap_or_else(PoisonError::into_inner);
        history.accept(&self.written, self.items.len());
        history.restore(&mut self.items, packed);
        self.written.reserve(self.items.len());
    }
}

impl<T: Clone> Clone for CowVec<T> {
    fn clone(&self) -> Self {
        let mut copy = Self { packed: Some(Packed::new(Self::restore)), ..Self::default() };
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        match (&mut self.packed, &source.packed) {
            (Some(own), Some(packed)) => own.copy_from(packed),
            (Some(own), None) => source.updated_history().pack(&source.items, own),
            (None, Some(packed)) => self.restore(packed),
            (None, None) => *self = Self::from(source.items.clone()),
        }
    }
}

impl<T> Index<usize> for CowVec<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the index is in bounds")
    }
}

impl<T> IndexMut<usize> for CowVec<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.get_mut(index).expect("the index is in bounds")
    }
}

impl<T: fmt::Debug> fmt::Debug for CowVec<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for CowVec<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[cfg(feature = "serde")]
impl<'de, T: serde::Deserialize<'de>> serde::Deserialize<'de> for CowVec<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
