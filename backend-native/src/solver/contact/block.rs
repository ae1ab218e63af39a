//! The block solver: all the points of a manifold at once, in an impact.
//!
//! With Gauss-Seidel alone, the first corner of a box that lands flat would bear too much, and the
//! box would leave rocking. So the impulses first take one step of Newton's method. With `J` the
//! points' Jacobians, `K` the manifold's inverse effective mass, `r` the speeds to remove and
//! `G = Jᵀ J`, the least impulses that do it are
//!
//! ```text
//! Δλ = J y        G K G y = −Jᵀ r
//! ```

use physics_core::collide::MAX_POINTS;

use super::frame::Point;
use crate::simd::{Mask, Real, Simd, Symmetric, Vector, vectorize};

/// The fraction by which the diagonal is raised. Collinear points leave a row that is only
/// rounding.
const REGULARISATION: f32 = 1e-5;

/// One point's input to the block solver.
#[derive(Clone, Copy)]
pub struct BlockInput<S: Simd> {
    pub is_active: Mask<S>,
    /// `r`
    pub excess: Real<S>,
    /// The point's accumulated impulse, which is the most that it may give back.
    pub applied: Real<S>,
}

/// The impulses to add to `points`: as much of `Δλ` as leaves none of them pulling.
#[inline(never)]
pub fn solve_block<S: Simd>(
    points: &[Point<S>],
    inputs: &[BlockInput<S>; MAX_POINTS],
    k_matrix: &Symmetric<S>,
) -> [Real<S>; MAX_POINTS] {
    let simd = k_matrix.diagonal.x.simd();
    vectorize!(simd, {
        let (zero, one) = (Vector::zero(simd), Real::splat(simd, 1.0));
        let (mut gram, mut shortfall) = ([zero; 3], zero);
        for (point, input) in points.iter().zip(inputs) {
            let jacobian = point.load(input.is_active.keep(one));
            gram[0] += jacobian;
            gram[1] += jacobian * point.lever[0];
            gram[2] += jacobian * point.lever[1];
            shortfall -= point.load(input.is_active.keep(input.excess));
        }
        let mut system = k_matrix.in_basis(&gram);
        system.diagonal = system.diagonal * (1.0 + REGULARISATION);
        let plane = system.ldlt().solve(shortfall);

        let (mut added, mut fraction, mut load) = ([zero.x; MAX_POINTS], one, zero);
        for ((point, input), added) in points.iter().zip(inputs).zip(&mut added) {
            *added = input.is_active.keep(point.normal_part(plane));
            let pulls = (-*added).above(input.applied);
            fraction = pulls.select(fraction.min(input.applied / -*added), fraction);
            load += point.load(*added);
        }
        // Rounding can spoil `y` on a slender body, so the step goes no farther than lowers the
        // error.
        let (gain, cost) = (plane.dot(shortfall), load.dot(*k_matrix * load));
        fraction = fraction.min((gain * cost.recip_or_zero()).at_least(0.0) * 1.01);
        for added in &mut added {
            *added = *added * fraction;
        }
        added
    })
}
