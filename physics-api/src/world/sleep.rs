//! The wake rules: which bodies the game's changes wake, and which are kept from sleep.
//!
//! The backend decides when an island falls asleep.

use std::collections::BTreeSet;

use educe::Educe;
use glam::Vec3;
use physics_core::collide::collide;
use physics_core::limits::MAX_GRAVITY;
use physics_core::{
    Aabb, BodyIndex, ColliderIndex, ContactRules, Error, Freedom, JointIndex, Material, Reused,
    Rule, RuleSide, Velocity,
};
use smallvec::SmallVec;

use super::{ColliderRecord, Contacts, FrontEnd, Store, reshaping};
use crate::BodyEventKind;
use crate::types::{Handle, check};

/// A body this close to a collider may be resting on it, in m.
pub(super) const WAKE_DISTANCE: f32 = 0.02;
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
        self.remove_conveyor(index);
        self.add_conveyor(&store.rules, &store.colliders[index]);
    }

    /// The same for a collider that is new.
    pub fn add_conveyor(&mut self, rules: &ContactRules, collider: &ColliderRecord) {
        let materials = collider.def.materials();
        let runs_by_rule = |side| {
            rules.naming(side).any(|rule| {
                matches!(rule, Rule::Override([first, _], Some(it)) if first == side && it.surface_velocity.is_some())
            })
        };
        let mut sides =
            materials.iter().map(|it| RuleSide::Material(it.id)).chain(collider.rule_sides());
        if materials.iter().any(Material::runs) || !rules.is_empty() && sides.any(runs_by_rule) {
            self.conveyors.insert(collider.id.dense());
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
    let mut found = Bodies::from_slice(&[store.colliders[index].body.dense()]);
    let bounds = search_bounds(store, index);
    store.backend.movable_colliders_in(&bounds, &mut |other| {
        if store.body_of(other).is_dynamic() && is_near(store, [index, other]) {
            found.push(store.colliders[other].body.dense());
        }
    });
    wake_all(store, &mut found);
}

/// Wakes the bodies of those `movers` that are near a collider which `wakes` them.
pub(super) fn wake_near(
    store: &mut Store,
    movers: &[ColliderIndex],
    wakes: impl Fn(ColliderIndex) -> bool,
) {
    let mut found = Bodies::new();
    for &own in movers.iter().filter(|&&own| store.body_of(own).asleep) {
        store.backend.colliders_in(&search_bounds(store, own), &mut |other| {
            if wakes(other) && is_near(store, [other, own]) {
                found.push(store.colliders[own].body.dense());
            }
        });
    }
    wake_all(store, &mut found);
}

fn search_bounds(store: &Store, index: ColliderIndex) -> Aabb {
    store.region_of(index).grown(WAKE_DISTANCE).rounded()
}

fn is_near(store: &Store, pair: [ColliderIndex; 2]) -> bool {
    let [one, other] = pair.map(|side| &store.colliders[side]);
    one.body != other.body
        && one.def.filter.meets(other.def.filter)
        && !store.ignores(one, other)
        && {
            let ([one, other], _) = store.placed_pair([one, other]);
            collide(&one, &other, 0.0).separation < WAKE_DISTANCE
        }
}

/// Wakes what is near an enabled body, or jointed to it.
pub(super) fn wake_neighbours(store: &mut Store, index: BodyIndex) {
    for collider in &store.bodies[index].colliders.clone() {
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

/// A dynamic body, with all that it touches or is jointed to.
pub(super) fn island_of(front: &FrontEnd, index: BodyIndex) -> BTreeSet<BodyIndex> {
    let (store, mut island, mut pending) = (&front.store, BTreeSet::new(), vec![index]);
    while let Some(index) = pending.pop() {
        let body = &store.bodies[index];
        if body.is_simulated() && island.insert(index) {
            let colliders = body.colliders.iter().map(|id| id.dense());
            let touched = colliders.flat_map(|own| front.contacts.touching.partners(own));
            pending.extend(touched.map(|other| store.colliders[other].body.dense()));
            pending.extend(jointed_to(store, index));
        }
    }
    island
}

/// Puts a body to sleep with its island, if each of those may sleep. Returns those that it did.
pub fn put_to_sleep(front: &mut FrontEnd, index: BodyIndex) -> BTreeSet<BodyIndex> {
    let (store, island) = (&front.store, island_of(front, index));
    let bodies = island.iter().map(|&index| &store.bodies[index]);
    if !island.iter().all(|&index| may_sleep(store, index)) || bodies.clone().all(|it| it.asleep) {
        return BTreeSet::new();
    }
    island.iter().for_each(|&index| reshaping::finish(front, index));
    for &index in &island {
        make_drowsy(front, index);
        front.store.backend.set_velocity(index, Velocity::ZERO);
    }
    island
}

pub(super) fn may_sleep(store: &Store, index: BodyIndex) -> bool {
    let body = &store.bodies[index];
    store.backend.settings.sleeping && body.is_dynamic() && body.spec.can_sleep
}

/// Has a body read as asleep at once. The backend is told before the next step, if it still is.
pub(super) fn make_drowsy(front: &mut FrontEnd, index: BodyIndex) {
    let body = &mut front.store.bodies[index];
    body.state.velocity = Velocity::ZERO;
    front.store.sleeping_count += usize::from(!std::mem::replace(&mut body.asleep, true));
    front.drowsy.insert(index);
}

pub(super) fn send_drowsy(FrontEnd { store, drowsy, keep_awake, .. }: &mut FrontEnd) {
    // A belt knows its load by contacts, which a body that is added asleep does not have.
    if !keep_awake.conveyors.is_empty() {
        let ids = drowsy.iter().flat_map(|&index| &store.bodies[index].colliders);
        let solids = ids.map(|id| id.dense()).filter(|&it| !store.colliders[it].def.sensor);
        let solids = Vec::from_iter(solids);
        wake_near(store, &solids, |other| keep_awake.conveyors.contains(&other));
    }
    drowsy.retain(|&index| store.bodies[index].asleep);
    if !drowsy.is_empty() {
        store.backend.put_to_sleep(&Vec::from_iter(drowsy.iter().copied()));
    }
}

/// Reports those that have slept through their first step.
pub(super) fn report_drowsy(FrontEnd { store, drowsy, .. }: &mut FrontEnd) {
    while let Some(index) = drowsy.pop_first() {
        let body = &mut store.bodies[index];
        if body.asleep && !std::mem::replace(&mut body.reported_asleep, true) {
            store.events.pending.bodies.push(body.event(BodyEventKind::FellAsleep));
        }
    }
}
