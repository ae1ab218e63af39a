//! The position correction, which mends [drift](super::deflection) without giving anything a velocity.
//!
//! After the substeps, the constraints are solved once more from rest, for velocities that would
//! close their drift. The bodies move by those and forget them. This is also called split impulse.

use super::softness::Timing;
use crate::lanes::{Real, Simd};
use crate::tuning::CORRECTION_RATE;

/// The speed at which so much `drift` is mended, up to `most`. What is within the `tolerance` is
/// left to creep away.
#[inline(always)]
pub fn speed<S: Simd>(drift: Real<S>, tolerance: Real<S>, most: f32, timing: &Timing) -> Real<S> {
    let rate = CORRECTION_RATE.min(1.0 / timing.dt);
    ((drift - drift.within(tolerance)) * rate).within(drift.constant(most))
}
