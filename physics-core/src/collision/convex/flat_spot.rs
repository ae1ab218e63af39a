//! A small body on a large round one, such as a crate on a planet.
//!
//! A face touches a ball at one point, which leaps across the face at the least tilt. No step is short
//! enough to follow that, and the body would tremble for ever. So the round shape counts as flat around
//! the contact, as far as it falls away by [`MAX_SAGITTA`]. The small body's support face is clipped to
//! that flat spot. Its separation stays exact.

use glam::Vec3;

use super::clipping::{Contacts, clip_to_plane};
use super::reduction::reduce;
use super::shape::{ConvexShape, SupportFace};
use crate::collision::Placed;
use crate::collision::manifold::Manifold;
use crate::{Geometry, math};

/// How far the edge of a flat spot is above the true surface, in m.
const MAX_SAGITTA: f32 = 5e-4;
/// The flat spot grows from nothing to its full width between these ratios of the round shape's radius
/// to the other's. Below them a body rocks slowly, as a plank does on a log.
const RATIOS: [f32; 2] = [3.0, 6.0];
/// A normal is across an axis if the cosine between them is below this.
const SQUARE: f32 = 1e-3;

/// Whether either of two shapes has a flat spot where the other touches it.
pub fn has_flat_spot(one: &Geometry, other: &Geometry) -> bool {
    half_width(one, other).or_else(|| half_width(other, one)).is_some()
}

/// Spreads the points of the `manifold` of two shapes over a flat spot, if either has one.
#[inline]
pub(crate) fn spread(manifold: &mut Manifold, [first, second]: [&Placed<'_>; 2], margin: f32) {
    let (one, other) = (first.shape.geometry(), second.shape.geometry());
    if let Some(width) = half_width(one, other) {
        clip_to_spot(manifold, [first, second], width, margin);
    } else if let Some(width) = half_width(other, one) {
        manifold.normal = -manifold.normal;
        clip_to_spot(manifold, [second, first], width, margin);
        manifold.normal = -manifold.normal;
    }
}

/// Of the flat spot that a `round` shape has under a `small` one.
#[inline]
fn half_width(round: &Geometry, small: &Geometry) -> Option<f32> {
    use Geometry::{Capsule, Cylinder, Sphere};
    let (Sphere { radius } | Capsule { radius, .. } | Cylinder { radius, .. }) = *round else {
        return None;
    };
    if matches!(small, Sphere { .. }) || radius <= RATIOS[0] * small.half_thickness() {
        return None;
    }
    let ratio = radius / small.reach_from(ConvexShape::new(small)?.center());
    let growth = ((ratio - RATIOS[0]) / (RATIOS[1] - RATIOS[0])).min(1.0);
    (growth > 0.0).then(|| growth * (2.0 * radius * MAX_SAGITTA).sqrt())
}

/// Works in the local space of the `small` shape, where the numbers are small. The normal points at that.
#[inline(never)]
fn clip_to_spot(
    manifold: &mut Manifold,
    [round, small]: [&Placed<'_>; 2],
    half_width: f32,
    margin: f32,
) {
    let Some(shape) = ConvexShape::new(small.shape.geometry()) else { return };
    let normal = small.pose.inverse_transform_vector(manifold.normal);
    let mut contacts = Contacts::from_iter(manifold.points.iter().map(|point| {
        let middle = small.pose.inverse_transform_point(point.position);
        (middle + normal * (0.5 * point.separation), point.separation)
    }));
    let deepest = contacts.iter().copied().min_by(|one, other| one.1.total_cmp(&other.1));
    let Some((touch, separation)) = deepest else { return };

    let mut face = SupportFace::new();
    shape.support_face(-normal, &mut face);
    let mut keep_between = |direction: Vec3, center: Vec3, half_width: f32| {
        for outward in [direction, -direction] {
            clip_to_plane(&mut face, outward, center.dot(outward) + half_width);
        }
    };
    let round_pose = round.pose.relative_to(&small.pose);
    let axis = round_pose.transform_vector(Vec3::Y);
    match *round.shape.geometry() {
        Geometry::Capsule { half_length, .. } | Geometry::Cylinder { half_length, .. }
            if axis.dot(normal).abs() < SQUARE =>
        {
            keep_between(axis.cross(normal), touch, half_width);
            keep_between(axis, round_pose.position, half_length);
            // Points that are off the spot bear nothing, and would crowd out its corners.
            contacts.retain(|it| (it.0 - touch).dot(axis.cross(normal)).abs() <= half_width);
        }
        Geometry::Cylinder { .. } => return,
        _ => {
            let tangent = math::perpendicular(normal);
            keep_between(tangent, touch, half_width);
            keep_between(tangent.cross(normal), touch, half_width);
        }
    }
    let corners = face.iter().map(|&it| (it, separation + (it - touch).dot(normal).max(0.0)));
    contacts.extend(corners.filter(|corner| corner.1 <= margin));
    let kept = reduce(&contacts, normal, shape.half_thickness);
    manifold.points = Manifold::new(normal, separation).with(&kept).placed(&small.pose).points;
}
