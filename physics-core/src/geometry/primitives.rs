//! The kinds of shape, and what each kind is like.

use std::sync::Arc;

use glam::Vec3;

use super::support::{Convex, Core};
use super::taper::Taper;
use crate::limits::{MAX_DISTANCE, MAX_SIZE};
use crate::{Ability, Heightfield, Hull, Mesh, Surface};

/// How far a plane is taken to reach from its origin when it turns, in m.
const PLANE_REACH: f32 = 2.0 * MAX_DISTANCE;

/// What a [`Shape`](crate::Shape) is, for backends and renderers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// A sphere.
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
    /// A capsule along Y.
    #[non_exhaustive]
    Capsule {
        /// In m.
        radius: f32,
        /// Half of the straight part, in m.
        half_length: f32,
    },
    /// A cylinder along Y.
    #[non_exhaustive]
    Cylinder {
        /// In m.
        radius: f32,
        /// From the centre to each end, in m.
        half_length: f32,
    },
    /// A cone along Y, which is cut off unless one radius is zero.
    #[non_exhaustive]
    Cone {
        /// Of the bottom and of the top, in m.
        radii: [f32; 2],
        /// From the origin to each end, in m.
        half_length: f32,
    },
    /// The convex hull of two balls on the Y axis.
    #[non_exhaustive]
    TaperedCapsule {
        /// Of the bottom ball and of the top one, in m.
        radii: [f32; 2],
        /// From the origin to the centre of each ball, in m.
        half_length: f32,
    },
    /// A convex hull.
    Hull(Arc<Hull>),
    /// A triangle mesh.
    Mesh(Arc<Mesh>),
    /// A heightfield.
    Heightfield(Arc<Heightfield>),
    /// The half space below `y = 0`.
    Plane,
}

impl Geometry {
    /// The ability that a backend needs for this shape.
    pub fn ability(&self) -> Ability {
        match self {
            Self::Sphere { .. } => Ability::Spheres,
            Self::Cuboid { .. } => Ability::Cuboids,
            Self::Capsule { .. } => Ability::Capsules,
            Self::Cylinder { .. } => Ability::Cylinders,
            Self::Cone { .. } => Ability::Cones,
            Self::TaperedCapsule { .. } => Ability::TaperedCapsules,
            Self::Hull(_) => Ability::ConvexHulls,
            Self::Mesh(_) => Ability::Meshes,
            Self::Heightfield(_) => Ability::Heightfields,
            Self::Plane => Ability::Planes,
        }
    }

    /// Whether it has a finite volume, and so a mass. Meshes, heightfields and planes do not.
    #[inline]
    pub fn has_volume(&self) -> bool {
        self.convex().is_some()
    }

    /// Its triangles, if it is a mesh or a heightfield.
    #[inline]
    pub fn surface(&self) -> Option<Surface<'_>> {
        match self {
            Self::Mesh(mesh) => Some(Surface::Mesh(mesh)),
            Self::Heightfield(field) => Some(Surface::Heightfield(field)),
            Self::Sphere { .. }
            | Self::Cuboid { .. }
            | Self::Capsule { .. }
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::TaperedCapsule { .. }
            | Self::Hull(_)
            | Self::Plane => None,
        }
    }

    /// Its profile, if it is a cone or a tapered capsule.
    #[inline]
    #[doc(hidden)]
    pub fn taper(&self) -> Option<Taper> {
        match *self {
            Self::Cone { radii, half_length } => Some(Taper::cone(radii, half_length)),
            Self::TaperedCapsule { radii, half_length } => Some(Taper::capsule(radii, half_length)),
            _ => None,
        }
    }

    /// The support map, unless this is a mesh, a heightfield or a plane.
    #[inline]
    pub(crate) fn convex(&self) -> Option<Convex<'_>> {
        let (core, radius) = match *self {
            Self::Sphere { radius } => (Core::Cuboid(Vec3::ZERO), radius),
            Self::Cuboid { half_size } => (Core::Cuboid(half_size), 0.0),
            Self::Capsule { radius, half_length } => (Core::Cuboid(Vec3::Y * half_length), radius),
            Self::Cylinder { radius, half_length } => (Core::Cylinder { radius, half_length }, 0.0),
            Self::Cone { radii, half_length } => {
                (Core::Taper(Taper::cone(radii, half_length)), 0.0)
            }
            Self::TaperedCapsule { radii, half_length } => {
                let whole = Taper::capsule(radii, half_length);
                let radius = whole.radii[0].min(whole.radii[1]);
                (Core::Taper(Taper { radii: whole.radii.map(|it| it - radius), ..whole }), radius)
            }
            Self::Hull(ref hull) => (Core::Hull(hull), 0.0),
            Self::Mesh(_) | Self::Heightfield(_) | Self::Plane => return None,
        };
        Some(Convex { core, radius })
    }

    /// The bounding radius about a local `point`: the distance to the shape's farthest point. For a
    /// mesh or heightfield it is to the farthest corner of its AABB.
    #[doc(alias = "bounding_radius")]
    pub fn reach_from(&self, point: Vec3) -> f32 {
        let radius = self.convex().map_or(0.0, |convex| convex.radius);
        self.swing_about(point) + radius
    }

    /// A local point in the middle of a solid. That is its origin, unless it is a hull, which may lie far from that.
    #[inline]
    pub fn middle(&self) -> Vec3 {
        if let Self::Hull(hull) = self { hull.center } else { Vec3::ZERO }
    }

    /// How far the surface can advance for each radian of rotation about `point`. For round shapes
    /// this is less than the bounding radius: a sphere that spins about its centre sweeps nothing.
    pub fn swing_about(&self, point: Vec3) -> f32 {
        let to_corner =
            |center: Vec3, half_size: Vec3| ((point - center).abs() + half_size).length();
        match *self {
            Self::Sphere { .. } => point.length(),
            Self::Cuboid { half_size } => to_corner(Vec3::ZERO, half_size),
            Self::Capsule { half_length, .. } => to_corner(Vec3::ZERO, Vec3::Y * half_length),
            Self::Cylinder { radius, half_length } => {
                let across = point.with_y(0.0).length() + radius;
                Vec3::new(across, point.y.abs() + half_length, 0.0).length()
            }
            Self::Cone { radii, half_length } => Taper::cone(radii, half_length).reach_from(point),
            Self::TaperedCapsule { radii, half_length } => {
                let taper = Taper::capsule(radii, half_length);
                taper.reach_from(point) - taper.radii[0].min(taper.radii[1])
            }
            Self::Hull(ref hull) => {
                let squares = hull.vertices().iter().map(|vertex| vertex.distance_squared(point));
                squares.fold(0.0, f32::max).sqrt()
            }
            Self::Mesh(ref mesh) => to_corner(mesh.bounds.center(), mesh.bounds.half_size()),
            Self::Heightfield(ref field) => {
                to_corner(field.bounds.center(), field.bounds.half_size())
            }
            Self::Plane => PLANE_REACH,
        }
    }

    /// The radius on which the shape rolls, or zero.
    #[inline]
    #[doc(hidden)]
    pub fn rolling_radius(&self) -> f32 {
        self.convex().map_or(0.0, |convex| convex.rolling_radius())
    }

    /// Half of its least width. A mesh or heightfield has none, and a plane the greatest size.
    #[inline]
    pub fn half_thickness(&self) -> f32 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            Self::Cuboid { half_size } => half_size.min_element(),
            Self::Cylinder { radius, half_length } => radius.min(half_length),
            Self::Cone { radii, half_length } => Taper::cone(radii, half_length).half_thickness(),
            Self::TaperedCapsule { radii: [bottom, top], .. } => bottom.max(top),
            Self::Hull(ref hull) => hull.half_thickness,
            Self::Mesh(_) | Self::Heightfield(_) => 0.0,
            Self::Plane => MAX_SIZE,
        }
    }
}
