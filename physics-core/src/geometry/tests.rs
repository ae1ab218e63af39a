use glam::Vec3;
use proptest::prelude::*;

use crate::collide::Placed;
use crate::testing::{config, corners, pose, solid, spiral, taper, vector};
use crate::{MassDistribution, Pose, Ray, Shape, math, query};

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn extents_agree_with_the_support_map(shape in solid(), pose in pose(2.0), point in vector(1.0)) {
        let (geometry, bounds) = (shape.geometry(), shape.bounds(&pose));
        let convex = geometry.convex().unwrap();
        let farthest = |direction| pose.transform_point(convex.support(math::rotate(pose.rotation.conjugate(), direction)));
        for axis in Vec3::AXES {
            prop_assert!((farthest(axis) - bounds.max).dot(axis).abs() < 1e-5);
            prop_assert!((farthest(-axis) - bounds.min).dot(axis).abs() < 1e-5);
        }
        let reach = spiral(2000).map(|direction| convex.support(direction).distance(point)).fold(0.0, f32::max);
        prop_assert!((-1e-5..0.01).contains(&(geometry.reach_from(point) - reach)));
    }

    #[test]
    fn a_taper_weighs_what_a_stack_of_thin_discs_does(shape in taper()) {
        let (bounds, target) = (shape.bounds(&Pose::IDENTITY), Placed { shape: &shape, pose: Pose::IDENTITY });
        let thickness = 2.0 * bounds.half_size().y / 300.0;
        let discs = (0..300).map(|disc| {
            let y = bounds.min.y + (disc as f32 + 0.5) * thickness;
            let radius = query::cast_ray(&Ray::new(Vec3::new(1.0, y, 0.0), Vec3::NEG_X), &target).unwrap().point.x;
            MassDistribution::of(&Shape::cylinder(radius, thickness), &(Vec3::Y * y).into(), 1.0)
        });
        let expected = discs.fold(MassDistribution::EMPTY, |sum, disc| sum + disc).properties(None);
        let found = MassDistribution::of(&shape, &Pose::IDENTITY, 1.0).properties(None);
        prop_assert!((found.mass / expected.mass - 1.0).abs() < 1e-4 && found.center.abs_diff_eq(expected.center, 1e-4));
        prop_assert!((found.principal_inertia / expected.principal_inertia).abs_diff_eq(Vec3::ONE, 2e-4));
    }

    #[test]
    fn a_taper_is_nowhere_thinner_than_its_thickness(shape in taper()) {
        let convex = shape.geometry().convex().unwrap();
        let ways = (0..2000).map(|step| glam::Vec2::from_angle(step as f32 * std::f32::consts::PI / 2000.0).extend(0.0));
        let least = ways.map(|way| (convex.support(way) - convex.support(-way)).dot(way)).fold(f32::MAX, f32::min);
        prop_assert!((-1e-5..3e-3).contains(&(least - 2.0 * shape.geometry().half_thickness())));
    }

    #[test]
    fn a_plane_is_in_its_bounds(pose in pose(100.0), point in vector(5e4)) {
        let inside = pose.transform_point(point.with_y(-0.1));
        prop_assert!(Shape::plane().bounds(&pose).contains_point(inside));
    }
}

#[test]
fn hulls_weigh_what_the_shapes_that_they_copy_do() {
    let (size, offset) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.5, -2.0, 1.0));
    let rim = (0..256).map(|n| {
        math::rotate(
            math::rotation(Vec3::Y * (n / 2) as f32 * std::f32::consts::TAU / 128.0),
            Vec3::new(0.5, (n % 2) as f32 - 0.5, 0.0),
        )
    });
    let pose = Pose::new(Vec3::X, math::rotation(Vec3::new(0.3, 1.1, -0.7)));
    for (shape, points) in
        [(Shape::cuboid(size), corners(size).to_vec()), (Shape::cylinder(0.5, 1.0), rim.collect())]
    {
        let hull =
            Shape::convex_hull(Vec::from_iter(points.iter().map(|point| point + offset))).unwrap();
        let found = MassDistribution::of(&hull, &pose, 2.0).properties(None);
        let expected = MassDistribution::of(&shape, &(pose * offset.into()), 2.0).properties(None);
        assert!((found.mass / expected.mass - 1.0).abs() < 1e-3);
        assert!(found.center.abs_diff_eq(expected.center, 1e-5));
        assert!(found.inertia().abs_diff_eq(expected.inertia(), 1e-3));
    }
}

#[test]
fn clones_share_an_identity_and_changed_copies_do_not() {
    let field = Shape::heightfield(2, 2, [0.0, 1.0, 2.0, 3.0], Vec3::ONE).unwrap();
    assert_eq!(field.id(), field.clone().id());
    assert_ne!(field.id(), field.clone().with_material_indices([0, 1]).unwrap().id());
    let stretched = Shape::heightfield(2, 2, [0.0, -1.0, -2.0, -3.0], Vec3::new(2.0, 3.0, 4.0));
    assert_eq!(field.scaled(Vec3::new(2.0, -3.0, 4.0)), stretched);
    assert_eq!(size_of::<Shape>(), 16);
}

#[test]
fn bad_geometry_is_named() {
    let field = |rows, heights: &[f32], size| Shape::heightfield(rows, 2, heights, size);
    let cases = [
        (Shape::mesh(Vec3::AXES, [[0, 1, 3]]), "triangles is [0, 1, 3] at index 0"),
        (Shape::mesh(Vec3::AXES, [[0, 1, 1]]), "triangles is a list of 1 without area"),
        (Shape::mesh(Vec3::AXES, []), "triangles is a list of 0"),
        (Shape::mesh([Vec3::X, Vec3::INFINITY, Vec3::Z], [[0, 1, 2]]), "vertices is [inf"),
        (field(1, &[0.0; 2], Vec3::ONE), "rows is 1"),
        (field(usize::MAX, &[], Vec3::ONE), "rows is"),
        (field(2, &[0.0; 5], Vec3::ONE), "heights is a list of 5, but must be a list of 4"),
        (field(2, &[f32::NAN; 4], Vec3::ONE), "heights is NaN at index 0"),
        (field(2, &[0.0; 4], Vec3::X), "size is [1, 0, 0]"),
        (Shape::sphere(1.0).scaled(Vec3::new(1.0, 2.0, 1.0)), "scale is [1, 2, 1]"),
        (Shape::cylinder(1.0, 1.0).scaled(Vec3::new(1.0, 1.0, 2.0)), "scale is [1, 1, 2]"),
        (Shape::cone(1.0, 1.0).scaled(Vec3::new(2.0, 1.0, 1.0)), "scale is [2, 1, 1]"),
        (Shape::cuboid(Vec3::ONE).scaled(Vec3::X), "scale is [1, 0, 0]"),
        (Shape::plane().scaled(Vec3::NEG_ONE), "scale is [-1, -1, -1]"),
        (Shape::plane().with_material_indices([0]), "shape is Plane"),
    ];
    for (result, start) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
