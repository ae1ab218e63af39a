//! Closest points and signed distances.

use glam::{DVec3, Vec3};

use super::{LocalHit, SurfaceHit, keep_nearer};
use crate::collision::Placed;
use crate::collision::distance::nearest_points;
use crate::geometry::support::{Convex, Core};
use crate::{Aabb, Geometry, Hull, Pose, Surface, Triangle};

/// The first search of a surface extends this far past its AABB, in m.
const FIRST_RANGE: f32 = 0.25;

/// The closest point to `point` on the surface of `target`, if it is within `max_distance`. From
/// inside a solid, the distance is negative.
#[doc(alias = "project_point")]
pub fn closest_point(point: Vec3, max_distance: f32, target: &Placed<'_>) -> Option<SurfaceHit> {
    let (point, geometry) = (target.pose.inverse_transform_point(point), target.shape.geometry());
    let (found, triangle) = match geometry.surface() {
        Some(surface) => {
            to_surface(surface, point, max_distance).map(|(found, index)| (found, Some(index)))?
        }
        None => (to_solid(geometry, point.as_dvec3())?, None),
    };
    Some(found.placed(&target.pose, triangle)).filter(|hit| hit.distance <= max_distance)
}

/// Searches ever larger boxes, until one is sure to hold the nearest triangle.
fn to_surface(surface: Surface<'_>, point: Vec3, max_distance: f32) -> Option<(LocalHit, u32)> {
    let Aabb { min, max } = surface.bounds();
    let (to_box, mut beyond) = (point.distance(point.clamp(min, max)), FIRST_RANGE);
    let mut nearest: Option<(LocalHit, u32)> = None;
    loop {
        let known = nearest.map_or(max_distance, |(found, _)| found.distance as f32);
        let range = known.min(to_box + beyond);
        let rounding = 1e-6 * (range + point.abs().max_element());
        // A point that is in range and in the surface's AABB is nearer than this along each axis.
        let outside = point - point.clamp(min, max);
        let spare = (range + rounding) * (range + rounding) - to_box * to_box;
        let half_size = (outside * outside + spare.max(0.0)).map(f32::sqrt) + rounding;
        surface.in_box(&Aabb::around(point, half_size), |triangle| {
            keep_nearer(&mut nearest, to_triangle(triangle, point.as_dvec3()), triangle.index);
        });
        if range >= known || nearest.is_some_and(|(found, _)| found.distance as f32 <= range) {
            return nearest;
        }
        beyond *= 2.0;
    }
}

/// The closest point and signed distance of a solid. `None` for a mesh or a heightfield.
#[inline]
pub(super) fn to_solid(geometry: &Geometry, point: DVec3) -> Option<LocalHit> {
    let (distance, normal) = match *geometry {
        Geometry::Sphere { radius } => to_ball(point, radius.into()),
        Geometry::Cuboid { half_size } => to_cuboid(point, half_size.as_dvec3()),
        Geometry::Capsule { radius, half_length } => {
            let half_length = f64::from(half_length);
            to_ball(point - DVec3::Y * point.y.clamp(-half_length, half_length), radius.into())
        }
        Geometry::Cylinder { radius, half_length } => {
            // The section through the cylinder's axis and the point is a rectangle.
            let (across, outward) = to_ball(point.with_y(0.0), 0.0);
            let half_size = DVec3::new(radius.into(), half_length.into(), f64::MAX);
            let (distance, normal) = to_cuboid(DVec3::new(across, point.y, 0.0), half_size);
            (distance, (outward * normal.x).with_y(normal.y))
        }
        Geometry::Cone { .. } | Geometry::TaperedCapsule { .. } => {
            geometry.taper()?.signed_distance(point)
        }
        Geometry::Hull(ref hull) => to_hull(point, hull),
        Geometry::Plane => (point.y, DVec3::Y),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => return None,
    };
    Some(LocalHit { distance, point: point - normal * distance, normal })
}

/// A signed distance, and its gradient.
type SignedDistance = (f64, DVec3);

#[inline]
fn to_ball(point: DVec3, radius: f64) -> SignedDistance {
    let (normal, length) = point.normalize_and_length();
    (length - radius, normal)
}

#[inline]
fn to_cuboid(point: DVec3, half_size: DVec3) -> SignedDistance {
    let beyond = point.abs() - half_size;
    if beyond.max_element() > 0.0 {
        return to_ball(beyond.max(DVec3::ZERO).copysign(point), 0.0);
    }
    let axis = beyond.max_position();
    (beyond[axis], DVec3::AXES[axis] * point[axis].signum())
}

fn to_hull(point: DVec3, hull: &Hull) -> SignedDistance {
    let heights = |point: DVec3| {
        hull.faces().iter().map(move |face| {
            let normal = face.normal.as_dvec3();
            (normal.dot(point) - f64::from(face.offset), normal)
        })
    };
    let higher =
        |one: SignedDistance, other: SignedDistance| if other.0 > one.0 { other } else { one };
    let highest @ (height, normal) = heights(point).fold((f64::MIN, DVec3::Y), higher);
    let is_over_face = || heights(point - normal * height).all(|it| it.1 == normal || it.0 <= 0.0);
    if height <= 0.0 || is_over_face() {
        return highest;
    }
    nearest_points([Core::Hull(hull), Convex::POINT.core], &Pose::IDENTITY, point)
        .map_or(highest, |[on_hull, point]| to_ball(point - on_hull, 0.0))
}

/// The closest point is on an edge that has `point` on its outer side, or else is its projection.
#[inline]
pub(super) fn to_triangle(triangle: &Triangle, point: DVec3) -> LocalHit {
    let from = |corner: usize| point - triangle.corners[corner].as_dvec3();
    let (a, b, c) = (from(0), from(1), from(2));
    let front = (a - b).cross(a - c);
    let mut offset = DVec3::INFINITY;
    for (from_start, edge) in [(a, a - b), (b, b - c), (c, c - a)] {
        if edge.cross(from_start).dot(front) < 0.0 {
            let fraction = (from_start.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
            let from_edge = from_start - edge * fraction;
            if from_edge.length_squared() < offset.length_squared() {
                offset = from_edge;
            }
        }
    }
    let (distance, normal) = if offset.x.is_finite() && offset != DVec3::ZERO {
        to_ball(offset, 0.0)
    } else {
        let (front, height) = (front.normalize(), a.dot(front));
        (a.dot(front).abs(), front * height.signum())
    };
    LocalHit { distance, point: point - normal * distance, normal }
}
