//! The area that a set of convex shapes shows from one direction.

use std::f32::consts::PI;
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
        Geometry::Hull(ref hull) => {
            let corners =
                hull.triangles().map(|it| it.map(|corner| hull.vertices()[corner as usize]));
            corners.map(|[a, b, c]| 0.25 * (b - a).cross(c - a).dot(along).abs()).sum()
        }
        Geometry::Mesh(_) | Geometry::Heightfield(_) | Geometry::Plane => 0.0,
        _ => 0.0,
    }
}
