//! Joints.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::prelude::*;
use physics_api::{Attachment, JointDef, JointKind, JointPlacement, Motor, Pose};

use super::markers;
use crate::placement::rotation_between;
use crate::tracked::Tracked;

/// Joins the bodies of two entities, or one and the world. It can be on any entity, and acts
/// while both bodies exist.
///
/// Anchors and axes are in each body's own axes, and are not scaled.
#[derive(Component, Reflect, Clone, Debug)]
#[component(summary_tick)]
#[reflect(opaque, Component, Clone)]
#[require(Tracked)]
pub struct Joint {
    /// The entity of the first body, or `None` for the world.
    #[entities]
    pub body1: Option<Entity>,
    /// The entity of the second body, or `None` for the world.
    #[entities]
    pub body2: Option<Entity>,
    /// All else about it. Its attachments are ignored.
    pub def: JointDef,
}

impl Joint {
    /// Any joint of the API: `Joint::new(wall, door, |a, b| JointDef::hinge(a, b, pivot, axis))`.
    /// Points and axes in the world count with the bodies as they stand when it first acts.
    pub fn new(
        body1: impl Into<Option<Entity>>,
        body2: impl Into<Option<Entity>>,
        def: impl FnOnce(Attachment, Attachment) -> JointDef,
    ) -> Self {
        let def = def(Attachment::World, Attachment::World);
        Self { body1: body1.into(), body2: body2.into(), def }
    }

    /// Holds the two anchors together, with the bodies turned alike.
    #[doc(alias = "FixedJoint")]
    pub fn fixed(body1: impl Into<Option<Entity>>, body2: impl Into<Option<Entity>>) -> Self {
        Self::of_kind(JointKind::Fixed, body1.into(), body2.into(), Quat::IDENTITY)
    }

    /// Lets the bodies turn any way about their anchors.
    #[doc(alias = "SphericalJoint")]
    pub fn ball(body1: impl Into<Option<Entity>>, body2: impl Into<Option<Entity>>) -> Self {
        Self::of_kind(JointKind::Ball, body1.into(), body2.into(), Quat::IDENTITY)
    }

    /// Lets the bodies turn about `axis` through their anchors.
    #[doc(alias = "RevoluteJoint")]
    pub fn hinge(
        body1: impl Into<Option<Entity>>,
        body2: impl Into<Option<Entity>>,
        axis: Vec3,
    ) -> Self {
        Self::of_kind(JointKind::Hinge, body1.into(), body2.into(), rotation_between(Vec3::X, axis))
    }

    /// Lets the second anchor slide from the first along `axis`.
    #[doc(alias = "PrismaticJoint")]
    pub fn slider(
        body1: impl Into<Option<Entity>>,
        body2: impl Into<Option<Entity>>,
        axis: Vec3,
    ) -> Self {
        let axes = rotation_between(Vec3::X, axis);
        Self::of_kind(JointKind::Slider, body1.into(), body2.into(), axes)
    }

    /// Keeps the distance between the anchors within its [limits](Self::with_limits).
    #[doc(alias = "DistanceJoint")]
    pub fn distance(body1: impl Into<Option<Entity>>, body2: impl Into<Option<Entity>>) -> Self {
        Self::of_kind(JointKind::Distance, body1.into(), body2.into(), Quat::IDENTITY)
    }

    /// Sets where it holds the first body, from that body's origin or the world's.
    #[must_use]
    pub fn with_local_anchor1(self, anchor: Vec3) -> Self {
        self.with_anchor(0, anchor)
    }

    /// Sets where it holds the second body, from that body's origin or the world's.
    #[must_use]
    pub fn with_local_anchor2(self, anchor: Vec3) -> Self {
        self.with_anchor(1, anchor)
    }

    /// Puts hard stops on its angle, travel or length.
    #[must_use]
    pub fn with_limits(self, lower: f32, upper: f32) -> Self {
        self.with(|def| def.limits(lower, upper))
    }

    /// Drives its angle, travel or length.
    #[must_use]
    pub fn with_motor(self, motor: Motor) -> Self {
        self.with(|def| def.motor(motor))
    }

    /// Sets anything else: `joint.with(|def| def.break_force(500.0))`.
    #[must_use]
    pub fn with(self, edit: impl FnOnce(JointDef) -> JointDef) -> Self {
        Self { def: edit(self.def), ..self }
    }

    /// Sets or removes the motor of its angle, travel or length.
    pub fn set_motor(&mut self, motor: impl Into<Option<Motor>>) {
        self.def.freedoms[self.def.kind.main_axis()].motor = motor.into();
    }

    pub(crate) fn bodies(&self) -> [Option<Entity>; 2] {
        [self.body1, self.body2]
    }

    fn of_kind(kind: JointKind, body1: Option<Entity>, body2: Option<Entity>, axes: Quat) -> Self {
        let frames = [Pose::new(Vec3::ZERO, axes); 2];
        Self::new(body1, body2, |first, second| JointDef::new(kind, first, second, frames))
    }

    fn with_anchor(mut self, side: usize, anchor: Vec3) -> Self {
        let mut frames = match self.def.placement {
            JointPlacement::Frames(frames) => frames,
            _ => [Pose::IDENTITY; 2],
        };
        frames[side].position = anchor;
        self.def.placement = JointPlacement::Frames(frames);
        self
    }
}

markers! {
    /// Keeps the joint on its entity from acting, until it is removed.
    JointDisabled;
    /// The plugin puts this on a joint that has broken. Remove it to mend the joint.
    JointBroken;
}
