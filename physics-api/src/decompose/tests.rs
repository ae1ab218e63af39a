use std::f32::consts::TAU;

use glam::Quat;

use super::merge::volume;
use super::*;

/// A sheet of quads over `rows` by `columns`, each with vertices of its own and wound either way.
fn sheet(rows: u32, columns: u32, at: impl Fn(f32, f32) -> Vec3) -> Shape {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let first = vertices.len() as u32;
        vertices.extend([(0, 0), (0, 1), (1, 0), (1, 1)].map(|(down, right)| {
            at((row + down) as f32 / rows as f32, (column + right) as f32 / columns as f32)
        }));
        triangles.extend([[first, first + 1, first + 2], [first + 1, first + 2, first + 3]]);
    }
    Shape::mesh(vertices, triangles).unwrap()
}

/// The surface that a `profile` of radii and heights sweeps about Y.
fn lathe(profile: &[(f32, f32)]) -> Shape {
    let last = profile.len() - 1;
    sheet(last as u32, 24, |along, round| {
        let (radius, height) = profile[(along * last as f32).round() as usize];
        Quat::from_rotation_y(round * TAU) * Vec3::new(radius, height, 0.0)
    })
}

/// The volume of a lathe's 24-sided cylinder.
fn prism(radius: f32, height: f32) -> f32 {
    12.0 * (TAU / 24.0).sin() * radius * radius * height
}

fn ring() -> Shape {
    lathe(&[(0.6, 0.0), (1.0, 0.0), (1.0, 0.4), (0.6, 0.4), (0.6, 0.0)])
}

fn coarse() -> Decomposition {
    Decomposition::default().resolution(24)
}

/// How far `point` is from the nearest part; negative inside one.
fn distance(parts: &[Shape], point: Vec3) -> f32 {
    let to = |shape| query::closest_point(point, f32::MAX, &Placed { shape, pose: Pose::IDENTITY });
    parts.iter().map(|part| to(part).unwrap().distance).fold(f32::MAX, f32::min)
}

fn assert_covers(parts: &[Shape], mesh: &Shape, tolerance: f32) {
    let Geometry::Mesh(mesh) = mesh.geometry() else { unreachable!() };
    assert!(mesh.vertices().iter().all(|&vertex| distance(parts, vertex) < tolerance));
}

#[test]
fn a_ring_keeps_its_hole_and_its_volume_at_any_size() {
    for size in [0.1, 1.0, 300.0] {
        let ring = ring().scaled(Vec3::splat(size)).unwrap();
        let parts = decompose(&ring, coarse()).unwrap();
        assert_covers(&parts, &ring, 0.003 * size);
        // A part may fill 1% of the hull, and joining 1% more. A chord at 0.47 cuts off 2%.
        assert!(distance(&parts, Vec3::Y * 0.2 * size) > 0.47 * size);
        let exact = (prism(1.0, 0.4) - prism(0.6, 0.4)) * size.powi(3);
        let share = parts.iter().map(volume).sum::<f32>() / exact;
        let filled = 0.01 * (parts.len() + 1) as f32 / (1.0 - 0.6 * 0.6);
        assert!((0.98..1.0 + filled).contains(&share), "{share} in {} parts", parts.len());
    }
}

#[test]
fn a_thick_model_is_solid_throughout() {
    let mushroom = lathe(&[(0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (1.0, 1.0), (1.0, 2.0), (0.0, 2.0)]);
    let parts = decompose(&mushroom, coarse()).unwrap();
    assert!((1..20).all(|step| distance(&parts, Vec3::Y * 0.1 * step as f32) < 1e-4));
    assert!(distance(&parts, Vec3::new(0.9, 0.5, 0.0)) > 0.3);
}

#[test]
fn an_open_cup_stays_open_and_a_closed_one_is_its_hull() {
    let cup = lathe(&[(0.0, 0.0), (1.0, 0.0), (1.0, 2.0)]);
    let parts = decompose(&cup, coarse()).unwrap();
    assert_covers(&parts, &cup, 0.003);
    assert!(distance(&parts, Vec3::Y * 1.5) > 0.6);

    let can =
        decompose(&lathe(&[(0.0, 0.0), (1.0, 0.0), (1.0, 2.0), (0.0, 2.0)]), coarse()).unwrap();
    assert_eq!(can.len(), 1);
    assert!((volume(&can[0]) - prism(1.0, 2.0)).abs() < 1e-3);
}

#[test]
fn a_flat_washer_is_thickened_and_keeps_its_hole() {
    let washer = lathe(&[(0.6, 0.0), (1.0, 0.0)]);
    let parts = decompose(&washer, coarse()).unwrap();
    assert_covers(&parts, &washer, 0.003);
    assert!(distance(&parts, Vec3::ZERO) > 0.4);
}

#[test]
fn it_repeats_itself_and_heeds_the_most_parts() {
    for most in [1, 2, 5] {
        let parts = decompose(&ring(), coarse().max_parts(most)).unwrap();
        assert_eq!(parts.len(), most);
        assert_covers(&parts, &ring(), 0.003);
        assert_eq!(parts, decompose(&ring(), coarse().max_parts(most)).unwrap());
    }
}

#[test]
fn bad_input_is_named() {
    let cases = [
        (Shape::sphere(1.0), coarse(), "mesh is Sphere"),
        (ring(), coarse().max_parts(0), "max_parts is 0, but must be from 1 to 64"),
        (ring(), coarse().resolution(1000), "resolution is 1000"),
        (ring(), coarse().concavity(f32::NAN), "concavity is NaN"),
    ];
    for (mesh, settings, words) in cases {
        let message = decompose(&mesh, settings).unwrap_err().to_string();
        assert!(message.starts_with(words), "{message}");
    }
}
