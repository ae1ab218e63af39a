//! Colliders that give way above an impulse.
//!
//! No engine can be told to stop pushing in mid-hit. So a hit that can be seen coming is resolved
//! [`ahead`] of the step: the collider takes what it bears, and the engine never meets it. Any other hit is
//! the engine's, and [`after`] the step its island gets back the velocity that it should not have lost.

pub(super) mod after;
pub(super) mod ahead;

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::{BodyIndex, ColliderIndex, Pair, Report, Reused, RuleSide, Velocity};

use super::{FrontEnd, Store, contacts, rules};
use crate::types::Handle;
use crate::{ColliderDef, ContactEventKind, Ignore, Impact};

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Yielding {
    /// The colliders that the backend has and that can give way, each after the bits of the impulse
    /// that it bears. So the weakest is first.
    colliders: Reused<BTreeSet<(u32, ColliderIndex)>>,
    /// Those that have given way ahead of the step that is under way, each with what struck it.
    #[cfg_attr(feature = "save", serde(skip))]
    foreseen: Vec<[ColliderIndex; 2]>,
    /// The velocities with which bodies began that step.
    #[cfg_attr(feature = "save", serde(skip))]
    start_velocities: Vec<(BodyIndex, Velocity)>,
}

impl Yielding {
    pub fn insert(&mut self, index: ColliderIndex, def: &ColliderDef) {
        self.colliders.extend(def.gives_way_above.map(|most| (most.abs().to_bits(), index)));
    }

    pub fn remove(&mut self, index: ColliderIndex, def: &ColliderDef) {
        def.gives_way_above.map(|most| self.colliders.remove(&(most.abs().to_bits(), index)));
    }

    /// Call it before the step's motions are written back.
    pub fn note_start_velocities(&mut self, store: &Store, report: &Report) {
        self.start_velocities.clear();
        let motions = if self.colliders.is_empty() { &[][..] } else { &report.motions };
        self.start_velocities
            .extend(motions.iter().map(|it| (it.body, store.bodies[it.body].state.velocity)));
    }
}

fn report(FrontEnd { store, contacts, .. }: &mut FrontEnd, [weak, own]: [ColliderIndex; 2]) {
    let pair = Pair::new(weak, own);
    if contacts.touching.contains(pair) {
        let (impact, collider) = (contacts.impact(store, pair), &store.colliders[weak]);
        let impulse = collider.def.gives_way_above.unwrap_or(impact.impulse);
        let kind = ContactEventKind::GaveWay(Impact { impulse, ..impact }, collider.id);
        contacts::report(store, pair, kind);
    }
}

fn let_through(front: &mut FrontEnd, [weak, own]: [ColliderIndex; 2]) {
    let striker = RuleSide::Body(front.store.colliders[own].body.dense());
    rules::change_ignore(front, [striker, RuleSide::Collider(weak)], Ignore::UntilParted);
}
