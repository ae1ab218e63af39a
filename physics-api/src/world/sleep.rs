//! The wake rules: which bodies the game's changes wake, and which are kept from sleep.
//!
//! The backend decides when an island falls asleep.

use std::collections::BTreeSet;

use educe::Educe;
use glam::Vec3;
use physics_core::collide::collide;
use physics_core::limits::MAX_GRAVITY;
use physics_core::{BodyIndex, ColliderIndex, Error, Freedom, JointIndex, Material, Reused};
use smallvec::SmallVec;

use super::{Contacts, Store};
use crate::BodyEventKind;
use crate::types::{Handle, check};

/// A body this close to a collider may be resting on it, in m.
const WAKE_DISTANCE: f32 = 0.02;
/// On a collider that is a conveyor only in places, a body faster than this may be on one of those
/// places, in m/s.
const CREEP_SPEED: f32 = 1e-3;

type Bodies = SmallVec<[BodyIndex; 16]>;

/// The motors and conveyor belts, which keep awake what they move, however slowly.
#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct KeepAwake {
    motors: Reused<BTreeSet<JointIndex>>,
    conveyors: Reused<BTreeSet<ColliderIndex>>,
    #[cfg_attr(feature = "save", serde(skip))]
    carried: Vec<BodyIndex>,
}

impl KeepAwake {
    /// Notes whether a joint that the backend has is driven by a running motor.
    pub fn update_motor(&mut self, store: &Store, index: JointIndex) {
        let runs = |freedom: &Freedom| {
            freedom.motor.is_some_and(|motor| motor.speed != 0.0 && motor.max_effort > 0.0)
        };
        if store.joints[index].freedoms().iter().any(|(_, freedom)| runs(freedom)) {
            self.motors.insert(index);
        } else {
            self.remove_motor(index);
        }
    }

    pub fn remove_motor(&mut self, index: JointIndex) {
        self.motors.remove(&index);
    }

    /// Notes whether a collider that the backend has is a running conveyor.
    pub fn update_conveyor(&mut self, store: &Store, index: ColliderIndex) {
        if store.colliders[index].def.materials().iter().any(Material::runs) {
            self.conveyors.insert(index);
        } else {
            self.remove_conveyor(index);
        }
    }

    pub fn remove_conveyor(&mut self, index: ColliderIndex) {
        self.conveyors.remove(&index);
    }

    pub fn wake(&mut self, store: &mut Store, contacts: &Contacts) {
        self.motors.iter().for_each(|&joint| wake_joint(store, joint));
        for &conveyor in self.conveyors.iter() {
            let runs_all_over =
                store.colliders[conveyor].def.materials().iter().all(Material::runs);
            let sides = contacts.touching.partners(conveyor).flat_map(|other| [conveyor, other]);
            let carried = sides.map(|side| store.body_of(side)).filter(|body| {
                runs_all_over || body.spec.fastest_speed(&body.state.velocity) > CREEP_SPEED
            });
            self.carried.extend(carried.map(|body| body.id.dense()));
        }
        wake_all(store, &mut self.carried);
        self.carried.clear();
    }
}

/// Changes gravity, which wakes every body.
pub fn set_gravity(store: &mut Store, gravity: Vec3) -> Result<(), Error> {
    if check::vector("gravity", gravity, MAX_GRAVITY)? != store.gravity {
        store.gravity = gravity;
        let mut bodies = Vec::from_iter(store.bodies.iter().map(|body| body.id.dense()));
        wake_all(store, &mut bodies);
    }
    Ok(())
}

/// Wakes the body of a solid collider, and all that it may collide with nearby. This goes by
/// geometry and not by contacts, so that it also finds what a collider has just been put into.
pub(super) fn wake_around(store: &mut Store, index: ColliderIndex) {
    let collider = &store.colliders[index];
    let placed = store.placed(collider);
    let mut found = Bodies::from_slice(&[collider.body.dense()]);
    store.backend.colliders_in(&placed.bounds().grown(WAKE_DISTANCE), &mut |other| {
        let other = &store.colliders[other];
        if other.body != collider.body
            && store.bodies[other.body.dense()].is_dynamic()
            && collider.def.filter.meets(other.def.filter)
            && collide(&placed, &store.placed(other), 0.0).separation < WAKE_DISTANCE
        {
            found.push(other.body.dense());
        }
    });
    wake_all(store, &mut found);
}

/// Wakes what is near an enabled body, or jointed to it.
pub(super) fn wake_neighbours(store: &mut Store, index: BodyIndex) {
    for collider in store.bodies[index].colliders.clone() {
        if !store.colliders[collider.dense()].def.sensor {
            wake_around(store, collider.dense());
        }
    }
    wake_all(store, &mut Bodies::from_iter(jointed_to(store, index)));
}

pub(super) fn wake_joint(store: &mut Store, joint: JointIndex) {
    wake_all(store, &mut Bodies::from_iter(store.joints[joint].bodies.into_iter().flatten()));
}

/// Wakes `bodies` in the order of their handles, which does not depend on the engine's searches.
pub(super) fn wake_all(store: &mut Store, bodies: &mut [BodyIndex]) {
    bodies.sort_unstable();
    bodies.chunk_by(PartialEq::eq).for_each(|same| store.wake(same[0]));
}

/// Both bodies of each joint of `body`.
pub(super) fn jointed_to(store: &Store, body: BodyIndex) -> impl Iterator<Item = BodyIndex> {
    store.bodies[body].joints.iter().flat_map(|joint| store.joints[joint.dense()].bodies).flatten()
}

/// Reports the bodies that a broken joint, a lost body or a system has woken at the end of a step. A body
/// that fell asleep in the same step gets neither event.
pub(super) fn report_late_wakes(store: &mut Store) {
    let woken = store.bodies.iter().filter(|body| body.reported_asleep && !body.asleep);
    for index in Bodies::from_iter(woken.map(|body| body.id.dense())) {
        let (body, events) = (&mut store.bodies[index], &mut store.events.pending.bodies);
        body.reported_asleep = false;
        match events.iter().rposition(|&it| it == body.event(BodyEventKind::FellAsleep)) {
            Some(at) => _ = events.remove(at),
            None => events.push(body.event(BodyEventKind::Woke)),
        }
    }
}
