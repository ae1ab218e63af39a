use physics_core::{Error, JointIndex, JointKind, Limits, Motor, Pose};

use crate::front::{FrontEnd, JointRecord};
use crate::{Attachment, JointId};

super::views!(Joint, JointRef, JointMut, JointRecord, JointIndex, joints, "joint");

/// What can be read of a joint. This trait is sealed.
pub trait Joint: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> JointId {
        self.view().record.id
    }

    /// Which motion it leaves free.
    fn kind(&self) -> JointKind {
        self.view().record.spec.kind
    }

    /// What its first and second side hold on to.
    fn attachments(&self) -> [Attachment; 2] {
        self.view().record.attachments
    }

    /// Its frame on each side, relative to that body's origin.
    fn local_frames(&self) -> [Pose; 2] {
        self.view().record.spec.frames
    }

    /// Its frame on each side, in the world. The distance between them is how far it has given.
    fn frames(&self) -> [Pose; 2] {
        let states = self.view().front.sides(&self.view().record.spec);
        [0, 1].map(|side| states[side].pose * self.local_frames()[side])
    }

    /// How far the second side has turned about the joint's X axis, relative to the first. A hinge
    /// without limits counts whole turns; one with limits reads within half a turn of their middle.
    fn angle(&self) -> f32 {
        self.view().front.joint_angle(self.view().record, 0.0)
    }

    /// How fast that angle grows, in rad/s.
    fn angular_speed(&self) -> f32 {
        self.view().front.joint_speed(&self.view().record.spec)
    }

    /// A hinge's limits.
    fn limits(&self) -> Option<Limits> {
        self.view().record.spec.limits
    }

    /// A hinge's motor.
    fn motor(&self) -> Option<Motor> {
        self.view().record.spec.motor
    }

    /// Whether its two bodies collide with each other.
    fn collides(&self) -> bool {
        self.view().record.spec.collide
    }

    /// Its user data.
    fn user_data(&self) -> u64 {
        self.view().record.user_data
    }
}

impl JointMut<'_> {
    /// Sets or lifts a hinge's limits. A change wakes its bodies.
    pub fn set_limits(&mut self, limits: Option<Limits>) -> Result<(), Error> {
        self.front.edit_joint(self.index, |spec| spec.limits = limits)
    }

    /// Sets or removes a hinge's motor. A change wakes its bodies, and a motor whose speed is not
    /// zero keeps them awake.
    pub fn set_motor(&mut self, motor: Option<Motor>) -> Result<(), Error> {
        self.front.edit_joint(self.index, |spec| spec.motor = motor)
    }

    /// Sets its user data.
    pub fn set_user_data(&mut self, user_data: u64) {
        self.front.joints[self.index].user_data = user_data;
    }
}
