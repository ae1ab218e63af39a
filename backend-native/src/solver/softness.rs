//! Constraints as damped springs.
//!
//! One implicit step `h` of a spring with angular frequency `ω` and damping ratio `ζ`, on a row of
//! mass `m` with error `C`, speed `v` and impulse so far `λ`, gives
//!
//! ```text
//! λ' = scale · (λ − m (v + rate · C))
//! rate = ω / (2ζ + hω)        scale = a / (1 + a), where a = hω (2ζ + hω)
//! ```
//!
//! A rigid row has a scale of one.

use std::f32::consts::TAU;

use crate::lanes::{Real, Simd, Vector};

#[derive(Clone, Copy)]
pub struct Softness {
    /// How fast an error is mended, in 1/s.
    pub rate: f32,
    pub scale: f32,
}

impl Softness {
    /// Holds velocities exactly, and mends nothing.
    pub const RIGID: Self = Self { rate: 0.0, scale: 1.0 };

    /// What is added to `applied` where a rigid row would add `rigid`.
    #[inline(always)]
    pub fn soften<S: Simd>(self, applied: Vector<S>, rigid: Vector<S>) -> Vector<S> {
        rigid * self.scale - applied * (1.0 - self.scale)
    }

    /// `frequency` is in cycles per substep.
    #[inline(always)]
    pub fn new(frequency: f32, damping_ratio: f32, substep: f32) -> Self {
        let phase = TAU * frequency;
        let resistance = 2.0 * damping_ratio + phase;
        Self {
            rate: phase / (substep * resistance),
            scale: phase * resistance / (1.0 + phase * resistance),
        }
    }
}

/// The error at which a row rests if each substep's impulse would give it this `speed` alone.
#[inline(always)]
pub fn give<S: Simd>(speed: Real<S>, rate: Real<S>, scale: Real<S>) -> Real<S> {
    speed * (-scale + 1.0) / (scale * rate)
}

/// The passes of a substep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Before the bodies move: with springs that mend errors of position.
    Mend,
    /// After they have moved: rigid, and only on velocities.
    Relax,
    /// The same again.
    Repeat,
}

impl Pass {
    #[inline(always)]
    pub fn relax(first: bool) -> Self {
        if first { Self::Relax } else { Self::Repeat }
    }
}
