//! Picks the collision routine for a pair of shapes.

use glam::Vec3;

use super::convex::capsules::{self, Segment};
use super::convex::hulls::SatCache;
use super::convex::shape::ConvexShape;
use super::convex::{self, capsule_cuboid, cuboids, flat_spot};
use super::manifold::Manifold;
use super::{Placed, mesh};
use crate::{Geometry, Pose, math};

/// The contact manifold of two shapes, with the points whose separation is at most `margin`.
///
/// On a mesh or a heightfield, it is the deepest region's. Two shapes without volume never touch.
#[inline]
pub fn collide(first: &Placed<'_>, second: &Placed<'_>, margin: f32) -> Manifold {
    collide_cached(first, second, margin, &mut SatCache::default())
}

/// As [`collide`], but faster for a pair with a hull that keeps its `cache` between steps.
#[inline]
pub(crate) fn collide_cached(
    first: &Placed<'_>,
    second: &Placed<'_>,
    margin: f32,
    cache: &mut SatCache,
) -> Manifold {
    let mut manifold = collide_by_kind(first, second, margin, cache);
    if !manifold.points.is_empty() {
        flat_spot::spread(&mut manifold, [first, second], margin);
    }
    manifold
}

fn collide_by_kind(
    first: &Placed<'_>,
    second: &Placed<'_>,
    margin: f32,
    cache: &mut SatCache,
) -> Manifold {
    use Geometry::{Capsule, Cuboid, Heightfield, Mesh, Plane, Sphere};
    let relative = || second.pose.relative_to(&first.pose);
    match (first.shape.geometry(), second.shape.geometry()) {
        (&Cuboid { half_size: one }, &Cuboid { half_size: other }) => {
            cuboids::collide(one, other, &relative(), margin).placed(&first.pose)
        }
        (&Cuboid { half_size }, other @ (Sphere { .. } | Capsule { .. })) => {
            let capsule = capsule_at(other, &relative());
            capsule_cuboid::collide(half_size, &capsule, margin).placed(&first.pose)
        }
        (one @ (Sphere { .. } | Capsule { .. }), other @ (Sphere { .. } | Capsule { .. })) => {
            let (one, other) = (capsule_at(one, &first.pose), capsule_at(other, &second.pose));
            capsules::collide(&one, &other, margin)
        }
        (Mesh(_) | Heightfield(_), _) => mesh::first_manifold(first, second, Vec3::ZERO, margin).0,
        (one, other) if rank(one) > rank(other) => {
            collide_by_kind(second, first, margin, cache).flipped()
        }
        // Any other pair needs only its support maps. `rank` lists every shape.
        (one, other) => match (one, ConvexShape::new(one), ConvexShape::new(other)) {
            (Plane, _, Some(other)) => {
                convex::on_plane(&other.at(&relative()), margin).placed(&first.pose)
            }
            (_, Some(one), Some(other)) => {
                convex::collide(&one, other, &relative(), margin, cache).placed(&first.pose)
            }
            _ => Manifold::new(Vec3::Y, f32::MAX),
        },
    }
}

/// A pair is collided in the local space of the shape with the lower rank.
#[inline]
fn rank(geometry: &Geometry) -> u8 {
    match geometry {
        Geometry::Mesh(_) | Geometry::Heightfield(_) => 0,
        Geometry::Plane => 1,
        Geometry::Cuboid { .. } => 2,
        Geometry::Hull(_) => 3,
        Geometry::Cylinder { .. } | Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => 4,
        Geometry::Capsule { .. } | Geometry::Sphere { .. } => 5,
    }
}

/// The segment of a sphere or a capsule at `pose`.
#[inline]
fn capsule_at(geometry: &Geometry, pose: &Pose) -> Segment {
    let (half_axis, radius) = if let Geometry::Capsule { radius, half_length } = *geometry {
        (math::rotate(pose.rotation, Vec3::Y * half_length), radius)
    } else {
        (Vec3::ZERO, geometry.half_thickness())
    };
    Segment { center: pose.position, half_axis, radius }
}
