//! A map over pairs of colliders that also lists each collider's partners.

use educe::Educe;
use physics_core::{ColliderIndex, CowVec, DenseIndex, Pair};
use smallvec::SmallVec;

/// A collider's partners, sorted. A pair is in the lists of both, and its value in that of the lesser.
type Partners<T> = SmallVec<[(ColliderIndex, T); 5]>;

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PairMap<T> {
    /// A list for each collider. The lists keep their memory, so that a steady step allocates nothing.
    lists: CowVec<Partners<T>>,
    count: usize,
}

impl<T: Default> PairMap<T> {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn contains(&self, pair: Pair) -> bool {
        self.find(pair.second(), pair.first()).is_ok()
    }

    /// Returns the value that the pair had.
    pub fn insert(&mut self, pair: Pair, value: T) -> Option<T> {
        let (first, second) = (pair.first(), pair.second());
        self.lists.grow(second.slot() + 1, Partners::new);
        match self.find(first, second) {
            Ok(at) => {
                return Some(std::mem::replace(&mut self.lists[first.slot()][at].1, value));
            }
            Err(at) => self.lists[first.slot()].insert(at, (second, value)),
        }
        let (Ok(at) | Err(at)) = self.find(second, first);
        self.lists[second.slot()].insert(at, (first, T::default()));
        self.count += 1;
        None
    }

    /// Returns whether the pair was there.
    pub fn remove(&mut self, pair: Pair) -> bool {
        for [own, other] in [[pair.second(), pair.first()], [pair.first(), pair.second()]] {
            let Ok(at) = self.find(own, other) else { return false };
            self.lists[own.slot()].remove(at);
        }
        self.count -= 1;
        true
    }

    /// All the pairs, sorted.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        let colliders = (0..self.lists.len()).map(ColliderIndex::from_slot);
        let greater =
            |own| self.partners(own).filter(move |&it| it > own).map(move |it| Pair::new(own, it));
        colliders.flat_map(greater).take(self.count)
    }

    pub fn partners(&self, collider: ColliderIndex) -> impl Iterator<Item = ColliderIndex> {
        self.list(collider).iter().map(|&(partner, _)| partner)
    }

    /// The pairs of `collider`, in a list that outlives changes to the map.
    pub fn pairs_of(&self, collider: ColliderIndex) -> Vec<Pair> {
        self.partners(collider).map(|partner| Pair::new(collider, partner)).collect()
    }

    #[inline]
    pub fn prefetch(&self, collider: ColliderIndex) {
        self.lists.prefetch(collider.slot());
    }

    pub(super) fn lists(&self) -> &CowVec<Partners<T>> {
        &self.lists
    }

    fn list(&self, collider: ColliderIndex) -> &[(ColliderIndex, T)] {
        self.lists.get(collider.slot()).map_or(&[], |list| list)
    }

    fn find(&self, own: ColliderIndex, other: ColliderIndex) -> Result<usize, usize> {
        self.list(own).binary_search_by_key(&other, |&(partner, _)| partner)
    }
}
