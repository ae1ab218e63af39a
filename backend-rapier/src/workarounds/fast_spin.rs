//! Balls and wheels that spin fast.
//!
//! - **Rapier** fixes each contact point to its body through a step. On a ball that rolls fast the
//!   point turns away from the ground, so the ball sinks in and loses speed.
//! - **The contract** caps no spin, and has a ball roll on.
//! - **The adapter** hides the spin of a uniform round body, which is the same however it is turned,
//!   and gives it a moving surface like a conveyor's. After the step it restores spin and rotation.

use physics_core::glam::{Mat3, Vec3};
use physics_core::{BodySpec, Geometry, Pose, math};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use super::speculative::ContactMode;
use crate::contacts::solved_points;
use crate::convert::{from_pose, to_pose};
use crate::scene::Scene;
use crate::tuning::{MAX_VISIBLE_TURN, MAX_WOBBLE, SYMMETRY_TOLERANCE};

/// Hides a body's spin if it needs that, and then returns its collider.
pub fn hide(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) -> Option<ColliderHandle> {
    let record = &scene.bodies[handle];
    let spin = record.velocity.angular;
    let is_fast =
        record.contact_mode > ContactMode::Reused && spin.length() * dt > MAX_VISIBLE_TURN;
    let round = is_fast.then(|| uniform_round(scene, handle))??;
    let hidden = match axle(scene, round) {
        None => spin,
        Some(axle) if rolls_flat(scene, round, axle, spin) => {
            unlocked(&record.spec, spin.project_onto_normalized(axle))
        }
        Some(_) => return None,
    };
    let body = &mut scene.world.bodies[handle];
    body.set_angvel(spin - hidden, false);
    body.wake_up(true);
    scene.colliders[round].hidden_spin = hidden;
    Some(round)
}

pub fn restore(scene: &mut Scene, round: ColliderHandle, dt: f32) {
    let hidden = std::mem::take(&mut scene.colliders[round].hidden_spin);
    let (handle, axle) = (scene.colliders[round].body, axle(scene, round));
    let spin = axle.map_or(hidden, |axle| axle * hidden.length().copysign(hidden.dot(axle)));
    let (spec, body) = (&scene.bodies[handle].spec, &mut scene.world.bodies[handle]);
    let (spin, pose) = (unlocked(spec, spin), from_pose(body.position()));
    let rotation = math::normalize(math::multiply(math::rotation(spin * dt), pose.rotation));
    let offset =
        math::rotate(pose.rotation, spec.mass.center) - math::rotate(rotation, spec.mass.center);
    body.set_position(to_pose(&Pose::new(pose.position + offset, rotation)), false);
    body.set_angvel(body.angvel() + spin * libm::expf(-spec.angular_damping * dt), false);
}

/// The collider of a dynamic body that is one round shape about its centre of mass, with an inertia
/// that is as symmetric, and no joint.
fn uniform_round(scene: &Scene, handle: RigidBodyHandle) -> Option<ColliderHandle> {
    let &[round] = scene.world.bodies[handle].colliders() else { return None };
    let (collider, mass) = (&scene.colliders[round], &scene.bodies[handle].spec.mass);
    let is_symmetric = || {
        let axes = Mat3::from_quat(collider.spec.pose.rotation);
        let inertia = axes.transpose() * mass.inertia() * axes;
        let across = inertia.x_axis.x;
        let along = if axle(scene, round).is_some() { inertia.y_axis.y } else { across };
        let symmetric = Mat3::from_diagonal(Vec3::new(across, along, across));
        inertia.abs_diff_eq(symmetric, SYMMETRY_TOLERANCE * across)
    };
    let is_uniform = collider.dynamic
        && collider.spec.pose.position.distance(mass.center)
            < SYMMETRY_TOLERANCE * collider.radii().1
        && is_symmetric()
        && scene.world.impulse_joints.attached_joints(handle).next().is_none();
    is_uniform.then_some(round)
}

/// The axis of a round collider in the world, unless it is a ball.
fn axle(scene: &Scene, round: ColliderHandle) -> Option<Vec3> {
    let is_ball = matches!(scene.colliders[round].spec.shape.geometry(), Geometry::Sphere { .. });
    (!is_ball).then(|| math::rotate(scene.placed(round).pose.rotation, Vec3::Y))
}

/// Whether a wheel lies on its side, or flies without wobbling. Otherwise Rapier needs its spin:
/// a leaning coin stays up as a gyroscope does, and on an end a moving surface brakes nothing.
fn rolls_flat(scene: &Scene, wheel: ColliderHandle, axle: Vec3, spin: Vec3) -> bool {
    if scene.colliders[wheel].touching == 0 {
        return spin.cross(axle).length() < MAX_WOBBLE * spin.length();
    }
    let mut points = scene.world.narrow_phase.contact_pairs_with(wheel).flat_map(solved_points);
    points.all(|(manifold, _)| manifold.data.normal.dot(axle).abs() < MAX_WOBBLE)
}

/// Rounding tilts an axle off the one axis that locks leave it, and Rapier would keep that spin.
fn unlocked(spec: &BodySpec, spin: Vec3) -> Vec3 {
    Vec3::select(spec.locked_axes.rotation(), Vec3::ZERO, spin)
}
