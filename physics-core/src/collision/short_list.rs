//! A list that needs no heap.

use std::ops::{Deref, DerefMut};
use std::{fmt, slice};

use arrayvec::ArrayVec;

/// At most `N` items, kept in place. It is read as a slice.
#[derive(Clone, PartialEq)]
pub struct ShortList<T, const N: usize>(ArrayVec<T, N>);

impl<T, const N: usize> ShortList<T, N> {
    /// An empty one.
    #[inline]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }

    /// Keeps the items that `keeps` accepts, in their order.
    #[inline]
    pub fn retain(&mut self, mut keeps: impl FnMut(&T) -> bool) {
        self.0.retain(|item| keeps(item));
    }

    /// Removes all items.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, item: T) {
        self.0.push(item);
    }
}

impl<T, const N: usize> Default for ShortList<T, N> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T, const N: usize> Deref for ShortList<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for ShortList<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a ShortList<T, N> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a mut ShortList<T, N> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for ShortList<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
