//! Whether two shapes share a point.

use glam::Vec3;

use super::point::{to_solid, to_triangle};
use crate::collision::Placed;
use crate::collision::distance::closest;
use crate::geometry::support::Convex;
use crate::{Aabb, Geometry, Pose, Ray, Surface, Sweep, Triangle, math};

/// Planes whose normals are opposite to within this angle are parallel, in radians.
const PARALLEL: f32 = 1e-6;

/// Whether two shapes of any kind are at most `margin` apart. A mesh or a heightfield has no
/// inside, so only its triangles count.
pub fn overlaps(one: &Placed<'_>, other: &Placed<'_>, margin: f32) -> bool {
    // The simpler shape is brought into the axes of the other.
    let rank = |placed: &Placed<'_>| match placed.shape.geometry() {
        Geometry::Sphere { .. } => 0,
        Geometry::Plane => 3,
        geometry => 1 + u8::from(!geometry.has_volume()),
    };
    let (target, guest) = if rank(one) >= rank(other) { (one, other) } else { (other, one) };
    let (geometry, pose) = (target.shape.geometry(), guest.pose.relative_to(&target.pose));
    let near_guest = || guest.shape.bounds(&pose).grown(margin);

    if let Geometry::Sphere { radius } = *guest.shape.geometry() {
        let (center, reach) = (pose.position.as_dvec3(), f64::from(radius + margin));
        let reaches = |triangle: &Triangle| to_triangle(triangle, center).distance <= reach;
        return match geometry.surface() {
            Some(surface) => any_in_box(surface, &near_guest(), reaches),
            None => to_solid(geometry, center).is_some_and(|touch| touch.distance <= reach),
        };
    }
    let meets = |own: &Convex<'_>| meets_convex(own, guest.shape.geometry(), &pose, margin);
    match (geometry.convex(), geometry.surface()) {
        (Some(convex), _) => meets(&convex),
        (_, Some(surface)) => {
            any_in_box(surface, &near_guest(), |triangle| meets(&triangle.into()))
        }
        _ => reaches_below(guest.shape.geometry(), &pose, margin),
    }
}

/// Whether `guest` at `pose` is within `margin` of `convex`.
fn meets_convex(convex: &Convex<'_>, guest: &Geometry, pose: &Pose, margin: f32) -> bool {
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

/// Whether `guest` at `pose` comes down to the height `margin`.
fn reaches_below(guest: &Geometry, pose: &Pose, margin: f32) -> bool {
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

/// Searches along a path of no length, because that search can be ended.
fn any_in_box(surface: Surface<'_>, bounds: &Aabb, holds: impl Fn(&Triangle) -> bool) -> bool {
    let ray = Ray::new(bounds.center(), Vec3::X).max_distance(0.0);
    let mut found = false;
    surface.along(&Sweep::new(ray, bounds.half_size()), |triangle| {
        found = found || (triangle.bounds().overlaps(bounds) && holds(triangle));
        if found { -1.0 } else { 0.0 }
    });
    found
}
