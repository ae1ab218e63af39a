//! A body's colliders, in the order in which they were added.

use std::ops::Deref;

use educe::Educe;
use smallvec::SmallVec;

use crate::ColliderId;

/// A removal closes its gap from the nearer end, so a long list empties quickly from either.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ColliderList {
    ids: SmallVec<[ColliderId; 1]>,
    /// How many at the front are unused.
    start: usize,
}

impl ColliderList {
    pub fn push(&mut self, id: ColliderId) {
        self.ids.push(id);
    }

    pub fn remove(&mut self, at: usize) {
        if 2 * at < self.len() {
            self.ids.copy_within(self.start..self.start + at, self.start + 1);
            self.start += 1;
        } else {
            self.ids.remove(self.start + at);
        }
        if 2 * self.start > self.ids.len() {
            self.ids.drain(..std::mem::take(&mut self.start));
        }
    }
}

impl Deref for ColliderList {
    type Target = [ColliderId];

    #[inline]
    fn deref(&self) -> &[ColliderId] {
        &self.ids[self.start..]
    }
}

impl<'a> IntoIterator for &'a ColliderList {
    type Item = &'a ColliderId;
    type IntoIter = std::slice::Iter<'a, ColliderId>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
