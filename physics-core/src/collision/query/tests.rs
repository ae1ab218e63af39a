//! Each query is checked by another road to the same answer: the distance between convex parts,
//! taken over every part.

use proptest::prelude::*;

use super::*;
use crate::Shape;
use crate::collide::Placed;
use crate::collision::distance::closest;
use crate::geometry::support::Convex;
use crate::testing::*;

const TOLERANCE: f32 = 1e-4;
const REACH: f32 = 12.0;

fn target() -> impl Strategy<Value = Shape> {
    prop_oneof![6 => solid(), 3 => surface(), 1 => Just(Shape::plane())]
}

/// The convex parts of a shape. A plane is the top of a box, which is given with its offset.
fn parts(shape: &Shape) -> Vec<(Convex<'_>, Vec3)> {
    let geometry = shape.geometry();
    let ground =
        Convex { core: crate::geometry::support::Core::Cuboid(Vec3::splat(32.0)), radius: 0.0 };
    match (geometry.convex(), geometry.surface()) {
        (Some(convex), _) => vec![(convex, Vec3::ZERO)],
        (_, Some(surface)) => triangles(surface).map(|one| ((&one).into(), Vec3::ZERO)).collect(),
        _ => vec![(ground, Vec3::Y * -32.0)],
    }
}

/// The distance from `target` to `convex` at `pose`. It is zero or less where they overlap.
fn separation(target: &Placed<'_>, convex: &Convex<'_>, pose: Pose) -> f32 {
    let separations = parts(target.shape).into_iter().map(|(part, offset)| {
        let pose = pose.relative_to(&(target.pose * offset.into()));
        closest(&part, convex, &pose).map_or(0.0, |closest| closest.distance)
    });
    separations.fold(f32::MAX, f32::min)
}

/// How far `convex` gets, by steps as long as the gap, before that is under `margin`.
fn march(target: &Placed<'_>, convex: &Convex<'_>, pose: Pose, way: Vec3, margin: f32) -> f32 {
    let mut distance = 0.0;
    while distance < REACH {
        let separation = separation(target, convex, Pose::from(way * distance) * pose);
        if separation < margin {
            break;
        }
        distance += separation;
    }
    distance
}

/// The hit is a true touch, and no earlier one was missed.
fn check_cast(
    hit: Option<SurfaceHit>,
    target: &Placed<'_>,
    convex: &Convex<'_>,
    pose: Pose,
    way: Vec3,
) {
    let separation_after =
        |distance: f32| separation(target, convex, Pose::from(way * distance) * pose);
    let near = march(target, convex, pose, way, 0.5 * TOLERANCE);
    let Some(hit) = hit else {
        assert!(
            near >= REACH || separation_after(near + 0.01) > 0.0,
            "it misses what is at {near}"
        );
        return;
    };
    assert!(separation_after(hit.distance).abs() < TOLERANCE, "{hit:?} touches nothing");
    assert!(
        hit.distance < near + 0.01 || separation_after(near + 0.01) > 0.0,
        "{hit:?} is past {near}"
    );
    let end = Pose::from(way * hit.distance) * pose;
    assert!(separation(target, &Convex::POINT, hit.point.into()).abs() < TOLERANCE, "{hit:?}");
    let on_shape = closest(convex, &Convex::POINT, &end.inverse_transform_point(hit.point).into());
    assert!(on_shape.is_none_or(|closest| closest.distance.abs() < TOLERANCE), "{hit:?}");
    // The normal is that of a plane which parts the two.
    assert!(hit.normal.is_normalized() && hit.normal.dot(way) < 0.0, "{hit:?}");
    let lowest = convex.support(math::rotate(end.rotation.conjugate(), -hit.normal));
    assert!((end.transform_point(lowest) - hit.point).dot(hit.normal) > -1e-3, "{hit:?}");
    if hit.triangle.is_none() {
        let above = separation(target, &Convex::POINT, (hit.point + hit.normal * 0.1).into());
        assert!((above - 0.1).abs() < TOLERANCE, "{hit:?} has the wrong normal");
    }
}

fn crossings(ray: &Ray, target: &Placed<'_>) -> Vec<(SurfaceHit, bool)> {
    let mut found = Vec::new();
    cast_ray_through(ray, target, |hit, is_exit| found.push((hit, is_exit)));
    found
}

/// A start, and a direction that leads near the origin or along an axis.
fn path() -> impl Strategy<Value = (Pose, Vec3)> {
    let aimed = (pose(4.0), vector(1.0))
        .prop_map(|(start, aim)| (start, (aim - start.position).normalize_or(Vec3::X)));
    let square = (pose(1.0), 0..3_usize)
        .prop_map(|(start, axis)| (Pose::from(Vec3::AXES[axis] * 4.0) * start, -Vec3::AXES[axis]));
    prop_oneof![aimed, square]
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn a_ray_stops_at_the_first_surface(shape in target(), pose in pose(0.5), (start, way) in path()) {
        let target = Placed { shape: &shape, pose };
        let hit = cast_ray(&Ray::new(start.position, way).max_distance(REACH), &target);
        if separation(&target, &Convex::POINT, start) > 0.0 {
            check_cast(hit, &target, &Convex::POINT, start, way);
        } else {
            prop_assert_eq!(hit, None);
        }
    }

    #[test]
    fn a_shape_stops_at_its_first_touch(
        shape in target(), pose in pose(0.5), moving in solid(), (start, way) in path(),
    ) {
        let (target, convex) = (Placed { shape: &shape, pose }, moving.geometry().convex().unwrap());
        if separation(&target, &convex, start) > TOLERANCE {
            let hit = cast_shape(&Placed { shape: &moving, pose: start }, way, REACH, &target);
            check_cast(hit, &target, &convex, start, way);
        }
    }

    #[test]
    fn the_closest_point_is_on_the_surface_and_none_is_nearer(
        shape in target(), pose in pose(0.5), point in prop_oneof![vector(1.0), vector(8.0)],
    ) {
        let target = Placed { shape: &shape, pose };
        let to = |point: Vec3| separation(&target, &Convex::POINT, point.into());
        let hit = closest_point(point, f32::MAX, &target).unwrap();
        prop_assert!((hit.distance.max(0.0) - to(point).max(0.0)).abs() < TOLERANCE, "{hit:?}");
        prop_assert!(point.distance(hit.point + hit.normal * hit.distance) < TOLERANCE);
        prop_assert!(to(hit.point).abs() < TOLERANCE && to(hit.point + hit.normal * 1e-3) > 0.0);
        if hit.distance < 0.0 {
            let depth = -hit.distance - TOLERANCE;
            prop_assert!(spiral(40).all(|way| to(point + way * depth) <= 0.0), "{hit:?}");
        } else if hit.distance > 0.01 {
            prop_assert_eq!(closest_point(point, hit.distance - 0.01, &target), None);
            prop_assert_eq!(closest_point(point, hit.distance + 0.01, &target), Some(hit));
        }
    }

    #[test]
    fn shapes_overlap_if_any_of_their_parts_do(
        one in target(), other in prop_oneof![3 => solid(), 1 => surface()],
        poses in [pose(0.5), pose(3.0)], margin in prop_oneof![Just(0.0), 0.0..0.3_f32],
    ) {
        let [one, other] = [(&one, poses[0]), (&other, poses[1])].map(|(shape, pose)| Placed { shape, pose });
        let separations = parts(other.shape).into_iter().map(|(part, _)| separation(&one, &part, other.pose));
        let least = separations.fold(f32::MAX, f32::min);
        if least <= 0.0 || (least - margin).abs() > TOLERANCE {
            prop_assert_eq!(overlaps(&one, &other, margin), least <= margin);
            prop_assert_eq!(overlaps(&other, &one, margin), least <= margin);
        }
    }

    #[test]
    fn a_ray_is_inside_a_solid_from_its_entry_to_its_exit(
        shape in prop_oneof![9 => solid(), 1 => Just(Shape::plane())], pose in pose(0.5), (start, way) in path(),
    ) {
        let (target, ray) = (Placed { shape: &shape, pose }, Ray::new(start.position, way).max_distance(REACH));
        let found = crossings(&ray, &target);
        let depth = |distance: f32| -closest_point(ray.origin + way * distance, f32::MAX, &target).unwrap().distance;
        prop_assert_eq!(found.iter().find(|it| !it.1).map(|it| it.0), cast_ray(&ray, &target));
        for (hit, is_exit) in &found {
            prop_assert!(depth(hit.distance).abs() < TOLERANCE && (hit.normal.dot(way) > 0.0) == *is_exit);
        }
        for distance in (0..120).map(|step| 0.1 * step as f32) {
            let last = found.iter().rfind(|it| it.0.distance <= distance);
            let is_inside = last.map_or(depth(0.0) > 0.0, |it| !it.1);
            prop_assert!(depth(distance).abs() < TOLERANCE || (depth(distance) > 0.0) == is_inside, "{found:?}");
        }
    }

    #[test]
    fn a_closed_mesh_is_crossed_where_its_solid_is(points in cloud(), fraction in 0.0..1.0_f32) {
        let Ok(solid) = Shape::convex_hull(points) else { return Ok(()) };
        let crate::Geometry::Hull(hull) = solid.geometry() else { unreachable!() };
        let mesh = Shape::mesh(hull.vertices(), Vec::from_iter(hull.triangles())).unwrap();
        for [a, b, _] in hull.triangles().take(4).map(|corners| corners.map(|at| hull.vertices()[at as usize])) {
            for aim in [a, a.midpoint(b), a.lerp(b, fraction)] {
                let way = (hull.center - aim).normalize();
                let ray = Ray::new(aim - way * 2.0, way);
                let [found, expected] = [&mesh, &solid].map(|shape| crossings(&ray, &Placed { shape, pose: Pose::IDENTITY }));
                prop_assert_eq!(Vec::from_iter(found.iter().map(|it| it.1)), [false, true]);
                for (found, expected) in found.iter().zip(expected) {
                    prop_assert!((found.0.distance - expected.0.distance).abs() < 1e-3);
                }
            }
        }
    }

    #[test]
    fn two_shapes_are_as_far_apart_as_their_nearest_parts(
        one in target(), other in prop_oneof![8 => solid(), 1 => surface()],
        poses in (pose(0.5), prop_oneof![4 => pose(3.0), 1 => pose(0.5)]), swap in any::<bool>(),
    ) {
        let [one, other] = [(&one, poses.0), (&other, poses.1)].map(|(shape, pose)| Placed { shape, pose });
        let distances = parts(other.shape).into_iter().map(|(part, _)| separation(&one, &part, other.pose));
        let least = distances.fold(f32::MAX, f32::min);
        let [one, other] = if swap { [other, one] } else { [one, other] };
        let found = super::separation(&one, &other, f32::MAX).unwrap();

        prop_assert!((found.distance.max(0.0) - least.max(0.0)).abs() < TOLERANCE, "{found:?} {least}");
        prop_assert!((found.points[0] + found.normal * found.distance).abs_diff_eq(found.points[1], TOLERANCE));
        for (placed, point) in [one, other].iter().zip(found.points) {
            let off = closest_point(point, f32::MAX, placed).unwrap().distance.abs();
            prop_assert!(off < 1e-3 - 0.05 * found.distance.min(0.0), "{found:?} {off}");
        }
        if found.distance < 0.0 && [one, other].iter().all(|it| it.shape.geometry().surface().is_none()) {
            let parted = Placed { pose: Pose::from(found.normal * -found.distance) * other.pose, ..other };
            let left = super::separation(&one, &parted, f32::MAX).unwrap().distance;
            prop_assert!((-TOLERANCE..1e-3 - 0.02 * found.distance).contains(&left), "{found:?} {left}");
        }
        for (margin, is_near) in [(found.distance + 0.01, true), (found.distance - 0.01, false)] {
            let mut count = 0;
            contacts(&one, &other, margin.max(0.0), |_| count += 1);
            prop_assert!(margin < 0.0 || (count > 0) == is_near);
        }
    }

    #[test]
    fn no_ray_slips_out_between_the_triangles_of_a_closed_mesh(
        points in cloud(), pose in pose(100.0), fraction in 0.0..1.0_f32,
    ) {
        let Ok(solid) = Shape::convex_hull(points) else { return Ok(()) };
        let crate::Geometry::Hull(hull) = solid.geometry() else { unreachable!() };
        let (vertices, triangles) = (hull.vertices(), Vec::from_iter(hull.triangles()));
        let middle = vertices.iter().sum::<Vec3>() / vertices.len() as f32;
        let shape = &Shape::mesh(vertices, triangles.clone()).unwrap();
        for pose in [Pose::IDENTITY, pose] {
            for [a, b, _] in triangles.iter().map(|corners| corners.map(|at| vertices[at as usize])) {
                for aim in [a, a.midpoint(b), a.lerp(b, fraction)] {
                    let way = math::rotate(pose.rotation, (aim - middle).normalize());
                    let ray = Ray::new(pose.transform_point(middle), way);
                    let hit = cast_ray(&ray, &Placed { shape, pose });
                    prop_assert!(hit.is_some_and(|hit| hit.normal.dot(way) < 0.0));
                }
            }
        }
    }
}

#[test]
fn rays_down_the_lines_of_a_grid_all_hit() {
    let heights = Vec::from_iter((0..81).map(|index| (index * 7 % 5) as f32 * 0.3));
    let field = Shape::heightfield(9, 9, heights, Vec3::new(8.0, 1.0, 8.0)).unwrap();
    for shape in [&field.scaled(Vec3::new(-1.0, 1.0, 1.0)).unwrap(), &field] {
        for (x, z) in (-8..=8).flat_map(|x| (-8..=8).map(move |z| (x as f32, z as f32))) {
            let [above, below] = [1.0, -1.0].map(|side| {
                let ray = Ray::new(Vec3::new(0.5 * x, 5.0 * side, 0.5 * z), Vec3::NEG_Y * side);
                cast_ray(&ray, &Placed { shape, pose: Pose::IDENTITY }).unwrap()
            });
            assert!(above.point.distance(below.point) < 1e-6 && above.triangle == below.triangle);
        }
    }
}

#[test]
fn rays_along_the_axis_and_the_side_of_a_cone_hit_it() {
    let target = Placed { shape: &Shape::cone(1.0, 1.0), pose: Pose::IDENTITY };
    let slant = Vec3::new(1.0, -1.0, 0.0).normalize();
    for (origin, way, ends) in [
        (Vec3::Y * 1e4, Vec3::NEG_Y, [Vec3::Y * 0.5, Vec3::Y * -0.5]),
        (Vec3::Y * -2.0, Vec3::Y, [Vec3::Y * -0.5, Vec3::Y * 0.5]),
        (
            Vec3::new(-2.0, 2.0, 0.0),
            slant,
            [Vec3::new(-0.25, 0.25, 0.0), Vec3::new(0.5, -0.5, 0.0)],
        ),
    ] {
        let found = crossings(&Ray::new(origin, way), &target);
        assert_eq!(found.len(), 2, "{origin}");
        assert!(
            found.iter().zip(ends).all(|(it, end)| it.0.point.abs_diff_eq(end, 1e-5)),
            "{found:?}"
        );
    }
    for (origin, way) in [(Vec3::new(-2.0, 3.0, 0.0), slant), (Vec3::new(-2.0, 0.6, 0.0), Vec3::X)]
    {
        assert_eq!(cast_ray(&Ray::new(origin, way), &target), None);
    }
}

#[test]
fn planes_overlap_unless_they_face_each_other_across_a_gap() {
    let shape = &Shape::plane();
    let meets = |height: f32, angle: f32| {
        let pose = Pose::new(Vec3::Y * height, math::rotation(Vec3::X * angle));
        overlaps(&Placed { shape, pose: Pose::IDENTITY }, &Placed { shape, pose }, 0.0)
    };
    let half_turn = std::f32::consts::PI;
    assert!(meets(1.0, 0.0) && meets(1.0, 3.0) && meets(-1.0, half_turn) && !meets(1.0, half_turn));
}
