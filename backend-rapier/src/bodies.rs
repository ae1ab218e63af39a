//! Bodies.

use physics_core::glam::{Quat, Vec3};
use physics_core::limits::MAX_DT;
use physics_core::{
    BodyIndex, BodyKind, BodySpec, BodyState, JointIndex, Pose, SLEEP_SPEED, SLEEP_TIME, Velocity,
};
use rapier3d::prelude::{
    RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType, RigidBodyVelocity,
};
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::convert::{from_pose, to_locked_axes, to_pose};
use crate::joints::Ledger;
use crate::locks::{has_world_inertia, mass_properties, rigid_locks};
use crate::pace::Pace;
use crate::substeps::Grant;
use crate::tuning::{KINEMATIC_TOLERANCE, MAX_DAMPING_EXPONENT};

#[derive(Clone)]
pub(crate) struct BodyRecord {
    pub index: BodyIndex,
    pub spec: BodySpec,
    /// Between steps, and during one at its start.
    pub rotation: Quat,
    /// Its rotation when the game last placed or changed it, which its locked axes keep.
    pub placed_rotation: Quat,
    pub velocity: Velocity,
    /// Its velocity going into the last step.
    pub earlier_velocity: Velocity,
    /// The number and length of the last step in which it was awake.
    pub last_step: (u64, f32),
    /// The step length for which its damping and its time to sleep are set.
    pub fitted_dt: f32,
    pub pace: Pace,
    /// How many of its colliders lie in a [heap](crate::tuning::HEAP_CONTACTS).
    pub heaped: u32,
    /// Whether its colliders' bounds were swept along a velocity that it no longer has.
    pub redirected: bool,
    /// Its joints, if it is dynamic.
    pub joints: SmallVec<[JointIndex; 4]>,
    /// Whether any of them must be readied for each step.
    pub has_aimed_joints: bool,
    pub grant: Grant,
    pub ledger: Ledger,
}

impl RapierBackend {
    pub(crate) fn create_body(&mut self, index: BodyIndex, spec: &BodySpec, state: &BodyState) {
        let body = RigidBodyBuilder::new(body_type(spec.kind, &state.velocity))
            .pose(to_pose(&state.pose))
            .linvel(state.velocity.linear)
            .angvel(state.velocity.angular)
            // Otherwise it turns by at most 45° in a step.
            .allow_fast_rotation(true);
        let handle = self.world.insert_body(body);
        let record = BodyRecord {
            index,
            spec: *spec,
            rotation: state.pose.rotation,
            placed_rotation: state.pose.rotation,
            velocity: state.velocity,
            earlier_velocity: state.velocity,
            last_step: (0, 0.0),
            fitted_dt: 0.0,
            pace: Pace::Calm,
            heaped: 0,
            redirected: false,
            joints: SmallVec::new(),
            has_aimed_joints: false,
            grant: Grant::default(),
            ledger: Ledger::default(),
        };
        self.body_handles.insert(index, handle);
        self.bodies.insert(handle, record);
        self.configure_body(handle, spec);
        if spec.kind != BodyKind::Fixed {
            self.awake.push(handle);
        }
    }

    pub(crate) fn configure_body(&mut self, handle: RigidBodyHandle, spec: &BodySpec) {
        let (record, body) = (&mut self.bodies[handle], &mut self.world.bodies[handle]);
        let is_relocked = record.spec.locked_axes != spec.locked_axes;
        (record.spec, record.fitted_dt, record.placed_rotation) = (*spec, 0.0, *body.rotation());
        self.reweighed.push(handle);
        body.set_additional_mass_properties(mass_properties(spec, *body.rotation()), false);
        if spec.kind == BodyKind::Dynamic {
            body.set_gravity_scale(spec.gravity_scale, false);
            body.set_locked_axes(to_locked_axes(rigid_locks(spec)), false);
            body.enable_gyroscopic_forces(false);
            set_sleep_speed(body, spec, self.settings.sleeping);
        }
        if is_relocked {
            self.renew_hooks(handle);
        }
    }

    pub(crate) fn destroy_body(&mut self, index: BodyIndex) {
        let handle = self.body_handles.remove(index);
        self.bodies.remove(handle);
        self.world.remove_body(handle);
    }

    pub(crate) fn place_body(&mut self, handle: RigidBodyHandle, pose: Pose) {
        let spec = &self.bodies[handle].spec;
        if has_arrived(spec, &from_pose(self.world.bodies[handle].position()), &pose) {
            return;
        }
        let body = &mut self.world.bodies[handle];
        body.set_position(to_pose(&pose), false);
        if has_world_inertia(spec) {
            body.set_additional_mass_properties(mass_properties(spec, pose.rotation), false);
            self.reweighed.push(handle);
        }
        if spec.kind == BodyKind::Dynamic {
            self.overlaps.placed.extend(body.colliders());
        }
        let record = &mut self.bodies[handle];
        (record.rotation, record.placed_rotation) = (pose.rotation, pose.rotation);
        self.disturb_joints(handle);
        self.refresh_bounds(handle, Vec3::ZERO);
    }

    pub(crate) fn drive_body(&mut self, handle: RigidBodyHandle, velocity: Velocity) {
        let record = &mut self.bodies[handle];
        // Any change to a body makes Rapier rebuild its solver's tables.
        if record.velocity == velocity {
            return;
        }
        (record.velocity, record.redirected) = (velocity, true);
        let body = &mut self.world.bodies[handle];
        let body_type = body_type(record.spec.kind, &velocity);
        if body.body_type() != body_type {
            body.set_body_type(body_type, true);
            record.earlier_velocity = Velocity::ZERO;
            self.awake.push(handle);
        }
        body.set_vels(RigidBodyVelocity::new(velocity.linear, velocity.angular), false);
    }

    /// Has a body fall asleep as the next step begins, unless its island is woken before. Rapier's
    /// own `sleep` would leave it in that island with its joints and contacts unsolved.
    pub(crate) fn lull(&mut self, handle: RigidBodyHandle) {
        let body = &mut self.world.bodies[handle];
        body.set_vels(RigidBodyVelocity::zero(), false);
        let activation = body.activation_mut();
        activation.time_since_can_sleep = activation.time_until_sleep + MAX_DT;
        activation.normalized_linear_threshold = f32::MAX;
        self.lulled.push(handle);
    }

    pub(crate) fn end_lull(&mut self) {
        for handle in std::mem::take(&mut self.lulled) {
            if let Some(body) = self.world.bodies.get_mut(handle) {
                set_sleep_speed(body, &self.bodies[handle].spec, self.settings.sleeping);
            }
        }
    }

    /// Sets what depends on the length of the step.
    pub(crate) fn fit_to_step(&mut self, handle: RigidBodyHandle, dt: f32) {
        let record = &mut self.bodies[handle];
        if std::mem::replace(&mut record.fitted_dt, dt) == dt
            || record.spec.kind != BodyKind::Dynamic
        {
            return;
        }
        let linear = exponential_damping(record.spec.linear_damping, dt);
        let angular = exponential_damping(record.spec.angular_damping, dt);
        let time = time_to_sleep(dt);
        let body = &self.world.bodies[handle];
        if (body.linear_damping(), body.angular_damping(), body.activation().time_until_sleep)
            != (linear, angular, time)
        {
            let body = &mut self.world.bodies[handle];
            body.set_linear_damping(linear);
            body.set_angular_damping(angular);
            body.activation_mut().time_until_sleep = time;
        }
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

/// Whether a kinematic body is at `target` but for rounding. Setting its pose all the same would
/// wake every body whose bounds it comes near.
fn has_arrived(spec: &BodySpec, pose: &Pose, target: &Pose) -> bool {
    let error = || {
        let offset = target.relative_to(pose);
        let reach = spec.reach + spec.mass.center.length();
        offset.position.length() + 2.0 * offset.rotation.xyz().length() * reach
    };
    spec.kind == BodyKind::Kinematic && error() < KINEMATIC_TOLERANCE
}

/// Rapier holds half the speed of a body's fastest point against its threshold, and the spin of a
/// body without colliders against another. Below a negative one nothing sleeps.
fn set_sleep_speed(body: &mut RigidBody, spec: &BodySpec, sleeping: bool) {
    let speed = if sleeping && spec.can_sleep { SLEEP_SPEED } else { -1.0 };
    let activation = body.activation_mut();
    activation.normalized_linear_threshold = 0.5 * speed;
    activation.angular_threshold = speed / spec.reach;
}

/// Rapier counts a step as time at rest before it takes it, so in a long one a body that has just
/// been thrown would fall asleep.
fn time_to_sleep(dt: f32) -> f32 {
    SLEEP_TIME.max(1.5 * dt)
}

/// Rapier scales velocity by `1 / (1 + c′ dt)`, which is `exp(−c dt)` for `c′ = (exp(c dt) − 1) / dt`.
fn exponential_damping(damping: f32, dt: f32) -> f32 {
    libm::expm1f((damping * dt).min(MAX_DAMPING_EXPONENT)) / dt
}
