//! Bodies.

use physics_core::fallback::reactions::{MAX_DAMPING_EXPONENT, MomentumRecord};
use physics_core::fallback::substeps::SubstepRequest;
use physics_core::glam::{DVec3, Quat, Vec3};
use physics_core::{BodyIndex, BodyKind, BodySpec, DBodyState, DPose, JointIndex, Pose, Velocity};
use rapier3d::prelude::{RigidBodyBuilder, RigidBodyHandle, RigidBodyType, RigidBodyVelocity};
use smallvec::SmallVec;

use crate::convert::{to_locked_axes, to_pose};
use crate::scene::Scene;
use crate::tuning::{ALLOWED_PENETRATION, KINEMATIC_TOLERANCE};
use crate::workarounds::speculative::ContactMode;
use crate::workarounds::{locked_axes, sleep};
use crate::{colliders, joints, queries};

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Body {
    pub spec: BodySpec,
    /// Its index in the front end.
    pub slot: u32,
    /// Where its origin is in the world, between steps.
    pub position: DVec3,
    /// Between steps, and during one at its start.
    pub rotation: Quat,
    /// Its rotation when the game last placed or changed it, which its locked axes keep.
    pub placed_rotation: Quat,
    /// Where it was last known to have passed through nothing fixed.
    pub checked_pose: Pose,
    /// No collider of it is thinner.
    pub half_thickness: f32,
    pub velocity: Velocity,
    /// Its velocity at the start of the last step.
    pub previous_velocity: Velocity,
    /// The number and length of the last step in which it was awake.
    pub last_step: u64,
    pub last_dt: f32,
    /// The step length for which its damping and its time to sleep are set.
    configured_dt: f32,
    pub contact_mode: ContactMode,
    /// Whether its own motion needs the contact hook in this step.
    pub is_lively: bool,
    /// Whether it was lively in the last step, or was about to be hit.
    pub was_lively: bool,
    /// Whether it began to touch something in the last step.
    pub has_new_contact: bool,
    /// How many of its colliders lie in a [pile](crate::tuning::PILE_CONTACTS).
    pub piled_colliders: u32,
    /// Whether it has the extra iterations for [seams](crate::workarounds::seams).
    pub is_on_seams: bool,
    /// Whether its colliders' bounds were swept along a velocity that it no longer has.
    pub has_stale_bounds: bool,
    /// Its joints, if it is dynamic.
    pub joints: SmallVec<[JointIndex; 4]>,
    /// Whether any of them must be rebuilt for each step.
    pub has_per_step_joints: bool,
    pub substeps: Substeps,
    /// The [energy](crate::workarounds::energy) that its island has gained from nowhere, in J.
    pub surplus: f32,
    /// Of its last step, if it has joints, and they and its colliders are still those of that step.
    pub momentum: Option<MomentumRecord>,
}

/// What a jointed body's island last requested and got.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Substeps {
    pub request: SubstepRequest,
    pub count: usize,
    /// The number of the step that they are for.
    pub step: u64,
}

pub fn insert(scene: &mut Scene, index: BodyIndex, spec: &BodySpec, exact: &DBodyState) {
    let state = exact.seen_from(scene.origin);
    let body = RigidBodyBuilder::new(body_type(spec.kind, &state.velocity))
        .pose(to_pose(&state.pose))
        .linvel(state.velocity.linear)
        .angvel(state.velocity.angular)
        // Otherwise it turns by at most 45° in a step.
        .allow_fast_rotation(true);
    let handle = scene.world.insert_body(body);
    let mut record =
        Body { spec: *spec, slot: index.0, rotation: state.pose.rotation, ..Body::default() };
    (record.velocity, record.previous_velocity) = (state.velocity, state.velocity);
    (record.checked_pose, record.half_thickness) = (state.pose, f32::MAX);
    record.position = exact.pose.position;
    scene.body_handles.insert(index, handle);
    scene.bodies.insert(handle, record);
    update(scene, index, spec);
    if spec.kind != BodyKind::Fixed {
        scene.awake.push(handle);
    }
}

pub fn update(scene: &mut Scene, index: BodyIndex, spec: &BodySpec) {
    let handle = scene.body_handles[index];
    let (record, body) = (&mut scene.bodies[handle], &mut scene.world.bodies[handle]);
    let has_new_locks = record.spec.locked_axes != spec.locked_axes;
    (record.spec, record.configured_dt, record.placed_rotation) = (*spec, 0.0, *body.rotation());
    scene.mass_changed.push(handle);
    body.set_additional_mass_properties(
        locked_axes::mass_properties(spec, *body.rotation()),
        false,
    );
    if spec.kind == BodyKind::Dynamic {
        body.set_gravity_scale(spec.gravity_scale, false);
        body.set_locked_axes(to_locked_axes(locked_axes::hard_locks(spec)), false);
        body.enable_gyroscopic_forces(false);
        sleep::set_thresholds(body, spec, scene.settings.sleeping);
    }
    if has_new_locks {
        colliders::update_hooks(scene, handle);
    }
}

pub fn remove(scene: &mut Scene, index: BodyIndex) {
    let handle = scene.body_handles.remove(index);
    scene.bodies.remove(handle);
    if scene.world.impulse_joints.attached_joints(handle).next().is_some() {
        scene.joint_edits.removed_bodies.push(handle);
    } else {
        scene.world.remove_body(handle);
    }
}

pub fn set_pose(scene: &mut Scene, index: BodyIndex, exact: DPose) {
    let (handle, pose) = (scene.body_handles[index], exact.seen_from(scene.origin));
    scene.bodies[handle].position = exact.position;
    let leap = leap(&scene.bodies[handle].spec, &scene.pose(handle), &pose);
    // Setting the pose for mere rounding would wake every body whose bounds it comes near.
    if leap < KINEMATIC_TOLERANCE {
        return;
    }
    place(scene, handle, pose);
    let (record, body) = (&mut scene.bodies[handle], &mut scene.world.bodies[handle]);
    if locked_axes::has_world_inertia(&record.spec) {
        let mass = locked_axes::mass_properties(&record.spec, pose.rotation);
        body.set_additional_mass_properties(mass, false);
        scene.mass_changed.push(handle);
    }
    (record.rotation, record.placed_rotation) = (pose.rotation, pose.rotation);
    record.checked_pose = pose;
    if record.spec.kind == BodyKind::Dynamic {
        scene.teleported.extend(body.colliders());
    }
    // Rounding adds up on a moving anchor. Its joints would go soft again and again.
    if leap > ALLOWED_PENETRATION {
        joints::mark_torn(scene, handle);
    }
}

/// Puts a body at `pose`, which is seen from Rapier's origin.
pub fn place(scene: &mut Scene, handle: RigidBodyHandle, pose: Pose) {
    let body = &mut scene.world.bodies[handle];
    body.set_position(to_pose(&pose), false);
    if scene.bodies[handle].spec.kind != BodyKind::Dynamic {
        // Rapier reuses contacts after a small move, with a fixed side's points where they were.
        for &collider in body.colliders() {
            let collider = &mut scene.world.colliders[collider];
            collider.set_position_wrt_parent(
                collider.position_wrt_parent().copied().unwrap_or_default(),
            );
            // Only with this flag do the others survive a save: see `workarounds::saving`.
            collider.set_shape(collider.shared_shape().clone());
        }
        scene.move_pieces(handle);
    }
    queries::update_bounds(scene, handle, Vec3::ZERO);
}

/// Moves a body after Rapier's step, as a part of that step. It keeps to its locked axes.
pub fn shift(scene: &mut Scene, handle: RigidBodyHandle, by: Vec3) {
    let body = &mut scene.world.bodies[handle];
    body.set_translation(body.translation() + scene.bodies[handle].spec.unlocked(by), false);
    scene.bodies[handle].has_stale_bounds = true;
    queries::update_bounds(scene, handle, Vec3::ZERO);
}

pub fn set_velocity(scene: &mut Scene, index: BodyIndex, velocity: Velocity) {
    let handle = scene.body_handles[index];
    let record = &mut scene.bodies[handle];
    // Any change to a body makes Rapier rebuild its solver's tables.
    if record.velocity == velocity {
        return;
    }
    let was_turning = record.velocity.angular != Vec3::ZERO;
    (record.velocity, record.has_stale_bounds) = (velocity, true);
    let body = &mut scene.world.bodies[handle];
    let body_type = body_type(record.spec.kind, &velocity);
    if body.body_type() != body_type {
        body.set_body_type(body_type, true);
        record.previous_velocity = Velocity::ZERO;
        scene.awake.push(handle);
    }
    body.set_vels(RigidBodyVelocity::new(velocity.linear, velocity.angular), false);
    if record.spec.kind == BodyKind::Kinematic && was_turning != (velocity.angular != Vec3::ZERO) {
        colliders::update_hooks(scene, handle);
    }
}

/// Sets what depends on the length of the step: damping, and the time to fall asleep.
pub fn set_step_length(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    let Body { spec, configured_dt, .. } = &mut scene.bodies[handle];
    if std::mem::replace(configured_dt, dt) == dt || spec.kind != BodyKind::Dynamic {
        return;
    }
    // Rapier scales velocity by `1 / (1 + c′ dt)`, which is `exp(−c dt)` for this `c′`.
    let [linear, angular] = [spec.linear_damping, spec.angular_damping]
        .map(|damping| libm::expm1f((damping * dt).min(MAX_DAMPING_EXPONENT)) / dt);
    let (body, time) = (&scene.world.bodies[handle], sleep::time_to_sleep(dt));
    let old = (body.linear_damping(), body.angular_damping(), body.activation().time_until_sleep);
    if old != (linear, angular, time) {
        let body = &mut scene.world.bodies[handle];
        body.set_linear_damping(linear);
        body.set_angular_damping(angular);
        body.activation_mut().time_until_sleep = time;
    }
}

/// Gives a body's island extra `substeps`, and extra solver `iterations` in each.
pub fn set_extra_work(
    scene: &mut Scene,
    handle: RigidBodyHandle,
    substeps: usize,
    iterations: usize,
) {
    let body = &scene.world.bodies[handle];
    let old = (body.additional_solver_iterations(), body.additional_pgs_iterations());
    if old != (substeps, iterations) {
        let body = &mut scene.world.bodies[handle];
        body.set_additional_solver_iterations(substeps);
        body.set_additional_pgs_iterations(iterations);
    }
}

/// A kinematic body that stands still is fixed to Rapier, which would otherwise join all that
/// rests on it into one island.
fn body_type(kind: BodyKind, velocity: &Velocity) -> RigidBodyType {
    match kind {
        BodyKind::Dynamic => RigidBodyType::Dynamic,
        BodyKind::Kinematic if *velocity != Velocity::ZERO => RigidBodyType::KinematicVelocityBased,
        _ => RigidBodyType::Fixed,
    }
}

/// How far any point of a kinematic body is from `target`. Any move of another body is a teleport.
fn leap(spec: &BodySpec, pose: &Pose, target: &Pose) -> f32 {
    if spec.kind != BodyKind::Kinematic {
        return f32::MAX;
    }
    let (error, radius) =
        (target.relative_to(pose), spec.bounding_radius + spec.mass.center.length());
    error.position.length() + 2.0 * error.rotation.xyz().length() * radius
}
