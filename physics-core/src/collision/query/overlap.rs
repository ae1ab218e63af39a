//! Overlap tests.

use glam::Vec3;

use super::point::{to_solid, to_triangle};
use crate::collision::Placed;
use crate::collision::distance::closest;
use crate::geometry::support::Convex;
use crate::{Aabb, Geometry, Pose, Ray, Surface, Sweep, Triangle, math};

/// Planes whose normals are opposite to within this angle are parallel, in radians.
pub(super) const PARALLEL: f32 = 1e-6;

/// Whether two shapes of any kind are at most `margin` apart. A mesh or a heightfield has no
/// inside, so only its triangles count.
#[doc(alias = "intersects")]
pub fn overlaps(one: &Placed<'_>, other: &Placed<'_>, margin: f32) -> bool {
    use Geometry::*;
    // The simpler shape, the guest, is brought into the local space of the other.
    let rank = |placed: &Placed<'_>| match placed.shape.geometry() {
        Sphere { .. } => 0,
        Cuboid { .. } | Capsule { .. } | Cylinder { .. } | Hull(_) => 1,
        Cone { .. } | TaperedCapsule { .. } => 1,
        Mesh(_) | Heightfield(_) => 2,
        Plane => 3,
    };
    let (target, guest) = if rank(one) >= rank(other) { (one, other) } else { (other, one) };
    let (geometry, pose) = (target.shape.geometry(), guest.pose.relative_to(&target.pose));
    let near_guest = || guest.shape.bounds(&pose).grown(margin);

    if let Sphere { radius } = *guest.shape.geometry() {
        let (center, range) = (pose.position.as_dvec3(), f64::from(radius + margin));
        let reaches = |triangle: &Triangle| to_triangle(triangle, center).distance <= range;
        return match geometry.surface() {
            Some(surface) => any_in_box(surface, &near_guest(), reaches),
            None => to_solid(geometry, center).is_some_and(|found| found.distance <= range),
        };
    }
    let meets = |own: &Convex<'_>| overlaps_convex(own, guest.shape.geometry(), &pose, margin);
    match (geometry.convex(), geometry.surface()) {
        (Some(convex), _) => meets(&convex),
        (_, Some(surface)) => {
            any_in_box(surface, &near_guest(), |triangle| meets(&triangle.into()))
        }
        _ => overlaps_plane(guest.shape.geometry(), &pose, margin),
    }
}

/// Whether `guest` at `pose` is within `margin` of `convex`.
fn overlaps_convex(convex: &Convex<'_>, guest: &Geometry, pose: &Pose, margin: f32) -> bool {
    let meets = |part: &Convex<'_>| {
        closest(convex, part, pose).is_none_or(|closest| closest.distance <= margin)
    };
    let Some(surface) = guest.surface() else {
        return guest.convex().is_some_and(|guest| meets(&guest));
    };
    let extreme =
        |axis| pose.inverse_transform_point(convex.support(math::rotate(pose.rotation, axis)));
    let bounds = Aabb::of(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(extreme));
    any_in_box(surface, &bounds.grown(margin), |triangle| meets(&triangle.into()))
}

/// Whether `guest` at `pose` is within `margin` of the half space below `y = 0`.
fn overlaps_plane(guest: &Geometry, pose: &Pose, margin: f32) -> bool {
    let down = math::rotate(pose.rotation.conjugate(), Vec3::NEG_Y);
    let is_low = |point: Vec3| pose.position.y - point.dot(down) <= margin;
    match (guest.convex(), guest.surface()) {
        (Some(convex), _) => is_low(convex.support(down)),
        (_, Some(surface)) => {
            let bounds = surface.bounds();
            is_low(bounds.center() + bounds.half_size().copysign(down))
                && any_in_box(surface, &bounds, |triangle| triangle.corners.into_iter().any(is_low))
        }
        // Two half spaces meet somewhere unless they face each other.
        _ => down.distance(Vec3::Y) > PARALLEL || is_low(Vec3::ZERO),
    }
}

/// Whether any triangle in `bounds` passes. It uses a sweep of no length, which can stop early.
fn any_in_box(surface: Surface<'_>, bounds: &Aabb, holds: impl Fn(&Triangle) -> bool) -> bool {
    let ray = Ray::new(bounds.center(), Vec3::X).max_distance(0.0);
    let mut found = false;
    surface.along(&Sweep::new(ray, bounds.half_size()), |triangle| {
        found = found || (triangle.bounds().overlaps(bounds) && holds(triangle));
        if found { -1.0 } else { 0.0 }
    });
    found
}
