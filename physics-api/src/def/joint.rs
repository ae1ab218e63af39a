use glam::{Mat3, Quat, Vec3};
use physics_core::{Error, JointKind, Limits, Motor, Pose, math};

use crate::{BodyId, check};

/// What one side of a joint holds on to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attachment {
    /// The world, which acts as a fixed body at the origin would.
    World,
    /// A body.
    Body(BodyId),
}

impl Attachment {
    /// The body, unless it is the world.
    pub fn body(self) -> Option<BodyId> {
        match self {
            Self::World => None,
            Self::Body(body) => Some(body),
        }
    }
}

impl From<BodyId> for Attachment {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

/// Where a joint sits on its two bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointPlacement {
    /// At the second body's origin, or the first's if the second is the world.
    AtBody,
    /// At a point of the world, with the bodies as they stand when the joint is added.
    #[non_exhaustive]
    InWorld {
        /// The point.
        pivot: Vec3,
        /// The joint's X axis.
        axis: Vec3,
    },
    /// At a frame on each side, relative to that body's origin. The joint pulls them together.
    Frames([Pose; 2]),
}

/// Describes a joint. Angles and speeds are those of the second side relative to the first.
///
/// ```
/// # use physics_api::prelude::*;
/// # fn hang(door: BodyId) -> JointDef {
/// JointDef::hinge(Attachment::World, door, Vec3::ZERO, Vec3::Y).limits(0.0, 1.6)
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct JointDef {
    /// Which motion it leaves free.
    pub kind: JointKind,
    /// What its first and second side hold on to.
    pub attachments: [Attachment; 2],
    /// Where it sits.
    pub placement: JointPlacement,
    /// Whether the two bodies collide with each other. The default is that they do not.
    pub collide: bool,
    /// A hinge's limits.
    pub limits: Option<Limits>,
    /// A hinge's motor.
    pub motor: Option<Motor>,
    /// Anything that the game likes.
    pub user_data: u64,
}

impl JointDef {
    /// A joint of this kind between a frame on each side, relative to that body's origin. A hinge
    /// turns about the frames' X axes, and its angle is zero where they agree.
    pub fn new(
        kind: JointKind,
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        frames: [Pose; 2],
    ) -> Self {
        Self::placed(kind, [first.into(), second.into()], JointPlacement::Frames(frames))
    }

    /// Welds two bodies together as they stand.
    pub fn fixed(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::placed(JointKind::Fixed, [first.into(), second.into()], JointPlacement::AtBody)
    }

    /// Lets two bodies turn any way about `pivot`, a point of the world.
    pub fn ball(first: impl Into<Attachment>, second: impl Into<Attachment>, pivot: Vec3) -> Self {
        let placement = JointPlacement::InWorld { pivot, axis: Vec3::X };
        Self::placed(JointKind::Ball, [first.into(), second.into()], placement)
    }

    /// Lets two bodies turn about `axis` through `pivot`, both in world coordinates. The angle is
    /// zero as they stand, and grows as the second turns about `axis` by the right-hand rule.
    pub fn hinge(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        pivot: Vec3,
        axis: Vec3,
    ) -> Self {
        let placement = JointPlacement::InWorld { pivot, axis };
        Self::placed(JointKind::Hinge, [first.into(), second.into()], placement)
    }

    /// Keeps a hinge between two angles, which are less than a full turn apart.
    pub fn limits(mut self, lower: f32, upper: f32) -> Self {
        self.limits = Some(Limits::new(lower, upper));
        self
    }

    super::builders! {
        /// Drives a hinge.
        motor: Motor,
        /// Sets whether the two bodies collide with each other.
        collide: bool,
        /// Sets its user data.
        user_data: u64,
    }

    fn placed(kind: JointKind, attachments: [Attachment; 2], placement: JointPlacement) -> Self {
        Self {
            kind,
            attachments,
            placement,
            collide: false,
            limits: None,
            motor: None,
            user_data: 0,
        }
    }

    /// Its frames, for sides that stand at `poses`.
    pub(crate) fn frames(&self, poses: [Pose; 2]) -> Result<[Pose; 2], Error> {
        let frame = match self.placement {
            JointPlacement::Frames(frames) => {
                let [first, second] =
                    frames.map(|frame| check::pose(["frame.position", "frame.rotation"], frame));
                return Ok([first?, second?]);
            }
            JointPlacement::AtBody => poses[usize::from(self.attachments[1] != Attachment::World)],
            JointPlacement::InWorld { pivot, axis } => {
                let (pivot, axis) =
                    (check::point("pivot", pivot)?, check::direction("axis", axis)?);
                let across = math::perpendicular(axis);
                let axes = Mat3::from_cols(axis, across, axis.cross(across));
                Pose::new(pivot, math::normalize(Quat::from_mat3(&axes)))
            }
        };
        Ok(poses.map(|pose| frame.relative_to(&pose)))
    }
}
