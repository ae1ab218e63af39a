//! Poses, and quaternion arithmetic that gives the same bits in every build.
//!
//! Any crate in a game can turn on features of glam that change the bits of its quaternion
//! arithmetic and trigonometry. Whatever affects a simulation uses these functions instead.

pub(crate) mod aabb;
pub(crate) mod double;
pub(crate) mod lanes;
pub(crate) mod ray;

use std::ops::Mul;

use glam::{Mat3, Quat, Vec3};

/// The rotation by `second` and then by `first`.
#[inline]
pub fn multiply(first: Quat, second: Quat) -> Quat {
    let (u, v) = (first.xyz(), second.xyz());
    let vector = v * first.w + u * second.w + u.cross(v);
    Quat::from_xyzw(vector.x, vector.y, vector.z, first.w * second.w - u.dot(v))
}

/// `quaternion` scaled to unit length.
#[inline]
pub fn normalize(quaternion: Quat) -> Quat {
    let [x, y, z, w] = quaternion.to_array();
    let length = (x * x + y * y + z * z + w * w).sqrt();
    Quat::from_xyzw(x / length, y / length, z / length, w / length)
}

/// `vector`, rotated by `rotation`.
#[inline]
pub fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    let twice_cross = 2.0 * rotation.xyz().cross(vector);
    vector + twice_cross * rotation.w + rotation.xyz().cross(twice_cross)
}

/// The exponential map: the rotation about `turn` by its length in radians.
#[doc(alias = "from_scaled_axis")]
pub fn rotation(turn: Vec3) -> Quat {
    let angle = turn.length();
    if angle == 0.0 {
        return Quat::IDENTITY;
    }
    let (sine, cosine) = libm::sincosf(0.5 * angle);
    let vector = turn * (sine / angle);
    Quat::from_xyzw(vector.x, vector.y, vector.z, cosine)
}

/// The rotation vector: the axis times the angle, the short way round. It inverts [`rotation`].
#[doc(alias = "to_scaled_axis")]
pub fn turn(rotation: Quat) -> Vec3 {
    let sine = rotation.xyz().length();
    if sine == 0.0 {
        return Vec3::ZERO;
    }
    let angle = 2.0 * libm::atan2f(sine, rotation.w.abs());
    rotation.xyz() * (angle / sine).copysign(rotation.w)
}

/// A unit vector at right angles to the unit vector `direction`.
#[inline]
pub fn perpendicular(direction: Vec3) -> Vec3 {
    let Vec3 { x, y, z } = direction;
    if x.abs() > 0.5 { Vec3::new(y, -x, 0.0) } else { Vec3::new(0.0, z, -y) }.normalize()
}

/// The matrix `left · rightᵀ`.
#[inline]
pub fn outer(left: Vec3, right: Vec3) -> Mat3 {
    Mat3::from_cols(left * right.x, left * right.y, left * right.z)
}

/// A position and a rotation. `parent * child` places a pose that is given relative to another.
#[doc(alias("Transform", "Isometry"))]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Pose {
    /// The position of the origin.
    pub position: Vec3,
    /// The rotation of the axes.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, with no rotation.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// At `position`, with this `rotation`.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// Transforms a local `point` to the parent's space.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + rotate(self.rotation, point)
    }

    /// The local coordinates of `point`.
    #[inline]
    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        rotate(self.rotation.conjugate(), point - self.position)
    }

    /// Rotates a local `vector` to the parent's space.
    #[inline]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        rotate(self.rotation, vector)
    }

    /// The local coordinates of `vector`.
    #[inline]
    pub fn inverse_transform_vector(&self, vector: Vec3) -> Vec3 {
        rotate(self.rotation.conjugate(), vector)
    }

    /// This pose in the local space of `parent`.
    #[inline]
    #[must_use]
    pub fn relative_to(&self, parent: &Self) -> Self {
        Self::new(
            parent.inverse_transform_point(self.position),
            multiply(parent.rotation.conjugate(), self.rotation),
        )
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.transform_point(child.position), multiply(self.rotation, child.rotation))
    }
}

impl From<Vec3> for Pose {
    #[inline]
    fn from(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}
