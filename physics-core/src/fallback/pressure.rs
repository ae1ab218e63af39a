//! Spreads the load of one manifold over the pieces that it lies on.
//!
//! A solver puts the load on four corners, so a plate under the middle of a crate would bear none.
//! Here the pressure is `exp(b · x)`: never negative, and even under a load that is centred. Newton's
//! method finds the slope `b` that gives the true centre of pressure.

use glam::{Mat3, Vec3};

use crate::math;

/// A point or a line of contact counts as this wide, in m.
const MIN_WIDTH: f32 = 0.001;
/// Each changes a pressure by a factor of e² at most, so these reach a load that is all on one edge.
const ITERATIONS: usize = 12;
/// The fraction of the points' spread that is added in all directions, as they may be collinear.
const REGULARIZATION: f32 = 1e-3;

/// The area that each of the `corners` of a patch stands for. They lie across `normal`.
pub fn area_per_corner(corners: &[Vec3], normal: Vec3) -> f32 {
    let chords = corners.iter().flat_map(|&from| corners.iter().map(move |&to| to - from));
    let longer = |one: Vec3, other: Vec3| if other.length() > one.length() { other } else { one };
    let diagonal = chords.clone().fold(Vec3::ZERO, longer);
    let across = normal.cross(diagonal).normalize_or_zero();
    let width = chords.map(|chord| chord.dot(across)).fold(0.0, f32::max);
    (diagonal.length() + MIN_WIDTH) * (0.5 * width + MIN_WIDTH) / corners.len() as f32
}

/// Replaces the area of each of the `points` by its fraction of the load. Their positions are from
/// the centre of pressure, and in the plane of contact.
pub fn spread(points: &mut [(Vec3, f32)]) {
    normalize(points);
    for _ in 0..ITERATIONS {
        let mean: Vec3 = points.iter().map(|&(position, load)| position * load).sum();
        let covariance: Mat3 =
            points.iter().map(|&(at, load)| math::outer(at - mean, at - mean) * load).sum();
        let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
        if trace < MIN_WIDTH * MIN_WIDTH * REGULARIZATION {
            return;
        }
        let hessian = covariance / trace + Mat3::IDENTITY * REGULARIZATION;
        let slope = hessian.inverse() * -mean / trace;
        let most = points.iter().map(|it| slope.dot(it.0 - mean).abs()).fold(2.0, f32::max);
        for (position, load) in points.iter_mut() {
            *load *= libm::expf(2.0 * slope.dot(*position - mean) / most);
        }
        normalize(points);
    }
}

fn normalize(points: &mut [(Vec3, f32)]) {
    let total: f32 = points.iter().map(|point| point.1).sum();
    points.iter_mut().for_each(|point| point.1 /= total);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_has_its_area() {
        let corners =
            [[0.0, 0.0], [3.0, 0.0], [3.0, 0.5], [0.0, 0.5]].map(|[x, z]| Vec3::new(x, 0.0, z));
        assert!((4.0 * area_per_corner(&corners, Vec3::Y) - 1.5).abs() < 0.01);
    }

    #[test]
    fn two_points_keep_the_lever_rule_at_any_scale() {
        for (scale, lever) in [(0.01, 0.5), (1.0, 0.1), (100.0, 0.99)] {
            let mut points =
                [(Vec3::X * -lever * scale, 1.0), (Vec3::X * (1.0 - lever) * scale, 7.0)];
            spread(&mut points);
            assert!((points[1].1 - lever).abs() < 1e-3, "{points:?}");
        }
    }
}
