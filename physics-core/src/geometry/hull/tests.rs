use glam::Vec3;
use proptest::prelude::*;

use super::*;
use crate::limits::MAX_HULL_VERTICES;
use crate::testing::{cloud, config, corners, pose, spiral, vector};

/// The hull is closed, its faces are flat, and no point is more than `tolerance` outside.
fn assert_sound(hull: &Hull, points: &[Vec3], tolerance: f32) {
    assert_eq!(hull.vertices.len() + hull.faces.len(), hull.edges.len() + 2);
    assert_eq!(hull.corners.len(), 2 * hull.edges.len());
    for face in hull.faces() {
        let height = |point: Vec3| face.normal.dot(point) - face.offset;
        assert!(points.iter().all(|&point| height(point) <= tolerance));
        assert!(
            hull.corners(face).iter().all(|&corner| height(hull.vertices[corner as usize]) > -1e-4)
        );
    }
    for edge in hull.edges() {
        let [from, to] = edge.vertices;
        let sides =
            |side: usize| merge::sides(hull.corners(&hull.faces[edge.faces[side] as usize]));
        assert!(sides(0).any(|side| side == (from, to)) && sides(1).any(|side| side == (to, from)));
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn a_hull_holds_its_points_however_they_are_shaken(
        (points, pose) in (cloud(), pose(1.0)),
        (noise, exponent) in (prop::collection::vec(vector(1.0), 120), -8..-2),
    ) {
        let shaken = points.iter().cycle().zip(noise).map(|(&point, noise)| point + noise * 10_f32.powi(exponent));
        let shaken = Vec::from_iter(shaken.map(|point| pose.transform_point(point)));
        if Hull::new(&points).is_ok() {
            assert_sound(&Hull::new(&shaken).unwrap(), &shaken, 1e-4);
        }
    }

    #[test]
    fn a_lattice_at_any_pose_is_a_box(pose in pose(3.0)) {
        let lattice = (0..125).map(|n| Vec3::new((n % 5) as f32, (n / 5 % 5) as f32, (n / 25) as f32));
        let hull = Hull::new(&Vec::from_iter(lattice.map(|point| pose.transform_point(0.3 * point)))).unwrap();
        prop_assert_eq!((hull.vertices.len(), hull.faces.len()), (8, 6));
        prop_assert!((hull.half_thickness - 0.6).abs() < 1e-5);
    }
}

#[test]
fn a_dense_ball_keeps_the_vertices_that_matter() {
    let points = Vec::from_iter(spiral(100_000));
    let hull = Hull::new(&points).unwrap();
    assert_eq!(hull.vertices.len(), MAX_HULL_VERTICES);
    assert_sound(&hull, &points, 0.025);
}

#[test]
fn clouds_without_volume_are_refused() {
    let message = |points: &[Vec3]| Hull::new(points).unwrap_err().to_string();
    assert!(message(&Vec3::AXES).starts_with("points is a list of 3"));
    assert!(message(&[Vec3::X, Vec3::Y, Vec3::NAN, Vec3::Z]).contains("NaN] at index 2"));
    for size in [Vec3::ZERO, Vec3::X, Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.0, 1e-4, 1.0)] {
        assert!(message(&corners(size)).contains("a flat cloud"), "{size}");
    }
    assert!(Hull::new(&corners(Vec3::new(10.0, MIN_SIZE, 10.0))).is_ok());
}
