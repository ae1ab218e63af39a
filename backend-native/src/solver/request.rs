//! The substep requests of constraints, from a bundle to its islands.
//!
//! Requests are made after a step, from what happened in it. [`grant`](super::grant) answers them.

use physics_core::fallback::substeps::{Rate, STANDARD_GRAVITY, TIGHTEST};

use super::body_pair::BodyPair;
use super::island::BatchIsland;
use super::loads::Load;
use super::tables::SharedTables;
use crate::simd::{Mask, Real, Simd};

/// What the constraints of a bundle request.
pub struct BundleRequest<S: Simd> {
    /// The deflection that each constraint's load would settle at, and its tolerance, in m.
    pub deflection: Real<S>,
    pub tolerance: Real<S>,
    /// The load, in N.
    pub force: Real<S>,
    /// The factor on the rate that the impacts of this step needed.
    pub impact: Real<S>,
    /// As in a [`Load`].
    pub looseness: Real<S>,
    pub churns: Mask<S>,
    /// `None` for contacts.
    pub motion: Option<JointMotion<S>>,
}

/// What the motion of joints needs.
pub struct JointMotion<S: Simd> {
    /// The factors on the rate that follow the bodies' spin and the arms' swing accurately.
    pub accuracy: Real<S>,
    pub swing: Real<S>,
    /// The factor on the rate below which the motion is unstable.
    pub stability: Real<S>,
}

impl<S: Simd> BundleRequest<S> {
    /// Hands the requests of the first so many `lanes` to their `islands`.
    #[inline(always)]
    pub fn submit(
        &self,
        bodies: &BodyPair<S>,
        lanes: usize,
        islands: &mut [BatchIsland],
        tables: &SharedTables<'_>,
    ) {
        let rate = 1.0 / (60.0 * tables.timing.period);
        // Most constraints would do with the base rate.
        let base = self.force.constant((Rate::BASE.get() / rate).min(1.0));
        let mut is_notable = self.deflection.above(self.tolerance * base * base * TIGHTEST)
            | self.impact.above(base);
        if let Some(JointMotion { accuracy, swing, .. }) = self.motion {
            is_notable = is_notable | accuracy.max(swing).above(base);
        }
        if !is_notable.any() {
            return;
        }
        let load_ratio = self.force * bodies.greatest_inverse_mass() * (1.0 / STANDARD_GRAVITY);
        // A joint's spring is lightly damped, and overshoots under a sudden load.
        let load_ratio =
            if self.motion.is_some() { (load_ratio * 1.7).at_least(10.0) } else { load_ratio };
        let (notable, churning) = (is_notable.keep(base), self.churns.keep(base));
        for lane in (0..lanes).filter(|&lane| notable.lane(lane) > 0.0) {
            let requests = &mut islands[bodies.island(lane, tables)].requests;
            let (kind, capacity) =
                (usize::from(self.motion.is_some()), bodies.capacity(lane, tables));
            // A joint need be no tighter than the contact that presses on its body.
            let is_pressed = self.motion.is_some() && capacity.is_pressed;
            let load = Load {
                deflection: self.deflection.lane(lane),
                tolerance: self.tolerance.lane(lane),
                ratio: load_ratio.lane(lane),
                looseness: if is_pressed { 1.0 } else { self.looseness.lane(lane) },
                churns: churning.lane(lane) > 0.0,
                capacity,
            };
            requests.loads[kind].add(&load, rate);
            requests.force = requests.force.max(self.force.lane(lane));
            requests.impacts[kind] = requests.impacts[kind].max(rate * self.impact.lane(lane));
            if let Some(motion) = &self.motion {
                requests.accuracy = requests.accuracy.max(rate * motion.accuracy.lane(lane));
                requests.swing = requests.swing.max(rate * motion.swing.lane(lane));
                requests.stability = requests.stability.max(motion.stability.lane(lane));
            }
        }
    }
}
