//! Resistance to rolling, and to spinning on the spot.
//!
//! ```text
//! Ċ = ω₂ − ω₁        |λ| ≤ arm · λₙ
//! ```

use crate::lanes::{Real, Simd, Twist, Vector};
use crate::solver::sides::Sides;

pub struct Rolling<S: Simd> {
    arm: Real<S>,
    /// One for all axes, so that the limited impulse ends up opposite to the turning.
    mass: Real<S>,
    /// In this substep, in world axes.
    pub impulse: Vector<S>,
}

impl<S: Simd> Rolling<S> {
    #[inline(always)]
    pub fn new(sides: &Sides<S>, arm: Real<S>, impulse: Vector<S>) -> Self {
        let response = sides.0[0].inverse_inertia + sides.0[1].inverse_inertia;
        Self { arm, mass: response.bound().to_mass(), impulse }
    }

    /// Opposes the turning as far as an impulse of `pressure` along the normal allows.
    #[inline(always)]
    pub fn solve(&mut self, sides: &Sides<S>, velocities: &mut [Twist<S>; 2], pressure: Real<S>) {
        let turning = velocities[1].angular - velocities[0].angular;
        let impulse = (self.impulse - turning * self.mass).at_most(self.arm * pressure);
        sides.spin(velocities, [impulse - self.impulse; 2]);
        self.impulse = impulse;
    }
}
