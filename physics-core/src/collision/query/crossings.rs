//! Every place where a ray enters or leaves a shape.

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

use super::ray::{RayProjection, enter_solid};
use super::{LocalHit, LocalRay, SurfaceHit};
use crate::collision::Placed;
use crate::{Geometry, Ray, Surface};

/// Crossings are at one place if their distances differ by less than this fraction, plus so many m.
const SAME_PLACE: f64 = 1e-9;

/// A crossing in the target's local space.
#[derive(Clone, Copy)]
struct Crossing {
    distance: f64,
    /// Out of the solid, or out of the triangle's front.
    normal: DVec3,
    is_exit: bool,
    triangle: Option<u32>,
}

/// Gives `visit` each place where `ray` crosses the surface of `target`, in order, and whether it is
/// an exit. The ray's direction has unit length.
///
/// A ray enters a triangle's front and leaves by its back, and the normal is that of the front.
/// Triangles that it crosses the same way at one place, as at an edge that they share, count once.
pub fn cast_ray_through(ray: &Ray, target: &Placed<'_>, mut visit: impl FnMut(SurfaceHit, bool)) {
    let (line, geometry) = (LocalRay::new(ray, &target.pose), target.shape.geometry());
    let report = |Crossing { distance, normal, is_exit, triangle }| {
        if (0.0..=line.range).contains(&distance) {
            let hit = LocalHit { distance, point: line.at(distance), normal };
            visit(hit.placed(&target.pose, triangle), is_exit);
        }
    };
    match geometry.surface() {
        Some(surface) => through_surface(surface, &line, report),
        None => through_solid(geometry, &line).into_iter().flatten().for_each(report),
    }
}

/// The entry and the exit, which may be behind the ray's start. The exit is where a ray that comes
/// back from beyond the solid enters it.
fn through_solid(geometry: &Geometry, line: &LocalRay) -> [Option<Crossing>; 2] {
    let LocalRay { origin, direction, .. } = *line;
    let entry = enter_solid(geometry, origin, direction);
    let beyond = 2.0 * f64::from(geometry.reach_from(Vec3::ZERO)) - origin.dot(direction);
    let exit = match entry {
        // A ray that only grazes must still leave what it has entered.
        Some(entry) if geometry.has_volume() => {
            let back = enter_solid(geometry, line.at(beyond), -direction);
            Some(back.map_or(entry, |(back, normal)| ((beyond - back).max(entry.0), normal)))
        }
        None if *geometry == Geometry::Plane => {
            enter_solid(geometry, origin, -direction).map(|(back, normal)| (-back, normal))
        }
        _ => None,
    };
    [(entry, false), (exit, true)].map(|(found, is_exit)| {
        found.map(|(distance, normal)| Crossing { distance, normal, is_exit, triangle: None })
    })
}

fn through_surface(surface: Surface<'_>, line: &LocalRay, mut report: impl FnMut(Crossing)) {
    let (projection, sweep) = (RayProjection::along(line), line.sweep(Vec3::ZERO, Vec3::ZERO));
    let mut all = SmallVec::<[Crossing; 16]>::new();
    surface.along(&sweep, |triangle| {
        if let Some((distance, towards)) = projection.cross(triangle).filter(|it| it.0 >= 0.0) {
            let [a, b, c] = triangle.corners.map(DVec3::from);
            let is_exit = (b - a).cross(c - a).dot(towards) < 0.0;
            let normal = if is_exit { -towards } else { towards };
            all.push(Crossing { distance, normal, is_exit, triangle: Some(triangle.index) });
        }
        sweep.ray.max_distance
    });
    all.sort_unstable_by(|one, other| one.distance.total_cmp(&other.distance));

    let is_same_place = |one: &Crossing, next: &Crossing| {
        next.distance - one.distance <= SAME_PLACE * (1.0 + next.distance)
    };
    let mut is_inside = false;
    for place in all.chunk_by(is_same_place) {
        // Where it crosses both ways, it leaves what it is in first, and else enters first.
        for is_exit in [is_inside, !is_inside] {
            let alike = place.iter().filter(|crossing| crossing.is_exit == is_exit);
            if let Some(&first) = alike.min_by_key(|crossing| crossing.triangle) {
                report(Crossing { distance: place[0].distance, ..first });
                is_inside = !is_exit;
            }
        }
    }
}
