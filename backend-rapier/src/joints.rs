//! Joints.

use physics_core::{BodyKind, JointIndex, JointKind, JointSpec, Limits};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, RigidBodyHandle,
};
use smallvec::SmallVec;

use crate::RapierBackend;
use crate::colliders::renew_contacts;
use crate::convert::to_pose;
use crate::tuning::{FIRM_JOINT_PASSES, MAX_HINGE_RANGE};

const HINGE_AXIS: JointAxis = JointAxis::AngX;

pub(crate) struct JointRecord {
    handle: ImpulseJointHandle,
    spec: JointSpec,
    /// A limited hinge's angle before the last step. It tells which stop the hinge has overshot.
    angle: Option<f32>,
}

impl RapierBackend {
    pub(crate) fn create_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let [first, second] = self.sides(spec);
        let handle = self.world.impulse_joints.insert(first, second, joint(index, spec), false);
        self.joints.insert(index, JointRecord { handle, spec: *spec, angle: None });
        self.count_joint(spec, 1);
        if !spec.collide && spec.bodies.iter().all(Option::is_some) {
            let dynamic = if self.world.bodies[first].is_dynamic() { first } else { second };
            for &collider in self.world.bodies[dynamic].colliders() {
                renew_contacts(&mut self.world.colliders[collider]);
            }
        }
    }

    pub(crate) fn configure_joint(&mut self, index: JointIndex, spec: &JointSpec) {
        let earlier = std::mem::replace(&mut self.joints[index].spec, *spec);
        if earlier.limits != spec.limits {
            self.joints[index].angle = None;
        }
        self.count_joint(&earlier, -1);
        self.count_joint(spec, 1);
        if let Some(stored) = self.world.impulse_joints.get_mut(self.joints[index].handle, false) {
            stored.data = joint(index, spec);
        }
    }

    pub(crate) fn destroy_joint(&mut self, index: JointIndex) {
        let record = self.joints.remove(index);
        self.count_joint(&record.spec, -1);
        self.world.impulse_joints.remove(record.handle, false);
    }

    /// Readies the hinges of `body` that have limits for a step of `dt`.
    pub(crate) fn mind_limits(&mut self, body: RigidBodyHandle, dt: f32) {
        for index in self.joints_if_limited(body) {
            let JointRecord { handle, spec, angle } = &self.joints[index];
            let Some(limits) = spec.limits else { continue };
            let rotations = self.sides(spec).map(|side| *self.world.bodies[side].rotation());
            let angle = spec.angle(rotations, angle.unwrap_or(limits.middle()));
            let range = range_near(limits, angle);
            let speed =
                spec.motor.map_or(0.0, |motor| speed_within(limits, angle, motor.speed, dt));

            // Any change to a joint makes Rapier assemble all of them anew.
            let is_current = self.world.impulse_joints.get(*handle).is_some_and(|joint| {
                let axis = HINGE_AXIS as usize;
                let (limits, motor) = (&joint.data.limits[axis], &joint.data.motors[axis]);
                ([limits.min, limits.max], motor.target_vel) == (range, speed)
            });
            if !is_current && let Some(joint) = self.world.impulse_joints.get_mut(*handle, false) {
                joint.data.set_limits(HINGE_AXIS, range);
                joint.data.motors[HINGE_AXIS as usize].target_vel = speed;
            }
            self.joints[index].angle = Some(angle);
        }
    }

    /// For a body that was put somewhere, and so did not turn to get there.
    pub(crate) fn forget_angles(&mut self, body: RigidBodyHandle) {
        self.joints_if_limited(body).into_iter().for_each(|index| self.joints[index].angle = None);
    }

    /// All the joints of `body`, if any of them has limits.
    fn joints_if_limited(&self, body: RigidBodyHandle) -> SmallVec<[JointIndex; 8]> {
        if self.bodies[body].limited_joints == 0 {
            return SmallVec::new();
        }
        let attached = self.world.impulse_joints.attached_joints(body);
        attached.map(|(.., joint)| JointIndex(joint.data.user_data as u32)).collect()
    }

    fn sides(&self, spec: &JointSpec) -> [RigidBodyHandle; 2] {
        spec.bodies.map(|body| body.map_or(self.ground, |body| self.body_handles[body]))
    }

    /// Adds `change` to the counts that a joint's bodies keep.
    fn count_joint(&mut self, spec: &JointSpec, change: i32) {
        let firm = spec.motor.is_some() || spec.kind == JointKind::Fixed;
        for body in spec.bodies.into_iter().flatten() {
            let handle = self.body_handles[body];
            let record = &mut self.bodies[handle];
            record.limited_joints += change * i32::from(spec.limits.is_some());
            record.firm_joints += change * i32::from(firm);
            if firm && record.spec.kind == BodyKind::Dynamic {
                let passes = if record.firm_joints > 0 { FIRM_JOINT_PASSES } else { 0 };
                self.world.bodies[handle].set_additional_pgs_iterations(passes);
            }
        }
    }
}

fn joint(index: JointIndex, spec: &JointSpec) -> GenericJoint {
    let mut joint = GenericJoint::new(match spec.kind {
        JointKind::Fixed => JointAxesMask::LOCKED_FIXED_AXES,
        JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
        _ => unreachable!("the front end refuses joints whose ability is missing"),
    });
    [joint.local_frame1, joint.local_frame2] = spec.frames.each_ref().map(to_pose);
    joint.contacts_enabled = spec.collide;
    joint.user_data = index.0.into();
    if let Some(limits) = spec.limits {
        joint.set_limits(HINGE_AXIS, [limits.lower, limits.upper]);
    }
    if let Some(motor) = spec.motor {
        // With neither stiffness nor damping, the motor is rigid up to its greatest torque.
        joint.set_motor_model(HINGE_AXIS, MotorModel::ForceBased);
        joint.set_motor_velocity(HINGE_AXIS, motor.speed, 0.0);
        joint.set_motor_max_force(HINGE_AXIS, motor.max_effort);
    }
    joint
}

/// The part of a hinge's range that ends at the stop nearer to `angle`. Rapier notices a stop
/// only once it is passed, and if the other is close behind, lets the hinge go round again.
fn range_near(limits: Limits, angle: f32) -> [f32; 2] {
    let Limits { lower, upper, .. } = limits;
    let half = 0.5 * MAX_HINGE_RANGE;
    if upper - lower <= MAX_HINGE_RANGE {
        return [lower, upper];
    }
    // The window moves in strides, so that it seldom changes, and its false end is never near.
    let stride = 0.5 * half;
    let middle = stride * libm::roundf(angle / stride);
    [lower.max(middle - half).min(upper - half), upper.min(middle + half).max(lower + half)]
}

/// The part of a motor's `speed` that takes it no farther than a stop. Rapier would drive it a
/// substep past the stop.
fn speed_within(limits: Limits, angle: f32, speed: f32, dt: f32) -> f32 {
    speed.clamp(((limits.lower - angle) / dt).min(0.0), ((limits.upper - angle) / dt).max(0.0))
}
