//! What a batch keeps for each of its islands during a step.

use std::ops::Range;

use physics_core::fallback::energy::{Balance, Boundary};

use super::batching::Attempt;
use super::impact_round::ImpactRound;
use super::loads::Loads;
use super::tables::SharedTables;
use super::view::{SolverBody, WorldView};
use crate::tuning::{IMPACT_BUDGET, IMPACT_PASSES, INELASTIC_PASSES};
use crate::world::bodies::Body;
use crate::world::substep_history::SubstepHistory;

pub struct BatchIsland {
    pub attempt: Attempt,
    /// The slots of its bodies, and of the moving kinematic bodies that it meets.
    pub slots: Range<usize>,
    pub boundary: Boundary,
    /// Whether a joint holds it to that.
    pub is_anchored: bool,
    pub impacts: ImpactRound,
    pub requests: IslandRequests,
    /// Whether its step was accurate enough. If not, none of its results are stored, and it takes
    /// the step again.
    pub is_accepted: bool,
    /// The energy that an accepted step gained by error, and that is to be taken back, in J.
    pub excess_energy: f32,
    /// The rates for the next step, or for the next attempt at this one.
    pub next: SubstepHistory,
}

impl BatchIsland {
    /// The island's dynamic bodies, each with its slot.
    pub fn bodies<'a>(
        &self,
        world: &'a WorldView<'a>,
        tables: &SharedTables<'a>,
    ) -> impl Iterator<Item = (usize, &'a Body)> + Clone + use<'a> {
        let (bodies, members) = (&world.bodies, tables.members);
        self.slots.clone().filter_map(move |slot| match members[slot] {
            SolverBody::Dynamic(body) => Some((slot, bodies.get(body))),
            SolverBody::Kinematic(_) | SolverBody::Ground => None,
        })
    }

    /// That of its dynamic bodies, or infinity if a joint holds it to anything else.
    #[inline(never)]
    pub fn mass(&self, tables: &SharedTables<'_>) -> f32 {
        let inverses = self.slots.clone().map(|slot| tables.masses.get(slot).acceleration.0[3]);
        let own = inverses.filter(|&inverse| inverse > 0.0).map(f32::recip).sum();
        if self.is_anchored { f32::INFINITY } else { own }
    }

    /// The passes that the island can afford in one round of impacts.
    pub fn affordable_passes(&self) -> usize {
        IMPACT_BUDGET / (IMPACT_PASSES * self.attempt.size as usize)
    }

    /// Whether the island has used up its passes for impacts in this step. It then gets one round
    /// in each substep, and the impacts that follow from it do not bounce. A body that is wedged
    /// between two others would otherwise bounce for ever.
    pub fn has_spent_its_passes(&self) -> bool {
        let size = self.attempt.size as usize;
        self.impacts.passes > (4 * IMPACT_BUDGET / size).min(IMPACT_PASSES * (4 + size))
    }

    /// The substeps would stop an inelastic impact too, but their warm start gives a little of it
    /// back. A round is better only if the island can afford all its passes.
    pub fn solves_inelastic_impacts(&self) -> bool {
        self.affordable_passes() >= INELASTIC_PASSES
    }
}

/// What the constraints of one island have requested, and what they found in the step.
#[derive(Clone, Copy, Default)]
pub struct IslandRequests {
    /// In `loads` and `impacts`, the first is for contacts and the second for joints. Rates are in
    /// substeps per 1/60 s.
    pub loads: [Loads; 2],
    pub impacts: [f32; 2],
    pub accuracy: f32,
    pub swing: f32,
    /// The greatest load, in N, and the fraction of it that is not from a [jam](super::crush).
    pub force: f32,
    pub due_fraction: f32,
    /// The factor on the rate below which the joints' motion is unstable.
    pub stability: f32,
    pub has_joints: bool,
    /// Zero unless the island [may gain](super::energy::may_gain) any.
    pub energy: Balance,
    /// The fraction of that energy which the joints' damping takes in a second, in [`LOSS_UNIT`]s.
    /// Integers have the same sum in any order.
    pub loss: i64,
    /// Likewise the fraction that the springs gave back in the step, less what they stored.
    pub released: i64,
    /// Whether any of its contacts pushed.
    pub touches: bool,
    /// Whether a motor, a spring, a conveyor or a kinematic body may have given the island energy.
    pub is_driven: bool,
    /// Whether a joint has a limit or friction, which may take energy.
    pub has_limits: bool,
    /// Whether its momentum is [conserved](super::conservation).
    pub is_isolated: bool,
    /// Whether a joint has drifted.
    pub has_drift: bool,
}

pub const LOSS_UNIT: f32 = 1e-9;

impl IslandRequests {
    pub fn new(has_joints: bool, is_driven: bool) -> Self {
        Self { has_joints, is_driven, due_fraction: 1.0, ..Self::default() }
    }

    /// Whether the island has joints, and neither a contact nor a drive has changed its energy.
    pub fn is_passive_mechanism(&self) -> bool {
        self.has_joints && !self.touches && !self.is_driven
    }

    /// Whether its energy is [conserved](super::conservation) too.
    pub fn is_conserved(&self) -> bool {
        self.is_isolated && self.is_passive_mechanism()
    }

    /// Adds the `power` that a joint's damping takes.
    pub fn add_loss(&mut self, power: f32) {
        self.loss = self.loss.saturating_add(self.in_units(power).max(0));
    }

    /// Adds the `energy` that a spring gave back, which is negative if it stored some.
    pub fn add_release(&mut self, energy: f32) {
        self.released = self.released.saturating_add(self.in_units(energy));
    }

    fn in_units(&self, energy: f32) -> i64 {
        // The bound leaves room for the sum, which would depend on its order if it saturated.
        (energy / (self.energy.scale * LOSS_UNIT)).clamp(-1e13, 1e13) as i64
    }
}
