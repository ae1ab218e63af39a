//! The reference model: what a game knows of its world, from its own calls and from events alone.

use std::collections::{BTreeMap, BTreeSet};

use physics_api::prelude::*;

use crate::rng::{CallRng, Fault};

/// The live, stale and foreign handles of one type.
#[derive(Clone)]
pub struct Handles<H> {
    /// Each live handle, with the bodies whose removal removes it too.
    pub live: BTreeMap<H, Vec<BodyId>>,
    stale: Vec<H>,
    foreign: H,
}

impl<H: Copy + Ord + std::fmt::Debug> Handles<H> {
    fn new(foreign: H) -> Self {
        Self { live: BTreeMap::new(), stale: Vec::new(), foreign }
    }

    /// Picks a handle, usually a live one. For any other, it notes the fault that the call must
    /// report.
    pub fn pick(&self, rng: &mut CallRng) -> H {
        if !self.live.is_empty() && !rng.one_in(16) {
            *self.live.keys().nth(rng.below(self.live.len())).unwrap()
        } else if !self.stale.is_empty() && !rng.one_in(4) {
            rng.faults.push(Fault::Stale);
            rng.choose(&self.stale)
        } else {
            rng.faults.push(Fault::Foreign);
            self.foreign
        }
    }

    pub fn add(&mut self, handle: H, bodies: impl IntoIterator<Item = BodyId>) {
        let is_new = self.live.insert(handle, Vec::from_iter(bodies)).is_none();
        assert!(is_new && !self.stale.contains(&handle), "{handle:?} is issued twice");
    }

    pub fn remove(&mut self, handle: H) -> Vec<BodyId> {
        self.stale.push(handle);
        self.live.remove(&handle).unwrap_or_else(|| panic!("{handle:?} goes twice"))
    }

    pub fn assert_lists(&self, handles: impl Iterator<Item = H>) {
        assert_eq!(Vec::from_iter(handles), Vec::from_iter(self.live.keys().copied()));
    }

    fn remove_with(&mut self, body: BodyId) {
        self.live.retain(|&handle, bodies| {
            self.stale.extend(bodies.contains(&body).then_some(handle));
            !bodies.contains(&body)
        });
    }
}

#[derive(Clone)]
pub struct Model {
    pub bodies: Handles<BodyId>,
    pub colliders: Handles<ColliderId>,
    pub joints: Handles<JointId>,
    pub vehicles: Handles<VehicleId>,
    pub characters: Handles<CharacterId>,
    pub actions: Handles<ActionId>,
    pub ragdoll: Option<Ragdoll>,
    /// The bodies that have been given an action which removes them.
    pub self_removing: BTreeSet<BodyId>,
    pub touching: BTreeSet<[ColliderId; 2]>,
    pub sensed: BTreeSet<[ColliderId; 2]>,
    pub asleep: BTreeSet<BodyId>,
}

impl Model {
    /// An empty model, whose foreign handles come from the `other` world.
    pub fn new(mut other: AnyWorld) -> Self {
        let body = other.add_body(BodyDef::dynamic()).unwrap();
        let joint = JointDef::fixed(Attachment::World, body);
        let drag = physics_api::Drag::new(1.0).into();
        Self {
            bodies: Handles::new(body),
            colliders: Handles::new(other.add_collider(body, Shape::sphere(1.0).into()).unwrap()),
            joints: Handles::new(other.add_joint(joint).unwrap()),
            vehicles: Handles::new(
                other.add_vehicle(body, VehicleDef::car(2.0, 1.0, 0.3)).unwrap(),
            ),
            characters: Handles::new(other.add_character(CharacterDef::default()).unwrap()),
            actions: Handles::new(other.add_action(body, drag).unwrap()),
            ragdoll: None,
            self_removing: BTreeSet::new(),
            touching: BTreeSet::new(),
            sensed: BTreeSet::new(),
            asleep: BTreeSet::new(),
        }
    }

    /// Records a new body and its colliders.
    pub fn add_body(&mut self, world: &AnyWorld, body: BodyId) {
        self.bodies.add(body, []);
        for &collider in world.body(body).unwrap().colliders() {
            self.colliders.add(collider, [body]);
        }
    }

    /// Records the colliders that a body has gained and lost.
    pub fn replace_colliders(&mut self, world: &AnyWorld, body: BodyId) {
        let now = world.body(body).unwrap().colliders();
        for (collider, bodies) in self.colliders.live.clone() {
            if bodies == [body] && !now.contains(&collider) {
                self.colliders.remove(collider);
            }
        }
        for &collider in now {
            if !self.colliders.live.contains_key(&collider) {
                self.colliders.add(collider, [body]);
            }
        }
    }

    pub fn remove_body(&mut self, body: BodyId) {
        self.bodies.remove(body);
        self.colliders.remove_with(body);
        self.joints.remove_with(body);
        self.vehicles.remove_with(body);
        self.characters.remove_with(body);
        self.actions.remove_with(body);
        self.asleep.remove(&body);
    }

    pub fn has(&self, body: BodyId) -> bool {
        self.bodies.live.contains_key(&body)
    }
}
