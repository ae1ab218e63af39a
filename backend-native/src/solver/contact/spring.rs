//! The spring of a [soft contact](physics_core::fallback::soft_contact).
//!
//! The rest of the solver sees only the rigid stop behind it. A point takes the greater of the two
//! impulses. With its effective mass `m`, its speed `v` and the impulse `λ` that it has now, that
//! of the spring is
//!
//! ```text
//! λ′ = (m h (k d − R v) + h R λ) / (m + h R)
//! ```
//!
//! A spinning corner can be found when it is deep already, and so can a body that the game has placed.
//! No work was done for that depth. So beyond the speed at which overlaps part, a spring gives back only
//! the work that it has taken.

use physics_core::collide::MAX_POINTS;
use physics_core::fallback::soft_contact::{MAX_RECOVERY_SUBSTEPS, MIN_IMPLICITNESS};

use super::frame::Point;
use crate::simd::{Mask, Real, Simd, Vector, vectorize};
use crate::tuning::{CORRECTION_RATE, MAX_PUSH_SPEED};

pub struct Spring<S: Simd> {
    stiffness: Real<S>,
    damping: Real<S>,
    /// The depth of the stop. It is zero in a rigid lane.
    pub max_depth: Real<S>,
    /// The work that has been done on it since the contact began, in J.
    pub work: Real<S>,
    initial_work: Real<S>,
    /// For each point in this substep: `h k d` and `h R`.
    terms: [[Real<S>; 2]; MAX_POINTS],
    /// The impulses of the biased pass. Relaxing must not take them back, as they are no bias.
    pub impulses: [Real<S>; MAX_POINTS],
}

impl<S: Simd> Spring<S> {
    /// From the stiffness, the damping and the depth of the stop, with the `work` so far. `None` if no
    /// lane is soft.
    #[inline(always)]
    pub fn new([stiffness, damping, max_depth, work]: [Real<S>; 4]) -> Option<Self> {
        let zero = max_depth.constant(0.0);
        let (terms, impulses) = ([[zero; 2]; MAX_POINTS], [zero; MAX_POINTS]);
        max_depth.positive().any().then_some(Self {
            stiffness,
            damping,
            max_depth,
            work,
            initial_work: work,
            terms,
            impulses,
        })
    }

    #[inline(always)]
    pub fn lanes(&self) -> Mask<S> {
        self.max_depth.positive()
    }

    /// The most energy that it held when the step began.
    #[inline(always)]
    pub fn initial_energy(&self, points: &[Point<S>]) -> Real<S> {
        let mut depth = self.max_depth.constant(0.0);
        for point in points {
            depth = depth.max(self.max_depth - point.separation);
        }
        (self.stiffness * depth * depth * 0.5).min(self.initial_work)
    }

    /// Divides the spring among the `points` for a substep of length `h`. The manifold has `opened`
    /// so far, and has these opening `speeds`.
    #[inline(never)]
    pub fn divide(&mut self, points: &[Point<S>], opened: Vector<S>, speeds: Vector<S>, h: f32) {
        vectorize!(opened.x.simd(), {
            let zero = opened.x.constant(0.0);
            let (mut depths, mut weights, mut total) =
                ([zero; MAX_POINTS], [zero; MAX_POINTS], zero);
            for (index, point) in points.iter().enumerate() {
                depths[index] = self.max_depth - point.separation - point.normal_part(opened);
                weights[index] =
                    (depths[index] + (-point.normal_part(speeds) * h).at_least(0.0)).at_least(0.0);
                total += weights[index];
            }
            for (index, point) in points.iter().enumerate() {
                let (depth, share) = (depths[index], weights[index] * total.recip_or_zero());
                let stiffness = self.stiffness * share * h;
                let ratio = stiffness * h * point.effective_mass.recip_or_zero();
                let resistance = (self.damping * share).max(
                    stiffness * ratio.at_least(MIN_IMPLICITNESS).min(zero + MAX_RECOVERY_SUBSTEPS),
                );
                // A speculative point is resisted only as far as it closes more than its separation.
                self.terms[index] =
                    [depth.positive().select(stiffness, resistance) * depth, resistance * h];
            }
        });
    }

    /// Finds the impulse of the point at `index`, which parts at `speed`.
    #[inline(always)]
    pub fn solve(&mut self, index: usize, point: &Point<S>, speed: Real<S>) {
        let ([push, resistance], mass) = (self.terms[index], point.effective_mass);
        let inverse = (mass + resistance).recip_or_zero();
        let impulse =
            push * (mass * inverse) + (point.impulse - mass * speed) * (resistance * inverse);
        let inverse_mass = mass.recip_or_zero();
        let parting = (self.max_depth * CORRECTION_RATE).min(mass.constant(MAX_PUSH_SPEED));
        let max_speed = (self.work * inverse_mass * 2.0).sqrt().max(parting);
        let impulse = impulse.min(point.impulse + mass * (max_speed - speed));
        let impulse = self.lanes().keep(impulse.at_least(0.0));
        let approach = (point.impulse - impulse) * inverse_mass - speed;
        self.work += impulse * approach.at_least(0.0);
        self.impulses[index] = impulse;
    }
}
