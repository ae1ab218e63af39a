use glam::Vec3;
use proptest::prelude::*;

use crate::collide::{Placed, collide, predict};
use crate::testing::{config, direction, pose, shape, vector};
use crate::{Geometry, Pose, Ray, Shape, math, query};

mod convex;
mod meshes;
mod triangle_cache;

/// The nearest point of a shape's core to `point`, and the radius around the core.
fn nearest_on_core(placed: &Placed<'_>, point: Vec3) -> (Vec3, f32) {
    let (half_size, radius) = match *placed.shape.geometry() {
        Geometry::Sphere { radius } => (Vec3::ZERO, radius),
        Geometry::Capsule { radius, half_length } => (Vec3::Y * half_length, radius),
        Geometry::Cuboid { half_size } => (half_size, 0.0),
        _ => unreachable!(),
    };
    let local = placed.pose.inverse_transform_point(point);
    (placed.pose.transform_point(local.clamp(-half_size, half_size)), radius)
}

fn distance_to(placed: &Placed<'_>, point: Vec3) -> f32 {
    let (nearest, radius) = nearest_on_core(placed, point);
    nearest.distance(point) - radius
}

/// By projecting to and fro, which converges on the closest points of convex sets.
fn distance_between(first: &Placed<'_>, second: &Placed<'_>) -> f32 {
    let mut point = first.pose.position;
    for _ in 0..20_000 {
        point = nearest_on_core(first, nearest_on_core(second, point).0).0;
    }
    distance_to(second, point) - nearest_on_core(first, point).1
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn manifolds_agree_with_the_distance_between_the_shapes(
        (one, first_pose) in (shape(), pose(0.1)),
        (other, second_pose) in (shape(), pose(1.3)),
    ) {
        let first = Placed { shape: &one, pose: first_pose };
        let second = Placed { shape: &other, pose: second_pose };
        let manifold = collide(&first, &second, 0.02);
        let distance = distance_between(&first, &second);

        prop_assert!(manifold.normal.is_normalized());
        prop_assert!(manifold.separation <= distance + 1e-3);
        prop_assert!(distance < 1e-3 || manifold.separation > 0.0);
        prop_assert!(manifold.separation > -0.0025 || !manifold.points.is_empty());
        for point in manifold.points.iter().filter(|_| manifold.separation > -0.05) {
            for placed in [&first, &second] {
                prop_assert!(distance_to(placed, point.position) <= 0.5 * point.separation.abs() + 5e-3, "{manifold:?}");
            }
        }
    }

    #[test]
    fn a_predicted_ball_hits_where_a_ray_does(
        (target, pose) in (shape(), pose(0.5)),
        (from, aim) in (direction(), vector(1.0)),
    ) {
        let (ball, origin) = (Shape::sphere(1e-3), from * 6.0);
        let ray = Ray::new(origin, (aim - origin).normalize());
        let first = Placed { shape: &target, pose };
        let second = Placed { shape: &ball, pose: origin.into() };
        let (manifold, fraction) = predict(&first, &second, ray.direction * 12.0, 1e-3);

        if let Some(hit) = query::cast_ray(&ray, &Placed { shape: &target, pose }) {
            prop_assert!(distance_to(&first, origin + ray.direction * hit.distance).abs() < 1e-4);
            prop_assert!(!manifold.points.is_empty());
            prop_assert!((fraction * 12.0 - hit.distance).abs() * -hit.normal.dot(ray.direction) < 3e-3);
        } else if !manifold.points.is_empty() {
            prop_assert!(distance_to(&first, origin + ray.direction * 12.0 * fraction) < 3e-3);
        }
    }
}

#[test]
fn lying_shapes_rest_on_the_corners_of_what_they_share() {
    let table = Shape::cuboid(Vec3::new(2.0, 1.0, 2.0));
    let log = Shape::capsule(0.5, 2.0);
    let lying = math::rotation(Vec3::Z * std::f32::consts::FRAC_PI_2);
    for (below, above, corners) in [(&table, &table, 4), (&table, &log, 2), (&log, &log, 2)] {
        let turn = |shape| if shape == &log { lying } else { glam::Quat::IDENTITY };
        let first = Placed { shape: below, pose: Pose::new(Vec3::ZERO, turn(below)) };
        let second =
            Placed { shape: above, pose: Pose::new(Vec3::new(0.5, 0.99, 0.0), turn(above)) };
        let manifold = collide(&first, &second, 0.02);

        assert!(manifold.normal.abs_diff_eq(Vec3::Y, 1e-5));
        assert_eq!(manifold.points.len(), corners);
        for point in &manifold.points {
            assert!((point.separation + 0.01).abs() < 1e-5);
            assert!(((point.position.x - 0.25).abs() - 0.75).abs() < 1e-3, "{point:?}");
        }
    }
}

#[test]
fn a_seam_in_the_floor_stops_nothing_but_a_step_does() {
    let tile = Shape::cuboid(Vec3::splat(2.0));
    let first = Placed { shape: &tile, pose: Vec3::new(1.0, -1.0, 0.0).into() };
    for shape in [Shape::cuboid(Vec3::ONE), Shape::sphere(0.5), Shape::capsule(0.3, 0.4)] {
        let stopping = |sunk: f32, start: f32| {
            let second = Placed { shape: &shape, pose: Vec3::new(start, 0.5 - sunk, 0.0).into() };
            let (manifold, _) = predict(&first, &second, Vec3::X * 0.3, 0.02);
            !manifold.points.is_empty() && manifold.normal.x < -0.05
        };
        let starts = || (0..200).map(|start| -0.005 * start as f32);
        assert!(!starts().any(|start| stopping(0.0003, start)), "{shape:?}");
        assert!(starts().any(|start| stopping(0.02, start)), "{shape:?}");
    }
}
