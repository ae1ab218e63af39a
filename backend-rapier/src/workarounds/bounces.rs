//! The path of a fast body after it bounces off fixed or kinematic geometry.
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

/// One bounce in a step.
#[derive(Clone, Copy)]
struct Bounce {
    /// Towards the body.
    normal: Vec3,
    surface_velocity: Vec3,
    /// The least separation before the step, and after it.
    separations: [f32; 2],
}

/// Runs after Rapier's step, while the body's record still has the velocity from before it.
pub fn leave_surface(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let record = &scene.bodies[handle];
    let is_free = record.contact_mode == ContactMode::Speculative
        && record.joints.is_empty()
        && record.spec.locked_axes.is_empty();
    let Some(Bounce { normal, surface_velocity, separations: [before, after] }) =
        is_free.then(|| only_bounce(scene, handle)).flatten()
    else {
        return;
    };
    let body = &scene.world.bodies[handle];
    let pull = -free_acceleration(body, scene.world.gravity).dot(normal);
    let approach = (surface_velocity - record.velocity.linear).dot(normal);
    let since = dt - 2.0 * before.max(0.0) / (approach + impact_speed(approach, pull, before));
    let velocity = body.linvel();
    let speed = (velocity - surface_velocity).dot(normal);
    let lift = (speed - 0.5 * pull * since) * since - after.max(0.0);
    if approach > 0.0 && since > 0.0 && lift > 0.0 {
        if surface_velocity == Vec3::ZERO {
            // The path is bent at the impact, and each leg must stay clear of fixed geometry.
            let drift = velocity.reject_from_normalized(normal) * since;
            bodies::shift(scene, handle, -drift);
            containment::against_still(scene, handle);
            bodies::shift(scene, handle, drift);
        }
        let slowed = impact_speed(speed, -pull, lift);
        scene.world.bodies[handle].set_linvel(velocity + normal * (slowed - speed), false);
        bodies::shift(scene, handle, normal * lift);
    }
}

/// The bounce of a body, if nothing else pushed it and the other body is not dynamic.
fn only_bounce(scene: &Scene, handle: RigidBodyHandle) -> Option<Bounce> {
    let mut found: Option<Bounce> = None;
    for pair in scene.pairs_of(handle) {
        for (manifold, point) in solved_points(pair).filter(|(_, it)| it.data.impulse > 0.0) {
            let [first, second] =
                [pair.collider1, pair.collider2].map(|it| scene.colliders[it].body);
            let (other, sign) = if second == handle { (first, 1.0) } else { (second, -1.0) };
            let [one, two] = witness_points(scene, pair, manifold, point);
            let (normal, after) =
                (manifold.data.normal * sign, (two - one).dot(manifold.data.normal));
            let surface_velocity = scene.world.bodies[other].velocity_at_point(one);
            let bounce = found.get_or_insert(Bounce {
                normal,
                surface_velocity,
                separations: [f32::MAX; 2],
            });
            (!scene.is_dynamic(other)
                && manifold.data.restitution > 0.0
                && bounce.normal.dot(normal) > SAME_NORMAL)
                .then_some(())?;
            let [before, least] = bounce.separations;
            bounce.separations = [before.min(point.dist), least.min(after)];
        }
    }
    found
}
