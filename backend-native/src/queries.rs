//! Finding the colliders near a box or a ray.

use physics_core::{Aabb, ColliderIndex, Sweep};

use crate::broad_phase::BroadPhase;

pub fn colliders_in(broad_phase: &BroadPhase, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
    for tree in broad_phase.trees() {
        tree.overlapping(bounds, &mut *visit);
    }
}

pub fn colliders_along(
    broad_phase: &BroadPhase,
    sweep: &Sweep,
    visit: &mut dyn FnMut(ColliderIndex) -> f32,
) {
    let mut reach = sweep.ray.max_distance;
    for tree in broad_phase.trees() {
        tree.along(&Sweep::new(sweep.ray.max_distance(reach), sweep.half_size), |collider| {
            reach = reach.min(visit(collider));
            reach
        });
    }
}
