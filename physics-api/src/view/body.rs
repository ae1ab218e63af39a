use glam::{Quat, Vec3};
use physics_core::{BodyIndex, BodyKind, LockedAxes, MassProperties, Pose};

use crate::front::{BodyRecord, FrontEnd};
use crate::{BodyId, ColliderId, Contact, Iter, JointId, MassDef};

super::views!(Body, BodyRef, BodyMut, BodyRecord, BodyIndex, bodies, "body");

/// What can be read of a body. Vectors are in world axes unless said. This trait is sealed.
pub trait Body: sealed::Sealed {
    /// Its handle.
    fn id(&self) -> BodyId {
        self.view().record.id
    }

    /// How it moves.
    fn kind(&self) -> BodyKind {
        self.view().record.spec.kind
    }

    /// Where its origin is, and how it is turned.
    fn pose(&self) -> Pose {
        self.view().record.state.pose
    }

    /// Where its origin is.
    fn position(&self) -> Vec3 {
        self.pose().position
    }

    /// How it is turned.
    fn rotation(&self) -> Quat {
        self.pose().rotation
    }

    /// The velocity of its centre of mass, in m/s.
    fn linear_velocity(&self) -> Vec3 {
        self.view().record.state.velocity.linear
    }

    /// In rad/s.
    fn angular_velocity(&self) -> Vec3 {
        self.view().record.state.velocity.angular
    }

    /// The velocity of the part of it that is at `point` in the world.
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.view().record.velocity_at(point)
    }

    /// In kg. A body that is not dynamic tells the mass that it would have if it were.
    fn mass(&self) -> f32 {
        self.mass_properties().mass
    }

    /// Where its centre of mass is in the world.
    fn center_of_mass(&self) -> Vec3 {
        self.pose().transform_point(self.mass_properties().center)
    }

    /// Its mass, centre of mass and inertia, in its own axes.
    fn mass_properties(&self) -> MassProperties {
        self.view().front.mass_properties(self.view().record)
    }

    /// Those of its mass properties that the game has set.
    fn mass_def(&self) -> MassDef {
        self.view().record.mass
    }

    /// The damping of its linear velocity, in 1/s.
    fn linear_damping(&self) -> f32 {
        self.view().record.spec.linear_damping
    }

    /// The damping of its angular velocity, in 1/s.
    fn angular_damping(&self) -> f32 {
        self.view().record.spec.angular_damping
    }

    /// The share of gravity that it feels.
    fn gravity_scale(&self) -> f32 {
        self.view().record.spec.gravity_scale
    }

    /// Where it cannot move.
    fn locked_axes(&self) -> LockedAxes {
        self.view().record.spec.locked_axes
    }

    /// Whether it may fall asleep.
    fn can_sleep(&self) -> bool {
        self.view().record.spec.can_sleep
    }

    /// Whether it is a [bullet](crate::BodyDef::bullet).
    fn is_bullet(&self) -> bool {
        self.view().record.spec.bullet
    }

    /// Whether it is asleep; only dynamic bodies ever are. A body that the game disturbs is awake
    /// at once, and the rest of its island after the next step.
    fn is_sleeping(&self) -> bool {
        self.view().record.asleep
    }

    /// Whether it takes part in the world.
    fn is_enabled(&self) -> bool {
        self.view().record.enabled
    }

    /// Its user data.
    fn user_data(&self) -> u64 {
        self.view().record.user_data
    }

    /// Its colliders, in the order in which they were added.
    fn colliders(&self) -> &[ColliderId] {
        self.view().colliders()
    }

    /// Its joints, in the order in which they were added.
    fn joints(&self) -> &[JointId] {
        self.view().joints()
    }

    /// What touches it now. It is the second side of each contact, so normals point at it and
    /// forces act on it.
    fn contacts(&self) -> Iter<'_, Contact> {
        self.view().contacts()
    }
}

/// What these return outlives the view, for as long as the world is borrowed.
impl<'a> BodyRef<'a> {
    /// As [`Body::colliders`].
    pub fn colliders(self) -> &'a [ColliderId] {
        &self.record.colliders
    }

    /// As [`Body::joints`].
    pub fn joints(self) -> &'a [JointId] {
        &self.record.joints
    }

    /// As [`Body::contacts`].
    pub fn contacts(self) -> Iter<'a, Contact> {
        Iter::new(self.front.contacts_on(self.record))
    }
}
