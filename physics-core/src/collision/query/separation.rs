//! The distance, the penetration and the contact points of any two shapes.

use glam::Vec3;

use super::overlap::PARALLEL;
use super::{SurfaceHit, closest_point};
use crate::collision::Placed;
use crate::collision::distance::{Closest, signed_distance};
use crate::collision::time_of_impact::predict_regions;
use crate::geometry::support::Convex;
use crate::{Aabb, Geometry, Pose, math};

/// The first search among triangles extends this far past the gap between two shapes' AABBs, in m.
const FIRST_RANGE: f32 = 0.25;

/// A point on each of two shapes, where they are close or overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeContact {
    /// From the first point to the second along the normal, in m. A negative one is a penetration.
    #[doc(alias("separation", "penetration", "depth"))]
    pub distance: f32,
    /// The unit normal, from the first shape to the second. Moving the second along it parts them.
    pub normal: Vec3,
    /// On the surface of the first shape, and on that of the second.
    pub points: [Vec3; 2],
    /// For each shape that is a mesh or a heightfield, the triangle that its point is on.
    pub triangles: [Option<u32>; 2],
}

impl ShapeContact {
    fn new(first_point: Vec3, normal: Vec3, distance: f32) -> Self {
        let points = [first_point, first_point + normal * distance];
        Self { distance, normal, points, triangles: [None; 2] }
    }

    fn flipped(mut self) -> Self {
        self.points.reverse();
        self.triangles.reverse();
        Self { normal: -self.normal, ..self }
    }

    fn placed(self, pose: &Pose) -> Self {
        let points = self.points.map(|point| pose.transform_point(point));
        Self { points, normal: pose.transform_vector(self.normal), ..self }
    }
}

/// Where two shapes of any kind are closest or overlap most, if they are within `max_distance`.
///
/// A mesh or a heightfield has no inside, so the answer is that of its nearest or deepest triangle.
pub fn separation(
    first: &Placed<'_>,
    second: &Placed<'_>,
    max_distance: f32,
) -> Option<ShapeContact> {
    // The simpler shape, the guest, is brought into the local space of the other.
    let rank = |placed: &Placed<'_>| match placed.shape.geometry() {
        Geometry::Sphere { .. } => 0,
        Geometry::Plane => 3,
        other => 1 + u8::from(other.surface().is_some()),
    };
    if rank(first) < rank(second) {
        return separation(second, first, max_distance).map(ShapeContact::flipped);
    }
    let target = Placed { pose: Pose::IDENTITY, ..*first };
    let guest = Placed { pose: second.pose.relative_to(&first.pose), ..*second };
    let found = match (target.shape.geometry(), guest.shape.geometry()) {
        (_, &Geometry::Sphere { radius }) => {
            let SurfaceHit { distance, point, normal, triangle } =
                closest_point(guest.pose.position, max_distance + radius, &target)?;
            let found = ShapeContact::new(point, normal, distance - radius);
            ShapeContact { triangles: [triangle, None], ..found }
        }
        (Geometry::Plane, _) => above_plane(&guest)?,
        _ => among_parts(&target, &guest, max_distance)?,
    };
    (found.distance <= max_distance).then(|| found.placed(&first.pose))
}

/// Gives `visit` the contact points of two shapes that are at most `margin` apart: those of the
/// narrow phase, or if that has none, their [`separation`].
pub fn contacts(
    first: &Placed<'_>,
    second: &Placed<'_>,
    margin: f32,
    mut visit: impl FnMut(ShapeContact),
) {
    let Some(closest) = separation(first, second, margin) else { return };
    let regions = predict_regions([first, second], [&[], &[]], Vec3::ZERO, margin);
    let triangle_at = |placed: &Placed<'_>, point| {
        placed
            .shape
            .geometry()
            .surface()
            .and_then(|_| closest_point(point, f32::MAX, placed))?
            .triangle
    };
    let mut is_empty = true;
    for manifold in regions.iter().map(|region| &region.manifold) {
        for point in manifold.points.iter().filter(|point| point.separation <= margin) {
            let on_first = point.position - manifold.normal * (0.5 * point.separation);
            let found = ShapeContact::new(on_first, manifold.normal, point.separation);
            let triangles = [triangle_at(first, on_first), triangle_at(second, found.points[1])];
            visit(ShapeContact { triangles, ..found });
            is_empty = false;
        }
    }
    if is_empty {
        visit(closest);
    }
}

/// The lowest point of `guest`, from the half space below `y = 0`.
fn above_plane(guest: &Placed<'_>) -> Option<ShapeContact> {
    let (geometry, pose) = (guest.shape.geometry(), &guest.pose);
    let down = math::rotate(pose.rotation.conjugate(), Vec3::NEG_Y);
    let from_plane = |local: Vec3| {
        let point = pose.transform_point(local);
        ShapeContact::new(point.with_y(0.0), Vec3::Y, point.y)
    };
    if let Some(convex) = geometry.convex() {
        return Some(from_plane(convex.support(down)));
    }
    let Some(surface) = geometry.surface() else {
        // Two half spaces overlap without end, unless they face each other.
        let found = from_plane(Vec3::ZERO);
        let is_facing = down.distance(Vec3::Y) <= PARALLEL;
        return Some(if is_facing { found } else { ShapeContact { distance: f32::MIN, ..found } });
    };
    let mut lowest = None;
    surface.in_box(&surface.bounds(), |triangle| {
        let found = from_plane(Convex::from(triangle).support(down));
        keep_nearer(&mut lowest, ShapeContact { triangles: [None, Some(triangle.index)], ..found });
    });
    lowest
}

/// A convex shape or a triangle, in its own space.
struct Part<'a> {
    convex: Convex<'a>,
    triangle: Option<u32>,
    /// In the target's space.
    bounds: Aabb,
}

/// Searches among ever more triangles, until those are sure to include the nearest.
fn among_parts(target: &Placed<'_>, guest: &Placed<'_>, limit: f32) -> Option<ShapeContact> {
    let (least, mut beyond) = (gap(&target.bounds(), &guest.bounds()), FIRST_RANGE);
    let has_triangles = target.shape.geometry().surface().is_some();
    let mut search = Search { pose: guest.pose, range: limit, nearest: None };
    loop {
        let range = if has_triangles { search.range.min(least + beyond) } else { limit };
        search.among(&mut parts(target, guest, range), &mut parts(guest, target, range));
        if range >= search.range {
            return search.nearest;
        }
        beyond *= 2.0;
    }
}

/// The parts of `own` that may be within `range` of `other`.
fn parts<'a>(own: &Placed<'a>, other: &Placed<'_>, range: f32) -> Vec<Part<'a>> {
    let geometry = own.shape.geometry();
    let whole =
        geometry.convex().map(|convex| Part { convex, triangle: None, bounds: own.bounds() });
    let mut parts = Vec::from_iter(whole);
    if let Some(surface) = geometry.surface() {
        let near = other.shape.bounds(&other.pose.relative_to(&own.pose));
        let rounding = 1e-6 * (range + near.max.max(-near.min).max_element());
        surface.in_box(&near.grown(range + rounding), |triangle| {
            let bounds = Aabb::of(triangle.corners.map(|corner| own.pose.transform_point(corner)));
            parts.push(Part { convex: triangle.into(), triangle: Some(triangle.index), bounds });
        });
    }
    parts
}

/// A search for the nearest pair of parts, by branch and bound.
struct Search {
    /// The guest's, in the target's space.
    pose: Pose,
    /// The least distance so far. Parts that are farther apart do not matter.
    range: f32,
    nearest: Option<ShapeContact>,
}

impl Search {
    fn among<'a>(&mut self, target: &mut [Part<'a>], guest: &mut [Part<'a>]) {
        if target.is_empty() || guest.is_empty() {
            return;
        }
        let bounds = [bounds_of(target), bounds_of(guest)];
        if gap(&bounds[0], &bounds[1]) > self.range.max(0.0) {
            return;
        }
        let size = |side: usize| bounds[side].half_size().max_element();
        if let ([one], [other]) = (&*target, &*guest) {
            let Closest { distance, normal, points } =
                signed_distance(&one.convex, &other.convex, &self.pose);
            let triangles = [one.triangle, other.triangle];
            keep_nearer(&mut self.nearest, ShapeContact { distance, normal, points, triangles });
            self.range = self.range.min(distance);
        } else if guest.len() == 1 || target.len() > 1 && size(0) > size(1) {
            halves(target, bounds[0], bounds[1]).into_iter().for_each(|it| self.among(it, guest));
        } else {
            halves(guest, bounds[1], bounds[0]).into_iter().for_each(|it| self.among(target, it));
        }
    }
}

/// Halves `parts` across the longest side of their `bounds`. The half nearer to `other` is first.
fn halves<'a, 'b>(parts: &'a mut [Part<'b>], bounds: Aabb, other: Aabb) -> [&'a mut [Part<'b>]; 2] {
    let (axis, middle) = (bounds.half_size().max_position(), parts.len() / 2);
    let place = |part: &Part<'_>| part.bounds.center()[axis];
    parts.select_nth_unstable_by(middle, |one, next| place(one).total_cmp(&place(next)));
    let (low, high) = parts.split_at_mut(middle);
    if gap(&bounds_of(low), &other) <= gap(&bounds_of(high), &other) {
        [low, high]
    } else {
        [high, low]
    }
}

fn bounds_of(parts: &[Part<'_>]) -> Aabb {
    Aabb::of(parts.iter().flat_map(|part| [part.bounds.min, part.bounds.max]))
}

/// The distance between two boxes, or zero if they overlap.
fn gap(one: &Aabb, other: &Aabb) -> f32 {
    (one.min - other.max).max(other.min - one.max).max(Vec3::ZERO).length()
}

fn keep_nearer(nearest: &mut Option<ShapeContact>, found: ShapeContact) {
    let rank = |it: ShapeContact| (it.distance, it.triangles);
    if nearest.is_none_or(|nearest| rank(found) < rank(nearest)) {
        *nearest = Some(found);
    }
}
