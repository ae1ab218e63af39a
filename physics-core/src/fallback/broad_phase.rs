//! The AABB trees of a broad phase, which also serve queries.

use educe::Educe;

use crate::{Aabb, ColliderIndex, Sweep, Tree};

/// Two trees, so that colliders that never collide with each other are not searched for pairs.
#[derive(Debug, Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trees {
    /// The colliders of fixed bodies. A backend may keep those of kinematic bodies here too.
    pub fixed: Tree,
    /// All other colliders.
    pub movable: Tree,
}

impl Trees {
    /// One of the two trees.
    #[inline]
    pub fn get_mut(&mut self, movable: bool) -> &mut Tree {
        if movable { &mut self.movable } else { &mut self.fixed }
    }

    /// As [`Tree::overlapping`], for both trees.
    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(ColliderIndex)) {
        self.fixed.overlapping(bounds, &mut visit);
        self.movable.overlapping(bounds, visit);
    }

    /// As [`Tree::along`], for both trees.
    #[inline]
    pub fn along(&self, sweep: &Sweep, mut visit: impl FnMut(ColliderIndex) -> f32) {
        let mut rest = *sweep;
        self.fixed.along(sweep, |collider| {
            rest.ray.max_distance = rest.ray.max_distance.min(visit(collider));
            rest.ray.max_distance
        });
        self.movable.along(&rest, visit);
    }
}
