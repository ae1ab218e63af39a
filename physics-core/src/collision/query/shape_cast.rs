//! Where a convex shape that moves in a straight line first touches another.

use glam::{DMat3, DVec3, Vec3};

use super::point::{to_solid, to_triangle};
use super::ray::{enter_ball, enter_capsule};
use super::{Line, SurfaceHit, Touch, first_along};
use crate::collision::Placed;
use crate::collision::distance::{Closest, closest_or_deepest, nearest_points};
use crate::geometry::support::{Convex, Core};
use crate::{Geometry, Pose, Ray, Surface, Triangle};

/// A cast aims to stop this far short, in m, where the shapes still have a normal between them.
const SKIN: f64 = 2e-6;
/// A shape that nears another by less than this for each metre of its path moves along it.
const PARALLEL: f64 = 1e-5;
/// A touch this near to a triangle's edge is on it, in m.
const ON_EDGE: f64 = 1e-4;
/// Each advance at least halves what is left of the way, even on a path that only grazes.
const MAX_ADVANCES: usize = 64;

/// Where `moving` first touches `target` on a path along the unit vector `direction`. If they
/// overlap already, that is at once, unless the path leads out of the target or along it.
///
/// `None` also if `moving` has no [volume](Geometry::has_volume).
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
        line: Line::new(&ray, &target.pose),
    };
    let geometry = target.shape.geometry();
    let Some(surface) = geometry.surface() else {
        return Some(cast.at_solid(geometry)?.placed(&target.pose, None));
    };
    let bounds = moving.shape.bounds(&Pose::new(Vec3::ZERO, cast.pose.rotation));
    let sweep = cast.line.sweep(bounds.center(), bounds.half_size() + 2.0 * SKIN as f32);
    let hit =
        first_along(surface, &sweep, |triangle, reach| cast.at_surface(surface, triangle, reach));
    hit.map(|(touch, triangle)| touch.placed(&target.pose, Some(triangle)))
}

/// A shape and its path, in the target's axes.
struct Cast<'a> {
    shape: Convex<'a>,
    pose: Pose,
    line: Line,
}

impl Cast<'_> {
    fn at_solid(&self, target: &Geometry) -> Option<Touch> {
        if self.is_ball() {
            return self.ball_at_solid(target);
        }
        match target.convex() {
            Some(target) => self.advance(0.0, self.line.reach, |way| self.gap_to(&target, way)),
            None => self.advance(0.0, self.line.reach, |way| {
                let lowest = self.line.at(way) + self.extent(DVec3::NEG_Y);
                to_solid(target, lowest)
            }),
        }
    }

    /// A ball meets a round shape where its centre enters that shape grown by its radius.
    fn ball_at_solid(&self, target: &Geometry) -> Option<Touch> {
        let Line { origin, direction, reach } = self.line;
        let grown = |radius: f32| f64::from(radius) + f64::from(self.shape.radius);
        let (start, _) = match *target {
            Geometry::Sphere { radius } => enter_ball(origin, direction, grown(radius))?,
            Geometry::Capsule { radius, half_length } => {
                enter_capsule(origin, direction, grown(radius), half_length.into())?
            }
            _ => (0.0, DVec3::ZERO),
        };
        let gap = |way| Some(self.less_radius(to_solid(target, self.line.at(way))?));
        self.advance(start.max(0.0), reach, gap)
    }

    /// An edge that does not stick out stops nothing by itself, so a shape that has sunk into a
    /// floor slides over its seams.
    #[inline]
    fn at_surface(&self, surface: Surface<'_>, triangle: &Triangle, reach: f64) -> Option<Touch> {
        let touch = self.at_triangle(triangle, reach)?;
        let (corners, front) = (triangle.corners.map(DVec3::from), triangle.normal().as_dvec3());
        if touch.normal.dot(front).abs() > 1.0 - PARALLEL * PARALLEL {
            return Some(touch);
        }
        let middle =
            self.line.at(touch.distance) + (self.extent(front) + self.extent(-front)) / 2.0;
        let is_behind = (middle - corners[0]).dot(front) < 0.0;
        let sticks_out = (0..3).zip(surface.all_bends(triangle.index)).any(|(edge, bends)| {
            let inward = front.cross(corners[(edge + 1) % 3] - corners[edge]).normalize();
            bends[usize::from(is_behind)].is_convex()
                && (touch.point - corners[edge]).dot(inward) < ON_EDGE
                && touch.normal.dot(inward) < -PARALLEL
        });
        if sticks_out {
            return Some(touch);
        }
        let normal = if is_behind { -front } else { front };
        (-normal.dot(self.line.direction) > PARALLEL).then_some(Touch { normal, ..touch })
    }

    /// Nothing is touched before the triangle's plane is, which rules out most triangles cheaply.
    #[inline]
    fn at_triangle(&self, triangle: &Triangle, reach: f64) -> Option<Touch> {
        let corner = |corner: usize| triangle.corners[corner].as_dvec3();
        let front = (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalize();
        let against = front * -front.dot(self.line.direction).signum();
        let height = (self.line.origin + self.extent(-against) - corner(0)).dot(against) - SKIN;
        let start =
            if height > 0.0 { height / against.dot(self.line.direction).abs() } else { 0.0 };
        if self.is_ball() {
            let gap = |way| Some(self.less_radius(to_triangle(triangle, self.line.at(way))));
            self.advance(start, reach, gap)
        } else {
            self.advance(start, reach, |way| self.gap_to(&triangle.into(), way))
        }
    }

    /// Newton's method on the `gap` after some way along the path. The gap between convex shapes is
    /// a convex function of the way, so this never overshoots, and it is exact at a flat face.
    #[inline]
    fn advance(
        &self,
        mut way: f64,
        reach: f64,
        gap: impl Fn(f64) -> Option<Touch>,
    ) -> Option<Touch> {
        let mut last =
            Touch { distance: 0.0, point: self.line.origin, normal: -self.line.direction };
        for _ in 0..MAX_ADVANCES {
            if way > reach {
                return None;
            }
            let Some(near) = gap(way) else { break };
            let closing = -near.normal.dot(self.line.direction);
            if closing <= PARALLEL {
                return None;
            }
            last = near;
            if near.distance <= 2.0 * SKIN {
                break;
            }
            way += (near.distance - SKIN) / closing;
        }
        (way <= reach).then_some(Touch { distance: way, ..last })
    }

    fn gap_to(&self, target: &Convex<'_>, way: f64) -> Option<Touch> {
        let cores = [target.core, self.shape.core];
        let Some([on_target, on_shape]) =
            nearest_points(cores, &self.pose, self.line.direction * way)
        else {
            return self.depth_in(target, way);
        };
        let (normal, length) = (on_shape - on_target).normalize_and_length();
        let radius = f64::from(target.radius);
        let point = on_target + normal * radius;
        Some(self.less_radius(Touch { distance: length - radius, point, normal }))
    }

    #[cold]
    fn depth_in(&self, target: &Convex<'_>, way: f64) -> Option<Touch> {
        let pose = Pose::new(self.line.at(way).as_vec3(), self.pose.rotation);
        let Closest { distance, normal, points } = closest_or_deepest(target, &self.shape, &pose)?;
        let distance = distance.min(0.0).into();
        Some(Touch { distance, point: points[0].as_dvec3(), normal: normal.as_dvec3() })
    }

    #[inline]
    fn is_ball(&self) -> bool {
        matches!(self.shape.core, Core::Cuboid(half_size) if half_size == Vec3::ZERO)
    }

    #[inline]
    fn less_radius(&self, touch: Touch) -> Touch {
        Touch { distance: touch.distance - f64::from(self.shape.radius), ..touch }
    }

    /// From the shape's origin to its farthest point along the unit vector `direction`.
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
