//! Joints, as a backend sees them.

use std::f32::consts::TAU;

use glam::Quat;

use crate::{Ability, BodyIndex, Pose, math};

/// Which motion a joint leaves free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JointKind {
    /// None: the two frames stay as one.
    #[default]
    Fixed,
    /// Any turning about the frames' shared origin.
    Ball,
    /// Turning about the frames' shared X axis.
    Hinge,
}

impl JointKind {
    /// What a backend needs to take it.
    pub fn ability(self) -> Ability {
        match self {
            Self::Fixed => Ability::FixedJoints,
            Self::Ball => Ability::BallJoints,
            Self::Hinge => Ability::HingeJoints,
        }
    }
}

/// The angles between which a hinge stays, in radians. They span less than a full turn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// The least angle.
    pub lower: f32,
    /// The greatest angle.
    pub upper: f32,
}

impl Limits {
    /// From `lower` to `upper`.
    pub const fn new(lower: f32, upper: f32) -> Self {
        Self { lower, upper }
    }

    /// Halfway between the two. Angles are held against the limits within half a turn of this.
    pub fn middle(&self) -> f32 {
        0.5 * (self.lower + self.upper)
    }
}

/// Drives a hinge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motor {
    /// The speed that it tries to hold, in rad/s.
    pub speed: f32,
    /// The most torque that it uses, in N·m.
    pub max_effort: f32,
}

impl Motor {
    /// A motor that holds `speed`, with a torque of up to `max_effort`. At speed zero it is a brake.
    pub const fn velocity(speed: f32, max_effort: f32) -> Self {
        Self { speed, max_effort }
    }
}

/// A joint between two bodies, at least one of them dynamic.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointSpec {
    /// Which motion it leaves free.
    pub kind: JointKind,
    /// The first and second body; `None` is the world.
    pub bodies: [Option<BodyIndex>; 2],
    /// The joint's frame on each, relative to the body's origin, or to the world's.
    pub frames: [Pose; 2],
    /// Whether the two bodies' colliders meet.
    pub collide: bool,
    /// A hinge's limits.
    pub limits: Option<Limits>,
    /// A hinge's motor.
    pub motor: Option<Motor>,
}

impl JointSpec {
    /// How far the second frame is turned from the first about X, by the right-hand rule, when
    /// the bodies have these `rotations`. Of the angles that differ by whole turns, the one
    /// nearest to `near`.
    pub fn angle(&self, rotations: [Quat; 2], near: f32) -> f32 {
        let [first, second] =
            [0, 1].map(|side| math::multiply(rotations[side], self.frames[side].rotation));
        let relative = math::multiply(first.conjugate(), second);
        let angle = 2.0 * libm::atan2f(relative.x, relative.w);
        angle + TAU * libm::roundf((near - angle) / TAU)
    }
}
