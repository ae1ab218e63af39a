//! Every pair of convex shapes, against support maps and the general distance search.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use proptest::prelude::*;

use crate::collide::{Manifold, Placed, SatCache, collide, predict};
use crate::collision::dispatch::collide_cached;
use crate::collision::distance::{closest, closest_or_deepest};
use crate::geometry::support::Convex;
use crate::testing::{config, corners, direction, pose, solid, spiral, vector};
use crate::{Geometry, Pose, Shape, math};

pub fn convex<'a>(placed: &Placed<'a>) -> Convex<'a> {
    placed.shape.geometry().convex().unwrap()
}

pub fn support(placed: &Placed<'_>, direction: Vec3) -> Vec3 {
    let local = math::rotate(placed.pose.rotation.conjugate(), direction);
    placed.pose.transform_point(convex(placed).support(local))
}

/// How far `point` is outside a shape, or zero.
pub fn outside(placed: &Placed<'_>, point: Vec3) -> f32 {
    let local = placed.pose.inverse_transform_point(point);
    closest(&convex(placed), &Convex::POINT, &local.into()).map_or(0.0, |it| it.distance.max(0.0))
}

pub fn moved<'a>(placed: &Placed<'a>, shift: Vec3) -> Placed<'a> {
    Placed { pose: Pose { position: placed.pose.position + shift, ..placed.pose }, ..*placed }
}

pub fn least_separation(manifold: &Manifold) -> f32 {
    manifold.points.iter().fold(f32::MAX, |least, point| least.min(point.separation))
}

fn separation_along(first: &Placed<'_>, second: &Placed<'_>, normal: Vec3) -> f32 {
    (support(second, -normal) - support(first, normal)).dot(normal)
}

/// The signed distance, and the normal along which it is.
fn distance(first: &Placed<'_>, second: &Placed<'_>) -> (f32, Vec3) {
    let pose = second.pose.relative_to(&first.pose);
    let found = closest_or_deepest(&convex(first), &convex(second), &pose).unwrap();
    (found.distance, math::rotate(first.pose.rotation, found.normal))
}

/// A shape of a kind that needs more than the routines for boxes, balls and capsules.
fn general_solid() -> impl Strategy<Value = Shape> {
    solid().prop_filter("simple", |shape| {
        use Geometry::{Capsule, Cuboid, Sphere};
        !matches!(shape.geometry(), Sphere { .. } | Cuboid { .. } | Capsule { .. })
    })
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn no_way_out_of_an_overlap_is_shorter_than_the_gap(
        (one, first_pose) in (general_solid(), pose(0.1)),
        (other, second_pose) in (solid(), prop_oneof![4 => pose(0.9), 1 => pose(1e-9)]),
    ) {
        let first = Placed { shape: &one, pose: first_pose };
        let second = Placed { shape: &other, pose: second_pose };
        let manifold = collide(&first, &second, 0.02);
        if manifold.separation >= 0.0 {
            return Ok(());
        }

        let tolerance = 1e-3 - 0.01 * manifold.separation;
        prop_assert!(manifold.normal.is_normalized());
        prop_assert!((separation_along(&first, &second, manifold.normal) - manifold.separation).abs() < 3e-3);
        for normal in spiral(300) {
            prop_assert!(separation_along(&first, &second, normal) < manifold.separation + tolerance);
        }
        prop_assert!(manifold.separation > -0.0025 || least_separation(&manifold) < 0.5 * manifold.separation + 1e-3);
        prop_assert!((collide(&second, &first, 0.02).separation - manifold.separation).abs() < tolerance);
    }

    #[test]
    fn shapes_that_nearly_touch_have_points_on_both_surfaces(
        (one, first_pose) in (general_solid(), pose(0.1)),
        (other, second_pose) in (solid(), pose(1.2)),
        (wanted, swap) in (-0.008..0.018_f32, any::<bool>()),
    ) {
        let first = Placed { shape: &one, pose: first_pose };
        let second = Placed { shape: &other, pose: second_pose };
        let (present, normal) = distance(&first, &second);
        let second = moved(&second, normal * (wanted - present));
        let (first, second) = if swap { (second, first) } else { (first, second) };
        let (distance, _) = distance(&first, &second);
        let manifold = collide(&first, &second, 0.02);

        prop_assert!(manifold.separation <= distance + 2e-5, "{manifold:?} {distance}");
        prop_assert!(distance.abs() < 2e-5 || (manifold.separation < 0.0) == (distance < 0.0));
        // Only what grazes may have no points.
        prop_assert!(distance > -0.0025 || !manifold.points.is_empty());
        if distance < 0.0 && !manifold.points.is_empty() {
            prop_assert!((least_separation(&manifold) - distance).abs() < 1e-3, "{manifold:?} {distance}");
        }
        for point in &manifold.points {
            let half = manifold.normal * (0.5 * point.separation);
            let tolerance = 1e-3 + point.separation.abs();
            prop_assert!(point.separation <= 0.02 && point.separation > manifold.separation - 1e-3);
            prop_assert!(outside(&first, point.position - half) < tolerance, "{manifold:?}");
            prop_assert!(outside(&second, point.position + half) < tolerance, "{manifold:?}");
        }
    }

    #[test]
    fn a_cache_changes_no_answer(
        (one, other) in (general_solid(), solid()),
        (start, drift, spin) in (pose(1.0), vector(0.02), vector(0.02)),
    ) {
        let first = Placed { shape: &one, pose: Pose::IDENTITY };
        let mut second = Placed { shape: &other, pose: start };
        let (present, normal) = distance(&first, &second);
        second = moved(&second, normal * -present);
        let mut cache = SatCache::default();
        for _ in 0..6 {
            let cached = collide_cached(&first, &second, 0.02, &mut cache);
            let fresh = collide(&first, &second, 0.02);
            prop_assert!(cached.separation.min(fresh.separation) > 0.02 || (cached.separation - fresh.separation).abs() < 1e-3);
            second = moved(&second, drift);
            second.pose.rotation = math::multiply(math::rotation(spin), second.pose.rotation);
        }
    }

    #[test]
    fn a_fast_shape_is_stopped_where_it_first_touches(
        (one, first_pose) in (general_solid(), pose(0.3)),
        (other, turned, from) in (solid(), pose(1.0), direction()),
    ) {
        let first = Placed { shape: &one, pose: first_pose };
        let second = moved(&Placed { shape: &other, pose: turned }, from * 6.0);
        let at = |fraction: f32| distance(&first, &moved(&second, from * (-12.0 * fraction))).0;
        let (manifold, fraction) = predict(&first, &second, from * -12.0, 0.02);

        if manifold.points.is_empty() {
            prop_assert!((8..24).all(|step| at(step as f32 / 32.0) > -0.01));
        } else {
            prop_assert!(at(fraction).abs() < 0.004, "{}", at(fraction));
            prop_assert!(manifold.normal.dot(from) > -1e-3);
        }
    }

    #[test]
    fn a_plane_holds_the_lowest_point(shape in solid(), ground in pose(0.5), pose in pose(1.0)) {
        let plane = Placed { shape: &Shape::plane(), pose: ground };
        let placed = Placed { shape: &shape, pose };
        let up = math::rotate(ground.rotation, Vec3::Y);
        let height = (support(&placed, -up) - ground.position).dot(up);
        let manifold = collide(&placed, &plane, 0.02);

        prop_assert!(manifold.normal.abs_diff_eq(-up, 1e-5) && (manifold.separation - height).abs() < 1e-5);
        prop_assert!(height > 0.019 || (least_separation(&manifold) - height).abs() < 3e-4);
        for point in &manifold.points {
            prop_assert!(outside(&placed, point.position + up * (0.5 * point.separation)) < 1e-4);
        }
    }
}

/// Level ground of each kind, with its top at `y = 0`.
fn floors() -> [(Shape, Pose); 5] {
    let size = Vec3::new(8.0, 1.0, 8.0);
    let below = Pose::from(Vec3::Y * -0.5);
    [
        (Shape::cuboid(size), below),
        (Shape::convex_hull(corners(size)).unwrap(), below),
        (Shape::cylinder(6.0, 1.0), below),
        (Shape::plane(), Pose::IDENTITY),
        (Shape::heightfield(20, 20, [0.0; 400], size).unwrap(), Pose::IDENTITY),
    ]
}

#[test]
fn a_cylinder_lies_on_a_line_stands_on_its_rim_and_leans_on_a_point() {
    let (radius, half_length, sunk) = (0.3, 0.5, 0.001);
    let cylinder = Shape::cylinder(radius, 2.0 * half_length);
    for (shape, pose) in &floors() {
        for (tilt, count) in [(FRAC_PI_2, 2), (0.0, 4), (0.5, 1), (1.1, 1)] {
            for step in 0..40 {
                let spin = math::rotation(Vec3::Y * 0.17 * step as f32);
                let rotation = math::multiply(math::rotation(Vec3::X * tilt), spin);
                let height = half_length * tilt.cos() + radius * tilt.sin() - sunk;
                let position = Vec3::new(0.051 * step as f32, height, 0.1);
                let placed = Placed { shape: &cylinder, pose: Pose::new(position, rotation) };
                let manifold = collide(&Placed { shape, pose: *pose }, &placed, 0.005);

                let case = format!("{shape:?} {tilt} {step} {manifold:?}");
                assert!(manifold.normal.abs_diff_eq(Vec3::Y, 1e-5), "{case}");
                // Inner edges add points on the way up from a leaning rim, which do no harm.
                let mut points = manifold.points.clone();
                points.retain(|it| {
                    shape.geometry().surface().is_none() || it.separation < 1e-5 - sunk
                });
                assert_eq!(points.len(), count, "{case}");
                for point in &points {
                    let local = placed.pose.inverse_transform_point(point.position.with_y(-sunk));
                    assert!((point.separation + sunk).abs() < 1e-5, "{case}");
                    assert!((local.with_y(0.0).length() - radius).abs() < 0.007, "{case}");
                    assert!((local.y.abs() - half_length).abs() < 1e-4, "{case}");
                }
            }
        }
    }
}

#[test]
fn round_bars_side_by_side_touch_at_both_ends() {
    let cylinder = Shape::cylinder(0.3, 1.0);
    for other in [Shape::cylinder(0.2, 1.0), Shape::capsule(0.2, 1.0)] {
        let first = Placed { shape: &cylinder, pose: Pose::IDENTITY };
        let second =
            Placed { shape: &other, pose: Vec3::new(0.499 * 0.6, 0.2, 0.499 * 0.8).into() };
        let manifold = collide(&first, &second, 0.02);

        assert!(manifold.normal.abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 1e-5));
        assert_eq!(manifold.points.len(), 2);
        assert!(manifold.points.iter().all(|it| ((it.position.y - 0.1).abs() - 0.4).abs() < 1e-4));
    }
}

/// Each lies along X on the line `y = 0`, with the ends of its straight side at these `x`.
fn lying_tapers() -> [(Shape, Pose, [f32; 2]); 3] {
    let (cone, bucket) = (Shape::cone(0.3, 1.0), Shape::tapered_cylinder(0.2, 0.3, 1.0));
    [cone, bucket, Shape::tapered_capsule(0.3, 0.1, 1.0)].map(|shape| {
        let side = shape.geometry().taper().unwrap().side();
        let rotation = math::rotation(Vec3::Z * -(FRAC_PI_2 + side.normal.to_angle() as f32));
        let [from, to] = side.ends.map(|end| math::rotate(rotation, end.as_vec2().extend(0.0)));
        (
            shape,
            Pose::new(-from.midpoint(to), rotation),
            [from.x - to.x, to.x - from.x].map(|x| x / 2.0),
        )
    })
}

#[test]
fn a_taper_lies_on_both_ends_of_its_side() {
    let along_x = math::rotation(Vec3::Z * FRAC_PI_2);
    let on_edge = math::rotation(Vec3::X * 0.5 * FRAC_PI_2);
    let (other, lying, _) = lying_tapers()[1].clone();
    let over = Pose::new(Vec3::ZERO, math::rotation(Vec3::X * 2.0 * FRAC_PI_2));
    let ridges = [
        (Shape::cylinder(0.2, 3.0), Pose::new(Vec3::Y * -0.2, along_x)),
        (Shape::capsule(0.2, 3.0), Pose::new(Vec3::Y * -0.2, along_x)),
        (Shape::cuboid(Vec3::new(3.0, 1.0, 1.0)), Pose::new(Vec3::Y * -0.5_f32.sqrt(), on_edge)),
        (
            other.scaled(Vec3::splat(3.0)).unwrap(),
            over * Pose::new(3.0 * lying.position, lying.rotation),
        ),
    ];
    for (shape, pose) in floors().iter().chain(&ridges) {
        for (taper, lying, ends) in lying_tapers() {
            for (step, height) in (0..20).zip([-0.001, 0.001].into_iter().cycle()) {
                let spin = Pose::new(Vec3::ZERO, math::rotation(Vec3::Y * 0.37 * step as f32));
                let pose_above = Pose::from(Vec3::Y * height) * lying * spin;
                let placed = Placed { shape: &taper, pose: pose_above };
                let manifold = collide(&Placed { shape, pose: *pose }, &placed, 0.005);

                let case = format!("{shape:?} {taper:?} {step} {manifold:?}");
                assert!(manifold.normal.abs_diff_eq(Vec3::Y, 3e-3), "{case}");
                assert_eq!(manifold.points.len(), 2, "{case}");
                for point in &manifold.points {
                    assert!((point.separation - height).abs() < 2e-5, "{case}");
                    assert!((point.position.x.abs() - ends[1].abs()).abs() < 2e-3, "{case}");
                }
            }
        }
    }
}

#[test]
fn a_seam_stops_no_hull_or_cylinder_but_a_step_does() {
    let block = Shape::convex_hull(corners(Vec3::ONE)).unwrap();
    let flared = corners(Vec3::ONE).map(|corner| corner * Vec3::new(1.5 + corner.y, 1.0, 1.0));
    let sliders = [block, Shape::convex_hull(flared).unwrap(), Shape::cylinder(0.5, 1.0)];
    let size = Vec3::splat(2.0);
    for tile in [Shape::cuboid(size), Shape::convex_hull(corners(size)).unwrap()] {
        let first = Placed { shape: &tile, pose: Vec3::new(1.0, -1.0, 0.0).into() };
        for shape in &sliders {
            let stopping = |sunk: f32, start: f32| {
                let pose = Pose::new(Vec3::new(start, 0.5 - sunk, 0.0), Quat::IDENTITY);
                let (manifold, _) = predict(&first, &Placed { shape, pose }, Vec3::X * 0.3, 0.02);
                !manifold.points.is_empty() && manifold.normal.x < -0.05
            };
            let starts = || (0..200).map(|start| -0.0051 * start as f32);
            assert!(!starts().any(|start| stopping(0.0003, start)), "{shape:?}");
            assert!(starts().any(|start| stopping(0.02, start)), "{shape:?}");
        }
    }
}

#[test]
fn shapes_without_volume_never_touch() {
    let field = Shape::heightfield(2, 2, [0.0; 4], Vec3::ONE).unwrap();
    let mesh = Shape::mesh(Vec3::AXES, [[0, 1, 2]]).unwrap();
    let shapes = [Shape::plane(), field, mesh];
    let placed = shapes.each_ref().map(|shape| Placed { shape, pose: Pose::IDENTITY });
    for (first, second) in placed.iter().flat_map(|first| placed.iter().map(move |it| (first, it)))
    {
        for manifold in [collide(first, second, 1.0), predict(first, second, Vec3::ONE, 1.0).0] {
            assert!(manifold.points.is_empty() && manifold.separation > 1.0);
        }
    }
}
