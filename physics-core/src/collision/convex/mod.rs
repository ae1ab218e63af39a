//! The pairs of convex shapes that have a hull, a cylinder or a plane, in the axes of the first.

pub(super) mod capsule_cuboid;
pub(super) mod capsules;
pub(super) mod clipping;
pub(super) mod cuboids;
pub(crate) mod hulls;
pub(super) mod polytope;
pub(super) mod shape;
pub(super) mod support_face;

use glam::{Vec2, Vec3};

use super::graze_depth;
use super::manifold::Manifold;
use crate::Pose;
use crate::geometry::support::Core;
use clipping::{Touches, widest};
use hulls::{Cache, Pair};
use polytope::Polytope;
use shape::{Axis, Solid};
use support_face::Outline;

/// Whatever the margin, gaps below this are measured and not just bounded, in m. It is above the
/// gap at which touching ends.
const MEASURED_GAP: f32 = 0.01;

/// `pose` is that of the second.
pub(crate) fn collide(
    first: &Solid<'_>,
    second: Solid<'_>,
    pose: &Pose,
    margin: f32,
    cache: &mut Cache,
) -> Manifold {
    let (second, enough) = (&second.at(pose), margin.max(MEASURED_GAP));
    let polytopes = [Polytope::new(first), Polytope::new(second)];
    let search =
        || Axis::search(first, second, pose).unwrap_or_else(|| along(first, second, Vec3::Y));
    let axis = match (polytopes, first.convex.core) {
        ([Some(one), Some(other)], _) => {
            Pair { solids: [first, second], polytopes: [one, other] }.axis(enough, cache)
        }
        ([Some(polytope), None], _) => over_face(&polytope, second, enough).unwrap_or_else(search),
        (_, Core::Cylinder { radius, half_length }) if second.is_ball() => {
            cylinder_and_ball(radius, half_length, pose.position, second.convex.radius)
        }
        _ => side_by_side(first, second, enough).unwrap_or_else(search),
    };

    let mut manifold = clipping::manifold(first, second, &axis, margin);
    if manifold.points.is_empty() && axis.witness.is_none() && axis.gap < MEASURED_GAP {
        // Past a sharp tip, the gap along a face or across edges is far less than the distance.
        manifold = clipping::manifold(first, second, &search(), margin);
    }
    if !second.is_round() && grazes([first, second], &polytopes, &manifold) {
        manifold.points.clear();
    }
    manifold
}

/// Against all that is below `y = 0`.
pub(crate) fn on_plane(solid: &Solid<'_>, margin: f32) -> Manifold {
    let mut manifold = Manifold::new(Vec3::Y, solid.support(Vec3::NEG_Y).y);
    if manifold.gap <= margin {
        let mut outline = Outline::new();
        solid.outline(Vec3::NEG_Y, &mut outline);
        let near = outline.iter().filter(|corner| corner.y <= margin);
        let touches = Touches::from_iter(near.map(|&corner| (corner, corner.y)));
        manifold.add_all(&widest(&touches, Vec3::Y, solid.half_thickness));
    }
    manifold
}

#[inline]
fn along(first: &Solid<'_>, second: &Solid<'_>, normal: Vec3) -> Axis {
    Axis::new(normal, (second.support(-normal) - first.support(normal)).dot(normal))
}

/// The axis to a shape that is far from a polytope, or squarely over one of its faces.
#[inline]
fn over_face(polytope: &Polytope<'_>, other: &Solid<'_>, enough: f32) -> Option<Axis> {
    let support = |direction| other.support(direction);
    let face = polytope.best_face(other.center(), &support, [f32::MIN, enough]);
    (face.gap > enough || polytope.is_settled_by(&face)).then_some(Axis {
        normal: face.normal,
        gap: face.gap,
        witness: Some(face.deepest),
    })
}

/// The axis from a cylinder to a cylinder or capsule that is far from it, or touches side to side.
fn side_by_side(first: &Solid<'_>, second: &Solid<'_>, enough: f32) -> Option<Axis> {
    let (one, other) = (first.line(Vec3::X)?, second.line(second.direction(Vec3::X))?);
    let [from, to] = one.closest_points(&other);
    let mut axis = along(first, second, (to - from).try_normalize()?);
    let is_square = |half_axis: Vec3| half_axis.dot(axis.normal).abs() <= 1e-5 * half_axis.length();
    let graze = graze_depth(first.half_thickness.min(second.half_thickness));
    let ends_gap = |half_axis: Vec3| {
        let normal = half_axis.normalize_or_zero();
        along(first, second, normal).gap.max(along(first, second, -normal).gap)
    };
    let is_shallow =
        axis.gap > (-graze).max(ends_gap(one.half_axis)).max(ends_gap(other.half_axis));
    axis.witness = Some(to - axis.normal * other.radius);
    (axis.gap > enough || is_shallow && is_square(one.half_axis) && is_square(other.half_axis))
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
    Axis { normal, gap: distance - ball_radius, witness: Some(center - normal * ball_radius) }
}

/// Whether one shape only catches the other by a sliver, as at the seams of a tiled floor.
#[inline]
fn grazes(solids: [&Solid<'_>; 2], polytopes: &[Option<Polytope<'_>>; 2], met: &Manifold) -> bool {
    let Some(point) = met.points.first() else { return false };
    let depth = graze_depth(solids[0].half_thickness.min(solids[1].half_thickness));
    (0..2).any(|side| {
        let (own, other) = (solids[side], solids[1 - side]);
        let support = |direction| own.local_point(other.support(own.direction(direction)));
        polytopes[side].is_some_and(|polytope| {
            let touch = (own.local_point(point.position), own.local_direction(met.normal));
            polytope.is_grazed(touch, &support, depth)
        })
    })
}
