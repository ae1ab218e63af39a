//! Spreads the load of one manifold over the pieces that it lies on.
//!
//! A solver puts the load on four corners, so a plate under the middle of a crate would bear none.
//! So as much of the load as can be is taken for an even pressure on the patch of contact, and only
//! the rest stays on the corners. That changes neither the force nor its moment.

use glam::Vec2;

/// A point or a line of contact counts as this wide, in m.
const MIN_WIDTH: f32 = 0.001;
/// The fraction of the corners' spread that is added in all directions, as they may be collinear.
const REGULARIZATION: f32 = 1e-5;
/// A corner whose weight is below this is outside the patch.
const MIN_WEIGHT: f32 = 0.02;

/// The area and the centre of a patch with up to four `corners`, in any order.
pub fn area_and_center(corners: &[Vec2]) -> (f32, Vec2) {
    let chords = corners.iter().flat_map(|&from| corners.iter().map(move |&to| to - from));
    let longer = |one: Vec2, other: Vec2| if other.length() > one.length() { other } else { one };
    let diagonal = chords.clone().fold(Vec2::ZERO, longer);
    let across = diagonal.perp().normalize_or_zero();
    let width = chords.map(|chord| chord.dot(across)).fold(0.0, f32::max);
    ((diagonal.length() + MIN_WIDTH) * (0.5 * width + MIN_WIDTH), mean(corners))
}

/// Takes an even pressure off the `loads` on some `corners`, and returns its force. The patch that it
/// acts on has this `center`.
pub fn take_even_load(corners: &[Vec2], loads: &mut [f32], center: Vec2) -> f32 {
    // Of the loads on the corners that have this centre, the most even are linear in position.
    let middle = mean(corners);
    let arms = corners.iter().map(|&corner| corner - middle);
    let trace = arms.clone().map(Vec2::length_squared).sum::<f32>() + MIN_WIDTH * MIN_WIDTH;
    // The columns of their covariance, and Cramer's rule.
    let [x, y] = Vec2::AXES.map(|axis| {
        arms.clone().map(|arm| arm * arm.dot(axis)).sum::<Vec2>() / trace + axis * REGULARIZATION
    });
    let offset = (center - middle) / trace;
    let slope = Vec2::new(offset.perp_dot(y), x.perp_dot(offset)) / x.perp_dot(y);
    let weights = corners.iter().map(|&corner| {
        let weight = 1.0 / corners.len() as f32 + slope.dot(corner - middle);
        if weight > MIN_WEIGHT { weight } else { 0.0 }
    });
    let limits = weights.clone().zip(&*loads).filter(|it| it.0 > 0.0).map(|it| it.1 / it.0);
    let scale = limits.reduce(f32::min).unwrap_or(0.0);
    for (load, weight) in loads.iter_mut().zip(weights.clone()) {
        *load = (*load - scale * weight).max(0.0);
    }
    scale * weights.sum::<f32>()
}

fn mean(corners: &[Vec2]) -> Vec2 {
    corners.iter().sum::<Vec2>() / corners.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rectangle(scale: f32) -> [Vec2; 4] {
        [[0.0, 0.0], [3.0, 0.0], [3.0, 0.5], [0.0, 0.5]].map(|it| Vec2::from(it) * scale)
    }

    #[test]
    fn a_rectangle_has_its_area() {
        let (area, center) = area_and_center(&rectangle(1.0));
        assert!((area - 1.5).abs() < 0.01 && center == Vec2::new(1.5, 0.25));
    }

    #[test]
    fn only_an_uneven_load_stays_on_the_corners() {
        for scale in [0.1, 1.0, 100.0] {
            let mut loads = [3.0, 1.0, 1.0, 3.0];
            let even = take_even_load(&rectangle(scale), &mut loads, Vec2::new(1.5, 0.25) * scale);
            assert!((even - 4.0).abs() < 1e-3 && (loads[0] - 2.0).abs() < 1e-3, "{even} {loads:?}");
        }
    }

    #[test]
    fn a_box_that_stands_on_an_edge_spreads_its_load_along_that() {
        let mut loads = [2.0, 0.0, 0.0, 2.0];
        let even = take_even_load(&rectangle(1.0), &mut loads, Vec2::new(0.0, 0.25));
        assert!((even - 4.0).abs() < 1e-3, "{even} {loads:?}");
    }
}
