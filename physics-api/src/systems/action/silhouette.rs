//! The area that a set of convex shapes shows from one direction.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use physics_core::collide::Placed;
use physics_core::{Aabb, Geometry, Pose, Ray, math, query};

/// Overlaps between the shapes are found on a grid of this many rays each way.
const GRID: usize = 48;

/// The area of `shapes` as seen along `direction`, within `radius` of the line through `origin`.
///
/// Each shape's own area is exact. A grid of rays tells how much of it is shared with others.
pub fn area(shapes: &[Placed<'_>], origin: Vec3, direction: Vec3, radius: f32) -> f32 {
    let across = math::perpendicular(direction).normalize();
    let view = Pose::new(
        origin,
        Quat::from_mat3(&glam::Mat3::from_cols(across, direction.cross(across), direction)),
    );
    let shapes =
        Vec::from_iter(shapes.iter().map(|it| Placed { pose: it.pose.relative_to(&view), ..*it }));
    let is_within = |shape: &Placed<'_>| {
        let Aabb { min, max } = shape.bounds();
        min.abs().max(max.abs()).xy().length() <= radius
    };
    if let [only] = &shapes[..]
        && is_within(only)
    {
        return own_area(only);
    }

    let all = Aabb::of(shapes.iter().map(Placed::bounds).flat_map(|it| [it.min, it.max]));
    let corner = all.min.xy().max(Vec2::splat(-radius));
    let cell =
        (all.max.xy().min(Vec2::splat(radius)) - corner).max(Vec2::splat(1e-6)) / GRID as f32;
    let cells_of = |shape: &Placed<'_>| {
        let Aabb { min, max } = shape.bounds();
        let [first, last] = [min, max].map(|it| {
            ((it.xy() - corner) / cell)
                .min(Vec2::splat(GRID as f32))
                .to_array()
                .map(|line| line as usize)
        });
        let lines = |axis: usize| -> Range<usize> { first[axis]..(last[axis] + 1).min(GRID) };
        let cells = lines(0).flat_map(|x| lines(1).map(move |y| (x, y))).filter(|&(x, y)| {
            let spot = corner + cell * (Vec2::new(x as f32, y as f32) + 0.5);
            let ray = Ray::new(spot.extend(min.z - 1.0), Vec3::Z).max_distance(max.z - min.z + 2.0);
            spot.length() <= radius && query::cast_ray(&ray, shape).is_some()
        });
        Vec::from_iter(cells.map(|(x, y)| x * GRID + y))
    };
    let covered = Vec::from_iter(shapes.iter().map(cells_of));
    let mut layers = vec![0.0; GRID * GRID];
    covered.iter().flatten().for_each(|&cell| layers[cell] += 1.0_f32);
    let shown = |(shape, cells): (&Placed<'_>, &Vec<usize>)| {
        let shares: f32 = cells.iter().map(|&cell| layers[cell].recip()).sum();
        match cells.len() {
            _ if !is_within(shape) => shares * cell.element_product(),
            0 => own_area(shape),
            count => own_area(shape) * shares / count as f32,
        }
    };
    shapes.iter().zip(&covered).map(shown).sum()
}

/// As seen along Z.
#[warn(clippy::wildcard_enum_match_arm)]
fn own_area(placed: &Placed<'_>) -> f32 {
    let along = placed.pose.inverse_transform_vector(Vec3::Z);
    let side = |radius: f32, half_length: f32| 4.0 * radius * half_length * along.xz().length();
    match *placed.shape.geometry() {
        Geometry::Sphere { radius, .. } => PI * radius * radius,
        Geometry::Cuboid { half_size, .. } => {
            4.0 * along.abs().dot(half_size.yzx() * half_size.zxy())
        }
        Geometry::Capsule { radius, half_length, .. } => {
            PI * radius * radius + side(radius, half_length)
        }
        Geometry::Cylinder { radius, half_length, .. } => {
            PI * radius * radius * along.y.abs() + side(radius, half_length)
        }
        Geometry::Cone { radii, half_length, .. } => {
            // Its ends show as circles that are flattened along the axis by the same factor.
            two_ellipses(radii, along.y.abs(), 2.0 * half_length * along.xz().length())
        }
        Geometry::TaperedCapsule { radii, half_length, .. } => {
            two_ellipses(radii, 1.0, 2.0 * half_length * along.xz().length())
        }
        Geometry::Hull(ref hull) => {
            let corners =
                hull.triangles().map(|it| it.map(|corner| hull.vertices()[corner as usize]));
            corners.map(|[a, b, c]| 0.25 * (b - a).cross(c - a).dot(along).abs()).sum()
        }
        Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => 0.0,
        _ => 0.0,
    }
}

/// The area of the convex hull of two circles that are scaled by `flattening` along the line between
/// their centres, which are then `distance` apart. It is a sector of each, and two trapezia between.
fn two_ellipses([one, other]: [f32; 2], flattening: f32, distance: f32) -> f32 {
    let (wide, narrow) = (one.max(other), one.min(other));
    let taper = (wide - narrow) * flattening;
    let tangent = (distance * distance - taper * taper).max(0.0).sqrt();
    let slope = libm::atan2f(taper, tangent);
    let sectors = wide * wide * (FRAC_PI_2 + slope) + narrow * narrow * (FRAC_PI_2 - slope);
    sectors * flattening + (wide + narrow) * tangent
}

#[cfg(test)]
mod tests {
    use physics_core::Shape;

    use super::*;

    #[test]
    fn a_taper_shows_the_area_that_a_grid_of_rays_finds() {
        let bucket = Shape::tapered_cylinder(0.3, 0.5, 0.6);
        for shape in [&Shape::cone(0.5, 1.0), &bucket, &Shape::tapered_capsule(0.5, 0.2, 0.6)] {
            for tilt in [0.0, 0.6, 1.2, FRAC_PI_2] {
                let pose = Pose::new(Vec3::ZERO, math::rotation(Vec3::X * tilt));
                let placed = Placed { shape, pose };
                let lines = || (0..100).map(|line| 0.02 * line as f32 - 0.993);
                let spots = lines().flat_map(|x| lines().map(move |y| Vec3::new(x, y, -2.0)));
                let hits = spots.filter_map(|at| query::cast_ray(&Ray::new(at, Vec3::Z), &placed));
                let expected = hits.count() as f32 * 0.02 * 0.02;
                assert!((own_area(&placed) / expected - 1.0).abs() < 0.015, "{shape:?} {tilt}");
            }
        }
    }
}
