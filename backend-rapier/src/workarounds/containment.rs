//! Bodies that are pressed or flung through the level.
//!
//! - **Rapier** lets a load press a body through a mesh or a thin wall.
//! - **The contract** keeps it on its own side of fixed and kinematic geometry.
//! - **The adapter** casts each collider's inner sphere along its path after the step.

use physics_core::fallback::ccd::{BodySweep, Obstacle, contain, needs_containing, undo_fall};
use physics_core::glam::Vec3;
use physics_core::{Aabb, Pose};
use rapier3d::prelude::RigidBodyHandle;
use smallvec::SmallVec;

use super::speculative::free_acceleration;
use crate::bodies;
use crate::scene::Scene;

/// Keeps a dynamic body on its own side of all that stands still, once it has moved far enough to matter.
pub fn against_still(scene: &mut Scene, handle: RigidBodyHandle) {
    let (record, now) = (&scene.bodies[handle], scene.pose(handle));
    let start = record.checked_pose;
    if needs_containing(&record.spec, record.half_thickness, &start.into(), &now.into()) {
        move_back(scene, handle, start, None);
    }
}

/// The same for moving kinematic bodies, whose pieces must be where the step has taken them.
pub fn against_moving(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let start = scene.bodies[handle].checked_pose;
    let nearby = moving_nearby(scene, handle, start);
    for &obstacle in &nearby {
        let (center, rotation) =
            (scene.world.bodies[obstacle].center_of_mass(), scene.pose(obstacle).rotation);
        let velocity = scene.velocity(obstacle);
        let sweep = BodySweep::steady(center - velocity.linear * dt, rotation, velocity, dt);
        move_back(scene, handle, sweep.advance(&start, 1.0), Some(obstacle));
    }
    // Near what moves, the next path must start where this one ends.
    if !nearby.is_empty() {
        move_back(scene, handle, start, None);
    }
}

/// The moving kinematic bodies that came to a body, or that lie on its path from `start`.
fn moving_nearby(
    scene: &Scene,
    handle: RigidBodyHandle,
    start: Pose,
) -> SmallVec<[RigidBodyHandle; 4]> {
    let (spec, mut found) = (&scene.bodies[handle].spec, SmallVec::new());
    let mut add = |collider| {
        let body = scene.colliders[collider].body;
        if scene.is_moving_kinematic(body) && !found.contains(&body) {
            found.push(body);
        }
    };
    for pair in scene.pairs_of(handle).filter(|pair| scene.is_live(pair)) {
        [pair.collider1, pair.collider2].into_iter().for_each(&mut add);
    }
    let centers = [start, scene.pose(handle)].map(|pose| pose.transform_point(spec.mass.center));
    let path = Aabb::of(centers).grown(spec.bounding_radius);
    scene.pieces.read().overlapping(&path, |index| add(scene.collider_handles[index]));
    found.sort_unstable_by_key(|&body| scene.bodies[body].slot);
    found
}

/// Checks the path from `start` against one `moving` body, or else against all that stands still.
/// The latter comes last, and marks the pose as checked.
fn move_back(
    scene: &mut Scene,
    handle: RigidBodyHandle,
    start: Pose,
    moving: Option<RigidBodyHandle>,
) {
    let (pieces, now, mut setback) = (scene.pieces.read(), scene.pose(handle), Vec3::ZERO);
    for &own in scene.world.bodies[handle].colliders() {
        let spec = &scene.colliders[own].spec;
        let end = Pose { position: now.position + setback, ..now };
        setback += contain((&scene.bodies[handle].spec, spec), [start, end], |bounds, visit| {
            pieces.overlapping(bounds, |index| {
                let other = scene.collider_handles[index];
                let record = &scene.colliders[other];
                if moving.map_or_else(|| scene.is_still(record.body), |it| it == record.body)
                    && scene.is_solid([own, other])
                {
                    let bounces = scene.rules.bounces(spec, &record.spec);
                    visit(Obstacle { placed: scene.placed(other), bounces });
                }
            });
        });
    }
    drop(pieces);
    if setback != Vec3::ZERO {
        let frame = moving.map_or(Vec3::ZERO, |it| scene.velocity(it).linear);
        let body = &mut scene.world.bodies[handle];
        let acceleration = free_acceleration(body, scene.world.gravity);
        body.set_linvel(undo_fall([body.linvel(), frame], acceleration, -setback), false);
        bodies::shift(scene, handle, setback);
    }
    if moving.is_none() {
        scene.bodies[handle].checked_pose = scene.pose(handle);
    }
}
