//! The layout of a batch: which body is in which slot of its tables, and the order of its
//! constraints.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use physics_core::fallback::energy::Boundary;
use physics_core::{BodyIndex, DenseIndex, Velocity};

use super::batching::Attempt;
use super::direct::Mechanism;
use super::island::{BatchIsland, IslandRequests};
use super::schedule::{GROUND, MAX_PARTS, Schedule};
use super::tables::Tables;
use super::view::{SolverBody, WorldView};
use crate::world::bodies::Activity;
use crate::world::graph::EdgeKind;

#[derive(Default)]
pub struct BatchLayout {
    /// What is in each slot.
    pub members: Vec<SolverBody>,
    /// For each slot, an index into `islands`.
    pub slot_islands: Vec<u32>,
    pub islands: Vec<BatchIsland>,
    /// For each island, whether it has joints.
    pub jointed_islands: Vec<bool>,
    pub tables: Tables,
    pub contacts: Schedule,
    pub joints: Schedule,
    /// In a batch with direct solves, one for each island. Any more are spare allocations.
    pub mechanisms: Vec<Mechanism>,
}

impl BatchLayout {
    /// Gives each body of the islands of these `attempts` a slot, and schedules their contacts and
    /// joints for so many `threads`.
    pub fn build(
        &mut self,
        world: &WorldView<'_>,
        attempts: &[Attempt],
        slots: &[AtomicU32],
        threads: usize,
    ) {
        self.members.clear();
        self.members.push(SolverBody::Ground);
        self.slot_islands.clear();
        self.islands.clear();
        self.jointed_islands.clear();
        for &attempt in attempts {
            let island = world.islands.awake_at(attempt.position as usize);
            let (first_slot, mut has_joints) = (self.members.len(), false);
            let (mut boundary, mut is_anchored) = (Boundary::default(), false);
            for &body in island.bodies() {
                slots[body.slot()].store(self.members.len() as u32, Relaxed);
                self.members.push(SolverBody::Dynamic(body));
            }
            for edge in island.links().iter().map(|it| &it.payload) {
                let [first, second] = edge.bodies;
                let slots = [self.slot_of(first, world, slots), self.slot_of(second, world, slots)];
                if edge.kind.is_contact() {
                    self.contacts.add(edge, slots, world.classes.get(edge.index));
                } else {
                    self.joints.add(edge, slots, usize::from(edge.kind == EdgeKind::GenericJoint));
                }
                has_joints |= !edge.kind.is_contact();
                for slot in slots {
                    let velocity = match self.members[slot as usize] {
                        SolverBody::Dynamic(_) => continue,
                        SolverBody::Kinematic(body) => world.bodies.get(body).state.velocity,
                        SolverBody::Ground => Velocity::ZERO,
                    };
                    boundary.add(velocity);
                    is_anchored |= !edge.kind.is_contact();
                }
            }
            if attempt.method.corrects_directly {
                let at = self.islands.len();
                self.mechanisms.resize_with(self.mechanisms.len().max(at + 1), Mechanism::default);
                self.mechanisms[at].analyse(island, world, slots, f32::INFINITY);
            }
            self.slot_islands.resize(self.members.len(), self.islands.len() as u32);
            let slots = first_slot..self.members.len();
            let requests = IslandRequests::new(has_joints, boundary.does_work);
            let (impacts, is_accepted, excess_energy, next) = Default::default();
            self.islands.push(BatchIsland {
                attempt,
                slots,
                boundary,
                is_anchored,
                impacts,
                requests,
                is_accepted,
                excess_energy,
                next,
            });
            self.jointed_islands.push(has_joints);
        }
        let parts = if threads == 1 { 1 } else { MAX_PARTS.min(4 * threads) };
        self.contacts.arrange(parts, self.members.len());
        self.joints.arrange(parts, self.members.len());
    }

    /// A moving kinematic body gets a new slot for each of its constraints, so that it joins no
    /// islands and uses up no colours.
    #[inline(always)]
    fn slot_of(
        &mut self,
        body: Option<BodyIndex>,
        world: &WorldView<'_>,
        slots: &[AtomicU32],
    ) -> u32 {
        match body.map(|body| (body, world.activity[body.slot()])) {
            Some((body, Activity::Awake)) => slots[body.slot()].load(Relaxed),
            Some((body, Activity::Kinematic)) => {
                self.members.push(SolverBody::Kinematic(body));
                self.members.len() as u32 - 1
            }
            _ => GROUND,
        }
    }

    /// What solving the batch at this SIMD `width` would cost. Wider arithmetic is free, but each
    /// lane must be loaded and stored, even an empty one.
    pub fn cost_at(&self, width: usize) -> usize {
        let constraints = self.contacts.count_at(width) + self.joints.count_at(width);
        (3 * constraints + self.members.len().div_ceil(width)) * (12 + width)
    }

    /// Pads the slots to whole bundles of this `width`, and cuts the schedules into bundles.
    pub fn cut(&mut self, width: usize) {
        self.members.resize(self.members.len().next_multiple_of(width), SolverBody::Ground);
        self.slot_islands.resize(self.members.len(), 0);
        self.contacts.cut(width);
        self.joints.cut(width);
        if !self.islands[0].attempt.method.corrects_directly {
            return;
        }
        for bundle in 0..self.joints.bundle_count() {
            for (lane, entry) in self.joints.entries(bundle).iter().enumerate() {
                let island = self.slot_islands[entry.slots[0].max(entry.slots[1]) as usize];
                let joints = &mut self.mechanisms[island as usize].joints;
                let at = joints.partition_point(|it| it.index < entry.index);
                (joints[at].bundle, joints[at].lane, joints[at].slots) =
                    (bundle, lane, entry.slots);
            }
        }
    }
}
