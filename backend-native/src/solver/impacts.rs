//! Restitution, by impact propagation.
//!
//! Before each substep, the elastic contacts that are about to close are bounced, in rounds. A
//! round takes the contacts that are closing at its start, and solves them together with what holds
//! their bodies: joints, and contacts that bear a load. The contacts that this sets closing are
//! left to the next round. So an impact runs down Newton's cradle ball by ball, and a light plate
//! on the floor sends a ball back as the floor would.
//!
//! Nothing that takes part in a round was parting at its start, and none leaves faster than it
//! came. By Carnot's theorem such a round gains no energy.

use super::contact::ContactBundle;
use super::contact::projection::Projection;
use super::direct::Mechanism;
use super::island::{BatchIsland, ImpactRound};
use super::joint::JointBundle;
use super::softness::{Purpose, Stage};
use super::tables::SharedTables;
use super::{contact, joint};
use crate::simd::{Simd, vectorize};
use crate::tuning::{IMPACT_PASSES, IMPACT_RESIDUAL, INELASTIC_PASSES};

pub struct Impacts<'a, S: Simd> {
    pub simd: S,
    pub contacts: &'a mut [ContactBundle<S>],
    pub joints: &'a mut [JointBundle<S>],
    /// One for each island, or none.
    pub mechanisms: &'a mut [Mechanism],
    pub projections: &'a mut Vec<Projection<S>>,
    pub islands: &'a mut [BatchIsland],
    pub tables: &'a SharedTables<'a>,
    pub threshold: f32,
}

impl<S: Simd> Impacts<'_, S> {
    /// Looks for the contacts that bounce next. Returns whether there are any.
    pub fn find(&mut self) -> bool {
        let (simd, mut found) = (self.simd, false);
        for bundle in self.contacts.iter().filter(|bundle| bundle.is_elastic || bundle.is_fast) {
            found |= vectorize!(
                simd,
                contact::projection::find_impacts(
                    bundle,
                    self.threshold,
                    self.islands,
                    self.tables
                )
            );
        }
        found
    }

    /// Solves the impacts that were found, and those that follow from them.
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
            let projection = vectorize!(
                simd,
                contact::projection::begin_impact(bundle, threshold, self.islands, tables)
            );
            self.projections.push(projection);
        }
        for pass in 1.. {
            for (bundle, projection) in self.contacts.iter().zip(&mut *self.projections) {
                vectorize!(
                    simd,
                    contact::projection::solve_impact(bundle, projection, self.islands, tables)
                );
            }
            self.solve_joints();
            let goes_on = |island: &mut BatchIsland| {
                let ImpactRound { speed, residual, passes, bounces } = &mut island.impacts;
                // A kinematic body seldom starts, and would throw a heavy load if it did not converge.
                let max = if *bounces || island.boundary.are_moving {
                    IMPACT_PASSES
                } else {
                    INELASTIC_PASSES
                };
                *passes += 1;
                let is_wrong = std::mem::take(residual) > IMPACT_RESIDUAL * *speed;
                is_wrong && pass < island.affordable_passes().clamp(2, max)
            };
            if !self.keep_solving(goes_on) {
                break;
            }
        }
        for (bundle, projection) in self.contacts.iter_mut().zip(&*self.projections) {
            vectorize!(simd, contact::projection::end_impact(bundle, projection, tables));
        }
    }

    fn solve_joints(&mut self) {
        let (simd, stage) = (self.simd, Stage::Projection(Purpose::Impact));
        for bundle in &mut *self.joints {
            if self.mechanisms.is_empty() {
                vectorize!(
                    simd,
                    joint::projection::solve_impact(bundle, self.islands, self.tables)
                );
            } else {
                vectorize!(simd, joint::equations::set_biases(bundle, stage, self.tables));
            }
        }
        for (mechanism, island) in self.mechanisms.iter_mut().zip(&*self.islands) {
            if island.impacts.speed > 0.0 {
                joint::equations::solve(mechanism, stage, self.joints, self.tables);
            }
        }
    }

    /// Ends the round for the islands that do not go on. Returns whether any is left.
    fn keep_solving(&mut self, goes_on: impl Fn(&mut BatchIsland) -> bool) -> bool {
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
