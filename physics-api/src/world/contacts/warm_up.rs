//! The warm-up after a load, so that a new engine takes over without a jolt or a false event.

use std::collections::{BTreeMap, BTreeSet};

use physics_core::collide::collide;
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::limits::MIN_DT;
use physics_core::{BodyKind, ColliderIndex, Error, Pair, Report, SLEEP_SPEED, Step, Velocity};

use super::{Contacts, hit_threshold};
use crate::types::Handle;
use crate::world::Store;

/// The steps that the engine takes with every body held in place, to find the contacts and the
/// impulses to warm start from.
const STEPS: usize = 8;

/// The pairs on which the new engine and the game's events disagree. Both sets soon empty.
#[derive(Clone, Default)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct WarmUp {
    /// The game was told that these touch, and the engine has not found them.
    unconfirmed: BTreeSet<Pair>,
    /// The engine has found these touching, and the game has not been told.
    unreported: BTreeSet<Pair>,
}

impl WarmUp {
    pub fn run(store: &mut Store, contacts: &mut Contacts) -> Result<Self, Error> {
        let (mut unreported, mut unconfirmed) = (BTreeSet::new(), BTreeSet::new());
        if store.dt >= MIN_DT {
            let (step, mut report) = (Step::new(store.dt, store.gravity, &[]), Report::default());
            for _ in 0..STEPS {
                hold_bodies(store);
                store.backend.guarded_step(&step, &mut report)?;
                unreported.extend(&report.began);
                report.ended.iter().for_each(|pair| _ = unreported.remove(pair));
            }
            release_bodies(store, &report);
        }
        for pair in contacts.touching.pairs() {
            if !store.bodies_of(pair).iter().any(|body| body.is_dynamic()) {
                contacts.unconfirmed.insert(pair);
            } else if !unreported.remove(&pair) {
                unconfirmed.insert(pair);
            }
            // Engines spread a load over contacts differently, and that change is no hit.
            if hit_threshold(store, pair).is_some() {
                contacts.last_impulses.insert(pair, f32::INFINITY);
            }
        }
        Ok(Self { unconfirmed, unreported })
    }

    /// Resolves the disagreements about the pairs that have moved.
    pub fn reconcile(&mut self, store: &mut Store, contacts: &mut Contacts, report: &Report) {
        if self.unconfirmed.is_empty() && self.unreported.is_empty() {
            return;
        }
        report.began.iter().for_each(|pair| _ = self.unconfirmed.remove(pair));
        report.ended.iter().for_each(|pair| _ = self.unreported.remove(pair));
        self.unconfirmed.retain(|&pair| {
            let has_changed = |id| store.has_moved(id) || store.is_edited(id);
            let is_still = !store.bodies_of(pair).iter().any(|body| has_changed(body.id));
            let holds = is_still || is_within_release_distance(store, pair);
            if !holds {
                contacts.release(store, pair);
            }
            holds
        });
        self.unreported.retain(|&pair| {
            let has_moved = store.bodies_of(pair).iter().any(|body| store.has_moved(body.id));
            if has_moved {
                contacts.begin(store, pair);
            }
            !has_moved
        });
    }

    pub fn forget(&mut self, collider: ColliderIndex) {
        for pairs in [&mut self.unconfirmed, &mut self.unreported] {
            pairs.retain(|pair| pair.first() != collider && pair.second() != collider);
        }
    }
}

fn hold_bodies(Store { bodies, backend, .. }: &mut Store) {
    for body in bodies.iter().filter(|body| body.enabled && body.spec.kind != BodyKind::Fixed) {
        backend.set_velocity(body.id.dense(), Velocity::ZERO);
        if body.is_dynamic() {
            backend.set_pose_f64(body.id.dense(), body.state.pose);
            backend.wake(body.id.dense());
        }
    }
}

/// A sleeping body that the `last` step found at rest stays where it has settled, so that it wakes without
/// a jolt. Any other is put back: the game can put a body to sleep in the air.
fn release_bodies(Store { bodies, backend, .. }: &mut Store, last: &Report) {
    let velocities =
        BTreeMap::from_iter(last.motions.iter().map(|it| (it.body, it.state.velocity)));
    let mut sleepers = Vec::new();
    for body in bodies.iter().filter(|body| body.is_simulated()) {
        let index = body.id.dense();
        let is_at_rest = |velocity| body.spec.fastest_speed(velocity) < SLEEP_SPEED;
        backend.set_velocity(index, body.state.velocity);
        if !(body.asleep && velocities.get(&index).is_some_and(is_at_rest)) {
            backend.set_pose_f64(index, body.state.pose);
        }
        if body.asleep {
            sleepers.push(index);
        } else {
            backend.wake(index);
        }
    }
    backend.put_to_sleep(&sleepers);
}

fn is_within_release_distance(store: &Store, pair: Pair) -> bool {
    let ([one, other], _) = store.placed_pair(store.colliders_of(pair));
    store.may_meet(pair)
        && !store.joint_forbids(store.bodies_of(pair))
        && collide(&one, &other, 0.0).separation < RELEASE_DISTANCE
}
