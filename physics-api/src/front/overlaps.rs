//! The pairs that push nothing: sensors, and kinematic bodies against what is not dynamic.
//!
//! No solver is needed for them, so they are found here by geometry, the same on every engine.

use std::mem::take;

use physics_core::collide::collide;
use physics_core::contact::{RELEASE_GAP, blocks, facing, touches};
use physics_core::{BodyIndex, BodyKind, ColliderIndex, Pair, query};

use super::crossings::Starts;
use super::{ColliderRecord, FrontEnd};
use crate::handle::Handle;
use crate::{Party, SensorEvent, SensorEventKind};

impl FrontEnd {
    pub fn overlaps_of(&self, collider: &ColliderRecord) -> impl Iterator<Item = Party> {
        self.sensed.partners(collider.id.dense()).map(|other| self.party(other))
    }

    /// Brings up to date the pairs of every body that moved or was edited.
    pub(super) fn find_overlaps(&mut self, starts: &Starts) {
        let mut crossed = take(&mut self.crossed);
        crossed.drain(..).for_each(|pair| self.end_overlap(pair));
        let mut changed = take(&mut self.scratch.bodies);
        if self.sensors.is_empty() {
            let passive = |&body: &BodyIndex| !self.bodies[body].is_dynamic();
            changed.extend(self.driven.union(&self.edited).copied().filter(passive));
        } else {
            changed.extend(self.changed_bodies());
        }
        self.edited.clear();
        self.find_crossings(starts, &mut crossed);
        changed.iter().for_each(|&body| self.place_sensors(body));

        let mut pairs = take(&mut self.scratch.pairs);
        for collider in changed.drain(..).flat_map(|body| &self.bodies[body].colliders) {
            self.add_candidates(collider.dense(), &mut pairs);
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.drain(..).for_each(|pair| self.review(pair));
        crossed.retain(|&pair| self.begin_overlap(pair));
        (self.crossed, self.scratch.bodies, self.scratch.pairs) = (crossed, changed, pairs);
    }

    /// Moves the sensors of an enabled body to where it is.
    pub(super) fn place_sensors(&mut self, body: BodyIndex) {
        for collider in &self.bodies[body].colliders {
            let collider = &self.colliders[collider.dense()];
            if let Some(proxy) = collider.proxy {
                self.sensors.update(proxy, &self.placed(collider).bounds());
            }
        }
    }

    /// Reports an entry and returns true, unless the pair has entered already.
    fn begin_overlap(&mut self, pair: Pair) -> bool {
        let is_new = self.sensed.insert(pair, ()).is_none();
        if is_new {
            self.report_overlap(pair, SensorEventKind::Entered);
        }
        is_new
    }

    pub(super) fn end_overlap(&mut self, pair: Pair) {
        if self.sensed.remove(pair) {
            self.report_overlap(pair, SensorEventKind::Left);
        }
    }

    /// Adds the pairs of `index` that overlapped, and those that may now.
    fn add_candidates(&self, index: ColliderIndex, pairs: &mut Vec<Pair>) {
        let collider = &self.colliders[index];
        let bounds = self.placed(collider).bounds();
        let mut add = |other| pairs.push(Pair::new(index, other));
        self.sensed.partners(index).for_each(&mut add);
        if collider.def.sensor {
            self.backend.colliders_in(&bounds, &mut add);
            return;
        }
        self.sensors.overlapping(&bounds, &mut add);
        if !self.body_of(index).is_dynamic() {
            let kinematic = self.body_of(index).spec.kind == BodyKind::Kinematic;
            let mut add_passive = |other| match self.body_of(other).spec.kind {
                BodyKind::Dynamic => {}
                BodyKind::Fixed if !kinematic => {}
                _ => add(other),
            };
            self.touching.partners(index).for_each(&mut add_passive);
            self.backend.colliders_in(&bounds, &mut add_passive);
        }
    }

    /// Whether their bodies and filters let two colliders meet.
    pub(super) fn may_meet(&self, pair: Pair) -> bool {
        let [one, other] = [pair.first(), pair.second()].map(|collider| &self.colliders[collider]);
        let moves = |collider| self.body_of(collider).spec.kind != BodyKind::Fixed;
        one.body != other.body
            && one.def.filter.meets(other.def.filter)
            && (moves(pair.first()) || moves(pair.second()))
    }

    fn review(&mut self, pair: Pair) {
        let [one, other] = [pair.first(), pair.second()].map(|collider| &self.colliders[collider]);
        let sensing = one.def.sensor || other.def.sensor;
        let touched = if sensing { &self.sensed } else { &self.touching }.contains(pair);
        let touching = self.may_meet(pair)
            && if sensing {
                let margin = if touched { RELEASE_GAP } else { 0.0 };
                query::overlaps(&self.placed(one), &self.placed(other), margin)
            } else {
                !self.joined(self.body_of(pair.first()), self.body_of(pair.second()))
                    && self.touch_passively([one, other], touched)
            };

        match (sensing, touching) {
            (true, true) => _ = self.begin_overlap(pair),
            (true, false) => self.end_overlap(pair),
            (false, true) => {
                let mut points = take(&mut self.scratch.points);
                self.begin_contact(pair, &mut points);
                self.scratch.points = points;
            }
            (false, false) => self.end_contact(pair),
        }
    }

    /// Whether two colliders that push nothing touch where neither is open to the other.
    fn touch_passively(&self, colliders: [&ColliderRecord; 2], touched: bool) -> bool {
        let placed = colliders.map(|collider| self.placed(collider));
        let manifold = collide(&placed[0], &placed[1], 0.0);
        let sides = [0, 1].map(|side| (colliders[side].def.one_way, placed[side].pose.rotation));
        // Nothing stopped them at the surface, so what counts is the gap before the step.
        let [first, second] = colliders.map(|one| self.bodies[one.body.dense()].state.velocity);
        let closing = (first.linear - second.linear).dot(manifold.normal).max(0.0) * self.dt;
        touches(touched, manifold.gap, false)
            && facing(sides, manifold.normal)
                .is_none_or(|facing| blocks(touched, facing, manifold.gap + closing))
    }

    fn report_overlap(&mut self, pair: Pair, kind: SensorEventKind) {
        let mut sides = [pair.first(), pair.second()];
        sides.sort_by_key(|&collider| !self.colliders[collider].def.sensor);
        let [sensor, visitor] = sides.map(|collider| self.party(collider));
        self.pending.sensors.push(SensorEvent { kind, sensor, visitor });
    }
}
