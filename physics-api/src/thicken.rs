//! Hulls of point clouds that may be flat.

use glam::Vec3;
use physics_core::limits::MIN_SIZE;
use physics_core::{Error, Shape};

/// The hull of `points`, each grown into a small octahedron so that a flat cloud gets a volume.
pub fn thickened_hull(points: &[Vec3]) -> Result<Shape, Error> {
    let offsets = Vec3::AXES.map(|axis| [axis * MIN_SIZE, axis * -MIN_SIZE]);
    let spread = |&point: &Vec3| offsets.as_flattened().iter().map(move |offset| point + offset);
    Shape::convex_hull(Vec::from_iter(points.iter().flat_map(spread)))
}
