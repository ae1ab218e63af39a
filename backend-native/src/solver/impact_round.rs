//! Steers one island's round of [impacts](super::impacts) from pass to pass.
//!
//! If a striker is `r` times as heavy as a body that something holds, a pass of Gauss-Seidel leaves
//! `r / (1 + r)` of the error. Successive over-relaxation by `ω = 2 / (1 + 1 / √(1 + r))` leaves only
//! `ω − 1`, and so needs passes in proportion to `√r` (Young, "Iterative Solution of Large Linear
//! Systems", 1971). Several held bodies in a row count as one that is so many times lighter. Most
//! rounds are easier than their masses suggest, and too great an `ω` would slow them, so it rises from
//! pass to pass.
//!
//! With friction, the passes need not converge, and even a solved bounce can return more energy than
//! it took (Stronge, "Impact Mechanics", 2000). So a line search follows them. If the impulses `P` have
//! taken the contacts' speeds from `u` to `v`, a fraction `s` of them does the work
//!
//! ```text
//! W = s P·u + s² P·(v − u) / 2
//! ```
//!
//! An inelastic round keeps no more than takes the most energy, and a bounce no more than adds none.

use std::mem::take;

use crate::tuning::{
    IMPACT_PASSES, IMPACT_RESIDUALS, INELASTIC_PASSES, OVER_RELAXATION_RAMP, PASSES_PER_ROOT,
    SETTLING_PASSES,
};

/// Work is summed in these units, since integers have the same sum in any order. In J.
const WORK_UNIT: f32 = 1e-15;

#[derive(Clone, Copy, Default)]
pub struct ImpactRound {
    /// The fastest approach in this round, in m/s. It is zero once the passes are done.
    pub speed: f32,
    /// Whether anything bounces in this round.
    pub bounces: bool,
    /// The fraction by which the next pass overshoots each impulse.
    pub over_relaxation: f32,
    /// The passes of all rounds in this step.
    pub passes: usize,
    /// The greatest ratio of masses in a contact of this round.
    mass_ratio: f32,
    /// The greatest error in a speed that this pass has found, and how many contacts had any.
    residual: f32,
    contact_count: f32,
    /// The passes so far: all, those that were worse than no impulse at all, and the plain ones at the end.
    pass: usize,
    setbacks: usize,
    settling: usize,
    /// `P·u` and `P·v`.
    work: [i128; 2],
}

impl ImpactRound {
    /// Notes the `error` in the speed of a contact that has this ratio of masses.
    pub fn add_error(&mut self, error: f32, mass_ratio: f32) {
        self.residual = self.residual.max(error);
        self.mass_ratio = self.mass_ratio.max(mass_ratio);
        self.contact_count += 1.0;
    }

    /// Ends a pass, of at most so many `affordable` ones. Returns whether another is needed.
    pub fn end_pass(&mut self, affordable: usize) -> bool {
        (self.pass, self.passes) = (self.pass + 1, self.passes + 1);
        let held = (take(&mut self.contact_count) - 1.0).max(1.0);
        let root = (held * self.mass_ratio).sqrt();
        let base = if self.bounces { IMPACT_PASSES } else { INELASTIC_PASSES };
        let max = affordable.clamp(2, base + (PASSES_PER_ROOT * (root - 1.0)) as usize);
        // Over-relaxation shakes the light bodies by more than the error of the heavy ones.
        let error = take(&mut self.residual) * (1.0 - self.over_relaxation);
        let is_wrong = error > IMPACT_RESIDUALS[usize::from(self.bounces)] * self.speed;
        let was_shaken = take(&mut self.over_relaxation) > 0.0;
        self.setbacks += usize::from(was_shaken && error > 2.0 * self.speed);
        if is_wrong && self.settling == 0 && self.pass + SETTLING_PASSES < max {
            let tried = root.min((self.pass - 1) as f32 * OVER_RELAXATION_RAMP);
            let tried = tried / ((1 + self.setbacks) * (1 + self.setbacks)) as f32;
            self.over_relaxation = 2.0 / (1.0 + 1.0 / (1.0 + tried * tried).sqrt()) - 1.0;
            return true;
        }
        self.settling += 1;
        (is_wrong || was_shaken) && self.settling <= SETTLING_PASSES && self.pass < max
    }

    /// Adds a contact's part of `P·u` and `P·v`.
    pub fn add_work(&mut self, parts: [f32; 2]) {
        for (sum, part) in self.work.iter_mut().zip(parts) {
            *sum = sum.saturating_add((part / WORK_UNIT) as i128);
        }
    }

    /// `s`, once all contacts have added their work.
    pub fn kept_fraction(&self) -> f32 {
        let [before, after] = self.work.map(|sum| sum as f32);
        let most = -before / (after - before) * if self.bounces { 2.0 } else { 1.0 };
        if after > before { most.clamp(0.0, 1.0) } else { 1.0 }
    }

    /// Ends the round.
    pub fn end(&mut self) {
        *self = Self { passes: self.passes, ..Self::default() };
    }
}
