//! Where two shapes touch, or are about to.

mod capsule_cuboid;
mod cuboids;
mod hulls;
mod manifold;
mod meet;
mod outline;
mod patch;
mod polytope;
mod predict;
mod round;
mod short_list;
mod solid;
mod solids;
mod surface;

use glam::Vec3;

pub use hulls::Cache;
pub use manifold::{MAX_POINTS, Manifold, ManifoldPoint};
pub use meet::meet;
pub use predict::{predict, predict_cached};
use round::Round;
pub use short_list::ShortList;
use solid::Solid;
pub use surface::{
    MAX_REGIONS, Region, Regions, Vicinity, predict_surface, predict_surface_cached,
};

use crate::{Aabb, Geometry, Pose, Shape, math};

/// A shape at a pose.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The shape.
    pub shape: &'a Shape,
    /// Where it is.
    pub pose: Pose,
}

impl Placed<'_> {
    /// A box that holds it, as from [`Shape::bounds`].
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds(&self.pose)
    }
}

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
            round::collide(&round_at(one, &first.pose), &round_at(other, &second.pose), margin)
        }
        (Mesh(_) | Heightfield(_), _) => surface::foremost(first, second, Vec3::ZERO, margin).0,
        (one, other) if rank(one) > rank(other) => {
            collide_cached(second, first, margin, cache).flipped()
        }
        (one, other) => match (one, Solid::new(one), Solid::new(other)) {
            (Plane, _, Some(other)) => {
                solids::on_plane(&other.at(&relative()), margin).placed(&first.pose)
            }
            (_, Some(one), Some(other)) => {
                solids::collide(&one, other, &relative(), margin, cache).placed(&first.pose)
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

/// Whatever the margin, gaps below this are measured and not just bounded, in m. It is above the
/// gap at which touching ends.
const MEASURED_GAP: f32 = 0.01;

/// A shape that passes another by no more than this depth only grazes it, in m. It is more than
/// a resting body sinks in, so that the seams of a tiled floor trip nothing.
#[inline]
fn graze_depth(half_thickness: f32) -> f32 {
    (0.05 * half_thickness).min(0.0025)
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

#[cfg(test)]
mod tests;
