//! Hulls of point clouds that may be flat.

use glam::{DVec3, Vec3};
use physics_core::limits::MIN_SIZE;
use physics_core::{Aabb, Error, Shape};

/// The least thickness of a hull, as a fraction of its greatest coordinate. It is five times the
/// tolerance within which hulls merge faces. A thinner one can lose its corners to that tolerance.
const THINNEST: f32 = 2e-5;

/// What is added to a flat hull that is small enough, in m: the least size on either side.
pub const LEAST_ADDED: f32 = 2.0 * MIN_SIZE;

/// The convex hull of `points`. If they are flat it is a thin prism, and comes with the thickness
/// that was added, in m.
pub fn hull(points: &[Vec3]) -> Result<(Shape, Option<f32>), Error> {
    let exact = Shape::convex_hull(points);
    if points.is_empty() || points.iter().any(|point| !point.is_finite()) {
        return exact.map(|shape| (shape, None));
    }
    let bounds = Aabb::of(points.iter().copied());
    let farthest = bounds.max.max(-bounds.min).max_element();
    // The tolerance of a small hull stops growing with its distance from the origin.
    let least = THINNEST * farthest.min(100.0 * bounds.half_size().max_element());
    let widths = principal_axes(points).map(|axis| (axis.as_vec3(), width(points, axis)));
    if exact.is_ok() && widths.iter().all(|&(_, width)| width >= least) {
        return exact.map(|shape| (shape, None));
    }

    let added = least.max(LEAST_ADDED).max(4.0 * f32::EPSILON * farthest);
    let mut prism = points.to_vec();
    for (axis, _) in widths.into_iter().filter(|&(_, width)| width < 2.0 * added) {
        // A wide floor grows downwards, so that its top stays where it is drawn.
        let up = upward(axis);
        let ends = |point: &Vec3| [point + up * MIN_SIZE, point + up * (MIN_SIZE - added)];
        prism = prism.iter().flat_map(ends).collect();
    }
    match Shape::convex_hull(prism) {
        Ok(shape) => Ok((shape, Some(added))),
        Err(_) => exact.map(|shape| (shape, None)),
    }
}

/// `axis` or its opposite, whichever has its largest component positive.
pub fn upward(axis: Vec3) -> Vec3 {
    axis * axis[axis.abs().max_position()].signum()
}

/// Orthonormal axes: along the cloud's length, across it, and through its thickness.
fn principal_axes(points: &[Vec3]) -> [DVec3; 3] {
    let longest = |offset: &dyn Fn(DVec3) -> DVec3| {
        let offsets = points.iter().map(|point| offset(point.as_dvec3()));
        offsets.max_by(|one, other| one.length().total_cmp(&other.length())).unwrap_or_default()
    };
    let first = points[0].as_dvec3();
    let end = first + longest(&|point| point - first);
    let along = longest(&|point| point - end).normalize_or(DVec3::X);
    let aside = longest(&|point| (point - end).reject_from_normalized(along));
    let normal = along.cross(aside).normalize_or(along.any_orthonormal_vector());
    [along, normal.cross(along), normal]
}

fn width(points: &[Vec3], axis: DVec3) -> f32 {
    let heights = || points.iter().map(|point| point.as_dvec3().dot(axis));
    (heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min)) as f32
}
