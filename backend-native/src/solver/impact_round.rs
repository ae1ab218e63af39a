//! Steers one island's round of [impacts](super::impacts) from pass to pass.
//!
//! If a striker is `r` times as heavy as a body that something holds, a pass of Gauss-Seidel leaves
//! `r / (1 + r)` of the error. Successive over-relaxation by `ω = 2 / (1 + 1 / √(1 + r))` leaves only
//! `ω − 1`, and so needs passes in proportion to `√r` (Young, "Iterative Solution of Large Linear
//! Systems", 1971). Several held bodies in a row count as one that is so many times lighter. Most
//! rounds are easier than their masses suggest, and too great an `ω` would slow them, so it rises from
//! pass to pass.
//!
//! With friction, a bounce by Newton's law can return more energy than it took, if it reverses a slip.
//! Its restitution is then cut until it does not (Stronge, "Impact Mechanics", 2000).

use std::mem::take;

use crate::tuning::{
    IMPACT_PASSES, IMPACT_RESIDUALS, INELASTIC_PASSES, OVER_RELAXATION_RAMP, PASSES_PER_ROOT,
    SETTLING_PASSES,
};

/// How often one round may cut its restitution. The last cut leaves none.
const MAX_CUTS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct ImpactRound {
    /// The fastest approach in this round, in m/s. It is zero once the round is solved.
    pub speed: f32,
    /// Whether anything bounces in this round.
    pub bounces: bool,
    /// The greatest ratio of masses in a contact of this round.
    pub mass_ratio: f32,
    /// What the last pass found: the greatest error in a speed, how many contacts had any, and the
    /// work of all.
    pub residual: f32,
    pub contact_count: f32,
    pub work: Work,
    /// The fraction by which the next pass overshoots each contact's impulse.
    pub over_relaxation: f32,
    /// The fraction of each bounce that the next pass gives up.
    pub cut: f32,
    cut_count: usize,
    /// The plain passes so far that end the round.
    settling: usize,
    /// The passes since the round began, or was last cut.
    pass: usize,
    /// The passes of all rounds in this step.
    pub passes: usize,
}

/// The work of compression, of restitution and of friction. Integers have the same sum in any order.
#[derive(Clone, Copy, Default)]
pub struct Work([i128; 3]);

impl Work {
    /// The units in 1 J.
    const UNITS: f32 = 1e15;

    pub fn add(&mut self, parts: [f32; 3]) {
        for (sum, part) in self.0.iter_mut().zip(parts) {
            *sum = sum.saturating_add((part * Self::UNITS) as i128);
        }
    }

    /// The fraction of the restitution that is too much, if the round has gained energy. Without
    /// friction, that is only rounding or what the last pass has left.
    fn excess(&self) -> Option<f32> {
        let [compression, restitution, friction] = self.0.map(|sum| sum as f32);
        let gain = compression + restitution + friction;
        let gain = if friction == 0.0 { 0.0 } else { gain };
        (restitution > 0.0 && gain > 1e-3 * restitution).then(|| (gain / restitution).min(1.0))
    }
}

impl ImpactRound {
    /// Ends a pass, of at most so many `affordable` ones. Returns whether another is needed.
    pub fn end_pass(&mut self, affordable: usize, is_carried: bool) -> bool {
        (self.pass, self.passes, self.cut) = (self.pass + 1, self.passes + 1, 0.0);
        let held = (take(&mut self.contact_count) - 1.0).max(1.0);
        let root = (held * self.mass_ratio).sqrt();
        // A kinematic body seldom starts, and would throw a heavy load if it did not converge.
        let is_lively = self.bounces || is_carried;
        let base = if is_lively { IMPACT_PASSES } else { INELASTIC_PASSES };
        let max = affordable.clamp(2, base + (PASSES_PER_ROOT * (root - 1.0)) as usize);
        // Over-relaxation shakes the light bodies by more than the error of the heavy ones.
        let error = take(&mut self.residual) * (1.0 - self.over_relaxation);
        let is_wrong = error > IMPACT_RESIDUALS[usize::from(is_lively)] * self.speed;
        let (was_shaken, work) = (take(&mut self.over_relaxation) > 0.0, take(&mut self.work));
        if is_wrong && self.settling == 0 && self.pass + SETTLING_PASSES < max {
            let tried = root.min((self.pass - 1) as f32 * OVER_RELAXATION_RAMP);
            self.over_relaxation = 2.0 / (1.0 + 1.0 / (1.0 + tried * tried).sqrt()) - 1.0;
            return true;
        }
        if (is_wrong || was_shaken) && self.settling < SETTLING_PASSES && self.pass < max {
            self.settling += 1;
            return true;
        }
        let Some(excess) = work.excess().filter(|_| self.cut_count < MAX_CUTS) else {
            return false;
        };
        (self.cut_count, self.pass, self.settling) = (self.cut_count + 1, 0, 0);
        self.cut = if self.cut_count == MAX_CUTS { 1.0 } else { excess };
        true
    }

    /// Ends the round.
    pub fn end(&mut self) {
        *self = Self { passes: self.passes, ..Self::default() };
    }
}
