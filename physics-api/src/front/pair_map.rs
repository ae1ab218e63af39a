//! A map over pairs of colliders that also lists each collider's partners.

use std::collections::BTreeMap;

use physics_core::{ColliderIndex, Pair};

/// Each pair is a key both ways round; its value is under the lesser index.
#[derive(Clone, Default)]
pub struct PairMap<T>(BTreeMap<[ColliderIndex; 2], T>);

impl<T: Default> PairMap<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, pair: Pair) -> bool {
        self.0.contains_key(&[pair.first(), pair.second()])
    }

    /// Returns the value that the pair had.
    pub fn insert(&mut self, pair: Pair, value: T) -> Option<T> {
        self.0.insert([pair.second(), pair.first()], T::default());
        self.0.insert([pair.first(), pair.second()], value)
    }

    /// Returns whether the pair was there.
    pub fn remove(&mut self, pair: Pair) -> bool {
        self.0.remove(&[pair.second(), pair.first()]).is_some()
            && self.0.remove(&[pair.first(), pair.second()]).is_some()
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.0.keys().filter(|[one, other]| one < other).map(|&[one, other]| Pair::new(one, other))
    }

    pub fn partners(&self, collider: ColliderIndex) -> impl Iterator<Item = ColliderIndex> {
        let keys = [collider, ColliderIndex(0)]..=[collider, ColliderIndex(u32::MAX)];
        self.0.range(keys).map(|(&[_, partner], _)| partner)
    }

    /// The pairs of `collider`, in a list that outlives changes to the map.
    pub fn pairs_of(&self, collider: ColliderIndex) -> Vec<Pair> {
        self.partners(collider).map(|partner| Pair::new(collider, partner)).collect()
    }
}
