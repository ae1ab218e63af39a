use glam::Vec3;
use proptest::prelude::*;

use super::*;
use crate::testing::{config, direction, surface, triangles, vector};
use crate::{Ray, Shape};

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn a_box_finds_just_the_triangles_that_it_overlaps(shape in surface(), center in vector(2.5), size in vector(1.5)) {
        let (surface, bounds) = (shape.geometry().surface().unwrap(), Aabb::around(center, size.abs()));
        let mut found = Vec::new();
        surface.in_box(&bounds, |triangle| found.push(*triangle));
        found.sort_by_key(|triangle| triangle.index);
        let expected = triangles(surface).filter(|triangle| triangle.bounds().overlaps(&bounds));
        prop_assert_eq!(found, Vec::from_iter(expected));
    }

    #[test]
    fn a_sweep_misses_no_triangle(
        (shape, pick, half_size) in (surface(), 0..1000_usize, prop_oneof![Just(Vec3::ZERO), vector(0.5)]),
        direction in prop_oneof![direction(), Just(Vec3::NEG_Y), Just(Vec3::X), Just(Vec3::NEG_Z)],
    ) {
        let surface = shape.geometry().surface().unwrap();
        let all = Vec::from_iter(triangles(surface));
        let target = all[pick % all.len()].corners[pick % 3];
        let sweep = Sweep::new(Ray::new(target + half_size - direction * 3.0, direction), half_size.abs());
        let mut found = Vec::new();
        surface.along(&sweep, |triangle| {
            found.push(triangle.index);
            3.001
        });
        for triangle in all.iter().filter(|triangle| triangle.corners.contains(&target)) {
            prop_assert_eq!(found.iter().filter(|&&index| index == triangle.index).count(), 1);
        }
    }

    #[test]
    fn a_heightfield_bends_as_its_mesh_does(shape in surface()) {
        if let Some(Surface::Heightfield(field)) = shape.geometry().surface() {
            let mesh = Mesh::new(field.vertices().collect(), field.triangles().collect()).unwrap();
            for triangle in triangles(Surface::Heightfield(field)) {
                prop_assert!(triangle.normal().y > 0.0);
                prop_assert_eq!(triangle, mesh.triangle(triangle.index));
                prop_assert_eq!(field.edge_angles(triangle.index), mesh.edge_angles[triangle.index as usize]);
            }
        }
    }
}

/// Separate triangles that all have the Z axis as their first edge, and the bends of the first.
fn angles_in_fan(tips: &[Vec3]) -> [EdgeAngle; 2] {
    let vertices = tips.iter().flat_map(|&tip| [Vec3::splat(1e-7 * tip.x), Vec3::Z, tip]).collect();
    let triangles = (0..tips.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    Mesh::new(vertices, triangles).unwrap().edge_angles[0][0]
}

#[test]
fn only_edges_that_stick_out_are_convex() {
    let [floor, onward, up, down] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y];
    assert_eq!(angles_in_fan(&[floor]), [EdgeAngle::OPEN; 2]);
    assert_eq!(angles_in_fan(&[floor, floor]), [EdgeAngle::OPEN; 2]);
    assert_eq!(angles_in_fan(&[floor, onward]), [EdgeAngle::INACTIVE; 2]);
    assert_eq!(angles_in_fan(&[floor, up, down]), [EdgeAngle::INACTIVE; 2]);
    let [front, back] = angles_in_fan(&[floor, down]);
    assert!(EdgeAngle::cosines([front; 4]).x.abs() < 0.01 && !back.is_active());
}

#[test]
fn triangles_without_area_are_skipped_but_counted() {
    let vertices = [Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Z, Vec3::X];
    let shape = Shape::mesh(vertices, [[0, 1, 2], [1, 4, 3], [0, 3, 4]]).unwrap();
    let shape = shape.with_material_indices([5, 6, 7]).unwrap().scaled(Vec3::splat(-2.0)).unwrap();
    let (surface, mut found) = (shape.geometry().surface().unwrap(), Vec::new());
    surface.in_box(&surface.bounds(), |triangle| {
        found.push((triangle.index, surface.material_index(triangle.index)))
    });
    assert_eq!(found, [(2, 7)]);
}

#[test]
fn lopsided_and_repeated_triangles_keep_the_tree_shallow() {
    let places = (0..4000).map(|n| Vec3::AXES[n % 3] * 1e4 * 0.4_f32.powi(n as i32 / 30));
    let vertices = places.flat_map(|place| Vec3::AXES.map(|axis| place + axis)).collect();
    let mesh =
        Mesh::new(vertices, (0..4000).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect()).unwrap();
    let mut count = 0;
    mesh.in_box(&mesh.bounds, |_| count += 1);
    assert_eq!(count, 4000);
}
