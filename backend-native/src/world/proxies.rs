//! The colliders' proxies: fat AABBs in two dynamic AABB trees, for the broad phase and queries.
//!
//! A fat AABB is enlarged along the collider's predicted motion, so it seldom has to move.

use educe::Educe;
use physics_core::fallback::{broad_phase::Trees, prediction::PredictedMotion};
use physics_core::{Aabb, BodyKind, ColliderIndex};

use super::colliders::Collider;
use crate::tuning::{FAT_MARGINS, FAT_STEPS, MAX_SPIN_MARGIN};

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proxies {
    pub trees: Trees,
    /// The colliders that the broad phase must find new pairs for. Some may have been removed.
    pub move_buffer: Vec<ColliderIndex>,
}

impl Proxies {
    /// Gives `collider` a new fat AABB, if it needs one for its `next` motion.
    pub fn refit(&mut self, index: ColliderIndex, collider: &mut Collider, next: &PredictedMotion) {
        if let Some(fat_bounds) = new_fat_bounds(collider, next) {
            self.set(index, collider, fat_bounds);
        }
    }

    pub fn set(&mut self, index: ColliderIndex, collider: &mut Collider, fat_bounds: Aabb) {
        collider.fat_bounds = fat_bounds;
        let tree = self.trees.get_mut(collider.kind != BodyKind::Fixed);
        match collider.proxy {
            Some(proxy) => tree.update(proxy, &fat_bounds),
            None => collider.proxy = Some(tree.insert(&fat_bounds, index)),
        }
        self.buffer_move(index, collider);
    }

    pub fn remove(&mut self, collider: &Collider) {
        if let Some(proxy) = collider.proxy {
            self.trees.get_mut(collider.kind != BodyKind::Fixed).remove(proxy);
        }
    }

    pub fn buffer_move(&mut self, index: ColliderIndex, collider: &mut Collider) {
        if !std::mem::replace(&mut collider.in_move_buffer, true) {
            self.move_buffer.push(index);
        }
    }
}

/// The fat AABB of a collider that stands still.
#[inline]
pub fn resting_bounds(collider: &Collider) -> Aabb {
    let bounds = collider.spec.shape.bounds(&collider.pose.centered());
    bounds
        .grown(0.5 * collider.margin)
        .grown(FAT_MARGINS * collider.margin)
        .at(collider.pose.position)
}

/// A new fat AABB for `collider`, if its own does not contain its `next` motion or is far too large.
#[inline]
pub fn new_fat_bounds(collider: &Collider, next: &PredictedMotion) -> Option<Aabb> {
    // CCD follows the turn of a dynamic body. That of a kinematic one must be predicted in full.
    let most = if collider.kind == BodyKind::Kinematic { f32::MAX } else { MAX_SPIN_MARGIN };
    let bounds = collider.spec.shape.bounds(&collider.pose.centered());
    let bounds = bounds.grown(0.5 * collider.margin + next.angular_bound.min(most));
    let (room, origin) = (FAT_MARGINS * collider.margin, collider.pose.position);
    let largest = bounds.grown(4.0 * room + 2.0 * FAT_STEPS * next.translation.abs().max_element());
    let fits = collider.fat_bounds.contains(&bounds.swept(next.translation).at(origin))
        && largest.at(origin).contains(&collider.fat_bounds);
    (collider.proxy.is_none() || !fits)
        .then(|| bounds.swept(next.translation * FAT_STEPS).grown(room).at(origin))
}
