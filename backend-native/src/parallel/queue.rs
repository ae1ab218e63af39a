//! A queue for the few results of a parallel loop, which any thread can push to.

use std::sync::{Mutex, PoisonError};
use std::vec::Drain;

pub struct Queue<T>(Mutex<Vec<T>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// Between steps a queue holds nothing that a copy of the world needs.
impl<T> Clone for Queue<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> Queue<T> {
    pub fn push(&self, item: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(item);
    }

    /// Takes any item, for a queue that serves as a pool of spare allocations.
    pub fn pop(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    /// Takes all items, in an order that does not depend on which thread pushed them.
    pub fn drain_sorted<K: Ord>(&mut self, key: impl FnMut(&T) -> K) -> Drain<'_, T> {
        let items = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        items.sort_unstable_by_key(key);
        items.drain(..)
    }
}
