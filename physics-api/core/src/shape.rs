//! The shapes of colliders.

use glam::{Mat3, Vec3};

use crate::{Aabb, Ability, Pose, math};

/// The shape of a collider, centred on its origin. Cheap to clone.
///
/// Sizes are checked when the shape is given to a world.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape(Geometry);

/// What a [`Shape`] is, for backends and renderers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A ball.
    #[non_exhaustive]
    Sphere {
        /// In m.
        radius: f32,
    },
    /// A box.
    #[non_exhaustive]
    Cuboid {
        /// From the centre to each face, in m.
        half_size: Vec3,
    },
    /// The points near a piece of the Y axis.
    #[non_exhaustive]
    Capsule {
        /// In m.
        radius: f32,
        /// Half of the straight part, in m.
        half_length: f32,
    },
}

impl Shape {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self(Geometry::Sphere { radius })
    }

    /// A box with these full side lengths.
    pub fn cuboid(size: Vec3) -> Self {
        Self(Geometry::Cuboid { half_size: 0.5 * size })
    }

    /// A capsule along Y, whose whole height is `straight_length + 2 · radius`.
    pub fn capsule(radius: f32, straight_length: f32) -> Self {
        Self(Geometry::Capsule { radius, half_length: 0.5 * straight_length })
    }

    /// What it is.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.0
    }

    /// The least box that holds it at `pose`.
    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let half_size = match self.0 {
            Geometry::Sphere { radius } => Vec3::splat(radius),
            Geometry::Cuboid { half_size } => Mat3::from_quat(pose.rotation).abs() * half_size,
            Geometry::Capsule { radius, half_length } => {
                math::rotate(pose.rotation, Vec3::Y * half_length).abs() + radius
            }
        };
        Aabb::around(pose.position, half_size)
    }
}

impl Geometry {
    /// What a backend needs to take it.
    pub fn ability(&self) -> Ability {
        match self {
            Self::Sphere { .. } => Ability::Spheres,
            Self::Cuboid { .. } => Ability::Cuboids,
            Self::Capsule { .. } => Ability::Capsules,
        }
    }

    /// The distance from `point`, in the shape's own axes, to its farthest point.
    pub fn reach_from(&self, point: Vec3) -> f32 {
        let (half_size, radius) = self.rounded_box();
        (point.abs() + half_size).length() + radius
    }

    /// How far its surface can advance for each radian that it turns about `point`. This is less
    /// than the reach for round shapes: a ball that spins about its centre sweeps nothing.
    pub fn swing_about(&self, point: Vec3) -> f32 {
        (point.abs() + self.rounded_box().0).length()
    }

    /// Half of its least width.
    pub fn half_thickness(&self) -> f32 {
        let (half_size, radius) = self.rounded_box();
        half_size.min_element() + radius
    }

    /// The shape as the points within a radius of a box, which may be flat: its half size, and
    /// that radius.
    #[inline]
    fn rounded_box(&self) -> (Vec3, f32) {
        match *self {
            Self::Sphere { radius } => (Vec3::ZERO, radius),
            Self::Cuboid { half_size } => (half_size, 0.0),
            Self::Capsule { radius, half_length } => (Vec3::Y * half_length, radius),
        }
    }
}
