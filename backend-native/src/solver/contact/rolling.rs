//! Rolling resistance, which also resists spinning on the spot.
//!
//! ```text
//! Ċ = ω₂ − ω₁        |λ| ≤ arm · λₙ
//! ```

use crate::simd::{Real, Simd, Spatial, Vector};
use crate::solver::body_pair::BodyPair;

pub struct Rolling<S: Simd> {
    arm: Real<S>,
    /// One effective mass for all axes, so that the clamped impulse ends up opposite to the
    /// rotation.
    effective_mass: Real<S>,
    /// The accumulated impulse of this substep, in world axes.
    pub impulse: Vector<S>,
}

impl<S: Simd> Rolling<S> {
    #[inline(always)]
    pub fn new(bodies: &BodyPair<S>, arm: Real<S>, impulse: Vector<S>) -> Self {
        let k_matrix = bodies.0[0].inverse_inertia + bodies.0[1].inverse_inertia;
        Self { arm, effective_mass: k_matrix.eigenvalue_bound().recip_or_zero(), impulse }
    }

    /// Opposes the relative rotation as far as the total normal impulse allows.
    #[inline(always)]
    pub fn solve(
        &mut self,
        bodies: &BodyPair<S>,
        velocities: &mut [Spatial<S>; 2],
        normal_load: Real<S>,
    ) {
        let turning = velocities[1].angular - velocities[0].angular;
        let impulse =
            (self.impulse - turning * self.effective_mass).clamp_length(self.arm * normal_load);
        bodies.apply_angular_impulse(velocities, [impulse - self.impulse; 2]);
        self.impulse = impulse;
    }
}
