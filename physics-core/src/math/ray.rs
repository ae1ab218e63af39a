//! Rays, and boxes that move along them.

use glam::{DVec3, Vec3};

/// A half line, or a piece of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The ray's start.
    pub origin: Vec3,
    /// The ray's direction. A world takes any length but zero.
    pub direction: Vec3,
    /// The ray's length, in m.
    pub max_distance: f32,
}

impl Ray {
    /// The ray from `origin` along `direction`, across the whole world.
    pub const fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction, max_distance: f32::MAX }
    }

    /// Sets the ray's length.
    #[must_use]
    pub const fn max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }
}

/// An AABB that moves along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The path of the box's centre, with a unit direction.
    pub ray: Ray,
    /// From the centre to each face.
    pub half_size: Vec3,
}

impl Sweep {
    /// A box of `half_size` along `ray`.
    pub const fn new(ray: Ray, half_size: Vec3) -> Self {
        Self { ray, half_size }
    }

    /// This sweep in the world, if it is seen from `origin`. It is widened by what rounding may do
    /// there, both to it and to the [boxes](crate::Aabb::at) in its way.
    #[inline]
    #[must_use]
    pub fn at(&self, origin: DVec3) -> Self {
        let start = (origin + self.ray.origin.as_dvec3()).as_vec3();
        let rounding = (start.abs() + origin.as_vec3().abs()) * f32::EPSILON;
        Self::new(Ray { origin: start, ..self.ray }, self.half_size + rounding)
    }
}
