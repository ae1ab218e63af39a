//! Manifolds of two convex shapes, in the local space of the first.
//!
//! Spheres, capsules and boxes have routines of their own. This file has the general route, for
//! hulls, cylinders and tapers: find the separating axis, by SAT or else GJK and EPA, and then clip.

pub(super) mod capsule_cuboid;
pub(super) mod capsules;
pub(super) mod clipping;
pub(super) mod cuboids;
pub(crate) mod flat_spot;
pub(crate) mod hulls;
pub(super) mod polytope;
pub(super) mod reduction;
pub(crate) mod shape;

use glam::{Vec2, Vec3};

use super::graze_depth;
use super::manifold::Manifold;
use crate::geometry::support::Core;
use crate::{Pose, Taper};
use clipping::{Contacts, ReferenceFace};
use hulls::{Pair, SatCache};
use polytope::Polytope;
use reduction::reduce;
use shape::{Axis, ConvexShape, SupportFace};

/// Whatever the margin, separations below this are exact and not lower bounds, in m. It is above
/// the distance at which a contact ends.
const MIN_CUTOFF: f32 = 0.01;

/// The manifold of any two convex shapes. `pose` is the second's, relative to the first.
pub(crate) fn collide(
    first: &ConvexShape<'_>,
    second: ConvexShape<'_>,
    pose: &Pose,
    margin: f32,
    cache: &mut SatCache,
) -> Manifold {
    let (second, cutoff) = (&second.at(pose), margin.max(MIN_CUTOFF));
    let polytopes = [Polytope::new(first), Polytope::new(second)];
    let search =
        || Axis::search(first, second, pose).unwrap_or_else(|| along(first, second, Vec3::Y));
    let mut reference = None;
    let axis = match (polytopes, first.convex.core) {
        ([Some(one), Some(other)], _) => {
            let pair = Pair { shapes: [first, second], polytopes: [one, other] };
            let (feature, axis) = pair.axis(cutoff, cache);
            if axis.separation <= margin {
                reference = pair.reference_face(feature, axis.normal);
            }
            axis
        }
        ([Some(polytope), None], _) => over_face(&polytope, second, cutoff).unwrap_or_else(search),
        (_, Core::Cylinder { radius, half_length }) if second.is_ball() => {
            cylinder_and_ball(radius, half_length, pose.position, second.convex.radius)
        }
        (_, Core::Taper(core)) if second.is_ball() => {
            let radii = [first.convex.radius, second.convex.radius];
            taper_and_ball(&core, pose.position, radii)
        }
        _ if first.convex.taper().or(second.convex.taper()).is_some() => search(),
        _ => side_by_side(first, second, cutoff).unwrap_or_else(search),
    };

    let reference = || reference.unwrap_or_else(|| ReferenceFace::find(first, second, axis.normal));
    let mut manifold = clipping::manifold_on([first, second], &axis, reference, margin);
    if manifold.points.is_empty() && axis.witness.is_none() && axis.separation < MIN_CUTOFF {
        // Past a sharp tip, the SAT separation is far less than the distance, so fall back on GJK.
        manifold = clipping::manifold(first, second, &search(), margin);
    }
    if !second.is_round() && grazes([first, second], &polytopes, &manifold) {
        manifold.points.clear();
    }
    manifold
}

/// The manifold of a shape on the half space below `y = 0`.
pub(crate) fn on_plane(shape: &ConvexShape<'_>, margin: f32) -> Manifold {
    let mut manifold = Manifold::new(Vec3::Y, shape.support(Vec3::NEG_Y).y);
    if manifold.separation <= margin {
        let mut polygon = SupportFace::new();
        shape.support_face(Vec3::NEG_Y, &mut polygon);
        let near = polygon.iter().filter(|corner| corner.y <= margin);
        let contacts = Contacts::from_iter(near.map(|&corner| (corner, corner.y)));
        manifold.add_all(&reduce(&contacts, Vec3::Y, shape.half_thickness));
    }
    manifold
}

#[inline]
fn along(first: &ConvexShape<'_>, second: &ConvexShape<'_>, normal: Vec3) -> Axis {
    Axis::new(normal, (second.support(-normal) - first.support(normal)).dot(normal))
}

/// A shortcut past GJK: the axis of a polytope's face, if the other shape is beyond the `cutoff` or
/// squarely over that face.
#[inline]
fn over_face(polytope: &Polytope<'_>, other: &ConvexShape<'_>, cutoff: f32) -> Option<Axis> {
    let support = |direction| other.support(direction);
    let face = polytope.best_face(other.center(), &support, [f32::MIN, cutoff]);
    (face.separation > cutoff || polytope.is_conclusive(&face)).then_some(Axis {
        normal: face.normal,
        separation: face.separation,
        witness: Some(face.deepest),
    })
}

/// A shortcut past GJK: the axis from a cylinder to a cylinder or capsule that is beyond the
/// `cutoff`, or touches it side to side.
fn side_by_side(first: &ConvexShape<'_>, second: &ConvexShape<'_>, cutoff: f32) -> Option<Axis> {
    let (one, other) =
        (first.support_edge(Vec3::X)?, second.support_edge(second.direction(Vec3::X))?);
    let [from, to] = one.closest_points(&other);
    let mut axis = along(first, second, (to - from).try_normalize()?);
    let is_square = |half_axis: Vec3| half_axis.dot(axis.normal).abs() <= 1e-5 * half_axis.length();
    let graze = graze_depth(first.half_thickness.min(second.half_thickness));
    let along_ends = |half_axis: Vec3| {
        let normal = half_axis.normalize_or_zero();
        along(first, second, normal).separation.max(along(first, second, -normal).separation)
    };
    let is_shallow =
        axis.separation > (-graze).max(along_ends(one.half_axis)).max(along_ends(other.half_axis));
    axis.witness = Some(to - axis.normal * other.radius);
    (axis.separation > cutoff
        || is_shallow && is_square(one.half_axis) && is_square(other.half_axis))
    .then_some(axis)
}

/// In the plane through the cylinder's axis and the ball's centre, the cylinder is a rectangle.
fn cylinder_and_ball(radius: f32, half_length: f32, center: Vec3, ball_radius: f32) -> Axis {
    let across = center.with_y(0.0);
    let excess = Vec2::new(across.length() - radius, center.y.abs() - half_length);
    let (direction, distance) = if excess.min_element() > 0.0 {
        (excess.normalize_or(Vec2::Y), excess.length())
    } else {
        (Vec2::AXES[excess.max_position()], excess.max_element())
    };
    let normal =
        (across.normalize_or(Vec3::X) * direction.x).with_y(direction.y.copysign(center.y));
    Axis {
        normal,
        separation: distance - ball_radius,
        witness: Some(center - normal * ball_radius),
    }
}

/// The axis from the `core` of a taper to the `center` of a ball, less the convex radius of each.
fn taper_and_ball(core: &Taper, center: Vec3, [radius, ball_radius]: [f32; 2]) -> Axis {
    let (distance, normal) = core.signed_distance(center.as_dvec3());
    let (separation, normal) = (distance as f32 - radius - ball_radius, normal.as_vec3());
    Axis { normal, separation, witness: Some(center - normal * ball_radius) }
}

/// Whether the contact is a ghost collision: one shape catches the other by no more than a graze,
/// as at the seams of a tiled floor.
#[inline]
fn grazes(
    shapes: [&ConvexShape<'_>; 2],
    polytopes: &[Option<Polytope<'_>>; 2],
    met: &Manifold,
) -> bool {
    let Some(point) = met.points.first() else { return false };
    let depth = graze_depth(shapes[0].half_thickness.min(shapes[1].half_thickness));
    (0..2).any(|side| {
        let (own, other) = (shapes[side], shapes[1 - side]);
        let support = |direction| own.local_point(other.support(own.direction(direction)));
        polytopes[side].is_some_and(|polytope| {
            let contact = (own.local_point(point.position), own.local_direction(met.normal));
            polytope.is_grazed(contact, &support, depth)
        })
    })
}
