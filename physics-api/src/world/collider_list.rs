//! A body's colliders, in the order in which they were added.

use std::ops::Deref;
use std::sync::OnceLock;

use educe::Educe;
use smallvec::SmallVec;

use crate::ColliderId;

/// A removal takes constant time. One from the middle leaves a gap, and all gaps are closed at once
/// when the list is next read.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "save", serde(from = "Vec<ColliderId>", into = "Vec<ColliderId>"))]
pub(crate) struct ColliderList {
    ids: SmallVec<[ColliderId; 1]>,
    /// How many at the front are unused.
    start: usize,
    gaps: Option<Box<Gaps>>,
}

#[derive(Clone, Default)]
struct Gaps {
    removed: Vec<ColliderId>,
    /// The list without those, once it has been read.
    closed: OnceLock<Vec<ColliderId>>,
}

impl ColliderList {
    #[inline]
    pub fn push(&mut self, id: ColliderId) {
        self.adopt_closed();
        self.ids.push(id);
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.adopt_closed();
        if self.ids.last() == Some(&id) {
            self.ids.pop();
        } else if self.ids[self.start] == id {
            self.start += 1;
        } else {
            self.gaps.get_or_insert_default().removed.push(id);
        }
        let unused = self.start + self.gaps.as_ref().map_or(0, |gaps| gaps.removed.len());
        if 2 * unused > self.ids.len() {
            *self = self.to_vec().into();
        }
    }

    #[inline]
    fn adopt_closed(&mut self) {
        if let Some(closed) = self.gaps.as_mut().and_then(|gaps| gaps.closed.take()) {
            *self = closed.into();
        }
    }

    #[cold]
    fn closed<'a>(&self, gaps: &'a Gaps) -> &'a [ColliderId] {
        gaps.closed.get_or_init(|| {
            let (mut kept, mut removed) = (self.ids[self.start..].to_vec(), gaps.removed.clone());
            removed.sort_unstable();
            kept.retain(|id| removed.binary_search(id).is_err());
            kept
        })
    }
}

impl From<Vec<ColliderId>> for ColliderList {
    fn from(ids: Vec<ColliderId>) -> Self {
        Self { ids: ids.into(), start: 0, gaps: None }
    }
}

impl From<ColliderList> for Vec<ColliderId> {
    fn from(list: ColliderList) -> Self {
        list.to_vec()
    }
}

impl Deref for ColliderList {
    type Target = [ColliderId];

    #[inline]
    fn deref(&self) -> &[ColliderId] {
        self.gaps.as_ref().map_or(&self.ids[self.start..], |gaps| self.closed(gaps))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{Handle, RawHandle};

    #[test]
    fn the_order_holds_whenever_it_is_read() {
        for (seed, reads) in (0..300).zip([0.0, 0.1, 1.0].into_iter().cycle()) {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut list, mut model) = (ColliderList::default(), Vec::new());
            for slot in 0..200 {
                if model.is_empty() || rng.u32(..200) > slot {
                    model.push(ColliderId::from_raw(RawHandle::from([slot, 0])));
                    list.push(model[model.len() - 1]);
                } else {
                    list.remove(model.remove(rng.usize(..model.len())));
                }
                assert!(rng.f32() >= reads || *list == *model, "seed {seed}");
            }
            assert_eq!(*list, *model, "seed {seed}");
        }
    }
}
