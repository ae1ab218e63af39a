//! Where two shapes touch, or are about to.

mod capsule_cuboid;
mod cuboids;
mod manifold;
mod predict;
mod round;

use glam::Vec3;

pub use manifold::{MAX_POINTS, Manifold, ManifoldPoint};
pub use predict::predict;
use round::Round;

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
    /// The least box that holds it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds(&self.pose)
    }
}

/// The manifold of two shapes, with the points that are at most `margin` apart.
pub fn collide(first: &Placed<'_>, second: &Placed<'_>, margin: f32) -> Manifold {
    use Geometry::Cuboid;
    let handled = |placed: &Placed<'_>| {
        matches!(
            placed.shape.geometry(),
            Cuboid { .. } | Geometry::Sphere { .. } | Geometry::Capsule { .. }
        )
    };
    match (first.shape.geometry(), second.shape.geometry()) {
        _ if !handled(first) || !handled(second) => Manifold::new(Vec3::Y, f32::MAX),
        (&Cuboid { half_size: one }, &Cuboid { half_size: other }) => {
            let pose = second.pose.relative_to(&first.pose);
            cuboids::collide(one, other, &pose, margin).placed(&first.pose)
        }
        (&Cuboid { half_size }, other) => {
            let round = round_at(other, &second.pose.relative_to(&first.pose));
            capsule_cuboid::collide(half_size, &round, margin).placed(&first.pose)
        }
        (_, Cuboid { .. }) => collide(second, first, margin).flipped(),
        (one, other) => {
            round::collide(&round_at(one, &first.pose), &round_at(other, &second.pose), margin)
        }
    }
}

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
