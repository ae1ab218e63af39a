//! Restitution, by impact propagation.
//!
//! Before each substep, the elastic contacts that are about to close are bounced, in rounds. A
//! round takes the contacts that are closing at its start, and solves them together with what
//! holds their bodies: joints, and contacts that bear a load. The contacts that this sets closing
//! are left to the next round. So a hit runs down Newton's cradle ball by ball, and a light plate
//! on the floor sends a ball back as the floor would.
//!
//! Nothing that takes part in a round was parting at its start, and none leaves faster than it
//! came. By Carnot's theorem such a round gains no energy.

use super::contact::{ContactBundle, Projection};
use super::direct::Mechanism;
use super::joint::{JointBundle, Purpose, Stage};
use super::layout::IslandEntry;
use super::tables::SharedTables;
use crate::lanes::{Simd, in_lanes};
use crate::tuning::{IMPACT_BUDGET, IMPACT_PASSES, IMPACT_RESIDUAL, INELASTIC_PASSES};

/// How the impacts of an island stand.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The fastest approach in this round, in m/s. It is zero once the round is solved.
    pub speed: f32,
    /// The greatest error in a speed that the last pass found.
    pub residual: f32,
    /// Whether anything bounces in this round.
    pub bounces: bool,
    /// Passes in this step.
    passes: usize,
}

impl IslandEntry {
    /// In one round.
    fn affordable_passes(&self) -> usize {
        IMPACT_BUDGET / (IMPACT_PASSES * self.attempt.size as usize)
    }

    /// From then on it gets one round in each substep, and a hit that follows from it does not
    /// bounce. A body that is wedged between two others would go on for ever.
    fn has_spent_its_passes(&self) -> bool {
        let size = self.attempt.size as usize;
        self.impacts.passes > (4 * IMPACT_BUDGET / size).min(IMPACT_PASSES * (4 + size))
    }

    /// The substeps would stop a hit that does not bounce, too, but their warm start gives a little
    /// of it back. A round is better only if it can afford all its passes.
    pub fn solves_inelastic_hits(&self) -> bool {
        self.affordable_passes() >= INELASTIC_PASSES
    }
}

pub struct Impacts<'a, S: Simd> {
    pub simd: S,
    pub contacts: &'a mut [ContactBundle<S>],
    pub joints: &'a mut [JointBundle<S>],
    /// One for each island, or none.
    pub mechanisms: &'a mut [Mechanism],
    pub projections: &'a mut Vec<Projection<S>>,
    pub islands: &'a mut [IslandEntry],
    pub tables: &'a SharedTables<'a>,
    pub threshold: f32,
}

impl<S: Simd> Impacts<'_, S> {
    /// Looks for the contacts that bounce next. Returns whether there are any.
    pub fn find(&mut self) -> bool {
        let (simd, mut found) = (self.simd, false);
        for bundle in self.contacts.iter().filter(|bundle| bundle.is_elastic || bundle.is_fast) {
            found |= in_lanes!(simd, bundle.find_hits(self.threshold, self.islands, self.tables));
        }
        found
    }

    /// Solves the hits that were found, and those that follow from them.
    pub fn propagate(&mut self) {
        self.solve_round();
        while self.find() && self.keep_solving(|island| !island.has_spent_its_passes()) {
            self.solve_round();
        }
    }

    fn solve_round(&mut self) {
        let Self { simd, tables, threshold, .. } = *self;
        self.projections.clear();
        for bundle in &mut *self.contacts {
            let projection = in_lanes!(simd, bundle.aim_impact(threshold, self.islands, tables));
            self.projections.push(projection);
        }
        for pass in 1.. {
            for (bundle, projection) in self.contacts.iter().zip(&mut *self.projections) {
                in_lanes!(simd, bundle.solve_impact(projection, self.islands, tables));
            }
            self.solve_joints();
            let goes_on = |island: &mut IslandEntry| {
                let Progress { speed, residual, passes, bounces } = &mut island.impacts;
                // A kinematic body seldom starts, and would throw a heavy load if it did not converge.
                let most = if *bounces || island.anchors.are_moving {
                    IMPACT_PASSES
                } else {
                    INELASTIC_PASSES
                };
                *passes += 1;
                let is_wrong = std::mem::take(residual) > IMPACT_RESIDUAL * *speed;
                is_wrong && pass < island.affordable_passes().clamp(2, most)
            };
            if !self.keep_solving(goes_on) {
                break;
            }
        }
        for (bundle, projection) in self.contacts.iter_mut().zip(&*self.projections) {
            in_lanes!(simd, bundle.end_impact(projection, tables));
        }
    }

    fn solve_joints(&mut self) {
        let (simd, stage) = (self.simd, Stage::Projection(Purpose::Impact));
        for bundle in &mut *self.joints {
            if self.mechanisms.is_empty() {
                in_lanes!(simd, bundle.solve_impact(self.islands, self.tables));
            } else {
                in_lanes!(simd, bundle.aim(stage, self.tables));
            }
        }
        for (mechanism, island) in self.mechanisms.iter_mut().zip(&*self.islands) {
            if island.impacts.speed > 0.0 {
                mechanism.solve_joints(stage, self.joints, self.tables);
            }
        }
    }

    /// Ends the round for the islands that do not go on. Returns whether any is left.
    fn keep_solving(&mut self, goes_on: impl Fn(&mut IslandEntry) -> bool) -> bool {
        let mut any = false;
        for island in self.islands.iter_mut().filter(|island| island.impacts.speed > 0.0) {
            if goes_on(island) {
                any = true;
            } else {
                (island.impacts.speed, island.impacts.bounces) = (0.0, false);
            }
        }
        any
    }
}
