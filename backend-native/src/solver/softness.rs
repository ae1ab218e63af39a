//! Soft constraints: each row is a damped spring.
//!
//! One implicit step `h` of a spring with angular frequency `ω` and damping ratio `ζ`, on a row of
//! effective mass `m` with deflection `C`, speed `v` and accumulated impulse `λ`, gives
//!
//! ```text
//! λ' = scale · (λ − m (v + rate · C))
//! rate = ω / (2ζ + hω)        scale = a / (1 + a), where a = hω (2ζ + hω)
//! ```
//!
//! `rate` is the bias rate and `scale` the mass scale. A rigid row has a mass scale of one.

use std::f32::consts::TAU;

use crate::simd::{Simd, Vector};
use crate::tuning::{JOINT_DAMPING_RATIO, JOINT_FREQUENCY, JOINT_SLOP};

/// How the joints of an island are solved.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct JointMethod {
    /// Whether by the [direct solver](super::direct), and not by Gauss-Seidel.
    pub is_direct: bool,
    /// The same for the position correction.
    pub corrects_directly: bool,
    /// Whether the joints move too fast for the most substeps allowed. Then they only constrain
    /// velocities, which cannot add energy, and leave their errors to the position correction.
    pub is_damped: bool,
}

/// How a batch goes through its step. Times are in s.
#[derive(Clone, Copy)]
pub struct Timing {
    pub dt: f32,
    /// The length of a substep.
    pub h: f32,
    /// What the springs are tuned to: the length of a substep in a step of the usual length.
    pub period: f32,
    pub method: JointMethod,
}

impl Timing {
    /// The weight of the last substep's force in the next step's warm start. A very short substep
    /// stops any velocity with a huge force, which says nothing about the load.
    #[inline(always)]
    pub fn warm_start_weight(&self) -> f32 {
        (2.0 * self.h / self.period).min(1.0)
    }

    /// The drift of a joint that the position correction leaves, in tolerances.
    #[inline(always)]
    pub fn joint_slop(&self) -> f32 {
        JOINT_SLOP[usize::from(self.method.corrects_directly)]
    }

    /// The factor from a joint's free acceleration to its [curvature](super::joint) term.
    #[inline(always)]
    pub fn curvature_time(&self) -> f32 {
        if self.method.is_damped { 0.0 } else { 0.5 * self.h }
    }
}

#[derive(Clone, Copy)]
pub struct Softness {
    /// The bias for each unit of deflection, in 1/s.
    pub bias_rate: f32,
    pub mass_scale: f32,
}

impl Softness {
    /// Constrains velocities exactly, with no bias.
    pub const RIGID: Self = Self { bias_rate: 0.0, mass_scale: 1.0 };

    /// The impulse that a soft row adds to the `applied` one, where a rigid row would add `rigid`.
    #[inline(always)]
    pub fn soften<S: Simd>(self, applied: Vector<S>, rigid: Vector<S>) -> Vector<S> {
        rigid * self.mass_scale - applied * (1.0 - self.mass_scale)
    }

    #[inline(always)]
    pub fn of_joint(pass: Pass, timing: &Timing) -> Self {
        if pass == Pass::Biased && !timing.method.is_damped {
            Self::new(JOINT_FREQUENCY, JOINT_DAMPING_RATIO, timing)
        } else {
            Self::RIGID
        }
    }

    /// `frequency` is in cycles per period.
    #[inline(always)]
    pub fn new(frequency: f32, damping_ratio: f32, timing: &Timing) -> Self {
        let phase = TAU * frequency * (timing.h / timing.period);
        let resistance = 2.0 * damping_ratio + phase;
        Self {
            bias_rate: phase / (timing.h * resistance),
            mass_scale: phase * resistance / (1.0 + phase * resistance),
        }
    }
}

/// The deflection at which a spring of this `frequency` rests under an acceleration of 1 m/s².
pub fn compliance(frequency: f32, timing: &Timing) -> f32 {
    let time = timing.period / (TAU * frequency);
    time * time
}

/// The passes of a substep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// The biased solve, before positions are integrated: with the springs.
    Biased,
    /// The relaxation afterwards: rigid, and only on velocities.
    Relax,
}

/// What a projection, which is a rigid solve from no impulse, is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Impact,
    Correction,
}

/// The stage of the solver that a direct solve serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Substep(Pass),
    Projection(Purpose),
}
