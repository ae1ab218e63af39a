//! The position correction, which removes [drift](super::deflection) without giving anything a
//! velocity.
//!
//! After the substeps, the constraints are solved once more from rest, for pseudo-velocities that
//! would close their drift. The bodies move by those and discard them. This is also called split
//! impulse.

use super::softness::Timing;
use crate::simd::{Real, Simd};
use crate::tuning::CORRECTION_RATE;

/// The speed at which so much `drift` is corrected, up to `max`. What is within the `tolerance` is
/// left to creep into the spring.
#[inline(always)]
pub fn speed<S: Simd>(drift: Real<S>, tolerance: Real<S>, max: f32, timing: &Timing) -> Real<S> {
    let rate = CORRECTION_RATE.min(1.0 / timing.dt);
    ((drift - drift.clamp_abs(tolerance)) * rate).clamp_abs(drift.constant(max))
}
