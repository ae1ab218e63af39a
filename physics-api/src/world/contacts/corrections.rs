//! What a system has changed about the contacts of the last step, where it has taken the engine's
//! place.

use std::collections::BTreeMap;

use physics_core::{ContactPoint, Pair};

#[derive(Clone, Default)]
pub(super) struct Corrections {
    /// A point at which a system has resolved a hit. The pair touches, whatever the engine says.
    pub points: BTreeMap<Pair, ContactPoint>,
    /// The share of the engine's force that has remained.
    pub shares: BTreeMap<Pair, f32>,
}

impl Corrections {
    pub fn apply(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        if let Some(share) = self.shares.get(&pair) {
            points.iter_mut().for_each(|point| point.force *= share);
        }
        points.extend(self.points.get(&pair));
    }
}
