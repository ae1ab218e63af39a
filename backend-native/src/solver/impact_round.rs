//! Steers one island's round of [impacts](super::impacts) from pass to pass.
//!
//! If a striker is `r` times as heavy as a body that something holds, a pass of Gauss-Seidel leaves
//! `r / (1 + r)` of the error. With momentum, the passes need only grow with `√r`: after each, the
//! impulses go on by a fraction `β` of their change since the one before. `β` is the fraction of the
//! error that the pass has left, so it is great only where the passes are slow. This follows the
//! nonsmooth conjugate gradient method (Silcowitz-Hansen et al., 2010). Several held bodies in a row
//! count as one that is so many times lighter.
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

use std::mem::{replace, take};

use crate::tuning::{
    IMPACT_PASSES, IMPACT_RESIDUALS, INELASTIC_PASSES, PASSES_PER_ROOT, SETTLING_PASSES,
};

/// Work is summed in these units, since integers have the same sum in any order. In J.
const WORK_UNIT: f32 = 1e-15;

#[derive(Clone, Copy, Default)]
pub struct ImpactRound {
    /// The fastest approach in this round, in m/s. It is zero once the passes are done.
    pub speed: f32,
    /// Whether anything bounces in this round.
    pub bounces: bool,
    /// The island's mass, once anything has bounced in this step. A joint to the level makes it infinite.
    pub mass: f32,
    /// `β`, for the pass that has just ended.
    pub momentum: f32,
    /// Whether another pass is needed.
    pub goes_on: bool,
    /// The passes of all rounds in this step.
    pub passes: usize,
    /// The greatest ratio of masses in a contact of this round.
    mass_ratio: f32,
    /// The greatest error in a speed that this pass has found, and how many contacts had any.
    residual: f32,
    contact_count: f32,
    /// The residual of the pass before, and the passes so far.
    last_residual: f32,
    pass: usize,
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

    /// Ends a pass, of at most so many `affordable` ones.
    pub fn end_pass(&mut self, affordable: usize) {
        (self.pass, self.passes) = (self.pass + 1, self.passes + 1);
        let held = (take(&mut self.contact_count) - 1.0).max(1.0);
        let root = (held * self.mass_ratio).sqrt();
        let base = if self.bounces { IMPACT_PASSES } else { INELASTIC_PASSES };
        let max = affordable.clamp(2, base + (PASSES_PER_ROOT * (root - 1.0)) as usize);
        let error = take(&mut self.residual);
        let last = replace(&mut self.last_residual, error);
        let is_wrong = error > IMPACT_RESIDUALS[usize::from(self.bounces)] * self.speed;
        let has_time = is_wrong && last > 0.0 && self.pass + SETTLING_PASSES < max;
        self.momentum = if has_time { (error / last).min(1.0) } else { 0.0 };
        self.goes_on = is_wrong && self.pass < max;
    }

    /// Adds a contact's part of `P·u` and `P·v`.
    pub fn add_work(&mut self, parts: [f32; 2]) {
        for (sum, part) in self.work.iter_mut().zip(parts) {
            *sum = sum.saturating_add((part / WORK_UNIT) as i128);
        }
    }

    /// `s`, once all contacts have added their work.
    pub fn kept_fraction(&self) -> f32 {
        if self.work[1] <= self.work[0] {
            return 1.0;
        }
        let [before, after] = self.work.map(|sum| sum as f32);
        let most = -before / (after - before) * if self.bounces { 2.0 } else { 1.0 };
        if after > before { most.clamp(0.0, 1.0) } else { 1.0 }
    }

    /// Ends the round.
    pub fn end(&mut self) {
        *self = Self { passes: self.passes, mass: self.mass, ..Self::default() };
    }
}
