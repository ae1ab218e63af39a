//! The colliders' proxies: fat AABBs in two dynamic AABB trees, for the broad phase and queries.
//!
//! A fat AABB is enlarged along the collider's predicted motion, so it seldom has to move.

use physics_core::{Aabb, BodyKind, ColliderIndex, Sweep, Tree};

use super::bodies::MotionBound;
use super::colliders::Collider;
use crate::tuning::{FAT_MARGINS, FAT_STEPS, MAX_SPIN_MARGIN};

#[derive(Clone, Default)]
pub struct Proxies {
    pub fixed: Tree,
    pub movable: Tree,
    /// The colliders that the broad phase must find new pairs for. Some may have been removed.
    pub move_buffer: Vec<ColliderIndex>,
}

impl Proxies {
    /// Gives `collider` a new fat AABB, if it needs one for its `next` motion.
    pub fn refit(&mut self, index: ColliderIndex, collider: &mut Collider, next: &MotionBound) {
        if let Some(fat_bounds) = new_fat_bounds(collider, next) {
            self.set(index, collider, fat_bounds);
        }
    }

    pub fn set(&mut self, index: ColliderIndex, collider: &mut Collider, fat_bounds: Aabb) {
        collider.fat_bounds = fat_bounds;
        let tree = self.tree_of(collider);
        match collider.proxy {
            Some(proxy) => tree.update(proxy, &fat_bounds),
            None => collider.proxy = Some(tree.insert(&fat_bounds, index)),
        }
        self.buffer_move(index, collider);
    }

    pub fn remove(&mut self, collider: &Collider) {
        if let Some(proxy) = collider.proxy {
            self.tree_of(collider).remove(proxy);
        }
    }

    pub fn buffer_move(&mut self, index: ColliderIndex, collider: &mut Collider) {
        if !std::mem::replace(&mut collider.in_move_buffer, true) {
            self.move_buffer.push(index);
        }
    }

    #[inline]
    pub fn overlapping(&self, bounds: &Aabb, mut visit: impl FnMut(ColliderIndex)) {
        for tree in [&self.fixed, &self.movable] {
            tree.overlapping(bounds, &mut visit);
        }
    }

    /// Visits the colliders along a ray or a box cast. `visit` returns how far to go on looking.
    pub fn along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        let mut limit = sweep.ray.max_distance;
        for tree in [&self.fixed, &self.movable] {
            tree.along(&Sweep::new(sweep.ray.max_distance(limit), sweep.half_size), |collider| {
                limit = limit.min(visit(collider));
                limit
            });
        }
    }

    fn tree_of(&mut self, collider: &Collider) -> &mut Tree {
        if collider.kind == BodyKind::Fixed { &mut self.fixed } else { &mut self.movable }
    }
}

/// A new fat AABB for `collider`, if its own does not contain its `next` motion or is far too large.
#[inline]
pub fn new_fat_bounds(collider: &Collider, next: &MotionBound) -> Option<Aabb> {
    let bounds =
        collider.placed().bounds().grown(0.5 * collider.margin + next.angular.min(MAX_SPIN_MARGIN));
    let room = FAT_MARGINS * collider.margin;
    let largest = bounds.grown(4.0 * room + 2.0 * FAT_STEPS * next.linear.abs().max_element());
    let fits = collider.fat_bounds.contains(&bounds.swept(next.linear))
        && largest.contains(&collider.fat_bounds);
    (collider.proxy.is_none() || !fits).then(|| bounds.swept(next.linear * FAT_STEPS).grown(room))
}
