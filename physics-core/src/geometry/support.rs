//! Convex shapes as support maps, which are all that GJK and EPA need of a shape.

use glam::{DVec3, Vec3};

use super::taper::Taper;
use crate::{Hull, Triangle};

/// A convex shape in its local space: a core, grown by a convex radius.
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a> {
    /// The shape without its convex radius.
    pub core: Core<'a>,
    /// In m.
    pub radius: f32,
}

/// The core of a [`Convex`].
#[derive(Clone, Copy, Debug)]
pub enum Core<'a> {
    /// A box of this half size. It is a point for a ball, and a segment for a capsule.
    Cuboid(Vec3),
    /// A cylinder along Y.
    Cylinder {
        radius: f32,
        half_length: f32,
    },
    /// A cone, or a tapered capsule less its lesser radius.
    Taper(Taper),
    Hull(&'a Hull),
    Triangle([Vec3; 3]),
}

impl Convex<'_> {
    /// The origin alone.
    pub const POINT: Self = Self { core: Core::Cuboid(Vec3::ZERO), radius: 0.0 };

    /// The support point: the farthest along the unit vector `direction`.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.core.support(direction.as_dvec3()).as_vec3() + direction * self.radius
    }

    /// The radius on which the shape rolls, or zero.
    #[inline]
    pub fn rolling_radius(&self) -> f32 {
        match self.core {
            Core::Cylinder { radius, .. } => radius,
            Core::Taper(taper) => taper.max_radius() + self.radius,
            Core::Cuboid(_) | Core::Hull(_) | Core::Triangle(_) => self.radius,
        }
    }

    /// The same at a `point` of its surface. On a taper it changes along the axis.
    #[inline]
    pub fn rolling_radius_at(&self, point: Vec3) -> f32 {
        let Core::Taper(Taper { radii: [bottom, top], half_length, .. }) = self.core else {
            return self.rolling_radius();
        };
        let along = (0.5 + 0.5 * point.y / half_length).clamp(0.0, 1.0);
        bottom + (top - bottom) * along + self.radius
    }

    /// The whole shape, with its convex radius, if it is a cone or a tapered capsule.
    #[inline]
    pub fn taper(&self) -> Option<Taper> {
        let Core::Taper(core) = self.core else { return None };
        Some(Taper { radii: core.radii.map(|radius| radius + self.radius), ..core })
    }
}

impl Core<'_> {
    /// The support point in `direction`, which may have any length.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match *self {
            Self::Cuboid(half_size) => half_size.as_dvec3().copysign(direction),
            Self::Cylinder { radius, half_length } => {
                let outward = direction.with_y(0.0).normalize_or(DVec3::X);
                (outward * f64::from(radius)).with_y(f64::from(half_length).copysign(direction.y))
            }
            Self::Taper(taper) => taper.support(direction),
            Self::Hull(hull) => hull.support(direction.as_vec3()).as_dvec3(),
            Self::Triangle([a, b, c]) => {
                let farther = |one: DVec3, other: DVec3| {
                    if (other - one).dot(direction) > 0.0 { other } else { one }
                };
                farther(farther(a.as_dvec3(), b.as_dvec3()), c.as_dvec3())
            }
        }
    }
}

impl From<&Triangle> for Convex<'_> {
    #[inline]
    fn from(triangle: &Triangle) -> Self {
        Self { core: Core::Triangle(triangle.corners), radius: 0.0 }
    }
}
