//! B-trees that can be copied without allocating.

use std::ops::{Deref, DerefMut};

/// A collection that seldom changes. Its `clone_from` leaves an equal copy as it is, whereas that of
/// a B-tree always allocates anew.
#[derive(Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reused<T>(T);

impl<T: Clone + PartialEq> Clone for Reused<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        if self.0 != source.0 {
            *self = source.clone();
        }
    }
}

impl<T> Deref for Reused<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Reused<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
