//! Splits a constraint's position error into deflection and drift.
//!
//! The *deflection* is what a load has pressed into the constraint's spring. Any other position
//! error is *drift*: a penetration that the game made, a torn joint, or what a softer spring left
//! behind. A spring would turn that into motion, so the [position correction](super::correction)
//! removes it.
//!
//! That correction is too weak to lift a heavy load off a light body, so a little drift also
//! *creeps* into the spring. No more does until the spring has worked it off, so a jam builds up no
//! force.

use super::softness::Timing;
use crate::simd::{Real, Simd};
use crate::tuning::{CREEP_RATES, MAX_CREEP};

/// What a constraint keeps of its spring from step to step.
#[derive(Clone, Copy)]
pub struct SpringState<S: Simd> {
    /// The deflection over the square of the period, which is a force for each unit of mass. So a
    /// change of rate changes no force. The springs of a direct solve are far stiffer than others,
    /// and their preloads are negative to tell them apart.
    pub preload: Real<S>,
    /// How much of the deflection is drift that has crept in, in tolerances.
    pub crept: Real<S>,
}

/// A constraint's spring at the start of a step.
#[derive(Clone, Copy)]
pub struct Deflection<S: Simd> {
    pub initial: Real<S>,
    /// The part of that which a load pressed into it, and which holds energy that was paid for.
    pub preloaded: Real<S>,
    pub tolerance: Real<S>,
    crept: Real<S>,
    /// The factor from a deflection to a preload.
    stiffness: f32,
}

impl<S: Simd> Deflection<S> {
    /// The spring of a contact with this position `error`, which is not negative.
    #[inline(always)]
    pub fn of_contact(
        error: Real<S>,
        state: SpringState<S>,
        tolerance: Real<S>,
        timing: &Timing,
    ) -> Self {
        let stiffness = 1.0 / (timing.period * timing.period);
        Self::new(error, state, tolerance, stiffness, CREEP_RATES[0] * timing.dt)
    }

    /// The spring of a joint. A direct solve corrects drift under any load, so there no drift
    /// creeps in.
    #[inline(always)]
    pub fn of_joint(
        error: Real<S>,
        state: SpringState<S>,
        tolerance: Real<S>,
        timing: &Timing,
    ) -> Self {
        let (sign, creep) =
            if timing.method.is_direct { (-1.0, 0.0) } else { (1.0, CREEP_RATES[1]) };
        let stiffness = sign / (timing.period * timing.period);
        let mut spring = Self::new(error, state, tolerance, stiffness, creep * timing.dt);
        if timing.method.is_damped {
            spring.stiffness = 0.0;
        }
        spring
    }

    #[inline(always)]
    fn new(
        error: Real<S>,
        state: SpringState<S>,
        tolerance: Real<S>,
        stiffness: f32,
        creep: f32,
    ) -> Self {
        let own = (state.preload * (1.0 / stiffness)).at_least(0.0).min(error);
        let creep = (-state.crept + MAX_CREEP).min(error.constant(creep)).at_least(0.0);
        let initial = (own + creep * tolerance).min(error);
        let crept = state.crept + (initial - own) / tolerance;
        Self { initial, preloaded: own, tolerance, crept, stiffness }
    }

    /// How far the deflection has grown in the step, in tolerances. `last` is its value at the end.
    #[inline(always)]
    pub fn growth(&self, last: Real<S>) -> Real<S> {
        (last - self.initial) / self.tolerance
    }

    #[inline(always)]
    pub fn state(&self, last: Real<S>) -> SpringState<S> {
        let crept = (self.crept + self.growth(last)).min(self.crept).min(last / self.tolerance);
        SpringState { preload: last * self.stiffness, crept: crept.at_least(0.0) }
    }
}
