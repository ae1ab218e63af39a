//! The form of a copy: a *base* that it shares with other copies, and an *overlay* of the items
//! that differ from that.

use std::sync::Arc;

use super::CowVec;

/// Two items at one index are equal if their versions are. No version is issued twice in a process.
pub type Version = u64;

/// All the items, as they once were.
pub struct Base<T> {
    pub versions: Vec<Version>,
    pub items: Vec<T>,
}

pub struct Packed<T> {
    pub len: usize,
    /// `None` only until the first copy into it.
    pub base: Option<Arc<Base<T>>>,
    /// The index and the version of each item of the overlay, in ascending order.
    keys: Vec<(usize, Version)>,
    overlay: Vec<T>,
    /// It is kept here so that writing to a vector does not need `T: Clone`.
    pub unpack_into: fn(&mut CowVec<T>, &Self),
}

impl<T> Packed<T> {
    pub fn new(unpack_into: fn(&mut CowVec<T>, &Self)) -> Self {
        Self { len: 0, base: None, keys: Vec::new(), overlay: Vec::new(), unpack_into }
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        match self.keys.binary_search_by_key(&index, |key| key.0) {
            Ok(at) => Some(&self.overlay[at]),
            Err(_) => self.base.as_ref()?.items.get(index).filter(|_| index < self.len),
        }
    }

    pub fn overlay(&self) -> impl Iterator<Item = (usize, Version, &T)> {
        self.keys.iter().zip(&self.overlay).map(|(&(index, version), item)| (index, version, item))
    }
}

impl<T: Clone> Packed<T> {
    pub fn copy_from(&mut self, source: &Self) {
        (self.len, self.base) = (source.len, source.base.clone());
        self.set_overlay(source.keys.len(), source.overlay());
    }

    /// Replaces the overlay by `count` entries, in the memory that it has.
    pub fn set_overlay<'a>(
        &mut self,
        count: usize,
        entries: impl Iterator<Item = (usize, Version, &'a T)>,
    ) where
        T: 'a,
    {
        self.keys.truncate(count);
        self.keys.reserve(count - self.keys.len());
        self.overlay.truncate(count);
        self.overlay.reserve(count - self.overlay.len());
        for (at, (index, version, item)) in entries.enumerate() {
            if at == self.keys.len() {
                self.keys.push((index, version));
                self.overlay.push(item.clone());
            } else if self.keys[at] != (index, version) {
                self.keys[at] = (index, version);
                self.overlay[at].clone_from(item);
            }
        }
    }
}
