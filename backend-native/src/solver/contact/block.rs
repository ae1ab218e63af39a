//! Solving the points of a patch all at once, when it is hit.
//!
//! Taken in turn, the first corner of a box that lands flat would bear too much, and the box would
//! leave rocking. So the impulses first take one step of Newton's method. With `J` the points'
//! Jacobians, `K` the patch's response, `r` the speeds to remove and `G = Jᵀ J`, the least
//! impulses that do it are
//!
//! ```text
//! Δλ = J y        G K G y = −Jᵀ r
//! ```

use physics_core::collide::MAX_POINTS;

use super::Point;
use crate::lanes::{Mask, Real, Simd, Symmetric, Vector};

/// The share by which the diagonal is raised. Points on one line leave a row that is rounding.
const REGULARISATION: f32 = 1e-5;

/// A point's part in an impact.
#[derive(Clone, Copy)]
pub struct Part<S: Simd> {
    pub takes_part: Mask<S>,
    /// `r`
    pub excess: Real<S>,
    /// The impulse that it has, and so may give back.
    pub applied: Real<S>,
}

/// The impulses to add to `points`: as much of `Δλ` as leaves none of them pulling.
#[inline(never)]
pub(super) fn share_out<S: Simd>(
    points: &[Point<S>],
    parts: &[Part<S>; MAX_POINTS],
    response: &Symmetric<S>,
) -> [Real<S>; MAX_POINTS] {
    let simd = response.diagonal.x.simd();
    simd.vectorize(
        #[inline(always)]
        || {
            let (zero, one) = (Vector::zero(simd), Real::splat(simd, 1.0));
            let (mut gram, mut shortfall) = ([zero; 3], zero);
            for (point, part) in points.iter().zip(parts) {
                let jacobian = point.load(part.takes_part.keep(one));
                gram[0] += jacobian;
                gram[1] += jacobian * point.lever[0];
                gram[2] += jacobian * point.lever[1];
                shortfall -= point.load(part.takes_part.keep(part.excess));
            }
            let mut system = response.between(&gram);
            system.diagonal = system.diagonal * (1.0 + REGULARISATION);
            let plane = system.factors().solve(shortfall);

            let (mut added, mut share, mut load) = ([zero.x; MAX_POINTS], one, zero);
            for ((point, part), added) in points.iter().zip(parts).zip(&mut added) {
                *added = part.takes_part.keep(point.share(plane));
                let pulls = (-*added).above(part.applied);
                share = pulls.select(share.min(part.applied / -*added), share);
                load += point.load(*added);
            }
            // Rounding can spoil `y` on a slender body, so it goes no farther than does good.
            let (gain, cost) = (plane.dot(shortfall), load.dot(*response * load));
            share = share.min((gain * cost.to_mass()).at_least(0.0) * 1.01);
            for added in &mut added {
                *added = *added * share;
            }
            added
        },
    )
}
