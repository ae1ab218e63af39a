//! Where two shapes touch, or are about to.

use glam::Vec3;

use super::convex::capsules::{self, Round};
use super::convex::hulls::Cache;
use super::convex::shape::Solid;
use super::convex::{self, capsule_cuboid, cuboids};
use super::manifold::Manifold;
use super::{Placed, mesh};
use crate::{Geometry, Pose, math};

/// The manifold of two shapes, with the points that are at most `margin` apart.
///
/// Of a mesh or heightfield it is the deepest region. Two shapes without volume never touch.
#[inline]
pub fn collide(first: &Placed<'_>, second: &Placed<'_>, margin: f32) -> Manifold {
    collide_cached(first, second, margin, &mut Cache::default())
}

/// As [`collide`], but sooner for a pair with a hull that keeps its `cache` from step to step.
pub(crate) fn collide_cached(
    first: &Placed<'_>,
    second: &Placed<'_>,
    margin: f32,
    cache: &mut Cache,
) -> Manifold {
    use Geometry::{Capsule, Cuboid, Heightfield, Mesh, Plane, Sphere};
    let relative = || second.pose.relative_to(&first.pose);
    match (first.shape.geometry(), second.shape.geometry()) {
        (&Cuboid { half_size: one }, &Cuboid { half_size: other }) => {
            cuboids::collide(one, other, &relative(), margin).placed(&first.pose)
        }
        (&Cuboid { half_size }, other @ (Sphere { .. } | Capsule { .. })) => {
            let round = round_at(other, &relative());
            capsule_cuboid::collide(half_size, &round, margin).placed(&first.pose)
        }
        (one @ (Sphere { .. } | Capsule { .. }), other @ (Sphere { .. } | Capsule { .. })) => {
            capsules::collide(&round_at(one, &first.pose), &round_at(other, &second.pose), margin)
        }
        (Mesh(_) | Heightfield(_), _) => mesh::foremost(first, second, Vec3::ZERO, margin).0,
        (one, other) if rank(one) > rank(other) => {
            collide_cached(second, first, margin, cache).flipped()
        }
        (one, other) => match (one, Solid::new(one), Solid::new(other)) {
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

/// A pair is worked out in the axes of the shape that comes earlier here.
#[inline]
fn rank(geometry: &Geometry) -> u8 {
    match geometry {
        Geometry::Mesh(_) | Geometry::Heightfield(_) => 0,
        Geometry::Plane => 1,
        Geometry::Cuboid { .. } => 2,
        Geometry::Hull(_) => 3,
        Geometry::Cylinder { .. } => 4,
        Geometry::Capsule { .. } | Geometry::Sphere { .. } => 5,
    }
}

#[inline]
fn round_at(geometry: &Geometry, pose: &Pose) -> Round {
    let (half_axis, radius) = match *geometry {
        Geometry::Sphere { radius } => (Vec3::ZERO, radius),
        Geometry::Capsule { radius, half_length } => {
            (math::rotate(pose.rotation, Vec3::Y * half_length), radius)
        }
        _ => unreachable!("other shapes have routines of their own"),
    };
    Round { center: pose.position, half_axis, radius }
}
