//! Sensors (triggers). They push nothing, so the backend never has them: their overlaps are found
//! here by geometry, the same on every engine.

mod crossings;

use educe::Educe;
use physics_core::contact::RELEASE_DISTANCE;
use physics_core::{BodyIndex, ColliderIndex, Pair, Proxy, Report, Tree, query};

use super::pair_map::PairMap;
use super::{Kinematics, Store};
use crate::types::Handle;
use crate::{SensorEvent, SensorEventKind};
use crossings::Crossings;

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sensors {
    /// The sensors of enabled bodies.
    pub(super) tree: Tree,
    /// The pairs of a sensor and a solid collider that has entered it and not left.
    pub overlaps: PairMap<()>,
    /// The pairs in which a collider passed right through a sensor in the last step. They were
    /// reported as entering, and leave in the next step.
    crossed: Vec<Pair>,
    #[cfg_attr(feature = "save", serde(skip))]
    crossings: Crossings,
    #[cfg_attr(feature = "save", serde(skip))]
    changed_bodies: Vec<BodyIndex>,
    #[cfg_attr(feature = "save", serde(skip))]
    candidates: Vec<Pair>,
}

impl Sensors {
    pub(super) fn insert(&mut self, store: &mut Store, index: ColliderIndex) {
        let bounds = store.world_bounds(&store.colliders[index]);
        store.colliders[index].proxy = Some(self.tree.insert(&bounds, index));
    }

    pub(super) fn remove(&mut self, proxy: Proxy) {
        self.tree.remove(proxy);
    }

    /// Moves the proxies of an enabled body's sensors to where the body is.
    pub(super) fn follow(&mut self, store: &Store, body: BodyIndex) {
        move_proxies(&mut self.tree, store, body);
    }

    /// Notes where the moving bodies are, before the step's poses are written back.
    pub(super) fn note_start_poses(&mut self, store: &Store, driven: &Kinematics, report: &Report) {
        if !self.tree.is_empty() {
            self.crossings.note_start_poses(store, driven, report);
        }
    }

    /// Updates the overlaps of the bodies that the step moved or the game edited.
    pub(super) fn update(&mut self, store: &mut Store) {
        self.crossed.drain(..).for_each(|pair| end(&mut self.overlaps, store, pair));
        self.crossings.find(store, &mut self.tree, &self.overlaps, &mut self.crossed);
        if self.tree.is_empty() {
            return;
        }
        self.find_candidates(store);
        for pair in self.candidates.drain(..) {
            let ([one, other], _) = store.placed_pair(store.colliders_of(pair));
            let margin = if self.overlaps.contains(pair) { RELEASE_DISTANCE } else { 0.0 };
            if store.may_meet(pair) && query::overlaps(&one, &other, margin) {
                begin(&mut self.overlaps, store, pair);
            } else {
                end(&mut self.overlaps, store, pair);
            }
        }
        self.crossed.retain(|&pair| begin(&mut self.overlaps, store, pair));
    }

    pub(super) fn end_all_of(&mut self, store: &mut Store, collider: ColliderIndex) {
        for pair in self.overlaps.pairs_of(collider) {
            end(&mut self.overlaps, store, pair);
        }
    }

    /// The broad phase: lists the pairs of the changed bodies that overlapped, or may now.
    fn find_candidates(&mut self, store: &Store) {
        let moved = store.moved.iter().map(|body| body.dense());
        let edited = store.edited.iter().filter(|&&body| !store.has_moved(store.bodies[body].id));
        self.changed_bodies.extend(moved.filter(|&body| store.bodies[body].enabled));
        self.changed_bodies.extend(edited);
        self.changed_bodies.iter().for_each(|&body| move_proxies(&mut self.tree, store, body));

        for id in self.changed_bodies.drain(..).flat_map(|body| &store.bodies[body].colliders) {
            let collider = &store.colliders[id.dense()];
            let bounds = store.world_bounds(collider);
            let mut add = |other| self.candidates.push(Pair::new(id.dense(), other));
            self.overlaps.partners(id.dense()).for_each(&mut add);
            if collider.def.sensor {
                store.backend.colliders_in(&bounds, &mut add);
            } else {
                self.tree.overlapping(&bounds, add);
            }
        }
        self.candidates.sort_unstable();
        self.candidates.dedup();
    }
}

fn move_proxies(tree: &mut Tree, store: &Store, body: BodyIndex) {
    for collider in store.bodies[body].colliders.iter().map(|id| &store.colliders[id.dense()]) {
        if let Some(proxy) = collider.proxy {
            tree.update(proxy, &store.world_bounds(collider));
        }
    }
}

/// Reports an entry and returns true, unless the pair has entered already.
fn begin(overlaps: &mut PairMap<()>, store: &mut Store, pair: Pair) -> bool {
    let is_new = overlaps.insert(pair, ()).is_none();
    if is_new {
        report(store, pair, SensorEventKind::Entered);
    }
    is_new
}

fn end(overlaps: &mut PairMap<()>, store: &mut Store, pair: Pair) {
    if overlaps.remove(pair) {
        report(store, pair, SensorEventKind::Left);
    }
}

fn report(store: &mut Store, pair: Pair, kind: SensorEventKind) {
    let mut sides = [pair.first(), pair.second()];
    sides.sort_by_key(|&collider| !store.colliders[collider].def.sensor);
    let [sensor, visitor] = sides.map(|collider| store.party(collider));
    store.events.pending.sensors.push(SensorEvent { kind, sensor, visitor });
}
