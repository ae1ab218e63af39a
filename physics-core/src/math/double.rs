//! Poses whose positions have double precision.
//!
//! An `f32` resolves only 4 mm at 40 km. So a position in the world is an `f64`, and all else stays
//! `f32`: whatever needs geometry first takes the poses as [seen from](DPose::seen_from) a point nearby.

use std::ops::Mul;

use glam::{DVec3, Quat, Vec3};

use super::{Pose, multiply, rotate};

/// A [`Pose`] in the world, whose position has double precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DPose {
    /// The position of the origin.
    pub position: DVec3,
    /// The rotation of the axes.
    pub rotation: Quat,
}

impl DPose {
    /// At `position`, with this `rotation`.
    #[inline]
    pub const fn new(position: DVec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The pose that is `seen` from `origin`.
    #[inline]
    pub fn at(origin: DVec3, seen: Pose) -> Self {
        Self::new(origin + seen.position.as_dvec3(), seen.rotation)
    }

    /// This pose with its position measured from `origin`, in the same axes.
    #[inline]
    pub fn seen_from(&self, origin: DVec3) -> Pose {
        Pose::new((self.position - origin).as_vec3(), self.rotation)
    }

    /// This pose in single precision.
    #[inline]
    pub fn rounded(&self) -> Pose {
        Pose::new(self.position.as_vec3(), self.rotation)
    }

    /// This pose as seen from its own position.
    #[inline]
    pub fn centered(&self) -> Pose {
        Pose::new(Vec3::ZERO, self.rotation)
    }

    /// This pose, moved by `offset`.
    #[inline]
    #[must_use]
    pub fn moved(&self, offset: Vec3) -> Self {
        Self::new(self.position + offset.as_dvec3(), self.rotation)
    }

    /// Transforms a local `point` to the world.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> DVec3 {
        self.position + rotate(self.rotation, point).as_dvec3()
    }

    /// The local coordinates of `point`.
    #[inline]
    pub fn inverse_transform_point(&self, point: DVec3) -> Vec3 {
        self.inverse_transform_vector((point - self.position).as_vec3())
    }

    /// Rotates a local `vector` to the world.
    #[inline]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        rotate(self.rotation, vector)
    }

    /// The local coordinates of `vector`.
    #[inline]
    pub fn inverse_transform_vector(&self, vector: Vec3) -> Vec3 {
        rotate(self.rotation.conjugate(), vector)
    }

    /// How far a local `point` travels as this pose becomes `end`.
    #[inline]
    pub fn travel_of(&self, point: Vec3, end: &Self) -> Vec3 {
        (end.position - self.position).as_vec3()
            + (end.transform_vector(point) - self.transform_vector(point))
    }
}

impl Mul<Pose> for DPose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Pose) -> Self {
        Self::new(self.transform_point(child.position), multiply(self.rotation, child.rotation))
    }
}

impl From<Pose> for DPose {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::new(pose.position.as_dvec3(), pose.rotation)
    }
}
