//! Restitution, by impact propagation.
//!
//! Before each substep, the elastic contacts that are about to close are bounced, in rounds. A
//! round takes the contacts that are closing at its start, and solves them together with what holds
//! their bodies: joints, and contacts that bear a load. The contacts that this sets closing are
//! left to the next round. So an impact runs down Newton's cradle ball by ball, and a light plate
//! on the floor sends a ball back as the floor would.
//!
//! Nothing that takes part in a round was parting at its start, and none leaves faster than it
//! came. By Carnot's theorem such a round gains no energy. Friction acts in every pass, or a ball under
//! a falling crate would shoot out like soap.

use super::contact::ContactBundle;
use super::contact::impact::{self, Impact};
use super::direct::Mechanism;
use super::island::BatchIsland;
use super::joint;
use super::joint::JointBundle;
use super::softness::{Purpose, Stage};
use super::tables::SharedTables;
use crate::simd::{Float4, Simd, vectorize};

/// Allocations to use again.
pub struct Scratch<S: Simd> {
    /// One for each bundle of contacts.
    states: Vec<Impact<S>>,
    /// The slots of the islands in the round, each with its velocity when that began.
    starts: Vec<(usize, [Float4; 2])>,
    /// What still takes part in the round. Few islands need many passes, and the rest must not pay.
    islands: Vec<usize>,
    contacts: Vec<usize>,
    joints: Vec<(usize, joint::projection::Impact<S>)>,
}

impl<S: Simd> Default for Scratch<S> {
    fn default() -> Self {
        let (states, starts, islands, contacts, joints) = Default::default();
        Self { states, starts, islands, contacts, joints }
    }
}

pub struct Impacts<'a, S: Simd> {
    pub simd: S,
    pub contacts: &'a mut [ContactBundle<S>],
    pub joints: &'a mut [JointBundle<S>],
    /// One for each island, or none.
    pub mechanisms: &'a mut [Mechanism],
    pub scratch: &'a mut Scratch<S>,
    pub islands: &'a mut [BatchIsland],
    pub tables: &'a SharedTables<'a>,
    pub threshold: f32,
}

impl<S: Simd> Impacts<'_, S> {
    /// Looks for the contacts that bounce next. Returns whether there are any.
    pub fn find(&mut self) -> bool {
        let (simd, mut found) = (self.simd, false);
        for bundle in self.contacts.iter().filter(|bundle| bundle.is_elastic || bundle.is_fast) {
            found |=
                vectorize!(simd, impact::find(bundle, self.threshold, self.islands, self.tables));
        }
        found
    }

    /// Solves the impacts that were found, and those that follow from them.
    pub fn propagate(&mut self) {
        self.list_islands();
        while !self.scratch.islands.is_empty() {
            self.solve_round();
            if self.find() {
                self.list_islands();
                self.keep_solving(|island| {
                    let is_spent = island.has_spent_its_passes();
                    island.impacts.bounces &= !is_spent;
                    !is_spent
                });
            }
        }
    }

    fn list_islands(&mut self) {
        let hit = (0..self.islands.len()).filter(|&at| self.islands[at].impacts.speed > 0.0);
        self.scratch.islands.extend(hit);
    }

    fn solve_round(&mut self) {
        let Self { simd, tables, threshold, .. } = *self;
        let Scratch { states, starts, islands, contacts, joints } = self.scratch;
        let slots = islands.iter().flat_map(|&at| self.islands[at].slots.clone());
        starts.clear();
        starts.extend(slots.map(|slot| (slot, *tables.velocities.get(slot))));
        states.clear();
        states.extend(self.contacts.iter_mut().map(|bundle| {
            vectorize!(simd, impact::begin(bundle, threshold, self.islands, tables))
        }));
        contacts.clear();
        contacts.extend((0..states.len()).filter(|&at| !states[at].is_idle));
        joints.clear();
        let hit = self.joints.iter().enumerate().filter(|(_, it)| {
            vectorize!(simd, joint::projection::is_in_round(it, self.islands, tables))
        });
        joints.extend(hit.map(|(at, _)| (at, joint::projection::Impact::new(simd))));
        while !self.scratch.islands.is_empty() {
            let Scratch { states, contacts, .. } = self.scratch;
            contacts.retain(|&at| {
                let (bundle, state) = (&self.contacts[at], &mut states[at]);
                vectorize!(simd, impact::solve(bundle, state, self.islands, tables))
            });
            let mut goes_on = false;
            for &at in &self.scratch.islands {
                let affordable = self.islands[at].affordable_passes();
                self.islands[at].impacts.end_pass(affordable);
                goes_on |= self.islands[at].impacts.goes_on;
            }
            if goes_on {
                self.extrapolate();
            }
            // Not every joint has momentum, so they must answer that of the contacts at once.
            self.solve_joints();
            self.keep_solving(|island| island.impacts.goes_on);
        }
        self.end_round();
    }

    /// A direct solve is exact, and its joints need no momentum.
    fn extrapolate(&mut self) {
        let (simd, tables, Scratch { states, contacts, joints, .. }) =
            (self.simd, self.tables, &mut *self.scratch);
        for &at in &*contacts {
            let (bundle, state) = (&self.contacts[at], &mut states[at]);
            vectorize!(simd, impact::extrapolate(bundle, state, self.islands, tables));
        }
        for (at, state) in joints.iter_mut().filter(|_| self.mechanisms.is_empty()) {
            let bundle = &mut self.joints[*at];
            vectorize!(simd, joint::projection::extrapolate(bundle, state, self.islands, tables));
        }
    }

    /// Takes back the part of the round that its line search rejects.
    fn end_round(&mut self) {
        let (simd, tables, Scratch { states, starts, .. }) =
            (self.simd, self.tables, &*self.scratch);
        let active = || states.iter().enumerate().filter(|(_, state)| !state.is_idle);
        for (at, state) in active() {
            vectorize!(simd, impact::measure(&self.contacts[at], state, self.islands, tables));
        }
        for (at, state) in active() {
            vectorize!(simd, impact::end(&mut self.contacts[at], state, self.islands, tables));
        }
        for island in starts.chunk_by(|one, next| tables.islands[one.0] == tables.islands[next.0]) {
            let round = &mut self.islands[tables.islands[island[0].0] as usize].impacts;
            let kept = round.kept_fraction();
            round.end();
            for &(slot, start) in island.iter().filter(|_| kept < 1.0) {
                // SAFETY: impacts are solved on the batch's own thread, between parallel loops.
                let mut rows = unsafe { tables.velocities.get_mut(slot) };
                *rows = [0, 1].map(|at| start[at].lerp(rows[at], kept));
            }
        }
    }

    fn solve_joints(&mut self) {
        let Self { simd, tables, .. } = *self;
        if self.mechanisms.is_empty() {
            return self.scratch.joints.retain_mut(|(at, state)| {
                let bundle = &mut self.joints[*at];
                vectorize!(
                    simd,
                    joint::projection::solve_impact(bundle, state, self.islands, tables)
                )
            });
        }
        let stage = Stage::Projection(Purpose::Impact);
        for bundle in &mut *self.joints {
            vectorize!(simd, joint::equations::set_biases(bundle, stage, tables));
        }
        for &at in &self.scratch.islands {
            joint::equations::solve(&mut self.mechanisms[at], stage, self.joints, tables);
        }
    }

    /// Ends the round for the islands that do not go on.
    fn keep_solving(&mut self, goes_on: impl Fn(&mut BatchIsland) -> bool) {
        self.scratch.islands.retain(|&at| {
            let goes_on = goes_on(&mut self.islands[at]);
            if !goes_on {
                self.islands[at].impacts.speed = 0.0;
            }
            goes_on
        });
    }
}
