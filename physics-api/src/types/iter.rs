//! The iterator that worlds return.

use std::fmt;

/// An iterator over parts of a world, in an order that depends on their handles alone.
#[must_use]
pub struct Iter<'a, T>(Box<dyn Iterator<Item = T> + Send + 'a>);

impl<'a, T> Iter<'a, T> {
    pub(crate) fn new(items: impl Iterator<Item = T> + Send + 'a) -> Self {
        Self(Box::new(items))
    }
}

impl<T> Iterator for Iter<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> fmt::Debug for Iter<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Iter").finish_non_exhaustive()
    }
}
