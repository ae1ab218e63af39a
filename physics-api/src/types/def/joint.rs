use glam::{DVec3, Mat3, Quat, Vec3};
use physics_core::{
    DPose, Error, Freedom, Freedoms, JointAxis, Limits, Machine, Motor, Pose, Spring, math,
};

use crate::{BodyId, JointKind, check};

/// What one side of a joint holds on to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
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
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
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
        /// Its Y axis, if that matters. The part along `axis` is ignored.
        up: Option<Vec3>,
    },
    /// At a point of the world for each side, with the bodies as they stand, in the world's axes.
    Anchors([Vec3; 2]),
    /// At a frame on each side, relative to that body's origin. The joint pulls them together.
    Frames([Pose; 2]),
    /// At a frame in the world for each side, with the bodies as they stand.
    Poses([Pose; 2]),
}

/// Describes a joint. Positions and speeds are those of the second side relative to the first.
/// Points and directions are the world's, with the bodies as they stand when the joint is added.
///
/// ```
/// # use physics_api::prelude::*;
/// # fn hang(door: BodyId) -> JointDef {
/// JointDef::hinge(Attachment::World, door, Vec3::ZERO, Vec3::Y)
///     .limits(0.0, 1.6)
///     .spring(0.0, Spring::frequency(0.5, 1.0))
///     .break_force(20_000.0)
/// # }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct JointDef {
    /// Which motion it may leave free.
    pub kind: JointKind,
    /// What its first and second side hold on to.
    pub attachments: [Attachment; 2],
    /// Where it sits.
    pub placement: JointPlacement,
    /// What may happen along each axis.
    pub freedoms: Freedoms,
    /// Whether the two bodies collide with each other. The default is that they do not.
    pub collide: bool,
    /// The force above which it breaks, in N.
    pub break_force: Option<f32>,
    /// The torque above which it breaks, in N·m.
    pub break_torque: Option<f32>,
    /// Anything that the game likes.
    pub user_data: u64,
    /// What a gear, rack-and-pinion, pulley or path joint has beside its frames.
    pub machine: Option<Machine>,
    /// Of the angles that differ by whole turns, it starts at the one nearest to this.
    pub angle_near: f32,
    /// Where a path has laps or crosses itself, its cart starts at the travel nearest to this.
    pub travel_near: Option<f64>,
    /// Where the frame on the world is, from the world's centre and in double precision. It counts
    /// only while the position in [`JointPlacement::Frames`] is this one, rounded.
    pub exact_position: Option<DVec3>,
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
    #[doc(alias = "weld")]
    pub fn fixed(first: impl Into<Attachment>, second: impl Into<Attachment>) -> Self {
        Self::placed(JointKind::Fixed, [first.into(), second.into()], JointPlacement::AtBody)
    }

    /// Lets two bodies turn any way about `pivot`.
    #[doc(alias = "spherical")]
    pub fn ball(first: impl Into<Attachment>, second: impl Into<Attachment>, pivot: Vec3) -> Self {
        Self::along(JointKind::Ball, [first.into(), second.into()], pivot, Vec3::X)
    }

    /// A ball joint that keeps the second body's `axis` within `half_angle` of where it is now.
    /// Its [`limits`](Self::limits) are on the twist about that axis.
    #[doc(alias = "swing_twist")]
    pub fn cone(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        pivot: Vec3,
        axis: Vec3,
        half_angle: f32,
    ) -> Self {
        Self::along(JointKind::Ball, [first.into(), second.into()], pivot, axis)
            .axis(JointAxis::Swing, Freedom::between(0.0, half_angle))
    }

    /// Lets two bodies turn about `axis` through `pivot`. The angle is zero as they stand, and
    /// grows as the second turns about `axis` by the right-hand rule.
    #[doc(alias = "revolute")]
    pub fn hinge(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        pivot: Vec3,
        axis: Vec3,
    ) -> Self {
        Self::along(JointKind::Hinge, [first.into(), second.into()], pivot, axis)
    }

    /// Lets the second body slide along `axis`, held at `anchor`. The travel is zero as they stand.
    #[doc(alias = "prismatic")]
    pub fn slider(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        anchor: Vec3,
        axis: Vec3,
    ) -> Self {
        Self::along(JointKind::Slider, [first.into(), second.into()], anchor, axis)
    }

    /// Joins a point on each side. It holds nothing until it gets [`limits`](Self::limits), a
    /// [`spring`](Self::spring) or a [`motor`](Self::motor) for the distance between the points.
    pub fn distance(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        anchors: [Vec3; 2],
    ) -> Self {
        let placement = JointPlacement::Anchors(anchors);
        Self::placed(JointKind::Distance, [first.into(), second.into()], placement)
    }

    /// Keeps a point of each side as far apart as they are now.
    pub fn rod(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        anchors: [Vec3; 2],
    ) -> Self {
        let length = anchors[0].distance(anchors[1]);
        Self::distance(first, second, anchors).limits(length, length)
    }

    /// Keeps a point of each side at most `length` apart.
    pub fn rope(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        anchors: [Vec3; 2],
        length: f32,
    ) -> Self {
        Self::distance(first, second, anchors).limits(0.0, length)
    }

    /// Lets `wheel` spin about `axle` through `center`. It can be given a
    /// [`suspension`](Self::suspension) along `up`, and [`steering`](Self::steering) about it.
    pub fn wheel(
        chassis: impl Into<Attachment>,
        wheel: impl Into<Attachment>,
        center: Vec3,
        axle: Vec3,
        up: Vec3,
    ) -> Self {
        let placement = JointPlacement::InWorld { pivot: center, axis: axle, up: Some(up) };
        Self::placed(JointKind::Wheel, [chassis.into(), wheel.into()], placement)
    }

    /// Locks all six axes of `frame`, until [`axis`](Self::axis) frees them.
    #[doc(alias = "d6", alias = "generic")]
    pub fn six_axis(
        first: impl Into<Attachment>,
        second: impl Into<Attachment>,
        frame: Pose,
    ) -> Self {
        let [axis, up] = [Vec3::X, Vec3::Y].map(|axis| {
            // A quaternion that is no rotation leaves an axis that is refused.
            math::rotate(math::normalize(frame.rotation), axis)
        });
        let placement = JointPlacement::InWorld { pivot: frame.position, axis, up: Some(up) };
        Self::placed(JointKind::SixAxis, [first.into(), second.into()], placement)
    }

    /// Sets what may happen along one axis. The kind of joint must allow it.
    pub fn axis(mut self, axis: JointAxis, freedom: Freedom) -> Self {
        self.freedoms[axis] = freedom;
        self
    }

    /// Puts hard stops on its [main axis](JointKind::main_axis).
    pub fn limits(mut self, lower: f32, upper: f32) -> Self {
        self.freedoms[self.kind.main_axis()].limits = Some(Limits::new(lower, upper));
        self
    }

    /// Drives its main axis, in place of any spring.
    pub fn motor(mut self, motor: Motor) -> Self {
        self.freedoms[self.kind.main_axis()].motor = Some(motor);
        self
    }

    /// Puts a spring that is relaxed at `rest` on its main axis, in place of any motor.
    pub fn spring(self, rest: f32, spring: Spring) -> Self {
        self.motor(Motor::spring(rest, spring))
    }

    /// Sets the force or torque that it takes to move its main axis, or each axis of a ball joint.
    pub fn friction(mut self, friction: f32) -> Self {
        self.kind.set_friction(&mut self.freedoms, friction);
        self
    }

    /// Lets a wheel travel up and down between `lower` and `upper`, on a `spring` that is relaxed
    /// as it stands.
    pub fn suspension(self, spring: Spring, lower: f32, upper: f32) -> Self {
        self.axis(JointAxis::SUSPENSION, Freedom::between(lower, upper).spring(0.0, spring))
    }

    /// Lets `motor` steer a wheel by up to `max_angle` either way.
    pub fn steering(self, max_angle: f32, motor: Motor) -> Self {
        self.axis(JointAxis::STEERING, Freedom::between(-max_angle, max_angle).motor(motor))
    }

    super::builders! {
        /// Sets whether the two bodies collide with each other.
        collide: bool,
        /// Makes it break above this force, in N.
        break_force: f32,
        /// Makes it break above this torque, in N·m.
        break_torque: f32,
        /// Sets its user data.
        user_data: u64,
    }

    fn along(kind: JointKind, attachments: [Attachment; 2], pivot: Vec3, axis: Vec3) -> Self {
        Self::placed(kind, attachments, JointPlacement::InWorld { pivot, axis, up: None })
    }

    pub(crate) fn placed(
        kind: JointKind,
        attachments: [Attachment; 2],
        placement: JointPlacement,
    ) -> Self {
        Self {
            kind,
            attachments,
            placement,
            freedoms: *kind.freedoms(),
            collide: false,
            break_force: None,
            break_torque: None,
            user_data: 0,
            machine: None,
            angle_near: 0.0,
            travel_near: None,
            exact_position: None,
        }
    }

    /// Finds what every world would refuse, whatever it is attached to.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.frames([Some(DPose::default()); 2], DVec3::ZERO)?;
        self.checked_machine(DVec3::ZERO)?;
        self.kind.check(&self.freedoms)?;
        check::strength([self.break_force, self.break_torque])
    }

    /// Its frames, for `bodies` at these poses. Its points in the world are from `origin`.
    ///
    /// The world's side counts as a body with no rotation, whose position is returned too. It is at
    /// the joint, so that its frame is exact however far out that is.
    pub(crate) fn frames(
        &self,
        bodies: [Option<DPose>; 2],
        origin: DVec3,
    ) -> Result<([Pose; 2], DVec3), Error> {
        let at = |field, point, rotation| {
            Ok::<_, Error>(DPose::at(origin, Pose::new(check::point(field, point)?, rotation)))
        };
        let (mut frames, mut world_position) = ([Pose::IDENTITY; 2], DVec3::ZERO);
        for (side, frame) in frames.iter_mut().enumerate() {
            let placed = match self.placement {
                JointPlacement::Frames(given) => {
                    let rotation = check::rotation("frame.rotation", given[side].rotation)?;
                    if bodies[side].is_some() {
                        *frame = Pose::new(given[side].position, rotation);
                        continue;
                    }
                    let rounded = at("frame.position", given[side].position, rotation)?;
                    let is_current = |it: &DVec3| (it - origin).as_vec3() == given[side].position;
                    let exact = self.exact_position.filter(is_current);
                    DPose::new(exact.unwrap_or(rounded.position), rotation)
                }
                JointPlacement::Poses(poses) => {
                    let position = check::point("anchor", poses[side].position)?;
                    at("anchor", position, check::rotation("axes", poses[side].rotation)?)?
                }
                JointPlacement::AtBody => bodies[1].or(bodies[0]).unwrap_or_default(),
                JointPlacement::InWorld { pivot, axis, up } => {
                    at("pivot", pivot, axes_along(axis, up)?)?
                }
                JointPlacement::Anchors(anchors) => at("anchor", anchors[side], Quat::IDENTITY)?,
            };
            *frame = match bodies[side] {
                Some(body) => placed.seen_from(body.position).relative_to(&body.centered()),
                None => {
                    world_position = placed.position;
                    placed.centered()
                }
            };
        }
        frames.iter().try_for_each(|it| check::offset("frame.position", it.position).map(drop))?;
        Ok((frames, world_position))
    }
}

/// The rotation that takes X to `axis`, and Y towards `up`.
pub(crate) fn axes_along(axis: Vec3, up: Option<Vec3>) -> Result<Quat, Error> {
    let axis = check::direction("axis", axis)?;
    let across = match up {
        None => math::perpendicular(axis),
        Some(up) => {
            let across = check::direction("up", up)?.reject_from_normalized(axis);
            if across.length() < 1e-3 {
                return Err(Error::invalid("up", up, "at an angle to the axis"));
            }
            across.normalize()
        }
    };
    Ok(math::normalize(Quat::from_mat3(&Mat3::from_cols(axis, across, axis.cross(across)))))
}
