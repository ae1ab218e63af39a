//! Colliders that give way above an impulse.
//!
//! No engine can be told to stop pushing in mid-hit. So a hit that can be seen coming is resolved
//! [`ahead`] of the step: the collider takes what it bears, and the engine never meets it. Any other hit is
//! the engine's, and [`after`] the step its island gets back the motion that it should not have lost.

pub(super) mod after;
pub(super) mod ahead;
mod refund;

use std::collections::BTreeSet;

use educe::Educe;
use glam::{DVec3, Quat};
use physics_core::{BodyIndex, ColliderIndex, Face, Pair, Report, Reused, RuleSide, Velocity};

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
    /// How bodies began that step.
    #[cfg_attr(feature = "save", serde(skip))]
    starts: Vec<Start>,
}

/// A body at the start of a step.
#[derive(Clone, Copy)]
struct Start {
    body: BodyIndex,
    /// Its centre of mass.
    center: DVec3,
    rotation: Quat,
    velocity: Velocity,
}

impl Yielding {
    pub fn insert(&mut self, index: ColliderIndex, def: &ColliderDef) {
        self.colliders.extend(def.gives_way_above.map(|most| (most.abs().to_bits(), index)));
    }

    pub fn remove(&mut self, index: ColliderIndex, def: &ColliderDef) {
        def.gives_way_above.map(|most| self.colliders.remove(&(most.abs().to_bits(), index)));
    }

    /// Call it before the step's motions are written back.
    pub fn note_starts(&mut self, store: &Store, report: &Report) {
        self.starts.clear();
        let motions = if self.colliders.is_empty() { &[][..] } else { &report.motions };
        self.starts.extend(motions.iter().map(|motion| {
            let body = &store.bodies[motion.body];
            let (rotation, velocity) = (body.state.pose.rotation, body.state.velocity);
            Start { body: motion.body, center: body.center(), rotation, velocity }
        }));
    }

    /// The starts must be sorted by body.
    fn start_of(&self, body: BodyIndex) -> Option<Start> {
        Some(self.starts[self.starts.binary_search_by_key(&body, |start| start.body).ok()?])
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

/// The restitution that the engine has applied to a hit at this `speed`, on this `material` of a mesh.
fn restitution(store: &Store, sides: [ColliderIndex; 2], speed: f32, material: Option<u8>) -> f32 {
    if speed < store.backend.settings.bounce_threshold {
        return 0.0;
    }
    let specs = sides.map(|side| store.colliders[side].spec());
    let faces = specs.each_ref().map(|it| Face::new(it, Quat::IDENTITY, material.unwrap_or(0)));
    store.rules.mix(faces).restitution
}
