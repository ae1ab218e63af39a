//! Contact events. Each beginning is paired with exactly one end.

mod corrections;
mod kinematic;
mod points;
mod triangles;
mod warm_up;

use std::collections::BTreeSet;

use educe::Educe;
use glam::DVec3;
use physics_core::prefetch::AHEAD;
use physics_core::{ColliderIndex, ContactPoint, Pair, Report};

pub(crate) use kinematic::KinematicContacts;
pub(crate) use warm_up::WarmUp;

use self::corrections::Corrections;
use super::pair_map::PairMap;
use super::{BodyRecord, Store};
use crate::types::Handle;
use crate::{Contact, ContactEvent, ContactEventKind, Impact};

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Contacts {
    /// The solid pairs that have begun to touch and not ended.
    pub touching: PairMap<()>,
    /// The touching pairs that the backend does not know. They end unless the next step finds them.
    unconfirmed: BTreeSet<Pair>,
    /// The last impulse of each touching pair that reports hits.
    last_impulses: PairMap<f32>,
    corrections: Corrections,
    #[cfg_attr(feature = "save", serde(skip))]
    point_buffer: Vec<ContactPoint>,
    #[cfg_attr(feature = "save", serde(skip))]
    pair_buffer: Vec<Pair>,
}

impl Contacts {
    pub fn all(&self, store: &Store) -> impl Iterator<Item = Contact> {
        self.read(store, self.touching.pairs().map(|pair| by_body(store, pair)))
    }

    /// The contacts of `body`, each with that body as its second side.
    pub fn on(&self, store: &Store, body: &BodyRecord) -> impl Iterator<Item = Contact> {
        let colliders = body.colliders.iter().map(|collider| collider.dense());
        let sides_of = |own| self.touching.partners(own).map(move |other| [other, own]);
        self.read(store, colliders.flat_map(sides_of))
    }

    /// Likewise, those with dynamic bodies as the engine has solved them, without corrections. They
    /// are seen from the body, and not from the game's origin.
    pub fn solved_on(&self, store: &Store, body: &BodyRecord) -> impl Iterator<Item = Contact> {
        let colliders = body.colliders.iter().map(|collider| collider.dense());
        let sides_of = |own| self.touching.partners(own).map(move |other| [other, own]);
        let pairs = colliders.flat_map(sides_of).filter(|it| store.body_of(it[0]).is_dynamic());
        let (origin, mut buffer) = (body.state.pose.position, Vec::new());
        pairs.map(move |sides| {
            points::contact(
                store,
                sides,
                origin,
                &self.unconfirmed,
                &Corrections::default(),
                &mut buffer,
            )
        })
    }

    /// Notes a hit that a system has resolved ahead of the engine, in the step that is under way.
    pub fn add_point(&mut self, pair: Pair, point: (ContactPoint, DVec3)) {
        self.corrections.points.insert(pair, point);
    }

    /// Notes that a system has taken back all but a `share` of the engine's force, also in the
    /// events of this step.
    pub fn scale_force(&mut self, store: &mut Store, pair: Pair, share: f32) {
        self.corrections.shares.insert(pair, share);
        let (impact, threshold) = (self.impact(store, pair), hit_threshold(store, pair));
        let [first, second] = by_body(store, pair).map(|collider| store.party(collider));
        store.events.pending.contacts.retain_mut(|event| {
            let is_own = (event.first, event.second) == (first, second);
            if is_own
                && let ContactEventKind::Began(old) | ContactEventKind::Hit(old) = &mut event.kind
            {
                *old = impact;
            }
            let is_hit = matches!(event.kind, ContactEventKind::Hit(_));
            !(is_own && is_hit) || Some(impact.impulse) > threshold
        });
    }

    pub(super) fn clear_corrections(&mut self) {
        self.corrections = Corrections::default();
    }

    /// Reports the pairs that touch only by a system's doing. They end when it stops.
    pub(super) fn begin_added(&mut self, store: &mut Store) {
        self.pair_buffer.extend(self.corrections.points.keys());
        while let Some(pair) = self.pair_buffer.pop() {
            if !self.touching.contains(pair) && store.bodies_of(pair).iter().all(|it| it.enabled) {
                self.unconfirmed.insert(pair);
                self.report_beginning(store, pair);
            }
        }
    }

    /// Reports the pairs that the backend saw end and begin.
    pub(super) fn accept(&mut self, store: &mut Store, report: &Report) {
        for (at, &pair) in report.ended.iter().enumerate() {
            self.prefetch(store, &report.ended[at..]);
            self.release(store, pair);
        }
        for (at, &pair) in report.began.iter().enumerate() {
            self.prefetch(store, &report.began[at..]);
            // A body that was lost in this step is gone before its contact could begin.
            if store.bodies_of(pair).iter().all(|body| body.enabled) {
                self.begin(store, pair);
            }
        }
    }

    /// Looks for a jump in the impulse of each pair that reports hits, moved and has not `ended`. A
    /// steady load is no hit, however heavy.
    pub(super) fn report_hits(&mut self, store: &mut Store, ended: &[Pair]) {
        if self.last_impulses.is_empty() {
            return;
        }
        ended.iter().for_each(|&pair| self.release(store, pair));
        for collider in store.moved.iter().flat_map(|body| &store.bodies[body.dense()].colliders) {
            let own = collider.dense();
            let partners = self.last_impulses.partners(own);
            self.pair_buffer.extend(partners.map(|other| Pair::new(own, other)));
        }
        self.pair_buffer.sort_unstable();
        self.pair_buffer.dedup();
        self.pair_buffer.retain(|pair| !self.unconfirmed.contains(pair));
        while let Some(pair) = self.pair_buffer.pop() {
            let impact = self.impact(store, pair);
            let last = self.last_impulses.insert(pair, impact.impulse).unwrap_or(0.0);
            if hit_threshold(store, pair).is_some_and(|least| impact.impulse - last > least) {
                report(store, pair, ContactEventKind::Hit(impact));
            }
        }
    }

    /// Starts or stops tracking the impulses on a collider whose hit threshold has changed.
    pub(super) fn update_hit_threshold(&mut self, store: &Store, collider: ColliderIndex) {
        for pair in self.touching.pairs_of(collider) {
            if hit_threshold(store, pair).is_none() {
                self.last_impulses.remove(pair);
            } else if !self.last_impulses.contains(pair) {
                let impulse = self.impact(store, pair).impulse;
                self.last_impulses.insert(pair, impulse);
            }
        }
    }

    /// Marks the pairs of a collider that leaves the backend. They do not end yet, because it may
    /// come back before the next step.
    pub(super) fn mark_unconfirmed(&mut self, collider: ColliderIndex) {
        self.unconfirmed.extend(self.touching.pairs_of(collider));
    }

    pub(super) fn end_unconfirmed(&mut self, store: &mut Store) {
        std::mem::take(&mut self.unconfirmed)
            .into_iter()
            .for_each(|pair| self.release(store, pair));
    }

    pub(super) fn end_all_of(&mut self, store: &mut Store, collider: ColliderIndex) {
        self.touching.pairs_of(collider).into_iter().for_each(|pair| self.end(store, pair));
    }

    /// Reports a beginning, unless the pair already touches.
    fn begin(&mut self, store: &mut Store, pair: Pair) {
        self.unconfirmed.remove(&pair);
        self.report_beginning(store, pair);
    }

    fn report_beginning(&mut self, store: &mut Store, pair: Pair) {
        if self.touching.insert(pair, ()).is_none() {
            let impact = self.impact(store, pair);
            report(store, pair, ContactEventKind::Began(impact));
            if hit_threshold(store, pair).is_some() {
                self.last_impulses.insert(pair, impact.impulse);
            }
        }
    }

    /// Ends a pair that the engine does not hold, unless a system does.
    fn release(&mut self, store: &mut Store, pair: Pair) {
        if self.corrections.points.contains_key(&pair) && self.touching.contains(pair) {
            self.unconfirmed.insert(pair);
        } else {
            self.end(store, pair);
        }
    }

    /// Reports an end, if the pair touches.
    fn end(&mut self, store: &mut Store, pair: Pair) {
        if self.touching.remove(pair) {
            self.unconfirmed.remove(&pair);
            self.last_impulses.remove(pair);
            report(store, pair, ContactEventKind::Ended);
        }
    }

    fn read(
        &self,
        store: &Store,
        pairs: impl Iterator<Item = [ColliderIndex; 2]>,
    ) -> impl Iterator<Item = Contact> {
        let mut buffer = Vec::new();
        pairs.map(move |sides| {
            let mut contact = self.contact(store, sides, &mut buffer);
            contact
                .points
                .iter_mut()
                .for_each(|it| triangles::locate(store, sides, store.origin, it));
            contact
        })
    }

    fn contact(
        &self,
        store: &Store,
        sides: [ColliderIndex; 2],
        buffer: &mut Vec<ContactPoint>,
    ) -> Contact {
        points::contact(store, sides, store.origin, &self.unconfirmed, &self.corrections, buffer)
    }

    /// What a touching pair did in the last step, as an event gives it.
    pub(super) fn impact(&mut self, store: &Store, pair: Pair) -> Impact {
        let (sides, mut buffer) = (by_body(store, pair), std::mem::take(&mut self.point_buffer));
        let contact = self.contact(store, sides, &mut buffer);
        self.point_buffer = buffer;
        triangles::impact(store, sides, &contact)
    }

    /// Prefetches the records that the events of the `coming` pairs will read.
    #[inline]
    fn prefetch(&self, store: &Store, coming: &[Pair]) {
        let sides =
            |ahead: usize| coming.get(ahead).into_iter().flat_map(|it| [it.first(), it.second()]);
        for collider in sides(AHEAD) {
            store.colliders.prefetch(collider);
            self.touching.prefetch(collider);
        }
        for collider in sides(AHEAD / 2) {
            store.bodies.prefetch(store.colliders[collider].body.dense());
        }
    }
}

fn hit_threshold(store: &Store, pair: Pair) -> Option<f32> {
    let thresholds = store.colliders_of(pair).map(|collider| collider.def.hit_threshold);
    thresholds.into_iter().flatten().reduce(f32::min)
}

pub(super) fn report(store: &mut Store, pair: Pair, kind: ContactEventKind) {
    let [first, second] = by_body(store, pair).map(|collider| store.party(collider));
    store.events.pending.contacts.push(ContactEvent { kind, first, second });
}

/// The colliders of `pair`, in the order of their bodies' handles.
fn by_body(store: &Store, pair: Pair) -> [ColliderIndex; 2] {
    let (one, other) = (pair.first(), pair.second());
    if store.colliders[one].body < store.colliders[other].body {
        [one, other]
    } else {
        [other, one]
    }
}
