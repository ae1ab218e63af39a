//! Contact events, each beginning paired with one end, and reading contacts.

use std::mem::take;

use physics_core::collide::collide;
use physics_core::contact::RELEASE_GAP;
use physics_core::prefetch::AHEAD;
use physics_core::{ColliderIndex, ContactPoint, Pair, Report};

use super::{BodyRecord, FrontEnd};
use crate::handle::Handle;
use crate::{Contact, ContactEvent, ContactEventKind, Impact};

impl FrontEnd {
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        let mut scratch = Vec::new();
        self.touching.pairs().map(move |pair| self.contact(self.sides_of(pair), &mut scratch))
    }

    pub fn contacts_on(&self, body: &BodyRecord) -> impl Iterator<Item = Contact> {
        let mut scratch = Vec::new();
        let colliders = body.colliders.iter().map(|collider| collider.dense());
        let sides =
            colliders.flat_map(|own| self.touching.partners(own).map(move |other| [other, own]));
        sides.map(move |sides| self.contact(sides, &mut scratch))
    }

    pub(super) fn accept_contacts(&mut self, report: &Report) {
        for (at, &pair) in report.ended.iter().enumerate() {
            self.prefetch_pairs(&report.ended[at..]);
            self.end_contact(pair);
        }
        let mut scratch = take(&mut self.scratch.points);
        for (at, &pair) in report.began.iter().enumerate() {
            self.prefetch_pairs(&report.began[at..]);
            // A body that was lost in this step is gone before its contact could begin.
            if self.body_of(pair.first()).enabled && self.body_of(pair.second()).enabled {
                self.begin_contact(pair, &mut scratch);
            }
        }
        self.scratch.points = scratch;
    }

    /// For the events of some of the pairs that are `coming`.
    #[inline]
    fn prefetch_pairs(&self, coming: &[Pair]) {
        let sides =
            |ahead: usize| coming.get(ahead).into_iter().flat_map(|it| [it.first(), it.second()]);
        for collider in sides(AHEAD) {
            self.colliders.prefetch(collider);
            self.touching.prefetch(collider);
        }
        sides(AHEAD / 2)
            .for_each(|collider| self.bodies.prefetch(self.colliders[collider].body.dense()));
    }

    /// Reports a beginning, unless the pair already touches.
    pub(super) fn begin_contact(&mut self, pair: Pair, scratch: &mut Vec<ContactPoint>) {
        self.doubted.remove(&pair);
        if self.touching.insert(pair, ()).is_none() {
            let impact = self.impact(pair, scratch);
            self.report_contact(pair, ContactEventKind::Began(impact));
            if self.hit_threshold(pair).is_some() {
                self.watched.insert(pair, impact.impulse);
            }
        }
    }

    /// Reports an end, if the pair touches.
    pub(super) fn end_contact(&mut self, pair: Pair) {
        if self.touching.remove(pair) {
            self.doubted.remove(&pair);
            self.watched.remove(pair);
            self.report_contact(pair, ContactEventKind::Ended);
        }
    }

    pub(super) fn end_doubted_contacts(&mut self) {
        while let Some(pair) = self.doubted.pop_first() {
            self.end_contact(pair);
        }
    }

    /// Ends all the contacts and sensor overlaps of a collider.
    pub(super) fn end_pairs_of(&mut self, collider: ColliderIndex) {
        self.touching.pairs_of(collider).into_iter().for_each(|pair| self.end_contact(pair));
        self.sensed.pairs_of(collider).into_iter().for_each(|pair| self.end_overlap(pair));
    }

    /// Looks for a jump in the impulse of each watched pair that moved and has not `ended`. A
    /// steady load is no hit, however heavy.
    pub(super) fn report_hits(&mut self, ended: &[Pair]) {
        if self.watched.is_empty() {
            return;
        }
        ended.iter().for_each(|&pair| self.end_contact(pair));
        let (mut pairs, mut scratch) =
            (take(&mut self.scratch.pairs), take(&mut self.scratch.points));
        for collider in self.moved.iter().flat_map(|body| &self.bodies[body.dense()].colliders) {
            let own = collider.dense();
            pairs.extend(self.watched.partners(own).map(|other| Pair::new(own, other)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs.retain(|pair| !self.doubted.contains(pair));
        for pair in pairs.drain(..) {
            let impact = self.impact(pair, &mut scratch);
            let rise = impact.impulse - self.watched.insert(pair, impact.impulse).unwrap_or(0.0);
            if self.hit_threshold(pair).is_some_and(|threshold| rise > threshold) {
                self.report_contact(pair, ContactEventKind::Hit(impact));
            }
        }
        (self.scratch.pairs, self.scratch.points) = (pairs, scratch);
    }

    /// Starts or stops watching the pairs of a collider whose hit threshold changed.
    pub(super) fn review_watch(&mut self, collider: ColliderIndex) {
        for pair in self.touching.pairs_of(collider) {
            if self.hit_threshold(pair).is_none() {
                self.watched.remove(pair);
            } else if !self.watched.contains(pair) {
                self.watched.insert(pair, self.impact(pair, &mut Vec::new()).impulse);
            }
        }
    }

    pub(super) fn hit_threshold(&self, pair: Pair) -> Option<f32> {
        let thresholds = [pair.first(), pair.second()]
            .map(|collider| self.colliders[collider].def.hit_threshold);
        thresholds.into_iter().flatten().reduce(f32::min)
    }

    fn report_contact(&mut self, pair: Pair, kind: ContactEventKind) {
        let [first, second] = self.sides_of(pair).map(|collider| self.party(collider));
        self.pending.contacts.push(ContactEvent { kind, first, second });
    }

    fn impact(&self, pair: Pair, scratch: &mut Vec<ContactPoint>) -> Impact {
        self.contact(self.sides_of(pair), scratch).impact(self.dt)
    }

    /// The colliders of `pair` in the order of their bodies.
    fn sides_of(&self, pair: Pair) -> [ColliderIndex; 2] {
        let (one, other) = (pair.first(), pair.second());
        if self.colliders[one].body < self.colliders[other].body {
            [one, other]
        } else {
            [other, one]
        }
    }

    fn contact(
        &self,
        [first, second]: [ColliderIndex; 2],
        scratch: &mut Vec<ContactPoint>,
    ) -> Contact {
        let pair = Pair::new(first, second);
        scratch.clear();
        let solved = self.body_of(first).is_dynamic() || self.body_of(second).is_dynamic();
        if solved && self.failure.is_none() && !self.doubted.contains(&pair) {
            self.backend.contact_points(pair, scratch);
            // A body that diverges can spoil the engine's sums for the contacts near it.
            scratch
                .retain(|it| (it.position + it.normal + it.force + it.approach_speed).is_finite());
        }
        if scratch.is_empty() {
            self.measure_contact(pair, scratch);
        }
        let points = scratch
            .iter()
            .map(|&point| if first == pair.first() { point } else { point.flipped() });
        Contact { first: self.party(first), second: self.party(second), points: points.collect() }
    }

    /// The points of a pair that the backend does not solve. They bear no force.
    fn measure_contact(&self, pair: Pair, points: &mut Vec<ContactPoint>) {
        let [first, second] =
            [pair.first(), pair.second()].map(|collider| self.placed(&self.colliders[collider]));
        let manifold = collide(&first, &second, RELEASE_GAP);
        let found = manifold.points.iter().map(|point| (point.position, point.separation));
        // The game may have moved the two apart since the last step.
        let between = (first.pose.position.midpoint(second.pose.position), manifold.gap);
        for (position, separation) in found.chain(manifold.points.is_empty().then_some(between)) {
            let mut point = ContactPoint::new(position, manifold.normal, separation);
            let [one, other] =
                [pair.first(), pair.second()].map(|side| self.body_of(side).velocity_at(position));
            point.approach_speed = (one - other).dot(manifold.normal).max(0.0);
            points.push(point);
        }
    }
}
