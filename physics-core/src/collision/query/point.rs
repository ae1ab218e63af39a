//! The spot on a shape that is nearest to a point.

use glam::{DVec3, Vec3};

use super::{SurfaceHit, Touch, keep_nearer};
use crate::collision::Placed;
use crate::collision::distance::nearest_points;
use crate::geometry::support::{Convex, Core};
use crate::{Aabb, Geometry, Hull, Pose, Surface, Triangle};

/// The first search of a surface reaches this far past its box, in m.
const FIRST_REACH: f32 = 0.25;

/// The spot on the surface of `target` that is nearest to `point`, if it is within `max_distance`.
/// From inside a solid, the distance is negative.
pub fn closest_point(point: Vec3, max_distance: f32, target: &Placed<'_>) -> Option<SurfaceHit> {
    let (point, geometry) = (target.pose.inverse_transform_point(point), target.shape.geometry());
    let (touch, triangle) = match geometry.surface() {
        Some(surface) => {
            to_surface(surface, point, max_distance).map(|(touch, index)| (touch, Some(index)))?
        }
        None => (to_solid(geometry, point.as_dvec3())?, None),
    };
    Some(touch.placed(&target.pose, triangle)).filter(|hit| hit.distance <= max_distance)
}

/// Searches ever larger boxes, until one is sure to hold the nearest triangle.
fn to_surface(surface: Surface<'_>, point: Vec3, max_distance: f32) -> Option<(Touch, u32)> {
    let Aabb { min, max } = surface.bounds();
    let (to_box, mut beyond) = (point.distance(point.clamp(min, max)), FIRST_REACH);
    let mut nearest: Option<(Touch, u32)> = None;
    loop {
        let known = nearest.map_or(max_distance, |(touch, _)| touch.distance as f32);
        let reach = known.min(to_box + beyond);
        let rounding = 1e-6 * (reach + point.abs().max_element());
        // What is within reach and inside the surface's box is nearer than this along each axis.
        let outside = point - point.clamp(min, max);
        let spare = (reach + rounding) * (reach + rounding) - to_box * to_box;
        let half_size = (outside * outside + spare.max(0.0)).map(f32::sqrt) + rounding;
        surface.in_box(&Aabb::around(point, half_size), |triangle| {
            keep_nearer(&mut nearest, to_triangle(triangle, point.as_dvec3()), triangle.index);
        });
        if reach >= known || nearest.is_some_and(|(touch, _)| touch.distance as f32 <= reach) {
            return nearest;
        }
        beyond *= 2.0;
    }
}

/// `None` for a mesh or a heightfield.
#[inline]
pub(super) fn to_solid(geometry: &Geometry, point: DVec3) -> Option<Touch> {
    let (distance, normal) = match *geometry {
        Geometry::Sphere { radius } => to_ball(point, radius.into()),
        Geometry::Cuboid { half_size } => to_cuboid(point, half_size.as_dvec3()),
        Geometry::Capsule { radius, half_length } => {
            let half_length = f64::from(half_length);
            to_ball(point - DVec3::Y * point.y.clamp(-half_length, half_length), radius.into())
        }
        Geometry::Cylinder { radius, half_length } => {
            // The cut through its axis and the point is a rectangle.
            let (across, outward) = to_ball(point.with_y(0.0), 0.0);
            let half_size = DVec3::new(radius.into(), half_length.into(), f64::MAX);
            let (distance, normal) = to_cuboid(DVec3::new(across, point.y, 0.0), half_size);
            (distance, (outward * normal.x).with_y(normal.y))
        }
        Geometry::Hull(ref hull) => to_hull(point, hull),
        Geometry::Plane => (point.y, DVec3::Y),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => return None,
    };
    Some(Touch { distance, point: point - normal * distance, normal })
}

/// A signed distance, and the direction in which it grows.
type Slope = (f64, DVec3);

#[inline]
fn to_ball(point: DVec3, radius: f64) -> Slope {
    let (normal, length) = point.normalize_and_length();
    (length - radius, normal)
}

#[inline]
fn to_cuboid(point: DVec3, half_size: DVec3) -> Slope {
    let beyond = point.abs() - half_size;
    if beyond.max_element() > 0.0 {
        return to_ball(beyond.max(DVec3::ZERO).copysign(point), 0.0);
    }
    let axis = beyond.max_position();
    (beyond[axis], DVec3::AXES[axis] * point[axis].signum())
}

fn to_hull(point: DVec3, hull: &Hull) -> Slope {
    let heights = hull.faces().iter().map(|face| {
        let normal = face.normal.as_dvec3();
        (normal.dot(point) - f64::from(face.offset), normal)
    });
    let higher = |one: Slope, other: Slope| if other.0 > one.0 { other } else { one };
    let highest = heights.fold((f64::MIN, DVec3::Y), higher);
    if highest.0 <= 0.0 {
        return highest;
    }
    nearest_points([Core::Hull(hull), Convex::POINT.core], &Pose::IDENTITY, point)
        .map_or(highest, |[on_hull, point]| to_ball(point - on_hull, 0.0))
}

/// The spot is on an edge that has the point on its outer side, or else straight below the point.
#[inline]
pub(super) fn to_triangle(triangle: &Triangle, point: DVec3) -> Touch {
    let from = |corner: usize| point - triangle.corners[corner].as_dvec3();
    let (a, b, c) = (from(0), from(1), from(2));
    let front = (a - b).cross(a - c);
    let mut offset = DVec3::INFINITY;
    for (from_start, edge) in [(a, a - b), (b, b - c), (c, c - a)] {
        if edge.cross(from_start).dot(front) < 0.0 {
            let share = (from_start.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
            let from_edge = from_start - edge * share;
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
    Touch { distance, point: point - normal * distance, normal }
}
