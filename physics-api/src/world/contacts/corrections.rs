//! What a system has changed about the contacts of the last step, where it has taken the engine's
//! place.

use std::collections::BTreeMap;

use educe::Educe;
use glam::DVec3;
use physics_core::{ContactPoint, Pair, Reused};

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Corrections {
    /// A point at which a system has resolved a hit. The pair touches, whatever the engine says.
    /// Each comes with the place in the world that it is seen from.
    pub points: Reused<BTreeMap<Pair, (ContactPoint, DVec3)>>,
    /// The share of the engine's force that has remained.
    pub shares: Reused<BTreeMap<Pair, f32>>,
}

impl Corrections {
    pub fn apply(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        if let Some(share) = self.shares.get(&pair) {
            points.iter_mut().for_each(|point| point.force *= share);
        }
        points.extend(self.points.get(&pair).copied().map(|(mut point, own_origin)| {
            point.position += (own_origin - origin).as_vec3();
            point
        }));
    }
}
