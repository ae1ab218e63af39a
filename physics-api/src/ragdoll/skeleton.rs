//! What a ragdoll is built from.

use glam::{Quat, Vec3};
use physics_core::{Error, Freedom, Freedoms, JointAxis, Limits, Pose, Shape, math};

use crate::types::{axes_along, builders};
use crate::{Attachment, BodyDef, ColliderDef, JointDef, JointKind, check};

/// Bones in their rest pose, each after its parent.
///
/// ```
/// # use physics_api::prelude::*;
/// let (elbow, wrist) = (Vec3::X * 0.3, Vec3::X * 0.6);
/// let mut arm = Skeleton::default();
/// let upper = arm.add(Bone::limb("upper arm", [Vec3::ZERO, elbow], 0.05, 2.0));
/// let bend = BoneJoint::hinge(upper, Vec3::Z).limits(0.0, 2.5).friction(0.5);
/// arm.add(Bone::limb("forearm", [elbow, wrist], 0.04, 1.5).joint(bend));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Skeleton {
    /// A bone is known by its index in this list.
    pub bones: Vec<Bone>,
}

impl Skeleton {
    /// Appends a bone, and returns its index.
    pub fn add(&mut self, bone: Bone) -> usize {
        self.bones.push(bone);
        self.bones.len() - 1
    }

    /// The index of the first bone with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    /// Where each bone is at rest, in the skeleton's space.
    pub fn rest_poses(&self) -> Vec<Pose> {
        self.bones.iter().map(Bone::pose).collect()
    }
}

/// One rigid part of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Bone {
    /// What the game calls it.
    pub name: String,
    /// Its body at rest, in the skeleton's space. The body's origin is where the bone is jointed,
    /// so the body's pose is the bone's.
    pub body: BodyDef,
    /// How it hangs from its parent. A root has none.
    pub joint: Option<BoneJoint>,
}

impl Bone {
    /// A root, until it gets a [`joint`](Self::joint).
    pub fn new(name: impl Into<String>, body: BodyDef) -> Self {
        Self { name: name.into(), body, joint: None }
    }

    /// A capsule of `mass` kg whose tips are at `ends`. It is jointed at the first, and has the
    /// skeleton's axes. If the ends are too close for the `radius`, it is a sphere.
    pub fn limb(name: impl Into<String>, ends: [Vec3; 2], radius: f32, mass: f32) -> Self {
        let capsule = capsule(ends.map(|end| end - ends[0]), radius);
        Self::new(name, BodyDef::dynamic().position(ends[0]).collider(capsule).mass(mass))
    }

    /// Hangs it from a parent.
    pub fn joint(self, joint: BoneJoint) -> Self {
        Self { joint: Some(joint), ..self }
    }

    pub(super) fn pose(&self) -> Pose {
        Pose::new(self.body.position, self.body.rotation)
    }
}

/// How a [`Bone`] hangs from its parent. Directions are the skeleton's, at rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(
    feature = "save",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct BoneJoint {
    /// The parent's index, which is before the bone's own.
    pub parent: usize,
    /// Which motion it may leave free.
    pub kind: JointKind,
    /// Its X axis on the bone.
    pub axis: Vec3,
    /// Its X axis on the parent: the middle of a cone.
    pub center: Vec3,
    /// What may happen along each axis.
    pub freedoms: Freedoms,
    /// The force above which the bone tears off, in N. The default is that it never does.
    #[cfg_attr(feature = "save", serde(default))]
    pub break_force: Option<f32>,
    /// The torque above which it does, in N·m.
    #[cfg_attr(feature = "save", serde(default))]
    pub break_torque: Option<f32>,
}

impl BoneJoint {
    /// Lets the bone turn about `axis`. The angle is zero at rest.
    pub fn hinge(parent: usize, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge, parent, axis)
    }

    /// Keeps the bone's `axis` within `half_angle` of the [`center`](Self::center).
    pub fn cone(parent: usize, axis: Vec3, half_angle: f32) -> Self {
        let mut joint = Self::new(JointKind::Ball, parent, axis);
        joint.freedoms[JointAxis::Swing] = Freedom::between(0.0, half_angle);
        joint
    }

    /// Any kind of joint, with its X along `axis`.
    pub fn new(kind: JointKind, parent: usize, axis: Vec3) -> Self {
        let (freedoms, [break_force, break_torque]) = (*kind.freedoms(), [None; 2]);
        Self { parent, kind, axis, center: axis, freedoms, break_force, break_torque }
    }

    /// Leans the cone, for a limb that rests near one edge of its reach.
    pub fn center(self, center: Vec3) -> Self {
        Self { center, ..self }
    }

    /// Puts hard stops on a hinge's angle, or on the twist in a cone.
    pub fn limits(mut self, lower: f32, upper: f32) -> Self {
        self.freedoms[self.kind.main_axis()].limits = Some(Limits::new(lower, upper));
        self
    }

    /// Sets the torque that it takes to turn it, in N·m. Some lets a limp ragdoll come to rest.
    pub fn friction(mut self, friction: f32) -> Self {
        self.kind.set_friction(&mut self.freedoms, friction);
        self
    }

    builders! {
        /// Lets the bone tear off above this force, in N.
        break_force: f32,
        /// Lets the bone tear off above this torque, in N·m.
        break_torque: f32,
    }

    /// The joint, yet to be attached, between a parent and a bone that rest at `poses`.
    pub(super) fn def(&self, poses: [Pose; 2]) -> Result<JointDef, Error> {
        let on_bone = axes_along(self.axis, None)?;
        let lean =
            arc(check::direction("axis", self.axis)?, check::direction("center", self.center)?);
        let rotations = [math::multiply(lean, on_bone), on_bone];
        let frames = [0, 1]
            .map(|side| Pose::new(poses[1].position, rotations[side]).relative_to(&poses[side]));
        let mut def = JointDef::new(self.kind, Attachment::World, Attachment::World, frames);
        def.freedoms = self.freedoms;
        (def.break_force, def.break_torque) = (self.break_force, self.break_torque);
        def.check().map(|()| def)
    }
}

/// A capsule with its tips at `ends`.
pub(super) fn capsule(ends: [Vec3; 2], radius: f32) -> ColliderDef {
    let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
    let straight = length - 2.0 * radius;
    let shape = if straight < crate::limits::MIN_SIZE {
        Shape::sphere(radius)
    } else {
        Shape::capsule(radius, straight)
    };
    ColliderDef::new(shape).position(ends[0].midpoint(ends[1])).rotation(arc(Vec3::Y, direction))
}

/// The shortest rotation that takes one unit vector to another.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let cross = from.cross(to);
    let angle = libm::atan2f(cross.length(), from.dot(to));
    math::rotation(cross.normalize_or(math::perpendicular(from)) * angle)
}
