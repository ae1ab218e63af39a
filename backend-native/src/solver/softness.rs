//! Constraints as damped springs.
//!
//! One implicit step `h` of a spring with angular frequency `ω` and damping ratio `ζ`, on a row of
//! effective mass `m` with deflection `C`, speed `v` and accumulated impulse `λ`, gives
//!
//! ```text
//! λ' = scale · (λ − m (v + rate · C))
//! rate = ω / (2ζ + hω)        scale = a / (1 + a), where a = hω (2ζ + hω)
//! ```
//!
//! A rigid row has a scale of one.

use std::f32::consts::TAU;

use super::batching::Method;
use crate::lanes::{Simd, Vector};
use crate::tuning::JOINT_SLOP;

/// How a batch goes through its step. Times are in s.
#[derive(Clone, Copy)]
pub struct Timing {
    pub dt: f32,
    /// The length of a substep.
    pub h: f32,
    /// What the springs are tuned to: the length of a substep in a step of the usual length.
    pub period: f32,
    pub method: Method,
}

impl Timing {
    /// How much of the last substep's force goes into the next step's warm start. A very short
    /// substep stops any velocity with a huge force, which says nothing about the load.
    #[inline(always)]
    pub fn warm_start_weight(&self) -> f32 {
        (2.0 * self.h / self.period).min(1.0)
    }

    /// The drift of a joint that the position correction leaves, in tolerances.
    #[inline(always)]
    pub fn joint_slop(&self) -> f32 {
        JOINT_SLOP[usize::from(self.method.corrects_directly)]
    }

    /// What turns a joint's free acceleration into its [curvature](super::joint) term.
    #[inline(always)]
    pub fn curvature_time(&self) -> f32 {
        if self.method.is_damped { 0.0 } else { 0.5 * self.h }
    }
}

#[derive(Clone, Copy)]
pub struct Softness {
    /// The bias for each unit of deflection, in 1/s.
    pub rate: f32,
    pub scale: f32,
}

impl Softness {
    /// Holds velocities exactly, with no bias.
    pub const RIGID: Self = Self { rate: 0.0, scale: 1.0 };

    /// What is added to `applied` where a rigid row would add `rigid`.
    #[inline(always)]
    pub fn soften<S: Simd>(self, applied: Vector<S>, rigid: Vector<S>) -> Vector<S> {
        rigid * self.scale - applied * (1.0 - self.scale)
    }

    /// `frequency` is in cycles per period.
    #[inline(always)]
    pub fn new(frequency: f32, damping_ratio: f32, timing: &Timing) -> Self {
        let phase = TAU * frequency * (timing.h / timing.period);
        let resistance = 2.0 * damping_ratio + phase;
        Self {
            rate: phase / (timing.h * resistance),
            scale: phase * resistance / (1.0 + phase * resistance),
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
    /// Before the bodies move: with the springs.
    Biased,
    /// After they have moved: rigid, and only on velocities.
    Relax,
}
