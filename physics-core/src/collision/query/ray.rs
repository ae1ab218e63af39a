//! Ray casts.

use glam::{DVec2, DVec3, Vec3};

use super::{LocalHit, LocalRay, SurfaceHit, first_along};
use crate::collision::Placed;
use crate::{Geometry, Hull, Ray, Triangle};

/// Where `ray`, whose direction has unit length, first enters `target`. A ray that starts inside
/// never enters. A mesh or a heightfield is entered from either side.
#[doc(alias = "raycast")]
#[inline]
pub fn cast_ray(ray: &Ray, target: &Placed<'_>) -> Option<SurfaceHit> {
    let line = LocalRay::new(ray, &target.pose);
    let LocalRay { origin, direction, range } = line;
    let found = |entry: Entry| {
        let (distance, normal) = entry.filter(|entry| (0.0..=range).contains(&entry.0))?;
        Some(LocalHit { distance, point: line.at(distance), normal })
    };
    let geometry = target.shape.geometry();
    if let Some(surface) = geometry.surface() {
        let projection = RayProjection::along(&line);
        let hit = first_along(surface, &line.sweep(Vec3::ZERO, Vec3::ZERO), |triangle, _| {
            found(projection.cross(triangle))
        });
        return hit.map(|(found, triangle)| found.placed(&target.pose, Some(triangle)));
    }
    let entry = match *geometry {
        Geometry::Sphere { radius } => enter_ball(origin, direction, radius.into()),
        Geometry::Cuboid { half_size } => enter_cuboid(origin, direction, half_size.as_dvec3()),
        Geometry::Capsule { radius, half_length } => {
            enter_capsule(origin, direction, radius.into(), half_length.into())
        }
        Geometry::Cylinder { radius, half_length } => {
            enter_cylinder(origin, direction, radius.into(), half_length.into())
        }
        Geometry::Hull(ref hull) => enter_hull(origin, direction, hull),
        Geometry::Plane => (direction.y < 0.0).then(|| (-origin.y / direction.y, DVec3::Y)),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => None,
    };
    Some(found(entry)?.placed(&target.pose, None))
}

/// Where an infinite line enters a shape: the distance, which may be negative, and the normal.
type Entry = Option<(f64, DVec3)>;

/// Goes to the line's closest point to the centre, and back by half the chord.
#[inline]
pub(super) fn enter_ball(origin: DVec3, direction: DVec3, radius: f64) -> Entry {
    let to_closest = -origin.dot(direction) / direction.length_squared();
    let depth = radius * radius - (origin + direction * to_closest).length_squared();
    (depth >= 0.0).then(|| {
        let distance = to_closest - (depth / direction.length_squared()).sqrt();
        (distance, (origin + direction * distance) / radius)
    })
}

/// The slab test: the line is in the box from its last entry into a slab to its first exit.
fn enter_cuboid(origin: DVec3, direction: DVec3, half_size: DVec3) -> Entry {
    let (mut entry, mut exit, mut normal) = (f64::NEG_INFINITY, f64::INFINITY, DVec3::ZERO);
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            if origin[axis].abs() > half_size[axis] {
                return None;
            }
            continue;
        }
        let far_face = half_size[axis].copysign(direction[axis]);
        let near = (-far_face - origin[axis]) / direction[axis];
        if near > entry {
            (entry, normal) = (near, DVec3::AXES[axis] * -direction[axis].signum());
        }
        exit = exit.min((far_face - origin[axis]) / direction[axis]);
    }
    (entry <= exit).then_some((entry, normal))
}

/// Where the line enters the infinite cylinder about Y, and at what height. A line that runs along
/// the inside has entered infinitely far back.
#[inline]
fn enter_tube(origin: DVec3, direction: DVec3, radius: f64) -> Option<((f64, DVec3), f64)> {
    let (across, heading) = (origin.with_y(0.0), direction.with_y(0.0));
    let entry = if heading == DVec3::ZERO {
        (across.length() <= radius).then_some((f64::NEG_INFINITY, DVec3::ZERO))
    } else {
        enter_ball(across, heading, radius)
    }?;
    Some((entry, origin.y + direction.y * entry.0))
}

/// A line that enters the tube beyond one end can only enter the ball at that end.
pub(super) fn enter_capsule(
    origin: DVec3,
    direction: DVec3,
    radius: f64,
    half_length: f64,
) -> Entry {
    let (side, height) = enter_tube(origin, direction, radius)?;
    if height.abs() <= half_length {
        return Some(side);
    }
    enter_ball(origin - DVec3::Y * half_length.copysign(height), direction, radius)
}

/// A line that enters the tube beyond one end can only enter the disc at that end.
fn enter_cylinder(origin: DVec3, direction: DVec3, radius: f64, half_length: f64) -> Entry {
    let (side, height) = enter_tube(origin, direction, radius)?;
    if height.abs() <= half_length {
        return Some(side);
    }
    let distance = (half_length.copysign(height) - origin.y) / direction.y;
    let is_on_disc = (origin + direction * distance).with_y(0.0).length() <= radius;
    (height * direction.y < 0.0 && is_on_disc).then(|| (distance, DVec3::Y * height.signum()))
}

/// As for a box, with a half space for each face.
fn enter_hull(origin: DVec3, direction: DVec3, hull: &Hull) -> Entry {
    let (mut entry, mut exit) = ((f64::NEG_INFINITY, DVec3::ZERO), f64::INFINITY);
    for face in hull.faces() {
        let normal = face.normal.as_dvec3();
        let (height, closing) =
            (normal.dot(origin) - f64::from(face.offset), -normal.dot(direction));
        if closing <= 0.0 && height > 0.0 {
            return None;
        } else if closing < 0.0 {
            exit = exit.min(height / closing);
        } else if closing > 0.0 && height > entry.0 * closing {
            entry = (height / closing, normal);
        }
    }
    (entry.0 <= exit).then_some(entry)
}

/// The projection along a ray, in which the ray is the origin of a plane.
///
/// A vertex projects to the same point for every triangle that has it, and an edge has the origin
/// on the same side for both of its triangles. So no ray slips between them. The idea is from Woop,
/// Benthin and Wald, "Watertight Ray/Triangle Intersection".
struct RayProjection<'a> {
    line: &'a LocalRay,
    axes: [DVec3; 2],
}

impl<'a> RayProjection<'a> {
    #[inline]
    fn along(line: &'a LocalRay) -> Self {
        let DVec3 { x, y, z } = line.direction;
        let across = if x.abs() > 0.5 { DVec3::new(y, -x, 0.0) } else { DVec3::new(0.0, z, -y) };
        Self { line, axes: [across, line.direction.cross(across)] }
    }

    #[inline]
    fn cross(&self, triangle: &Triangle) -> Entry {
        let offset = |corner: usize| triangle.corners[corner].as_dvec3() - self.line.origin;
        let project =
            |offset: DVec3| DVec2::new(offset.dot(self.axes[0]), offset.dot(self.axes[1]));
        let (a, b, c) = (offset(0), offset(1), offset(2));
        let (p, q, r) = (project(a), project(b), project(c));
        let areas = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
        if (areas.min_element() < 0.0) == (areas.max_element() > 0.0) {
            return None;
        }
        // Seen edge on, a triangle has areas that are only rounding, wherever it is.
        if p.min(q).min(r).max_element() > 0.0 || p.max(q).max(r).min_element() < 0.0 {
            return None;
        }
        let whole = areas.element_sum();
        let distance = (a * areas.x + b * areas.y + c * areas.z).dot(self.line.direction) / whole;
        Some((distance, (b - a).cross(c - a).normalize() * -whole.signum()))
    }
}
