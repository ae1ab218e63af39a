//! The path of a fast body after it bounces off fixed geometry.
//!
//! - **Rapier** stops a body at the surface, and applies restitution at the end of the step. Until
//!   then the body slides, by metres if it is a bullet.
//! - **The contract** has a body leave a surface where it hits it.
//! - **The adapter** moves the body off the surface, as far as it would have flown since the impact.

use physics_core::contact::impact_speed;
use physics_core::glam::Vec3;
use rapier3d::prelude::RigidBodyHandle;

use super::containment;
use super::speculative::{ContactMode, free_acceleration};
use crate::bodies;
use crate::contacts::{solved_points, witness_points};
use crate::scene::Scene;
use crate::tuning::SAME_NORMAL;

/// Runs after Rapier's step, while the body's record still has the velocity from before it.
pub fn leave_surface(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let record = &scene.bodies[handle];
    let is_free = record.contact_mode == ContactMode::Speculative
        && record.joints.is_empty()
        && record.spec.locked_axes.is_empty();
    let Some((normal, [before, after])) = is_free.then(|| only_bounce(scene, handle)).flatten()
    else {
        return;
    };
    let body = &scene.world.bodies[handle];
    let pull = -free_acceleration(body, scene.world.gravity).dot(normal);
    let (approach, velocity) = (-record.velocity.linear.dot(normal), body.linvel());
    let since = dt - 2.0 * before.max(0.0) / (approach + impact_speed(approach, pull, before));
    let speed = velocity.dot(normal);
    let lift = (speed - 0.5 * pull * since) * since - after.max(0.0);
    if approach > 0.0 && since > 0.0 && lift > 0.0 {
        // The path is bent at the impact, and each leg must stay clear of fixed geometry.
        let drift = velocity.reject_from_normalized(normal) * since;
        bodies::shift(scene, handle, -drift);
        containment::against_still(scene, handle);
        let slowed = impact_speed(speed, -pull, lift);
        scene.world.bodies[handle].set_linvel(velocity + normal * (slowed - speed), false);
        bodies::shift(scene, handle, drift + normal * lift);
    }
}

/// The normal towards the body, and the least separation before and after the step, if all that
/// pushed it is one bounce off something that stands still.
fn only_bounce(scene: &Scene, handle: RigidBodyHandle) -> Option<(Vec3, [f32; 2])> {
    let mut found: Option<(Vec3, [f32; 2])> = None;
    for pair in scene.pairs_of(handle) {
        for (manifold, point) in solved_points(pair).filter(|(_, it)| it.data.impulse > 0.0) {
            let [first, second] =
                [pair.collider1, pair.collider2].map(|it| scene.colliders[it].body);
            let (other, sign) = if second == handle { (first, 1.0) } else { (second, -1.0) };
            let [one, two] = witness_points(scene, pair, manifold, point);
            let (normal, after) =
                (manifold.data.normal * sign, (two - one).dot(manifold.data.normal));
            let (known, least) = found.unwrap_or((normal, [f32::MAX; 2]));
            (scene.is_still(other)
                && manifold.data.restitution > 0.0
                && known.dot(normal) > SAME_NORMAL)
                .then_some(())?;
            found = Some((known, [least[0].min(point.dist), least[1].min(after)]));
        }
    }
    found
}
