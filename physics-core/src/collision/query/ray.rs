//! Ray casts.

use glam::{DVec2, DVec3, Vec3};

use super::{LocalHit, LocalRay, SurfaceHit, first_along};
use crate::collision::Placed;
use crate::{Geometry, Hull, Ray, Side, Taper, Triangle};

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
    Some(found(enter_solid(geometry, origin, direction))?.placed(&target.pose, None))
}

/// Where an infinite line enters a shape: the distance, which may be negative, and the normal.
type Entry = Option<(f64, DVec3)>;

/// It may overlook a solid that lies wholly behind `origin`.
#[inline]
pub(super) fn enter_solid(geometry: &Geometry, origin: DVec3, direction: DVec3) -> Entry {
    match *geometry {
        Geometry::Sphere { radius } => enter_ball(origin, direction, radius.into()),
        Geometry::Cuboid { half_size } => enter_cuboid(origin, direction, half_size.as_dvec3()),
        Geometry::Capsule { radius, half_length } => {
            enter_capsule(origin, direction, radius.into(), half_length.into())
        }
        Geometry::Cylinder { radius, half_length } => {
            enter_cylinder(origin, direction, radius.into(), half_length.into())
        }
        Geometry::Cone { .. } => enter_cone(origin, direction, &geometry.taper()?.side()),
        Geometry::TaperedCapsule { .. } => {
            enter_tapered_capsule(origin, direction, &geometry.taper()?)
        }
        Geometry::Hull(ref hull) => enter_hull(origin, direction, hull),
        Geometry::Plane => (direction.y < 0.0).then(|| (-origin.y / direction.y, DVec3::Y)),
        Geometry::Mesh(_) | Geometry::Heightfield(_) => None,
    }
}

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

/// As for a box: the line must be within both the slab between the ends and the endless cone.
fn enter_cone(origin: DVec3, direction: DVec3, side: &Side) -> Entry {
    // From the line's closest point to the origin, the quadratic loses no digits.
    let skipped = -origin.dot(direction);
    let origin = origin + direction * skipped;
    let entry = enter_endless_cone(origin, direction, side)?;
    let exit = -enter_endless_cone(origin, -direction, side)?;
    let [bottom, top] = side.ends.map(|end| end.y - origin.y);
    let [near, far] = if direction.y == 0.0 {
        (bottom <= 0.0 && top >= 0.0).then_some([f64::NEG_INFINITY, f64::INFINITY])?
    } else {
        if direction.y > 0.0 { [bottom, top] } else { [top, bottom] }.map(|it| it / direction.y)
    };
    let normal = if near >= entry {
        DVec3::Y * -direction.y.signum()
    } else {
        let outward = (origin + direction * entry).with_y(0.0).normalize_or_zero();
        (outward * side.normal.x).with_y(side.normal.y).normalize()
    };
    (entry <= far && near <= exit).then_some((skipped + entry.max(near), normal))
}

/// Where the line enters the cone that goes on from `side`, which may be infinitely far back.
///
/// Inside it `|u + v t| ≤ w + z t`: the left is the distance from the axis and the right the cone's
/// radius, both times the cosine of its slope. Squaring that adds a mirrored cone beyond the tip.
fn enter_endless_cone(origin: DVec3, direction: DVec3, side: &Side) -> Option<f64> {
    let [u, v] = [origin, direction].map(|it| DVec2::new(it.x, it.z) * side.normal.x);
    let w = side.ends[0].dot(side.normal) - origin.y * side.normal.y;
    let z = -direction.y * side.normal.y;
    let (a, b, c) = (v.dot(v) - z * z, u.dot(v) - w * z, u.dot(u) - w * w);
    // This is `b² − a c`, without the terms that cancel.
    let discriminant = (u * z - v * w).length_squared() - u.perp_dot(v) * u.perp_dot(v);
    let root = discriminant.max(0.0).sqrt();
    let entry = if b < 0.0 { c / (root - b) } else { (-b - root) / a };
    if a > 0.0 {
        (discriminant >= 0.0 && w * a >= z * b).then_some(entry)
    } else if z > 0.0 {
        // The line is as steep as the side or steeper, and so stays inside towards the wide end.
        (a < 0.0 || b < 0.0).then_some(entry)
    } else {
        (a < 0.0 || b > 0.0 || c <= 0.0).then_some(f64::NEG_INFINITY)
    }
}

/// The first entry into either ball or the cone between them, whose own ends lie within the balls.
fn enter_tapered_capsule(origin: DVec3, direction: DVec3, taper: &Taper) -> Entry {
    let ball = |end: usize| {
        enter_ball(origin - DVec3::Y * taper.height(end), direction, taper.radii[end].into())
    };
    let side = Some(taper.side()).filter(|side| side.normal.x > 0.0);
    let cone = side.and_then(|side| enter_cone(origin, direction, &side));
    let entries = [ball(0), ball(1), cone].into_iter().flatten();
    entries.reduce(|first, next| if next.0 < first.0 { next } else { first })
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
pub(super) struct RayProjection<'a> {
    line: &'a LocalRay,
    axes: [DVec3; 2],
}

impl<'a> RayProjection<'a> {
    #[inline]
    pub fn along(line: &'a LocalRay) -> Self {
        let DVec3 { x, y, z } = line.direction;
        let across = if x.abs() > 0.5 { DVec3::new(y, -x, 0.0) } else { DVec3::new(0.0, z, -y) };
        Self { line, axes: [across, line.direction.cross(across)] }
    }

    #[inline]
    pub fn cross(&self, triangle: &Triangle) -> Entry {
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
