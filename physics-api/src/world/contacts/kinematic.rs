//! Contacts between a kinematic body and one that is kinematic or fixed.
//!
//! They push nothing and need no solver, so they are found here by geometry, the same on every engine.

use std::collections::BTreeSet;

use educe::Educe;
use physics_core::collide::collide;
use physics_core::contact::{blocks, facing, touches};
use physics_core::{BodyIndex, BodyKind, Pair};

use super::Contacts;
use crate::types::Handle;
use crate::world::Store;

#[derive(Default, Educe)]
#[educe(Clone)]
pub(crate) struct KinematicContacts {
    candidates: Vec<Pair>,
}

impl KinematicContacts {
    /// Updates the contacts of the bodies that the step has `driven` or the game has edited.
    pub fn update(
        &mut self,
        store: &mut Store,
        contacts: &mut Contacts,
        driven: &BTreeSet<BodyIndex>,
    ) {
        let changed = driven.union(&store.edited).map(|&body| &store.bodies[body]);
        for body in changed.filter(|body| !body.is_dynamic()) {
            let colliders = body.colliders.iter().map(|id| &store.colliders[id.dense()]);
            for collider in colliders.filter(|collider| !collider.def.sensor) {
                let own = collider.id.dense();
                let mut add = |other| match store.body_of(other).spec.kind {
                    BodyKind::Dynamic => {}
                    BodyKind::Fixed if body.spec.kind == BodyKind::Fixed => {}
                    _ => self.candidates.push(Pair::new(own, other)),
                };
                contacts.touching.partners(own).for_each(&mut add);
                store.backend.colliders_in(&store.world_bounds(collider), &mut add);
            }
        }
        self.candidates.sort_unstable();
        self.candidates.dedup();
        for pair in self.candidates.drain(..) {
            if is_touching(store, pair, contacts.touching.contains(pair)) {
                contacts.begin(store, pair);
            } else {
                contacts.end(store, pair);
            }
        }
    }
}

fn is_touching(store: &Store, pair: Pair, touched: bool) -> bool {
    if !store.may_meet(pair) || store.joint_forbids(store.bodies_of(pair)) {
        return false;
    }
    let colliders = store.colliders_of(pair);
    let (placed, _) = store.placed_pair(colliders);
    let manifold = collide(&placed[0], &placed[1], 0.0);
    let sides = [0, 1].map(|side| (colliders[side].def.one_way, placed[side].pose.rotation));
    // Nothing stopped them at the surface, so a one-way collider goes by the separation before the step.
    let [first, second] = store.bodies_of(pair).map(|body| body.state.velocity);
    let closing = (first.linear - second.linear).dot(manifold.normal).max(0.0) * store.dt;
    touches(touched, manifold.separation, false)
        && facing(sides, manifold.normal)
            .is_none_or(|facing| blocks(touched, facing, manifold.separation + closing))
}
