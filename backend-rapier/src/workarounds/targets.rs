//! Bodies at rest that are about to be hit.
//!
//! - **Rapier** wakes a body that is hit only after it has skipped the body's other contacts, so the
//!   body takes the hit with no ground under it.
//! - **The contract** has a hit end alike whether its target sleeps, rests or moves with its floor.
//! - **The adapter** wakes a target before the hit, and gives it the care that a moving body gets.

use physics_core::collide::predict_regions;
use physics_core::fallback::one_way::OneWayState;
use physics_core::fallback::prediction::{angular_bound, path_in_frame};
use physics_core::glam::Vec3;
use rapier3d::prelude::RigidBodyHandle;

use super::speculative::{ContactMode, set_contact_mode};
use crate::queries;
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;

/// Adds the resting bodies that a moving body is about to hit to `targets`.
pub fn find(scene: &Scene, handle: RigidBodyHandle, dt: f32, targets: &mut Vec<RigidBodyHandle>) {
    let (velocity, center) =
        (scene.bodies[handle].velocity, scene.world.bodies[handle].center_of_mass());
    let turn = if scene.is_dynamic(handle) { Vec3::ZERO } else { velocity.angular * dt };
    let translation = velocity.linear * dt;
    for &own in scene.world.bodies[handle].colliders() {
        let (placed, spec) = (scene.placed(own), &scene.colliders[own].spec);
        let arc =
            if turn == Vec3::ZERO { 0.0 } else { angular_bound(&placed, center, turn.length()) };
        let bounds = placed.bounds().swept(translation).grown(PREDICTION_DISTANCE + arc);
        queries::overlapping(scene, &bounds, &mut |other| {
            let handle = scene.collider_handles[other];
            let other = &scene.colliders[handle];
            if other.dynamic
                && is_at_rest(scene, other.body)
                && spec.filter.meets(other.spec.filter)
                && !scene.rules.ignores(spec, &other.spec)
            {
                let target = scene.placed(handle);
                let sides = [
                    (other.spec.one_way, target.pose.rotation),
                    (spec.one_way, placed.pose.rotation),
                ];
                let path = -path_in_frame(target.pose.position - center, -translation, turn);
                let regions =
                    predict_regions([&target, &placed], [&[]; 2], path, PREDICTION_DISTANCE);
                if OneWayState::Apart.next(sides, &regions) == OneWayState::Blocked {
                    targets.push(other.body);
                }
            }
        });
    }
}

/// Wakes a target. Returns whether it is now lively, which a body in a pile never is.
pub fn prepare(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) -> bool {
    if scene.world.bodies[handle].is_sleeping() {
        scene.world.wake_up(handle, true);
    }
    let is_free = scene.bodies[handle].piled_colliders == 0;
    if is_free {
        set_contact_mode(scene, handle, ContactMode::Hooked, dt);
    }
    is_free
}

/// An awake body in a pile is left out, as nothing would change for it.
fn is_at_rest(scene: &Scene, handle: RigidBodyHandle) -> bool {
    let body = &scene.bodies[handle];
    body.piled_colliders == 0 && !body.is_lively || scene.world.bodies[handle].is_sleeping()
}
