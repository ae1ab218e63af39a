//! Shape casts: the time of impact of a convex shape that moves in a straight line.

use std::cell::Cell;

use glam::{DMat3, DVec3, Vec3};

use super::point::{to_solid, to_triangle};
use super::ray::{enter_ball, enter_capsule};
use super::{LocalHit, LocalRay, SurfaceHit, first_along};
use crate::collision::Placed;
use crate::collision::distance::{Closest, closest_or_deepest, nearest_points};
use crate::geometry::support::{Convex, Core};
use crate::{Aabb, Geometry, Pose, Ray, Surface, Triangle};

/// A cast aims to stop this far short, in m, where the shapes still have a normal between them.
const SKIN: f64 = 2e-6;
/// A path is parallel to the target if it closes by less than this for each metre.
const PARALLEL: f64 = 1e-5;
/// A hit this near to a triangle's edge is on that edge, in m.
const ON_EDGE: f64 = 1e-4;
/// A shape that is clear of a surface this far before a hit is not sliding on it, in m.
const RUN_UP: f64 = 1e-3;
/// Each iteration at least halves the remaining distance, even on a grazing path.
const MAX_ADVANCES: usize = 64;

/// Where `moving` first touches `target` on a path along the unit vector `direction`. If they
/// overlap already, that is at once, unless the path leads out of the target or along it.
///
/// `None` also if `moving` has no [volume](crate::Geometry::has_volume).
#[doc(alias("sweep", "shapecast"))]
pub fn cast_shape(
    moving: &Placed<'_>,
    direction: Vec3,
    max_distance: f32,
    target: &Placed<'_>,
) -> Option<SurfaceHit> {
    let ray = Ray::new(moving.pose.position, direction).max_distance(max_distance);
    let cast = Cast {
        shape: moving.shape.geometry().convex()?,
        pose: moving.pose.relative_to(&target.pose),
        line: LocalRay::new(&ray, &target.pose),
    };
    let geometry = target.shape.geometry();
    let Some(surface) = geometry.surface() else {
        return Some(cast.at_solid(geometry)?.placed(&target.pose, None));
    };
    let bounds = moving.shape.bounds(&Pose::new(Vec3::ZERO, cast.pose.rotation));
    let sweep = cast.line.sweep(bounds.center(), bounds.half_size() + 2.0 * SKIN as f32);
    let has_replaced = Cell::new(false);
    let (mut found, triangle) = first_along(surface, &sweep, |triangle, range| {
        let found = cast.at_triangle(triangle, range)?;
        let normal = cast.surface_normal(surface, triangle, &found)?;
        has_replaced.set(has_replaced.get() || normal != found.normal);
        Some(LocalHit { normal, ..found })
    })?;
    // Only a shape that slides on the surface meets its inner edges. Any other first touch is real.
    if has_replaced.get()
        && let Some(own) = cast.at_triangle(&surface.triangle(triangle), cast.line.range)
        && own.normal != found.normal
        && cast.was_clear(surface, &bounds, found.distance)
    {
        found = own;
    }
    Some(found.placed(&target.pose, Some(triangle)))
}

/// A shape and its path, in the target's local space.
struct Cast<'a> {
    shape: Convex<'a>,
    pose: Pose,
    line: LocalRay,
}

impl Cast<'_> {
    fn at_solid(&self, target: &Geometry) -> Option<LocalHit> {
        if self.is_ball() {
            return self.ball_at_solid(target);
        }
        match target.convex() {
            Some(target) => self.advance(0.0, self.line.range, |travelled| {
                self.separation_from(&target, travelled)
            }),
            None => self.advance(0.0, self.line.range, |travelled| {
                let lowest = self.line.at(travelled) + self.extent(DVec3::NEG_Y);
                to_solid(target, lowest)
            }),
        }
    }

    /// A sphere cast at a round shape is a ray cast at that shape grown by the sphere's radius.
    fn ball_at_solid(&self, target: &Geometry) -> Option<LocalHit> {
        use Geometry::*;
        let LocalRay { origin, direction, range } = self.line;
        let grown = |radius: f32| f64::from(radius) + f64::from(self.shape.radius);
        let (start, _) = match *target {
            Sphere { radius } => enter_ball(origin, direction, grown(radius))?,
            Capsule { radius, half_length } => {
                enter_capsule(origin, direction, grown(radius), half_length.into())?
            }
            Cuboid { .. } | Cylinder { .. } | Hull(_) | Plane => (0.0, DVec3::ZERO),
            Cone { .. } | TaperedCapsule { .. } => (0.0, DVec3::ZERO),
            Mesh(_) | Heightfield(_) => return None,
        };
        let separation =
            |travelled| Some(self.less_radius(to_solid(target, self.line.at(travelled))?));
        self.advance(start.max(0.0), range, separation)
    }

    /// Whether the shape, with these `bounds` about its origin, touched no triangle just before it
    /// had travelled this far.
    #[cold]
    fn was_clear(&self, surface: Surface<'_>, bounds: &Aabb, travelled: f64) -> bool {
        let (before, mut is_clear) = (travelled - RUN_UP, travelled >= RUN_UP);
        let center = self.line.at(before).as_vec3() + bounds.center();
        surface.in_box(
            &Aabb::around(center, bounds.half_size()).grown(RUN_UP as f32),
            |triangle| {
                let near = self.separation_from(&triangle.into(), before);
                is_clear &= near.is_some_and(|it| it.distance > 3.0 * SKIN);
            },
        );
        is_clear
    }

    /// The normal with which a triangle stops the shape, if it does. An inactive edge stops nothing
    /// by itself, so a shape that has sunk into a floor slides over its internal edges.
    #[inline]
    fn surface_normal(
        &self,
        surface: Surface<'_>,
        triangle: &Triangle,
        found: &LocalHit,
    ) -> Option<DVec3> {
        let (corners, front) = (triangle.corners.map(DVec3::from), triangle.normal().as_dvec3());
        if found.normal.dot(front).abs() > 1.0 - PARALLEL * PARALLEL {
            return Some(found.normal);
        }
        let middle =
            self.line.at(found.distance) + (self.extent(front) + self.extent(-front)) / 2.0;
        let is_behind = (middle - corners[0]).dot(front) < 0.0;
        let is_active =
            (0..3).zip(surface.all_edge_angles(triangle.index)).any(|(edge, edge_angles)| {
                let inward = front.cross(corners[(edge + 1) % 3] - corners[edge]).normalize();
                edge_angles[usize::from(is_behind)].is_active()
                    && (found.point - corners[edge]).dot(inward) < ON_EDGE
                    && found.normal.dot(inward) < -PARALLEL
            });
        if is_active {
            return Some(found.normal);
        }
        let normal = if is_behind { -front } else { front };
        (-normal.dot(self.line.direction) > PARALLEL).then_some(normal)
    }

    /// Nothing is touched before the triangle's plane is, which rules out most triangles cheaply.
    #[inline]
    fn at_triangle(&self, triangle: &Triangle, range: f64) -> Option<LocalHit> {
        let corner = |corner: usize| triangle.corners[corner].as_dvec3();
        let front = (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalize();
        let against = front * -front.dot(self.line.direction).signum();
        let height = (self.line.origin + self.extent(-against) - corner(0)).dot(against) - SKIN;
        let start =
            if height > 0.0 { height / against.dot(self.line.direction).abs() } else { 0.0 };
        if self.is_ball() {
            let separation =
                |travelled| Some(self.less_radius(to_triangle(triangle, self.line.at(travelled))));
            self.advance(start, range, separation)
        } else {
            self.advance(start, range, |travelled| {
                self.separation_from(&triangle.into(), travelled)
            })
        }
    }

    /// Conservative advancement, which is Newton's method on the `separation` along the path. That
    /// function is convex, so this never overshoots, and it is exact at a flat face.
    #[inline]
    fn advance(
        &self,
        mut travelled: f64,
        range: f64,
        separation: impl Fn(f64) -> Option<LocalHit>,
    ) -> Option<LocalHit> {
        let mut last =
            LocalHit { distance: 0.0, point: self.line.origin, normal: -self.line.direction };
        for _ in 0..MAX_ADVANCES {
            if travelled > range {
                return None;
            }
            let Some(near) = separation(travelled) else { break };
            let closing = -near.normal.dot(self.line.direction);
            if closing <= PARALLEL {
                return None;
            }
            last = near;
            if near.distance <= 2.0 * SKIN {
                break;
            }
            travelled += (near.distance - SKIN) / closing;
        }
        (travelled <= range).then_some(LocalHit { distance: travelled, ..last })
    }

    fn separation_from(&self, target: &Convex<'_>, travelled: f64) -> Option<LocalHit> {
        let cores = [target.core, self.shape.core];
        let Some([on_target, on_shape]) =
            nearest_points(cores, &self.pose, self.line.direction * travelled)
        else {
            return self.depth_in(target, travelled);
        };
        let (normal, length) = (on_shape - on_target).normalize_and_length();
        let radius = f64::from(target.radius);
        let point = on_target + normal * radius;
        Some(self.less_radius(LocalHit { distance: length - radius, point, normal }))
    }

    #[cold]
    fn depth_in(&self, target: &Convex<'_>, travelled: f64) -> Option<LocalHit> {
        let pose = Pose::new(self.line.at(travelled).as_vec3(), self.pose.rotation);
        let Closest { distance, normal, points } = closest_or_deepest(target, &self.shape, &pose)?;
        let distance = distance.min(0.0).into();
        Some(LocalHit { distance, point: points[0].as_dvec3(), normal: normal.as_dvec3() })
    }

    #[inline]
    fn is_ball(&self) -> bool {
        matches!(self.shape.core, Core::Cuboid(half_size) if half_size == Vec3::ZERO)
    }

    #[inline]
    fn less_radius(&self, found: LocalHit) -> LocalHit {
        LocalHit { distance: found.distance - f64::from(self.shape.radius), ..found }
    }

    /// The shape's support point along the unit vector `direction`, relative to its origin.
    #[inline]
    fn extent(&self, direction: DVec3) -> DVec3 {
        let rounding = direction * f64::from(self.shape.radius);
        if self.is_ball() {
            return rounding;
        }
        let axes = DMat3::from_quat(self.pose.rotation.as_dquat());
        axes * self.shape.core.support(axes.transpose() * direction) + rounding
    }
}
